"""`dialectgen doc FILE.td... -o DIR`."""

import click

from dialectgen.cli.example_verifier import example_verifier
from dialectgen.cli.generated_files import deliver
from dialectgen.cli.options import (
    check_option,
    dialect_option,
    files_or_configured,
    read_dialects,
    tablegen_options,
)
from dialectgen.cli.output import real_path
from dialectgen.emit.markdown.pages import emit_markdown


@click.command()
@click.argument("files", nargs=-1, metavar="FILE.td...")
@click.option(
    "-o", "--output", required=True, metavar="DIR", help="The folder to write into."
)
@dialect_option
@check_option
@tablegen_options
def command(
    *,
    files: tuple[str, ...],
    output: str,
    dialects: tuple[str, ...],
    check: bool,
    include_dirs: tuple[str, ...],
    defines: tuple[str, ...],
) -> None:
    """Write a Markdown reference for each dialect that the files define."""
    if output == "-" and check:
        raise click.UsageError("--check needs -o to be a folder")
    model = read_dialects(files_or_configured(files), include_dirs, defines, dialects)
    folder = real_path("." if output == "-" else output)
    deliver(emit_markdown(model, folder, example_verifier(model)), output, check=check)

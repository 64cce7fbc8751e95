"""`dialectgen dump FILE.td`."""

import sys

import click

from dialectgen.cli.options import read_model, read_records, tablegen_options
from dialectgen.emit.json_model import emit_json
from dialectgen.tablegen.json_dump import dump_records


@click.command()
@click.argument("file", metavar="FILE.td")
@click.option(
    "--records", is_flag=True, help="Print records as llvm-tblgen --dump-json does."
)
@tablegen_options
def command(
    *, file: str, records: bool, include_dirs: tuple[str, ...], defines: tuple[str, ...]
) -> None:
    """Print the dialect model as JSON."""
    if records:
        document = dump_records(read_records(file, include_dirs, defines))
    else:
        document = emit_json(read_model([file], include_dirs, defines))
    sys.stdout.buffer.write(document.encode(errors="surrogateescape"))

"""`dialectgen diff OLD.td NEW.td`, and `dialectgen diff FILE.td... --against REV`."""

import sys
from collections.abc import Sequence

import click

from dialectgen.cli.git.history import History
from dialectgen.cli.options import load_files, tablegen_options
from dialectgen.cli.output import write_output
from dialectgen.cli.report import report, wants_colour
from dialectgen.diagnostics import DiagnosticError
from dialectgen.diagnostics.messages import error
from dialectgen.review.diff import render
from dialectgen.review.diff.changes import Change, is_breaking
from dialectgen.review.diff.dialects import changes_between


@click.command()
@click.argument("files", nargs=-1, metavar="OLD.td NEW.td | FILE.td... --against REV")
@click.option("--against", metavar="REV", help="The git revision of the old version.")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "markdown", "json", "github"]),
    default="text",
    help="markdown is for a pull request, and github annotates its lines.",
)
@tablegen_options
def command(
    *,
    files: tuple[str, ...],
    against: str | None,
    style: str,
    include_dirs: tuple[str, ...],
    defines: tuple[str, ...],
) -> None:
    """Say what a change to a dialect breaks. Exits with 1 if it breaks IR or callers."""
    if against is None and len(files) != 2:
        raise click.UsageError("give OLD.td and NEW.td, or files and --against REV")
    if files.count("-") > (against is None):
        raise click.UsageError("only one of OLD.td and NEW.td can be standard input")
    try:
        if against is None:
            old, new = (load_files([file], include_dirs, defines) for file in files)
        else:
            old, new, remarks = History(
                against, files, include_dirs, defines
            ).versions()
            report(remarks)
        if not (old.dialects or new.dialects):
            raise error("neither version defines a dialect")
    except DiagnosticError as failure:
        report(failure.diagnostics, "text" if style == "markdown" else style)
        sys.exit(1)
    changes = changes_between(old, new)
    _show(changes, style)
    if is_breaking(changes):
        sys.exit(1)


def _show(changes: Sequence[Change], style: str) -> None:
    if style == "github":
        report(render.as_diagnostics(changes), style)
    elif style == "json":
        write_output("-", render.as_json(changes))
    elif style == "markdown":
        write_output("-", render.as_markdown(changes))
    else:
        write_output("-", render.as_text(changes, colour=wants_colour(sys.stdout)))

"""`dialectgen diff OLD.td NEW.td`, and `dialectgen diff FILE.td... --against REV`."""

import sys
from collections.abc import Sequence

import click

from dialectgen.cli.config import project_config
from dialectgen.cli.git.history import History, Versions
from dialectgen.cli.options import load_files, tablegen_options
from dialectgen.cli.output import replace_files, write_output
from dialectgen.cli.proofs import meaning_prover
from dialectgen.cli.report import report, wants_colour
from dialectgen.diagnostics import DiagnosticError
from dialectgen.diagnostics.messages import error
from dialectgen.review.diff import render
from dialectgen.review.diff.changes import Review, is_breaking
from dialectgen.review.diff.conditionals import unseen_changes
from dialectgen.review.diff.dialects import changes_between
from dialectgen.review.diff.meanings import meaning_changes
from dialectgen.review.diff.pairing import pair
from dialectgen.tablegen.skipped_text import skipped_text


@click.command()
@click.argument("files", nargs=-1, metavar="OLD.td NEW.td | FILE.td... --against REV")
@click.option("--against", metavar="REV", help="The git revision of the old version.")
@click.option(
    "--ir",
    "stored",
    multiple=True,
    metavar="PATH",
    help="List the calls that break in this file, or in this folder's .ll files.",
)
@click.option(
    "--upgrade",
    is_flag=True,
    help="Rewrite those calls where the change is mechanical.",
)
@click.option(
    "--rename",
    "renames",
    multiple=True,
    metavar="OLD=NEW",
    help="Say what an op became, as d.a=d.b, or an operand, as d.a:x=y.",
)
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
    stored: tuple[str, ...],
    upgrade: bool,
    renames: tuple[str, ...],
    style: str,
    include_dirs: tuple[str, ...],
    defines: tuple[str, ...],
) -> None:
    """Say what a change to a dialect breaks. Exits with 1 if it breaks IR or callers.

    With --upgrade, exits with 1 only if a call is left to mend by hand.
    """
    if against is None and len(files) != 2:
        raise click.UsageError("give OLD.td and NEW.td, or files and --against REV")
    if files.count("-") > (against is None):
        raise click.UsageError("only one of OLD.td and NEW.td can be standard input")
    stored = stored or project_config().ir
    if upgrade and not stored:
        raise click.UsageError("give --ir PATH, or set `ir` in [tool.dialectgen]")
    try:
        versions = _versions(files, against, include_dirs, defines)
        review = _review(versions, _parsed(renames), stored, upgrade=upgrade)
    except DiagnosticError as failure:
        report(failure.diagnostics, "text" if style == "markdown" else style)
        sys.exit(1)
    _show(review, style)
    is_left = any(not each.is_mechanical for each in review.breakages or ())
    if is_left or (is_breaking(review.changes) and not upgrade):
        sys.exit(1)


def _parsed(renames: Sequence[str]) -> dict[str, str]:
    parts = [each.partition("=") for each in renames]
    if not all(map(all, parts)):
        raise click.UsageError("--rename takes OLD=NEW, such as d.a=d.b or d.a:x=y")
    return {old: new for old, _, new in parts}


def _versions(
    files: Sequence[str],
    against: str | None,
    include_dirs: Sequence[str],
    defines: Sequence[str],
) -> Versions:
    if against is None:
        old, new = (load_files([file], include_dirs, defines) for file in files)
        options = (include_dirs, defines)
        versions = Versions(old, new, options, options)
    else:
        versions = History(against, files, include_dirs, defines).versions()
    report(versions.remarks)
    if not (versions.old.dialects or versions.new.dialects):
        raise error("neither version defines a dialect")
    return versions


def _review(
    versions: Versions, renames: dict[str, str], stored: Sequence[str], *, upgrade: bool
) -> Review:
    old, new, old_options, new_options, read_old, _ = versions
    pairing = pair(old, new, renames)
    changes = changes_between(old, new, pairing)
    changes += meaning_changes(old, new, pairing, meaning_prover)
    before = [s for r in old.records for s in skipped_text(r, *old_options, read_old)]
    after = [s for r in new.records for s in skipped_text(r, *new_options)]
    review = Review(changes, list(unseen_changes(before, after)))
    if not stored:
        return review
    # Only this part needs llvmlite.
    from dialectgen.cli.stored_ir import assess
    from dialectgen.review.upgrade.files import Upgrader

    damage = assess(stored, versions, Upgrader(pairing, changes))
    if upgrade:
        replace_files(damage.upgraded)
    return review._replace(breakages=damage.breakages, is_upgraded=upgrade)


def _show(review: Review, style: str) -> None:
    if style == "github":
        report(render.as_diagnostics(review), style)
    elif style == "json":
        write_output("-", render.as_json(review))
    elif style == "markdown":
        write_output("-", render.as_markdown(review))
    else:
        write_output("-", render.as_text(review, colour=wants_colour(sys.stdout)))

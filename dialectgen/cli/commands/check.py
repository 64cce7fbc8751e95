"""`dialectgen check FILE.td...`."""

import sys
from collections import Counter
from collections.abc import Hashable, Sequence
from pathlib import Path

import click

from dialectgen.cli.config import project_config
from dialectgen.cli.example_verifier import example_verifier
from dialectgen.cli.options import files_or_configured, load_files, tablegen_options
from dialectgen.cli.report import report
from dialectgen.diagnostics import Diagnostic, DiagnosticError, Severity
from dialectgen.model.dialect import Model
from dialectgen.review.lints.run import baseline, lint
from dialectgen.review.lints.switches import unknown_code
from dialectgen.tablegen.roots import IncludeGraph, nearby_root, with_roots


@click.command()
@click.argument("files", nargs=-1, metavar="FILE.td...")
@click.option("--strict", is_flag=True, help="Exit 1 on a warning too.")
@click.option(
    "--since", metavar="REV", help="Only warnings that this git revision lacks."
)
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "github"]),
    default="text",
    help="Text goes to standard error, and the others to standard output.",
)
@tablegen_options
def command(
    *,
    files: tuple[str, ...],
    strict: bool,
    since: str | None,
    style: str,
    include_dirs: tuple[str, ...],
    defines: tuple[str, ...],
) -> None:
    """Report errors and lints in dialect definitions. Give all root files together."""
    files = with_roots(files, lambda file: _configured_roots(file, include_dirs))
    found = _diagnostics(files, since, include_dirs, defines)
    # Searching the project is slow, so it waits until something is wrong.
    if any(each.severity is Severity.ERROR or not each.span for each in found):
        roots = with_roots(files, lambda file: nearby_root(file, include_dirs, defines))
        if roots != files:
            found = _diagnostics(roots, since, include_dirs, defines)
    report(found, style)
    counts = Counter(d.severity for d in found if d.severity is not Severity.NOTE)
    if counts and style == "text":
        totals = (f"{n} {kind}{'s' * (n > 1)}" for kind, n in sorted(counts.items()))
        print(", ".join(totals), file=sys.stderr)
    if counts[Severity.ERROR] or (strict and counts):
        sys.exit(1)


def _configured_roots(file: Path, include_dirs: Sequence[str]) -> list[Path]:
    configured = [Path(each).resolve() for each in project_config().files]
    if file in configured:
        return []
    return IncludeGraph(include_dirs).roots_of(file, configured)


def _diagnostics(
    files: Sequence[str],
    since: str | None,
    include_dirs: Sequence[str],
    defines: Sequence[str],
) -> list[Diagnostic]:
    config = project_config()
    unknown = (unknown_code(code, config.place_of(code)) for code in config.disable)
    found = list(filter(None, unknown))
    try:
        model, known = _versions(files, since, include_dirs, defines)
        found += lint(model, example_verifier(model), config.disable, known)
        if not model.dialects:
            found.append(
                Diagnostic(
                    "no dialect is defined, so none was checked",
                    severity=Severity.WARNING,
                )
            )
    except DiagnosticError as failure:
        found += (d for d in failure.diagnostics if d.code not in config.disable)
    # Each root that includes a file finds that file's faults again.
    return list({str(each): each for each in found}.values())


def _versions(
    files: Sequence[str],
    since: str | None,
    include_dirs: Sequence[str],
    defines: Sequence[str],
) -> tuple[Model, list[Hashable]]:
    """The model, and the warnings that it already had."""
    if since is None:
        return load_files(files_or_configured(files), include_dirs, defines), []
    from dialectgen.cli.git.history import History  # Most runs need no git.

    old, new, *_ = History(since, files, include_dirs, defines).versions()
    return new, baseline(old, example_verifier(old), project_config().disable)

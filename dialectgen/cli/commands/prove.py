"""`dialectgen prove`: patterns, or the functions of two modules."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from dialectgen.cli.config import project_config
from dialectgen.cli.ir_input import dialect_options, load_all, read_verified
from dialectgen.cli.options import files_or_configured, read_model
from dialectgen.cli.proofs import need_solver, report_results, time_limit_option
from dialectgen.cli.report import report
from dialectgen.diagnostics import DiagnosticError
from dialectgen.diagnostics.messages import error
from dialectgen.model.dialect import Model

if TYPE_CHECKING:
    from dialectgen.prove import Result


@click.command()
@click.argument("files", nargs=-1, metavar="FILE.td... | --before A.ll --after B.ll")
@click.option("--before", metavar="A.ll", help="The functions as they were.")
@click.option("--after", metavar="B.ll", help="The functions that replace them.")
@click.option("--strict", is_flag=True, help="Exit 1 on an unknown verdict too.")
@time_limit_option
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "github"]),
    default="text",
    help="How to print the verdicts.",
)
@dialect_options
def command(
    *,
    files: tuple[str, ...],
    before: str | None,
    after: str | None,
    strict: bool,
    time_limit: float,
    style: str,
    loads: tuple[str, ...],
    defs: tuple[str, ...],
    include_dirs: tuple[str, ...],
    defines: tuple[str, ...],
) -> None:
    """Prove the files' patterns, or that each function of B.ll may replace that of A.ll."""
    if (before is None) != (after is None) or (files and before is not None):
        raise click.UsageError("give either .td files, or both --before and --after")
    if before is None and (loads or defs):
        raise click.UsageError("--defs and --load go with --before and --after")
    if [before, after, *defs].count("-") > 1:
        raise click.UsageError("only one file can be standard input")
    need_solver()
    try:
        if before is None or after is None:
            model = read_model(files_or_configured(files), include_dirs, defines)
            results = _patterns(model, time_limit)
        else:
            files = tuple(defs or project_config().files)
            load_all(files, include_dirs, defines, loads, user_predicates=False)
            results = _functions(before, after, time_limit)
    except DiagnosticError as failure:
        report(failure.diagnostics, style)
        sys.exit(1)
    verdicts = report_results(results, style)
    if "refuted" in verdicts or (strict and "unknown" in verdicts):
        sys.exit(1)


def _patterns(model: Model, seconds: float) -> Iterable[Result]:
    from dialectgen.prove.patterns.rules import results

    return results(model, seconds)


def _functions(before: str, after: str, seconds: float) -> Iterable[Result]:
    from dialectgen.prove.lowering import plain_copy
    from dialectgen.prove.modules import results

    old, new = read_verified(before), read_verified(after)
    if all(function.is_declaration for function in old.functions):
        raise error(f"{before} defines no function")
    return results(plain_copy(old), plain_copy(new), seconds)

"""`dialectgen prove`: patterns, or the functions of two modules."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from dialectgen.cli.ir_input import dialect_options, load_all, read_verified
from dialectgen.cli.proofs import need_solver, report_results, time_limit_option
from dialectgen.diagnostics.messages import error

if TYPE_CHECKING:
    from dialectgen.prove import Result


@click.command()
@click.option(
    "--before", metavar="A.ll", required=True, help="The functions as they were."
)
@click.option(
    "--after", metavar="B.ll", required=True, help="The functions that replace them."
)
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
    before: str,
    after: str,
    strict: bool,
    time_limit: float,
    style: str,
    loads: tuple[str, ...],
    defs: tuple[str, ...],
    include_dirs: tuple[str, ...],
    defines: tuple[str, ...],
) -> None:
    """Prove that each function of B.ll may replace its namesake in A.ll."""
    need_solver()
    if [before, after, *defs].count("-") > 1:
        raise click.UsageError("only one file can be standard input")
    load_all(defs, include_dirs, defines, loads, user_predicates=False)
    verdicts = report_results(_functions(before, after, time_limit), style)
    if "refuted" in verdicts or (strict and "unknown" in verdicts):
        sys.exit(1)


def _functions(before: str, after: str, seconds: float) -> Iterable[Result]:
    from dialectgen.prove.modules import plain_copy, results

    old, new = read_verified(before), read_verified(after)
    if all(function.is_declaration for function in old.functions):
        raise error(f"{before} defines no function")
    return results(plain_copy(old), plain_copy(new), seconds)

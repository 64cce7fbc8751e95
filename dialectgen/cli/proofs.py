"""What the commands that prove share. They load without the solver, to say that it is missing."""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING

import click

from dialectgen.cli.report import report
from dialectgen.diagnostics import DiagnosticError
from dialectgen.diagnostics.formats import json_place
from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.render import printable
from dialectgen.review.diff.meanings import Answer

if TYPE_CHECKING:
    from llvmlite import ir

    from dialectgen.model.dialect import Model, Op
    from dialectgen.prove import Result


def _seconds(_: click.Context, __: click.Parameter, given: float) -> float:
    if not 0 < given < math.inf:
        raise click.BadParameter("it must be a positive number")
    return given


time_limit_option = click.option(
    "--time-limit",
    type=float,
    callback=_seconds,
    default=10.0,
    metavar="SECONDS",
    help="The solver's processor time for each proof; by default 10.",
)


def need_solver() -> None:
    try:
        import_module("dialectgen.prove")
    except ModuleNotFoundError as failure:
        if failure.name != "bitwuzla":
            raise
        raise error(str(failure)) from None


def report_results(results: Iterable[Result], style: str) -> Counter[str]:
    """Prints each as it comes, and counts the verdicts."""
    found = []
    for each in results:
        found.append(each)
        if style == "text":
            click.echo(printable(_line(each)))
        if (style != "json" and each.counterexample) or (
            style == "github" and each.reason
        ):
            report([each.diagnostic()], style)
    counts = Counter(str(each.verdict) for each in found)
    if style == "json":
        click.echo(json.dumps({"results": [*map(_entry, found)]}, indent=2))
    elif style == "text":
        totals = (f"{count} {verdict}" for verdict, count in sorted(counts.items()))
        click.echo(", ".join(totals) or "nothing to prove")
    return counts


def _line(result: Result) -> str:
    details = [result.reason] if result.reason else []
    if result.covered:
        details.append(f"{'proved ' * bool(details)}for {result.coverage}")
    return f"{result.verdict:8} {result.name}{': ' * bool(details)}{'; '.join(details)}"


def _entry(result: Result) -> dict[str, object]:
    example = result.counterexample
    return {
        "name": result.name,
        "verdict": result.verdict,
        "place": json_place(result.span),
        "covered": result.covered,
        "numbers": result.numbers,
        "left_out": result.left_out,
        "reason": result.reason or None,
        "counterexample": example and example._asdict(),
    }


def meaning_prover(old: Model, before: Op, new: Model, after: Op) -> Answer:
    """For `diff`, which works without the solver too."""
    try:
        need_solver()
    except DiagnosticError as failure:
        return Answer(doubt=failure.diagnostics[0].message)
    from dialectgen.prove.patterns.changes import refines

    result = refines(old, before, new, after)
    return Answer(str(result.counterexample or ""), result.reason)


class ProofAfterEachPass:
    """`opt --prove-each`."""

    def __init__(self, module: ir.Module, seconds: float) -> None:
        need_solver()
        from dialectgen.prove.modules import Changes

        self._changes = Changes(module, seconds)

    def check(self, name: str) -> None:
        """Warns of what is unknown, and raises for what is refuted."""
        results = [
            each for each in self._changes.since_last() if each.verdict != "proved"
        ]
        found = []
        for each in results:
            verb = "miscompiles" if each.counterexample else "is not proved on"
            reason = f": {each.reason}" if each.reason else ""
            message = f"the pass '{name}' {verb} @{each.name}{reason}"
            found.append(each.diagnostic()._replace(message=message))
        if any(each.counterexample for each in results):
            raise DiagnosticError(*found)
        report(found)

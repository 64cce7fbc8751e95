"""What a proof comes to."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from dialectgen.diagnostics import Diagnostic, Note, Severity, Span

_MOST_LISTED = 10
SECONDS = 10.0
"""The solver's processor time for one pattern or function."""


def out_of_time(seconds: float) -> str:
    return f"the solver reached its time limit of {seconds:g} s"


class Verdict(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    UNKNOWN = "unknown"


class Counterexample(NamedTuple):
    """Inputs by name, and what each side gives for them."""

    inputs: Mapping[str, str]
    before: str
    after: str

    @property
    def given(self) -> str:
        named = (f"{name} = {value}" for name, value in self.inputs.items())
        return ", ".join(named) or "no inputs"

    def __str__(self) -> str:
        return f"with {self.given}, it gives {self.after} instead of {self.before}"


class Result(NamedTuple):
    """The verdict on one pattern or function."""

    name: str
    verdict: Verdict
    span: Span | None = None
    reason: str = ""
    """Why it is unknown."""
    counterexample: Counterexample | None = None
    covered: tuple[str, ...] = ()
    """The types at which a pattern was proved."""
    numbers: tuple[str, ...] = ()
    """Its attributes and constants, for all values of which it was proved."""
    left_out: tuple[str, ...] = ()
    """Unusual types at which it was tried, with no verdict."""

    @property
    def coverage(self) -> str:
        words = _listed(self.covered)
        if self.numbers:
            words += f", and every {', '.join(self.numbers)}"
        return (
            f"{words}; no verdict for {_listed(self.left_out)}"
            if self.left_out
            else words
        )

    def diagnostic(self) -> Diagnostic:
        if example := self.counterexample:
            notes = (
                Note(f"with {example.given}"),
                Note(f"before: {example.before}"),
                Note(f"after: {example.after}"),
            )
            return Diagnostic(f"'{self.name}' is refuted", self.span, notes=notes)
        if self.verdict is Verdict.PROVED:
            return Diagnostic(f"'{self.name}' is proved", self.span, Severity.NOTE)
        message = f"'{self.name}' is not proved: {self.reason}"
        return Diagnostic(message, self.span, Severity.WARNING)


def _listed(types: Sequence[str]) -> str:
    more = len(types) - _MOST_LISTED
    return ", ".join(types[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")

"""Which patterns fire where, and why a declarative one does not."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, Token
from functools import partial, wraps
from typing import Self

from llvmlite import ir

from dialectgen.diagnostics import Diagnostic, Severity
from dialectgen.rewrite.edit.rewriter import Rewriter
from dialectgen.rewrite.errors import diagnostic_at
from dialectgen.rewrite.patterns.released import Applicable
from dialectgen.rewrite.patterns.shapes import mismatch
from dialectgen.runtime.patterns.matching import reasons, shape_of

active: ContextVar[PatternTrace | None] = ContextVar("active", default=None)


def pattern_name(pattern: object) -> str:
    if isinstance(pattern, partial):
        return pattern_name(pattern.func)
    return getattr(pattern, "__name__", type(pattern).__name__)


def _module_of(pattern: object) -> str:
    if isinstance(pattern, partial):
        return _module_of(pattern.func)
    return getattr(pattern, "__module__", None) or ""


class PatternTrace:
    """Watches every pattern that is applied within a `with` block.

    `report` gets a note for each rewrite, and for each reason that a declarative pattern
    had not to make one. With `only`, that is just for the patterns of those names.
    """

    def __init__(
        self,
        report: Callable[[Diagnostic], object] | None = None,
        *,
        only: Collection[str] = (),
    ) -> None:
        self.hits: Counter[str] = Counter()
        """How often each pattern fired, as `module.name`. One that never did has 0."""
        self._report = report
        self._only = {only} if isinstance(only, str) else set(only)
        self._shipped: set[str] = set()
        self._said: set[tuple[ir.Instruction, str]] = set()
        self._tokens: list[Token[PatternTrace | None]] = []

    def __enter__(self) -> Self:
        self._tokens.append(active.set(self))
        return self

    def __exit__(self, *failure: object) -> None:
        active.reset(self._tokens.pop())

    @property
    def never_fired(self) -> list[str]:
        """Of the patterns that were applied, apart from dialectgen's own."""
        return [
            n for n, hits in self.hits.items() if not hits and n not in self._shipped
        ]

    def _watched(
        self, pattern: Applicable, has_rewritten: Callable[[ir.Instruction], bool]
    ) -> Applicable:
        module, short = _module_of(pattern), pattern_name(pattern)
        name = f"{module.rpartition('.')[2]}.{short}"
        self.hits[name] += 0
        if module.startswith("dialectgen."):
            self._shipped.add(name)
        is_named = bool(self._only & {name, short})
        report = self._report if is_named or not self._only else None
        explains = is_named or name not in self._shipped

        @wraps(pattern)
        def watched(op: ir.Instruction, rw: Rewriter) -> ir.Value | None:
            # Afterwards the op may be gone.
            note = report and diagnostic_at(op, "{}", severity=Severity.NOTE)
            with _listening(bool(report)) as heard:
                result = pattern(op, rw)
            if (result is not None and result is not op) or has_rewritten(op):
                self.hits[name] += 1
                words = f"{name} fired"
            elif report and explains and (why := _why_not(pattern, op, heard)):
                words = f"{name} did not fire: {why}"
            else:
                return result
            if report and note and (op, words) not in self._said:
                self._said.add((op, words))
                report(note._replace(message=note.message.replace("{}", words, 1)))
            return result

        return watched


@contextmanager
def _listening(is_wanted: bool) -> Iterator[list[str]]:
    heard: list[str] = []
    token = reasons.set(heard if is_wanted else None)
    try:
        yield heard
    finally:
        reasons.reset(token)


def _why_not(pattern: Applicable, op: ir.Instruction, heard: list[str]) -> str | None:
    if heard:
        return "; ".join(dict.fromkeys(heard))
    if shape := shape_of(pattern):
        return mismatch(shape, op) or "a constant or an attribute is not as written"
    return None


@contextmanager
def untraced() -> Iterator[None]:
    """For work on IR that the user never sees."""
    token = active.set(None)
    try:
        yield
    finally:
        active.reset(token)

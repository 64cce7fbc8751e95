"""Applying patterns until none matches."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from itertools import count

from llvmlite import ir

from dialectgen.diagnostics import DiagnosticError
from dialectgen.ir.edit.blocks import defined_functions, in_order, is_placed, retrack
from dialectgen.ir.edit.uses import Journal
from dialectgen.ir.gc_pause import without_full_collections
from dialectgen.rewrite.conversion.legality import Illegal, Legality
from dialectgen.rewrite.edit.instructions import discard
from dialectgen.rewrite.edit.rewriter import Rewriter
from dialectgen.rewrite.effects import is_removable
from dialectgen.rewrite.errors import RewriteError, diagnostic_at
from dialectgen.rewrite.patterns.selection import Pattern, PatternIndex, pattern_name

_SPARE_REWRITES = 10_000
_MOST_SWEEPS = 1000
_REMEMBERED_MATCHES = 100


class PatternCycleError(DiagnosticError, RuntimeError):
    """Patterns that go on rewriting what they have made."""


@without_full_collections()
def apply_patterns(
    scope: ir.Module | ir.Function,
    patterns: Iterable[Pattern],
    *,
    illegal: Illegal = (),
    max_rewrites: int | None = None,
) -> bool:
    """Rewrites until no pattern matches, erases dead code, and says if anything changed.

    Afterwards, whatever `illegal` names is an error. So is rewriting one instruction and
    its descendants over `max_rewrites` times, by default 10,000 plus the function's size.
    """
    index, legality = PatternIndex(patterns), Legality(illegal)
    done: set[ir.Function] = set()
    changed = False
    # A pattern may add functions.
    while waiting := [each for each in defined_functions(scope) if each not in done]:
        done.update(waiting)
        for function in waiting:
            changed |= _Driver(function, index, max_rewrites).run()
    legality.check(scope)
    return changed


class _Driver:
    def __init__(
        self, function: ir.Function, index: PatternIndex, limit: int | None
    ) -> None:
        self._function, self._index = function, index
        self._uses = retrack(function)
        self._first = in_order(function)
        self._limit = _SPARE_REWRITES + len(self._first) if limit is None else limit
        self._journal = Journal()
        self._rw = Rewriter()
        self._stack: list[ir.Instruction] = []
        self._queued: dict[ir.Instruction, int] = {}
        """How many rewrites in a row led to each instruction on the stack."""
        self._unmatched: dict[ir.Instruction, None] = {}
        self._recent: deque[Pattern] = deque(maxlen=_REMEMBERED_MATCHES)
        self._changed = False

    def run(self) -> bool:
        self._uses.table()
        outer, self._uses.journal = self._uses.journal, self._journal
        waiting = self._first
        try:
            # An edit queues only its neighbours, but a pattern can look further.
            for sweeps in count():
                if not self._sweep(waiting):
                    break
                if sweeps > _MOST_SWEEPS:
                    raise self._cycle(self._function)
                waiting = list(self._unmatched)
        finally:
            self._uses.journal = outer
        if outer and sweeps:
            outer.edited = True
        return sweeps > 0

    def _sweep(self, instructions: list[ir.Instruction]) -> bool:
        """Visits the instructions in order, and what a match touched right after it."""
        stack = self._stack = instructions[::-1]
        queued = self._queued = dict.fromkeys(stack, 0)
        self._unmatched, self._changed = {}, False
        while stack:
            instruction = stack.pop()
            depth = queued.pop(instruction)
            if is_placed(instruction):
                self._visit(instruction, depth)
        return self._changed

    def _visit(self, instruction: ir.Instruction, depth: int) -> None:
        patterns = self._index.patterns_for(instruction)
        for pattern in patterns or ():
            self._rw.position_before(instruction)
            try:
                result = pattern(instruction, self._rw)
                if result is not None and result is not instruction:
                    self._rw.replace(instruction, result)
            except RewriteError as refused:
                raise _blaming(pattern, refused) from None
            if self._journal.edited:
                self._recent.append(pattern)
                if depth >= self._limit:
                    raise self._cycle(instruction)
                self._journal.touched.append(instruction)
                self._settle(depth + 1)
                return
        # `is_dead`, less its look-up of the use lists, which costs 2% of a rewrite.
        if not self._uses.is_used(instruction) and is_removable(instruction):
            discard([instruction])
            self._settle(depth)
        elif patterns is not None:
            self._unmatched[instruction] = None

    def _settle(self, depth: int) -> None:
        """Erases what the last edits left dead, and queues what they touched."""
        journal, queued = self._journal, self._queued
        released, touched, uses = journal.released, journal.touched, self._uses
        while released:
            value = released.pop()
            if (
                isinstance(value, ir.Instruction)
                and not uses.is_used(value)
                and is_placed(value)
                and is_removable(value)
            ):
                discard([value])
        while touched:
            instruction = touched.pop()
            if instruction not in queued and is_placed(instruction):
                queued[instruction] = depth
                self._stack.append(instruction)
        journal.edited, self._changed = False, True

    def _cycle(self, place: ir.Value) -> PatternCycleError:
        latest = list(self._recent)[-max(2, self._limit // 2) :]
        names = ", ".join(sorted({pattern_name(each) for each in latest}))
        message = f"these patterns cycle, and never reach a fixed point: {names}"
        hint = (
            "a pattern that does not apply must return None before it builds anything"
        )
        return PatternCycleError(diagnostic_at(place, message, hint=hint))


def _blaming(pattern: Pattern, refused: RewriteError) -> RewriteError:
    first, *rest = refused.diagnostics
    message = f"pattern {pattern_name(pattern)}: {first.message}"
    blamed = RewriteError(first._replace(message=message), *rest)
    return blamed.with_traceback(refused.__traceback__)

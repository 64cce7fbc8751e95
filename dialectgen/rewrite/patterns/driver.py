"""Applying patterns until none matches."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from itertools import count

from llvmlite import ir

from dialectgen.diagnostics import DiagnosticError
from dialectgen.ir.edit.blocks import (
    defined_functions,
    in_order,
    is_placed,
    retrack,
    track,
)
from dialectgen.ir.edit.replacing import replace_by_neighbour
from dialectgen.ir.edit.uses import Journal
from dialectgen.ir.gc_pause import without_full_collections
from dialectgen.rewrite.conversion.legality import Illegal, Legality
from dialectgen.rewrite.edit.instructions import discard
from dialectgen.rewrite.edit.rewriter import Rewriter
from dialectgen.rewrite.effects import is_removable
from dialectgen.rewrite.errors import RewriteError, diagnostic_at
from dialectgen.rewrite.patterns.released import Applicable
from dialectgen.rewrite.patterns.selection import Pattern, PatternIndex, pattern_name

_SPARE_REWRITES = 10_000
_MOST_SWEEPS = 1000
_REMEMBERED_MATCHES = 100
_UNKNOWN: list[Applicable] = []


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
    index, legality = PatternIndex(patterns, _has_edited), Legality(illegal)
    done: set[ir.Function] = set()
    changed = False
    # A pattern may add functions.
    while waiting := [each for each in defined_functions(scope) if each not in done]:
        done.update(waiting)
        for function in waiting:
            changed |= _Driver(function, index, max_rewrites).run()
    legality.check(scope)
    return changed


def _has_edited(instruction: ir.Instruction) -> bool:
    journal = track(instruction.parent.parent).journal
    return bool(journal and journal.edited)


class _Driver:
    def __init__(
        self, function: ir.Function, index: PatternIndex, limit: int | None
    ) -> None:
        self._function, self._index = function, index
        self._uses = retrack(function)
        self._stack = in_order(function)[::-1]
        self._limit = _SPARE_REWRITES + len(self._stack) if limit is None else limit
        self._journal = Journal()
        self._rw = Rewriter()
        self._queued: dict[ir.Instruction, int] = {}
        """How many rewrites in a row led to each instruction on the stack."""
        self._unmatched: dict[ir.Instruction, None] = {}
        self._recent: deque[Pattern] = deque(maxlen=_REMEMBERED_MATCHES)
        self._changed = False

    def run(self) -> bool:
        self._uses.table()
        outer, self._uses.journal = self._uses.journal, self._journal
        try:
            # An edit queues only its neighbours, but a pattern can look further.
            for sweeps in count():
                if not self._sweep():
                    break
                if sweeps > _MOST_SWEEPS:
                    raise self._cycle(self._function)
                self._stack = list(reversed(self._unmatched))
        finally:
            self._uses.journal = outer
        if outer and sweeps:
            outer.edited = True
        return sweeps > 0

    def _sweep(self) -> bool:
        """Visits what is on the stack, and what a match touched right after it.

        Nothing else holds an erased instruction, so the cycle collector seldom runs.
        """
        stack = self._stack
        queued = self._queued = dict.fromkeys(stack, 0)
        self._unmatched, self._changed = {}, False
        settled, is_used = self._index.settled, self._uses.is_used
        while stack:
            instruction = stack.pop()
            depth = queued.pop(instruction)
            patterns = settled.get((type(instruction), instruction.opname), _UNKNOWN)
            # Most instructions end here, so even whether they were erased is asked later.
            if patterns is None and (
                instruction is instruction.parent.terminator or is_used(instruction)
            ):
                continue
            if not is_placed(instruction):
                continue
            if patterns is _UNKNOWN:
                patterns = self._index.patterns_for(instruction)
            if patterns and self._rewrite(instruction, patterns):
                if depth >= self._limit:
                    raise self._cycle(instruction)
                self._settle(depth + 1)
            elif not is_used(instruction) and is_removable(instruction):
                discard([instruction])
                self._settle(depth)
            elif patterns is not None:
                self._unmatched[instruction] = None
        return self._changed

    def _rewrite(self, instruction: ir.Instruction, patterns: list[Applicable]) -> bool:
        """Tries the patterns until one edits."""
        rw, journal = self._rw, self._journal
        for pattern in patterns:
            rw.position_before(instruction)
            try:
                result = pattern(instruction, rw)
                if result is None or result is instruction:
                    if not journal.edited:
                        continue
                    journal.touched.append(instruction)
                elif not replace_by_neighbour(instruction, result):
                    rw.replace(instruction, result)
            except RewriteError as refused:
                raise _blaming(pattern, refused) from None
            self._recent.append(pattern)
            return True
        return False

    def _settle(self, depth: int) -> None:
        """Erases what the last edits left dead, and queues what they touched."""
        journal, queued, is_used = self._journal, self._queued, self._uses.is_used
        released, touched = journal.released, journal.touched
        while released:
            value = released.pop()
            if (
                isinstance(value, ir.Instruction)
                and not is_used(value)
                and is_placed(value)
                and is_removable(value)
            ):
                discard([value])
        settled = self._index.settled
        while touched:
            each = touched.pop()
            if each not in queued and (
                settled.get((type(each), each.opname), _UNKNOWN) is not None
                or not is_used(each)
            ):
                queued[each] = depth
                self._stack.append(each)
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

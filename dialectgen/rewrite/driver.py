"""Applying patterns until none matches."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from llvmlite import ir

from dialectgen.diagnostics import DiagnosticError
from dialectgen.ir.blocks import defined_functions, is_placed, retrack, track
from dialectgen.ir.cfg import reverse_post_order
from dialectgen.ir.uses import Journal
from dialectgen.rewrite.editor import discard
from dialectgen.rewrite.effects import is_dead
from dialectgen.rewrite.errors import RewriteError, diagnostic_at
from dialectgen.rewrite.legality import Illegal, Legality
from dialectgen.rewrite.patterns import Pattern, PatternIndex, pattern_name
from dialectgen.rewrite.rewriter import Rewriter
from dialectgen.runtime.registry import adopt

_SPARE_REWRITES = 10_000
_MOST_SWEEPS = 200
_REMEMBERED_MATCHES = 100


class PatternCycleError(DiagnosticError, RuntimeError):
    """Patterns that go on rewriting what they have made."""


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
        size = sum(len(block.instructions) for block in function.blocks)
        self._limit = _SPARE_REWRITES + size if limit is None else limit
        self._journal = Journal()
        self._rw = Rewriter()
        self._stack: list[ir.Instruction] = []
        self._queued: set[ir.Instruction] = set()
        self._depths: dict[ir.Instruction, int] = {}
        """How many rewrites in a row led to each instruction."""
        self._recent: deque[Pattern] = deque(maxlen=_REMEMBERED_MATCHES)

    def run(self) -> bool:
        outer = track(self._function).journal
        uses = retrack(self._function)
        uses.journal = self._journal
        try:
            # An edit queues only its neighbours, but a pattern can look further.
            for sweeps in range(_MOST_SWEEPS):
                if not self._sweep():
                    return sweeps > 0
                if outer:
                    outer.edited = True
            raise self._cycle(self._function)
        finally:
            uses.journal = outer

    def _sweep(self) -> bool:
        """Visits definitions before their users, and what a match touched right after it."""
        blocks = dict.fromkeys(
            [*reverse_post_order(self._function), *self._function.blocks]
        )
        stack = self._stack = [each for block in blocks for each in block.instructions]
        stack.reverse()
        queued = self._queued = set(stack)
        progress = False
        while stack:
            instruction = stack.pop()
            queued.remove(instruction)
            if is_placed(instruction):
                progress |= self._visit(instruction)
        return progress

    def _visit(self, instruction: ir.Instruction) -> bool:
        journal, rw = self._journal, self._rw
        for pattern in self._index.patterns_for(adopt(instruction)):
            rw.position_before(instruction)
            try:
                result = pattern(instruction, rw)
                if result is not None and result is not instruction:
                    rw.replace(instruction, result)
            except RewriteError as refused:
                raise _blaming(pattern, refused) from None
            if journal.edited:
                self._matched(instruction, pattern)
                return True
        if not is_dead(instruction):
            return False
        discard([instruction])
        self._settle(0)
        return True

    def _matched(self, root: ir.Instruction, pattern: Pattern) -> None:
        self._recent.append(pattern)
        depth = self._depths.pop(root, 0) + 1
        if depth > self._limit:
            raise self._cycle(root)
        self._journal.touched.append(root)
        self._settle(depth)

    def _settle(self, depth: int) -> None:
        """Erases what the last edits left dead, and queues what they touched."""
        journal, queued = self._journal, self._queued
        while journal.released:
            value = journal.released.pop()
            if (
                isinstance(value, ir.Instruction)
                and is_dead(value)
                and is_placed(value)
            ):
                discard([value])
        for instruction in reversed(journal.touched):
            if instruction not in queued and is_placed(instruction):
                queued.add(instruction)
                self._stack.append(instruction)
                self._depths[instruction] = depth
        journal.touched.clear()
        journal.edited = False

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

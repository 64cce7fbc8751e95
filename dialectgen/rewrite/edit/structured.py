"""Loops and conditionals that carry values."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from llvmlite import ir

from dialectgen.ir.core.constants import unsigned_value
from dialectgen.ir.edit.building import same_type
from dialectgen.ir.edit.cloning import rename
from dialectgen.rewrite.edit.control_flow import GraphEditor
from dialectgen.rewrite.errors import refusal
from dialectgen.rewrite.value_keys import same_value

_Values = tuple[ir.Value, ...]
_Arm = AbstractContextManager[ir.Block]


def _require_like(values: _Values, model: Sequence[ir.Value], block: ir.Block) -> None:
    pairs = zip(values, model, strict=False)
    if len(values) != len(model) or not all(
        same_type(a.type, b.type) for a, b in pairs
    ):
        got, wanted = (", ".join(str(v.type) for v in vs) for vs in (values, model))
        raise refusal(block, f"expected to carry ({wanted}), got ({got})")


class Loop:
    """A loop that `Rewriter.for_range` or `Rewriter.do_while` is building."""

    index: ir.Value
    """The counter of a `for_range`."""

    def __init__(self, header: ir.Block, carried: _Values) -> None:
        self.carried = carried
        """The carried values as an iteration starts."""
        self._header = header
        self._next = carried
        self._condition: ir.Value | None = None
        self._results: _Values | None = None

    @property
    def results(self) -> _Values:
        """The carried values once the loop has ended."""
        if self._results is None:
            raise ValueError("a loop has results only after its `with` block")
        return self._results

    def carry(self, *values: ir.Value) -> None:
        """Sets the values that this iteration ends with."""
        _require_like(values, self.carried, self._header)
        self._next = values

    def repeat_if(self, condition: ir.Value) -> None:
        """Sets what a `do_while` tests at the end of an iteration."""
        if hasattr(self, "index"):
            raise ValueError("a for_range has its own condition: use do_while")
        self._condition = _checked_condition(condition)


def _checked_condition(condition: ir.Value) -> ir.Value:
    if condition.type != ir.IntType(1):
        raise TypeError(f"a condition must be an i1, got {condition.type}")
    return condition


class Conditional:
    """A conditional that `Rewriter.if_` is building."""

    def __init__(
        self, rw: GraphEditor, jump: ir.Instruction, join: ir.Block, carried: _Values
    ) -> None:
        self._rw, self._jump, self._join, self._carried = rw, jump, join, carried
        self._current = carried
        self._arms: list[tuple[_Values, ir.Instruction]] = []
        self._has_else = False
        self._results: _Values | None = None

    @property
    def results(self) -> _Values:
        """What the arm that ran carried."""
        if self._results is None:
            raise ValueError("a conditional has results only after its `with` block")
        return self._results

    def carry(self, *values: ir.Value) -> None:
        """Sets what the arm being built gives."""
        if self._carried:
            _require_like(values, self._carried, self._join)
        self._current = values

    def otherwise(self) -> None:
        """Ends the first arm and begins the second."""
        if self._has_else:
            raise ValueError("a conditional has only one `otherwise`")
        self._has_else = True
        self._end_arm()
        block = self._rw._block_after(self._rw.block, "else")
        self._rw.replace_operand(self._jump, self._join, block)
        self._rw.position_at_end(block)

    def _end_arm(self) -> None:
        if not self._rw.block.is_terminated:
            self._arms.append((self._current, self._rw.branch(self._join)))
        self._current = self._carried

    def _finish(self) -> None:
        self._end_arm()
        if not self._has_else:
            self._arms.append((self._carried, self._jump))
        self._rw.position_at_start(self._join)
        given = [values for values, _ in self._arms] or [self._carried]
        _require_like(given[-1], given[0], self._join)
        self._results = tuple(map(self._merge, zip(*given, strict=True)))

    def _merge(self, choices: _Values) -> ir.Value:
        if same_value(choices[0], choices[-1]):
            return choices[0]
        phi = self._rw.phi(choices[0].type)
        for value, (_, jump) in zip(choices, self._arms, strict=True):
            phi.add_incoming(value, jump.parent)
        return phi


def _bounds(*bounds: ir.Value | int) -> list[ir.Value]:
    types = [each.type for each in bounds if isinstance(each, ir.Value)]
    type_ = types[0] if types else ir.IntType(64)
    if not isinstance(type_, ir.IntType) or any(each != type_ for each in types):
        got = ", ".join(map(str, types))
        raise TypeError(f"a loop's bounds must have one integer type, got {got}")
    half = 1 << (type_.width - 1)
    for bound in bounds:
        if not isinstance(bound, ir.Value) and not -half <= bound < half:
            raise ValueError(f"{bound} does not fit a loop's signed {type_}")
    return [each if isinstance(each, ir.Value) else type_(each) for each in bounds]


def _counts_down(step: ir.Value) -> bool:
    bits = unsigned_value(step)
    if bits == 0:
        raise ValueError("a loop's step must not be zero")
    assert isinstance(step.type, ir.IntType)
    return bits is not None and bits >> (step.type.width - 1) == 1


class StructuredBuilder(GraphEditor):
    """Builds control flow anywhere in a block. What followed the position runs after it."""

    @contextmanager
    def for_range(
        self,
        start: ir.Value | int,
        stop: ir.Value | int,
        step: ir.Value | int = 1,
        carried: Iterable[ir.Value] = (),
        name: str = "i",
    ) -> Iterator[Loop]:
        """Builds `for index in range(start, stop, step)` around a `with` block.

        Bounds are signed, and `stop + step` must not overflow. A step that is not a
        constant must be positive.
        """
        start, stop, step = _bounds(start, stop, step)
        comparison, initial = ">" if _counts_down(step) else "<", tuple(carried)
        enters = self.icmp_signed(comparison, start, stop)
        with self.if_(enters, initial) as guard:
            with self.do_while([start, *initial], name) as counted:
                loop = Loop(self.block, counted.carried[1:])
                loop.index = index = counted.carried[0]
                assert isinstance(index, ir.PhiInstr)
                rename(index, name)
                yield loop
                if not self.block.is_terminated:
                    following = self.add(index, step, f"{name}.next")
                    counted.carry(following, *loop._next)
                    counted.repeat_if(self.icmp_signed(comparison, following, stop))
            guard.carry(*counted.results[1:])
        loop._results = guard.results

    @contextmanager
    def do_while(
        self, carried: Iterable[ir.Value] = (), name: str = "do"
    ) -> Iterator[Loop]:
        """Builds a loop that runs once, and again while `Loop.repeat_if` holds."""
        initial = tuple(carried)
        head, end = self.block, self._cut(f"{name}.end")[0]
        header = self._block_after(head, f"{name}.loop")
        self.branch(header)
        self.position_at_end(header)
        merges = [self.phi(value.type) for value in initial]
        for phi, value in zip(merges, initial, strict=True):
            phi.add_incoming(value, head)
        loop = Loop(header, tuple(merges))
        yield loop
        if not self.block.is_terminated:
            if loop._condition is None:
                raise ValueError("the body of a do_while must call `repeat_if`")
            for phi, value in zip(merges, loop._next, strict=True):
                phi.add_incoming(value, self.block)
            self.cbranch(loop._condition, header, end)
        loop._results = loop._next
        self.position_at_start(end)

    @contextmanager
    def if_(
        self,
        condition: ir.Value,
        carried: Iterable[ir.Value] = (),
        *,
        likely: bool | None = None,
    ) -> Iterator[Conditional]:
        """Builds a conditional. An arm that carries nothing gives `carried`."""
        _checked_condition(condition)
        head, join = self.block, self._cut("endif")[0]
        then = self._block_after(head, "then")
        jump = self.cbranch(condition, then, join)
        if likely is not None:
            jump.set_weights([99, 1] if likely else [1, 99])
        self.position_at_end(then)
        conditional = Conditional(self, jump, join, tuple(carried))
        yield conditional
        conditional._finish()

    @contextmanager
    def if_then(self, pred: ir.Value, likely: bool | None = None) -> Iterator[ir.Block]:
        with self.if_(pred, likely=likely) as conditional:
            yield conditional._join

    @contextmanager
    def if_else(
        self, pred: ir.Value, likely: bool | None = None
    ) -> Iterator[tuple[_Arm, _Arm]]:
        with self.if_(pred, likely=likely) as conditional:
            then, join = self.block, conditional._join
            otherwise = self._block_after(then, "else")
            self.replace_operand(conditional._jump, join, otherwise)
            yield self._arm(then, join), self._arm(otherwise, join)

    @contextmanager
    def _arm(self, block: ir.Block, join: ir.Block) -> Iterator[ir.Block]:
        self.position_at_end(block)
        yield join
        if not self.block.is_terminated:
            self.branch(join)

"""Finds intrinsics by what they do, and the operands that vary with a group's size."""

from collections.abc import Sequence
from functools import partial
from itertools import count, takewhile

from llvmlite import ir

from dialectgen.passes.sme.facts import INTRINSICS
from dialectgen.runtime import Op, OpSet


def doing(*operations: str) -> OpSet:
    return OpSet(op for op, its in INTRINSICS.items() if its.operation in operations)


def _named(op: Op, name: str) -> ir.Value:
    """An operand that ops without a common class have in common."""
    operand: ir.Value = getattr(op, name)
    return operand


def numbered(op: Op, prefix: str) -> list[ir.Value]:
    """The operands `prefix0`, `prefix1` and so on, however many the op has."""
    names = (f"{prefix}{number}" for number in count())
    return [_named(op, name) for name in takewhile(partial(hasattr, op), names)]


def pairs(op: Op) -> list[tuple[ir.Value, ir.Value]]:
    """Each left operand with its right one, which in a `single` form they all share."""
    lhs = numbered(op, "lhs")
    rhs = numbered(op, "rhs") or [_named(op, "rhs") for _ in lhs]
    return list(zip(lhs, rhs, strict=True))


def lane_inputs(op: Op) -> Sequence[Sequence[ir.Value]]:
    """For each result of an op that works lane by lane, the vectors that make it."""
    bounds = [_named(op, name) for name in ("low", "high") if hasattr(op, name)]
    return pairs(op) or [(vector, *bounds) for vector in numbered(op, "vector")]


def result_types(op: Op) -> list[ir.VectorType]:
    assert isinstance(op.type, ir.LiteralStructType)
    return [each for each in op.type.elements if isinstance(each, ir.VectorType)]

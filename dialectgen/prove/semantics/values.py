"""Values: every scalar in a vector or an aggregate is a lane, which may be poison."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from llvmlite import ir

from dialectgen.ir import ScalableVectorType, TargetType
from dialectgen.prove.terms import ieee
from dialectgen.prove.terms.bits import FALSE, TRUE, Bits

MOST_LANES = 1024
MOST_BITS = 512
FORMATS = {
    "half": ieee.HALF,
    "bfloat": ieee.BFLOAT,
    "float": ieee.SINGLE,
    "double": ieee.DOUBLE,
    "fp128": ieee.QUAD,
}


class UndecidedError(Exception):
    """There can be no verdict, for the reason that is its argument."""


class NotModelledError(UndecidedError):
    def __init__(self, what: str) -> None:
        super().__init__(f"{what} is not modelled")


class NoMeaningError(NotModelledError):
    def __init__(self, name: str, which: str = "") -> None:
        UndecidedError.__init__(self, f"the op '{name}' has no meaning{which}")


class Lane(NamedTuple):
    bits: Bits
    poison: Bits = FALSE

    def poisoned_if(self, condition: Bits) -> Lane:
        return Lane(self.bits, self.poison | condition)


class Value(NamedTuple):
    type: ir.Type
    lanes: tuple[Lane, ...]

    @property
    def lane(self) -> Lane:
        (only,) = self.lanes
        return only


NOTHING = Value(ir.VoidType(), ())


def members_of(type_: ir.Type) -> Sequence[ir.Type] | None:
    """None for a scalar."""
    if isinstance(type_, ScalableVectorType):
        raise NotModelledError("a scalable vector")
    if isinstance(type_, ir.VectorType | ir.ArrayType):
        if type_.count > MOST_LANES:
            raise NotModelledError(f"a value of over {MOST_LANES} lanes")
        return [type_.element] * type_.count
    if isinstance(type_, ir.BaseStructType):
        if type_.elements is None:
            raise NotModelledError(f"the type {type_}")
        return type_.elements
    return () if isinstance(type_, ir.VoidType) else None


def scalars_of(type_: ir.Type) -> list[ir.Type]:
    """The type of each lane."""
    members = members_of(type_)
    if members is None:
        return [type_]
    if isinstance(type_, ir.VectorType | ir.ArrayType):
        scalars = scalars_of(type_.element) * type_.count
    else:
        scalars = [scalar for member in members for scalar in scalars_of(member)]
    if len(scalars) > MOST_LANES:
        raise NotModelledError(f"a value of over {MOST_LANES} lanes")
    return scalars


def element_of(type_: ir.Type) -> ir.Type:
    return type_.element if isinstance(type_, ir.VectorType) else type_


def is_opaque(scalar: ir.Type) -> bool:
    """A proof can pass such a value on, but cannot look into it."""
    return isinstance(scalar, ir.PointerType | TargetType)


def width_of(scalar: ir.Type) -> int:
    if isinstance(scalar, ir.IntType):
        if scalar.width > MOST_BITS:
            raise NotModelledError(f"an integer of over {MOST_BITS} bits")
        return scalar.width
    return 64 if is_opaque(scalar) else format_of(scalar).width


def format_of(type_: ir.Type) -> ieee.Format:
    """Of a float or of a vector's floats."""
    found = FORMATS.get(str(element_of(type_)))
    if found is None:
        raise NotModelledError(f"the type {type_}")
    return found


def unknown_value(type_: ir.Type) -> Value:
    widths = map(width_of, scalars_of(type_))
    return Value(type_, tuple(Lane(Bits.unknown(n), Bits.unknown(1)) for n in widths))


def filled(type_: ir.Type, poison: Bits = FALSE) -> Value:
    """Zero, or poison."""
    widths = map(width_of, scalars_of(type_))
    return Value(type_, tuple(Lane(Bits(width, 0), poison) for width in widths))


def poison_value(type_: ir.Type) -> Value:
    return filled(type_, TRUE)


def picked(condition: Bits, then: Lane, otherwise: Lane) -> Lane:
    bits = condition.pick(then.bits, otherwise.bits)
    return Lane(bits, condition.pick(then.poison, otherwise.poison))


def merged(condition: Bits, then: Value, otherwise: Value) -> Value:
    pairs = zip(then.lanes, otherwise.lanes, strict=True)
    return Value(then.type, tuple(picked(condition, *pair) for pair in pairs))


def shown(value: Value) -> str:
    """A known value as LLVM would write it, but with the types of its members left out."""
    return f"{value.type} {_shown(value.type, iter(value.lanes))}".strip()


def _shown(type_: ir.Type, lanes: Iterator[Lane]) -> str:
    members = members_of(type_)
    if members is None:
        return _shown_lane(type_, *islice(lanes, 1))
    inside = ", ".join([_shown(member, lanes) for member in members])
    if isinstance(type_, ir.VectorType):
        return f"<{inside}>"
    if isinstance(type_, ir.BaseStructType):
        return f"{{ {inside} }}"
    return f"[{inside}]" if isinstance(type_, ir.ArrayType) else ""


def _shown_lane(scalar: ir.Type, lane: Lane) -> str:
    number = lane.bits.known
    assert number is not None
    if lane.poison.known:
        return "poison"
    if lane.bits.width == 1:
        return "true" if number else "false"
    if isinstance(scalar, ir.IntType):
        return str(lane.bits.known_signed)
    if is_opaque(scalar):
        return hex(number)
    format_ = format_of(scalar)
    if format_.is_nan(lane.bits).known:
        return f"nan({number:#x})"
    return hex(number) if format_ == ieee.QUAD else repr(format_.to_python(number))

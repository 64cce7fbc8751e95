"""The same constant in another type."""

from llvmlite import ir

from dialectgen.ir.core.constants import Poison
from dialectgen.ir.core.types import ScalableVectorType
from dialectgen.ir.edit.building import same_type
from dialectgen.rewrite.patterns.constants import ConstFloat, ConstInt, Splat
from dialectgen.rewrite.value_keys import POISON, UNDEF, ZERO, contents
from dialectgen.runtime.checks.shapes import is_float


def blank_like(constant: ir.Value, type_: ir.Type) -> ir.Constant | None:
    """The same poison, undef or zero; None for any other value."""
    held = contents(constant)
    if held == POISON:
        return Poison(type_)
    if held in (UNDEF, ZERO):
        return ir.Constant(type_, ir.Undefined if held == UNDEF else None)
    return None


def convert_constant(constant: ir.Value, type_: ir.Type) -> ir.Value | None:
    """None if `type_` cannot hold it. Integers count as signed, and floats are rounded."""
    if same_type(constant.type, type_):
        return constant
    if blank := blank_like(constant, type_):
        return blank
    match constant, type_:
        case ConstInt(number), ir.IntType(width=width):
            return type_(number) if -(1 << (width - 1)) <= number < 1 << width else None
        case ConstFloat(real), _ if is_float(type_):
            return type_(real)
        case Splat(element), ir.VectorType(element=wanted):
            lane = convert_constant(element, wanted)
            return lane and ir.Constant(type_, lane)
        case ir.Constant(constant=list() | tuple() as members), _:
            return _convert_members(list(members), type_)
    return None


def _convert_members(members: list[ir.Value], type_: ir.Type) -> ir.Value | None:
    types = list(getattr(type_, "elements", ()))
    if isinstance(type_, ScalableVectorType) or len(types) != len(members):
        return None
    converted = list(map(convert_constant, members, types))
    return ir.Constant(type_, converted) if all(converted) else None

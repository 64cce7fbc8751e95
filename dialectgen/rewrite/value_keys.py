"""Comparing values, and constants by what they hold."""

import math
from collections.abc import Hashable

from llvmlite import ir

from dialectgen.ir.core.constants import ExactConstant, Poison
from dialectgen.ir.core.types import ScalableVectorType, with_opaque_pointers

ZERO, UNDEF, POISON = "zeroinitializer", "undef", "poison"
_PLAIN_NANS = ("0xH7E00", "0xR7FC0", "0x7FF8000000000000")


def same_value(first: ir.Value, second: ir.Value) -> bool:
    """Whether these are one value, or constants of one type with the same bits."""
    return first is second or value_key(first) == value_key(second)


def value_key(value: ir.Value) -> Hashable:
    """Equal for values that `same_value` takes for the same."""
    if isinstance(value, ir.Constant):
        return type_key(value.type), contents(value)
    if isinstance(value, ir.MetaDataArgument):
        return "metadata", value_key(value.wrapped_value)
    if isinstance(value, ir.BlockAddress):
        return "blockaddress", value.basic_block
    return value


def type_key(type_: ir.Type) -> str:
    return str(with_opaque_pointers(type_))


def contents(value: ir.Value) -> Hashable:
    """What a constant holds, in one form however it was written."""
    if not isinstance(value, ir.Constant):
        return value_key(value)
    type_, held = value.type, value.constant
    if isinstance(value, Poison):
        return POISON
    if held is None:
        return ZERO
    if held is ir.Undefined:
        return UNDEF
    if isinstance(held, str) or isinstance(value, ExactConstant):
        text = value.get_reference()
        if text in _PLAIN_NANS:
            return _float_bits(type_, math.nan)
        return {"null": ZERO, "false": ZERO, "true": 1}.get(text, text)
    if isinstance(type_, ir.IntType) and isinstance(held, int):
        return held % (1 << type_.width) or ZERO
    if isinstance(held, int | float):
        return _float_bits(type_, held) or ZERO
    if isinstance(held, bytes | bytearray):
        return _uniform(tuple(byte or ZERO for byte in held))
    if isinstance(type_, ScalableVectorType) and isinstance(held, ir.Value):
        return _uniform((contents(held),))
    if isinstance(held, list | tuple):
        return _uniform(tuple(map(contents, held)))
    return value.get_reference()


def _float_bits(type_: ir.Type, number: float) -> Hashable:
    # A type rounds as it prints.
    bits = type_.format_constant(float(number))
    return None if bits == type_.format_constant(0.0) else bits


def _uniform(members: tuple[Hashable, ...]) -> Hashable:
    distinct = set(members) or {ZERO}
    if len(distinct) == 1 and distinct <= {ZERO, UNDEF, POISON}:
        return distinct.pop()
    return members

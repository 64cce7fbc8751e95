"""Lets a generated pattern find out that its replacement is valid before building any of it."""

from llvmlite import ir

from dialectgen.ir.core.constants import ExactConstant, Poison
from dialectgen.ir.core.types import with_opaque_pointers
from dialectgen.runtime.errors import MismatchError
from dialectgen.runtime.ops.kinds import TYPE, EnumKind
from dialectgen.runtime.ops.op import Op, spec_of
from dialectgen.runtime.patterns.matching import declined, reasons

# Python may refuse to print an integer of over 640 decimal digits.
_MOST_DECIMAL_BITS = 2048


def type_of(value: ir.Value) -> ir.Type:
    """A value's type as constraints see it."""
    return with_opaque_pointers(value.type)


def constant(type_: ir.Type, number: int) -> ir.Value:
    """An integer constant, wrapped to its width."""
    assert isinstance(type_, ir.IntType)
    half = 1 << type_.width - 1
    if half == 1:
        return ir.Constant(type_, bool(number & 1))
    number = (number + half) % (2 * half) - half
    if number.bit_length() > _MOST_DECIMAL_BITS:
        return ExactConstant(type_, number, f"u0x{number % (2 * half):X}")
    return ir.Constant(type_, number)


def trial(op_class: type[Op], *given: object) -> ir.Value | None:
    """A stand-in for the op that a builder would make of `given`; None if it would refuse.

    An operand may be another trial, and an enum may be a plain number.
    """
    spec, result, keys = spec_of(op_class), None, []
    if any(each is None for each in given):
        return None
    try:
        if spec.explicit_result:
            result, given = TYPE.admit(given[0], "result_type"), given[1:]
        for field, each in zip(spec.operands, given, strict=False):
            if isinstance(field.kind, EnumKind) and isinstance(each, int):
                each = field.kind.from_bits(each, field.name)
            keys.append(field.kind.admit(each, field.name))
        return Poison(spec.result_type(keys, result))
    except MismatchError as mismatch:
        return None if reasons.get() is None else declined(str(mismatch.of(spec.name)))


def can_replace(op: ir.Instruction, *values: ir.Value | None) -> bool:
    """Whether the values, or trials, have the types of the op's results."""
    types = [type_of(value) for value in values if value is not None]
    if len(types) < len(values):
        return False
    type_ = types[0] if len(types) == 1 else ir.LiteralStructType(types)
    fits = type_of(op) == type_
    if not fits and reasons.get() is not None:
        declined(f"it is {type_} for {op.type}")
    return fits

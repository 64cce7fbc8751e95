"""Testing and making types, for generated checks."""

from typing import TypeGuard

from llvmlite import ir

from dialectgen.ir.core.types import (
    BFloatType,
    Fp80Type,
    Fp128Type,
    PpcFp128Type,
    ScalableVectorType,
    TargetType,
)

_FLOAT_WIDTHS: dict[type, int] = {
    ir.HalfType: 16,
    BFloatType: 16,
    ir.FloatType: 32,
    ir.DoubleType: 64,
    Fp80Type: 80,
    Fp128Type: 128,
    PpcFp128Type: 128,
}


def is_fixed_vector(type_: ir.Type) -> TypeGuard[ir.VectorType]:
    return isinstance(type_, ir.VectorType) and not is_scalable(type_)


def is_scalable(type_: ir.Type) -> bool:
    return isinstance(type_, ScalableVectorType)


def is_float(type_: ir.Type) -> bool:
    return type(type_) in _FLOAT_WIDTHS


def is_number(type_: ir.Type) -> bool:
    return isinstance(type_, ir.IntType) or is_float(type_)


def is_vector_element(type_: ir.Type) -> bool:
    return is_number(type_) or isinstance(type_, ir.PointerType)


def is_struct(type_: ir.Type, members: int) -> TypeGuard[ir.LiteralStructType]:
    return (
        isinstance(type_, ir.LiteralStructType)
        and not type_.packed
        and len(type_.elements) == members
    )


def is_target(
    type_: ir.Type, name: str, types: int, ints: int
) -> TypeGuard[TargetType]:
    return (
        isinstance(type_, TargetType)
        and type_.target_name == name
        and (len(type_.types), len(type_.ints)) == (types, ints)
    )


def bit_width(type_: ir.Type) -> int:
    """The width of a type for which `is_number` holds."""
    return type_.width if isinstance(type_, ir.IntType) else _FLOAT_WIDTHS[type(type_)]


def vector(element: ir.Type, count: int, scalable: int) -> ir.VectorType:
    return (ScalableVectorType if scalable else ir.VectorType)(element, count)

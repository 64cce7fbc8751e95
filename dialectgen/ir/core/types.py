"""The LLVM types that llvmlite has no class for."""

from __future__ import annotations

import math
import struct
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from llvmlite import ir

from dialectgen.ir.core.constants import quoted


class ScalableVectorType(ir.VectorType):
    """`<vscale x count x element>`.

    It derives from `VectorType` so that `IRBuilder` takes it as a vector. Python asks a
    subclass first, so it differs from a fixed vector on either side of `==`.
    """

    def _to_string(self) -> str:
        return f"<vscale x {self.count} x {self.element}>"

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, ScalableVectorType)
            and self.count == other.count
            and self.element == other.element
        )

    def __hash__(self) -> int:
        return hash(("vscale", self.count, self.element))

    def wrap_constant_value(self, values: Any) -> Any:
        """A constant is zero (None), undefined, or one element in every lane."""
        if values is None or values is ir.Undefined:
            return values
        if isinstance(values, list | tuple):
            raise TypeError(f"a constant {self} takes one element for all lanes")
        if not isinstance(values, ir.Value):
            return ir.Constant(self.element, values)
        if values.type != self.element:
            raise TypeError(f"expected {self.element} for {self}, got {values.type}")
        return values

    def format_constant(self, value: Any) -> str:
        return f"splat ({value.type} {value.get_reference()})"


class KeywordType(ir.Type):
    """A type that is written as one word."""

    keyword: str

    def _to_string(self) -> str:
        return self.keyword

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self)

    def __hash__(self) -> int:
        return hash(self.keyword)


class BFloatType(KeywordType):
    keyword = "bfloat"
    null = "0.0"

    def format_constant(self, value: Any) -> str:
        return f"0xR{_bfloat_bits(value):04X}"


class TokenType(KeywordType):
    keyword = "token"
    null = "none"


class Fp80Type(KeywordType):
    keyword = "x86_fp80"


class Fp128Type(KeywordType):
    keyword = "fp128"


class PpcFp128Type(KeywordType):
    keyword = "ppc_fp128"


class X86AmxType(KeywordType):
    keyword = "x86_amx"


class NumberedStructType(ir.IdentifiedStructType):
    """A struct without a name, such as `%0`. llvmlite's would be named "0"."""

    def _to_string(self) -> str:
        return f"%{self.name}"


class TargetType(ir.Type):
    """`target("name", types..., ints...)`."""

    def __init__(
        self, name: str, types: Iterable[ir.Type] = (), ints: Iterable[int] = ()
    ) -> None:
        self.target_name = name
        self.types = tuple(map(with_opaque_pointers, types))
        self.ints = tuple(map(int, ints))

    def _to_string(self) -> str:
        parts = [quoted(self.target_name), *map(str, self.types), *map(str, self.ints)]
        return f"target({', '.join(parts)})"

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, TargetType)
            and self.target_name == other.target_name
            and self.ints == other.ints
            and self.types == other.types
        )

    def __hash__(self) -> int:
        return hash((self.target_name, self.types, self.ints))


_WITHOUT_POINTEES = frozenset(
    {ir.IntType, ir.HalfType, ir.FloatType, ir.DoubleType, ir.PointerType, BFloatType}
)


def with_opaque_pointers(type_: ir.Type) -> ir.Type:
    """The type as LLVM sees it. llvmlite tells `i32*` from `i8*`; LLVM has only `ptr`."""
    if type(type_) in _WITHOUT_POINTEES:
        return type_
    if isinstance(type_, ir.VectorType | ir.ArrayType):
        element = with_opaque_pointers(type_.element)
        return type_ if element is type_.element else type(type_)(element, type_.count)
    if isinstance(type_, ir.PointerType):
        return ir.PointerType(addrspace=type_.addrspace)
    if isinstance(type_, ir.LiteralStructType):
        return ir.LiteralStructType(_all_opaque(type_.elements), type_.packed)
    if isinstance(type_, ir.FunctionType):
        result = with_opaque_pointers(type_.return_type)
        return ir.FunctionType(result, _all_opaque(type_.args), type_.var_arg)
    return type_


def _all_opaque(types: Sequence[ir.Type]) -> list[ir.Type]:
    return [with_opaque_pointers(member) for member in types]


def _bfloat_bits(value: float) -> int:
    """The nearest bfloat, ties to even. Going through a float would round twice."""
    sign = 0x8000 * (value < 0 if value else math.copysign(1, value) < 0)
    value = value if isinstance(value, int) else float(value)
    if abs(value) >= 2**128:
        return sign | 0x7F80
    if math.isnan(value):
        return int.from_bytes(struct.pack(">f", value)[:2]) | 0x40
    size = Fraction(abs(value))
    exponent = max(size.numerator.bit_length() - size.denominator.bit_length(), -126)
    units = round(size / Fraction(2) ** (exponent - 7))
    # The leading bit, and any carry out of the fraction, add to the exponent.
    return sign | (((exponent + 126) << 7) + units if units else 0)

"""How floating-point and array attributes pass between Python and IR."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import TypeVar, cast

from llvmlite import ir

from dialectgen.ir.core.types import BFloatType
from dialectgen.runtime.ops.kinds import Kind

_T = TypeVar("_T")

_LONGEST_ARRAY = 1 << 16
# Each type, its significant bits, and the exponent of its least and its first excess value.
_FORMATS: dict[str, tuple[ir.Type, int, int, int]] = {
    "half": (ir.HalfType(), 11, -24, 16),
    "bfloat": (BFloatType(), 8, -133, 128),
    "float": (ir.FloatType(), 24, -149, 128),
    "double": (ir.DoubleType(), 53, -1074, 1024),
}


class FloatKind(Kind[float]):
    """A number is rounded to the type. All NaNs are one value."""

    def __init__(self, keyword: str) -> None:
        self.signature = keyword
        self._type, self._bits, self._least, self._excess = _FORMATS[keyword]

    def admit(self, given: object, name: str) -> float:
        try:
            if isinstance(given, Real):
                return self._rounded(float(given))
        except OverflowError:
            pass
        raise self.refuse(given, name, f"a number in the range of {self._type}")

    def _rounded(self, number: float) -> float:
        if not math.isfinite(number):
            return number if math.isinf(number) else math.nan
        step = max(math.frexp(number)[1] - self._bits, self._least)
        rounded = math.ldexp(round(math.ldexp(number, -step)), step)
        if math.frexp(rounded)[1] > self._excess:
            raise OverflowError
        return math.copysign(rounded, number)

    def encode(self, value: float, module: ir.Module) -> ir.Value:
        return ir.Constant(self._type, self._rounded(float(value)))

    def decode(self, operand: ir.Value, name: str) -> float:
        if isinstance(operand, ir.Constant) and operand.type == self._type:
            number = operand.constant
            if number is None or isinstance(number, int | float):
                return self.admit(0 if number is None else number, name)
        raise self.refuse(operand, name, f"a constant {self._type}")

    def ir_type(self) -> ir.Type:
        return self._type


def _listed(given: object) -> object:
    """A NumPy array is no `Sequence`, and its integers are no `int`s."""
    is_array = getattr(given, "ndim", None) == 1
    return given.tolist() if is_array and hasattr(given, "tolist") else given


class ArrayKind(Kind[tuple[_T, ...]]):
    def __init__(self, element: Kind[_T]) -> None:
        self.signature = f"[{element.signature}]"
        self._element = element
        self._element_type = element.type_for(None)

    def admit(self, given: object, name: str) -> tuple[object, ...]:
        given = _listed(given)
        if not isinstance(given, Sequence) or len(given) > _LONGEST_ARRAY:
            expected = f"a sequence of at most {_LONGEST_ARRAY} numbers"
            raise self.refuse(given, name, expected)
        return tuple(self._element.admit(each, name) for each in given)

    def encode(self, value: tuple[_T, ...], module: ir.Module) -> ir.Value:
        numbers = cast("Sequence[_T]", _listed(value))
        elements = [self._element.encode(each, module) for each in numbers]
        # LLVM reads `[]` as undefined.
        return ir.Constant(self.type_for(numbers), elements or None)

    def decode(self, operand: ir.Value, name: str) -> tuple[_T, ...]:
        type_, element = operand.type, self._element_type
        if (
            isinstance(operand, ir.Constant)
            and isinstance(type_, ir.ArrayType)
            and type_.element == element
            and type_.count <= _LONGEST_ARRAY
        ):
            held = operand.constant
            if held is None or not type_.count:
                held = bytes(type_.count)
            if isinstance(held, bytes | bytearray):
                held = [ir.Constant(element, byte) for byte in held]
            if isinstance(held, list | tuple):
                return tuple(self._element.decode(each, name) for each in held)
        expected = f"a constant array of at most {_LONGEST_ARRAY} {element}"
        raise self.refuse(operand, name, expected)

    def type_for(self, key: object) -> ir.Type:
        assert isinstance(key, Sequence)
        return ir.ArrayType(self._element_type, len(key))


def same_attribute(kind: Kind[_T], first: _T, second: _T) -> bool:
    """Whether they give one constant. `==` would take 0.0 for -0.0, and not round."""
    return repr(kind.admit(first, "")) == repr(kind.admit(second, ""))

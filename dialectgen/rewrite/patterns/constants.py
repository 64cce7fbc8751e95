"""Classes for constants, to use in `match`."""

from __future__ import annotations

import re
import struct
from typing import cast

from llvmlite import ir

from dialectgen.rewrite.patterns.value_classes import Recogniser
from dialectgen.rewrite.value_keys import POISON, UNDEF, ZERO, contents, same_value
from dialectgen.runtime.checks.shapes import is_float


class _Constant(ir.Constant, metaclass=Recogniser):
    @classmethod
    def _recognises(cls, value: ir.Value) -> bool:
        return isinstance(value, ir.Constant) and cls._holds(value)

    @staticmethod
    def _holds(constant: ir.Constant) -> bool:
        raise NotImplementedError

    @classmethod
    def _class_for(cls, value: ir.Value) -> type:
        return cls


class ConstInt(_Constant):
    """An integer. `value` is signed, except that an `i1` is 0 or 1."""

    __match_args__ = ("value",)
    type: ir.IntType

    @staticmethod
    def _holds(constant: ir.Constant) -> bool:
        if not isinstance(constant.type, ir.IntType):
            return False
        held = contents(constant)
        return held == ZERO or isinstance(held, int)

    @property
    def unsigned(self) -> int:
        held = contents(self)
        return held if isinstance(held, int) else 0

    @property
    def value(self) -> int:
        bits, width = self.unsigned, self.type.width
        return bits if width == 1 else bits - (bits >> (width - 1) << width)


class ConstFloat(_Constant):
    """A floating-point number that a Python float can hold, rounded to its type."""

    __match_args__ = ("value",)

    @staticmethod
    def _holds(constant: ir.Constant) -> bool:
        held = constant.constant
        return is_float(constant.type) and (
            held is None or isinstance(held, int | float)
        )

    @property
    def value(self) -> float:
        text = self.get_reference()
        if text.startswith("0xR"):
            return cast(float, struct.unpack(">f", bytes.fromhex(f"{text[3:]}0000"))[0])
        if re.fullmatch("0x[0-9A-Fa-f]+", text):
            return cast(float, struct.unpack(">d", int(text, 16).to_bytes(8))[0])
        return float(cast(float, self.constant or 0.0))


def _lanes(vector: ir.Constant) -> list[ir.Value]:
    """Every lane, or one that stands for all. None of a constant expression."""
    held = vector.constant
    if not isinstance(vector.type, ir.VectorType):
        return []
    if held is None:
        return [ir.Constant(vector.type.element, None)]
    if isinstance(held, list | tuple):
        return list(held)
    return [held] if isinstance(held, ir.Value) else []


class Splat(_Constant):
    """A constant vector, fixed or scalable, with the same `element` in every lane."""

    __match_args__ = ("element",)

    @staticmethod
    def _holds(constant: ir.Constant) -> bool:
        lanes = _lanes(constant)
        return bool(lanes) and all(same_value(lane, lanes[0]) for lane in lanes)

    @property
    def element(self) -> ir.Value:
        return _lanes(self)[0]


class Zero(_Constant):
    """A constant of any type whose bits are all zero: `0`, `null`, `zeroinitializer`."""

    @staticmethod
    def _holds(constant: ir.Constant) -> bool:
        return contents(constant) == ZERO


class Undef(_Constant):
    """`undef` or `poison`, of any type."""

    @staticmethod
    def _holds(constant: ir.Constant) -> bool:
        return contents(constant) in (UNDEF, POISON)

"""Classes for constants, to use in `match`."""

from __future__ import annotations

import re
import struct
from typing import cast

from llvmlite import ir

from dialectgen.rewrite.patterns.value_classes import Recogniser
from dialectgen.rewrite.value_keys import POISON, UNDEF, ZERO, contents, same_value
from dialectgen.runtime.checks.shapes import is_float
from dialectgen.runtime.patterns.building import splat
from dialectgen.runtime.patterns.numbers import lane_type, lane_width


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


def _lane_bits(constant: ir.Constant) -> int | None:
    if not isinstance(lane_type(constant.type), ir.IntType):
        return None
    held = contents(constant)
    if isinstance(held, tuple) and len(set(held)) == 1:
        held = held[0]
    return held if isinstance(held, int) else 0 if held == ZERO else None


class Number(_Constant):
    """An integer, or a vector with one in every lane. `number` is as `ConstInt.value`."""

    __match_args__ = ("number",)

    @staticmethod
    def _holds(constant: ir.Constant) -> bool:
        return _lane_bits(constant) is not None

    @property
    def readings(self) -> tuple[int, ...]:
        """As signed, and as unsigned if that differs."""
        bits, width = _lane_bits(self) or 0, lane_width(self.type)
        return (bits - (1 << width), bits) if bits >> width - 1 else (bits,)

    @property
    def number(self) -> int:
        return self.readings[-1 if lane_width(self.type) == 1 else 0]


class _Spellings:
    """Equal to each way of writing one constant."""

    def __init__(self, constant: ir.Constant) -> None:
        self._constant = constant

    def __eq__(self, written: object) -> bool:
        constant = self._constant
        if written == POISON:
            return contents(constant) == POISON
        if written == "null":
            is_pointer = isinstance(lane_type(constant.type), ir.PointerType)
            return is_pointer and contents(constant) == ZERO
        if isinstance(constant, Number):
            return written in constant.readings
        if isinstance(written, int | str) and is_float(lane_type(constant.type)):
            return same_value(constant, splat(constant.type, written))
        return False

    def __hash__(self) -> int:
        return 0


class Literal(_Constant):
    """A constant or a splat as a `Pat` writes it: `Literal(255)`, `Literal("-0.0")`."""

    __match_args__ = ("spellings",)

    @staticmethod
    def _holds(constant: ir.Constant) -> bool:
        return True

    @property
    def spellings(self) -> object:
        return _Spellings(self)


def mask_lanes(mask: ir.Value) -> tuple[int, ...]:
    assert isinstance(mask.type, ir.VectorType)
    held = contents(mask)
    lanes = held if isinstance(held, tuple) else (held,)
    numbers = tuple(n if isinstance(n, int) else 0 if n == ZERO else -1 for n in lanes)
    return numbers * (mask.type.count // len(numbers))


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

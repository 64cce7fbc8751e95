"""Run-time sizes and addresses, so that a schedule reads as arithmetic.

Every operator emits its instruction where the rewriter stands at that moment. So to
keep a computation out of a loop, write it before the loop.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics
from dialectgen.kernels.elements import F64, I1, I64, lanes
from dialectgen.rewrite import ConstInt, Rewriter

# A count of rows or columns that exceeds every vector's, and so masks nothing.
ALL = (1 << 31) - 1


@lru_cache(1024)
def _constant(number: int) -> tuple[int, ir.Value]:
    """The number as an `i64` holds it, and that constant."""
    wrapped = (number + (1 << 63)) % (1 << 64) - (1 << 63)
    return wrapped, I64(wrapped)


class Size:
    """A signed `i64`. Arithmetic on constants emits nothing."""

    def __init__(self, rw: Rewriter, value: ir.Value | int) -> None:
        self.rw = rw
        self.constant: int | None = None
        if isinstance(value, int):
            self.constant, value = _constant(value)
        elif isinstance(value, ir.Constant) and isinstance(value, ConstInt):
            self.constant = value.value
        self.value: ir.Value = value

    def __add__(self, other: Size | int) -> Size:
        if self.constant == 0:
            return self._size(other)
        return self._apply(other, operator.add, self.rw.add, identity=0)

    def __sub__(self, other: Size | int) -> Size:
        return self._apply(other, operator.sub, self.rw.sub, identity=0)

    def __mul__(self, other: Size | int) -> Size:
        if 0 in (self.constant, self._size(other).constant):
            return self._size(0)
        return self._apply(other, operator.mul, self.rw.mul, identity=1)

    def __floordiv__(self, other: Size | int) -> Size:
        """Neither may be negative."""
        return self._apply(other, operator.floordiv, self.rw.udiv, identity=1)

    def __mod__(self, other: Size | int) -> Size:
        """Neither may be negative."""
        return self._apply(other, operator.mod, self.rw.urem)

    def ceil_div(self, other: Size | int) -> Size:
        return (self + (self._size(other) - 1)) // other

    def __and__(self, other: Size | int) -> Size:
        return self._apply(other, operator.and_, self.rw.and_, identity=-1)

    def __neg__(self) -> Size:
        return self._size(0) - self

    def __gt__(self, other: Size | int) -> ir.Value:
        return self._compare(other, operator.gt, ">")

    def __ge__(self, other: Size | int) -> ir.Value:
        return self._compare(other, operator.ge, ">=")

    def __lt__(self, other: Size | int) -> ir.Value:
        return self._compare(other, operator.lt, "<")

    def __le__(self, other: Size | int) -> ir.Value:
        return self._compare(other, operator.le, "<=")

    def equals(self, other: Size | int) -> ir.Value:
        return I1(1) if other is self else self._compare(other, operator.eq, "==")

    def differs_from(self, other: Size | int) -> ir.Value:
        return self._compare(other, operator.ne, "!=")

    def only_if(self, condition: ir.Value, otherwise: Size | int) -> Size:
        other = self._size(otherwise)
        if isinstance(condition, ir.Constant):
            return self if condition.constant else other
        return Size(self.rw, self.rw.select(condition, self.value, other.value))

    def min(self, other: Size | int) -> Size:
        return self._apply(other, min, llvm_intrinsics.Builder(self.rw).smin)

    def max(self, other: Size | int) -> Size:
        return self._apply(other, max, llvm_intrinsics.Builder(self.rw).smax)

    def after(self, skipped: Size) -> Size:
        """What is left of a mask's count after `skipped` lanes; zero or less if nothing."""
        if self.constant == ALL or skipped.constant == 0:
            return self
        return self.max(0) - skipped  # Without `max`, a very negative count would wrap.

    def hidden(self) -> Size:
        """The same number, which LLVM then keeps in a register.

        It would compute a constant or a multiple of `vscale` anew at each use in a loop.
        """
        rw = self.rw
        fenced = llvm_intrinsics.Builder(rw).arithmetic_fence(
            rw.bitcast(self.value, F64)
        )
        return Size(rw, rw.bitcast(fenced, I64))

    def round_down(self, power_of_two: Size | int) -> Size:
        return self & -self._size(power_of_two)

    def round_up(self, power_of_two: Size | int) -> Size:
        return (self + (self._size(power_of_two) - 1)).round_down(power_of_two)

    def _size(self, other: Size | int) -> Size:
        return other if isinstance(other, Size) else Size(self.rw, other)

    def _compare(
        self, other: Size | int, fold: Callable[[int, int], bool], sign: str
    ) -> ir.Value:
        other = self._size(other)
        if self.constant is not None and other.constant is not None:
            return I1(int(fold(self.constant, other.constant)))
        return self.rw.icmp_signed(sign, self.value, other.value)

    def _apply(
        self,
        other: Size | int,
        fold: Callable[[int, int], int],
        emit: Callable[[ir.Value, ir.Value], ir.Value],
        identity: int | None = None,
    ) -> Size:
        other = self._size(other)
        left, right = self.constant, other.constant
        if right is not None and right == identity:
            return self
        if left is not None and right is not None:
            return self._size(fold(left, right))
        return Size(self.rw, emit(self.value, other.value))


def both(rw: Rewriter, first: ir.Value, second: ir.Value) -> ir.Value:
    """`and`, which is a constant if either is false or both are constants."""
    for known, other in ((first, second), (second, first)):
        if isinstance(known, ir.Constant):
            return other if known.constant else known
    return rw.and_(first, second)


def vscale(rw: Rewriter) -> Size:
    return Size(rw, llvm_intrinsics.Builder(rw).vscale(I64))


def tile_side(rw: Rewriter, element: ir.Type) -> Size:
    return vscale(rw) * lanes(element)


def advance(pointer: ir.Value, element: ir.Type, count: Size) -> ir.Value:
    """The address `count` elements after `pointer`.

    It is not `inbounds`: a masked access may start past the end of its matrix.
    """
    if count.constant == 0:
        return pointer
    return count.rw.gep(pointer, [count.value], source_etype=element)


@dataclass(frozen=True)
class View:
    """A row-major matrix in memory."""

    pointer: ir.Value
    element: ir.Type
    stride: Size

    def at(self, pointer: ir.Value) -> View:
        return View(pointer, self.element, self.stride)

    def down(self, rows: Size | int) -> View:
        return self.right(self.stride * rows)

    def right(self, columns: Size) -> View:
        return self.at(advance(self.pointer, self.element, columns))

"""Bit vectors that are either known, and computed in Python, or terms of the solver.

So one definition of an instruction both runs it and encodes it. A truth is one bit.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from functools import cache, reduce

from bitwuzla import Kind, Sort, Term, TermManager

TERMS = TermManager()


@cache
def sort_of(width: int) -> Sort:
    return TERMS.mk_bv_sort(width)


class Bits:
    """`known` is the unsigned value, or None. `==` is identity: use `equals`."""

    __slots__ = ("_term", "as_float", "known", "width")

    def __init__(self, width: int, value: int | Term) -> None:
        self.width = width
        self.known: int | None = None
        self._term: Term | None = None
        # The float that these bits encode, if they were made from one.
        self.as_float: Term | None = None
        if isinstance(value, int):
            self.known = value & ((1 << width) - 1)
        else:
            self._term = value

    @classmethod
    def unknown(cls, width: int) -> Bits:
        return cls(width, TERMS.mk_const(sort_of(width)))

    @classmethod
    def of_formula(cls, formula: Term) -> Bits:
        return cls(1, TERMS.mk_term(Kind.ITE, [formula, TRUE.term, FALSE.term]))

    @property
    def term(self) -> Term:
        if self._term is None:
            self._term = TERMS.mk_bv_value(sort_of(self.width), f"{self.known:x}", 16)
        return self._term

    @property
    def formula(self) -> Term:
        return TERMS.mk_term(Kind.EQUAL, [self.term, TRUE.term])

    @property
    def known_signed(self) -> int | None:
        return None if self.known is None else signed(self.known, self.width)

    @property
    def bare(self) -> Bits:
        """The same bits, for use at another type."""
        return self if self.as_float is None else Bits(self.width, self.term)

    def __bool__(self) -> bool:
        raise TypeError("a term has no truth in Python: test `known`")

    def _like(self, other: Bits | int) -> Bits:
        if isinstance(other, int):
            return Bits(self.width, other)
        assert other.width == self.width, (self.width, other.width)
        return other

    def _binary(
        self, kind: Kind, fold: Callable[[int, int], int], other: Bits | int
    ) -> Bits:
        other = self._like(other)
        if self.known is not None and other.known is not None:
            return Bits(self.width, fold(self.known, other.known))
        return Bits(self.width, TERMS.mk_term(kind, [self.term, other.term]))

    def _test(
        self, kind: Kind, fold: Callable[[int, int], bool], other: Bits | int
    ) -> Bits:
        other = self._like(other)
        if self.known is not None and other.known is not None:
            return TRUE if fold(self.known, other.known) else FALSE
        return Bits.of_formula(TERMS.mk_term(kind, [self.term, other.term]))

    def __add__(self, other: Bits | int) -> Bits:
        return self._binary(Kind.BV_ADD, operator.add, other)

    def __sub__(self, other: Bits | int) -> Bits:
        return self._binary(Kind.BV_SUB, operator.sub, other)

    def __mul__(self, other: Bits | int) -> Bits:
        return self._binary(Kind.BV_MUL, operator.mul, other)

    def __neg__(self) -> Bits:
        return Bits(self.width, 0) - self

    def __and__(self, other: Bits | int) -> Bits:
        other = self._like(other)
        if self.width == 1 and (self.known is not None or other.known is not None):
            return other if self.known == 1 or other.known == 0 else self
        return self._binary(Kind.BV_AND, operator.and_, other)

    def __or__(self, other: Bits | int) -> Bits:
        other = self._like(other)
        if self.width == 1 and (self.known is not None or other.known is not None):
            return other if self.known == 0 or other.known == 1 else self
        return self._binary(Kind.BV_OR, operator.or_, other)

    def __xor__(self, other: Bits | int) -> Bits:
        return self._binary(Kind.BV_XOR, operator.xor, other)

    def __invert__(self) -> Bits:
        if self.known is not None:
            return Bits(self.width, ~self.known)
        return Bits(self.width, TERMS.mk_term(Kind.BV_NOT, [self.term]))

    def __lshift__(self, other: Bits | int) -> Bits:
        return self._binary(Kind.BV_SHL, lambda a, b: a << min(b, self.width), other)

    def shift_right(self, other: Bits | int, is_signed: bool = False) -> Bits:
        width = self.width
        if is_signed:
            return self._binary(
                Kind.BV_ASHR, lambda a, b: signed(a, width) >> min(b, width), other
            )
        return self._binary(Kind.BV_SHR, lambda a, b: a >> min(b, width), other)

    def quotient(self, other: Bits | int, is_signed: bool = False) -> Bits:
        """Rounded towards zero. As in SMT-LIB, dividing by zero has a result."""
        if is_signed:
            return self._binary(Kind.BV_SDIV, self._signed_quotient, other)
        return self._binary(Kind.BV_UDIV, lambda a, b: a // b if b else -1, other)

    def remainder(self, other: Bits | int, is_signed: bool = False) -> Bits:
        if is_signed:
            return self._binary(
                Kind.BV_SREM, lambda a, b: a - b * self._signed_quotient(a, b), other
            )
        return self._binary(Kind.BV_UREM, lambda a, b: a % b if b else a, other)

    def _signed_quotient(self, left: int, right: int) -> int:
        left, right = signed(left, self.width), signed(right, self.width)
        magnitude = abs(left) // abs(right) if right else -1
        return magnitude if (left < 0) == (right < 0) else -magnitude

    def product_overflows(self, other: Bits, is_signed: bool) -> Bits:
        width = self.width
        if not is_signed:
            return self._test(
                Kind.BV_UMUL_OVERFLOW, lambda a, b: a * b >= 1 << width, other
            )

        def overflows(left: int, right: int) -> bool:
            product = signed(left, width) * signed(right, width)
            return not -(1 << width - 1) <= product < 1 << width - 1

        return self._test(Kind.BV_SMUL_OVERFLOW, overflows, other)

    def equals(self, other: Bits | int) -> Bits:
        return TRUE if other is self else self._test(Kind.EQUAL, operator.eq, other)

    def differs(self, other: Bits | int) -> Bits:
        return ~self.equals(other)

    def less(self, other: Bits | int, is_signed: bool = False) -> Bits:
        width = self.width
        if is_signed:
            return self._test(
                Kind.BV_SLT, lambda a, b: signed(a, width) < signed(b, width), other
            )
        return self._test(Kind.BV_ULT, operator.lt, other)

    def field(self, start: int, width: int) -> Bits:
        if width == self.width:
            return self
        if self.known is not None:
            return Bits(width, self.known >> start)
        bounds = [start + width - 1, start]
        return Bits(width, TERMS.mk_term(Kind.BV_EXTRACT, [self.term], bounds))

    @property
    def sign(self) -> Bits:
        return self.field(self.width - 1, 1)

    def resized(self, width: int, is_signed: bool = False) -> Bits:
        if width <= self.width:
            return self.field(0, width)
        if self.known is not None:
            return Bits(
                width, signed(self.known, self.width) if is_signed else self.known
            )
        kind = Kind.BV_SIGN_EXTEND if is_signed else Kind.BV_ZERO_EXTEND
        return Bits(width, TERMS.mk_term(kind, [self.term], [width - self.width]))

    def under(self, high: Bits) -> Bits:
        width = self.width + high.width
        if self.known is not None and high.known is not None:
            return Bits(width, high.known << self.width | self.known)
        return Bits(width, TERMS.mk_term(Kind.BV_CONCAT, [high.term, self.term]))

    def pick(self, then: Bits, otherwise: Bits | int) -> Bits:
        """`then` where this one bit is set."""
        otherwise = then._like(otherwise)
        if self.known is not None:
            return then if self.known else otherwise
        if then is otherwise or (
            then.known is not None and then.known == otherwise.known
        ):
            return then
        parts = [self.formula, then.term, otherwise.term]
        return Bits(then.width, TERMS.mk_term(Kind.ITE, parts))


TRUE, FALSE = Bits(1, 1), Bits(1, 0)


def signed(number: int, width: int) -> int:
    return number - (number >> width - 1 << width)


def truth(holds: bool) -> Bits:
    return TRUE if holds else FALSE


def any_of(truths: Iterable[Bits]) -> Bits:
    return reduce(operator.or_, truths, FALSE)


def all_of(truths: Iterable[Bits]) -> Bits:
    return reduce(operator.and_, truths, TRUE)


def joined(parts: Iterable[Bits]) -> Bits:
    """The first part is the lowest."""
    return reduce(Bits.under, parts)


def zeros_at_end(value: Bits, *, leading: bool) -> Bits:
    count = Bits(value.width, value.width)
    for index in reversed(range(value.width)):
        bit = value.field(value.width - 1 - index if leading else index, 1)
        count = bit.pick(Bits(value.width, index), count)
    return count

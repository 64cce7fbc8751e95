"""IEEE 754 arithmetic on bit vectors. Which NaN comes out is left to the caller."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from bitwuzla import Kind, RoundingMode, Term

from dialectgen.prove.terms.bits import TERMS, Bits, all_of, truth
from dialectgen.prove.terms.queries import Deadline, Example, example_of

_ROUNDINGS = {
    "even": RoundingMode.RNE,
    "away": RoundingMode.RNA,
    "down": RoundingMode.RTN,
    "up": RoundingMode.RTP,
    "zero": RoundingMode.RTZ,
}
_ARITHMETIC = {
    "add": Kind.FP_ADD,
    "sub": Kind.FP_SUB,
    "mul": Kind.FP_MUL,
    "div": Kind.FP_DIV,
    "fma": Kind.FP_FMA,
    "sqrt": Kind.FP_SQRT,
    "round": Kind.FP_RTI,
}
_MOST_COMPARED = 16


class Float(NamedTuple):
    """A result. It is `is_known` if all that it came from was."""

    term: Term
    is_known: bool


class Format(NamedTuple):
    exponent_width: int
    fraction_width: int

    @property
    def width(self) -> int:
        return 1 + self.exponent_width + self.fraction_width

    @property
    def bias(self) -> int:
        return (1 << self.exponent_width - 1) - 1

    @property
    def infinity(self) -> int:
        return (1 << self.exponent_width) - 1 << self.fraction_width

    @property
    def quiet_bit(self) -> int:
        return 1 << self.fraction_width - 1

    @property
    def _indices(self) -> list[int]:
        return [self.exponent_width, self.fraction_width + 1]

    def fraction(self, bits: Bits) -> Bits:
        return bits.field(0, self.fraction_width)

    def exponent(self, bits: Bits) -> Bits:
        return bits.field(self.fraction_width, self.exponent_width)

    def magnitude(self, bits: Bits) -> Bits:
        return bits.field(0, self.width - 1)

    def is_nan(self, bits: Bits) -> Bits:
        if bits.as_float is not None:
            return Bits.of_formula(TERMS.mk_term(Kind.FP_IS_NAN, [bits.as_float]))
        return Bits(self.width - 1, self.infinity).less(self.magnitude(bits))

    def is_signalling(self, bits: Bits) -> Bits:
        return self.is_nan(bits) & ~self.fraction(bits).sign

    def is_infinite(self, bits: Bits) -> Bits:
        return self.magnitude(bits).equals(self.infinity)

    def is_zero(self, bits: Bits) -> Bits:
        return self.magnitude(bits).equals(0)

    def decoded(self, bits: Bits) -> Term:
        if bits.as_float is not None:
            return bits.as_float
        return TERMS.mk_term(Kind.FP_TO_FP_FROM_BV, [bits.term], self._indices)

    def with_sign(self, bits: Bits, sign: Bits) -> Bits:
        return self.magnitude(bits).under(sign)

    def negated(self, bits: Bits) -> Bits:
        result = self.with_sign(bits, ~bits.sign)
        if bits.known is None and self != BFLOAT:
            # The solver knows that signs move through products, but only as floats.
            result.as_float = _negated(self.decoded(bits))
        return result

    def less(self, left: Bits, right: Bits) -> Bits:
        """For numbers that are no NaNs. -0 is less than +0."""

        def rank(bits: Bits) -> Bits:
            return bits.sign.pick(~bits, bits ^ 1 << self.width - 1)

        return rank(left).less(rank(right))

    def compute(self, name: str, *operands: Bits, rounding: str = "even") -> Float:
        parts = [_rounding(rounding), *map(self.decoded, operands)]
        is_known = all(each.known is not None for each in operands)
        return Float(TERMS.mk_term(_ARITHMETIC[name], parts), is_known)

    def from_float(self, source: Format, bits: Bits) -> Float:
        parts = [_rounding("even"), source.decoded(bits)]
        term = TERMS.mk_term(Kind.FP_TO_FP_FROM_FP, parts, self._indices)
        return Float(term, bits.known is not None)

    def from_integer(self, bits: Bits, is_signed: bool) -> Float:
        parts = [_rounding("even"), bits.resized(bits.width + 1, is_signed).term]
        term = TERMS.mk_term(Kind.FP_TO_FP_FROM_SBV, parts, self._indices)
        return Float(term, bits.known is not None)

    def to_python(self, bits: int) -> float:
        """Exact, for formats up to `double`."""
        sign = -1.0 if bits >> self.width - 1 else 1.0
        magnitude = bits & (1 << self.width - 1) - 1
        if magnitude >= self.infinity:
            return math.copysign(
                math.inf if magnitude == self.infinity else math.nan, sign
            )
        exponent, digits = divmod(magnitude, 1 << self.fraction_width)
        digits |= bool(exponent) << self.fraction_width
        return sign * math.ldexp(
            digits, max(exponent, 1) - self.bias - self.fraction_width
        )

    def from_python(self, number: float) -> int:
        """The nearest, with ties to even; for a NaN, the preferred one of its sign."""
        sign = (math.copysign(1, number) < 0) << self.width - 1
        if not math.isfinite(number):
            return sign | self.infinity | self.quiet_bit * math.isnan(number)
        if number == 0:
            return sign
        exponent = max(math.frexp(number)[1] - 1 + self.bias, 1)
        digits = round(
            math.ldexp(abs(number), self.fraction_width + self.bias - exponent)
        )
        return sign | min((exponent - 1 << self.fraction_width) + digits, self.infinity)


HALF, BFLOAT, SINGLE = Format(5, 10), Format(8, 7), Format(8, 23)
DOUBLE, QUAD = Format(11, 52), Format(15, 112)


class Encodings:
    """The bits of computed floats.

    SMT-LIB cannot take a float's bits, so each gets an unknown and one of the `facts`.
    They can always hold together. Equal terms share their unknown.
    """

    def __init__(self) -> None:
        self.facts: list[Bits] = []
        self._bits: dict[Term, Bits] = {}

    def encode(self, format_: Format, result: Float, nan: Bits) -> Bits:
        """`nan` is the bits to give if `result` is one."""
        if result.is_known:
            value = _evaluator().value(result.term)
            if value.is_fp_value_nan():
                return nan
            return Bits(format_.width, int("".join(value.value(2, True)), 2))
        if result.term not in self._bits:
            for earlier in list(self._bits)[-_MOST_COMPARED:]:
                self.facts += _congruences(earlier, result.term)
                self.facts += opposite_sums(earlier, result.term)
            self._bits[result.term] = number = Bits.unknown(format_.width)
            self.facts.append(_same(format_.decoded(number), result.term))
        is_nan = Bits.of_formula(TERMS.mk_term(Kind.FP_IS_NAN, [result.term]))
        bits = is_nan.pick(nan, self._bits[result.term])
        bits.as_float = result.term
        return bits


def _congruences(one: Term, other: Term) -> Iterator[Bits]:
    """Equal operands give equal results. The solver takes minutes to find that out."""
    ours, theirs = one.children(), other.children()
    if one.kind() != other.kind() or one.sort() != other.sort():
        return
    if [each.sort() for each in ours] != [each.sort() for each in theirs]:
        return
    orders = [theirs]
    if one.kind() in (Kind.FP_ADD, Kind.FP_MUL, Kind.FP_FMA):
        orders.append([theirs[0], theirs[2], theirs[1], *theirs[3:]])
    for order in orders:
        yield ~all_of(map(_same, ours, order)) | _same(one, other)


def opposite_sums(one: Term, other: Term) -> Iterator[Bits]:
    """Rounding to nearest is symmetric, so opposite addends give opposite sums, or zeros."""
    ours, theirs = _addends(one), _addends(other)
    if not (ours and theirs and one.sort() == other.sort()):
        return
    zeros = (TERMS.mk_term(Kind.FP_IS_ZERO, [each]) for each in (one, other))
    are_opposite = _same(one, _negated(other)) | all_of(map(Bits.of_formula, zeros))
    for order in (theirs, theirs[::-1]):
        yield ~all_of(map(_same, ours, map(_negated, order))) | are_opposite


def _addends(term: Term) -> list[Term]:
    if term.kind() not in (Kind.FP_ADD, Kind.FP_SUB):
        return []
    _, left, right = term.children()
    return [left, right if term.kind() == Kind.FP_ADD else _negated(right)]


def _negated(term: Term) -> Term:
    return TERMS.mk_term(Kind.FP_NEG, [term])


def _same(left: Term, right: Term) -> Bits:
    return Bits.of_formula(TERMS.mk_term(Kind.EQUAL, [left, right]))


@cache
def _rounding(name: str) -> Term:
    return TERMS.mk_rm_value(_ROUNDINGS[name])


@cache
def _evaluator() -> Example:
    found = example_of([truth(True)], Deadline(math.inf))
    assert found is not None
    return found

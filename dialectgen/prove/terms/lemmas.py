"""Facts of arithmetic that the solver cannot find in the circuits of wide numbers.

Each holds for all values, so they change no answer, and only make one come sooner.
"""

from collections.abc import Iterable, Iterator
from itertools import combinations, islice, permutations, product
from typing import NamedTuple

from bitwuzla import Kind, Term

from dialectgen.prove.terms.bits import Bits, zeros_at_end

_IS_SIGNED = {
    Kind.BV_UDIV: False,
    Kind.BV_UREM: False,
    Kind.BV_SDIV: True,
    Kind.BV_SREM: True,
}
_MOST_OF_A_KIND = 8


class Division(NamedTuple):
    dividend: Bits
    divisor: Bits
    is_signed: bool

    @property
    def quotient(self) -> Bits:
        return self.dividend.quotient(self.divisor, self.is_signed)

    @property
    def rest(self) -> Bits:
        return self.dividend.remainder(self.divisor, self.is_signed)

    @property
    def of_sizes(self) -> "Division":
        if not self.is_signed:
            return self
        dividend, divisor = (each.sign.pick(-each, each) for each in self[:2])
        return Division(dividend, divisor, is_signed=False)


def lemmas_for(truths: Iterable[Bits]) -> list[Bits]:
    found: dict[tuple[Term, Term, bool], None] = {}
    products: list[list[Bits]] = []
    for term in _subterms(each.term for each in truths):
        if term.kind() in _IS_SIGNED:
            dividend, divisor = term.children()
            found[dividend, divisor, _IS_SIGNED[term.kind()]] = None
        elif term.kind() == Kind.BV_MUL:
            products.append([*map(_bits, term.children())])
    divisions = [
        Division(_bits(dividend), _bits(divisor), is_signed)
        for dividend, divisor, is_signed in islice(found, _MOST_OF_A_KIND)
    ]
    lemmas = [lemma for each in divisions for lemma in of_one(each)]
    for one, other in combinations(divisions, 2):
        lemmas.append(of_two(one.of_sizes, other.of_sizes))
    if len(divisions) > 1:
        lemmas += (n for each in divisions if each.is_signed for n in of_signed(each))
    for one, other in permutations(divisions, 2):
        if (
            one.is_signed == other.is_signed
            and other.dividend.term == one.quotient.term
        ):
            lemmas.append(of_chain(one, other.divisor))
    for one, (left, right) in product(divisions, products[:_MOST_OF_A_KIND]):
        if one.divisor.width == left.width:
            lemmas += (*of_product(one, left, right), *of_product(one, right, left))
    return lemmas


def of_one(division: Division) -> Iterator[Bits]:
    """Its bounds, and what it is where the divisor is a power of two."""
    dividend, divisor, is_signed = division
    quotient, rest = division.quotient, division.rest
    low, shift = dividend & divisor - 1, zeros_at_end(divisor, leading=False)
    is_power = Bits(divisor.width, 0).less(divisor, is_signed)
    is_power &= (divisor & divisor - 1).equals(0)
    is_shift = quotient.equals(dividend.shift_right(shift, is_signed))
    if is_signed:
        rounds_down = is_power & (low.equals(0) | ~dividend.sign)
        yield ~rounds_down | is_shift & rest.equals(low)
        yield ~is_power | rest.differs(0) | low.equals(0)
    else:
        yield ~is_power | is_shift & rest.equals(low)
        yield divisor.equals(0) | rest.less(divisor) & ~dividend.less(quotient)
        yield ~dividend.less(divisor) | rest.equals(dividend) & quotient.equals(0)


def of_signed(division: Division) -> Iterator[Bits]:
    """A signed one is that of its operands' sizes, with signs put back."""
    (dividend, divisor, _), sizes = division, division.of_sizes
    yield division.quotient.equals(
        (dividend.sign ^ divisor.sign).pick(-sizes.quotient, sizes.quotient)
    )
    yield division.rest.equals(dividend.sign.pick(-sizes.rest, sizes.rest))


def of_two(one: Division, other: Division) -> Bits:
    """Unsigned ones agree on the same numbers, whatever their widths."""
    width = max(one.divisor.width, other.divisor.width)

    def same(left: Bits, right: Bits) -> Bits:
        return left.resized(width).equals(right.resized(width))

    is_alike = same(one.dividend, other.dividend) & same(one.divisor, other.divisor)
    agree = same(one.quotient, other.quotient) & same(one.rest, other.rest)
    return ~(is_alike & one.divisor.differs(0)) | agree


def of_chain(first: Division, divisor: Bits) -> Bits:
    """Dividing twice is dividing by the product."""
    dividend, earlier, is_signed = first
    both = earlier * divisor
    fits = ~earlier.product_overflows(divisor, is_signed) & both.differs(0)
    twice = first.quotient.quotient(divisor, is_signed)
    return ~(fits & earlier.differs(-1)) | twice.equals(
        dividend.quotient(both, is_signed)
    )


def of_product(division: Division, left: Bits, right: Bits) -> Iterator[Bits]:
    """Where it and the product of `left` and `right` undo each other."""
    dividend, divisor, is_signed = division
    quotient, rest, whole = division.quotient, division.rest, left * right
    is_by_divisor = right.equals(divisor) & divisor.differs(0)
    is_exact = whole.equals(dividend) & ~left.product_overflows(right, is_signed)
    yield ~(is_by_divisor & is_exact) | quotient.equals(left) & rest.equals(0)
    yield ~(is_by_divisor & left.equals(quotient)) | whole.equals(dividend - rest)


def _bits(term: Term) -> Bits:
    return Bits(term.sort().bv_size(), term)


def _subterms(roots: Iterable[Term]) -> Iterator[Term]:
    """But for those under a quantifier."""
    pending, seen = list(roots), set[Term]()
    while pending:
        term = pending.pop()
        if term not in seen and term.kind() != Kind.FORALL:
            seen.add(term)
            pending += term.children()
            yield term

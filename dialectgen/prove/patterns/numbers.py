"""The numbers of constraints, which have no limit, as bit vectors that are wide enough."""

import operator
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

from dialectgen.model.constraints import formulas
from dialectgen.model.constraints.formulas import Formula
from dialectgen.model.constraints.terms import Computed, Shape, Term, Var
from dialectgen.prove.semantics.values import NotModelledError
from dialectgen.prove.terms.bits import FALSE, TRUE, Bits, all_of, truth
from dialectgen.prove.terms.queries import Deadline, example_of

LENGTH_BITS = 17
_WIDEST = 1100
_USUAL_EXPONENT = 260
_LARGEST_EXPONENT = 1 << 16
_Bounds = tuple[int, int]
# Their low bits depend only on the low bits of their operands.
_MODULAR: dict[str, Callable[[Bits, Bits], Bits]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "BitsAnd": operator.and_,
    "BitsOr": operator.or_,
    "BitsXor": operator.xor,
}
_DIVIDING = ("QuotientOf", "RemainderOf")
_MONOTONE = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}


class Symbol(NamedTuple):
    """An attribute, a matched constant or a parameter of a type."""

    bits: Bits
    is_signed: bool

    @property
    def known(self) -> int | None:
        return self.bits.known_signed if self.is_signed else self.bits.known

    @property
    def bounds(self) -> _Bounds:
        if self.known is not None:
            return self.known, self.known
        least = -(1 << self.bits.width - 1) * self.is_signed
        return least, least + (1 << self.bits.width) - 1


def _width(bounds: _Bounds) -> int:
    return max(each.bit_length() for each in bounds) + 1


class Numbers:
    """A term without a value, such as 1 / 0, gets any: a plan tests for those first."""

    def __init__(self, symbols: Mapping[Var, Symbol], deadline: Deadline) -> None:
        self._symbols = symbols
        self._deadline = deadline
        self._bounds: dict[Term, _Bounds] = {}
        self._bits: dict[tuple[Term, int], Bits] = {}
        self.assumed: list[Bits] = []
        self.foreign: dict[formulas.Foreign, Bits] = {}
        """What each predicate in Python or C++ says. It is never run."""

    def is_possible(self, condition: Bits) -> bool:
        return example_of([condition, *self.assumed], self._deadline) is not None

    def values(self, term: Term) -> Iterator[int]:
        """All that the term can be, under the assumptions; those under 256 first."""
        bits, seen = self.exact(term), list[Bits]()
        for size in (bits.resized(bits.width + 9, True).less(256), TRUE):
            while example := example_of([size, *seen, *self.assumed], self._deadline):
                seen.append(bits.differs(example(bits)))
                yield example(bits).known_signed or 0

    def holds(self, formula: Formula) -> Bits:
        if (known := formulas.truth(formula)) is not None:
            return truth(known)
        match formula:
            case formulas.All(members):
                return self._until(0, TRUE, operator.and_, members)
            case formulas.AnyOf(members):
                return self._until(1, FALSE, operator.or_, members)
            case formulas.Not(member):
                return ~self.holds(member)
            case formulas.Equal(Shape(_, ours), Shape(_, theirs)):
                return all_of(map(self.holds, map(formulas.Equal, ours, theirs)))
            case formulas.Equal(left, right):
                return Bits.equals(*self._compared(left, right))
            case formulas.Compare(relation, left, right):
                return self._related(relation, left, right)
            case formulas.Foreign():
                return self.foreign.setdefault(formula, Bits.unknown(1))
        raise NotModelledError("one of its constraints")

    def _until(
        self,
        decisive: int,
        result: Bits,
        join: Callable[[Bits, Bits], Bits],
        members: tuple[Formula, ...],
    ) -> Bits:
        """A member may take apart a type that the ones before it have tested."""
        for member in members:
            result = join(result, self.holds(member))
            if result.known == decisive:
                break
        return result

    def _related(self, relation: str, left: Term, right: Term) -> Bits:
        if relation == "divides":
            divisor, number = self._alike(left, right)
            return divisor.differs(0) & number.remainder(divisor, True).equals(0)
        if relation in (">", "<="):
            left, right = right, left
        holds_if_less = relation in ("<", ">")
        (least, most), (other_least, other_most) = self.bounds(left), self.bounds(right)
        if most < other_least or least >= other_most:
            return truth((most < other_least) == holds_if_less)
        less = Bits.less(*self._compared(left, right), is_signed=True)
        return less if holds_if_less else ~less

    def _compared(self, left: Term, right: Term) -> tuple[Bits, Bits]:
        """Beside a narrow number, all huge powers of two are alike."""
        for huge, other in ((left, right), (right, left)):
            is_power = (
                isinstance(huge, Computed) and huge.operation.predicate == "TwoToThe"
            )
            width = _width(self.bounds(other)) + 2
            if is_power and width <= _WIDEST < _width(self.bounds(huge)):
                power = self.low(huge, width - 1).resized(width)
                pair = (
                    power.differs(0).pick(power, 1 << width - 2),
                    self.low(other, width),
                )
                return pair if huge is left else (pair[1], pair[0])
        return self._alike(left, right)

    def _alike(self, left: Term, right: Term) -> tuple[Bits, Bits]:
        ours, theirs = self.exact(left), self.exact(right)
        width = max(ours.width, theirs.width)
        return ours.resized(width, True), theirs.resized(width, True)

    def exact(self, term: Term) -> Bits:
        """As a signed number."""
        least, most = bounds = self.bounds(term)
        if _width(bounds) > _WIDEST and least != most:
            raise NotModelledError(f"a number that may have over {_WIDEST:,} bits")
        return self.low(term, _width(bounds))

    def low(self, term: Term, width: int) -> Bits:
        """The lowest bits, in two's complement."""
        if isinstance(term, int):
            return Bits(width, term)
        if (term, width) not in self._bits:
            self._bits[term, width] = self._low(term, width)
        return self._bits[term, width]

    def _low(self, term: Term, width: int) -> Bits:
        if isinstance(term, Var) and term in self._symbols:
            return self._symbols[term].bits.resized(
                width, self._symbols[term].is_signed
            )
        name, parts = _operation(term)
        if name in _MODULAR:
            return _MODULAR[name](*(self.low(each, width) for each in parts))
        if name == "div":
            return Bits.quotient(*self._alike(*parts), is_signed=True).resized(
                width, True
            )
        if name in _DIVIDING:
            return self._divided(name, parts).resized(width, True)
        if name == "ShiftedRight":
            number = self.exact(parts[0])
            fits = self._related("<", parts[1], number.width)
            count = fits.pick(self.low(parts[1], number.width), number.width - 1)
            return number.shift_right(count, True).resized(width, True)
        if name == "Log2Of":
            number, result = self.exact(parts[0]), Bits(width, 0)
            for place in range(1, number.width - 1):
                result = number.field(place, 1).pick(Bits(width, place), result)
            return result
        if name == "LengthOf":
            return self.low(parts[0], LENGTH_BITS).resized(width)
        fits = self._related("<", parts[-1], width)
        if name == "ShiftedLeft":
            return fits.pick(self.low(parts[0], width) << self.low(parts[1], width), 0)
        power = fits.pick(Bits(width, 1) << self.low(parts[-1], width), 0)
        return power if name == "TwoToThe" else self.low(parts[0], width) & (power - 1)

    def _divided(self, name: str, parts: tuple[Term, ...]) -> Bits:
        """Divides at the operands' own width, where the solver knows it for an instruction's."""
        ranges = [self.bounds(each) for each in parts]
        is_signed = any(least < 0 for least, _ in ranges)
        most = max(max(~least, most) for least, most in ranges)
        width = max(most.bit_length() + is_signed, 1)
        if width > _WIDEST:
            raise NotModelledError(f"a number that may have over {_WIDEST:,} bits")
        left, right = (self.low(each, width) for each in parts)
        if name == "RemainderOf":
            return left.remainder(right, is_signed).resized(width + 1, is_signed)
        quotient = left.quotient(right, is_signed)
        # Two negative numbers have a positive quotient, even where that needs one bit more.
        is_negative = quotient.sign & ~(left.sign & right.sign) if is_signed else FALSE
        return quotient.under(is_negative)

    def bounds(self, term: Term) -> _Bounds:
        if isinstance(term, int):
            return term, term
        if isinstance(term, Var) and term in self._symbols:
            return self._symbols[term].bounds
        if term not in self._bounds:
            self._bounds[term] = self._computed_bounds(*_operation(term))
        return self._bounds[term]

    def _computed_bounds(self, name: str, parts: tuple[Term, ...]) -> _Bounds:
        ranges = [self.bounds(each) for each in parts]
        if name in _MONOTONE:
            corners = [_MONOTONE[name](*pair) for pair in product(*ranges)]
            return min(corners), max(corners)
        if name == "LengthOf":
            return 0, (1 << LENGTH_BITS) - 1
        if name == "ShiftedRight":
            return min(ranges[0][0], 0), max(ranges[0][1], 0)
        if name == "ShiftedLeft":
            count = self._largest_exponent(parts[1])
            return min(ranges[0][0], 0) << count, max(ranges[0][1], 0) << count
        if name in _DIVIDING:
            most = max(map(abs, ranges[0]))
            return -most if any(least < 0 for least, _ in ranges) else 0, most
        if name == "Log2Of":
            return 0, _width(ranges[0])
        if name in ("TwoToThe", "LowBitsOf"):
            power = 1 << self._largest_exponent(parts[-1])
            if name == "LowBitsOf":
                return 0, power - 1 if ranges[0][0] < 0 else min(
                    power - 1, ranges[0][1]
                )
            return power if ranges[0][0] == ranges[0][1] else 0, power
        limit = 1 << max(map(_width, ranges)) - 1
        return -limit + 1 if name == "div" else -limit, limit - 1

    def _largest_exponent(self, term: Term) -> int:
        least, most = self.bounds(term)
        if least < most > _USUAL_EXPONENT and not self.is_possible(
            self._related(">", term, _USUAL_EXPONENT)
        ):
            return _USUAL_EXPONENT
        return min(max(most, 0), _LARGEST_EXPONENT)


def _operation(term: Term) -> tuple[str, tuple[Term, ...]]:
    known = (*_MODULAR, "div", "Log2Of", "TwoToThe", "LowBitsOf", "LengthOf")
    known += (*_DIVIDING, "ShiftedLeft", "ShiftedRight")
    if not isinstance(term, Computed) or term.operation.predicate not in known:
        raise NotModelledError("a number that one of its constraints computes")
    return term.operation.predicate, term.parts

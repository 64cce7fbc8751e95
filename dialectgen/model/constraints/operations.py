"""The operations that compute numbers in constraints. To add one, add it here."""

from collections.abc import Iterator

from dialectgen.mangling import FLOAT_WIDTHS
from dialectgen.model.constraints.formulas import Compare, Equal, Formula, Not, OfFamily
from dialectgen.model.constraints.terms import (
    ARRAY,
    INTEGER,
    VECTOR,
    Operation,
    Shape,
    Term,
)

_LARGEST_EXPONENT = 1 << 16


class _Add(Operation):
    predicate, words, python = "add", "+", "+"
    keeps_sizes = True

    def on_numbers(self, left: int, right: int) -> int:
        return left + right

    def solve(self, index: int, result: Term, other: Term) -> Term:
        return SUB(result, other)


class _Sub(Operation):
    predicate, words, python = "sub", "-", "-"

    def on_numbers(self, left: int, right: int) -> int:
        return left - right

    def solve(self, index: int, result: Term, other: Term) -> Term:
        return SUB(other, result) if index else ADD(result, other)


class _Mul(Operation):
    predicate, words, python = "mul", "*", "*"
    keeps_sizes = True

    def on_numbers(self, left: int, right: int) -> int:
        return left * right

    def solve(self, index: int, result: Term, other: Term) -> Term:
        return DIV(result, other)


class _Div(Operation):
    """Exact: it has no result where it would leave a remainder."""

    predicate, words, python = "div", "/", "//"
    keeps_sizes = True

    def on_numbers(self, left: int, right: int) -> int | None:
        return left // right if right and not left % right else None

    def needs(self, *parts: Term) -> Iterator[Formula]:
        yield Compare("divides", parts[1], parts[0])

    def solve(self, index: int, result: Term, other: Term) -> Term:
        return DIV(other, result) if index else MUL(result, other)

    def needs_once_solved(self, *parts: Term) -> Iterator[Formula]:
        yield Not(Equal(parts[1], 0))


class _Width(Operation):
    predicate, words, python = "BitWidthOf", "the width of", "rt.bit_width"
    is_size = True

    def result(self, *parts: Term) -> Term | None:
        match parts:
            case (Shape(head, (width,)),) if head == INTEGER:
                return width
            case (Shape(head),):
                return FLOAT_WIDTHS.get(head.name)
        return None

    def needs(self, *parts: Term) -> Iterator[Formula]:
        yield OfFamily(parts[0], "number")


class _Length(Operation):
    predicate, words, python = "LengthOf", "the length of", "rt.length"

    def result(self, *parts: Term) -> Term | None:
        """The solver takes an array for its length."""
        return parts[0] if isinstance(parts[0], int) else None


class _And(Operation):
    predicate, words, python = "BitsAnd", "&", "&"

    def on_numbers(self, left: int, right: int) -> int:
        return left & right


class _Or(Operation):
    predicate, words, python = "BitsOr", "|", "|"

    def on_numbers(self, left: int, right: int) -> int:
        return left | right


class _Xor(Operation):
    predicate, words, python = "BitsXor", "^", "^"

    def on_numbers(self, left: int, right: int) -> int:
        return left ^ right


class _Log2(Operation):
    predicate, words, python = "Log2Of", "the logarithm of", "rt.log2"

    def result(self, *parts: Term) -> Term | None:
        match parts:
            case (int(number),) if number > 0:
                return number.bit_length() - 1
        return None

    def needs(self, *parts: Term) -> Iterator[Formula]:
        yield Compare(">", parts[0], 0)


class _Power(Operation):
    predicate, words, python = "TwoToThe", "2 to the power of", "rt.two_to_the"

    def result(self, *parts: Term) -> Term | None:
        match parts:
            case (int(exponent),) if 0 <= exponent <= _LARGEST_EXPONENT:
                return 1 << exponent
        return None

    def needs(self, *parts: Term) -> Iterator[Formula]:
        yield Compare(">=", parts[-1], 0)
        yield Compare("<=", parts[-1], _LARGEST_EXPONENT)


class _LowBits(Operation):
    predicate, words, python = "LowBitsOf", "modulo 2 to the power of", "rt.low_bits"
    needs = _Power.needs

    def on_numbers(self, left: int, right: int) -> int | None:
        return left % (1 << right) if 0 <= right <= _LARGEST_EXPONENT else None


class _ShiftLeft(Operation):
    predicate, words, python = "ShiftedLeft", "shifted left by", "rt.shifted_left"
    needs = _Power.needs

    def on_numbers(self, left: int, right: int) -> int | None:
        return left << right if 0 <= right <= _LARGEST_EXPONENT else None


class _ShiftRight(Operation):
    predicate, words, python = "ShiftedRight", "shifted right by", "rt.shifted_right"
    needs = _Power.needs

    def on_numbers(self, left: int, right: int) -> int | None:
        return left >> right if 0 <= right <= _LARGEST_EXPONENT else None


class _Quotient(Operation):
    """Rounded towards zero."""

    predicate, words, python = "QuotientOf", "divided by", "rt.quotient"

    def on_numbers(self, left: int, right: int) -> int | None:
        if not right:
            return None
        return -(-left // right) if (left < 0) != (right < 0) else left // right

    def needs(self, *parts: Term) -> Iterator[Formula]:
        yield Not(Equal(parts[1], 0))


class _Remainder(_Quotient):
    predicate, words, python = "RemainderOf", "modulo", "rt.remainder"

    def on_numbers(self, left: int, right: int) -> int | None:
        quotient = super().on_numbers(left, right)
        return None if quotient is None else left - quotient * right


class _LaneWidth(Operation):
    predicate, words, python = "LaneWidthOf", "the lane width of", "rt.lane_width"

    def result(self, *parts: Term) -> Term | None:
        match parts:
            case (Shape(head, (first, *_)),) if head in (INTEGER, VECTOR):
                return first if head == INTEGER else self(first)
            case (Shape(head),):
                return FLOAT_WIDTHS.get(head.name, 0)
        return None


class _LaneCount(Operation):
    predicate, words, python = "LaneCountOf", "the lane count of", "rt.lane_count"

    def result(self, *parts: Term) -> Term | None:
        match parts:
            case (Shape(head),) if head != VECTOR:
                return 0
            case (Shape(_, (_, count, int(scalable))),):
                return SUB(0, count) if scalable else count
        return None


class _TotalWidth(Operation):
    predicate, words, python = "TotalWidthOf", "the total width of", "rt.total_width"

    def result(self, *parts: Term) -> Term | None:
        match parts:
            case (Shape(head),) if head != VECTOR:
                return LANE_WIDTH(*parts)
            case (Shape(_, (_, _, int())),):
                return MUL(LANE_WIDTH(*parts), LANE_COUNT(*parts))
        return None


class _MemberCount(Operation):
    """0 for what is no struct or array."""

    predicate, words, python = "", "the number of members of", "rt.member_count"

    def result(self, *parts: Term) -> Term | None:
        match parts:
            case (Shape(head, (_, count)),) if head == ARRAY:
                return count
            case (Shape(head),):
                return head.types if head.name == "struct" else 0
        return None


class _Member(Operation):
    """The one operation whose result is a type."""

    predicate, words, python = "", "at index", "rt.member"

    def result(self, *parts: Term) -> Term | None:
        match parts:
            case Shape(head, (element, _)), _ if head == ARRAY:
                return element
            case Shape(head, members), int(index) if head.name == "struct":
                return members[index] if index < len(members) else None
        return None

    def needs(self, *parts: Term) -> Iterator[Formula]:
        yield Compare(">", MEMBER_COUNT(parts[0]), parts[1])


ADD, SUB, MUL, DIV = _Add(), _Sub(), _Mul(), _Div()
LANE_WIDTH, LANE_COUNT = _LaneWidth(), _LaneCount()
MEMBER, MEMBER_COUNT = _Member(), _MemberCount()

OPERATIONS = {
    each.predicate: each
    for each in (
        *(ADD, SUB, MUL, DIV, _And(), _Or(), _Xor(), _Log2(), _Power(), _LowBits()),
        *(_ShiftLeft(), _ShiftRight(), _Quotient(), _Remainder()),
        *(_Width(), LANE_WIDTH, LANE_COUNT, _TotalWidth(), _Length()),
    )
}
"""By the name of the `NativePredicate` that stands for each."""

"""The operations that compute numbers in constraints. To add one, add it here."""

from collections.abc import Iterator

from dialectgen.model.constraints.formulas import Compare, Equal, Formula, Not, OfFamily
from dialectgen.model.constraints.terms import (
    FLOAT_WIDTHS,
    INTEGER,
    Operation,
    Shape,
    Term,
)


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


ADD, SUB, MUL, DIV = _Add(), _Sub(), _Mul(), _Div()

OPERATIONS = {
    each.predicate: each for each in (ADD, SUB, MUL, DIV, _Width(), _Length())
}
"""By the name of the `NativePredicate` that stands for each."""

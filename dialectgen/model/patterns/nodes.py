"""The model of a pattern: frozen, checked, and tied to its source.

A variable stands for a value's type or an attribute's value, as it does in an op.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from dialectgen.diagnostics import Span
from dialectgen.model.attributes import AttributeValue
from dialectgen.model.constraints.formulas import Formula
from dialectgen.model.constraints.plans import Clause, Plan, Step
from dialectgen.model.constraints.terms import Head, Term, Var

if TYPE_CHECKING:
    from dialectgen.model.dialect import Definition, Op, Operand


Literal: TypeAlias = int | str
"""An integer, the text of a floating-point number, "poison" or "null", in every lane."""


class OpUse(NamedTuple):
    """An op that a pattern names, and the Python module of its dialect.

    An instruction is an op with an `opcode` and no module.
    """

    op: Op
    module: str
    span: Span
    flags: tuple[str, ...] = ()


class Representation(NamedTuple):
    """What the types of one family are in plain LLVM."""

    definition: Definition
    head: Head
    formula: Formula
    """Relates `REPRESENTED` to `REPRESENTING`."""
    plan: Plan
    """From the first to the second."""


REPRESENTED, REPRESENTING = Var("%represented:type"), Var("%representing:plain")


class Capture(NamedTuple):
    """An operand that is matched whole. The pattern's clauses may constrain it."""

    variable: Var


class MatchedConstant(NamedTuple):
    variable: Var
    number: Var
    is_splat: bool = False
    """It may be a vector too."""


class MatchedLiteral(NamedTuple):
    """An integer matches only where it fits, as signed or as unsigned."""

    variable: Var
    value: Literal


class MatchedOp(NamedTuple):
    """`variable` is the call. There is one operand for each of the op's, varargs too."""

    variable: Var
    use: OpUse
    operands: tuple[Matched, ...]
    commutes: bool = False
    """Its first two values also match in the other order."""


Matched: TypeAlias = Capture | MatchedConstant | MatchedLiteral | MatchedOp


class Known(NamedTuple):
    """A matched value, varargs or string; or a type or a number that follows from those."""

    term: Term
    span: Span


class Text(NamedTuple):
    """A string, a floating-point number or an array, written out."""

    value: AttributeValue
    span: Span


class NewConstant(NamedTuple):
    type: Term
    number: Term
    span: Span
    is_splat: bool = False


class NewLiteral(NamedTuple):
    """An integer wraps, and a floating-point number is rounded."""

    type: Term
    value: Literal
    span: Span


class NewFloat(NamedTuple):
    """A floating-point attribute as a constant or a splat, rounded to `type`."""

    type: Term
    attribute: Var
    span: Span
    held_as: str
    """The attribute's own type."""


class Reused(NamedTuple):
    """What the `NewOp` of this name gave. `built_nodes` yields that one first."""

    name: str
    use: OpUse
    span: Span


class Reinterpreted(NamedTuple):
    """In a meaning, the same bits as a value of the representing type, or of the dialect's."""

    value: Built
    type: Term
    representation: Representation
    to_plain: bool

    @property
    def span(self) -> Span:
        return self.value.span


class NewOp(NamedTuple):
    """`operands` are the fixed ones, defaults filled in, and `rest` the varargs."""

    use: OpUse
    result_type: Term | None
    operands: tuple[Built, ...]
    rest: tuple[Built, ...]
    type: Term | None = None
    """What it gives, if the pattern `is_typed`."""
    name: str = ""
    listed_by: MatchedOp | None = None
    """The instruction whose mask or indices this one takes."""

    @property
    def span(self) -> Span:
        return self.use.span


NewNumber: TypeAlias = NewConstant | NewLiteral | NewFloat
Built: TypeAlias = Known | Text | NewNumber | Reinterpreted | NewOp | Reused


@dataclass(frozen=True, eq=False)
class Pattern:
    definition: Definition
    """Its `python_name` is the function's."""
    canonical: bool
    source: MatchedOp
    variables: Mapping[Var, Operand]
    """What each part of the source is. Those that have no `$name` start with `%`."""
    same: tuple[tuple[Var, Var | AttributeValue], ...]
    """Values, varargs and opaque attributes that must be an earlier one, or as written."""
    one_use: tuple[Var, ...]
    clauses: tuple[Clause, ...]
    """The constraints, as written."""
    steps: tuple[Step, ...]
    """The checks of `clauses`, and what the replacement needs worked out."""
    is_typed: bool
    """`steps` also check the replacement's types. Otherwise its builders are asked."""
    matches: Formula
    """Holds for valid ops that meet `clauses`; give it to `solver.Search`."""
    replacement: tuple[Built, ...]
    """A value for each of the root's results, or one new op for all of them."""
    instead: Var | None
    """The matched op at which the replacement is built, and which goes too."""

    @property
    def is_meaning(self) -> bool:
        return self.definition.record.is_a("DeclaredMeaning")

    @property
    def uses(self) -> list[OpUse]:
        """Every op that is matched or built, the root first."""
        matched = (
            n.use for n in matched_nodes(self.source) if isinstance(n, MatchedOp)
        )
        built = (node for each in self.replacement for node in built_nodes(each))
        return [*matched, *(node.use for node in built if isinstance(node, NewOp))]

    @property
    def modules(self) -> set[str]:
        return {use.module for use in self.uses if use.module}


def matched_nodes(node: Matched) -> Iterator[Matched]:
    """From the outside in, and from left to right."""
    yield node
    if isinstance(node, MatchedOp):
        for operand in node.operands:
            yield from matched_nodes(operand)


def built_nodes(node: Built) -> Iterator[Built]:
    """Operands before the op that takes them."""
    if isinstance(node, NewOp):
        for operand in (*node.operands, *node.rest):
            yield from built_nodes(operand)
    elif isinstance(node, Reinterpreted):
        yield from built_nodes(node.value)
    yield node


def mapped(node: Built, term: Callable[[Term], Term]) -> Built:
    """`node` with each of its types and numbers passed through `term`."""
    match node:
        case Known():
            return node._replace(term=term(node.term))
        case NewConstant():
            return node._replace(type=term(node.type), number=term(node.number))
        case NewLiteral() | NewFloat():
            return node._replace(type=term(node.type))
        case Reinterpreted():
            return node._replace(value=mapped(node.value, term), type=term(node.type))
        case NewOp(_, result_type, operands, rest, type_):
            return node._replace(
                result_type=None if result_type is None else term(result_type),
                operands=tuple(mapped(each, term) for each in operands),
                rest=tuple(mapped(each, term) for each in rest),
                type=None if type_ is None else term(type_),
            )
    return node


def terms_in(node: Built) -> list[Term]:
    found: list[Term] = []

    def note(term: Term) -> Term:
        found.append(term)
        return term

    mapped(node, note)
    return found

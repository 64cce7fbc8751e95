"""The model of a pattern: frozen, checked, and tied to its source.

A variable stands for a value's type or an attribute's value, as it does in an op.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from dialectgen.diagnostics import Span
from dialectgen.model.attributes import AttributeValue
from dialectgen.model.constraints.formulas import Formula
from dialectgen.model.constraints.plans import Clause, Step
from dialectgen.model.constraints.terms import Term, Var

if TYPE_CHECKING:
    from dialectgen.model.dialect import Definition, Op, Operand


class OpUse(NamedTuple):
    """An op that a pattern names, and the Python module of its dialect."""

    op: Op
    module: str
    span: Span


class Capture(NamedTuple):
    """An operand that is matched whole. The pattern's clauses may constrain it."""

    variable: Var


class MatchedConstant(NamedTuple):
    variable: Var
    number: Var


class MatchedOp(NamedTuple):
    """`variable` is the call. There is one operand for each of the op's, varargs too."""

    variable: Var
    use: OpUse
    operands: tuple[Matched, ...]


Matched: TypeAlias = Capture | MatchedConstant | MatchedOp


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


class NewOp(NamedTuple):
    """`operands` are the fixed ones, defaults filled in, and `rest` the varargs."""

    use: OpUse
    result_type: Term | None
    operands: tuple[Built, ...]
    rest: tuple[Built, ...]

    @property
    def span(self) -> Span:
        return self.use.span


Built: TypeAlias = Known | Text | NewConstant | NewOp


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
    matches: Formula
    """Holds for valid ops that pass `steps`; give it to `solver.Search`."""
    replacement: tuple[Built, ...]
    """A value for each of the root's results, or one new op for all of them."""
    instead: Var | None
    """The matched op at which the replacement is built, and which goes too."""

    @property
    def uses(self) -> list[OpUse]:
        """Every op that is matched or built, the root first."""
        matched = (
            n.use for n in matched_nodes(self.source) if isinstance(n, MatchedOp)
        )
        built = (node for each in self.replacement for node in built_nodes(each))
        return [*matched, *(node.use for node in built if isinstance(node, NewOp))]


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
    yield node

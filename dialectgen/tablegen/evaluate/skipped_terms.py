"""Finds what LLVM evaluates and our single pass would skip.

LLVM substitutes a class's arguments before it reads any field. So it evaluates both
branches of an `!if` that a field decides, and the body of a loop over nothing, as far as
the arguments allow. Errors there count, and so do the class values that it makes.
"""

from collections.abc import Iterable

from dialectgen.tablegen.operators.operations import Choice, FieldOf, Operation
from dialectgen.tablegen.records import Value
from dialectgen.tablegen.syntax.tree import Place
from dialectgen.tablegen.values.aggregates import BitOf, BitsTerm, DagTerm, ListTerm
from dialectgen.tablegen.values.terms import (
    Binder,
    BoundVariable,
    Compound,
    FieldVariable,
    Term,
)
from dialectgen.tablegen.values.type_system import UNTYPED

_HARMLESS_TERMS = (BitOf, BitsTerm, Choice, DagTerm, FieldOf, ListTerm)
_FALLIBLE_OPERATORS = (
    *("!con", "!div", "!find", "!getdag", "!head", "!listsplat", "!logtwo", "!match"),
    *("!range", "!setdag", "!shl", "!sra", "!srl", "!substr", "!tail"),
)


def eager_parts(values: Iterable[Value]) -> list[Term]:
    """The parts of `values` to resolve, for their effects, once arguments are known."""
    search, found = _Search(), list[Term]()
    for value in values:
        if isinstance(value, Compound):
            search.visit(value, found, is_guarded=False)
    return found


class _Search:
    def __init__(self) -> None:
        self._traits: dict[Term, tuple[bool, bool]] = {}

    def _traits_of(self, term: Term) -> tuple[bool, bool]:
        """Whether `term` needs more than arguments, and whether it has effects."""
        if not term.operands:
            return isinstance(term, FieldVariable | BoundVariable), False
        if term not in self._traits:
            is_late = False
            if isinstance(term, Operation):
                has_effects = term.detail.name.startswith(_FALLIBLE_OPERATORS)
            else:
                has_effects = not isinstance(term, (Binder, *_HARMLESS_TERMS))
            for operand in term.operands:
                late, effects = self._traits_of(operand)
                is_late, has_effects = is_late or late, has_effects or effects
            self._traits[term] = is_late, has_effects
        return self._traits[term]

    def visit(self, term: Term, found: list[Term], *, is_guarded: bool) -> None:
        is_late, has_effects = self._traits_of(term)
        if not (has_effects and isinstance(term, Compound)):
            return
        if not is_late:
            found += [term] * is_guarded
        elif isinstance(term, Choice):
            self._visit_choice(term, found, is_guarded=is_guarded)
        else:
            for operand in term.operands:
                is_body = isinstance(term, Binder) and operand is term.operands[-1]
                self.visit(operand, found, is_guarded=is_guarded or is_body)

    def _visit_choice(
        self, term: Choice, found: list[Term], *, is_guarded: bool
    ) -> None:
        condition, *branches = term.operands
        self.visit(condition, found, is_guarded=is_guarded)
        if self._traits_of(condition)[0]:
            for branch in branches:
                self.visit(branch, found, is_guarded=True)
            return
        parts: tuple[list[Term], list[Term]] = [], []
        for branch, own in zip(branches, parts, strict=True):
            self.visit(branch, own, is_guarded=is_guarded)
        if any(parts):
            both = [_all_of(own, term.place) for own in parts]
            found.append(Choice(None, (condition, *both), UNTYPED, term.place))


def _all_of(terms: list[Term], place: Place) -> Term:
    return ListTerm(None, terms, UNTYPED, place)

"""Formulas: what constraints say about terms."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from typing import TypeAlias

from dialectgen.mangling import FLOAT_WIDTHS
from dialectgen.model.constraints.interned import Interned
from dialectgen.model.constraints.terms import (
    INTEGER,
    POINTER,
    Head,
    Shape,
    Sort,
    Term,
    Var,
    is_constant,
    substitute,
    variables,
)


class Equal(Interned):
    """Unknown variables on either side capture what they stand opposite."""

    left: Term
    right: Term


class Compare(Interned):
    """`<`, `<=`, `>` or `>=` on numbers; or `divides`."""

    relation: str
    left: Term
    right: Term


class OfFamily(Interned):
    """The type is of one of the families in `FAMILIES[name]`, or of the family `head`."""

    subject: Term
    family: str | Head


class Foreign(Interned):
    """A predicate that only Python code, or C++ that we cannot read, can decide.

    `function` is None for C++, which is taken to hold. `evaluates` says that the C++
    computes the first argument from the others.
    """

    name: str
    arguments: tuple[Term, ...]
    function: str | None = None
    evaluates: bool = False


class Predicate(Interned):
    """A predicate that a definition names, over variables of its own."""

    name: str
    parameters: tuple[Var, ...]
    sorts: tuple[tuple[Var, Sort], ...]
    formula: Formula
    outline: Formula
    """The same, with the predicates that it names left as they are."""
    words: str = ""
    """How it describes itself, with `$name` for a parameter."""
    is_type: bool = False
    enums: tuple[tuple[Var, str, tuple[tuple[int, str], ...]], ...] = ()
    """Each parameter that is an enum, with the Python names of that and of its values."""

    @cached_property
    def constant(self) -> Term | None:
        """The one type or number that it allows, if that is all that it says."""
        match self.parameters, self.formula:
            case (subject,), Equal(left, right) if left == subject and is_constant(
                right
            ):
                return right
        return None


class Applied(Interned):
    """A named predicate holds. Only outlines have these.

    With only the first of several arguments, it holds for some value of the others.
    """

    predicate: Predicate
    arguments: tuple[Term, ...]


class All(Interned):
    members: tuple[Formula, ...]


class AnyOf(Interned):
    members: tuple[Formula, ...]


class Not(Interned):
    member: Formula


class Cond(Interned):
    """The `then` of the first `(test, then)` whose test holds, or else `otherwise`."""

    branches: tuple[tuple[Formula, Formula], ...]
    otherwise: Formula


Atom: TypeAlias = Equal | Compare | OfFamily | Foreign | Applied
Formula: TypeAlias = Atom | All | AnyOf | Not | Cond

TRUE = All(())
FALSE = AnyOf(())

FAMILIES = {
    "float": frozenset(FLOAT_WIDTHS),
    "number": frozenset({INTEGER.name, *FLOAT_WIDTHS}),
    "vector element": frozenset({INTEGER.name, POINTER.name, *FLOAT_WIDTHS}),
}
OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_RELATIONS: dict[str, Callable[[int, int], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "divides": lambda divisor, number: divisor != 0 and number % divisor == 0,
}


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return formula.members if isinstance(formula, All) else (formula,)


def all_of(members: Iterable[Formula]) -> Formula:
    return _all_of(*members)


@cache
def _all_of(*members: Formula) -> Formula:
    flat = tuple([inner for member in members for inner in conjuncts(member)])
    if FALSE in flat:
        return FALSE
    return flat[0] if len(flat) == 1 else All(flat)


def any_of(members: Iterable[Formula]) -> Formula:
    flat = dict.fromkeys(
        inner
        for member in members
        for inner in (member.members if isinstance(member, AnyOf) else (member,))
    )
    if TRUE in flat:
        return TRUE
    return next(iter(flat)) if len(flat) == 1 else AnyOf(tuple(flat))


def negation(formula: Formula) -> Formula:
    if formula in (TRUE, FALSE):
        return FALSE if formula == TRUE else TRUE
    if isinstance(formula, Compare) and formula.relation in OPPOSITES:
        return Compare(OPPOSITES[formula.relation], formula.left, formula.right)
    return formula.member if isinstance(formula, Not) else Not(formula)


def atoms(formula: Formula) -> Iterator[Atom]:
    if isinstance(formula, All | AnyOf):
        for member in formula.members:
            yield from atoms(member)
    elif isinstance(formula, Not):
        yield from atoms(formula.member)
    elif isinstance(formula, Cond):
        for test, then in formula.branches:
            yield from atoms(test)
            yield from atoms(then)
        yield from atoms(formula.otherwise)
    else:
        yield formula


@cache
def foreign_atoms(formula: Formula) -> tuple[Foreign, ...]:
    return tuple(atom for atom in atoms(formula) if isinstance(atom, Foreign))


@cache
def applications(formula: Formula) -> tuple[Applied, ...]:
    return tuple(atom for atom in atoms(formula) if isinstance(atom, Applied))


def has_unread_cpp(formula: Formula) -> bool:
    return any(atom.function is None for atom in foreign_atoms(formula))


def terms_of(atom: Atom) -> tuple[Term, ...]:
    if isinstance(atom, Foreign | Applied):
        return atom.arguments
    return (atom.subject,) if isinstance(atom, OfFamily) else (atom.left, atom.right)


@cache
def variables_in(formula: Formula) -> tuple[Var, ...]:
    """Each occurrence of a variable, from left to right."""
    if isinstance(formula, All | AnyOf):
        return tuple(found for each in formula.members for found in variables_in(each))
    terms = (term for atom in atoms(formula) for term in terms_of(atom))
    return tuple(found for term in terms for found in variables(term))


def substitute_in(formula: Formula, value_of: Callable[[Var], Term]) -> Formula:
    return _with_values(formula, *map(value_of, variables_in(formula)))


@cache
def _with_values(formula: Formula, *values: Term) -> Formula:
    """Ops that share a predicate ask the same questions."""
    value_of = dict(zip(variables_in(formula), values, strict=True)).__getitem__

    def term(old: Term) -> Term:
        return substitute(old, value_of)

    def inner(old: Formula) -> Formula:
        return substitute_in(old, value_of)

    match formula:
        case Equal(left, right):
            return Equal(term(left), term(right))
        case Compare(relation, left, right):
            return Compare(relation, term(left), term(right))
        case OfFamily(subject, family):
            return OfFamily(term(subject), family)
        case Foreign(name, arguments, function, evaluates):
            return Foreign(name, tuple(map(term, arguments)), function, evaluates)
        case Applied(predicate, arguments):
            return Applied(predicate, tuple(map(term, arguments)))
        case All(members) | AnyOf(members):
            return type(formula)(tuple(map(inner, members)))
        case Not(member):
            return Not(inner(member))
        case Cond(branches, otherwise):
            pairs = tuple((inner(test), inner(then)) for test, then in branches)
            return Cond(pairs, inner(otherwise))


@cache
def truth(formula: Formula) -> bool | None:
    """Whether an atom or its negation holds whatever its variables are; None if it depends."""
    match formula:
        case Equal(left, right):
            return _equal(left, right)
        case Compare(relation, left, right):
            if isinstance(left, int) and isinstance(right, int):
                return _RELATIONS[relation](left, right)
            if relation == "divides" and left == 0:
                return False
            if left == right and relation in OPPOSITES:
                return _RELATIONS[relation](0, 0)
        case OfFamily(Shape(head), str(family)):
            return head.name in FAMILIES[family]
        case OfFamily(Shape(head), family):
            return head == family
        case Not(member):
            inner = truth(member)
            return None if inner is None else not inner
    return None


def _equal(left: Term, right: Term) -> bool | None:
    if left == right:
        return True
    if isinstance(left, Shape) and isinstance(right, Shape):
        if left.head != right.head or False in map(_equal, left.parts, right.parts):
            return False
        return None
    return False if is_constant(left) and is_constant(right) else None

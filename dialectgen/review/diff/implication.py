"""Proves that what passes one plan passes another, or finds something that does not."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import count, islice
from typing import NamedTuple

from dialectgen.model.constraints.formulas import (
    All,
    AnyOf,
    Equal,
    Foreign,
    Formula,
    Not,
    all_of,
    conjuncts,
    negation,
    substitute_in,
    variables_in,
)
from dialectgen.model.constraints.plans import Assign, Branch, Step, fails, passes
from dialectgen.model.constraints.solver import Search
from dialectgen.model.constraints.terms import Sort, Term, Var, substitute

_PROOF_STEPS = 20_000
_WITNESS_STEPS = 3_000
_WITNESSES_TRIED = 16
_VERDICT = "%verdict"
_numbers = count()


class Check(NamedTuple):
    """A step. If it assigns variables, `fails` is not the negation of `passes`."""

    passes: Formula
    fails: Formula


class Renaming:
    """Puts a plan in terms of variables that it shares with another plan.

    What a step assigns is named after the step itself, so equal steps of two plans give
    equal checks whatever their captures are called, and unequal ones share no variable.
    """

    def __init__(self, inputs: Mapping[Var, Term]) -> None:
        self._values = dict(inputs)

    def term(self, term: Term) -> Term:
        return substitute(term, self._value)

    def formula(self, formula: Formula) -> Formula:
        return _opaque(substitute_in(formula, self._value))

    def check(self, step: Step) -> Check:
        """Give it the steps in order."""
        assigned = dict(enumerate(dict.fromkeys(_assigned([step]))))
        self._values |= {old: Var(f"%own{n}") for n, old in assigned.items()}
        identity = _number(self.formula(passes([step])))
        self._values |= {
            old: Var(f"%step{identity}.{n}") for n, old in assigned.items()
        }
        passed, failed = self.formula(passes([step])), self.formula(fails([step]))
        return Check(passed, failed)

    def _value(self, variable: Var) -> Term:
        return self._values.get(variable, variable)


def required(condition: Formula) -> Check:
    return Check(_opaque(condition), negation(_opaque(condition)))


def nameless(formula: Formula, known: Mapping[Var, Term] | None = None) -> Formula:
    """With the variables that are not `known` numbered in the order of their appearance."""
    order = dict.fromkeys(variables_in(formula))
    numbered = {variable: Var(f"%{n}") for n, variable in enumerate(order)}
    return substitute_in(formula, {**numbered, **(known or {})}.__getitem__)


def doubts(known: Sequence[Formula], checks: Sequence[Check]) -> Iterator[Formula]:
    """For each check that is not proved to pass where `known` holds, when it fails."""
    facts = dict.fromkeys(part for each in known for part in conjuncts(each))
    for check in checks:
        if not facts.keys() >= set(conjuncts(check.passes)):
            rings = _rings(check.fails, list(facts))
            stages = dict.fromkeys((all_of(rings[:2]), all_of(rings[:-1])))
            if not any(map(_is_impossible, stages)):
                yield all_of(rings)
        # From here on it holds, or a doubt about it has been raised.
        facts |= dict.fromkeys(conjuncts(check.passes))


def solutions(doubt: Formula, wanted: Mapping[Var, Sort]) -> Iterator[dict[Var, Term]]:
    """A few solutions. None if one would rest on a guess at what a predicate says."""
    if not any(each.name.startswith(_VERDICT) for each in variables_in(doubt)):
        yield from _solutions(doubt, tuple(wanted.items()))


@cache
def _solutions(
    doubt: Formula, wanted: tuple[tuple[Var, Sort], ...]
) -> list[dict[Var, Term]]:
    search = Search(doubt, dict(wanted), budget=_WITNESS_STEPS)
    has_numbers = any(sort is Sort.NUMBER for _, sort in wanted)
    return list(islice(search, _WITNESSES_TRIED if has_numbers else 1))


@cache
def _is_impossible(formula: Formula) -> bool:
    return Search(formula, {}, budget=_PROOF_STEPS).is_impossible()


def _rings(goal: Formula, facts: list[Formula]) -> list[Formula]:
    """The goal, the facts about only its variables, those further off, and the unrelated.

    The search takes choices in order, and each that is beside the point multiplies it.
    """
    reached = set(variables_in(goal))
    rings, ring = [goal], [f for f in facts if reached.issuperset(variables_in(f))]
    while ring or len(rings) == 1:
        rings.append(all_of(ring))
        reached.update(variables_in(rings[-1]))
        facts = [fact for fact in facts if fact not in ring]
        ring = [fact for fact in facts if not reached.isdisjoint(variables_in(fact))]
    return [*rings, all_of(facts)]


def _assigned(steps: Iterable[Step]) -> Iterator[Var]:
    for step in steps:
        if isinstance(step, Assign):
            yield step.variable
        elif isinstance(step, Branch):
            for body in (*(body for _, body in step.arms), step.otherwise):
                yield from _assigned(body)


@cache
def _opaque(formula: Formula) -> Formula:
    """Of a Python predicate we know only that equal calls give equal answers."""
    match formula:
        case Foreign(_, arguments, function):
            return Equal(Var(f"{_VERDICT}{_number((function, arguments))}"), 1)
        case All(members) | AnyOf(members):
            return type(formula)(tuple(map(_opaque, members)))
        case Not(member):
            return Not(_opaque(member))
    return formula


@cache
def _number(_: object) -> int:
    return next(_numbers)

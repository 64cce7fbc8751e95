"""Plans checks that call the author's predicates, where a full plan would repeat them.

The full plan decides what a definition means. An outline is only a shorter way to decide
the same, so a constraint that cannot be checked by calls is planned in full.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from dialectgen.model.constraints.formulas import (
    All,
    AnyOf,
    Applied,
    Compare,
    Cond,
    Equal,
    Formula,
    Not,
    OfFamily,
    Predicate,
    applications,
    conjuncts,
    foreign_atoms,
    substitute_in,
    truth,
    variables_in,
)
from dialectgen.model.constraints.planner import Planner
from dialectgen.model.constraints.plans import (
    Clause,
    Plan,
    Require,
    Step,
    without_dead_assignments,
)
from dialectgen.model.constraints.terms import (
    Sort,
    Term,
    Var,
    is_constant,
    substitute,
    variables,
)
from dialectgen.model.constraints.validity import computable, well_formed

SUBJECT = (0,)


class Function(NamedTuple):
    """A predicate as code that is given some of its parameters, and finds the others."""

    inputs: tuple[Var, ...]
    steps: tuple[Step, ...]
    results: Mapping[Var, Term]


def outline(
    plan: Plan, clauses: Sequence[Clause], returned: Term, sorts: Mapping[Var, Sort]
) -> Plan | None:
    """None if it would be no shorter. `returned` is in terms of the results' variables."""
    if all(clause.outline is None for clause in clauses):
        return None
    planner = _planned(clauses, plan.inputs, variables(returned), sorts)
    if planner is None:
        return None
    result = substitute(returned, planner.values.__getitem__)
    steps = without_dead_assignments(planner.steps, set(variables(result)))
    outlines = filter(None, (clause.outline for clause in clauses))
    used = (each.predicate for formula in outlines for each in applications(formula))
    constants = tuple(each for each in used if each.constant is not None)
    return Plan(plan.inputs, steps, result, constants=constants)


@cache
def function_of(predicate: Predicate, given: tuple[int, ...]) -> Function | None:
    """`given` has the positions of the known parameters. None if the rest do not follow."""
    sorts = dict(predicate.sorts)
    if foreign_atoms(predicate.formula) or any(
        each not in sorts or sorts[each].is_opaque for each in predicate.parameters
    ):
        return None
    inputs = tuple(predicate.parameters[index] for index in given)
    sought = [each for each in predicate.parameters if each not in inputs]
    body = Clause(predicate.formula, outline=predicate.outline)
    planner = None
    if not _depends_on_order([body], ()):
        planner = _planned([body], inputs, sought, sorts)
    if planner is None:
        return None
    results = {each: planner.values[each] for each in sought}
    live = {variable for term in results.values() for variable in variables(term)}
    return Function(inputs, without_dead_assignments(planner.steps, live), results)


def given_to_test(predicate: Predicate) -> tuple[int, ...]:
    """What to give the function that tests it, so that a predicate needs few functions.

    Whatever else that function finds is compared with the other arguments.
    """
    every = tuple(range(len(predicate.parameters)))
    ways = (SUBJECT, every[1:]) if every[1:] else ()
    return next((given for given in ways if function_of(predicate, given)), every)


def _planned(
    clauses: Sequence[Clause],
    inputs: Sequence[Var],
    sought: Sequence[Var],
    sorts: Mapping[Var, Sort],
) -> Planner | None:
    if _depends_on_order(clauses, inputs):
        return None
    chosen = [replace(each, formula=each.outline or each.formula) for each in clauses]
    while True:
        planner = _CallPlanner(chosen, inputs, sought, sorts)
        if not planner.stuck:
            return planner if planner.values.keys() >= set(sought) else None
        stuck = [clause for _, clause in planner.stuck]
        pairs = enumerate(zip(chosen, clauses, strict=True))
        # One at a time, since the others may only be waiting for it.
        index = next((n for n, (a, b) in pairs if a in stuck and a != b), None)
        if index is None:
            return None
        chosen[index] = clauses[index]


def _depends_on_order(clauses: Sequence[Clause], inputs: Iterable[Var]) -> bool:
    """Whether a `cond` has a test that captures or compares by what is known by then."""
    everywhere = Counter(v for each in clauses for v in variables_in(each.formula))
    known = set(inputs)
    for cond in (found for each in clauses for found in _conds(each.formula)):
        inside = Counter(variables_in(cond))
        for test, _ in cond.branches:
            shared = {
                each
                for each in variables_in(test)
                if not each.is_temporary or everywhere[each] > inside[each]
            }
            if len(shared) > 1 and not known.issuperset(shared):
                return True
    return False


def _conds(formula: Formula) -> Iterator[Cond]:
    inner: Iterable[Formula] = ()
    match formula:
        case All(members) | AnyOf(members):
            inner = members
        case Not(member):
            inner = (member,)
        case Cond(branches, otherwise):
            yield formula
            inner = (*(part for branch in branches for part in branch), otherwise)
    for each in inner:
        yield from _conds(each)


def _implies(choice: Formula, condition: Formula) -> bool:
    match choice:
        case Equal(left, value) if left == variables_in(condition)[0]:
            return is_constant(value) and bool(
                truth(substitute_in(condition, lambda _: value))
            )
    return False


class _CallPlanner(Planner):
    def __init__(
        self,
        clauses: Sequence[Clause],
        inputs: Iterable[Var],
        sought: Iterable[Var],
        sorts: Mapping[Var, Sort],
    ) -> None:
        self._sought = set(sought)
        self._forks = 0
        self._known_before: tuple[tuple[Var, Term], ...] = ()
        self._binders: dict[Var, Clause] = {}
        super().__init__(clauses, inputs, sorts)

    def _subjects(self) -> set[Var | None]:
        return super()._subjects() | self._sought

    def _fork(self, formula: Formula, clause: Clause, *, condition: bool) -> Planner:
        self._forks += 1
        inner = super()._fork(formula, clause, condition=condition)
        self._forks -= 1
        return inner

    def _bind(self, variable: Var, value: Term, clause: Clause) -> None:
        super()._bind(variable, value, clause)
        self._binders[variable] = clause

    def _require(self, condition: Formula, clause: Clause) -> None:
        if not self._holds_for_every_choice(condition):
            super()._require(condition, clause)

    def _holds_for_every_choice(self, condition: Formula) -> bool:
        """Whether an earlier check leaves its one variable only values that satisfy it."""
        match condition, set(variables_in(condition)):
            case ((Compare() | OfFamily(_, str())), inside) if len(inside) == 1:
                choices = (f.members for f in self._facts if isinstance(f, AnyOf))
                return any(
                    members and all(_implies(each, condition) for each in members)
                    for members in choices
                )
        return False

    def _step(self, condition: Formula, clause: Clause) -> Require:
        named = dict.fromkeys(variables_in(clause.formula) if clause.words else ())
        context = tuple(
            (each, self.values[each])
            for each in named
            if each in self.values and self._binders.get(each) is not clause
        )
        return Require(condition, clause, context=context)

    def _advance(self, formula: Formula, clause: Clause) -> bool:
        if not isinstance(formula, Applied):
            return super()._advance(formula, clause)
        predicate, arguments = formula.predicate, formula.arguments
        if predicate.constant is not None:
            return super()._advance(Equal(arguments[0], predicate.constant), clause)
        known = {n: self._value(a) for n, a in enumerate(arguments) if self._knows(a)}
        given = tuple(known)
        if len(known) == len(arguments):
            given = given_to_test(predicate)
        elif 0 in known and function_of(predicate, SUBJECT):
            given = SUBJECT
        guards = self._guards(predicate, known)
        if guards is None or not function_of(predicate, given):
            return False
        others = [each for n, each in enumerate(arguments) if n not in given]
        is_test = len(known) == len(arguments) or (
            given == SUBJECT and all(map(self._is_unused, others))
        )
        if self._in_condition and not is_test:
            return False
        for guard in guards:
            self._require(guard, clause)
        if is_test:
            self._require(Applied(predicate, tuple(known.values())), clause)
        else:
            self._deduce(formula, given, clause)
        return True

    def _guards(
        self, predicate: Predicate, known: Mapping[int, Term]
    ) -> list[Formula] | None:
        """What the arguments need. None if the body needs that only in some cases."""
        parts = conjuncts(predicate.formula)
        always = [each for each in parts if not isinstance(each, AnyOf | Not | Cond)]
        guards: list[Formula] = []
        for index, term in known.items():
            needs = (*computable(term), *well_formed(term))
            if not self._facts.issuperset(needs):
                parameter = predicate.parameters[index]
                if not any(parameter in variables_in(each) for each in always):
                    return None
                guards += needs
        return guards

    def _is_unused(self, term: Term) -> bool:
        return (
            isinstance(term, Var)
            and term.is_temporary
            and term not in self.values
            and term not in self._sought
            and self._occurrences[term] == 1
        )

    def _deduce(self, applied: Applied, given: tuple[int, ...], clause: Clause) -> None:
        pairs = list(zip(applied.arguments, applied.predicate.parameters, strict=True))
        found: dict[int, Var] = {}
        for index, (written, parameter) in enumerate(pairs):
            if index not in given:
                found[index] = self._holder(written, parameter, found.values())
        arguments = (
            found[n] if n in found else self._value(written)
            for n, (written, _) in enumerate(pairs)
        )
        call = self._step(Applied(applied.predicate, tuple(arguments)), clause)
        self.steps.append(replace(call, outputs=tuple(found.values())))
        for variable in found.values():
            self._bind(variable, variable, clause)
        for index, variable in found.items():
            self._match(variable, applied.arguments[index], clause)

    def _holder(self, written: Term, parameter: Var, taken: Iterable[Var]) -> Var:
        """The variable itself, unless it has a value, or is to be a branch's output."""
        if not isinstance(written, Var):
            written = parameter
        elif not (self._forks or written in self.values or written in taken):
            return written
        return Var(f"%found{next(self._numbers)}:{written.hint or parameter.hint}")

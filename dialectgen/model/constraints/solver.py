"""Finds values that satisfy a plan's conditions, or proves that there are none."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from dialectgen.mangling import FLOAT_WIDTHS
from dialectgen.model.constraints.formulas import (
    FAMILIES,
    All,
    AnyOf,
    Compare,
    Equal,
    Foreign,
    Formula,
    Not,
    OfFamily,
    all_of,
    atoms,
    negation,
    substitute_in,
    terms_of,
    truth,
    variables_in,
)
from dialectgen.model.constraints.operations import MEMBER
from dialectgen.model.constraints.ordering import ranges
from dialectgen.model.constraints.terms import (
    ARRAY,
    INTEGER,
    POINTER,
    VECTOR,
    Computed,
    Head,
    Part,
    Shape,
    Sort,
    Term,
    Var,
    integer,
    is_constant,
    keyword_type,
    pointer,
    struct,
    substitute,
    variables,
    vector,
)
from dialectgen.model.constraints.validity import computable, well_formed

_FLOAT, _I32 = keyword_type("float"), integer(32)
_SAMPLE_TYPES: tuple[Term, ...] = (
    *(_I32, _FLOAT, integer(8), integer(16), integer(64), integer(1), pointer()),
    *map(keyword_type, ("half", "bfloat", "double")),
    *(vector(_I32, 4), vector(_FLOAT, 4), vector(_I32, 4, 1), vector(_FLOAT, 4, 1)),
    *(Shape(ARRAY, (_I32, 4)), struct(_I32, _FLOAT)),
)
_SAMPLE_NUMBERS = (4, 8, 16, 32, 2, 1, 64, 128, 0, 3, 5, 256)
_SAMPLE_WIDTHS = (32, 16, 8, 64, 1, 128, 4, 2)
_WIDEST_RANGE_TRIED_WHOLE = 64


class State(NamedTuple):
    """One point of the search. `choices` are disjunctions; `checks` wait for values."""

    values: dict[Var, Term]
    choices: list[AnyOf]
    checks: list[Formula]

    def resolve(self, variable: Var) -> Term:
        value = self.values.get(variable)
        return variable if value is None else substitute(value, self.resolve)

    def resolve_in(self, atom: Formula) -> Formula:
        if self.values.keys().isdisjoint(variables_in(atom)):
            return atom
        return substitute_in(atom, self.resolve)


class Search:
    """Iterates over assignments of constants to `wanted` under which `formula` holds.

    `formula` comes from `plans.passes` and `plans.fails`. Finite choices are tried
    whole and infinite ones by sample, within `budget` steps. If iteration ends and
    `exhaustive` is still true, there are no other solutions. A Python predicate, or its
    negation, is taken to hold.
    """

    def __init__(
        self, formula: Formula, wanted: Mapping[Var, Sort], *, budget: int = 5000
    ) -> None:
        self.exhaustive = True
        self._formula = formula
        self._wanted = wanted
        self._sorts = dict(wanted)
        self._samples: dict[Var, Sequence[int]] = {}
        self._budget = budget
        self._numbers = count()

    def __iter__(self) -> Iterator[dict[Var, Term]]:
        for state in self._explore(State({}, [], []), self._formula, sample=True):
            yield {variable: state.resolve(variable) for variable in self._wanted}

    def is_impossible(self) -> bool:
        """True only if there is provably no solution. Samples nothing, so it is quick."""
        states = self._explore(State({}, [], []), self._formula, sample=False)
        return next(states, None) is None and self.exhaustive

    def _explore(
        self, start: State, added: Formula, *, sample: bool
    ) -> Iterator[State]:
        stack = [(start, iter([added]))]
        while stack:
            parent, options = stack[-1]
            option = next(options, None)
            if option is None:
                stack.pop()
                continue
            self._budget -= 1
            if self._budget < 0:
                self.exhaustive = False
                return
            state = State(
                dict(parent.values), list(parent.choices), list(parent.checks)
            )
            if not (self._assume(option, state) and self._settle(state)):
                continue
            further = self._options(state, sample=sample)
            if further is not None:
                stack.append((state, iter(further)))
            elif not sample or self._is_valid(state):
                yield state

    def _assume(self, formula: Formula, state: State) -> bool:
        """Adds `formula` to `state`; false if they contradict each other."""
        pending = [formula]
        while pending:
            match pending.pop():
                case All(members):
                    pending += reversed(members)
                case AnyOf() as choice:
                    state.choices.append(choice)
                case Not(AnyOf(members)):
                    pending += map(negation, reversed(members))
                case Not(All(members)):
                    # A member may take apart what the ones before it have tested.
                    ways = (
                        all_of((*members[:index], negation(member)))
                        for index, member in enumerate(members)
                    )
                    state.choices.append(AnyOf(tuple(ways)))
                case Foreign() | Not(Foreign()):
                    pass
                case atom:
                    if not self._assume_atom(state.resolve_in(atom), state):
                        return False
        return True

    def _assume_atom(self, atom: Formula, state: State) -> bool:
        verdict = truth(atom)
        if verdict is not None:
            return verdict
        match atom:
            case Equal(left, right):
                return self._unify(left, right, state)
            case OfFamily(Var() as subject, Head() as head):
                state.values[subject] = self._fresh_shape(head, state)
            case _:
                state.checks.append(atom)
        return True

    def _fresh_shape(self, head: Head, state: State) -> Shape:
        parts = [
            Var(f"%part{next(self._numbers)}") for _ in range(head.types + head.numbers)
        ]
        for index, part in enumerate(parts):
            self._sorts[part] = head.sort_of(index)
        if head == INTEGER:
            self._samples[parts[0]] = _SAMPLE_WIDTHS
            state.checks.append(Compare(">=", parts[0], 1))
        elif head == POINTER:
            self._samples[parts[0]] = (0, 1, 3)
        elif head == VECTOR:
            state.checks.append(OfFamily(parts[0], "vector element"))
            state.checks.append(Compare(">=", parts[1], 1))
            state.checks.extend(
                (Compare(">=", parts[2], 0), Compare("<=", parts[2], 1))
            )
        return Shape(head, tuple(parts))

    def _unify(self, left: Term, right: Term, state: State) -> bool:
        if isinstance(left, Shape) and isinstance(right, Shape):
            pairs = map(Equal, left.parts, right.parts)
            return self._assume(All(tuple(pairs)), state)
        for one, other in ((left, right), (right, left)):
            if isinstance(one, Var) and not _is_inside_another(other):
                if one not in variables(other):
                    state.values[one] = other
                    state.checks.extend((*computable(other), *well_formed(other)))
                    return True
                if isinstance(other, Shape):
                    return False
            if isinstance(one, Computed) and isinstance(other, int):
                solved = _solved(one, other)
                if solved is not None:
                    state.checks.append(Equal(left, right))
                    return self._assume(solved, state)
        state.checks.append(Equal(left, right))
        return True

    def _settle(self, state: State) -> bool:
        """Looks at the waiting checks again until they teach nothing more."""
        known = -1
        while known != len(state.values):
            known, waiting = len(state.values), state.checks[:]
            state.checks.clear()
            for check in dict.fromkeys(waiting):
                if not self._assume_atom(state.resolve_in(check), state):
                    return False
        checks = set(state.checks)
        # A check without variables that is still open divides by zero, or the like.
        if any(
            negation(check) in checks or not variables_in(check) for check in checks
        ):
            return False
        return ranges(state.checks) is not None

    def _options(self, state: State, *, sample: bool) -> Iterable[Formula] | None:
        """The ways to go on from `state`, or None if it is a solution."""
        if state.choices:
            return state.choices.pop(0).members
        for variable, (least, most) in (ranges(state.checks) or {}).items():
            if isinstance(variable, Var) and most - least < _WIDEST_RANGE_TRIED_WHOLE:
                every = range(int(least), int(most) + 1)
                usual = (n for n in self._samples.get(variable, ()) if n in every)
                return (Equal(variable, n) for n in dict.fromkeys((*usual, *every)))
        for check in state.checks:
            if isinstance(check, OfFamily) and isinstance(check.subject, Var):
                return _members(check)
        if not sample:
            return None
        free = [v for check in state.checks for v in variables_in(check)]
        free += [v for wanted in self._wanted for v in variables(state.resolve(wanted))]
        if not free:
            return None
        self.exhaustive = False
        return (Equal(free[0], value) for value in self._sample(free[0], state))

    def _sample(self, variable: Var, state: State) -> Iterable[Term]:
        if self._sorts.get(variable) is Sort.TYPE:
            return _SAMPLE_TYPES
        related = (check for check in state.checks if variable in variables_in(check))
        terms = (
            t for check in related for atom in atoms(check) for t in terms_of(atom)
        )
        near = [n + step for n in terms if isinstance(n, int) for step in (0, 1, -1)]
        return dict.fromkeys((*self._samples.get(variable, _SAMPLE_NUMBERS), *near))

    def _is_valid(self, state: State) -> bool:
        values = [state.resolve(variable) for variable in self._wanted]
        conditions = (c for v in values for c in (*computable(v), *well_formed(v)))
        return all(map(is_constant, values)) and all(map(truth, conditions))


def _is_inside_another(term: Term) -> bool:
    """Such a term waits for the whole, which may itself hold the variable opposite."""
    is_member = isinstance(term, Computed) and term.operation is MEMBER
    return is_member or isinstance(term, Part)


def _solved(computed: Computed, result: int) -> Formula | None:
    """`computed == result`, solved for its one unknown part where that is exact."""
    for index, other in enumerate(reversed(computed.parts)):
        unknown = computed.parts[index]
        if len(computed.parts) == 2 and isinstance(other, int) and other and result:
            value = computed.operation.solve(index, result, other)
            if isinstance(unknown, Var) and value is not None:
                return Equal(unknown, value) if isinstance(value, int) else Equal(0, 1)
    return None


def _members(check: OfFamily) -> Iterator[Formula]:
    assert isinstance(check.family, str)
    heads = (INTEGER, *map(Head, ("float", *FLOAT_WIDTHS)), POINTER)
    for head in dict.fromkeys(heads):
        if head.name in FAMILIES[check.family]:
            yield OfFamily(check.subject, head)

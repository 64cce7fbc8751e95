"""Orders constraints into a plan, deducing each unknown variable on the way."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from dialectgen.diagnostics.messages import error
from dialectgen.model.constraints.formulas import (
    FALSE,
    TRUE,
    All,
    AnyOf,
    Cond,
    Equal,
    Foreign,
    Formula,
    Not,
    OfFamily,
    any_of,
    conjuncts,
    has_unread_cpp,
    negation,
    substitute_in,
    terms_of,
    truth,
    variables_in,
)
from dialectgen.model.constraints.operations import MEMBER
from dialectgen.model.constraints.plans import (
    Assign,
    Branch,
    Clause,
    Require,
    Step,
    passes,
)
from dialectgen.model.constraints.terms import (
    VECTOR,
    VOID,
    Computed,
    Shape,
    Sort,
    Term,
    Var,
    part_of,
    size,
    substitute,
    variables,
)
from dialectgen.model.constraints.validity import computable, well_formed

LARGEST_TERM = 500

Goal = tuple[Formula, Clause]


class Planner:
    """Works through `clauses`, starting from the variables in `inputs`.

    Afterwards `values` has each deduced variable in terms of the inputs, `steps` has the
    checks, and `stuck` has whatever still needs an unknown variable.
    """

    def __init__(
        self,
        clauses: Sequence[Clause],
        inputs: Iterable[Var],
        sorts: Mapping[Var, Sort],
        *,
        trust_cpp: bool = False,
    ) -> None:
        self.values: dict[Var, Term] = {variable: variable for variable in inputs}
        self.steps: list[Step] = []
        self.stuck: list[Goal] = []
        self._clauses = clauses
        self._sorts = sorts
        self._trust_cpp = trust_cpp
        self._facts: set[Formula] = set()
        self._numbers = count()
        self._in_condition = False
        self._occurrences = Counter(
            v for clause in clauses for v in variables_in(clause.formula)
        )
        self._run([(clause.formula, clause) for clause in clauses])

    def _run(self, goals: list[Goal]) -> None:
        self.stuck = [(part, clause) for f, clause in goals for part in conjuncts(f)]
        # A `cond` goes last, or its tests would capture what they should compare.
        while self._sweep(conds=False) or self._sweep(conds=True):
            pass

    def _sweep(self, *, conds: bool) -> bool:
        waiting, self.stuck, progress = self.stuck, [], False
        for formula, clause in waiting:
            turn = isinstance(formula, Cond) == conds and not (conds and progress)
            if turn and self._advance(formula, clause):
                progress = True
            else:
                self.stuck.append((formula, clause))
        return progress

    def _fork(self, formula: Formula, clause: Clause, *, condition: bool) -> Planner:
        """A planner that has gone on from here through `formula`, on steps of its own."""
        inner = object.__new__(type(self))  # Far quicker than `copy`.
        vars(inner).update(vars(self))
        inner.values, inner._facts, inner.steps = (
            dict(self.values),
            set(self._facts),
            [],
        )
        inner._in_condition = condition
        inner._run([(formula, clause)])
        return inner

    def _knows(self, term: Term) -> bool:
        return all(map(self.values.__contains__, variables(term)))

    def _value(self, term: Term) -> Term:
        return substitute(term, self.values.__getitem__)

    def _advance(self, formula: Formula, clause: Clause) -> bool:
        """Plans `formula` and says so, or changes nothing if it has to wait."""
        match formula:
            case Equal(left, right):
                return self._equate(left, right, clause)
            case All(members):
                self.stuck += [(member, clause) for member in members]
            case AnyOf() | Not():
                return self._test(formula, clause)
            case Cond():
                return self._branch(formula, clause)
            case Foreign(function=None):
                return self._assume(formula)
            case _:
                if not all(map(self._knows, terms_of(formula))):
                    return False
                self._require(substitute_in(formula, self.values.__getitem__), clause)
        return True

    def _assume(self, cpp: Foreign) -> bool:
        if not (self._trust_cpp and cpp.evaluates):
            return True
        subject, *others = cpp.arguments
        if not all(map(self._knows, others)):
            return False
        for variable in variables(subject):
            self.values.setdefault(variable, VOID)
        return True

    def _equate(self, left: Term, right: Term, clause: Clause) -> bool:
        for known, pattern in ((left, right), (right, left)):
            if self._knows(known) and self._can_match(pattern):
                self._match(self._value(known), pattern, clause)
                return True
        if isinstance(left, Shape) and isinstance(right, Shape):
            if left.head != right.head:
                self._require(FALSE, clause)
                return True
            self.stuck += [
                (pair, clause) for pair in map(Equal, left.parts, right.parts)
            ]
            return True
        return False

    def _can_match(self, pattern: Term) -> bool:
        if not isinstance(pattern, Computed) or self._knows(pattern):
            return True
        return self._solved(pattern, 0) is not None

    def _solved(self, pattern: Computed, result: Term) -> tuple[int, Term] | None:
        """The place and the value of the one unknown part, where they follow."""
        if len(pattern.parts) != 2 or not any(map(self._knows, pattern.parts)):
            return None
        index = int(self._knows(pattern.parts[0]))
        other = self._value(pattern.parts[1 - index])
        part = pattern.operation.solve(index, result, other)
        return None if part is None else (index, part)

    def _match(self, value: Term, pattern: Term, clause: Clause) -> None:
        """Makes `pattern`, which may have unknown variables, equal to `value`."""
        if self._knows(pattern):
            self._require(Equal(value, self._value(pattern)), clause)
        elif isinstance(pattern, Var):
            self._bind(pattern, value, clause)
        elif isinstance(pattern, Shape):
            self._take_apart(value, pattern, clause)
        elif isinstance(pattern, Computed) and (solved := self._solved(pattern, value)):
            index, part = solved
            other = self._value(pattern.parts[1 - index])
            parts = (other, part) if index else (part, other)
            for condition in pattern.operation.needs_once_solved(*parts):
                self._require(condition, clause)
            self._match(part, pattern.parts[index], clause)
        else:
            later = Var(f"%held{next(self._numbers)}")
            self._bind(later, value, clause)
            self.stuck.append((Equal(later, pattern), clause))

    def _take_apart(self, value: Term, pattern: Shape, clause: Clause) -> None:
        head, parts = pattern.head, list(enumerate(pattern.parts))
        self._require(OfFamily(value, head), clause)
        if head == VECTOR:  # Fixed or scalable reads as part of the family.
            parts.insert(0, parts.pop())
        for index, part in parts:
            self._match(part_of(value, head, index), part, clause)

    def _bind(self, variable: Var, value: Term, clause: Clause) -> None:
        if size(value) > LARGEST_TERM:
            message = (
                f"this type has more than {LARGEST_TERM} parts, which is the limit"
            )
            raise error(message, clause.span)
        for condition in (*computable(value), *well_formed(value)):
            self._require(condition, clause)
        if isinstance(value, Computed) and value.operation is MEMBER:
            # Type checkers narrow a name, and not a call.
            self.steps.append(Assign(variable, value))
            value = variable
        self.values[variable] = value

    def _require(self, condition: Formula, clause: Clause) -> None:
        if condition in self._facts or condition == TRUE:
            return
        atom = condition.member if isinstance(condition, Not) else condition
        if not isinstance(atom, All | AnyOf | Not | Cond):
            for term in terms_of(atom):
                for guard in computable(term):
                    self._require(guard, clause)
        verdict = truth(condition)
        if not verdict and FALSE not in self._facts:
            condition = condition if verdict is None else FALSE
            self._facts.add(condition)
            self.steps.append(self._step(condition, clause))

    def _step(self, condition: Formula, clause: Clause) -> Require:
        return Require(condition, clause)

    def _subjects(self) -> set[Var | None]:
        return {clause.subject for clause in self._clauses}

    def _test(self, formula: AnyOf | Not, clause: Clause) -> bool:
        if isinstance(formula, Not) and has_unread_cpp(formula):
            return True
        if not all(variable in self.values for variable in self.needs(formula)):
            return False
        members = formula.members if isinstance(formula, AnyOf) else (formula.member,)
        forks = [self._fork(member, clause, condition=True) for member in members]
        if any(fork.stuck for fork in forks):
            return False
        holds = any_of(passes(fork.steps) for fork in forks)
        self._require(negation(holds) if isinstance(formula, Not) else holds, clause)
        return True

    def needs(self, formula: Formula) -> list[Var]:
        """The variables of `formula`, except the temporaries that occur nowhere else."""
        inside = Counter(variables_in(formula))
        if all(variable in self.values for variable in inside):
            return list(inside)
        everywhere = self._occurrences
        return [v for v in inside if not v.is_temporary or everywhere[v] > inside[v]]

    def _branch(self, cond: Cond, clause: Clause) -> bool:
        arms: list[tuple[Formula, Planner]] = []
        for test, then in (*cond.branches, (TRUE, cond.otherwise)):
            tested = self._fork(test, clause, condition=True)
            if tested.stuck or not self._only_captures(test, tested):
                return False
            entered = passes(tested.steps)
            if entered == FALSE:
                continue
            body = tested._fork(then, clause, condition=self._in_condition)
            if body.stuck:
                return False
            arms.append((entered, body))
            if entered == TRUE:
                break
        self._join(arms, cond, clause)
        return True

    def _only_captures(self, test: Formula, tested: Planner) -> bool:
        """Whether a test compares with known things, and gives no unknown one a value."""
        subjects = self._subjects()
        if any(v in subjects and v not in self.values for v in tested.values):
            return False
        known = set(self.values)
        for part in conjuncts(test):
            if isinstance(part, Equal):
                inside = variables(part.left) + variables(part.right)
                if inside and known.isdisjoint(inside):
                    return False
                known.update(inside)
        return True

    def _join(
        self, arms: Sequence[tuple[Formula, Planner]], cond: Cond, clause: Clause
    ) -> None:
        """Goes on from a `cond`, whose last arm is the one taken if no other is."""
        if FALSE in self._facts:
            return
        *tested, (_, last) = arms
        if not tested:
            self.steps += last.steps
            self.values, self._facts = last.values, last._facts
            return
        live = [arm for _, arm in arms if passes(arm.steps) != FALSE]
        outputs = [] if self._in_condition else self._outputs(cond, live)
        for arm in live:
            arm.steps += [
                Assign(variable, arm.values[variable]) for variable in outputs
            ]
        if not outputs and not any(arm.steps for _, arm in tested):
            self._require(
                any_of((*(test for test, _ in tested), passes(last.steps))), clause
            )
            return
        bodies = tuple((test, tuple(arm.steps)) for test, arm in tested)
        sorted_outputs = tuple((v, self._sorts.get(v, Sort.TYPE)) for v in outputs)
        self.steps.append(Branch(bodies, tuple(last.steps), sorted_outputs))
        self.values.update(zip(outputs, outputs, strict=True))

    def _outputs(self, cond: Cond, live: Sequence[Planner]) -> list[Var]:
        """What every arm that can succeed has deduced, and something else needs."""
        inside, everywhere = Counter(variables_in(cond)), self._occurrences
        subjects = self._subjects()
        return [
            variable
            for variable in inside
            if variable not in self.values
            and (variable in subjects or everywhere[variable] > inside[variable])
            and all(variable in arm.values for arm in live)
        ]

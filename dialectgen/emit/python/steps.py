"""A plan as the steps that `checks.py.jinja` lays out. Each string is an expression."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from dialectgen.emit.python.expressions import Expressions, logic, merged
from dialectgen.emit.python.layout import Chain, Node, flat
from dialectgen.model.constraints import plans
from dialectgen.model.constraints.formulas import (
    FALSE,
    TRUE,
    Applied,
    Formula,
    any_of,
    foreign_atoms,
    negation,
    variables_in,
)
from dialectgen.model.constraints.terms import Sort, Term, Var, variables


class Declare(NamedTuple):
    name: str
    type: str
    kind: str = "declare"


class Assign(NamedTuple):
    name: str
    value: Node
    kind: str = "assign"


class Choose(NamedTuple):
    arms: tuple[tuple[Node, tuple["Step", ...]], ...]
    otherwise: tuple["Step", ...] = ()
    kind: str = "choose"


class Expect(NamedTuple):
    """Refuses an operand unless it equals `value`."""

    operand: str
    value: Node
    why: str
    kind: str = "expect"


class Refuse(NamedTuple):
    """Each `{}` in `expected` shows the next of `values`."""

    operand: str | None
    got: Node
    expected: str
    values: tuple[Node, ...] = ()
    kind: str = "refuse"


class Return(NamedTuple):
    value: Node
    kind: str = "return"


class Decline(NamedTuple):
    """A pattern does not apply."""

    reason: str
    kind: str = "decline"


class Do(NamedTuple):
    call: Node
    kind: str = "do"


Step: TypeAlias = Declare | Assign | Choose | Expect | Refuse | Return | Decline | Do


def annotation(sort: Sort) -> str:
    return {Sort.TYPE: "ir.Type", Sort.NUMBER: "int"}.get(sort, "object")


class StepWriter:
    """Writes steps that return `failed` at a failure. `then` is read after them.

    Without `user_predicates`, every check that calls a user's function is left out.
    """

    def __init__(
        self,
        steps: Sequence[plans.Step],
        expressions: Expressions,
        then: Iterable[Term] = (),
        *,
        failed: str = "None",
        user_predicates: bool = True,
    ) -> None:
        self.expressions = expressions
        self.functions: set[str] = set()
        """The user's, which the steps call."""
        self._plan_steps = steps
        self._then = then
        self._failed = failed
        self._user_predicates = user_predicates
        self._declared: set[Var] = set()

    def steps(self) -> list[Step]:
        return list(self._steps(self._plan_steps, TRUE))

    def _failure(self, step: plans.Require) -> Step:
        return Return(self._failed)

    def _require(self, step: plans.Require) -> Step:
        test = self.expressions.failure(step.condition)
        return Choose(((test, (self._failure(step),)),))

    def _merged(self, first: Formula, second: Formula) -> Formula | None:
        return merged(first, second)

    def _assigned(self, variable: Var, origin: Term) -> str:
        return self.expressions.name(variable)

    def _steps(self, steps: Iterable[plans.Step], entered: Formula) -> Iterator[Step]:
        """`entered` is why these steps run, which a certain failure among them blames."""
        for step in self._with_neighbours_merged(steps):
            if isinstance(step, plans.Assign):
                name = self._assigned(step.variable, step.value)
                yield Assign(name, self.expressions.value(step.value))
            elif isinstance(step, plans.Branch):
                yield from self._branch(step)
            elif step.outputs:
                yield from self._deduction(step)
            elif step.condition == FALSE:
                yield self._failure(replace(step, condition=negation(entered)))
            elif self._can_call(step.condition):
                yield self._require(step)

    def _with_neighbours_merged(self, steps: Iterable[plans.Step]) -> list[plans.Step]:
        result: list[plans.Step] = []
        for step in steps:
            match result[-1:], step:
                case [plans.Require(one, _, ()) as last], plans.Require(
                    other, _, ()
                ) if both := self._merged(one, other):
                    result[-1] = replace(last, condition=both)
                case _:
                    result.append(step)
        return result

    def _can_call(self, condition: Formula) -> bool:
        functions = [a.function for a in foreign_atoms(condition) if a.function]
        if self._user_predicates:
            self.functions.update(functions)
        return self._user_predicates or not functions

    @cached_property
    def _uses(self) -> Counter[Var]:
        uses = Counter(variables_in(plans.passes(self._plan_steps)))
        uses.update(each for term in self._then for each in variables(term))
        return uses

    def _deduction(self, step: plans.Require) -> Iterator[Step]:
        applied = step.condition
        assert isinstance(applied, Applied)
        origin, uses = applied.arguments[0], self._uses
        names = [
            self._assigned(v, origin) if uses[v] > 1 else "_" for v in step.outputs
        ]
        holder = names[0]
        if names[1:]:
            holder = self.expressions.name(
                Var(f"%{step.outputs[0].name.replace(':', '')}:found")
            )
        found = flat(self.expressions.deduction(applied, step.outputs))
        is_needed = set(names) != {"_"}
        if is_needed:
            found = f"({holder} := {found})"
        yield Choose(((f"{found} is None", (self._failure(step),)),))
        if is_needed and names[1:]:
            yield Assign(", ".join(names), holder)

    def _branch(self, branch: plans.Branch) -> Iterator[Step]:
        for variable, sort in branch.outputs:
            if variable not in self._declared:
                self._declared.add(variable)
                yield Declare(self.expressions.name(variable), annotation(sort))
        missed = negation(any_of(test for test, _ in branch.arms))
        arms = [
            (self._test(test), tuple(self._steps(steps, test)))
            for test, steps in branch.arms
        ]
        yield _tidied(arms, tuple(self._steps(branch.otherwise, missed)))

    def _test(self, test: Formula) -> Node:
        return self.expressions.condition(test) if self._can_call(test) else "True"


def _tidied(
    arms: list[tuple[Node, tuple[Step, ...]]], otherwise: tuple[Step, ...]
) -> Step:
    """In the forms that linters ask for."""
    match arms, otherwise:
        case [(test, [Assign(name, then)])], [Assign(other, value)] if name == other:
            return Assign(name, Chain(("if", "else"), (then, test, value)))
        case _, [Choose([arm], ())]:
            arms, otherwise = [*arms, arm], ()
    while not otherwise:
        match arms[-1]:
            case test, [Choose([(inner, body)], ())]:
                arms[-1] = logic("and", [test, inner]), body
            case _:
                break
    merged_arms = tuple(
        (logic("or", [test for test, _ in alike]), body)
        for body, alike in groupby(arms, key=itemgetter(1))
    )
    return Choose(merged_arms, otherwise)

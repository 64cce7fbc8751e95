"""Plans: an op's checks in the order that generated code runs them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from dialectgen.diagnostics import Source, Span
from dialectgen.model.constraints.formulas import (
    FALSE,
    TRUE,
    Equal,
    Formula,
    OfFamily,
    Predicate,
    all_of,
    any_of,
    negation,
    variables_in,
)
from dialectgen.model.constraints.terms import Head, Shape, Sort, Term, Var, variables

NOWHERE = Span(Source("", ""), 0, 0)


@dataclass(frozen=True)
class Clause:
    """One constraint as it was written: on `subject`, or in a `verifier` list."""

    formula: Formula
    span: Span = field(default=NOWHERE, compare=False)
    subject: Var | None = None
    words: str = field(default="", compare=False)
    """As its predicate describes itself, if it does."""
    outline: Formula | None = None
    """`formula` with the predicates that it names left as they are, if it names any."""


@dataclass(frozen=True)
class Require:
    """The op is wrong unless `condition` holds. All of its variables are known."""

    condition: Formula
    clause: Clause = field(compare=False)
    outputs: tuple[Var, ...] = ()
    """But for these, which the condition, a named predicate, finds."""
    context: tuple[tuple[Var, Term], ...] = field(default=(), compare=False)
    """What other clauses have made of the variables in the clause's words."""


class Assign(NamedTuple):
    variable: Var
    value: Term


class Branch(NamedTuple):
    """An if, elif, else. Each arm that can succeed ends by assigning all `outputs`."""

    arms: tuple[tuple[Formula, tuple[Step, ...]], ...]
    otherwise: tuple[Step, ...]
    outputs: tuple[tuple[Var, Sort], ...]


Step: TypeAlias = Require | Assign | Branch


@dataclass(frozen=True)
class Plan:
    """Steps over the `inputs`, and then the type that the call returns."""

    inputs: tuple[Var, ...]
    steps: tuple[Step, ...]
    result: Term
    outline: Plan | None = field(default=None, compare=False)
    """The same checks, as calls to the predicates that the definition names."""
    constants: tuple[Predicate, ...] = ()
    """In an outline, the definition's names for types."""


def requirements(steps: Sequence[Step]) -> Iterator[Require]:
    for step in steps:
        if isinstance(step, Require):
            yield step
        elif isinstance(step, Branch):
            for _, body in _arms(step):
                yield from requirements(body)


def result_family(plan: Plan) -> Head | None:
    """The family that the result's type is always of, if the plan shows one."""
    return _family(plan.result, plan.steps)


def _family(type_: Term, steps: Sequence[Step]) -> Head | None:
    if isinstance(type_, Shape):
        return type_.head
    for index, step in enumerate(steps):
        found = None
        match step:
            case Require(OfFamily(subject, Head() as head)) if subject == type_:
                found = head
            case Require(Equal(subject, other)) | Assign(subject, other) if (
                subject == type_
            ):
                found = _family(other, steps[:index])
            case Branch(outputs=outputs) if (type_, Sort.TYPE) in outputs:
                bodies = (body for _, body in _arms(step) if passes(body) != FALSE)
                heads = {_family(type_, (*steps[:index], *body)) for body in bodies}
                found = heads.pop() if len(heads) == 1 else None
        if found:
            return found
    return None


def without_dead_assignments(steps: Sequence[Step], live: set[Var]) -> tuple[Step, ...]:
    """`live` holds the variables read after `steps`, and gains those read within them."""
    kept: list[Step] = []
    for step in reversed(steps):
        if isinstance(step, Require):
            live.update(variables_in(step.condition))
        elif isinstance(step, Assign):
            if step.variable not in live or step.value == step.variable:
                continue
            live.update(variables(step.value))
        else:
            outputs = tuple(output for output in step.outputs if output[0] in live)
            bodies = [*(body for _, body in step.arms), step.otherwise]
            reads = [set(live) for _ in bodies]
            *pruned, otherwise = map(without_dead_assignments, bodies, reads)
            tests = [test for test, _ in step.arms]
            live.update(*reads, *map(variables_in, tests))
            step = Branch(tuple(zip(tests, pruned, strict=True)), otherwise, outputs)
        kept.append(step)
    return tuple(reversed(kept))


def passes(steps: Sequence[Step]) -> Formula:
    """Holds, with what they assign, exactly when every step succeeds."""
    return all_of(map(_step_passes, steps))


def fails(steps: Sequence[Step]) -> Formula:
    """Holds exactly when some step fails. It is no negation: assignments stay true."""
    return any_of(
        all_of((passes(steps[:index]), _step_fails(step)))
        for index, step in enumerate(steps)
    )


def _step_passes(step: Step) -> Formula:
    if isinstance(step, Require):
        return step.condition
    if isinstance(step, Assign):
        return Equal(step.variable, step.value)
    return any_of(all_of((entered, passes(body))) for entered, body in _arms(step))


def _step_fails(step: Step) -> Formula:
    if isinstance(step, Require):
        return negation(step.condition)
    if isinstance(step, Assign):
        return FALSE
    return any_of(all_of((entered, fails(body))) for entered, body in _arms(step))


def _arms(branch: Branch) -> Iterator[tuple[Formula, tuple[Step, ...]]]:
    """Each arm, with the whole condition under which it runs."""
    missed: list[Formula] = []
    for test, body in (*branch.arms, (TRUE, branch.otherwise)):
        yield all_of((test, *missed)), body
        missed.append(negation(test))

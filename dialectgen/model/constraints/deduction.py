"""Plans a signature's checks and its result type, or says why that cannot be done."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NoReturn

from dialectgen.diagnostics import Note
from dialectgen.diagnostics.messages import error
from dialectgen.model.constraints.formulas import (
    FALSE,
    AnyOf,
    Equal,
    Formula,
    Not,
    all_of,
    has_unread_cpp,
    variables_in,
)
from dialectgen.model.constraints.outlining import outline
from dialectgen.model.constraints.planner import Planner
from dialectgen.model.constraints.plans import (
    Clause,
    Plan,
    Require,
    Step,
    passes,
    requirements,
    without_dead_assignments,
)
from dialectgen.model.constraints.solver import Search
from dialectgen.model.constraints.terms import (
    VOID,
    Sort,
    Term,
    Var,
    struct,
    substitute,
    variables,
)
from dialectgen.model.dialect import Op, Operand, Role
from dialectgen.model.read.signature import clauses_of

RESULT_TYPE = Var("%result_type")
"""The struct that an op with several results returns, when its builder is given it."""


def plan_checks(
    operands: Sequence[Operand],
    results: Sequence[Operand],
    verifier: Sequence[Clause],
    sorts: Mapping[Var, Sort],
    *,
    explicit_result: bool | None,
) -> Plan:
    """With `explicit_result`, the result type is the plan's first input.

    None asks for that only if the type cannot be deduced.
    """
    inputs = [o.variable for o in operands if o.role is not Role.VARARGS]
    clauses = [*clauses_of([*operands, *results]), *verifier]
    returned = _returned([result.variable for result in results])
    if explicit_result and len(results) > 1:
        clauses.insert(0, Clause(Equal(RESULT_TYPE, returned), results[0].span))
        returned = RESULT_TYPE
    if explicit_result and isinstance(returned, Var):
        inputs.insert(0, returned)
    planner = Planner(clauses, inputs, sorts)
    has_cpp = any(has_unread_cpp(clause.formula) for clause in clauses)
    _refuse_impossible(planner.steps, operands)
    for result in results:
        if result.variable not in planner.values:
            if has_cpp or explicit_result is None:
                return plan_checks(
                    operands, results, verifier, sorts, explicit_result=True
                )
            _refuse_undeduced(result, planner)
    if planner.stuck and not has_cpp:
        _refuse_stuck(planner)
    type_ = substitute(returned, planner.values.__getitem__)
    steps = without_dead_assignments(planner.steps, set(variables(type_)))
    plan = Plan(tuple(inputs), steps, type_)
    if has_cpp:
        return plan
    return replace(plan, outline=outline(plan, clauses, returned, sorts))


def _returned(results: Sequence[Term]) -> Term:
    if len(results) > 1:
        return struct(*results)
    return results[0] if results else VOID


def domains(operands: Iterable[Operand]) -> Formula:
    """What the runtime checks of each operand before any constraint."""
    return all_of(
        o.attribute.domain(o.variable) if o.attribute else Not(Equal(o.variable, VOID))
        for o in operands
        if o.role not in (Role.VARARGS, Role.RESULT)
    )


def check_commutative(op: Op) -> None:
    if not op.traits.commutative:
        return
    pair = [each.variable for each in op.operands[:2] if each.role is Role.VALUE]
    if len(pair) == 2:
        differ = all_of((passes(op.plan.steps), Not(Equal(*pair))))
        if _is_impossible(differ):
            return
    message = "the first two operands of a commutative op must be values of one type"
    raise error(message, op.definition.span)


def _is_impossible(formula: Formula) -> bool:
    return Search(formula, {}, budget=1000).is_impossible()


def _refuse_impossible(steps: Sequence[Step], operands: Sequence[Operand]) -> None:
    def impossible(first_steps: Sequence[Step], *more: Formula) -> bool:
        accepted = passes(first_steps)
        tested = set(variables_in(accepted))
        kinds = domains(o for o in operands if o.variable in tested)
        return _is_impossible(all_of((*more, accepted, kinds)))

    defaults = {
        Equal(each.variable, each.default): each
        for each in operands
        if isinstance(each.default, int)
    }
    if not impossible(steps, *defaults):  # One search settles the usual case.
        return
    if impossible(steps):
        index = next(n for n in range(len(steps)) if impossible(steps[: n + 1]))
        _refuse_last(steps[: index + 1])
    for default, operand in defaults.items():
        if impossible(steps, default):
            message = f"the default of '${operand.name}' breaks the constraints"
            raise error(message, operand.span)


def _refuse_last(steps: Sequence[Step]) -> NoReturn:
    *earlier, last = requirements(steps)
    about = set(variables_in(last.clause.formula))
    rivals: dict[Clause, Require] = {
        each.clause: each
        for each in earlier
        if each.clause != last.clause
        and each.condition != FALSE
        and about.intersection(variables_in(each.clause.formula))
    }
    notes = [
        Note("it has to hold together with this", c.span) for c in list(rivals)[-2:]
    ]
    raise error("nothing can satisfy this constraint", last.clause.span, notes=notes)


def _refuse_undeduced(result: Operand, planner: Planner) -> NoReturn:
    notes = [
        Note(_why_stuck(formula, planner, result.variable), clause.span)
        for formula, clause in planner.stuck
        if result.variable in variables_in(formula)
    ]
    raise error(
        f"the type of result '${result.name}' does not follow from the operands",
        result.span,
        notes=notes[:3],
        hint="tie it to an operand, or `let defaultBuilderHasExplicitResultType = true;`",
    )


def _refuse_stuck(planner: Planner) -> NoReturn:
    formula, clause = planner.stuck[0]
    message = f"this constraint cannot be checked: {_why_stuck(formula, planner)}"
    raise error(message, clause.span)


def _why_stuck(formula: Formula, planner: Planner, sought: Var | None = None) -> str:
    unknown = [
        v for v in variables_in(formula) if v not in planner.values and v != sought
    ]
    named = [f"'${v.name}'" for v in dict.fromkeys(unknown) if not v.is_temporary]
    if isinstance(formula, AnyOf | Not):
        operator = "or" if isinstance(formula, AnyOf) else "not"
        what = " and ".join(named) or "what it constrains"
        return f"`{operator}` captures nothing, and nothing else determines {what}"
    if named:
        return f"nothing determines {' and '.join(named)}"
    return "a part of it is left open" if unknown else "it only tests the type"

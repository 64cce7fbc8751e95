"""Decides how an op's declaration is named and typed."""

from collections.abc import Mapping, Sequence

from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.model.constraints.formulas import Equal
from dialectgen.model.constraints.planner import Planner
from dialectgen.model.constraints.plans import Clause
from dialectgen.model.constraints.terms import Sort, Term, Var, is_constant
from dialectgen.model.dialect import Callee, Operand, Role
from dialectgen.model.read.signature import clauses_of
from dialectgen.tablegen import Record


def callee_of(
    op: Record,
    operands: Sequence[Operand],
    results: Sequence[Operand],
    verifier: Sequence[Clause],
    sorts: Mapping[Var, Sort],
) -> Callee:
    typed = [*results, *filter(_has_own_type, operands)]
    if op.is_a("OverloadedOn"):
        return Callee(overloads=_named_overloads(op, typed))
    if op.is_a("IntrinsicNames") or op.record("dialect").is_a("IntrinsicNames"):
        clauses = [*clauses_of([*operands, *results]), *verifier]
        return Callee(overloads=_independent(typed, clauses, sorts))
    # llvm-dialects judges each constraint alone. Deducing more would rename callees.
    return Callee(
        result_suffix=any(fixed_type(result, sorts) is None for result in results),
        untyped=any(
            o.role is not Role.VALUE or fixed_type(o, sorts) is None
            for o in operands
            if o.role is Role.VARARGS or _has_own_type(o)
        ),
    )


def _has_own_type(operand: Operand) -> bool:
    """Whether its type in IR can differ from one call to another."""
    return operand.role in (Role.VALUE, Role.TYPE) or operand.sort is Sort.ARRAY


def fixed_type(operand: Operand, sorts: Mapping[Var, Sort]) -> Term | None:
    """The one type that an operand's own constraint allows, if it gives one."""
    match operand.constraint:
        case Equal(left, right) if left == operand.variable and is_constant(right):
            return right
    planner = Planner(clauses_of([operand]), (), sorts, trust_cpp=True)
    return planner.values.get(operand.variable)


def _independent(
    typed: Sequence[Operand], clauses: Sequence[Clause], sorts: Mapping[Var, Sort]
) -> tuple[str, ...]:
    overloaded: list[Operand] = []
    known: Mapping[Var, Term] | None = None
    for operand in typed:
        if known is None:
            inputs = [each.variable for each in overloaded]
            known = Planner(clauses, inputs, sorts, trust_cpp=True).values
        if operand.variable not in known or operand.sort is Sort.ARRAY:
            overloaded.append(operand)
            known = None
    return tuple(each.name for each in overloaded)


def _named_overloads(op: Record, typed: Sequence[Operand]) -> tuple[str, ...]:
    names = [each.name for each in typed]
    for name in op.strings("overloads"):
        if name not in names:
            message = (
                f"OverloadedOn names '{name}', which is no result or typed operand"
            )
            raise error(message, op.span, hint=did_you_mean(name, names))
    for operand in typed:
        if operand.sort is Sort.ARRAY and operand.name not in op.strings("overloads"):
            message = f"OverloadedOn must name '{operand.name}', whose length varies"
            raise error(message, op.span)
    return op.strings("overloads")

"""Operands that an op accepts."""

from collections.abc import Callable, Iterator

from dialectgen.diagnostics import Diagnostic
from dialectgen.model.constraints.deduction import domains
from dialectgen.model.constraints.formulas import TRUE, Equal, Formula, all_of
from dialectgen.model.constraints.plans import passes
from dialectgen.model.constraints.solver import Search
from dialectgen.model.constraints.terms import Sort, Term, Var
from dialectgen.model.dialect import Op

RETURNED = Var("%returned")
_ARBITRARY = (Sort.STRING, Sort.FLOAT)

Verifier = Callable[[str], Diagnostic | None]
"""The first fault of some lines of IR, placed within those lines."""


def examples(op: Op, also: Formula = TRUE) -> Iterator[dict[Var, Term]]:
    """A type or a number for `RETURNED`, and each operand that constraints can speak of.

    An array has its length. `also` is a further condition on the plan's inputs.
    """
    operands = [each for each in op.fixed_operands if each.sort not in _ARBITRARY]
    wanted = {each.variable: each.sort for each in operands} | {RETURNED: Sort.TYPE}
    if op.explicit_result:
        wanted[op.plan.inputs[0]] = Sort.TYPE
    returns = Equal(RETURNED, op.plan.result)
    valid = all_of((also, passes(op.plan.steps), returns, domains(operands)))
    for found in Search(valid, wanted):
        numbers = ((each.attribute, found[each.variable]) for each in operands)
        if all(kind.holds(n) for kind, n in numbers if kind and isinstance(n, int)):
            yield found

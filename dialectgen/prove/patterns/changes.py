"""Whether an op still means what it did."""

from dialectgen.model.constraints.terms import Var
from dialectgen.model.dialect import Model, Op, Operand, Role
from dialectgen.model.patterns import nodes
from dialectgen.model.patterns.typecheck import source_is_valid
from dialectgen.prove.patterns.library import Library
from dialectgen.prove.patterns.rules import prove_pattern
from dialectgen.prove.verdicts import SECONDS, Result


def refines(old: Model, before: Op, new: Model, after: Op) -> Result:
    """Whether `after` may replace `before` wherever both are valid. Their operands are alike."""
    span, result = after.definition.span, Var("%result")
    captures = tuple(nodes.Capture(each.variable) for each in before.operands)
    source = nodes.MatchedOp(result, nodes.OpUse(before, "", span), captures)
    operands = tuple(nodes.Known(each.variable, span) for each in before.fixed_operands)
    result_type = result if after.explicit_result else None
    variables = {each.variable: each for each in before.operands}
    variables[result] = Operand(result.name, "result", Role.VALUE, span)
    pattern = nodes.Pattern(
        definition=after.definition,
        canonical=False,
        source=source,
        variables=variables,
        same=(),
        one_use=(),
        clauses=(),
        steps=(),
        is_typed=False,
        matches=source_is_valid(source, {}),
        replacement=(
            nodes.NewOp(nodes.OpUse(after, "", span), result_type, operands, ()),
        ),
        instead=None,
    )
    return prove_pattern(
        pattern, [Library(old.dialects), Library(new.dialects)], SECONDS
    )

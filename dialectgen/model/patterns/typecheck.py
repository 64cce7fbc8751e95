"""Refuses a replacement that is wrong for every op that its pattern matches.

One that is wrong only for some is left to the generated function, which then does nothing.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from dialectgen.diagnostics import DiagnosticError, Note, Span
from dialectgen.diagnostics.messages import error
from dialectgen.model.constraints.formulas import (
    Equal,
    Formula,
    OfFamily,
    all_of,
    substitute_in,
    variables_in,
)
from dialectgen.model.constraints.plans import passes, requirements
from dialectgen.model.constraints.solver import Search
from dialectgen.model.constraints.terms import (
    INTEGER,
    Sort,
    Term,
    Var,
    llvm_text,
    struct,
    substitute,
)
from dialectgen.model.dialect import Op, Role
from dialectgen.model.patterns.nodes import (
    Built,
    Known,
    MatchedConstant,
    MatchedOp,
    NewConstant,
    NewOp,
    Pattern,
    matched_nodes,
)

_BUDGET = 1000


class _Call(NamedTuple):
    """One op's plan, in a pattern's variables."""

    steps: list[Formula]
    domains: list[Formula]
    result: Term


def _call(op: Op, inputs: Sequence[Term], prefix: str) -> _Call:
    given = dict(zip(op.plan.inputs, inputs, strict=True))

    def renamed(variable: Var) -> Term:
        return given.get(variable, Var(f"%{prefix}:{variable.name}"))

    domains = (o.attribute.domain(o.variable) for o in op.operands if o.attribute)
    return _Call(
        [substitute_in(passes([step]), renamed) for step in op.plan.steps],
        [substitute_in(domain, renamed) for domain in domains],
        substitute(op.plan.result, renamed),
    )


def source_is_valid(source: MatchedOp) -> Formula:
    """What the matched ops' own constraints say."""
    facts: list[Formula] = []
    domains: list[Formula] = []
    for node in matched_nodes(source):
        if isinstance(node, MatchedConstant):
            facts.append(OfFamily(node.variable, INTEGER))
        elif isinstance(node, MatchedOp):
            op = node.use.op
            inputs = [each.variable for each in node.operands[: len(op.fixed_operands)]]
            given = [node.variable] if op.explicit_result else []
            call = _call(op, given + inputs, node.variable.name)
            facts += [Equal(node.variable, call.result), *call.steps]
            domains += call.domains
    # The search tries choices in order, and a domain is the one that teaches it least.
    tested = {variable for fact in facts for variable in variables_in(fact)}
    return all_of((*facts, *(d for d in domains if tested.issuperset(variables_in(d)))))


class _Demand(NamedTuple):
    """Something that must hold, and what to say if it cannot."""

    formula: Formula
    message: str
    span: Span
    note: Note | None = None
    shown: tuple[Term, Term] | None = None
    """Two types that differ, to give an example of."""


class TypeChecker:
    def __init__(self, pattern: Pattern, sorts: Mapping[Var, Sort]) -> None:
        self._pattern = pattern
        self._sorts = sorts
        self._numbers = count()
        self._demands: list[_Demand] = []

    def check(self) -> None:
        types = [self._type_of(each) for each in self._pattern.replacement]
        if types:
            self._demand_root(types)
        demands = self._demands
        # A pattern that matches nothing is harmless, and is for the lints to find.
        if self._impossible(demands) and not self._impossible([]):
            last = next(
                n for n in range(len(demands)) if self._impossible(demands[: n + 1])
            )
            raise self._refusal(demands[last], demands[:last])

    def _holds(self, demands: Sequence[_Demand]) -> Formula:
        return all_of((*(demand.formula for demand in demands), self._pattern.matches))

    def _impossible(self, demands: Sequence[_Demand]) -> bool:
        return Search(self._holds(demands), self._sorts, budget=_BUDGET).is_impossible()

    def _type_of(self, node: Built) -> Term:
        if isinstance(node, Known):
            return node.term
        if isinstance(node, NewConstant):
            message = "the type of a `constant` must be an integer"
            self._demands.append(
                _Demand(OfFamily(node.type, INTEGER), message, node.span)
            )
            return node.type
        if not isinstance(node, NewOp):
            return Var(f"%text{next(self._numbers)}")
        inputs = [self._type_of(operand) for operand in node.operands]
        for value in node.rest:
            self._type_of(value)
        given = [] if node.result_type is None else [node.result_type]
        call = _call(node.use.op, given + inputs, f"new{next(self._numbers)}")
        self._demands += _demands_of(node, call)
        return call.result

    def _demand_root(self, types: Sequence[Term]) -> None:
        root, first = self._pattern.source, self._pattern.replacement[0]
        is_whole = isinstance(first, NewOp) and len(first.use.op.results) != 1
        is_whole |= len(root.use.op.results) != len(types) or len(types) == 1
        type_ = types[0] if is_whole else struct(*types)
        name = root.use.op.definition.name
        self._demands.append(
            _Demand(
                Equal(type_, root.variable),
                f"this never has the type of the '{name}' that it replaces",
                first.span,
                Note("the matched op is here", root.use.span),
                (type_, root.variable),
            )
        )

    def _refusal(self, demand: _Demand, earlier: Sequence[_Demand]) -> DiagnosticError:
        notes = [demand.note] if demand.note else []
        if demand.shown:
            new, old = Var("%new"), Var("%old")
            naming = map(Equal, (new, old), demand.shown)
            formula = all_of((self._holds(earlier), *naming))
            wanted = dict.fromkeys((new, old), Sort.TYPE)
            if example := next(iter(Search(formula, wanted, budget=_BUDGET)), None):
                found, expected = llvm_text(example[new]), llvm_text(example[old])
                notes.insert(0, Note(f"for example, it is {found} for {expected}"))
        return error(demand.message, demand.span, notes=notes)


def _demands_of(node: NewOp, call: _Call) -> Iterator[_Demand]:
    op = node.use.op
    name = op.definition.name
    for step, formula in zip(op.plan.steps, call.steps, strict=True):
        clause = next((each.clause for each in requirements([step])), None)
        subjects = zip(op.fixed_operands, node.operands, strict=True)
        culprit = next(
            (p for p in subjects if clause and p[0].variable == clause.subject), None
        )
        note = Note("it breaks this constraint", clause.span) if clause else None
        if culprit is None:
            yield _Demand(
                formula, f"'{name}' never accepts these operands", node.span, note
            )
        else:
            message = f"'{name}' never accepts this as '${culprit[0].name}'"
            yield _Demand(formula, message, culprit[1].span, note)
    pairs = zip(op.fixed_operands, node.operands, strict=True)
    attributes = [pair for pair in pairs if pair[0].role is Role.ATTRIBUTE]
    for (operand, given), domain in zip(attributes, call.domains, strict=True):
        yield _Demand(
            domain, f"this is never in the range of '${operand.name}'", given.span
        )

"""Refuses a replacement that is wrong for every op that its pattern matches.

One that is wrong only for some is left to the generated function, which then does nothing.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from dialectgen.diagnostics import DiagnosticError, Note, Span
from dialectgen.diagnostics.messages import error
from dialectgen.model.attributes import AttributeValue
from dialectgen.model.constraints.formulas import (
    Equal,
    Formula,
    all_of,
    substitute_in,
    variables_in,
)
from dialectgen.model.constraints.plans import passes, requirements
from dialectgen.model.constraints.solver import Search
from dialectgen.model.constraints.terms import (
    Sort,
    Term,
    Var,
    llvm_text,
    struct,
    substitute,
)
from dialectgen.model.dialect import Op, Role
from dialectgen.model.patterns.instructions import (
    borrowed_facts,
    fits_literal,
    has_float_flags,
    holds_integer,
    holds_literal,
    lanes_of,
    written_facts,
)
from dialectgen.model.patterns.nodes import (
    REPRESENTED,
    Built,
    Known,
    Matched,
    MatchedConstant,
    MatchedLiteral,
    MatchedOp,
    NewConstant,
    NewFloat,
    NewLiteral,
    NewNumber,
    NewOp,
    Pattern,
    Reinterpreted,
    Reused,
    Text,
    matched_nodes,
)
from dialectgen.model.patterns.source import title

_BUDGET = 1000


class _Call(NamedTuple):
    """One op's plan, in a pattern's variables."""

    steps: list[Formula]
    domains: list[Formula]
    result: Term


def renaming(given: Mapping[Var, Term], prefix: str) -> Callable[[Var], Term]:
    """Sets one op's variables apart from all others', except those that are `given`."""

    def renamed(variable: Var) -> Term:
        unique = variable.name.replace(":", ".")
        return given.get(variable, Var(f"%{prefix}.{unique}:{variable.hint}"))

    return renamed


def _call(op: Op, inputs: Sequence[Term], prefix: str) -> _Call:
    renamed = renaming(dict(zip(op.plan.inputs, inputs, strict=True)), prefix)
    domains = (o.attribute.domain(o.variable) for o in op.operands if o.attribute)
    return _Call(
        [substitute_in(passes([step]), renamed) for step in op.plan.steps],
        [substitute_in(domain, renamed) for domain in domains],
        substitute(op.plan.result, renamed),
    )


def source_is_valid(
    source: MatchedOp, same: Mapping[Var, Var | AttributeValue]
) -> Formula:
    """What the matched ops' own constraints say."""
    facts: list[Formula] = []
    domains: list[Formula] = []
    for node in matched_nodes(source):
        if isinstance(node, MatchedConstant):
            facts.append(holds_integer(node.variable, is_splat=node.is_splat))
        elif isinstance(node, MatchedLiteral):
            facts.append(holds_literal(node.variable, node.value))
        elif isinstance(node, MatchedOp):
            op = node.use.op
            inputs = [each.variable for each in node.operands[: len(op.fixed_operands)]]
            given = [node.variable] if op.explicit_result else []
            call = _call(op, given + inputs, node.variable.name)
            facts += [Equal(node.variable, call.result), *call.steps]
            domains += call.domains
            if op.opcode and isinstance(listed := same.get(inputs[-1]), tuple):
                named = {o.name: v for o, v in zip(op.operands, inputs, strict=True)}
                facts.append(Equal(inputs[-1], len(listed)))
                facts.append(written_facts(op, listed, named, node.variable))
    # The search tries choices in order, and a domain is the one that teaches it least.
    tested = {variable for fact in facts for variable in variables_in(fact)}
    return all_of((*facts, *(d for d in domains if tested.issuperset(variables_in(d)))))


def instruction_facts(node: NewOp, inputs: Sequence[Term], result: Term) -> Formula:
    """What a new instruction needs besides what its signature says."""
    op = node.use.op
    if not op.opcode:
        return all_of(())
    if node.listed_by:
        return borrowed_facts(node.listed_by, inputs, result)
    last = node.operands[-1]
    listed = last.value if isinstance(last, Text) else None
    named = {o.name: term for o, term in zip(op.operands, inputs, strict=True)}
    facts = written_facts(op, listed, named, result), has_float_flags(node.use, result)
    return all_of(facts)


def holds_constant(node: NewNumber) -> Formula:
    if isinstance(node, NewFloat):
        return lanes_of(node.type, "float")
    if isinstance(node, NewLiteral):
        return holds_literal(node.type, node.value)
    return (
        lanes_of(node.type, "number")
        if node.is_splat
        else holds_integer(node.type, is_splat=False)
    )


def text_term(node: Text) -> Term:
    """The solver takes an array for its length, and knows nothing of other texts."""
    return len(node.value) if isinstance(node.value, tuple) else 0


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
        self._named: dict[str, Term] = {}
        self._demands: list[_Demand] = []
        self._constants: list[_Demand] = []
        """Of what takes its type from the context, so they come last."""

    def check(self) -> None:
        types = [self._type_of(each) for each in self._pattern.replacement]
        if types:
            self._demand_root(types)
        demands = self._demands + self._constants
        source = self._pattern.source
        if not self._never(all_of((self._holds(demands), _literals_fit(source)))):
            return
        self._check_source(source)
        # Any other pattern that matches nothing is harmless, and is for the lints to find.
        if self._impossible(demands) and not self._impossible([]):
            last = next(
                n for n in range(len(demands)) if self._impossible(demands[: n + 1])
            )
            raise self._refusal(demands[last], demands[:last])

    def _holds(self, demands: Sequence[_Demand]) -> Formula:
        return all_of((*(demand.formula for demand in demands), self._pattern.matches))

    def _impossible(self, demands: Sequence[_Demand]) -> bool:
        return self._never(self._holds(demands))

    def _never(self, formula: Formula) -> bool:
        return Search(formula, self._sorts, budget=_BUDGET).is_impossible()

    def _check_source(self, node: MatchedOp) -> bool:
        """Refuses the innermost ill-typed op with LLVM's own in it, and says if it is valid."""
        inner = [each for each in node.operands if isinstance(each, MatchedOp)]
        if not all(map(self._check_source, inner)):
            return False
        nodes, same = list(matched_nodes(node)), dict(self._pattern.same)
        inside = {each.variable for each in nodes}
        written = (c.formula for c in self._pattern.clauses if c.subject in inside)
        repeated = (Equal(v, w) for v, w in same.items() if isinstance(w, Var))
        valid = source_is_valid(node, same), _literals_fit(node)
        if not self._never(all_of((*written, *repeated, *valid))):
            return True
        if any(map(_is_of_llvm, nodes)):
            message = f"no valid '{title(node.use.op)}' has these operands"
            note = Note("it is defined here", node.use.op.definition.span)
            has_number = any(isinstance(n, MatchedConstant) for n in node.operands)
            hint = "`constant` and `splat` match only integers" if has_number else None
            raise error(message, node.use.span, notes=[note], hint=hint)
        return False

    def _type_of(self, node: Built) -> Term:
        if isinstance(node, Known):
            return node.term
        if isinstance(node, Reused):
            return self._named[node.name]
        if isinstance(node, NewNumber):
            demand = _Demand(holds_constant(node), _needs_of(node), node.span)
            is_written = isinstance(node, NewConstant) and not node.is_splat
            (self._demands if is_written else self._constants).append(demand)
            return node.type
        if isinstance(node, Reinterpreted):
            return self._reinterpreted(node)
        if isinstance(node, Text):
            return text_term(node)
        inputs = [self._type_of(operand) for operand in node.operands]
        for value in node.rest:
            self._type_of(value)
        given = [] if node.result_type is None else [node.result_type]
        call = _call(node.use.op, given + inputs, f"new{next(self._numbers)}")
        self._demands += _demands_of(node, call)
        message = f"'{title(node.use.op)}' never accepts these operands"
        facts = instruction_facts(node, inputs, call.result)
        self._demands.append(_Demand(facts, message, node.span))
        self._named[node.name] = call.result
        return call.result

    def _reinterpreted(self, node: Reinterpreted) -> Term:
        types = self._type_of(node.value), node.type
        represented, plain = types if node.to_plain else reversed(types)
        definition, _, _, plan = node.representation
        renamed = renaming({REPRESENTED: represented}, f"new{next(self._numbers)}")
        formula = all_of((passes(plan.steps), Equal(Var("%plain"), plan.result)))
        formula = substitute_in(formula, renamed)
        is_plain = Equal(renamed(Var("%plain")), plain)
        demands = self._demands if node.to_plain else self._constants
        demands.append(
            _Demand(
                all_of((formula, is_plain)),
                "this never has the type that represents the one that is needed",
                node.span,
                Note("the representation is here", definition.span),
            )
        )
        return node.type

    def _demand_root(self, types: Sequence[Term]) -> None:
        root, first = self._pattern.source, self._pattern.replacement[0]
        is_whole = isinstance(first, NewOp) and len(first.use.op.results) != 1
        is_whole |= len(root.use.op.results) != len(types) or len(types) == 1
        type_ = types[0] if is_whole else struct(*types)
        name = title(root.use.op)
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


def _literals_fit(source: MatchedOp) -> Formula:
    literals = (n for n in matched_nodes(source) if isinstance(n, MatchedLiteral))
    return all_of(fits_literal(*each) for each in literals)


def _is_of_llvm(node: Matched) -> bool:
    if isinstance(node, MatchedOp):
        return bool(node.use.op.opcode)
    return isinstance(node, MatchedLiteral)


def _needs_of(node: NewNumber) -> str:
    match node:
        case NewConstant(is_splat=False):
            return "the type of a `constant` must be an integer"
        case NewConstant() | NewLiteral(value=int()):
            kind = "number"
        case NewLiteral(value="null"):
            kind = "pointer"
        case _:
            kind = "floating-point number"
    return f"the type that is needed here never holds a {kind}"


def _demands_of(node: NewOp, call: _Call) -> Iterator[_Demand]:
    op = node.use.op
    name = title(op)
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

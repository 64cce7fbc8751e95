"""Patterns that can never apply. Only what the solver proves is reported."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count

from dialectgen.diagnostics import Note
from dialectgen.model.attributes import AttributeValue
from dialectgen.model.constraints.formulas import (
    Equal,
    Formula,
    Not,
    OfFamily,
    all_of,
    negation,
    substitute_in,
    variables_in,
)
from dialectgen.model.constraints.plans import Step, fails, passes
from dialectgen.model.constraints.solver import Search
from dialectgen.model.constraints.terms import INTEGER, Term, Var, struct, substitute
from dialectgen.model.dialect import Dialect, Op
from dialectgen.model.patterns.nodes import (
    Built,
    Capture,
    Known,
    Matched,
    MatchedConstant,
    MatchedOp,
    NewConstant,
    NewOp,
    Pattern,
    matched_nodes,
)
from dialectgen.review.lints.findings import Code, Finding

_BUDGET = 1000


def useless_patterns(dialect: Dialect) -> Iterator[Finding]:
    rivals: dict[tuple[Op, bool], list[Pattern]] = {}
    for pattern in dialect.patterns:
        record = pattern.definition.record
        earlier = rivals.setdefault((pattern.source.use.op, pattern.canonical), [])
        if reason := _why_impossible(pattern):
            message = "pattern {} can never match"
            yield Finding(Code.IMPOSSIBLE_PATTERN, record, message, reason=reason)
        elif winner := next((e for e in earlier if _shadows(e, pattern)), None):
            yield Finding(
                Code.SHADOWED_PATTERN,
                record,
                "pattern {} never applies, since an earlier one rewrites all that it matches",
                hint="define the more specific pattern first",
                notes=(Note("the earlier one is here", winner.definition.span),),
            )
        else:
            earlier.append(pattern)


def _why_impossible(pattern: Pattern) -> str | None:
    same = dict(pattern.same)
    kinds: dict[Var | AttributeValue, Op | None] = {}
    for node in matched_nodes(pattern.source):
        if isinstance(node, Capture):
            continue
        value = same.get(node.variable, node.variable)
        kind = node.use.op if isinstance(node, MatchedOp) else None
        if kinds.setdefault(value, kind) is not kind:
            return "one name stands for values of two kinds"
        _, *inside = matched_nodes(node)
        if value in (same.get(each.variable, each.variable) for each in inside):
            return "an op would be its own operand"
    if _never(pattern, all_of(())):
        return "no valid ops satisfy its constraints"
    return None


def _never(pattern: Pattern, formula: Formula) -> bool:
    """Whether `formula` is false wherever `pattern` matches."""
    tested = {*variables_in(formula), *variables_in(pattern.matches)}
    domains = (
        operand.attribute.domain(variable)
        for variable, operand in pattern.variables.items()
        if operand.attribute and variable in tested
    )
    whole = all_of((formula, pattern.matches, *domains))
    return Search(whole, {}, budget=_BUDGET).is_impossible()


def _shadows(earlier: Pattern, later: Pattern) -> bool:
    places: dict[Var, Var] = {}
    if not _covers(earlier.source, later.source, places):
        return False
    same = dict(later.same)

    def value(written: Var | AttributeValue) -> Var | AttributeValue:
        """What `later` calls this part of `earlier`."""
        found = places[written] if isinstance(written, Var) else written
        while isinstance(found, Var) and found in same:
            found = same[found]
        return found

    used_once = {same.get(variable, variable) for variable in later.one_use}
    if any(repr(value(one)) != repr(value(other)) for one, other in earlier.same):
        return False
    if not used_once.issuperset(map(value, earlier.one_use)):
        return False
    renamed = _renaming(places, "earlier")
    refusals = _Refusals(earlier).ways
    return all(_never(later, substitute_in(way, renamed)) for way in refusals)


def _covers(general: Matched, specific: Matched, places: dict[Var, Var]) -> bool:
    """Compares shapes, and notes which variable of `specific` each of `general` is."""
    places[general.variable] = specific.variable
    match general, specific:
        case Capture(), _:
            return True
        case MatchedConstant(_, number), MatchedConstant(_, other):
            places[number] = other
            return True
        case MatchedOp(_, use, ours), MatchedOp(_, other_use, theirs):
            pairs = zip(ours, theirs, strict=True)
            return use.op is other_use.op and all(_covers(*p, places) for p in pairs)
    return False


def _renaming(given: Mapping[Var, Term], prefix: str) -> Callable[[Var], Term]:
    return lambda variable: given.get(variable, Var(f"%{prefix}:{variable.name}"))


class _Refusals:
    """The `ways` in which a pattern leaves ops of its shape alone.

    Besides its own checks, a builder may refuse the replacement, or its type may differ.
    """

    def __init__(self, pattern: Pattern) -> None:
        self.ways: list[Formula] = []
        self._passed: list[Formula] = []
        self._numbers = count()
        self._run(pattern.steps, lambda variable: variable)
        types = [self._type_of(each) for each in pattern.replacement]
        if types:
            whole = types[0] if len(types) == 1 else struct(*types)
            self._refuse(Not(Equal(whole, pattern.source.variable)))

    def _refuse(self, formula: Formula) -> None:
        self.ways.append(all_of((*self._passed, formula)))

    def _run(self, steps: Sequence[Step], renamed: Callable[[Var], Term]) -> None:
        for step in steps:
            self._refuse(substitute_in(fails([step]), renamed))
            self._passed.append(substitute_in(passes([step]), renamed))

    def _type_of(self, node: Built) -> Term:
        if isinstance(node, Known):
            return node.term
        if isinstance(node, NewConstant):
            self._refuse(Not(OfFamily(node.type, INTEGER)))
            return node.type
        if not isinstance(node, NewOp):
            return Var(f"%text{next(self._numbers)}")
        op, inputs = node.use.op, [self._type_of(each) for each in node.operands]
        for value in node.rest:
            self._type_of(value)
        for operand, term in zip(op.fixed_operands, inputs, strict=True):
            if operand.attribute:
                self._refuse(negation(operand.attribute.domain(term)))
        given = inputs if node.result_type is None else [node.result_type, *inputs]
        arguments = dict(zip(op.plan.inputs, given, strict=True))
        renamed = _renaming(arguments, f"new{next(self._numbers)}")
        self._run(op.plan.steps, renamed)
        return substitute(op.plan.result, renamed)

"""Patterns that can never apply. Only what the solver proves is reported."""

from collections.abc import Callable, Hashable, Iterator, Sequence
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
from dialectgen.model.constraints.plans import Require, Step, fails, passes
from dialectgen.model.constraints.solver import Search
from dialectgen.model.constraints.terms import INTEGER, Term, Var, struct, substitute
from dialectgen.model.dialect import Dialect, Op, Role
from dialectgen.model.patterns.nodes import (
    Built,
    Capture,
    Known,
    Matched,
    MatchedConstant,
    MatchedLiteral,
    MatchedOp,
    NewConstant,
    NewOp,
    Pattern,
    matched_nodes,
)
from dialectgen.model.patterns.typecheck import renaming
from dialectgen.review.lints.findings import Code, Finding
from dialectgen.review.lints.pattern_cycles import cyclic_patterns

_BUDGET = 1000
_MOST_RIVALS = 16


class _Rivals:
    """The patterns so far for one op, by the ops and numbers that each names.

    One can shadow another only if the other names all that it does.
    """

    def __init__(self) -> None:
        self._by_feature: dict[Hashable, list[tuple[Pattern, set[Hashable]]]] = {}

    def add(self, pattern: Pattern) -> None:
        features = _features(pattern)
        rarest = min(features, key=lambda each: len(self._by_feature.get(each, ())))
        self._by_feature.setdefault(rarest, []).append((pattern, set(features)))

    def of(self, pattern: Pattern) -> list[Pattern]:
        """Of very many that are alike, the first and the last."""
        features, half = _features(pattern), _MOST_RIVALS // 2
        groups = (self._by_feature.get(each, []) for each in features)
        ends = (g if len(g) <= _MOST_RIVALS else g[:half] + g[-half:] for g in groups)
        return [each for end in ends for each, its in end if its.issubset(features)]


def _features(pattern: Pattern) -> list[Hashable]:
    found: list[Hashable] = [text for _, text in pattern.same if isinstance(text, str)]
    for step in pattern.steps:
        match step:
            case Require(Equal(Var(), int(number))):
                found.append(number)
    for node in reversed(list(matched_nodes(pattern.source))):
        if isinstance(node, MatchedOp | MatchedLiteral):
            found.append(node.use.op if isinstance(node, MatchedOp) else node.value)
    return list(dict.fromkeys(found))


def useless_patterns(dialect: Dialect) -> Iterator[Finding]:
    rivals: dict[tuple[Op, bool], _Rivals] = {}
    for pattern in dialect.patterns:
        record = pattern.definition.record
        earlier = rivals.setdefault(
            (pattern.source.use.op, pattern.canonical), _Rivals()
        )
        if reason := _why_impossible(pattern):
            message = "pattern {} can never match"
            yield Finding(Code.IMPOSSIBLE_PATTERN, record, message, reason=reason)
        elif winner := next(
            (e for e in earlier.of(pattern) if _shadows(e, pattern)), None
        ):
            yield Finding(
                Code.SHADOWED_PATTERN,
                record,
                "pattern {} never applies, since an earlier one rewrites all that it matches",
                hint="define the more specific pattern first",
                notes=(Note("the earlier one is here", winner.definition.span),),
            )
        else:
            earlier.add(pattern)
    yield from cyclic_patterns(dialect)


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
    renamed = renaming(places, "earlier")
    refusals = _Refusals(earlier).ways
    return all(_never(later, substitute_in(way, renamed)) for way in refusals)


def _covers(general: Matched, specific: Matched, places: dict[Var, Var]) -> bool:
    """Compares shapes, and notes which variable of `specific` each of `general` is."""
    places[general.variable] = specific.variable
    match general, specific:
        case Capture(), _:
            return True
        case MatchedConstant(_, number, is_splat), MatchedConstant(
            _, other, needs_splat
        ):
            places[number] = other
            return is_splat or not needs_splat
        case MatchedLiteral(_, value), MatchedLiteral(_, other_value):
            return value == other_value
        case MatchedOp(_, use, ours, commutes), MatchedOp(_, other_use, theirs):
            if use.op is not other_use.op or not set(use.flags) <= set(other_use.flags):
                return False
            at = int(bool(ours) and use.op.operands[0].role is not Role.VALUE)
            swapped = (*theirs[:at], *theirs[at : at + 2][::-1], *theirs[at + 2 :])
            return any(
                all(_covers(*pair, places) for pair in zip(ours, order, strict=True))
                for order in [theirs, swapped][: 1 + commutes]
            )
    return False


class _Refusals:
    """The `ways` in which a pattern leaves ops of its shape alone.

    Besides its own checks, a builder may refuse the replacement, or its type may differ.
    """

    def __init__(self, pattern: Pattern) -> None:
        self.ways: list[Formula] = []
        self._passed: list[Formula] = []
        self._numbers = count()
        self._run(pattern.steps, lambda variable: variable)
        unchecked = () if pattern.is_typed else pattern.replacement
        types = [self._type_of(each) for each in unchecked]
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
        renamed = renaming(arguments, f"new{next(self._numbers)}")
        self._run(op.plan.steps, renamed)
        return substitute(op.plan.result, renamed)

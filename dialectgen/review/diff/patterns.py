"""Changes to declarative patterns, which are compared by form and not by effect."""

from collections.abc import Hashable, Iterator, Mapping

from dialectgen.model.constraints.formulas import All, Equal
from dialectgen.model.constraints.plans import passes
from dialectgen.model.constraints.terms import Term, Var
from dialectgen.model.dialect import Dialect
from dialectgen.model.patterns.nodes import (
    Built,
    Matched,
    MatchedConstant,
    MatchedLiteral,
    MatchedOp,
    NewFloat,
    NewLiteral,
    NewOp,
    OpUse,
    Pattern,
    Reused,
    Text,
    built_nodes,
    matched_nodes,
    terms_in,
)
from dialectgen.review.diff.changes import Change, Kind, about
from dialectgen.review.diff.implication import nameless
from dialectgen.review.diff.matching import compare_all, match, python_name, renamed

_OTHER_IR = "Rewriting gives other IR than before."
_ADDED = Change(Kind.OPTIMISER, "added", _OTHER_IR)
_REMOVED = Change(Kind.OPTIMISER, "removed", _OTHER_IR)
_FUNCTION_GONE = Change(
    Kind.PYTHON, "function removed", "Code that names it fails.", in_old=True
)


def pattern_changes(
    old: Dialect, new: Dialect, new_names: Mapping[str, str]
) -> Iterator[Change]:
    """An op's new name is no change to the patterns that use it."""
    names = dict.fromkeys(old.patterns, new_names)
    forms = {p: form(p, names.get(p, {})) for p in (*old.patterns, *new.patterns)}

    def ops(pattern: Pattern) -> Hashable:
        return tuple(op_name(use, names.get(pattern, {})) for use in pattern.uses)

    def compare(before: Pattern, after: Pattern) -> Iterator[Change]:
        return _compare(before, after, is_changed=forms[before] != forms[after])

    matches = match(old.patterns, new.patterns, _public_name, forms.get, ops)
    yield from compare_all("pattern", matches, _title, _REMOVED, compare, _ADDED)
    for gone in filter(_public_name, matches.removed):
        yield from about(
            "pattern", _title(gone), gone.definition.span, [_FUNCTION_GONE]
        )
    ranks = {pattern: rank for rank, pattern in enumerate(new.patterns)}
    latest: dict[str, int] = {}
    for _, pattern in matches.pairs:
        root = pattern.source.use.op.name
        if latest.get(root, -1) > ranks[pattern]:
            change = Change(Kind.OPTIMISER, "tried earlier than before", _OTHER_IR)
            yield from about(
                "pattern", _title(pattern), pattern.definition.span, [change]
            )
        latest[root] = max(latest.get(root, -1), ranks[pattern])


def _public_name(pattern: Pattern) -> str | None:
    name = python_name(pattern)
    return None if name.startswith("_") else name


def _title(pattern: Pattern) -> str:
    return _public_name(pattern) or f"({pattern.source.use.op.name} ...)"


def _compare(old: Pattern, new: Pattern, *, is_changed: bool) -> Iterator[Change]:
    if _public_name(old):
        yield from renamed("function", python_name(old), python_name(new))
    if is_changed:
        yield Change(Kind.OPTIMISER, "changed", _OTHER_IR)
    if old.canonical != new.canonical:
        message = f"{'now' if new.canonical else 'no longer'} applied by `canonicalize`"
        yield Change(Kind.OPTIMISER, message, _OTHER_IR)


def op_name(use: OpUse, new_names: Mapping[str, str]) -> str:
    return new_names.get(use.op.name, use.op.name)


def form(pattern: Pattern, new_names: Mapping[str, str]) -> Hashable:
    """Equal for patterns that differ only in the names of their variables."""
    matched = list(matched_nodes(pattern.source))
    built = [node for each in pattern.replacement for node in built_nodes(each)]
    shape = tuple(_matched_label(node, new_names) for node in matched)
    labels = tuple(_label(node, new_names) for node in built)
    terms: list[Term] = [node.variable for node in matched]
    terms += [node.number for node in matched if isinstance(node, MatchedConstant)]
    terms += [term for node in built for term in _terms(node)]
    terms += [each for pair in pattern.same for each in pair if isinstance(each, Var)]
    terms += [*pattern.one_use, pattern.instead or 0]
    texts = tuple(
        None if isinstance(text, Var) else repr(text) for _, text in pattern.same
    )
    # One formula, so that a variable gets one number wherever it is.
    whole = All((*(Equal(term, term) for term in terms), passes(pattern.steps)))
    places = {n.name: at for at, n in enumerate(built) if isinstance(n, NewOp)}
    reused = tuple(places[n.name] for n in built if isinstance(n, Reused))
    return shape, labels, reused, texts, nameless(whole)


def _terms(node: Built) -> tuple[Term, ...]:
    if isinstance(node, NewFloat):
        return node.type, node.attribute
    return (
        (node.result_type or 0,) if isinstance(node, NewOp) else tuple(terms_in(node))
    )


def _matched_label(node: Matched, new_names: Mapping[str, str]) -> Hashable:
    match node:
        case MatchedOp(_, use, _, commutes):
            return op_name(use, new_names), frozenset(use.flags), commutes
        case MatchedConstant(_, _, detail) | MatchedLiteral(_, detail):
            return type(node).__name__, detail
    return None


def _label(node: Built, new_names: Mapping[str, str]) -> Hashable:
    if isinstance(node, NewOp):
        return op_name(node.use, new_names), frozenset(node.use.flags), len(node.rest)
    return (
        repr(node.value) if isinstance(node, Text | NewLiteral) else type(node).__name__
    )

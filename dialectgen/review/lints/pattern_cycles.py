"""Patterns that undo each other or themselves, found by running them on their own sources.

The values are symbolic. A cycle is reported once the solver has types and numbers for it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from dialectgen.diagnostics import Note
from dialectgen.model.constraints.formulas import Equal, Formula, all_of, substitute_in
from dialectgen.model.constraints.plans import passes
from dialectgen.model.constraints.solver import Search
from dialectgen.model.constraints.terms import Term, Var, substitute
from dialectgen.model.dialect import Dialect, Role
from dialectgen.model.patterns.nodes import (
    Built,
    Known,
    Matched,
    MatchedConstant,
    MatchedLiteral,
    MatchedOp,
    NewConstant,
    NewLiteral,
    NewOp,
    Pattern,
    Text,
    matched_nodes,
)
from dialectgen.model.patterns.typecheck import renaming
from dialectgen.review.lints.findings import Code, Finding

_LONGEST_CYCLE = 3
_TRIES_FOR_EACH = 2000
_QUERIES_FOR_EACH = 8


class _Tree(NamedTuple):
    """A value or an attribute. Two are one if their labels, terms and operands are."""

    label: object
    """An op's name and flags, a variable, a text, "constant" or "number"."""
    term: Term
    """A value's type, or the number."""
    operands: tuple[_Tree, ...] = ()


_Bindings = dict[Var, _Tree]


def cyclic_patterns(dialect: Dialect) -> Iterator[Finding]:
    patterns = [p for p in dialect.patterns if p.canonical and len(p.replacement) == 1]
    by_root: dict[str, list[Pattern]] = {}
    for pattern in patterns:
        by_root.setdefault(pattern.source.use.op.name, []).append(pattern)
    blamed: set[Pattern] = set()
    for pattern in patterns:
        cycle = None if pattern in blamed else _Run(by_root).cycle_from(pattern)
        if cycle and blamed.isdisjoint(cycle):
            blamed.update(cycle)
            first, *others = dict.fromkeys(cycle)
            undone = (
                "and others undo each other" if others else "applies to its own result"
            )
            yield Finding(
                Code.CYCLIC_PATTERN,
                first.definition.record,
                f"pattern {{}} {undone}, so `canonicalize` would never finish",
                hint="constrain it, or set `let canonical = 0`",
                notes=tuple(
                    Note("then this applies", p.definition.span) for p in others
                ),
            )


class _Run:
    def __init__(self, by_root: dict[str, list[Pattern]]) -> None:
        self._by_root = by_root
        self._numbers = count()
        self._tries, self._queries = _TRIES_FOR_EACH, _QUERIES_FOR_EACH

    def cycle_from(self, pattern: Pattern) -> Sequence[Pattern] | None:
        start = _instance(pattern.source, pattern, {})
        return self._after(pattern, [start], [], [pattern.matches])

    def _after(
        self,
        pattern: Pattern,
        trees: list[_Tree],
        applied: list[Pattern],
        said: list[Formula],
    ) -> Sequence[Pattern] | None:
        """Goes on from applying `pattern` to the last of `trees`."""
        self._tries -= 1
        applied = [*applied, pattern]
        for new, needs in self._rewritten(pattern, trees[-1]):
            for part in _subtrees(new):
                known = [*said, *needs]
                for index, earlier in enumerate(trees):
                    if self._can_be(_equalities(part, earlier), known):
                        return applied[index:]
                for other in self._candidates(part, len(applied)):
                    if cycle := self._after(other, [*trees, part], applied, known):
                        return cycle
        return None

    def _candidates(self, tree: _Tree, depth: int) -> Iterator[Pattern]:
        if depth < _LONGEST_CYCLE and isinstance(tree.label, tuple):
            for pattern in self._by_root.get(tree.label[0], ()):
                if self._tries <= 0 or self._queries <= 0:
                    return
                yield pattern

    def _can_be(self, equalities: list[Formula] | None, known: list[Formula]) -> bool:
        if equalities is None or self._queries <= 0:
            return False
        self._queries -= 1
        found = Search(all_of((*equalities, *known)), {}, budget=300)
        return next(iter(found), None) is not None

    def _rewritten(
        self, pattern: Pattern, tree: _Tree
    ) -> Iterator[tuple[_Tree, list[Formula]]]:
        for bound in _bindings(pattern.source, tree):
            needs = _sameness(pattern, bound)
            if needs is None:
                continue
            terms = {variable: each.term for variable, each in bound.items()}
            renamed = renaming(terms, f"run{next(self._numbers)}")
            conditions = all_of((passes(pattern.steps), pattern.matches))
            new = self._built(pattern.replacement[0], bound, renamed)
            yield (
                new,
                [
                    *needs,
                    Equal(new.term, tree.term),
                    substitute_in(conditions, renamed),
                ],
            )

    def _built(
        self, node: Built, bound: _Bindings, renamed: Callable[[Var], Term]
    ) -> _Tree:
        match node:
            case Known(Var() as variable) if variable in bound:
                return bound[variable]
            case Known(term):
                return _Tree("number", substitute(term, renamed))
            case NewConstant(type_, number):
                return _constant(*(substitute(t, renamed) for t in (type_, number)))
            case NewLiteral(type_, value):
                return _constant(substitute(type_, renamed), value)
            case Text(value):
                return _text(value)
        unknown = Var(f"%built{next(self._numbers)}")
        if not isinstance(node, NewOp):
            return _Tree(unknown.name, unknown)
        type_ = substitute(node.type or node.result_type or unknown, renamed)
        operands = (
            self._built(n, bound, renamed) for n in (*node.operands, *node.rest)
        )
        return _Tree(
            (node.use.op.name, frozenset(node.use.flags)), type_, tuple(operands)
        )


def _text(value: object) -> _Tree:
    return _Tree(repr(value), len(value) if isinstance(value, tuple) else 0)


def _constant(type_: Term, value: Term | str) -> _Tree:
    held = _text(value) if isinstance(value, str) else _Tree("number", value)
    return _Tree("constant", type_, (held,))


def _instance(node: Matched, pattern: Pattern, made: _Bindings) -> _Tree:
    """The most general thing that `node` matches."""
    variable = node.variable
    first = dict(pattern.same).get(variable, variable)
    if not isinstance(first, Var):
        return _text(first)
    if isinstance(node, MatchedOp):
        operands = tuple(_instance(each, pattern, made) for each in node.operands)
        tree = _Tree((node.use.op.name, frozenset(node.use.flags)), variable, operands)
    elif isinstance(node, MatchedConstant):
        tree = _constant(variable, node.number)
    elif isinstance(node, MatchedLiteral):
        tree = _constant(variable, node.value)
    else:
        operand = pattern.variables[variable]
        is_term = (
            operand.role in (Role.TYPE, Role.ATTRIBUTE) and not operand.sort.is_opaque
        )
        tree = _Tree("number" if is_term else first, variable)
    return made.setdefault(first, tree)


def _subtrees(tree: _Tree) -> Iterator[_Tree]:
    """The ops in it, from the outside in."""
    if isinstance(tree.label, tuple):
        yield tree
        for operand in tree.operands:
            yield from _subtrees(operand)


def _bindings(node: Matched, tree: _Tree) -> Iterator[_Bindings]:
    """Each way in which `node` has the shape of `tree`."""
    own = {node.variable: tree}
    if isinstance(node, MatchedOp):
        label, operands = tree.label, tree.operands
        if not isinstance(label, tuple) or label[0] != node.use.op.name:
            return
        if label[1].issuperset(node.use.flags) and len(operands) == len(node.operands):
            yield from _all_bindings(node.operands, operands, own)
            if node.commutes:
                at = int(node.use.op.operands[0].role is not Role.VALUE)
                swapped = (
                    *operands[:at],
                    operands[at + 1],
                    operands[at],
                    *operands[at + 2 :],
                )
                yield from _all_bindings(node.operands, swapped, own)
    elif isinstance(node, MatchedConstant):
        if tree.label == "constant" and tree.operands[0].label == "number":
            yield own | {node.number: tree.operands[0]}
    elif (
        not isinstance(node, MatchedLiteral)
        or _equalities(tree, _constant(tree.term, node.value)) is not None
    ):
        yield own


def _all_bindings(
    nodes: Sequence[Matched], trees: Sequence[_Tree], bound: _Bindings
) -> Iterator[_Bindings]:
    found = [bound]
    for node, tree in zip(nodes, trees, strict=True):
        found = [one | other for one in found for other in _bindings(node, tree)][:4]
    return iter(found)


def _sameness(pattern: Pattern, bound: _Bindings) -> list[Formula] | None:
    pairs = [
        (bound[again], bound[first] if isinstance(first, Var) else _text(first))
        for again, first in pattern.same
    ]
    for node in matched_nodes(pattern.source):
        if isinstance(node, MatchedLiteral):
            tree = bound[node.variable]
            pairs.append((tree, _constant(tree.term, node.value)))
    return _all_equalities(pairs)


def _equalities(one: _Tree, other: _Tree) -> list[Formula] | None:
    """What makes the two one; None if nothing can."""
    if one.label != other.label or len(one.operands) != len(other.operands):
        return None
    if (
        isinstance(one.term, int)
        and isinstance(other.term, int)
        and one.term != other.term
    ):
        return None
    inner = _all_equalities(list(zip(one.operands, other.operands, strict=True)))
    return None if inner is None else [Equal(one.term, other.term), *inner]


def _all_equalities(pairs: Sequence[tuple[_Tree, _Tree]]) -> list[Formula] | None:
    needs: list[Formula] = []
    for pair in pairs:
        if (found := _equalities(*pair)) is None:
            return None
        needs += found
    return needs

"""What comparisons between numbers imply."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from dialectgen.model.constraints.formulas import OPPOSITES, Compare, Formula
from dialectgen.model.constraints.terms import Term

_UNBOUNDED = float("inf")


def ranges(checks: Iterable[Formula]) -> Mapping[Term, tuple[float, float]] | None:
    """The least and the most that each compared term can be; None on a contradiction.

    Every comparison bounds a difference, with constants measured from zero, so this is
    a shortest-path problem.
    """
    return _ranges(*[each for each in checks if isinstance(each, Compare)])


@lru_cache(maxsize=1024)
def _ranges(*checks: Compare) -> Mapping[Term, tuple[float, float]] | None:
    edges = [_difference(check) for check in checks if check.relation in OPPOSITES]
    if _distances(edges, {term: 0 for edge in edges for term in edge[:2]}) is None:
        return None
    above = _distances(edges, {0: 0}) or {}
    below = _distances([(b, a, most) for a, b, most in edges], {0: 0}) or {}
    return {
        term: (-below.get(term, _UNBOUNDED), above.get(term, _UNBOUNDED))
        for edge in edges
        for term in edge[:2]
        if term != 0
    }


def _difference(compare: Compare) -> tuple[Term, Term, int]:
    """`(a, b, most)`, which says that `b - a` is at most `most`."""
    small, large = compare.left, compare.right
    if compare.relation in (">", ">="):
        small, large = large, small
    most = -1 if compare.relation in ("<", ">") else 0
    if isinstance(small, int):
        small, most = 0, most - small
    if isinstance(large, int):
        large, most = 0, most + large
    return large, small, most


def _distances(
    edges: list[tuple[Term, Term, int]], known: dict[Term, int]
) -> dict[Term, int] | None:
    """Bellman-Ford from the terms in `known`; None if there is a negative cycle."""
    for _ in range(len(edges) + 1):
        changed = False
        for start, end, length in edges:
            if start in known and known[start] + length < known.get(end, _UNBOUNDED):
                known[end], changed = known[start] + length, True
        if not changed:
            return known
    return None

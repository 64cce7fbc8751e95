"""A unified diff in close to linear time. `difflib` alone is quadratic in generated code."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher

_MOST_PAIRS = 40_000


def unified_diff(old: Sequence[str], new: Sequence[str], name: str) -> Iterator[str]:
    """The lines have no line ends."""
    for number, hunk in enumerate(_Anchored(old, new).get_grouped_opcodes()):
        if number == 0:
            yield from (f"--- {name}", f"+++ {name}")
        (_, a, _, b, _), (_, _, a_end, _, b_end) = hunk[0], hunk[-1]
        yield f"@@ -{a + (a < a_end)},{a_end - a} +{b + (b < b_end)},{b_end - b} @@"
        for kind, a, a_end, b, b_end in hunk:
            yield from (f"{' ' if kind == 'equal' else '-'}{x}" for x in old[a:a_end])
            if kind != "equal":
                yield from (f"+{line}" for line in new[b:b_end])


class _Anchored(SequenceMatcher[str]):
    """Pairs the lines that are unique in both, and leaves `difflib` the gaps between."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        old, new, blocks = self._old, self._new, [Match(0, 0, 0)]
        a = b = 0
        for a_end, b_end in [*_anchors(old, new), (len(old), len(new))]:
            for i, j, size in _blocks(old[a:a_end], new[b:b_end]):
                last = blocks[-1]
                if (last.a + last.size, last.b + last.size) == (a + i, b + j):
                    blocks[-1] = last._replace(size=last.size + size)
                elif size:
                    blocks.append(Match(a + i, b + j, size))
            a, b = a_end, b_end
        return [*blocks, Match(len(old), len(new), 0)]


def _blocks(old: Sequence[str], new: Sequence[str]) -> list[Match]:
    if old == new:
        return [Match(0, 0, len(old))]
    if len(old) * len(new) <= _MOST_PAIRS:
        return SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    pairs = enumerate(zip(old, new, strict=False))
    return [Match(i, i, 1) for i, (before, after) in pairs if before == after]


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The longest run of such lines that keeps its order, by patience sorting."""
    in_old, in_new = Counter(old), Counter(new)
    places = {x: j for j, x in enumerate(new) if in_old[x] == in_new[x] == 1}
    tops: list[tuple[int, int]] = []
    before: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in ((i, places[x]) for i, x in enumerate(old) if x in places):
        pile = bisect_left(tops, pair[1], key=lambda top: top[1])
        before[pair] = tops[pile - 1] if pile else None
        tops[pile : pile + 1] = [pair]
    run = tops[-1:]
    while run and (earlier := before[run[-1]]):
        run.append(earlier)
    return run[::-1]

"""Words and their line starts to text."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from dialectgen.tablegen.syntax.formatter.layout import INDENT, WIDTH
from dialectgen.tablegen.syntax.formatter.words import CLOSERS, OPENERS, Word

_GAP = 2  # Between code and the comment that ends its line.


class _Line(NamedTuple):
    code: str
    remark: Sequence[str] = ()

    @property
    def end(self) -> int:
        return len(self.code.rpartition("\n")[2])


def printed(words: Sequence[Word], columns: Mapping[Word, int]) -> str:
    runs = groupby(_lines(words, columns), key=lambda line: bool(line.remark))
    return "".join(f"{text}\n" for _, run in runs for text in _aligned(list(run)))


def _lines(words: Sequence[Word], columns: Mapping[Word, int]) -> Iterator[_Line]:
    texts: list[str] = []
    previous = None
    for word in words:
        if word in columns:
            if previous:
                yield _Line("".join(texts), previous.remark)
            yield from _above(word, previous, columns[word])
            texts = [" " * columns[word]]
        elif word.follows_space:
            texts.append(" ")
        texts.append(word.text)
        previous = word


def _above(word: Word, previous: Word | None, column: int) -> Iterator[_Line]:
    """Blank lines are kept, one at a time, except at the edges of a file or a bracket."""
    is_inside = previous is not None and previous.mark not in OPENERS
    margin = " " * (column + INDENT * (word.mark in CLOSERS))
    for line in word.above:
        if line.follows_blank and is_inside:
            yield _Line("")
        yield _Line(line.text if line.is_fixed else margin + line.text)
        is_inside = True
    if word.follows_blank and is_inside and word.mark and word.mark not in CLOSERS:
        yield _Line("")


def _aligned(run: Sequence[_Line]) -> Iterator[str]:
    """The comments that end neighbouring lines share a column, where they fit in it."""
    shared = max(line.end for line in run) + _GAP
    for line in run:
        if not line.remark:
            yield line.code
            continue
        fits = shared + max(map(len, line.remark)) <= WIDTH
        column = shared if fits else line.end + _GAP
        yield line.code + " " * (column - line.end) + line.remark[0]
        yield from (" " * column + more for more in line.remark[1:])

"""Places in source text."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple


class Source:
    """A file's decoded text, with `\\n` line ends."""

    def __init__(self, path: str, text: str, included_at: "Span | None" = None) -> None:
        self.path = path
        self.text = text
        self.included_at = included_at

    def __repr__(self) -> str:
        return f"Source({self.path!r})"

    @cached_property
    def _line_starts(self) -> list[int]:
        lengths = (len(line) + 1 for line in self.text.split("\n"))
        return [0, *accumulate(lengths)]

    def line_at(self, offset: int) -> int:
        """The 1-based number of the line that holds `offset`."""
        return min(bisect_right(self._line_starts, offset), len(self._line_starts) - 1)

    def line_span(self, line: int) -> "Span":
        """The whole of a 1-based line, without its line end."""
        line = max(1, min(line, len(self._line_starts) - 1))
        return Span(self, self._line_starts[line - 1], self._line_starts[line] - 1)


class Span(NamedTuple):
    """The characters of `source` from `start` up to, but not including, `end`."""

    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.line_at(self.start)

    @property
    def column(self) -> int:
        return self.start - self.source.line_span(self.line).start + 1

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def __str__(self) -> str:
        return f"{self.source.path}:{self.line}:{self.column}"

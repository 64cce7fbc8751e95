"""Between offsets in a file and the protocol's lines and columns."""

import re
from bisect import bisect_left
from itertools import accumulate
from pathlib import Path

from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path
from pygls.workspace import PositionCodec

from dialectgen.diagnostics import Source, Span

# Python's `splitlines`, which pygls uses, also breaks at form feeds and the like.
_LINE = re.compile(r"([^\r\n]*)(?:\r\n|\r|\n|\Z)")


class Positions:
    """A column counts the units of the encoding that the client has chosen."""

    def __init__(self) -> None:
        self.codec = PositionCodec()
        self._uris: dict[Path, str] = {}

    def path(self, uri: str) -> Path:
        """A buffer with no file gets a name in the working folder."""
        name = to_fs_path(uri) if uri.startswith("file:") else None
        path = Path(name or re.sub(r"\W", "_", uri)).resolve()
        self._uris[path] = uri
        return path

    def uri(self, path: Path) -> str:
        return self._uris.get(path) or from_fs_path(str(path)) or path.as_uri()

    def offset(self, text: str, position: types.Position) -> int:
        for number, line in enumerate(_LINE.finditer(text)):
            if number == position.line:
                units = accumulate(map(self.codec.client_num_units, line[1]), initial=0)
                column = bisect_left(list(units), position.character)
                return line.start() + min(column, len(line[1]))
        return len(text)

    def position(self, source: Source, offset: int) -> types.Position:
        line = source.line_at(offset)
        before = source.text[source.line_span(line).start : offset]
        units = len(before) if before.isascii() else self.codec.client_num_units(before)
        return types.Position(line - 1, units)

    def range(self, span: Span) -> types.Range:
        source, start, end = span
        return types.Range(self.position(source, start), self.position(source, end))

    def location(self, span: Span) -> types.Location:
        uri = self.uri(Path(span.source.path).resolve())
        return types.Location(uri, self.range(span))

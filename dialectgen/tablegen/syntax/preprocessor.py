"""Block comments, and #define, #ifdef, #ifndef, #else and #endif."""

import re
from typing import NamedTuple

from dialectgen.diagnostics import Note, Source, Span
from dialectgen.diagnostics.messages import error

MACRO_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_DIRECTIVE = re.compile(r"#(ifdef|ifndef|else|endif|define)(?=[ \t\n]|/[/*]|\Z)")
_COMMENT_MARK = re.compile(r"/\*|\*/")
_BLANKS = re.compile(r"[ \t\n]*(?://[^\n]*[ \t\n]*)*")
_SPACES = re.compile(r"[ \t]*")
_CANDIDATE_LINE = re.compile(r"^[ \t]*(?=#|/\*)", re.MULTILINE)


def comment_end(source: Source, start: int) -> int:
    """Where the block comment that opens at `start` ends. Comments nest."""
    depth = 0
    for mark in _COMMENT_MARK.finditer(source.text, start):
        depth += 1 if mark[0] == "/*" else -1
        if depth == 0:
            return mark.end()
    raise error("this comment has no closing '*/'", Span(source, start, start + 2))


def skip_blanks(
    source: Source, position: int, blanks: re.Pattern[str] = _BLANKS
) -> int:
    """The next position that is neither blank nor in a comment."""
    while True:
        match = blanks.match(source.text, position)
        assert match is not None
        if not source.text.startswith("/*", match.end()):
            return match.end()
        position = comment_end(source, match.end())


class _Conditional(NamedTuple):
    span: Span
    is_taken: bool
    is_enabled: bool
    """It is taken, and so is everything around it."""


class Preprocessor:
    """The conditionals of one file. `macros` is shared by all files."""

    def __init__(self, source: Source, macros: set[str]) -> None:
        self._source = source
        self._macros = macros
        self._open: list[_Conditional] = []
        self._leading_comment_end = -1

    def saw_comment(self, start: int, end: int) -> None:
        if self._starts_line(start):
            self._leading_comment_end = end

    def directive(self, start: int) -> int | None:
        """Obeys a directive at `start`, if there is one, and says where to go on."""
        text = self._source.text
        match = _DIRECTIVE.match(text, start)
        if not match or not self._starts_line(start):
            return None
        position = self._obey(match)
        while not self._is_enabled():
            line = _CANDIDATE_LINE.search(text, position)
            if line is None:
                return len(text)
            position = skip_blanks(self._source, line.end(), _SPACES)
            match = _DIRECTIVE.match(text, position)
            if match and match[1] != "define":
                position = self._obey(match)
            else:
                position += 1
        return position

    def finish(self) -> None:
        if self._open:
            opened = self._open[-1].span
            end = len(self._source.text)
            raise error(
                "the file ends without an #endif",
                Span(self._source, end, end),
                notes=[Note(f"to match this {opened.text}", opened)],
            )

    def _starts_line(self, position: int) -> bool:
        text = self._source.text
        while position and text[position - 1] in " \t":
            position -= 1
        return position in (0, self._leading_comment_end) or text[position - 1] == "\n"

    def _is_enabled(self) -> bool:
        return not self._open or self._open[-1].is_enabled

    def _push(self, span: Span, *, is_taken: bool) -> None:
        self._open.append(_Conditional(span, is_taken, is_taken and self._is_enabled()))

    def _obey(self, directive: re.Match[str]) -> int:
        word, span = directive[1], Span(self._source, *directive.span())
        if word in ("else", "endif"):
            if not self._open:
                raise error(f"#{word} without #ifdef or #ifndef", span)
            closed = self._open.pop()
            if word == "else":
                if closed.span.text == "#else":
                    first = Note("the first is here", closed.span)
                    raise error("a second #else", span, notes=[first])
                self._push(span, is_taken=not closed.is_taken)
            return self._line_end(word, span.end)
        spaces = _SPACES.match(self._source.text, span.end)
        name = spaces and MACRO_NAME.match(self._source.text, spaces.end())
        if not name:
            raise error(f"expected a macro name after #{word}", span)
        if word != "define":
            self._push(span, is_taken=(name[0] in self._macros) == (word == "ifdef"))
        else:
            self._macros.add(name[0])
        return self._line_end(word, name.end())

    def _line_end(self, word: str, position: int) -> int:
        text = self._source.text
        position = skip_blanks(self._source, position, _SPACES)
        if position < len(text) and not text.startswith(("\n", "//"), position):
            hint = "a macro has no value; use defvar" if word == "define" else None
            span = Span(self._source, position, position + 1)
            raise error(f"only a comment may follow #{word}", span, hint=hint)
        return position

"""Decides which words start a line, and in which column."""

from collections.abc import Sequence

from dialectgen.tablegen import limits
from dialectgen.tablegen.syntax.formatter.layout import INDENT, WIDTH, Phrase, Room
from dialectgen.tablegen.syntax.formatter.phrases import (
    Nest,
    Part,
    first_word,
    nested,
    statement_phrase,
)
from dialectgen.tablegen.syntax.formatter.words import Word

_WITH_BODY = ("class", "def", "multiclass", "defset")
_HEAD_ENDS = {"foreach": "in", "let": "in", "if": "then"}


def line_starts(words: Sequence[Word]) -> dict[Word, int]:
    planner = _Planner()
    planner.statements(nested(words[:-1]), 0)
    return planner.columns | {words[-1]: 0}


def _find(parts: Sequence[Part], start: int, *marks: str) -> int:
    while first_word(parts[start]).mark not in marks:
        start += 1
    return start


class _Planner:
    """Its methods take where something starts in `parts`, and say where it has ended."""

    def __init__(self) -> None:
        self.columns: dict[Word, int] = {}
        self._depth = 0

    def statements(self, parts: Sequence[Part], margin: int) -> None:
        position = 0
        while position < len(parts):
            self.columns[first_word(parts[position])] = margin
            position = self._statement(parts, position, margin, margin)

    def _lay(self, phrase: Phrase, column: int, margin: int) -> None:
        self.columns.update(phrase.best(Room(column, margin, 0)).breaks)

    def _statement(
        self, parts: Sequence[Part], start: int, column: int, margin: int
    ) -> int:
        keyword = first_word(parts[start]).mark
        if keyword in _HEAD_ENDS:
            end = _find(parts, start, _HEAD_ENDS[keyword]) + 1
            body = parts[end]
            brace = body.opener if isinstance(body, Nest) else None
            self._lay(statement_phrase(parts[start:end], brace), column, margin)
            # By custom, what a bare `let` applies to is not indented.
            end = self._block(parts, end, margin, INDENT * (keyword != "let"))
            return self._else(parts, end, margin) if keyword == "if" else end
        end = _find(parts, start, ";", *(["{"] if keyword in _WITH_BODY else []))
        body = parts[end]
        if isinstance(body, Word):
            self._lay(statement_phrase(parts[start : end + 1]), column, margin)
            return end + 1
        head = statement_phrase(parts[start:end], body.opener)
        self._lay(head, column, margin)
        if keyword in ("class", "def"):
            self._record_body(body, column + head.width, margin)
            return end + 1
        return self._block(parts, end, margin, INDENT)

    def _block(self, parts: Sequence[Part], start: int, margin: int, step: int) -> int:
        self._depth += 1
        if self._depth > limits.NESTING.most:
            raise limits.NESTING.exceeded()
        body, end = parts[start], start + 1
        if isinstance(body, Nest):
            self.statements(body.inside, margin + INDENT)
            self._braces(body, margin)
        else:
            self.columns[body] = margin + step
            end = self._statement(parts, start, margin + step, margin + step)
        self._depth -= 1
        return end

    def _else(self, parts: Sequence[Part], start: int, margin: int) -> int:
        if start == len(parts) or (word := first_word(parts[start])).mark != "else":
            return start
        last = parts[start - 1]
        is_cuddled = isinstance(last, Nest) and self.columns.get(last.closer) == margin
        if word.starts_line or not is_cuddled:
            self.columns[word] = margin
        following = first_word(parts[start + 1])
        if following.mark == "if" and not following.starts_line:
            column = margin + len("else " if word in self.columns else "} else ")
            return self._statement(parts, start + 1, column, margin)
        return self._block(parts, start + 1, margin, INDENT)

    def _record_body(self, body: Nest, column: int, margin: int) -> None:
        fields, start = [], 0
        while start < len(body.inside):
            end = _find(body.inside, start, ";") + 1
            fields.append(statement_phrase(body.inside[start:end]))
            start = end
        if len(fields) == 1 and body.opener.line == body.closer.line:
            is_apart = any(
                w.starts_line for w in (body.opener, fields[0].first, body.closer)
            )
            if column + fields[0].spaced + len(" }") <= WIDTH and not is_apart:
                return
        for field in fields:
            self.columns[field.first] = margin + INDENT
            self._lay(field, margin + INDENT, margin + INDENT)
        self._braces(body, margin)

    def _braces(self, body: Nest, margin: int) -> None:
        if body.opener.starts_line:
            self.columns[body.opener] = margin
        if body.inside or body.closer.starts_line:
            self.columns[body.closer] = margin
        body.closer.follows_space = False

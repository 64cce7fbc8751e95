"""A file as words: its tokens, each with the comments and directives that go with it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from dialectgen.diagnostics import Span
from dialectgen.tablegen.syntax.preprocessor import comment_end
from dialectgen.tablegen.syntax.single_file import SingleFile
from dialectgen.tablegen.syntax.tree import span_of

OPENERS = frozenset("([{<")
CLOSERS = frozenset(")]}>")
_INK = re.compile(r"[^ \t\n]")
_LINE_COMMENT = re.compile(r"[ \t]*//[^\n]*|")
_PLAIN_INCLUDE = re.compile(r'include[ \t\n]*(?=")')


class Piece(NamedTuple):
    """Anything but white space. `kind` is a terminal, comment, directive or include."""

    kind: str
    span: Span

    @property
    def text(self) -> str:
        text = self.span.text
        start = self.kind == "include" and _PLAIN_INCLUDE.match(text)
        return f"include {text[start.end() :]}" if start else text


class Line(NamedTuple):
    """A line with no token on it. A fixed one brings its own indentation."""

    text: str
    is_fixed: bool
    follows_blank: bool


@dataclass(slots=True, eq=False)
class Word:
    kind: str
    mark: str
    """The token alone."""
    text: str
    """The token, and any block comments that stand in the line with it."""
    line: int
    above: list[Line]
    follows_blank: bool
    starts_line: bool
    """What comes before it leaves no choice."""
    remark: list[str] = field(default_factory=list)
    """The comment that ends its line, and those that continue it below."""
    follows_space: bool = True


def pieces_of(file: SingleFile) -> Iterator[Piece]:
    """In order. The last is the end of the file."""
    source, text = file.source, file.source.text
    known = {token.start: Piece(token.type, span_of(token)) for token in file.tokens}
    known |= {span.start: Piece("directive", span) for span in file.directives}
    known |= {
        each.keyword.start: Piece("include", span_of(each)) for each in file.includes
    }
    position = 0
    while ink := _INK.search(text, position):
        start = ink.start()
        piece = known.get(start)
        if piece is None:
            rest = _LINE_COMMENT.match(text, start)
            end = rest.end() if rest and rest[0] else comment_end(source, start)
            piece = Piece("comment", Span(source, start, end))
        yield piece
        position = piece.span.end
    yield Piece("end", Span(source, len(text), len(text)))


def words_of(file: SingleFile) -> list[Word]:
    """The last is empty, and holds what follows the last token."""
    words: list[Word] = []
    rows: list[list[Piece]] = [[]]  # What stands between two tokens, line by line.
    blanks = [False]
    position, text = 0, file.source.text
    for piece in pieces_of(file):
        line_ends = text.count("\n", position, piece.span.start)
        after_include = bool(rows[-1]) and rows[-1][0].kind == "include"
        if (
            line_ends
            or position == 0
            or piece.kind in ("include", "end")
            or (after_include and piece.kind != "comment")
        ):
            rows.append([])
            blanks.append(line_ends > 1)
        position = piece.span.end
        if piece.kind in ("comment", "directive", "include"):
            rows[-1].append(piece)
        else:
            words.append(_word(piece, words[-1] if words else None, rows, blanks))
            rows, blanks = [[]], [False]
    return words


def _word(
    token: Piece, previous: Word | None, rows: list[list[Piece]], blanks: list[bool]
) -> Word:
    mark = text = token.span.text
    if rows[-1]:
        comments = _joined(rows[-1])
        if previous and len(rows) == 1 and (mark in CLOSERS or mark in (",", ";")):
            previous.text += f" {comments}"
        else:
            is_label = comments.endswith("=*/")  # As in `/*width=*/8`.
            text = f"{comments}{'' if is_label else ' '}{mark}"
    first_above = 1
    if previous and len(rows) > 1 and rows[0]:
        column = rows[0][0].span.column
        while first_above < len(rows) - 1 and not blanks[first_above]:
            row = rows[first_above]
            if not row or row[0].span.column != column or row[0].text[:2] != "//":
                break
            first_above += 1
        previous.remark = [_joined(row) for row in rows[:first_above]]
    between = zip(rows[first_above:-1], blanks[first_above:-1], strict=True)
    above = [_line(row, follows_blank=blank) for row, blank in between if row]
    is_apart = previous and (previous.remark or (blanks[-1] and previous.mark == ","))
    starts_line = bool(above or is_apart)
    return Word(token.kind, mark, text, token.span.line, above, blanks[-1], starts_line)


def _joined(row: list[Piece]) -> str:
    return row[0].span._replace(end=row[-1].span.end).text


def _line(row: list[Piece], *, follows_blank: bool) -> Line:
    first = row[0]
    if first.kind == "include":
        text = f"{first.text}  {_joined(row[1:])}" if row[1:] else first.text
        return Line(text, False, follows_blank)
    text = _joined(row)
    if "\n" in text or any(piece.kind == "directive" for piece in row):
        span = first.span
        margin = span._replace(start=span.start - span.column + 1, end=span.start).text
        return Line(margin + text, True, follows_blank)
    return Line(text, False, follows_blank)

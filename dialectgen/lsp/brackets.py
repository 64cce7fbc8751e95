"""The brackets that are open at a token."""

from collections.abc import Iterator
from typing import NamedTuple

from dialectgen.lsp.outline import CLOSER_OF, Outline
from dialectgen.tablegen.syntax.lexer import STATEMENT_KEYWORDS

_CLOSERS = frozenset(CLOSER_OF.values())


class Bracket(NamedTuple):
    at: int
    mark: str
    before: str
    """The text of the token before it, such as a class or an operator."""
    commas: int
    item: int
    """The index of the token that starts the item being written."""

    @property
    def is_dag(self) -> bool:
        return self.mark == "(" and self.before != ">" and self.before[:1] != "!"


def open_brackets(outline: Outline, last: int) -> list[Bracket]:
    """Those that are open after the token `last`, the innermost first."""
    found, commas = [], []
    for index in _leftwards(outline, last):
        text = outline.text(index)
        if text == ",":
            commas.append(index)
        elif text in CLOSER_OF:
            item = (commas[0] if commas else index) + 1
            found.append(
                Bracket(index, text, outline.text(index - 1), len(commas), item)
            )
            commas = []
    return found


def _leftwards(outline: Outline, index: int) -> Iterator[int]:
    """To the start of the statement or field, stepping over closed brackets."""
    brace = outline.scope_at(outline.tokens[index].start).brace if index >= 0 else None
    while index >= 0 and index != brace:
        text = outline.text(index)
        if text == ";" or text in STATEMENT_KEYWORDS:
            return
        if text in _CLOSERS:
            index = opener_of(outline, index)
        else:
            yield index
        index -= 1


def opener_of(outline: Outline, closer: int) -> int:
    """The bracket that `closer` matches, or -1."""
    depth = 0
    for index in range(closer, -1, -1):
        text = outline.text(index)
        depth += (text in _CLOSERS) - (text in CLOSER_OF)
        if depth == 0:
            return index
        if text == ";":
            break
    return -1


def assigned_name(outline: Outline, last: int) -> int | None:
    """The token before the `=` whose value has reached the token `last`."""
    for index in _leftwards(outline, last):
        if outline.text(index) == "=":
            return index - 1
        if outline.text(index) == "," or outline.text(index) in CLOSER_OF:
            break
    return None

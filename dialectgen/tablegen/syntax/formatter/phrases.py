"""Groups the words of a statement that is known to parse, and puts spaces between them."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from dialectgen.tablegen.syntax.formatter.layout import (
    Atom,
    Brackets,
    Packing,
    Pair,
    Phrase,
    Row,
    Run,
)
from dialectgen.tablegen.syntax.formatter.words import CLOSERS, OPENERS, Word

_VALUES = frozenset(("ID", "INTEGER", "BINARY", "QUOTED", "CODE_BLOCK"))
_VALUE_MARKS = CLOSERS | {"true", "false", "?"}


class Nest(NamedTuple):
    opener: Word
    inside: list["Part"]
    closer: Word


Part: TypeAlias = Word | Nest


def nested(words: Sequence[Word]) -> list[Part]:
    levels: list[list[Part]] = [[]]
    openers = []
    for word in words:
        if word.mark in OPENERS:
            openers.append(word)
            levels.append([])
        elif word.mark in CLOSERS:
            inside = levels.pop()
            levels[-1].append(Nest(openers.pop(), inside, word))
        else:
            levels[-1].append(word)
    return levels[0]


def first_word(part: Part) -> Word:
    return part if isinstance(part, Word) else part.opener


def _mark(part: Part) -> str:
    return first_word(part).mark


def _ends_value(part: Part) -> bool:
    return isinstance(part, Nest) or part.kind in _VALUES or part.mark in _VALUE_MARKS


def _is_joined(parts: Sequence[Part], index: int) -> bool:
    """Whether this part continues the one before it, with no space."""
    before, word = parts[index - 1], first_word(parts[index])
    following = first_word(parts[min(index + 1, len(parts) - 1)])
    if word.mark == "(":
        is_typed = _mark(before) == "<" and index > 1
        return _mark(parts[index - 2] if is_typed else before).startswith("!")
    if word.mark in ("[", "{") or (word.kind == "INTEGER" and word.mark[0] == "-"):
        return _ends_value(before) or _mark(before) == "..."
    if "-" in (word.mark, _mark(before)):  # Before a digit, it would become a sign.
        return not (following if word.mark == "-" else word).mark[0].isdigit()
    if word.mark == ":":
        return following.kind == "VARNAME"
    if word.kind == "VARNAME":
        return _mark(before) == ":"
    return word.mark in ("<", ",", ";", ".", "...") or _mark(before) in (".", "...")


def _space(parts: Sequence[Part]) -> None:
    for index in range(1, len(parts)):
        first_word(parts[index]).follows_space = not _is_joined(parts, index)


def _split(
    parts: Sequence[Part], between: Callable[[Part, Part], bool]
) -> list[Sequence[Part]]:
    cuts = [i for i, pair in enumerate(pairwise(parts), 1) if between(*pair)]
    return [parts[a:b] for a, b in pairwise((0, *cuts, len(parts))) if a < b]


def _at_commas(parts: Sequence[Part]) -> list[Sequence[Part]]:
    return _split(parts, lambda before, _: _mark(before) == ",")


def _run(phrases: Sequence[Phrase]) -> Phrase:
    return phrases[0] if len(phrases) == 1 else Run(phrases)


def _row(phrases: Sequence[Phrase], packing: Packing = Packing.ALL) -> Phrase:
    return phrases[0] if len(phrases) == 1 else Row(phrases, packing)


def _starts_operand(before: Part, part: Part) -> bool:
    word = first_word(part)
    if word.mark == "#":
        return word.kind != "TRAILING_PASTE"
    return word.kind == first_word(before).kind == "QUOTED"


def _value(parts: Sequence[Part], *, is_assigned: bool = False) -> Phrase:
    operands = _split(parts, _starts_operand)
    is_whole = is_assigned and len(operands) == 1
    return _row([_operand(each, is_assigned=is_whole) for each in operands])


def _operand(parts: Sequence[Part], *, is_assigned: bool) -> Phrase:
    phrases: list[Phrase] = []
    for index, part in enumerate(parts):
        if isinstance(part, Word):
            phrases.append(Atom(part))
        else:
            before = _mark(parts[index - 1]) if index else ""
            phrases.append(
                _brackets(part, before, is_assigned=is_assigned and not index)
            )
    return _run(phrases)


def _item(parts: Sequence[Part]) -> Phrase:
    """A value, perhaps after `name =` or the condition of a `!cond`."""
    for index, part in enumerate(parts[:-1], 1):
        is_clause = _mark(part) == ":" and first_word(parts[index]).kind != "VARNAME"
        if _mark(part) == "=" or is_clause:
            right = _value(parts[index:], is_assigned=not is_clause)
            # A dag or a list reads best when it opens on the line of its name.
            cost = 65 if right.first.mark in OPENERS else 8
            return Pair(_value(parts[:index]), right, cost)
    return _value(parts)


def _operator_length(dag: Sequence[Part]) -> int:
    for index, (before, part) in enumerate(pairwise(dag), 1):
        if first_word(before).kind == "VARNAME":
            return index
        word = first_word(part)
        goes_on = word.mark in ("#", ":") or _starts_operand(before, part)
        is_suffix = not word.follows_space and word.kind != "INTEGER"
        if _ends_value(before) and not (goes_on or is_suffix):
            word.follows_space = True
            return index
    return len(dag)


def _brackets(nest: Nest, before: str, *, is_assigned: bool) -> Phrase:
    opener, inside, closer = nest
    _space(inside)
    is_dag = opener.mark == "(" and before != "<" and not before.startswith("!")
    # `[{` would open a code block.
    closer.follows_space = bool(inside) and opener.mark + _mark(inside[0]) == "[{"
    if inside:
        first_word(inside[0]).follows_space = closer.follows_space
    head: list[Phrase] = [Atom(opener)]
    if is_dag:
        length = _operator_length(inside)
        head.append(_value(inside[:length]))
        inside = inside[length:]
    is_list = opener.mark in "[{" and (not before or before == "#")
    is_cond = before == "!cond"
    items = [_item(each) for each in _at_commas(inside)]
    if (
        is_dag and head[1].first.mark == "cond"
    ):  # Its arguments pair tests with outcomes.
        items = [_row(items[at : at + 2]) for at in range(0, len(items), 2)]
    return Brackets(
        _run(head),
        items,
        Atom(closer),
        Packing.SHORT if is_dag or is_list or is_cond else Packing.ALL,
        prefers_block=is_assigned and is_list,
        has_last_comma=(is_list or is_cond)
        and bool(inside)
        and _mark(inside[-1]) == ",",
    )


def statement_phrase(parts: Sequence[Part], brace: Word | None = None) -> Phrase:
    """A statement up to its `;`, `in` or `then`, and the `brace` that opens its body."""
    _space(parts)
    parts = [*parts, brace] if brace else parts
    keyword = parts[0]
    assert isinstance(keyword, Word)
    if keyword.mark in ("class", "def", "defm", "multiclass"):
        return _record(keyword, parts[1:])
    items = _at_commas(parts[1:])
    if len(items) > 1 or keyword.mark in ("if", "dump"):
        return Run([Atom(keyword), _row([_item(each) for each in items])])
    return _item(parts)


def _record(keyword: Word, parts: Sequence[Part]) -> Phrase:
    colon = next((i for i, part in enumerate(parts) if _mark(part) == ":"), len(parts))
    name = _run([Atom(keyword), *([_value(parts[:colon])] if colon else [])])
    if colon == len(parts):
        return name
    parents = _row(
        [_value(each) for each in _at_commas(parts[colon + 1 :])], Packing.SHORT
    )
    return Pair(
        name, Run([Atom(first_word(parts[colon])), parents]), -1 if colon else 65
    )

"""Finds the globals, blocks and instructions in IR text, however it is laid out.

The reader works on LLVM's own print of a module. This is how its results, and the
verifier's complaints, are traced back to what the user wrote.
"""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from dialectgen.diagnostics import Note, Source, Span
from dialectgen.ir.core.locations import debug_notes
from dialectgen.ir.core.opcodes import FLAGS, OPCODES, TAIL_MARKERS, TERMINATORS
from dialectgen.ir.core.spelling import name_of, unquoted

_TOKEN = re.compile(
    r'(;[^\n]*|/\*.*?(?:\*/|\Z))|[%@!$c]?"[^"]*":?|[-+\w.$\\]+:|[%@!#]?[-+\w.$\\]+|\S',
    re.DOTALL,
)
_DEFINITION = re.compile(r'\ndefine [^@\n]*(@"[^"\n]*"|@[-\w.$]+)')
_FIELD = re.compile(r'(\w+):\s*("[^"]*"|!?\d+)')
_OPENERS, _CLOSERS = frozenset("([{<"), frozenset(")]}>")
_HEADINGS = {"define", "declare", "attributes", "target", "module", "source_filename"}
_LOOKAHEAD = 32
_RANKS = {"global": 0, "constant": 0, "alias": 1, "ifunc": 2, "define": 3, "declare": 3}


class Statement(NamedTuple):
    """An instruction: its opcode, the name of its result or "", and its place."""

    opcode: str
    result: str
    span: Span


@dataclass
class Entity:
    """A global or a metadata node. A function's `span` is its heading."""

    span: Span
    statements: list[Statement] = field(default_factory=list)
    # Where each block starts: the index of its first statement, and its label.
    labels: dict[int, Span] = field(default_factory=dict)

    def block_span(self, number: int) -> Span | None:
        """A block's label, or its first instruction if it has none."""
        if number >= len(self._block_starts):
            return None
        start = self._block_starts[number]
        return self.labels.get(start) or self.statements[start].span

    @cached_property
    def _block_starts(self) -> list[int]:
        opcodes = ["ret", *(statement.opcode for statement in self.statements)]
        return [i for i, before in enumerate(opcodes[:-1]) if before in TERMINATORS]


def entity_key(token: str) -> str:
    """How `Outline.entities` knows `@a`, `@"a"`, `@0` or `!3`."""
    if token[0] == "!" or token[1:2].isdigit():
        return token
    name = name_of(token)
    return f'@"{name}"' if name[:1].isdigit() else f"@{name}"


class Outline:
    """The entities of some text, found on first use. Text that is not valid has fewer."""

    def __init__(self, source: Source) -> None:
        self.source = source

    @cached_property
    def entities(self) -> dict[str, Entity]:
        return dict(_Scanner(self.source).entities())

    def entity(self, key: str) -> Entity | None:
        """One entity. A function that is laid out as LLVM does it is scanned alone."""
        if place := self._definitions.get(key):
            found = dict(_Scanner(self.source, *place).entities()).get(key)
            if found and found.statements:
                return found
        return self.entities.get(key)

    @cached_property
    def _definitions(self) -> dict[str, tuple[int, int]]:
        text = self.source.text
        headings = list(_DEFINITION.finditer(text))
        places = {}
        for heading, following in zip_longest(headings, headings[1:]):
            end = text.rfind(
                "\n}\n", heading.end(), following.end() if following else None
            )
            if end >= 0:
                places[entity_key(heading[1])] = heading.start(), end + 2
        # A comment or a string can hold what looks like a second definition.
        return places if len(places) == len(headings) else {}

    @cached_property
    def unnamed(self) -> list[Entity]:
        """The globals without a name, in the order in which LLVM numbers them afresh."""
        found = self.entities.items()
        unnamed = (each for key, each in found if key[0] == "@" and key[1:].isdigit())
        return sorted(unnamed, key=_rank)

    def source_notes(self, span: Span) -> tuple[Note, ...]:
        """Where the `!dbg` in `span` says that it was compiled from."""
        attached = re.search(r"!dbg\s+(!\d+)", span.text)
        return (
            debug_notes(self.entities.get(attached[1]), self._fields)
            if attached
            else ()
        )

    def _fields(self, node: object) -> dict[str, object]:
        fields: dict[str, object] = {}
        for key, text in _FIELD.findall(
            node.span.text if isinstance(node, Entity) else ""
        ):
            if text[0] == "!":
                fields[key] = self.entities.get(text)
            else:
                fields[key] = unquoted(text) if text[0] == '"' else text.lstrip("0")
        return fields


def _rank(entity: Entity) -> int:
    words = (token[0] for token in _TOKEN.finditer(entity.span.text))
    return next((_RANKS[word] for word in words if word in _RANKS), 0)


class _Scanner:
    def __init__(self, source: Source, start: int = 0, end: int = sys.maxsize) -> None:
        self._source = source
        self._words: list[str] = []
        self._starts: list[int] = []
        for token in _TOKEN.finditer(source.text, start, end):
            if not token[1]:
                self._words.append(token[0])
                self._starts.append(token.start())
        self._count = len(self._words)
        self._words += ["", ""]

    def entities(self) -> Iterator[tuple[str, Entity]]:
        words = self._words
        starts = [i for i in self._outermost(0, self._count) if self._starts_entity(i)]
        for start, end in zip(starts, [*starts[1:], self._count], strict=False):
            if words[start] in ("define", "declare"):
                if name := next(
                    (word for word in words[start:end] if word[0] == "@"), ""
                ):
                    yield entity_key(name), self._function(start, end)
            elif words[start][0] in "@!":
                yield entity_key(words[start]), Entity(self._span(start, end))

    def _starts_entity(self, index: int) -> bool:
        word, following = self._words[index : index + 2]
        if word in _HEADINGS:
            return following != "("  # `target(...)` is a type.
        return following == "=" and word[0] in "@!%$"

    def _outermost(self, start: int, end: int) -> Iterator[int]:
        """The tokens that no bracket encloses, with the outermost opening brackets."""
        depth = 0
        for index in range(start, end):
            word = self._words[index]
            if depth == 0:
                yield index
            if word in _OPENERS:
                depth += 1
            elif word in _CLOSERS:
                depth -= 1

    def _function(self, start: int, end: int) -> Entity:
        body = max(filter(self._opens_body, self._outermost(start, end)), default=end)
        last = max((i for i in range(body, end) if self._words[i] == "}"), default=None)
        if self._words[start] == "declare" or last is None:
            return Entity(self._span(start, end))
        entity = Entity(self._span(start, body))
        marks = list(self._marks(body + 1, last))
        ends = [*(first for first, _ in marks[1:]), last]
        for (first, opcode), stop in zip(marks, ends, strict=False):
            span = self._span(first, stop)
            if opcode:
                named = self._words[first + 1] == "="
                result = name_of(self._words[first]) if named else ""
                entity.statements.append(Statement(opcode, result, span))
            else:
                entity.labels[len(entity.statements)] = span
        return entity

    def _opens_body(self, index: int) -> bool:
        return self._words[index] == "{" and self._words[index - 1] != ","

    def _marks(self, start: int, end: int) -> Iterator[tuple[int, str]]:
        """The first token and the opcode of each instruction; "" for a label."""
        words = self._words
        for index in self._outermost(start, end):
            word = words[index]
            if word[-1] == ":":
                yield index, ""
            elif word.startswith("#dbg_"):
                yield index, word
            elif word in OPCODES and self._is_opcode(index):
                first = index - (words[index - 1] in TAIL_MARKERS)
                yield first - 2 * (words[first - 1] == "="), word

    def _is_opcode(self, index: int) -> bool:
        """The same words name constant expressions, and what `atomicrmw` does."""
        if self._words[index - 1] in ("atomicrmw", "volatile"):
            return False
        index += 1
        while self._words[index] in FLAGS:
            index += 1
        return self._words[index] not in ("(", "inrange")

    def _span(self, start: int, end: int) -> Span:
        stop = self._starts[end - 1] + len(self._words[end - 1])
        return Span(self._source, self._starts[start], stop)


def matching_spans(
    printed: Sequence[Statement], written: Sequence[Statement]
) -> list[Span]:
    """For each instruction that LLVM printed, the place of the one that it came from.

    The two lists differ where LLVM upgraded a call of an old intrinsic to nothing, or to
    other instructions. Those get the place of the call.
    """
    spans: list[Span] = []
    position = 0
    while len(spans) < len(printed):
        added, dropped = _next_agreement(printed, len(spans), written, position)
        blamed = min(position, len(written) - 1)
        if blamed and written[blamed].opcode != "call":
            blamed -= 1  # These follow what is left of the call.
        spans += [written[blamed].span] * added
        position += dropped
        if len(spans) < len(printed):
            spans.append(written[min(position, len(written) - 1)].span)
            position += 1
    return spans


def _next_agreement(
    printed: Sequence[Statement], i: int, written: Sequence[Statement], j: int
) -> tuple[int, int]:
    """How many statements to skip in each list to reach the nearest pair that agree."""
    for distance in range(_LOOKAHEAD):
        for dropped in range(distance + 1):
            added = distance - dropped
            in_range = i + added < len(printed) and j + dropped < len(written)
            if in_range and _agree(printed[i + added], written[j + dropped]):
                return added, dropped
    return 0, 0


def _agree(printed: Statement, written: Statement) -> bool:
    if printed.opcode.startswith("#dbg_"):
        return written.opcode == printed.opcode or "@llvm.dbg." in written.span.text
    # LLVM numbers unnamed values afresh.
    unnamed = printed.result[1:].isdigit() and printed.result[0] == "."
    if unnamed or not printed.result:
        return printed.opcode == written.opcode
    return printed.result == written.result

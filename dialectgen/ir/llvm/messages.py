"""Turns LLVM's messages into diagnostics that point at the input."""

import heapq
import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from dialectgen.diagnostics import Diagnostic, Note, Source, Span
from dialectgen.ir.core.spelling import with_safe_characters
from dialectgen.ir.llvm.process import Verdict, ask_llvm
from dialectgen.ir.outline import Outline, entity_key, matching_spans

_PARSE_ERROR = re.compile(r"<string>:(\d+):(\d+): error: (.*)")
_WORD = re.compile(r'[%@!]?"[^"\n]*"|[-\w.$%@!#]+|.?')
_GLOBAL = re.compile(r'@"[^"]*"|@[-\w.$]+')
# The verifier follows each sentence with the values, types and metadata it is about.
_QUOTATION = re.compile(r"\s|[!@%$<\[{;#]|(ptr|label|i\d+|declare|define) |$")
# These differ between the print of one instruction and the print of its module.
_NUMBERING = re.compile(r"[!#]\d+|\s+")
_NO_SIZE = re.compile(r"unsized|must be sized|illegal target extension type")
_MOST_COMPLAINTS = 20
_MOST_NOTES = 4
_MOST_RETRIES = 24


class Place(NamedTuple):
    """An entity of an outline and, in a function, the index of an instruction."""

    key: str
    statement: int | None = None


def diagnose(verdict: Verdict, source: Source) -> list[Diagnostic]:
    """What is wrong with `source`, whose text is empty if it is bitcode."""
    if verdict.failure == "verify":
        return _verifier_errors(verdict, source)
    if found := _PARSE_ERROR.search(verdict.message):
        return [_parse_error(found, source)]
    search = _Search(Outline(source))
    if verdict.failure == "crash" and (
        key := search.function_at_fault(verdict.message)
    ):
        heading = search.outline.entities[key].span
        return [Diagnostic(f"cannot check this function: {verdict.message}", heading)]
    reason = verdict.message.strip().splitlines()[-1]
    return [Diagnostic(f"cannot read {source.path}: {reason}")]


def _parse_error(found: re.Match[str], source: Source) -> Diagnostic:
    line = source.line_span(int(found[1]))
    start, remaining = line.start, int(found[2]) - 1
    while remaining > 0 and start < line.end:
        # LLVM counts the bytes that it was given.
        remaining -= len(
            with_safe_characters(source.text[start]).encode(errors="replace")
        )
        start += 1
    word = _WORD.match(source.text, start)
    span = Span(source, start, word.end() if word else start)
    hint = _foreign_character_hint(line) or _size_hint(found[3], source)
    return Diagnostic(found[3], span, hint=hint)


def _size_hint(message: str, source: Source) -> str | None:
    if _NO_SIZE.search(message) and 'target("' in source.text:
        return "a dialect's type cannot be in memory; give the dialect ops that load and store it"
    return None


def _foreign_character_hint(line: Span) -> str | None:
    code = re.sub(r'"[^"]*"|;.*', "", line.text)
    for character in code:
        if not character.isascii():
            name = unicodedata.name(character, "not UTF-8").lower()
            return f"U+{ord(character):04X} ({name}) can only be in quotes or a comment"
    return None


def _verifier_errors(verdict: Verdict, source: Source) -> list[Diagnostic]:
    finder = _Finder(verdict.text, source)
    complaints = list(dict.fromkeys(_complaints(verdict.message)))
    return [
        finder.diagnostic(sentence, quoted)
        for sentence, quoted in complaints[:_MOST_COMPLAINTS]
    ]


def _complaints(message: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    sentence, *lines = (
        message.replace("\n    ", " ").replace("\n  ]", " ]").splitlines()
    )
    quoted: list[str] = []
    for line in lines:
        if not _QUOTATION.match(line):
            yield sentence, tuple(quoted)
            sentence, quoted = line, []
        elif line.strip() and line[0] != ";":
            quoted.append(line)
    yield sentence, tuple(quoted)


def _plain(text: str) -> str:
    return _NUMBERING.sub("", text)


def _node_words(text: str) -> set[str]:
    return {"!", *re.findall(r'"[^"]*"|\w+', re.sub(r"!\d+", "", text))}


class _Search:
    """Finds the function at fault, by asking LLVM again with other bodies emptied."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self._retries = _MOST_RETRIES

    def function_at_fault(self, message: str) -> str | None:
        """The function whose body makes LLVM say `message`, if a body does."""
        entities = self.outline.entities
        functions = [key for key, entity in entities.items() if entity.statements]
        if not (functions and self._retries > 0) or self._fails([], message):
            return None
        key = self.culprit(functions, message)
        return key if self._fails([key], message) else None

    def culprit(self, suspects: list[str], message: str) -> str:
        while len(suspects) > 1 and self._retries > 0:
            half = suspects[: len(suspects) // 2]
            suspects = half if self._fails(half, message) else suspects[len(half) :]
        return suspects[0]

    def _fails(self, keys: list[str], message: str) -> bool:
        """Whether LLVM says `message` when only these functions keep their bodies."""
        self._retries -= 1
        text, kept = self.outline.source.text, set(keys)
        pieces, position = [], 0
        for key, entity in self.outline.entities.items():
            if entity.statements and key not in kept:
                pieces += [text[position : entity.span.end], " { unreachable"]
                position = entity.statements[-1].span.end
        reduced = with_safe_characters("".join(pieces) + text[position:])
        return message in ask_llvm(reduced, "verdict").message


class _Finder:
    """Finds what the verifier quotes in LLVM's print, and from there in the source."""

    def __init__(self, printed: str, source: Source) -> None:
        self._search = _Search(Outline(Source("", printed)))
        self._entities = self._search.outline.entities
        self._outline = Outline(source)
        self._written = self._outline.entities
        self._path = source.path
        self._instructions: dict[str, dict[str, int]] = {}
        for key, entity in self._entities.items():
            for index, statement in enumerate(entity.statements):
                users = self._instructions.setdefault(_plain(statement.span.text), {})
                users.setdefault(key, index)
            for index, label in entity.labels.items():
                quotation = _plain(f"label %{label.text[:-1]}")
                self._instructions.setdefault(quotation, {})[key] = index

    def diagnostic(self, sentence: str, quoted: tuple[str, ...]) -> Diagnostic:
        place, shown = self._place(sentence, quoted)
        span = self._span(place) if place else None
        if not span and (key := self._search.function_at_fault(sentence)):
            place, shown = place or Place(key), ""
            span = self._span(Place(key))
        notes = [Note(line.strip()) for line in quoted if not span or line != shown]
        if not span:
            function = place and place.statement is not None and f" in {place.key}"
            sentence = f"{self._path}{function or ''}: {sentence}"
        origin = self._outline.source_notes(span) if span else ()
        hint = _size_hint(sentence, self._outline.source)
        notes = [*notes[:_MOST_NOTES], *origin]
        return Diagnostic(sentence, span, notes=tuple(notes), hint=hint)

    def _place(
        self, sentence: str, quoted: tuple[str, ...]
    ) -> tuple[Place | None, str]:
        """The place, and the quotation that it shows."""
        instructions = [line for line in quoted if _plain(line) in self._instructions]
        if instructions:
            users = [self._instructions[_plain(line)] for line in instructions]
            keys = [key for key in users[0] if all(key in others for others in users)]
            key = self._search.culprit(keys or list(users[0]), sentence)
            # A value that does not dominate its use is quoted before that use.
            index = -1 if "dominate" in sentence and key in users[-1] else 0
            return Place(key, users[index][key]), instructions[index]
        for line in quoted:
            if line[0] == "!" and (place := self._node(line)):
                return place, line
            name = _GLOBAL.search(line)
            if name and entity_key(name[0]) in self._entities:
                return Place(entity_key(name[0])), ""
        named = [f"@{name}" for name in re.findall(r"'([^']+)'", sentence)]
        named += map(entity_key, _GLOBAL.findall(sentence))
        return next((Place(key) for key in named if key in self._entities), None), ""

    def _node(self, line: str) -> Place | None:
        """LLVM numbers and spells metadata afresh, so look for the node most like it."""
        number, words = line.split()[0], _node_words(line)
        scores = [
            (len(words & other) / len(words | other), key == number, key)
            for key, other in self._nodes.items()
        ]
        best, second = [*heapq.nlargest(2, scores), (0, False, ""), (0, False, "")][:2]
        return Place(best[2]) if best[0] >= 0.5 and best[:2] > second[:2] else None

    @cached_property
    def _nodes(self) -> dict[str, set[str]]:
        entities = self._written.items()
        return {
            key: _node_words(each.span.text) for key, each in entities if key[0] == "!"
        }

    def _span(self, place: Place) -> Span | None:
        written = self._written.get(place.key)
        if written is None or place.statement is None or not written.statements:
            return written.span if written else None
        printed = self._entities[place.key].statements[: place.statement + 1]
        return matching_spans(printed, written.statements)[-1]

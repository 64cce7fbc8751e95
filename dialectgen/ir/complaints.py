"""Turns LLVM's messages into diagnostics that point at the input."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from dialectgen.diagnostics import Diagnostic, Note, Source, Span
from dialectgen.ir.llvm_process import Verdict, ask_llvm
from dialectgen.ir.outline import Outline, entity_key, matching_spans
from dialectgen.ir.spelling import with_safe_characters

_PARSE_ERROR = re.compile(r"<string>:(\d+):(\d+): error: (.*)")
_WORD = re.compile(r'[%@!]?"[^"\n]*"|[-\w.$%@!#]+|.?')
_GLOBAL = re.compile(r'@"[^"]*"|@[-\w.$]+')
# The verifier follows each sentence with the values, types and metadata it is about.
_QUOTATION = re.compile(r"\s|[!@%$<\[{;#]|(ptr|label|i\d+|declare|define) |$")
# These differ between the print of one instruction and the print of its module.
_NUMBERING = re.compile(r"[!#]\d+|\s+")
_MOST_COMPLAINTS = 20
_MOST_NOTES = 4
_MOST_RETRIES = 12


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
    if verdict.failure == "crash" and (span := _crash_site(verdict.message, source)):
        return [Diagnostic(f"{verdict.message} while checking this function", span)]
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
    return Diagnostic(found[3], span, hint=_foreign_character_hint(line))


def _foreign_character_hint(line: Span) -> str | None:
    code = re.sub(r'"[^"]*"|;.*', "", line.text)
    for character in code:
        if not character.isascii():
            name = unicodedata.name(character, "not UTF-8").lower()
            return f"this line holds U+{ord(character):04X} ({name}); use plain ASCII"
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


class _Search:
    """Finds the function at fault, by asking LLVM again with other bodies emptied."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self._retries = _MOST_RETRIES

    def culprit(self, suspects: list[str], message: str) -> str:
        while len(suspects) > 1 and self._retries:
            self._retries -= 1
            half = suspects[: len(suspects) // 2]
            suspects = half if self.fails(half, message) else suspects[len(half) :]
        return suspects[0]

    def fails(self, keys: list[str], message: str) -> bool:
        """Whether LLVM says `message` when only these functions keep their bodies."""
        text, kept = self.outline.source.text, set(keys)
        pieces, position = [], 0
        for key, entity in self.outline.entities.items():
            if entity.statements and key not in kept:
                pieces += [text[position : entity.span.end], " { unreachable"]
                position = entity.statements[-1].span.end
        reduced = with_safe_characters("".join(pieces) + text[position:])
        return message in ask_llvm(reduced, wants_text=False).message


def _crash_site(message: str, source: Source) -> Span | None:
    search = _Search(Outline(source))
    functions = [
        key for key, each in search.outline.entities.items() if each.statements
    ]
    if not functions or search.fails([], message):
        return None
    key = search.culprit(functions, message)
    return search.outline.entities[key].span if search.fails([key], message) else None


class _Finder:
    """Finds what the verifier quotes in LLVM's print, and from there in the source."""

    def __init__(self, printed: str, source: Source) -> None:
        self._search = _Search(Outline(Source("", printed)))
        self._entities = self._search.outline.entities
        self._written = Outline(source).entities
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
        notes = [Note(line.strip()) for line in quoted if not span or line != shown]
        if not span:
            function = place and place.statement is not None and f" in {place.key}"
            sentence = f"{self._path}{function or ''}: {sentence}"
        return Diagnostic(sentence, span, notes=tuple(notes[:_MOST_NOTES]))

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
        named = (f"@{name}" for name in re.findall(r"'([^']+)'", sentence))
        return next((Place(key) for key in named if key in self._entities), None), ""

    def _node(self, line: str) -> Place | None:
        """LLVM numbers metadata afresh, so look for the only node that reads the same."""
        text = _plain(line)
        keys = [
            key
            for key, entity in self._written.items()
            if key[0] == "!" and _plain(entity.span.text) == text
        ]
        return Place(keys[0]) if len(keys) == 1 else None

    def _span(self, place: Place) -> Span | None:
        written = self._written.get(place.key)
        if written is None or place.statement is None or not written.statements:
            return written.span if written else None
        printed = self._entities[place.key].statements[: place.statement + 1]
        return matching_spans(printed, written.statements)[-1]

"""POSIX extended regular expressions, for `!match` and `!instances`.

Python's `re` reads another dialect, and can backtrack for years with no way to stop it.
This matcher visits each pair of an instruction and a position once, and reports its work.
"""

import re
import string
from collections.abc import Callable
from functools import lru_cache
from typing import Literal, NamedTuple

_MOST_REPEATS = 255
_MOST_INSTRUCTIONS = 100_000
_BOUND = re.compile(rb"\{(\d{1,9})(,(\d{0,9}))?\}")
_BOUND_START = re.compile(rb"\{\d")
_NAMED_CLASS = re.compile(rb"\[:([a-zA-Z]*):\]")
_ELEMENT = re.compile(rb"\[([.=])(.)\1\]|(?!\[[.=:])(.)", re.DOTALL)
_GRAPHIC = string.ascii_letters + string.digits + string.punctuation
_CLASSES = {
    "alnum": string.ascii_letters + string.digits,
    "alpha": string.ascii_letters,
    "blank": " \t",
    "cntrl": "".join(map(chr, [*range(1, 32), 127])),
    "digit": string.digits,
    "graph": _GRAPHIC,
    "lower": string.ascii_lowercase,
    "print": _GRAPHIC + " ",
    "punct": string.punctuation,
    "space": string.whitespace,
    "upper": string.ascii_uppercase,
    "xdigit": string.hexdigits,
}
_WORD = frozenset((_CLASSES["alnum"] + "_").encode())
_EVERY_BYTE = frozenset(range(256))


class PatternError(Exception):
    pass


class _Instruction(NamedTuple):
    """`number` is the distance of a fork or jump, or the group of a mark or reference."""

    kind: Literal["byte", "fork", "jump", "mark", "reference", "^", "$", "<", ">"]
    number: int = 0
    accepted: frozenset[int] = frozenset()


_Program = list[_Instruction]


class Pattern(NamedTuple):
    program: _Program
    has_references: bool

    def search(self, text: bytes, spend: Callable[[int], None]) -> bool:
        """Whether some part of `text` matches."""
        spend(len(text) + 1)
        seen: set[tuple[int, int, tuple[int, ...]]] = set()
        unmarked: tuple[int, ...] = (0,) * 20 if self.has_references else ()
        for start in range(len(text) + 1):
            pending = [(0, start, unmarked)]
            while pending:
                state = pending.pop()
                if state[0] == len(self.program):
                    return True
                if state not in seen:
                    spend(20)
                    seen.add(state)
                    pending += self._successors(text, *state)
        return False

    def _successors(
        self, text: bytes, counter: int, at: int, marks: tuple[int, ...]
    ) -> list[tuple[int, int, tuple[int, ...]]]:
        kind, number, accepted = self.program[counter]
        onward = (counter + 1, at, marks)
        if kind == "byte":
            is_taken = at < len(text) and text[at] in accepted
            return [(counter + 1, at + 1, marks)] if is_taken else []
        if kind in ("fork", "jump"):
            return [(counter + number, at, marks)] + [onward] * (kind == "fork")
        if kind == "mark":
            if number < len(marks):
                marks = (*marks[:number], at, *marks[number + 1 :])
            return [(counter + 1, at, marks)]
        if kind == "reference":
            group = text[marks[2 * number] : marks[2 * number + 1]]
            is_taken = text.startswith(group, at)
            return [(counter + 1, at + len(group), marks)] if is_taken else []
        before = at > 0 and text[at - 1] in _WORD
        after = at < len(text) and text[at] in _WORD
        anchors = {
            "^": at == 0,
            "$": at == len(text),
            "<": after and not before,
            ">": before and not after,
        }
        return [onward] if anchors[kind] else []


@lru_cache(maxsize=32)
def compile_pattern(pattern: bytes) -> Pattern:
    reader = _Reader(pattern)
    program = reader.alternatives()
    if reader.position < len(pattern):
        raise PatternError("a ')' has no '('")
    return Pattern(program, any(step.kind == "reference" for step in program))


def _checked(length: int) -> None:
    if length > _MOST_INSTRUCTIONS:
        raise PatternError(
            f"it expands past the limit of {_MOST_INSTRUCTIONS:,} states"
        )


def _repeated(body: _Program, least: int, most: int | None) -> _Program:
    _checked((len(body) + 2) * (most or least + 1))
    if most is None:
        loop = [_Instruction("fork", len(body) + 2), *body]
        return [*body * least, *loop, _Instruction("jump", -len(loop))]
    return body * least + [_Instruction("fork", len(body) + 1), *body] * (most - least)


class _Reader:
    def __init__(self, pattern: bytes) -> None:
        self._pattern = pattern
        self.position = 0
        self._groups = 0
        self._closed_groups: set[int] = set()

    def _peek(self) -> bytes:
        return self._pattern[self.position : self.position + 1]

    def _take(self, text: bytes) -> bool:
        is_next = self._pattern.startswith(text, self.position)
        self.position += len(text) * is_next
        return is_next

    def _take_match(self, expression: re.Pattern[bytes]) -> re.Match[bytes] | None:
        if found := expression.match(self._pattern, self.position):
            self.position = found.end()
        return found

    def alternatives(self) -> _Program:
        program = self._sequence()
        while self._take(b"|"):
            other = self._sequence()
            program.insert(0, _Instruction("fork", len(program) + 2))
            program += [_Instruction("jump", len(other) + 1), *other]
            _checked(len(program))
        return program

    def _sequence(self) -> _Program:
        if self._peek() in (b"", b"|", b")"):
            raise PatternError("an alternative is empty")
        program: _Program = []
        while self._peek() not in (b"", b"|", b")"):
            is_caret = self._peek() == b"^"
            atom = self._atom()
            if not is_caret and (bounds := self._bounds()):
                atom = _repeated(atom, *bounds)
            program += atom
            _checked(len(program))
        return program

    def _bounds(self) -> tuple[int, int | None] | None:
        for sign, bounds in ((b"*", (0, None)), (b"+", (1, None)), (b"?", (0, 1))):
            if self._take(sign):
                return bounds
        if not _BOUND_START.match(self._pattern, self.position):
            return None
        if found := self._take_match(_BOUND):
            least = int(found[1])
            most = least if not found[2] else int(found[3]) if found[3] else None
            if least <= (least if most is None else most) <= _MOST_REPEATS:
                return least, most
        raise PatternError(
            f"a bound must be {{m}}, {{m,}} or {{m,n}}, up to {_MOST_REPEATS}"
        )

    def _atom(self) -> _Program:
        if self._bounds():
            raise PatternError("there is nothing to repeat")
        if self._take(b"("):
            return self._group()
        anchors: dict[bytes, Literal["^", "$", "<", ">"]]
        anchors = {b"^": "^", b"$": "$", b"[[:<:]]": "<", b"[[:>:]]": ">"}
        for text, kind in anchors.items():
            if self._take(text):
                return [_Instruction(kind)]
        if self._take(b"."):
            return [_Instruction("byte", accepted=_EVERY_BYTE)]
        if self._take(b"["):
            return [_Instruction("byte", accepted=self._bracket())]
        is_escaped, character = self._take(b"\\"), self._peek()
        self.position += 1
        if not character:
            raise PatternError("it ends in a backslash")
        if is_escaped and character in b"123456789":
            if int(character) not in self._closed_groups:
                raise PatternError(f"there is no group {int(character)} to refer to")
            return [_Instruction("reference", int(character))]
        return [_Instruction("byte", accepted=frozenset(character))]

    def _group(self) -> _Program:
        self._groups = number = self._groups + 1
        if number - len(self._closed_groups) > 100:
            raise PatternError("its groups nest past the limit of 100")
        body = [] if self._peek() == b")" else self.alternatives()
        if not self._take(b")"):
            raise PatternError("a '(' has no ')'")
        self._closed_groups.add(number)
        return [
            _Instruction("mark", 2 * number),
            *body,
            _Instruction("mark", 2 * number + 1),
        ]

    def _bracket(self) -> frozenset[int]:
        is_negated = self._take(b"^")
        members = set(b"]" if self._take(b"]") else b"-" if self._take(b"-") else b"")
        while not self._take(b"]"):
            if self._take(b"-]"):
                members.add(ord("-"))
                break
            members.update(self._bracket_term())
        return _EVERY_BYTE - members if is_negated else frozenset(members)

    def _bracket_term(self) -> bytes | range:
        if named := self._take_match(_NAMED_CLASS):
            if named[1].decode() not in _CLASSES:
                raise PatternError(f"there is no class {named[0].decode()}")
            return _CLASSES[named[1].decode()].encode()
        if self._peek() == b"-":
            raise PatternError("a '-' in brackets must be first, last or in a range")
        first = last = self._element()
        if not self._pattern.startswith(b"-]", self.position) and self._take(b"-"):
            last = self._element()
        if last < first:
            raise PatternError("a range in brackets runs backwards")
        return range(first, last + 1)

    def _element(self) -> int:
        found = self._take_match(_ELEMENT)
        if found is None:
            raise PatternError("a '[' has no ']'")
        return ord(found[2] or found[3])

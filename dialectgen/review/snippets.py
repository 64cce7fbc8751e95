"""Completes an example, so that its author need not declare what it uses."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_NAME = r'(?:"[^"]*"|[-\w$.]+)'
_COMMENT = re.compile(r'("[^"\n]*")|;.*')
_DEFINED = re.compile(rf"^\s*([%@]{_NAME})\s*=", re.MULTILINE)
_DECLARED = re.compile(rf"^\s*(?:declare|define)\b[^@]*(@{_NAME})", re.MULTILINE)
_TOP_LEVEL = re.compile(r"\s*(declare\b|attributes\b|[@!]|%\S+\s*=\s*type\b)")
_TOKEN = re.compile(rf'[%@]{_NAME}|"[^"]*"|[\w.]+|\S')
_TYPE_WORD = re.compile(
    r"i\d+|half|b?float|double|fp128|x86_fp80|ppc_fp128|x86_amx|void|ptr|token|metadata"
)
_OPENING, _CLOSING = frozenset("(<[{"), frozenset(")>]}")


class Completed(NamedTuple):
    text: str
    lines: list[int]
    """For each line of `text`, the example's line that it came from."""


def completed(example: str) -> Completed:
    """A whole module. Bare instructions go into a function that takes their inputs."""
    lines = list(enumerate(_COMMENT.sub(r"\1", example).split("\n"), 1))
    text = "\n".join(line for _, line in lines)
    known = {*_DEFINED.findall(text), *_DECLARED.findall(text)}
    tokens = [(n, each) for n, line in lines for each in _TOKEN.findall(line)]
    scan = _Scan([each for _, each in tokens], known)
    added = [(tokens[at][0], line) for at, line in scan.declarations()]
    if not re.search(r"^\s*define\b", text, re.MULTILINE):
        outside = [each for each in lines if _TOP_LEVEL.match(each[1])]
        body = [each for each in lines if each not in outside]
        header = f"define void @example({', '.join(scan.inputs())}) {{"
        lines = [*outside, (1, header), *body, (len(lines), "unreachable }")]
    lines += added
    return Completed("\n".join(line for _, line in lines), [n for n, _ in lines])


class _Scan:
    """Reads just enough to tell types from values. LLVM judges the rest."""

    def __init__(self, tokens: list[str], known: set[str]) -> None:
        self._tokens, self._known = [*tokens, ""], known
        triples = zip(tokens, tokens[1:], tokens[2:], strict=False)
        self._structs = {name for name, *rest in triples if rest == ["=", "type"]}
        self._ends: dict[int, int] = {}
        opened = []
        for at, token in enumerate(tokens):
            if token in _OPENING:
                opened.append(at)
            elif token in _CLOSING and opened:
                self._ends[opened.pop()] = at + 1

    def inputs(self) -> Iterator[str]:
        """Each value that nothing defines has the last type written before it."""
        at, last, seen = 0, "ptr", set(self._known)
        while token := self._tokens[at]:
            end = self._type_end(at)
            if end > at:
                last = self._text(at, end)
            elif token.startswith("%") and token not in seen:
                seen.add(token)
                yield f"{last} {token}"
            at = max(end, at + 1)

    def declarations(self) -> Iterator[tuple[int, str]]:
        """For each unknown global, where it is first used and a line that declares it."""
        seen, call = set(self._known), None
        for at, token in enumerate(self._tokens):
            if token == "call":
                call = at
            elif token.startswith("@") and token not in seen:
                seen.add(token)
                if call is not None and self._tokens[at + 1] == "(":
                    yield at, self._function(call, at)
                else:
                    yield at, f"{token} = external global i8"

    def _function(self, call: int, callee: int) -> str:
        start, end = self._first_type(call, callee)
        if self._tokens[end] == "(":
            parameters = self._text(end, callee)
        else:
            types = (self._text(*self._first_type(*a)) for a in self._items(callee + 1))
            parameters = f"({', '.join(types)})"
        return f"declare {self._text(start, end)} {self._tokens[callee]}{parameters}"

    def _items(self, opening: int) -> Iterator[tuple[int, int]]:
        start = at = opening + 1
        closing = self._ends.get(opening, start) - 1
        while at < closing:
            at = self._ends.get(at, at + 1)
            if at >= closing or self._tokens[at] == ",":
                yield start, at
                start = at + 1

    def _first_type(self, start: int, stop: int) -> tuple[int, int]:
        for at in range(start, stop):
            is_named = self._tokens[at].startswith("%")
            if (end := max(self._type_end(at), at + is_named)) > at:
                return at, end
        return stop, stop

    def _type_end(self, at: int) -> int:
        """`at` itself if no type starts there."""
        token = self._tokens[at]
        if token == "ptr" and self._tokens[at + 1] == "addrspace":
            return self._ends.get(at + 2, at)
        if token == "target":
            return self._ends.get(at + 1, at)
        if token in _OPENING and token != "(":
            return self._ends.get(at, at)
        return at + bool(_TYPE_WORD.fullmatch(token) or token in self._structs)

    def _text(self, start: int, end: int) -> str:
        return " ".join(self._tokens[start:end])

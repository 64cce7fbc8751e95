"""Finds where IR text names functions, in code and in FileCheck's directives."""

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from dialectgen.diagnostics import Source, Span
from dialectgen.mangling import spell

_COMMENT = r";[^\n]*|/\*.*?(?:\*/|\Z)"
_WORD = r'[%@!]?"[^"]*"|[%@!]?[-\w$.]+|\S'
_IN_CODE = re.compile(f"{_COMMENT}|{_WORD}", re.DOTALL)
_IN_CHECK = re.compile(rf"\{{\{{.*?\}}\}}(?!\}})|\[\[.*?\]\](?!\])|{_WORD}")
_PREFIXES = re.compile(r"""-check-prefix(?:es)?[= ]+["']?([\w,-]+)""")
_OPENERS, _CLOSERS = frozenset("([{<"), frozenset(")]}>")
# A parenthesis after one of these belongs to the result's type.
_OF_A_TYPE = ("addrspace", "target")
_SCALAR = r"i\d+|ptr(?:\s+addrspace\s*\(\s*\d+\s*\))?|half|b?float|double|fp128"
_TYPE = re.compile(
    rf"<\s*(vscale\s+x\s+)?(\d+)\s+x\s+({_SCALAR})\s*>|({_SCALAR})(?![\w.])"
)


class Use(Enum):
    CALL = "call"
    DECLARATION = "declare"
    DEFINITION = "define"
    OTHER = "other"


class Mention(NamedTuple):
    name: Span
    """Without `@` or quotes."""
    use: Use
    in_check: bool
    start: int
    """Of `call` or `declare`."""
    signature: Span
    """A call's `(...) `, or else the empty place for it."""
    parentheses: Span | None
    """What they enclose, if they follow the name and close."""
    arguments: list[Span]

    @property
    def result_text(self) -> str:
        return self.name.source.text[self.start : self.signature.start]


def mentions(source: Source, names: re.Pattern[str]) -> Iterator[Mention]:
    """Those of the names that start with a match of `names`."""
    for tokens, in_check in passages(source.text):
        yield from _Tokens(source, tokens, in_check=in_check).mentions(names)


def passages(text: str) -> Iterator[tuple[list[re.Match[str]], bool]]:
    """The tokens of the code, with False, and then those of each directive, with True."""
    code: list[re.Match[str]] = []
    comments: list[re.Match[str]] = []
    for token in _IN_CODE.finditer(text):
        (comments if token[0].startswith((";", "/*")) else code).append(token)
    yield code, False
    given = (each for found in _PREFIXES.findall(text) for each in found.split(","))
    prefixes = "|".join(["CHECK", *filter(None, given)])
    directive = re.compile(rf"(?<![\w-])({prefixes})(-[\w-]+)?(\{{LITERAL\}})?:")
    for comment in comments:
        if found := directive.search(text, *comment.span()):
            yield list(_IN_CHECK.finditer(text, found.end(), comment.end())), True


class _Tokens:
    def __init__(
        self, source: Source, tokens: list[re.Match[str]], *, in_check: bool
    ) -> None:
        self._source, self._tokens, self._in_check = source, tokens, in_check
        self._words = [*(token[0] for token in tokens), ""]
        self._partners: dict[int, int] = {}
        opened = []
        for at, word in enumerate(self._words):
            if word in _OPENERS:
                opened.append(at)
            elif word in _CLOSERS and opened:
                self._partners[at] = opened.pop()
                self._partners[self._partners[at]] = at

    def mentions(self, names: re.Pattern[str]) -> Iterator[Mention]:
        keyword = None
        for at, word in enumerate(self._words):
            if word in ("call", "declare", "define"):
                keyword = at
            elif word.startswith("@") or (self._in_check and word[:1] not in "%!"):
                if names.match(word.lstrip('@"')) and self._words[at - 2] != "target":
                    yield self._mention(at, keyword)
                keyword = None if word.startswith("@") else keyword

    def _mention(self, at: int, keyword: int | None) -> Mention:
        token, words = self._tokens[at], self._words
        start = token.end() - len(token[0].lstrip('@"'))
        name = Span(self._source, start, token.end() - token[0].endswith('"'))
        # In a directive, a wildcard may stand for the end of the name.
        opening = at + 1 + words[at + 1].startswith(("{{", "[["))
        closing = self._partners.get(opening) if words[opening] == "(" else None
        use = Use.OTHER
        if keyword is not None and closing:
            use = Use(words[keyword])
        first = self._partners.get(at - 1, at) if words[at - 1] == ")" else at
        first = at if words[first - 1] in _OF_A_TYPE else first
        signature = Span(self._source, self._tokens[first].start(), token.start())
        head = self._tokens[at if keyword is None else keyword].start()
        inside, arguments = None, []
        if closing:
            ends = self._tokens[opening].end(), self._tokens[closing].start()
            inside, arguments = Span(self._source, *ends), self._items(opening, closing)
        return Mention(name, use, self._in_check, head, signature, inside, arguments)

    def _items(self, opening: int, closing: int) -> list[Span]:
        items, first = [], opening + 1
        at = first
        while at < closing:
            at = max(self._partners.get(at, at), at) + 1
            if at >= closing or self._words[at] == ",":
                ends = self._tokens[first].start(), self._tokens[at - 1].end()
                items.append(Span(self._source, *ends))
                first = at + 1
        return items


def type_of(argument: str) -> str | None:
    """The type that an argument starts with, if it is a scalar or a vector."""
    found = _TYPE.match(argument)
    return found[0] if found else None


def result_type(head: str) -> str | None:
    """Likewise for the type that `call fast float ` ends with."""
    text = head.rstrip()
    return next((m[0] for m in _TYPE.finditer(text) if m.end() == len(text)), None)


def mangled(type_: str) -> str:
    """How a callee's name spells what those two give."""
    found = _TYPE.match(type_)
    assert found is not None
    if found[2]:
        return spell("vector", mangled(found[3]), found[2], int(bool(found[1])))
    if type_.startswith("ptr"):
        return spell("pointer", re.sub(r"\D", "", type_) or 0)
    return type_ if type_.startswith("i") else spell(type_)

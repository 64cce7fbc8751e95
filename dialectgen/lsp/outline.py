"""One file's scopes and the names declared in them, read from tokens whatever their faults."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from dialectgen.diagnostics import Source, Span
from dialectgen.tablegen.syntax.lexer import (
    OUTER_KEYWORDS,
    STATEMENT_KEYWORDS,
    TYPE_KEYWORDS,
)
from dialectgen.tablegen.syntax.single_file import SingleFile, scan
from dialectgen.tablegen.syntax.tree import Token, span_of

CLOSER_OF = dict(zip("([{<", ")]}>", strict=True))
RECORDS = ("class", "def", "defm", "multiclass")
_BOUND_OPERANDS = {"!foreach": (0,), "!filter": (0,), "!foldl": (2, 3)}
_DEEPEST = 100
_MOST_REPAIRS = 8


@dataclass(eq=False)
class Symbol:
    name: str
    kind: str
    """Its statement's keyword, or field, parameter, variable, operand or computed."""
    span: Span
    scope: Scope
    """Where it is declared."""
    head: Span
    """Its declaration, without any body."""
    type: str = ""
    own: Scope | None = None
    """The scope that it opens."""
    known_from: int = 0
    """For an operator's variable, where the last operand starts."""


@dataclass(eq=False)
class Scope:
    kind: str
    outer: Scope | None
    outline: Outline
    start: int
    end: int = 0
    """Offsets. If the scope is unfinished, it reaches to the token after it."""
    symbol: Symbol | None = None
    symbols: list[Symbol] = field(default_factory=list)
    parents: list[Token] = field(default_factory=list)
    children: list[Scope] = field(default_factory=list)
    brace: int | None = None
    """The index of the token that opens its body."""

    def outwards(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer

    def inwards(self) -> Iterator[Scope]:
        yield self
        for child in self.children:
            yield from child.inwards()

    @property
    def record(self) -> Scope | None:
        return next((each for each in self.outwards() if each.kind in RECORDS), None)

    @property
    def parameters(self) -> list[Symbol]:
        return [each for each in self.symbols if each.kind == "parameter"]


class Outline:
    def __init__(self, source: Source) -> None:
        self.source = source
        file = _repaired(source)
        self.tokens, self.includes = file.tokens, file.includes
        self.top = Scope("file", None, self, 0, len(source.text) + 1)
        self.declared: dict[int, Symbol] = {}
        """By the index of the token."""
        self.roles: dict[int, str] = {}
        """The words that are no values: a `type`, a `let`'s field or part of a `name`."""
        self.globals: list[Symbol] = []
        _Reader(self).statements(self.top)

    def text(self, index: int) -> str:
        return self.tokens[index].text if 0 <= index < len(self.tokens) else ""

    def index_before(self, offset: int) -> int:
        """The last token that starts before `offset`, or -1."""
        return bisect_right(self.tokens, offset - 1, key=lambda token: token.start) - 1

    def word_at(self, offset: int) -> int | None:
        """The name that `offset` is in, or just after."""
        last = self.index_before(offset + 1)
        for index in range(last, max(last - 2, -1), -1):
            token = self.tokens[index]
            if token.type in ("ID", "VARNAME") and offset <= span_of(token).end:
                return index
        return None

    def scope_at(self, offset: int) -> Scope:
        scope = self.top
        while True:
            at = bisect_right(scope.children, offset, key=lambda child: child.start)
            if not at or offset >= scope.children[at - 1].end:
                return scope
            scope = scope.children[at - 1]

    def indices_in(self, scope: Scope) -> range:
        return range(
            self.index_before(scope.start) + 1, self.index_before(scope.end - 1) + 1
        )

    @cached_property
    def indices(self) -> dict[str, list[int]]:
        """Where each name is written."""
        found: dict[str, list[int]] = {}
        for index, token in enumerate(self.tokens):
            if token.type in ("ID", "VARNAME"):
                found.setdefault(token.text, []).append(index)
        return found


def _repaired(source: Source) -> SingleFile:
    """Blanks out what stops the lexer, such as a comment that is still being typed."""
    file = scan(source, every_branch=True)
    for _ in range(_MOST_REPAIRS):
        span = file.fatal and file.fatal.span
        if not span or not span.text.strip():
            break
        text = span.source.text
        start = span.start
        if text[:start].rstrip().endswith("include"):
            start, span = text.rindex("include", 0, start), span._replace(end=start)
        blanks = "".join(c if c == "\n" else " " for c in text[start : span.end])
        file = scan(
            Source(source.path, text[:start] + blanks + text[span.end :]),
            every_branch=True,
        )
    for token in (*file.tokens, *(each.name for each in file.includes)):
        token.source = source
    return file


class _Reader:
    def __init__(self, outline: Outline) -> None:
        self._outline, self._tokens = outline, outline.tokens
        self._at = 0
        self._depth = 0

    @property
    def _text(self) -> str:
        return self._outline.text(self._at)

    def _is_word(self) -> bool:
        return bool(self._text) and self._tokens[self._at].type == "ID"

    def _take(self, text: str) -> bool:
        is_there = self._text == text
        self._at += is_there
        return is_there

    def _since(self, first: int) -> Span:
        return span_of((self._tokens[first], self._tokens[max(self._at - 1, first)]))

    def _open(self, kind: str, outer: Scope) -> Scope:
        scope = Scope(kind, outer, self._outline, self._tokens[self._at].start)
        outer.children.append(scope)
        return scope

    def _close(self, scope: Scope, *, is_whole: bool) -> None:
        if is_whole:
            scope.end = span_of(self._tokens[self._at - 1]).end
        elif self._text:
            scope.end = self._tokens[self._at].start + 1
        else:
            scope.end = self._outline.top.end

    def _declare(self, kind: str, scope: Scope, type_: str = "") -> Symbol | None:
        if not self._is_word():
            return None
        span = span_of(self._tokens[self._at])
        symbol = Symbol(self._text, kind, span, scope, span, type_)
        self._outline.declared[self._at] = symbol
        self._at += 1
        is_local = kind in ("field", "parameter", "variable") or (
            kind == "defvar" and scope.kind not in ("file", "defset")
        )
        if is_local:
            scope.symbols.append(symbol)
        elif not any(each.kind == "multiclass" for each in scope.outwards()):
            self._outline.globals.append(symbol)
        return symbol

    def _headed(self, symbol: Symbol | None, first: int) -> None:
        if symbol:
            symbol.head = self._since(first)

    def statements(self, scope: Scope) -> None:
        while self._text and (self._text != "}" or scope.kind == "file"):
            self._statement(scope)

    def _statement(self, outer: Scope) -> bool:
        """Says whether it was finished."""
        keyword = self._text
        if keyword not in STATEMENT_KEYWORDS or self._depth > _DEEPEST:
            self._at += 1
            return False
        if keyword in ("assert", "defvar", "deftype", "dump"):
            return self._simple(outer)
        scope = self._open(keyword, outer)
        self._at += 1
        self._depth += 1
        is_whole = self._record(scope) if keyword in RECORDS else self._wrapper(scope)
        self._depth -= 1
        self._close(scope, is_whole=is_whole)
        return is_whole

    def _simple(self, scope: Scope) -> bool:
        first, keyword = self._at, self._text
        self._at += 1
        symbol = self._declare(keyword, scope) if keyword.startswith("def") else None
        if keyword == "deftype" and self._take("="):
            self._type()
        self._value(scope)
        self._headed(symbol, first)
        return self._take(";")

    def _record(self, scope: Scope) -> bool:
        first = self._at - 1
        self._name(scope)
        if scope.kind.endswith("class") and self._take("<"):
            while self._declaration("parameter", scope, ",", ">") and self._take(","):
                pass
            self._value(scope, ">", ":", "{")
            self._take(">")
        separator = ":"
        while self._take(separator):
            separator = ","
            if self._is_word():
                self._outline.roles[self._at] = "type"
                scope.parents.append(self._tokens[self._at])
            self._value(scope, ",", "{")
        self._headed(scope.symbol, first)
        if self._text == "let" and self._outline.text(self._at - 1) == "{":
            self._at -= 1  # A bracket that is still open has swallowed the brace.
        if self._text != "{":
            return self._take(";")
        return self._block(scope) if scope.kind == "multiclass" else self._body(scope)

    def _name(self, scope: Scope) -> None:
        assert scope.outer
        first, following = self._at, self._outline.text(self._at + 1)
        is_variable = any(
            each.name == self._text for s in scope.outwards() for each in s.symbols
        )
        is_computed = (
            following in ("#", ".", "[") or is_variable or self._text == "NAME"
        )
        if scope.kind.endswith("class") or (self._is_word() and not is_computed):
            scope.symbol = self._declare(scope.kind, scope.outer)
        else:
            self._value(scope, ":", "{")
            self._outline.roles |= dict.fromkeys(range(first, self._at), "name")
            if self._at > first:
                span = self._since(first)
                scope.symbol = Symbol(span.text, "computed", span, scope.outer, span)
        if scope.symbol:
            scope.symbol.own = scope

    def _body(self, scope: Scope) -> bool:
        scope.brace = self._at
        self._at += 1
        while self._text not in ("", "}") and self._text not in OUTER_KEYWORDS:
            if self._take("let"):
                self._binding(scope)
            elif self._text in STATEMENT_KEYWORDS:
                self._simple(scope)
            elif not self._declaration("field", scope):
                self._at += 1
        return self._take("}")

    def _binding(self, scope: Scope, *stops: str) -> None:
        self._outline.roles[self._at] = "let"
        self._value(scope, *stops)

    def _type(self) -> str:
        first, depth = self._at, 0
        while self._text in TYPE_KEYWORDS or self._is_word():
            self._outline.roles[self._at] = "type"
            self._at += 1
            if not self._take("<"):
                break
            depth += 1
            self._at += self._text[:1].isdigit()
        while depth and self._take(">"):
            depth -= 1
        return "".join(token.text for token in self._tokens[first : self._at])

    def _declaration(self, kind: str, scope: Scope, *stops: str) -> bool:
        first = self._at
        self._take("field")
        if type_ := self._type():
            symbol = self._declare(kind, scope, type_)
            if self._text == "=":
                self._value(scope, *stops)
            self._headed(symbol, first)
        return self._at > first

    def _wrapper(self, scope: Scope) -> bool:
        """A statement that holds others."""
        assert scope.outer
        first = self._at - 1
        if scope.kind == "defset":
            scope.symbol = self._declare("defset", scope.outer, self._type())
            self._headed(scope.symbol, first)
            self._take("=")
            return self._block(scope)
        if scope.kind == "let":
            self._binding(scope, ",", "in")
            while self._take(","):
                self._binding(scope, ",", "in")
        else:
            variable = (
                self._declare("variable", scope) if scope.kind == "foreach" else None
            )
            self._value(scope, "in", "then")
            self._headed(variable, first)
        if not (self._take("in") or self._take("then")):
            return False
        is_whole = self._block(scope)
        return self._block(scope) if self._take("else") else is_whole

    def _block(self, scope: Scope) -> bool:
        if self._text != "{":
            return self._text in STATEMENT_KEYWORDS and self._statement(scope)
        scope.brace = self._at
        self._at += 1
        self.statements(scope)
        return self._take("}")

    def _value(self, scope: Scope, *stops: str) -> None:
        """Reads up to a stop outside brackets, or to what no value can hold."""
        brackets: list[tuple[str, Scope, list[int]]] = []  # With the commas so far.
        inner = scope
        while (text := self._text) not in ("", ";") and text not in STATEMENT_KEYWORDS:
            if not brackets and text in stops:
                break
            if text in CLOSER_OF:
                operator = self._outline.text(self._at - 1)
                brackets.append((CLOSER_OF[text], inner, []))
                if operator in _BOUND_OPERANDS and len(brackets) < _DEEPEST:
                    inner = self._open(operator, inner)
            elif brackets and text == brackets[-1][0]:
                self._at += 1
                inner = self._leave(inner, brackets.pop()[1])
                continue
            elif text == "}":
                break
            elif brackets and text == ",":
                brackets[-1][2].append(self._at)
                for each in inner.symbols if inner is not brackets[-1][1] else ():
                    each.known_from = self._tokens[self._at].start
            elif brackets and inner is not brackets[-1][1]:
                is_bound = len(brackets[-1][2]) in _BOUND_OPERANDS[inner.kind]
                if is_bound and self._declare("variable", inner):
                    continue
            self._at += 1
        self._leave(inner, scope, is_whole=False)

    def _leave(self, inner: Scope, outer: Scope, *, is_whole: bool = True) -> Scope:
        while inner is not outer and inner.outer:
            self._close(inner, is_whole=is_whole)
            inner = inner.outer
        return outer

"""Feeds tokens to Lark's LALR parser, and recovers from errors a statement at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import cast

from lark.exceptions import UnexpectedToken
from lark.lexer import LexerThread
from lark.parsers.lalr_parser_state import ParserState

from dialectgen.diagnostics import Diagnostic, DiagnosticError, Note, Source
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.tablegen import limits
from dialectgen.tablegen.files import Files
from dialectgen.tablegen.syntax.lexer import (
    KEYWORDS,
    STATEMENT_KEYWORDS,
    TYPE_KEYWORDS,
    Lexer,
    explain_invalid,
)
from dialectgen.tablegen.syntax.tables import parser_configuration
from dialectgen.tablegen.syntax.tree import Broken, Statement, Token, span_of

_END = "$END"
_OUTER_KEYWORDS = STATEMENT_KEYWORDS - {"assert", "defvar", "dump", "let"}
_SUFFIXES = frozenset(
    ("#", "TRAILING_PASTE", ".", "[", "{", "<", "QUOTED", "INTEGER", "-")
)
# A phrase, the token that shows that it applies, and the tokens that it stands for.
_PHRASES = (
    ("a statement", "def", STATEMENT_KEYWORDS | {_END}),
    (
        "a field",
        "field",
        TYPE_KEYWORDS | {"field", "ID"},
    ),
    ("a type", "bits", TYPE_KEYWORDS | {"ID"}),
    (
        "a value",
        "BANG",
        {
            "ID",
            "INTEGER",
            "BINARY",
            "QUOTED",
            "CODE_BLOCK",
            "BANG",
            "!cond",
            "true",
            "false",
            *"?([{",
        },
    ),
    ("a name", "ID", {"ID"}),
    ("a $name", "VARNAME", {"VARNAME"}),
    ("a number", "INTEGER", {"INTEGER"}),
)


def parse(source: Source, files: Files, defines: Iterable[str]) -> list[Statement]:
    """The statements of `source` and its includes, with `Broken` ones for errors."""
    lexer = Lexer(files, defines)
    fatal = None
    try:
        lexer.scan(source)
    except limits.LimitError:
        raise
    except DiagnosticError as failure:
        fatal = failure.diagnostics[0]
    end = _token(_END)
    end.source, end.start = source, len(source.text)
    return _Parser([*lexer.tokens, end]).run(fatal)


def _token(kind: str) -> Token:
    token = Token()
    token.type, token.text = kind, ""
    return token


class _Parser:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self._state = ParserState(parser_configuration(), cast(LexerThread, None))
        self._actions = self._state.parse_conf.states
        self._errors: list[Broken] = []
        self._position = 0

    def run(self, fatal: Diagnostic | None) -> list[Statement]:
        """`fatal` is why the tokens stop short, if they do."""
        while len(self._errors) <= limits.ERROR_COUNT.most:
            try:
                statements = self._feed()
            except UnexpectedToken as failure:
                culprit = cast(Token, failure.token)
                if culprit.type == _END:
                    return self._abandon(
                        fatal or self._explain(culprit, len(self._tokens) - 1)
                    )
                if not self._recover(culprit):
                    return self._abandon(fatal)
            else:
                return [*statements, Broken(fatal, [])] if fatal else statements
        return self._abandon(None)

    def _feed(self) -> list[Statement]:
        feed: Callable[..., list[Statement]] = self._state.feed_token
        tokens = self._tokens
        for index in range(self._position, len(tokens) - 1):
            feed(tokens[index])
        return feed(tokens[-1], True)

    def _abandon(self, last: Diagnostic | None) -> list[Statement]:
        """The whole statements so far, then the errors in the unfinished one."""
        values = self._state.value_stack
        statements = [*values[0]] if values else []
        statements += self._errors  # Repeats are dropped when they are reported.
        return [*statements, Broken(last, [])] if last else statements

    def _recover(self, culprit: Token) -> bool:
        """Replaces the statement around `culprit`. False if nothing is left after it."""
        index = self._tokens.index(culprit, self._position)
        diagnostic = self._explain(culprit, index)
        self._settle()
        states, values = self._state.state_stack, self._state.value_stack
        depth = len(states) - 1
        while "<statement>" not in self._actions[states[depth]]:
            depth -= 1
        start = index
        if len(values) > depth:
            while self._tokens[start] is not values[depth]:
                start -= 1
        self._position = self._statement_end(start, index)
        broken = Broken(diagnostic, self._tokens[start : self._position])
        self._errors.append(broken)
        del states[depth + 1 :], values[depth:]
        states.append(self._actions[states[depth]]["<statement>"][1])
        values.append(broken)
        return self._tokens[self._position].type != _END

    def _settle(self) -> None:
        """Finishes the statements that were waiting only to see the next token."""
        states, values = self._state.state_stack, self._state.value_stack
        if self._accepts("def"):
            cast(Callable[[Token], None], self._state.feed_token)(_token("def"))
            del states[-1], values[-1]

    def _statement_end(self, start: int, culprit: int) -> int:
        """Where the next statement seems to start."""
        tokens, braces = self._tokens, 0
        has_statements = tokens[start].type not in ("class", "def", "defm", "defvar")
        for index in range(start, len(tokens) - 1):
            kind = tokens[index].type
            if index >= culprit and index > start:
                if kind in _OUTER_KEYWORDS and not has_statements:
                    return index
                follows_end = tokens[index - 1].type in (";", "}")
                if braces <= 0 and follows_end and kind in STATEMENT_KEYWORDS:
                    return index
                if braces == 0 and kind == "}" and follows_end and self._in_block():
                    return index
            braces += (kind == "{") - (kind == "}")
        return len(tokens) - 1

    def _in_block(self) -> bool:
        rows = (self._actions[state] for state in self._state.state_stack)
        return any("<statement>" in row and "}" in row for row in rows)

    def _accepts(self, kind: str) -> bool:
        """Whether the parser would shift `kind`. A row of an LALR table says too much."""
        states = self._state.state_stack.copy()
        while entry := self._actions[states[-1]].get(kind):
            if isinstance(entry[1], int) or entry[1].origin.name == "<start>":
                return True
            del states[len(states) - len(entry[1].expansion) :]
            states.append(self._actions[states[-1]][entry[1].origin.name][1])
        return False

    def _explain(self, token: Token, index: int) -> Diagnostic:
        if token.type == "INVALID":
            return explain_invalid(token)
        row = self._actions[self._state.position]
        kinds = [kind for kind in row if kind == "<" or not kind.startswith("<")]
        expected = set(filter(self._accepts, kinds))
        *others, last = _phrases(expected)
        wanted = f"{', '.join(others)} or {last}" if others else last
        found = {
            _END: "the end of the file",
            "CODE_BLOCK": "a code block",
            "QUOTED": "a string",
        }.get(token.type, f"'{token.text}'")
        span, previous = span_of(token), self._tokens[max(index - 1, 0)]
        notes = []
        if ";" in expected and span_of(previous).line != span.line:
            notes.append(Note("a ';' may be missing after this", span_of(previous)))
        hint = _hint(token, previous, expected)
        message = f"expected {wanted}, found {found}"
        return Diagnostic(message, span, notes=tuple(notes), hint=hint)


def _phrases(expected: set[str]) -> Iterator[str]:
    # After a value, the ways to go on with it are seldom what was meant.
    remaining = expected - _SUFFIXES if "#" in expected else set(expected)
    if "#" in expected and ":" in expected and ";" in expected:
        remaining.add("{")
    for phrase, sign, kinds in _PHRASES:
        if sign in remaining:
            remaining -= kinds
            yield phrase
    yield from (f"'{kind}'" for kind in sorted(remaining))


def _hint(token: Token, previous: Token, expected: set[str]) -> str | None:
    if token.type == "ID":
        keywords = expected & KEYWORDS | ({"include"} if "def" in expected else set())
        return did_you_mean(token.text, keywords)
    if token.type == ";" and "def" in expected:
        return "remove this ';'"
    if token.type == "=" and previous.type == "ID" and expected == {"ID"}:
        return f"write `let {previous.text} = ...` to set a field"
    if token.type in _OUTER_KEYWORDS and {"field", "}"} <= expected:
        return "the body before this needs its closing '}'"
    if token.type == "#" and "def" in expected:
        return (
            "the directives are #define, #ifdef, #ifndef, #else and #endif, "
            "each first on its line; 'include' takes no '#'"
        )
    if token.type in KEYWORDS and expected == {"ID"}:
        return f"'{token.text}' is a reserved word"
    return None

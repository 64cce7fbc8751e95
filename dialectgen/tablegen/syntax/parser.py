"""Feeds tokens to Lark's LALR parser, and recovers from errors a statement at a time."""

from collections.abc import Callable, Iterable
from typing import cast

from lark.exceptions import UnexpectedToken
from lark.parsers.lalr_interactive_parser import InteractiveParser

from dialectgen.diagnostics import Diagnostic, DiagnosticError, Source
from dialectgen.tablegen import limits
from dialectgen.tablegen.files import Files
from dialectgen.tablegen.syntax.grammar import lark_parser, terminal_names
from dialectgen.tablegen.syntax.lexer import OUTER_KEYWORDS, STATEMENT_KEYWORDS, Lexer
from dialectgen.tablegen.syntax.syntax_errors import END, explain
from dialectgen.tablegen.syntax.tree import Broken, BrokenToken, Statement, Token


def scan(
    source: Source, files: Files, defines: Iterable[str]
) -> tuple[list[Token], Diagnostic | None]:
    """The tokens of `source` and its includes, and why they stop short, if they do."""
    lexer = Lexer(files, defines)
    fatal = None
    try:
        lexer.scan(source)
    except limits.LimitError:
        raise
    except DiagnosticError as failure:
        fatal = failure.diagnostics[0]
    return lexer.tokens, fatal


def parse_tokens(
    tokens: Iterable[Token], source: Source, fatal: Diagnostic | None = None
) -> list[Statement]:
    """The statements, with `Broken` ones for errors. `fatal` is what `scan` gave."""
    end = Token()
    end.type, end.text, end.source, end.start = END, "", source, len(source.text)
    return _Parser([*tokens, end]).run(fatal)


def _feed(parser: InteractiveParser, tokens: Iterable[Token]) -> list[Statement]:
    """Gives the file's statements, if the last token is its end."""
    # Lark reads only a token's `type`, and its own tokens are slow to make.
    feed: Callable[..., list[Statement]] = parser.feed_token
    result = []
    for token in tokens:
        result = feed(token)
    return result


def _accepted(parser: InteractiveParser) -> set[str]:
    accepts: Callable[[], set[str]] = parser.accepts
    return accepts()


class _Parser:
    """After an error, a statement's tokens become one BROKEN token and are fed again."""

    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self._errors: list[Broken] = []
        self._checkpoint = lark_parser().parse_interactive("")
        self._position = 0  # How many tokens the checkpoint has been fed.

    def run(self, fatal: Diagnostic | None) -> list[Statement]:
        tokens = self._tokens
        while len(self._errors) <= limits.ERROR_COUNT.most:
            copy: Callable[..., InteractiveParser] = self._checkpoint.copy
            parser = copy(deepcopy_values=False)
            try:
                statements = _feed(parser, tokens[self._position :])
            except UnexpectedToken as failure:
                index = tokens.index(cast(Token, failure.token), self._position)
                accepted = _accepted(parser)
                found = explain(tokens[index], tokens[max(index - 1, 0)], accepted)
                if tokens[index].type == END:
                    return self._abandon(index, fatal or found)
                is_between = "BROKEN" in accepted
                self._skip(index if is_between else self._start(index), index, found)
                if tokens[self._position].type == END:
                    break
            else:
                return [*statements, Broken(fatal, [])] if fatal else statements
        return self._abandon(self._position, fatal)

    def _abandon(self, stop: int, last: Diagnostic | None) -> list[Statement]:
        """The whole statements before `stop`, then the errors in the unfinished one."""
        tokens, braces, whole = self._tokens, 0, 0
        for index in range(1, stop):
            previous = tokens[index - 1]
            braces += (previous.text == "{") - (previous.text == "}")
            starts = tokens[index].text in STATEMENT_KEYWORDS or not tokens[index].text
            if braces == 0 and starts and previous.text in (";", "}", ""):
                whole = index
        parser = lark_parser().parse_interactive("")
        statements = _feed(parser, [*tokens[:whole], tokens[-1]])
        statements += self._errors  # Repeats are dropped when they are reported.
        return [*statements, Broken(last, [])] if last else statements

    def _skip(self, start: int, culprit: int, diagnostic: Diagnostic) -> None:
        """Replaces the statement at `start`, and moves the checkpoint past it."""
        tokens, broken = self._tokens, BrokenToken()
        broken.type, broken.text = "BROKEN", ""
        broken.source, broken.start = tokens[start].source, tokens[start].start
        # Lark reduces the token only when it sees the next, so it is filled in below.
        _feed(self._checkpoint, [*tokens[self._position : start], broken])
        in_block = terminal_names()["}"] in _accepted(self._checkpoint)
        end = self._end(start, culprit, in_block=in_block)
        broken.statement = Broken(diagnostic, tokens[start:end])
        self._errors.append(broken.statement)
        tokens[start:end] = [broken]
        self._position = start + 1

    def _start(self, culprit: int) -> int:
        """Where the innermost statement that is unfinished at `culprit` starts."""
        tokens, braces = self._tokens, 0
        start = self._keyword_before(culprit)
        if tokens[start].text in OUTER_KEYWORDS:
            return start
        for index in range(start, self._position, -1):
            braces += (tokens[index].text == "{") - (tokens[index].text == "}")
            if braces > 0:  # This holds it, and may be a record's body.
                owner = self._keyword_before(index)
                is_record = tokens[owner].text in ("class", "def")
                return (
                    owner if is_record and tokens[index - 1].text != "else" else start
                )
        return start

    def _keyword_before(self, index: int) -> int:
        while index := index - 1:
            if self._tokens[index].text in STATEMENT_KEYWORDS:
                break
        return index

    def _end(self, start: int, culprit: int, *, in_block: bool) -> int:
        """Where the next statement seems to start."""
        tokens, braces = self._tokens, 0
        has_statements = tokens[start].text not in ("class", "def", "defm", "defvar")
        for index in range(start, len(tokens) - 1):
            text = tokens[index].text
            if index >= culprit and index > start:
                if text in OUTER_KEYWORDS and not has_statements:
                    return index
                follows_end = tokens[index - 1].text in (";", "}")
                if braces <= 0 and follows_end and text in STATEMENT_KEYWORDS:
                    return index
                if braces == 0 and text == "}" and follows_end and in_block:
                    return index
            braces += (text == "{") - (text == "}")
        return len(tokens) - 1

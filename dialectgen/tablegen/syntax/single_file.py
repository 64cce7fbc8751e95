"""One file's own tokens, for tools that work on its text. No include is read."""

from typing import NamedTuple

from dialectgen.diagnostics import Diagnostic, DiagnosticError, Source, Span
from dialectgen.tablegen.files import Files
from dialectgen.tablegen.syntax.lexer import Lexer
from dialectgen.tablegen.syntax.parser import parse_tokens
from dialectgen.tablegen.syntax.preprocessor import Preprocessor
from dialectgen.tablegen.syntax.tree import Statement, Token


class Include(NamedTuple):
    keyword: Token
    name: Token


class SingleFile(NamedTuple):
    source: Source
    tokens: list[Token]
    includes: list[Include]
    directives: list[Span]
    """Each runs on to the end of any text that it turns off."""
    fatal: Diagnostic | None
    """Why the tokens stop short, if they do."""

    def statements(self) -> list[Statement]:
        return parse_tokens(self.tokens, self.source, self.fatal)


def scan(source: Source, *, every_branch: bool) -> SingleFile:
    """Takes both sides of each conditional, or the side that holds without `-D`."""
    lexer, fatal = _Lexer(source, every_branch=every_branch), None
    try:
        lexer.scan(source)
    except DiagnosticError as failure:
        fatal = failure.diagnostics[0]
    directives = lexer.preprocessor.directives
    return SingleFile(source, lexer.tokens, lexer.includes, directives, fatal)


class _Preprocessor(Preprocessor):
    def __init__(self, source: Source, *, every_branch: bool) -> None:
        super().__init__(source, set())
        self.directives: list[Span] = []
        self._every_branch = every_branch

    def directive(self, start: int) -> int | None:
        end = super().directive(start)
        if end is not None:
            self.directives.append(Span(self._source, start, end))
        return end

    def _is_enabled(self) -> bool:
        return self._every_branch or super()._is_enabled()


class _Lexer(Lexer):
    def __init__(self, source: Source, *, every_branch: bool) -> None:
        super().__init__(Files((), None), ())
        self.includes: list[Include] = []
        self.preprocessor = _Preprocessor(source, every_branch=every_branch)

    def _preprocessor(self, source: Source) -> Preprocessor:
        return self.preprocessor

    def _enter(self, keyword: Token, name: Token) -> None:
        self.includes.append(Include(keyword, name))

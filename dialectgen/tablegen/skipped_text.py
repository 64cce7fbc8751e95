"""The text that conditionals kept out of a load, which no record shows."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from dialectgen.diagnostics import DiagnosticError, Source, Span
from dialectgen.tablegen.files import Files
from dialectgen.tablegen.records import Records
from dialectgen.tablegen.syntax.lexer import Lexer
from dialectgen.tablegen.syntax.preprocessor import Preprocessor
from dialectgen.tablegen.syntax.tree import Token

_CONDITIONAL = re.compile(r"^[ \t]*#(ifn?def|else|endif)\b[ \t]*(\w*)", re.MULTILINE)
# Skipped text need not be TableGen, so the lexer cannot be asked.
_WORD = re.compile(
    r'//[^\n]*|/\*.*?(?:\*/|\Z)|(include\s*"([^"\n]*)"|"(?:\\.|[^"\n])*"|\w+|\S)',
    re.DOTALL,
)


class Skipped(NamedTuple):
    macro: str
    is_defined: bool
    span: Span
    """The directive that it follows."""
    words: tuple[str, ...]
    """Without comments, and with those of the files that it would include."""


def skipped_text(
    records: Records,
    include_dirs: Sequence[str],
    defines: Collection[str],
    read: Callable[[str], bytes] | None = None,
) -> list[Skipped]:
    """Leaves out what a `#define` hides, such as the body of a file that is read again."""
    if not records.defs:
        return []
    root = next(iter(records.defs.values())).span.source
    while root.included_at:
        root = root.included_at.source
    scanner = _Scanner(Files(include_dirs, read), defines)
    scanner.scan(root)
    return [s for s in scanner.skipped if s.macro in defines or not s.is_defined]


class _Scanner(Lexer):
    def __init__(self, files: Files, defines: Collection[str]) -> None:
        super().__init__(files, defines)
        self.skipped: list[Skipped] = []
        self._open: list[str] = []

    def _scan_special(self, token: Token, preprocessor: Preprocessor) -> int:
        end = super()._scan_special(token, preprocessor)
        if token.text != "#":
            return end
        text = token.source.text[token.start : end]
        for number, found in enumerate(_CONDITIONAL.finditer(text)):
            if found[1].startswith("if"):
                self._open.append(found[2])
            if number == 0 and self._open and "\n" in text:
                span = Span(token.source, token.start, token.start + found.end())
                macro = self._open[-1]
                is_defined = macro in self._macros
                body = text[found.end() : text.rindex("\n")]
                words = tuple(self._words(body, span, set()))
                self.skipped.append(Skipped(macro, is_defined, span, words))
            if found[1] == "endif" and self._open:
                self._open.pop()
        return end

    def _words(self, text: str, at: Span, seen: set[str]) -> Iterator[str]:
        for word, name in _WORD.findall(text):
            if word:
                yield word
            if name and name not in seen:
                seen.add(name)
                if source := self._included(name, at):
                    yield from self._words(source.text, Span(source, 0, 0), seen)

    def _included(self, name: str, at: Span) -> Source | None:
        with suppress(DiagnosticError):
            return self._files.include(name, at)
        return None

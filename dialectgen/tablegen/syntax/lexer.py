"""Text to tokens. As in LLVM, includes and the preprocessor act at this level."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import islice

from dialectgen.diagnostics import Diagnostic, DiagnosticError, Source, Span
from dialectgen.diagnostics.messages import error
from dialectgen.tablegen import limits
from dialectgen.tablegen.files import Files
from dialectgen.tablegen.syntax.grammar import terminal_names
from dialectgen.tablegen.syntax.preprocessor import (
    Preprocessor,
    comment_end,
    skip_blanks,
)
from dialectgen.tablegen.syntax.tree import Token, span_of

STATEMENT_KEYWORDS = frozenset(
    (
        "assert",
        "class",
        "def",
        "defm",
        "defset",
        "deftype",
        "defvar",
        "dump",
        "foreach",
        "if",
        "let",
        "multiclass",
    )
)
OUTER_KEYWORDS = STATEMENT_KEYWORDS - {"assert", "defvar", "dump", "let"}
"""These cannot stand in a record's body."""
TYPE_KEYWORDS = frozenset(("bit", "bits", "code", "dag", "int", "list", "string"))
KEYWORDS = (
    STATEMENT_KEYWORDS
    | TYPE_KEYWORDS
    | {"else", "false", "field", "in", "then", "true"}
)
_NESTING_CHANGE = dict.fromkeys("([{<", 1) | dict.fromkeys(")]}>", -1)

# A name may start with digits, unless they begin a hexadecimal or binary number.
_TOKEN = re.compile(
    r"""[ \t\n]* (?: //[^\n]* [ \t\n]* )*
    ( [A-Za-z_]\w* | [,<>\]();:=] | \[\{? | "[^"\\\n]*(?:\\.[^"\\\n]*)*"?
    | 0x[0-9a-fA-F]+ | 0b[01]+ | \d+(?!x[0-9a-fA-F]|b[01])[A-Za-z_]\w* | [-+]?\d+
    | \$[A-Za-z_]\w* | ![A-Za-z]+ | \.\.\.? | /\* | . | \Z )""",
    re.VERBOSE | re.ASCII,
)
_CLOSED_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')
_INTEGER = re.compile(r"0x[0-9a-fA-F]+|[-+]?[0-9]+")
_BINARY = re.compile(r"0b[01]+")
_ESCAPE = re.compile(r"\\(.)")
_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\", '"': '"', "'": "'"}
_LOOK_ALIKES: dict[str, str] = {
    **dict.fromkeys(
        "\u201c\u201d\u201e\u2018\u2019\u00ab\u00bb'", "a straight double quote"
    ),
    **dict.fromkeys("\u2010\u2011\u2013\u2014\u2212", "a hyphen (-)"),
    "\u2026": "three full stops (...)",
}


def string_value(text: str) -> str:
    """The contents of a QUOTED token."""
    if "\\" not in text:
        return text[1:-1]
    return _ESCAPE.sub(lambda escape: _ESCAPES[escape[1]], text[1:-1])


def integer_value(text: str) -> int:
    """The value of an INTEGER token, as 64 bits with a sign."""
    value = _unwrapped(text)
    return value - 2**64 if value >= 2**63 else value


def _unwrapped(text: str) -> int:
    if text.startswith("0x"):
        return int(text, 16)
    # Python refuses to convert thousands of digits, and 21 are out of range already.
    magnitude = int(text.lstrip("+-0")[:21] or "0")
    return -magnitude if text[0] == "-" else magnitude


def _kind_of(text: str) -> str | None:
    """The terminal of a well-formed token that needs no further attention."""
    head = text[:1]
    if head == '"':
        escapes = set(_ESCAPE.findall(text))
        is_valid = _CLOSED_STRING.fullmatch(text) and escapes <= _ESCAPES.keys()
        return "QUOTED" if is_valid else None
    if head in ("$", "!"):
        return None if text == head else "VARNAME" if head == "$" else "BANG"
    if not (head == "_" or (head.isalnum() and head.isascii()) or head in ("+", "-")):
        return None
    if head <= "9" and _INTEGER.fullmatch(text):
        return "INTEGER" if -(2**63) <= _unwrapped(text) < 2**64 else None
    if head == "0" and _BINARY.fullmatch(text):
        return "BINARY" if len(text[2:].lstrip("0")) <= 64 else None
    return None if text == "include" else "ID"


def explain_invalid(token: Token) -> Diagnostic:
    """What is wrong with an INVALID token."""
    text, span = token.text, span_of(token)
    if text[0] == '"' and not _CLOSED_STRING.fullmatch(text):
        return Diagnostic("this string does not end on its line", span)
    if text[0] == '"':
        escape = next(e for e in _ESCAPE.finditer(text) if e[1] not in _ESCAPES)
        span = Span(span.source, span.start + escape.start(), span.start + escape.end())
        escapes = "the escapes are \\\\, \\\", \\', \\n and \\t"
        return Diagnostic(f"invalid escape '{escape[0]}'", span, hint=escapes)
    if text == "..":
        return Diagnostic("unexpected '..'", span, hint="a range is written 0...3")
    if len(text) > 1:
        return Diagnostic("this number does not fit in 64 bits", span)
    if text in "$!":
        return Diagnostic(f"expected a name right after '{text}'", span)
    shown = repr(text)
    if not (text.isascii() and text.isprintable()):
        shown = f"U+{ord(text):04X} {unicodedata.name(text, '')}".rstrip()
    wanted = _LOOK_ALIKES.get(text)
    if unicodedata.category(text) == "Zs":
        wanted = "an ordinary space"
    hint = f"replace it with {wanted}" if wanted else None
    return Diagnostic(f"unexpected character {shown}", span, hint=hint)


class Lexer:
    """Appends to `tokens`, which keeps what came before any error that is raised."""

    def __init__(self, files: Files, defines: Iterable[str]) -> None:
        self.tokens: list[Token] = []
        self._files = files
        self._macros = set(defines)
        self._kinds = {**terminal_names(), "+": "PLUS"}
        self._paste = self._kinds.pop("#")  # It may start a directive.
        self._nesting = 0
        self._invalid_count = 0
        self._open_paths: list[str] = []

    def scan(self, source: Source) -> None:
        self._open_paths.append(source.path)
        preprocessor = self._preprocessor(source)
        position = 0
        while (token := self._scan_plain(source, position)).text:
            position = self._scan_special(token, preprocessor)
        preprocessor.finish()
        self._open_paths.pop()

    def _preprocessor(self, source: Source) -> Preprocessor:
        return Preprocessor(source, self._macros)

    def _scan_plain(self, source: Source, position: int) -> Token:
        """Takes tokens until one needs attention, and returns that one."""
        kinds, append, nesting = self._kinds, self.tokens.append, self._nesting
        deepest = limits.NESTING.most
        room = limits.TOKEN_COUNT.most - len(self.tokens)
        for match in islice(_TOKEN.finditer(source.text, position), room + 1):
            token = Token()
            token.text = text = match[1]
            token.source = source
            token.start = match.start(1)
            kind = kinds.get(text)
            if kind is None:
                kind = _kind_of(text)
                if kind is None:
                    break
                kinds[text] = kind
            elif text in _NESTING_CHANGE:
                nesting += _NESTING_CHANGE[text]
                if nesting > deepest:
                    raise limits.NESTING.exceeded(span_of(token))
            token.type = kind
            append(token)
        if len(self.tokens) + bool(token.text) > limits.TOKEN_COUNT.most:
            raise limits.TOKEN_COUNT.exceeded(span_of(token))
        self._nesting = nesting
        return token

    def _scan_special(self, token: Token, preprocessor: Preprocessor) -> int:
        """Deals with `token`, and says where to go on."""
        source, start = token.source, token.start
        token.type = "INVALID"
        if token.text == "/*":
            end = comment_end(source, start)
            preprocessor.saw_comment(start, end)
            return end
        if token.text == "include":
            return self._include(token)
        if token.text == "#":
            if (resume := preprocessor.directive(start)) is not None:
                return resume
            following = skip_blanks(source, start + 1)
            trails = source.text.startswith((":", ";", "{"), following)
            token.type = "TRAILING_PASTE" if trails else self._paste
        elif token.text == "[{":
            end = source.text.find("}]", start + 2)
            if end < 0:
                raise error("this code block has no closing '}]'", span_of(token))
            token.type, token.text = "CODE_BLOCK", source.text[start : end + 2]
        else:
            self._invalid_count += 1
            if self._invalid_count > limits.ERROR_COUNT.most:
                # This is hardly TableGen, and the rest would be slow to read.
                raise DiagnosticError(explain_invalid(token))
        self.tokens.append(token)
        return start + len(token.text)

    def _include(self, keyword: Token) -> int:
        source = keyword.source
        start = skip_blanks(source, keyword.start + len(keyword.text))
        match = _TOKEN.match(source.text, start)
        assert match is not None
        name = Token()
        name.text, name.source, name.start = match[1], source, start
        at = span_of(name)
        if _kind_of(name.text) != "QUOTED":
            if name.text[:1] in ('"', *_LOOK_ALIKES) or not name.text.isascii():
                raise DiagnosticError(explain_invalid(name))
            raise error("expected a file name in quotes after 'include'", at)
        self._enter(keyword, name)
        return match.end()

    def _enter(self, keyword: Token, name: Token) -> None:
        at = span_of(name)
        included = self._files.include(string_value(name.text), at)
        if len(self._open_paths) >= limits.INCLUDE_DEPTH.most:
            raise self._too_deep(included, at)
        self.scan(included)

    def _too_deep(self, included: Source, at: Span) -> limits.LimitError:
        if included.path not in self._open_paths:
            return limits.INCLUDE_DEPTH.exceeded(at)
        # Report the first time round the cycle, not a hundred "included from" lines.
        outer: Span | None = at
        while outer:
            if (outer.source.path, outer.start) == (at.source.path, at.start):
                at = outer
            outer = outer.source.included_at
        (found,) = limits.INCLUDE_DEPTH.exceeded(at).diagnostics
        hint = f"'{included.path}' includes itself; guard it with #ifndef and #define"
        return limits.LimitError(found._replace(hint=hint))

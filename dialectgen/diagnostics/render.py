"""Diagnostics as text for a person: the place, the message, the line and a caret."""

import re
from collections.abc import Iterator
from unicodedata import combining, east_asian_width

from dialectgen.diagnostics.messages import Diagnostic, Severity
from dialectgen.diagnostics.spans import Span

_EXCERPT_WIDTH = 160
_MOST_INCLUDE_NOTES = 8
_COMMAND = (
    r"(?im)(^[^\S\n]*(?=::)|(?=##\[))[:#](?=(?::|#\[)(?:error|warning|notice|debug|echo"
    r"|(?:end)?group|(?:add|remove|save|set|stop)-))"
)
_BOLD, _GREEN = "1", "1;32"
_STYLES = {Severity.ERROR: "1;31", Severity.WARNING: "1;35", Severity.NOTE: "1;36"}


def render_text(diagnostic: Diagnostic, *, colour: bool = False) -> str:
    code = f" [{diagnostic.code}]" if diagnostic.code else ""
    message, span = diagnostic.message + code, diagnostic.span
    lines = list(_entry(diagnostic.severity, message, span, colour))
    if diagnostic.hint:
        lines.append(
            f"  {_paint('hint:', _GREEN, colour)} {printable(diagnostic.hint)}"
        )
    for note in diagnostic.notes:
        lines += _entry(Severity.NOTE, note.message, note.span, colour)
    for include in _includes(span)[:_MOST_INCLUDE_NOTES]:
        lines.append(_heading(Severity.NOTE, "included from here", include, colour))
    return inert("\n".join(lines))


def inert(text: str) -> str:
    """`text` without what GitHub's runner would obey on finding it in a log."""
    return re.sub(_COMMAND, "\\1\ufffd", text)


def printable(text: str) -> str:
    """`text` without characters that would steer a terminal or hide themselves."""
    return "".join(c if c.isprintable() or c == "\n" else "\ufffd" for c in text)


def _includes(span: Span | None) -> list[Span]:
    chain = []
    while span and (span := span.source.included_at):
        chain.append(span)
    return chain


def _entry(
    severity: Severity, message: str, span: Span | None, colour: bool
) -> Iterator[str]:
    yield _heading(severity, message, span, colour)
    if span and span.source.text:
        line, marker = _excerpt(span)
        yield f"  {line}"
        yield f"  {_paint(marker, _GREEN, colour)}"


def _heading(severity: Severity, message: str, span: Span | None, colour: bool) -> str:
    place = _paint(printable(f"{span}: "), _BOLD, colour) if span else ""
    label = _paint(f"{severity}:", _STYLES[severity], colour)
    return f"{place}{label} {printable(message)}"


def _excerpt(span: Span) -> tuple[str, str]:
    """The span's first line, cut to a window if it is long, and a marker to put below."""
    line = span.source.line_span(span.line)
    first = line.start
    if span.start - first > _EXCERPT_WIDTH:
        first = span.start - _EXCERPT_WIDTH // 2
    last = min(line.end, max(first + _EXCERPT_WIDTH, span.start + 40))

    def shown(start: int, end: int) -> str:
        return printable(span.source.text[start:end].replace("\t", "    "))

    indent = _width(shown(first, span.start))
    marked = _width(shown(span.start, min(span.end, last)))
    return shown(first, last), " " * indent + "^" + "~" * (marked - 1)


def _width(text: str) -> int:
    return sum(0 if combining(c) else 1 + (east_asian_width(c) in "WF") for c in text)


def _paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if colour else text

"""Diagnostics for a program to read: JSON, and GitHub's workflow commands."""

import json
from collections.abc import Iterable
from pathlib import Path

from dialectgen.diagnostics.messages import Diagnostic, Severity
from dialectgen.diagnostics.render import printable
from dialectgen.diagnostics.spans import Span

_COMMANDS = {
    Severity.ERROR: "error",
    Severity.WARNING: "warning",
    Severity.NOTE: "notice",
}
_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render_json(diagnostics: Iterable[Diagnostic]) -> str:
    """One document, in ASCII, so that any file name or text survives any pipe."""
    return json.dumps({"diagnostics": [*map(_entry, diagnostics)]}, indent=2)


def json_place(span: Span | None) -> dict[str, str | int] | None:
    """Lines and columns count from 1, and the end is just past the last character."""
    if span is None:
        return None
    end = span._replace(start=span.end)
    return {
        "file": span.source.path,
        "line": span.line,
        "column": span.column,
        "end_line": end.line,
        "end_column": end.column,
    }


def _entry(diagnostic: Diagnostic) -> dict[str, object]:
    return {
        "severity": diagnostic.severity,
        "code": diagnostic.code,
        "message": diagnostic.message,
        "place": json_place(diagnostic.span),
        "hint": diagnostic.hint,
        "notes": [
            {"message": note.message, "place": json_place(note.span)}
            for note in diagnostic.notes
        ],
    }


def render_github(diagnostic: Diagnostic, workspace: Path | None = None) -> str:
    """One line. GitHub finds a file by its path from `workspace`, the repository's root."""
    properties = _github_place(diagnostic.span, workspace) if diagnostic.span else {}
    if diagnostic.code:
        properties["title"] = diagnostic.code
    listed = ",".join(
        f"{key}={printable(str(value)).translate(_IN_PROPERTY)}"
        for key, value in properties.items()
    )
    lines = [diagnostic.message]
    if diagnostic.hint:
        lines.append(f"hint: {diagnostic.hint}")
    for note in diagnostic.notes:
        lines.append(f"{f'{note.span}: ' if note.span else ''}note: {note.message}")
    command = f"{_COMMANDS[diagnostic.severity]} {listed}".rstrip()
    message = printable("\n".join(lines)).translate(_IN_MESSAGE)
    return f"::{command}::{message}"


def _github_place(span: Span, workspace: Path | None) -> dict[str, str | int]:
    path = Path(span.source.path)
    if workspace and path.resolve().is_relative_to(workspace.resolve()):
        path = path.resolve().relative_to(workspace.resolve())
    last = span._replace(start=max(span.start, span.end - 1))
    place: dict[str, str | int] = {"file": path.as_posix(), "line": span.line}
    # GitHub takes columns only within one line.
    if last.line > span.line:
        return place | {"endLine": last.line}
    return place | {"col": span.column, "endColumn": last.column}

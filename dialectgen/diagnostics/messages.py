"""Diagnostics, and the exception that carries them."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from dialectgen.diagnostics.spans import Span


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class Note(NamedTuple):
    """A second place or fact that explains a diagnostic."""

    message: str
    span: Span | None = None


class Diagnostic(NamedTuple):
    """One thing to tell the user. `hint` says how to mend it; `code` names a lint."""

    message: str
    span: Span | None = None
    severity: Severity = Severity.ERROR
    notes: tuple[Note, ...] = ()
    hint: str | None = None
    code: str | None = None

    def __str__(self) -> str:
        place = f"{self.span}: " if self.span else ""
        hint = f" ({self.hint})" if self.hint else ""
        return f"{place}{self.severity}: {self.message}{hint}"


class DiagnosticError(Exception):
    """Bad input. `diagnostics` holds everything that was found, warnings included."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def error(
    message: str,
    span: Span | None = None,
    *,
    hint: str | None = None,
    notes: Iterable[Note] = (),
) -> DiagnosticError:
    """An exception that holds one error, ready to raise."""
    return DiagnosticError(Diagnostic(message, span, notes=tuple(notes), hint=hint))


def has_errors(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(found.severity is Severity.ERROR for found in diagnostics)

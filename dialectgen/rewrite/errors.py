"""Messages that point at an instruction."""

from collections.abc import Iterable

from llvmlite import ir

from dialectgen.diagnostics import Diagnostic, DiagnosticError, Note, Severity
from dialectgen.ir.core.locations import source_notes, source_span

_LONGEST_QUOTATION = 160


class RewriteError(DiagnosticError, TypeError, ValueError):
    """An edit that would break the function was refused, and not made.

    It is both kinds of built-in error, since a wrong IR type is a wrong Python value.
    """


def quotation(value: ir.Value) -> str:
    """An instruction's text or another value's name, on one line."""
    text = str(value) if isinstance(value, ir.Instruction) else value.get_reference()
    text = " ".join(text.split())
    return (
        text if len(text) <= _LONGEST_QUOTATION else f"{text[:_LONGEST_QUOTATION]}..."
    )


def _whereabouts(value: ir.Value) -> str:
    if isinstance(value, ir.Instruction):
        place = f"@{value.function.name}, block %{value.parent.name}"
        return f"in {place}: {quotation(value)}"
    if isinstance(value, ir.Argument | ir.Block):
        return f"in @{value.parent.name}: {quotation(value)}"
    return f"at {quotation(value)}"


def diagnostic_at(
    value: ir.Value,
    message: str,
    *,
    severity: Severity = Severity.ERROR,
    hint: str | None = None,
    notes: Iterable[Note] = (),
) -> Diagnostic:
    """Points at the text that `value` was read from, or else names its function."""
    span = source_span(value.parent if isinstance(value, ir.Argument) else value)
    if span is None:
        first, newline, rest = message.partition("\n")
        message = f"{first} ({_whereabouts(value)}){newline}{rest}"
    return Diagnostic(message, span, severity, (*source_notes(value), *notes), hint)


def error_at(
    value: ir.Value,
    message: str,
    *,
    hint: str | None = None,
    notes: Iterable[Note] = (),
) -> DiagnosticError:
    """An error about an instruction, a block or a function, ready to raise."""
    return DiagnosticError(diagnostic_at(value, message, hint=hint, notes=notes))


def refusal(value: ir.Value, message: str, hint: str | None = None) -> RewriteError:
    return RewriteError(diagnostic_at(value, message, hint=hint))

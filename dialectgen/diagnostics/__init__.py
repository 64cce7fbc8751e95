"""Located messages about a user's input, shared by the generator and the runtime."""

from dialectgen.diagnostics.messages import Diagnostic, DiagnosticError, Note, Severity
from dialectgen.diagnostics.spans import Source, Span

__all__ = ["Diagnostic", "DiagnosticError", "Note", "Severity", "Source", "Span"]

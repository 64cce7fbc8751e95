"""Puts an error on the line where llvm-tblgen puts it.

llvm-tblgen often points at the token after a mistake. On the same line, the mistake itself
is the better place for a caret; on another, it gets a note.
"""

from collections.abc import Sequence

from dialectgen.diagnostics import DiagnosticError, Note, Span
from dialectgen.diagnostics.messages import error
from dialectgen.tablegen.preprocessor import skip_blanks
from dialectgen.tablegen.syntax import Place, span_of


def after(place: Place) -> Span:
    """The first character of the token that follows `place`."""
    source, _, end = span_of(place)
    start = skip_blanks(source, end)
    return Span(source, start, min(start + 1, len(source.text)))


def mistake(
    message: str,
    culprit: Place,
    noticed: Span | None = None,
    *,
    hint: str | None = None,
    notes: Sequence[Note] = (),
) -> DiagnosticError:
    """An error in `culprit`, which llvm-tblgen reports at `noticed`, or else after it."""
    span, noticed = span_of(culprit), noticed or after(culprit)
    if (span.source, span.line) == (noticed.source, noticed.line):
        return error(message, span, hint=hint, notes=notes)
    notes = [Note("the mistake is here", span), *notes]
    return error(message, noticed, hint=hint, notes=notes)

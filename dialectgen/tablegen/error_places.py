"""Words an error, and puts it on the line where llvm-tblgen puts it.

llvm-tblgen often points at the token after a mistake. On the same line, the mistake itself
is the better place for a caret; on another, it gets a note.
"""

from collections.abc import Iterable, Sequence

from dialectgen.diagnostics import DiagnosticError, Note, Span
from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.tablegen.syntax.preprocessor import skip_blanks
from dialectgen.tablegen.syntax.tree import Place, span_of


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


def suggestion(name: str, candidates: Iterable[str]) -> str | None:
    """Like `did_you_mean`, but quick among the 30,000 names of a large file."""
    near = [one for one in candidates if abs(len(one) - len(name)) <= 8]
    if len(near) > 2000:
        head, tail = name[: len(name) // 2], name[len(name) // 2 :]
        near = [one for one in near if one.startswith(head) or one.endswith(tail)]
    return did_you_mean(name, near[:5000]) if len(name) <= 200 else None

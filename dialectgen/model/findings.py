"""Collects diagnostics, so that one run reports every independent error."""

from collections.abc import Iterator
from contextlib import contextmanager

from dialectgen.diagnostics import Diagnostic, DiagnosticError, Note, Severity, Span
from dialectgen.tablegen import Record


class AlreadyReportedError(DiagnosticError):
    """Abandons a definition that depends on a broken one, without a second message."""


class Findings:
    def __init__(self) -> None:
        self._found: dict[tuple[str, Span | None], Diagnostic] = {}
        self._failures = 0
        self._record: Record | None = None

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return tuple(self._found.values())

    def add(self, diagnostic: Diagnostic) -> None:
        """Adds a diagnostic once, however many records its class or multiclass has."""
        notes = (*diagnostic.notes, *self._origin(diagnostic.span))
        self._failures += diagnostic.severity is Severity.ERROR
        key = diagnostic.message, diagnostic.span
        self._found.setdefault(key, diagnostic._replace(notes=notes))

    def warn(
        self, message: str, span: Span, hint: str | None = None, *, code: str
    ) -> None:
        self.add(Diagnostic(message, span, Severity.WARNING, hint=hint, code=code))

    @contextmanager
    def recovering(self, record: Record | None = None) -> Iterator[None]:
        """Notes an error and goes on after the block, which is about `record` if given."""
        outer, self._record = self._record, record or self._record
        try:
            yield
        except DiagnosticError as failure:
            self._failures += 1
            for diagnostic in failure.diagnostics:
                self.add(diagnostic)
        finally:
            self._record = outer

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Goes no further than the block if it recovered from an error."""
        before = self._failures
        yield
        if self._failures != before:
            raise AlreadyReportedError

    def _origin(self, span: Span | None) -> Iterator[Note]:
        record = self._record
        if record is None or span is None:
            return
        if span.source is not record.span.source or span.start < record.span.start:
            yield Note(f"in the definition of '{record.name}'", record.span)
        for defm in record.instantiated_at:
            yield Note(f"'{record.name}' comes from this defm", defm)

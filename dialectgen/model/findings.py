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

    def recovering(self, record: Record | None = None) -> "_Recovery":
        """Notes an error and goes on after the block, which is about `record` if given."""
        return _Recovery(self, record)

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


class _Recovery:
    """Far quicker than a generator, and it surrounds the reading of every operand."""

    __slots__ = ("_findings", "_outer", "_record")

    def __init__(self, findings: Findings, record: Record | None) -> None:
        self._findings, self._record, self._outer = findings, record, findings._record

    def __enter__(self) -> None:
        self._findings._record = self._record or self._outer

    def __exit__(self, kind: object, failure: object, traceback: object) -> bool:
        findings = self._findings
        if isinstance(failure, DiagnosticError):
            findings._failures += 1
            for diagnostic in failure.diagnostics:
                findings.add(diagnostic)
        findings._record = self._outer
        return isinstance(failure, DiagnosticError)

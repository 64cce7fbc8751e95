"""Which lints are turned off, for the project or by `NoLint`."""

from collections.abc import Collection, Iterator

from dialectgen.diagnostics import Diagnostic, Span
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.model.dialect import Model
from dialectgen.review.lints.findings import Code, Finding
from dialectgen.tablegen import Record, RecordClass, Records

_CODES = [code.value for code in Code]


def unknown_code(code: str, span: Span | None) -> Diagnostic | None:
    if code in _CODES:
        return None
    hint = did_you_mean(code, _CODES) or f"the codes are {', '.join(_CODES)}"
    return Diagnostic(f"no lint has the code '{code}'", span, hint=hint)


class Switches:
    """`errors` are the unknown codes in `NoLint` lists."""

    def __init__(self, model: Model, disabled: Collection[str]) -> None:
        self._disabled = disabled
        self._classes = {
            each.span.source: records.classes
            for records in model.records
            for each in _subjects(records)
        }
        self._subjects: dict[Span | None, Record] = {
            each.span: each for r in model.records for each in r.defs.values()
        }
        for dialect in model.dialects:
            for pattern in (*dialect.patterns, *dialect.meanings):
                spans = (use.span for use in pattern.uses)
                self._subjects |= dict.fromkeys(spans, pattern.definition.record)
        errors = (
            unknown_code(code, _place_of(code, self._first_with(code, each)))
            for records in model.records
            for each in _subjects(records)
            for code in _own_codes(each)
        )
        self.errors = list({str(each): each for each in errors if each}.values())

    def allow(self, finding: Finding) -> bool:
        return not self._is_off(finding.code, finding.subject)

    def allow_warning(self, warning: Diagnostic) -> bool:
        """For the model's own, which know their place but not their record."""
        if subject := self._subjects.get(warning.span):
            return not self._is_off(warning.code, subject)
        return warning.code not in self._disabled

    def _is_off(self, code: str | None, subject: Record | RecordClass) -> bool:
        dialect = subject.fields.get("dialect")
        owners = [subject, dialect] if isinstance(dialect, Record) else [subject]
        lists = (_own_codes(each) for one in owners for each in self._lineage(one))
        return code in self._disabled or any(code in codes for codes in lists)

    def _lineage(self, subject: Record | RecordClass) -> Iterator[Record | RecordClass]:
        """Bases first. Each counts, though in TableGen a later list replaces an earlier."""
        if "NoLint" in subject.superclasses:
            classes = self._classes[subject.span.source]
            yield from (classes[name] for name in subject.superclasses)
            yield subject

    def _first_with(self, code: str, subject: Record | RecordClass) -> Span:
        return next(e.span for e in self._lineage(subject) if code in _own_codes(e))


def _subjects(records: Records) -> Iterator[Record | RecordClass]:
    """Those that have a `NoLint` list."""
    yield from (c for c in records.classes.values() if "NoLint" in c.superclasses)
    yield from records.derived_from("NoLint")


def _own_codes(subject: Record | RecordClass) -> list[str]:
    codes = subject.fields.get("disabledLints")
    if "NoLint" not in subject.superclasses or not isinstance(codes, tuple):
        return []
    return [code for code in codes if isinstance(code, str)]


def _place_of(code: str, name: Span) -> Span:
    """Where the code is written after a record's name. Lists keep no places."""
    start = name.source.text.find(f'"{code}"', name.end)
    return name if start < 0 else Span(name.source, start, start + len(code) + 2)

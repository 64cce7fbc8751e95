"""One warning for each place to mend, however many defs come from there."""

from collections.abc import Iterator, Sequence

from dialectgen.diagnostics import Diagnostic, Note, Severity, Span
from dialectgen.model.constraints.words import listed
from dialectgen.model.dialect import Model
from dialectgen.model.ownership import Places
from dialectgen.model.read.dags import show
from dialectgen.review.lints.findings import Code, Finding
from dialectgen.tablegen import Record, RecordClass

_MOST_NAMES = 4
# A list keeps no place, so only its ops can show that a class wrote their traits.
_INHERITED = (
    Code.MISSING_MEMORY_TRAIT,
    Code.MISSING_RETURN_TRAIT,
    Code.MISSING_NOUNWIND,
    Code.CONTRADICTORY_TRAITS,
)
# These never fail `--strict`.
_SUGGESTIONS = (Code.MISSING_NOUNWIND,)


def grouped(
    findings: Sequence[Finding], model: Model, places: Places
) -> Iterator[Diagnostic]:
    alike: dict[tuple[Code, str], list[Finding]] = {}
    for finding in findings:
        alike.setdefault((finding.code, finding.message), []).append(finding)
    for (code, _), group in alike.items():
        bases = _guilty_classes(group, model, places) if code in _INHERITED else {}
        by_place: dict[object, list[Finding]] = {}
        for finding in group:
            base = bases.get(finding.subject.span)
            span = base.span if base else finding.place
            if not places.is_users(span):
                span = places.origin(finding.subject)
            by_place.setdefault(places.key(span), []).append(
                finding._replace(span=span)
            )
        for together in by_place.values():
            yield _diagnostic(together, bases.get(together[0].subject.span))


def _guilty_classes(
    group: Sequence[Finding], model: Model, places: Places
) -> dict[Span, RecordClass]:
    """By a def's place, its most general class whose several defs are all in `group`."""
    guilty = {each.subject.span for each in group}
    found: dict[Span, RecordClass] = {}
    for records in model.records:
        for base in records.classes.values():
            if places.is_users(base.span):
                defs = {each.span for each in records.derived_from(base.name)}
                if len(defs) > 1 and defs <= guilty:
                    found = dict.fromkeys(defs, base) | found
    return found


def _diagnostic(together: Sequence[Finding], base: RecordClass | None) -> Diagnostic:
    first = together[0]
    names = list(dict.fromkeys(_name(each.subject) for each in together))
    subject, others = names[0], names[1:]
    if base:
        subject, others = f"every op of class '{base.name}'", names
    message = first.message.replace("{}", subject, 1)
    notes = list(first.notes)
    if others:
        shown, more = others[:_MOST_NAMES], len(others) - _MOST_NAMES
        text = listed([*shown, f"{more} more"] if more > 0 else shown, "and")
        notes.append(Note(f"they are {text}" if base else f"likewise {text}"))
    return Diagnostic(
        f"{message}: {first.reason}" if first.reason else message,
        first.place,
        Severity.NOTE if first.code in _SUGGESTIONS else Severity.WARNING,
        tuple(notes),
        first.hint,
        first.code.value,
    )


def _name(subject: Record | RecordClass) -> str:
    return f"'{show(subject) if isinstance(subject, Record) else subject.name}'"

"""Changes for a person, for a pull request, and for programs."""

import json
from collections.abc import Callable, Iterator, Sequence

from dialectgen.diagnostics import Diagnostic, Note, Severity
from dialectgen.diagnostics.formats import json_place
from dialectgen.diagnostics.render import inert, printable
from dialectgen.emit.markdown.escaping import code, fenced
from dialectgen.model.constraints.words import listed
from dialectgen.review.diff.changes import (
    Breakage,
    Change,
    Edit,
    Kind,
    Review,
    grouped,
    is_breaking,
)

_HEADINGS = {
    Kind.IR: "Breaks existing IR",
    Kind.PYTHON: "Breaks Python callers",
    Kind.OPTIMISER: "Changes what optimisers may assume",
    Kind.COMPATIBLE: "Compatible",
}
_SEVERITIES = {Kind.OPTIMISER: Severity.WARNING, Kind.COMPATIBLE: Severity.NOTE}
_COLOURS = {Kind.OPTIMISER: "1;35", Kind.COMPATIBLE: "1;32"}
_Quote = Callable[[object], str]


def as_text(review: Review, *, colour: bool = False) -> str:
    lines, changes = [], review.changes
    for kind, groups in _sections(changes):
        style = _COLOURS.get(kind, "1;31")
        lines.append(
            f"\x1b[{style}m{_HEADINGS[kind]}\x1b[0m" if colour else _HEADINGS[kind]
        )
        for group in groups:
            details = [*_subjects(group, _one_line), *_edits(group, _one_line)]
            if witness := _witness(group):
                details.append(f"No longer valid: {witness}")
            lines.append(printable(f"  {_headline(group[0])}"))
            lines += (
                printable(f"    {each}").replace("\n", "\n      ") for each in details
            )
        lines.append("")
    for heading, entries in _appendices(review, _one_line):
        lines += (heading, *(printable(f"  {each}") for each in entries), "")
    return inert("\n".join([*lines, _verdict(review), ""]))


def _one_line(text: object) -> str:
    return str(text).replace("\n", "\\n")


def as_markdown(review: Review) -> str:
    lines = ["## Dialect changes", "", _verdict(review)]
    for kind, groups in _sections(review.changes):
        lines += ("", f"### {_HEADINGS[kind]}", "")
        for group in groups:
            lines.append(f"- {_headline(group[0])}")
            details = (*_subjects(group, code), *_edits(group, code))
            lines += (f"  - {each}" for each in details)
            if witness := _witness(group):
                lines.append("  - No longer valid:")
                lines += (f"    {each}" for each in fenced(witness, "llvm").split("\n"))
    for heading, entries in _appendices(review, code):
        lines += ("", f"### {heading}", "", *(f"- {each}" for each in entries))
    return "\n".join([*lines, ""])


def as_json(review: Review) -> str:
    entries = [
        {
            "kind": change.kind,
            "group": number,
            "subject": change.subject._asdict(),
            "message": change.message,
            "consequence": change.consequence,
            "place": json_place(change.span),
            "in_old": change.in_old,
            "edits": [edit._asdict() for edit in change.edits],
            "witness": change.witness,
            "proven": change.proven,
            "guess": change.is_guess,
            "was": change.was,
        }
        for number, group in enumerate(grouped(review.changes))
        for change in group
    ]
    calls = [
        {
            "place": json_place(each.span),
            "subject": each.subject or None,
            "message": each.reason,
            "mechanical": each.is_mechanical,
        }
        for each in review.breakages or ()
    ]
    document = {
        "breaking": is_breaking(review.changes),
        "changes": entries,
        "calls": calls,
        "notes": [
            {"message": n.message, "place": json_place(n.span)} for n in review.notes
        ],
    }
    return json.dumps(document, indent=2) + "\n"


def as_diagnostics(review: Review) -> Iterator[Diagnostic]:
    yield from _annotations(review.changes)
    for each in review.breakages or ():
        is_mended = each.is_mechanical and review.is_upgraded
        yield Diagnostic(
            _explanation(each, str),
            each.span,
            Severity.NOTE if is_mended else Severity.ERROR,
            hint="--upgrade does this"
            if each.is_mechanical and not is_mended
            else None,
            code="broken-call",
        )
    yield from review.notes


def _annotations(changes: Sequence[Change]) -> Iterator[Diagnostic]:
    """One for each line. What is gone has no line in the new version to annotate."""
    for together in (t for group in grouped(changes) for t in _by_place(group)):
        first, witness = together[0], _witness(together)
        notes = [
            *_edits(together, str),
            *[f"No longer valid: {witness}"] * bool(witness),
        ]
        if first.in_old:
            notes.append(f"It was at {first.span}")
        yield Diagnostic(
            f"{_names(together, str)}: {_message(first)}. {first.consequence}".strip(),
            None if first.in_old else first.span,
            _SEVERITIES.get(first.kind, Severity.ERROR),
            tuple(map(Note, notes)),
            code=first.kind.value,
        )


def _sections(changes: Sequence[Change]) -> Iterator[tuple[Kind, list[list[Change]]]]:
    groups = grouped(changes)
    for kind in Kind:
        if of_kind := [group for group in groups if group[0].kind is kind]:
            yield kind, of_kind


def _appendices(review: Review, quote: _Quote) -> Iterator[tuple[str, list[str]]]:
    mendable = "Upgraded" if review.is_upgraded else "Stored IR that `--upgrade` mends"
    for heading, is_mechanical in (
        (mendable, True),
        ("Stored IR to mend by hand", False),
    ):
        found = (b for b in review.breakages or () if b.is_mechanical is is_mechanical)
        if entries := [
            f"{quote(f'{b.span.source.path}:{b.span.line}')}: {_explanation(b, quote)}"
            for b in found
        ]:
            yield heading, entries
    if review.notes:
        yield (
            "Notes",
            [f"{quote(n.span)}: " * bool(n.span) + n.message for n in review.notes],
        )


def _explanation(breakage: Breakage, quote: _Quote) -> str:
    return f"{quote(breakage.subject)}: " * bool(breakage.subject) + breakage.reason


def _verdict(review: Review) -> str:
    if not review.changes:
        return "No changes in what was compared." if review.notes else "No changes."
    groups = grouped(review.changes)
    breaking = sum(group[0].kind.is_breaking for group in groups)
    verdict = (
        f"{len(groups)} change{'s' * (len(groups) > 1)}, {breaking or 'none'} breaking."
    )
    if review.breakages is None:
        return verdict
    mechanical = sum(each.is_mechanical for each in review.breakages)
    done = "upgraded" if review.is_upgraded else "to upgrade"
    left = len(review.breakages) - mechanical
    return f"{verdict} Stored IR: {mechanical} {done}, {left} to mend by hand."


def _message(change: Change) -> str:
    return change.message + " (a guess)" * change.is_guess


def _headline(change: Change) -> str:
    message = _message(change)
    return f"{message[0].upper()}{message[1:]}. {change.consequence}".strip()


def _by_place(group: Sequence[Change]) -> list[list[Change]]:
    places: dict[str, list[Change]] = {}
    for change in group:
        places.setdefault(str(change.span), []).append(change)
    return list(places.values())


def _subjects(group: Sequence[Change], quote: _Quote) -> Iterator[str]:
    for together in _by_place(group):
        version = " (old)" * together[0].in_old
        yield f"{quote(together[0].span)}{version}: {_names(together, quote)}"


def _names(changes: Sequence[Change], quote: _Quote) -> str:
    names: dict[str, dict[str, None]] = {}
    for change in changes:
        category, name = change.subject
        origin = f"{quote(change.was)} -> " if change.was else ""
        names.setdefault(category, {})[origin + quote(name)] = None
    return "; ".join(
        f"{_counted(category, len(each))} {listed(each, 'and')}"
        for category, each in names.items()
    )


def _counted(category: str, count: int) -> str:
    plural = f"{category}es" if category.endswith("s") else f"{category}s"
    return category if count == 1 else f"{count} {plural},"


def _edits(group: Sequence[Change], quote: _Quote) -> Iterator[str]:
    distinct: dict[Edit, None] = {e: None for change in group for e in change.edits}
    for part, old, new in distinct:
        if old and new:
            yield f"{quote(part)}: was {quote(old)}; now {quote(new)}"
        else:
            yield f"{quote(part)}: {'now' if new else 'no longer'} {quote(new or old)}"


def _witness(group: Sequence[Change]) -> str | None:
    return next((change.witness for change in group if change.witness), None)

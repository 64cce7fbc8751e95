"""Changes for a person, for a pull request, and for programs."""

import json
from collections.abc import Callable, Iterator, Sequence

from dialectgen.diagnostics import Diagnostic, Note, Severity
from dialectgen.diagnostics.formats import json_place
from dialectgen.diagnostics.render import inert, printable
from dialectgen.emit.markdown.escaping import code, fenced
from dialectgen.model.constraints.words import listed
from dialectgen.review.diff.changes import Change, Edit, Kind, grouped, is_breaking

_HEADINGS = {
    Kind.IR: "Breaks existing IR",
    Kind.PYTHON: "Breaks Python callers",
    Kind.OPTIMISER: "Changes what optimisers may assume",
    Kind.COMPATIBLE: "Compatible",
}
_SEVERITIES = {Kind.OPTIMISER: Severity.WARNING, Kind.COMPATIBLE: Severity.NOTE}
_COLOURS = {Kind.OPTIMISER: "1;35", Kind.COMPATIBLE: "1;32"}
_Quote = Callable[[object], str]


def as_text(changes: Sequence[Change], *, colour: bool = False) -> str:
    lines = []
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
    return inert("\n".join([*lines, _verdict(changes), ""]))


def _one_line(text: object) -> str:
    return str(text).replace("\n", "\\n")


def as_markdown(changes: Sequence[Change]) -> str:
    lines = ["## Dialect changes", "", _verdict(changes)]
    for kind, groups in _sections(changes):
        lines += ("", f"### {_HEADINGS[kind]}", "")
        for group in groups:
            lines.append(f"- {_headline(group[0])}")
            details = (*_subjects(group, code), *_edits(group, code))
            lines += (f"  - {each}" for each in details)
            if witness := _witness(group):
                lines.append("  - No longer valid:")
                lines += (f"    {each}" for each in fenced(witness, "llvm").split("\n"))
    return "\n".join([*lines, ""])


def as_json(changes: Sequence[Change]) -> str:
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
        }
        for number, group in enumerate(grouped(changes))
        for change in group
    ]
    document = {"breaking": is_breaking(changes), "changes": entries}
    return json.dumps(document, indent=2) + "\n"


def as_diagnostics(changes: Sequence[Change]) -> Iterator[Diagnostic]:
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
            f"{_names(together, str)}: {first.message}. {first.consequence}".strip(),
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


def _verdict(changes: Sequence[Change]) -> str:
    if not changes:
        return "No changes."
    groups = grouped(changes)
    breaking = sum(group[0].kind.is_breaking for group in groups)
    return (
        f"{len(groups)} change{'s' * (len(groups) > 1)}, {breaking or 'none'} breaking."
    )


def _headline(change: Change) -> str:
    message = change.message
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
    for category, name in (change.subject for change in changes):
        names.setdefault(category, {})[quote(name)] = None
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

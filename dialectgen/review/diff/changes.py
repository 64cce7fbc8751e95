"""One change, and groups of changes that are alike."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from dialectgen.diagnostics import Diagnostic, Span
from dialectgen.emit.markdown.escaping import code
from dialectgen.model.dialect import Definition

_PRELUDE_FOLDERS = ("llvm-dialects/Dialect", "dialectgen")


class Kind(StrEnum):
    """From the gravest. The values are in the JSON format."""

    IR = "breaks-ir"
    PYTHON = "breaks-python"
    OPTIMISER = "optimiser"
    COMPATIBLE = "compatible"

    @property
    def is_breaking(self) -> bool:
        return self in (Kind.IR, Kind.PYTHON)


class Subject(NamedTuple):
    """What changed. `category` is a word such as "op"."""

    category: str
    name: str


class Edit(NamedTuple):
    """A constraint in words, before and after. Either may be empty."""

    part: str
    old: str
    new: str


class Change(NamedTuple):
    """`message` and `consequence` are Markdown: give them a .td's text through `code`."""

    kind: Kind
    message: str
    consequence: str = ""
    span: Span | None = None
    edits: tuple[Edit, ...] = ()
    witness: str | None = None
    """IR that was valid and no longer is."""
    proven: bool = True
    """False if it counts as breaking only because nothing shows that it is not."""
    in_old: bool = False
    """The span is in the old version."""
    subject: Subject = Subject("", "")
    was: str | None = None
    """The subject's old name, if it moved."""
    is_guess: bool = False
    is_rename: bool = False
    """Only the name in IR of a dialect, a type or a metadata struct has changed."""
    is_silent: bool = False
    """The op's stored calls still verify, and no upgrade restores what they meant."""


class Breakage(NamedTuple):
    """A place in stored IR. `reason` is Markdown, and may name the subject itself."""

    span: Span
    subject: str
    reason: str
    is_mechanical: bool = False


class Review(NamedTuple):
    changes: Sequence[Change]
    notes: Sequence[Diagnostic] = ()
    breakages: Sequence[Breakage] | None = None
    """None if no stored IR was given."""
    is_upgraded: bool = False


def codes(items: Iterable[object]) -> str:
    return ", ".join(map(code, items))


def about(
    category: str, name: str, span: Span, changes: Iterable[Change]
) -> Iterator[Change]:
    """Gives `changes` their subject, and its place to those that have no better one."""
    subject = Subject(category, name)
    for change in changes:
        yield change._replace(subject=subject, span=change.span or span)


def field_place(definition: Definition, field: str) -> Span | None:
    """The `let` that sets a field, unless the prelude sets it from a template argument."""
    if field not in definition.record.fields:
        return None
    span = definition.record.field_span(field)
    folder = span.source.path.replace("\\", "/").rpartition("/")[0]
    return None if folder.endswith(_PRELUDE_FOLDERS) else span


def grouped(changes: Iterable[Change]) -> list[list[Change]]:
    """Changes that say the same, or come from the same line, together; the gravest first."""
    groups: list[list[Change]] = []
    by_cause: dict[object, list[Change]] = {}
    for change in changes:
        said = (change.kind, change.message, change.consequence)
        words = frozenset((edit.old, edit.new) for edit in change.edits)
        causes = [(said, words), (said, change.span)]
        group = next((by_cause[each] for each in causes if each in by_cause), None)
        if group is None:
            groups.append(group := [])
        group.append(change)
        for cause in causes:
            by_cause.setdefault(cause, group)
    return sorted(groups, key=lambda group: list(Kind).index(group[0].kind))


def is_breaking(changes: Sequence[Change]) -> bool:
    return any(change.kind.is_breaking for change in changes)

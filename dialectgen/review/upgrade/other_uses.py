"""Uses of types and metadata that a change breaks. They are listed, and not upgraded."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dialectgen.diagnostics import Source, Span
from dialectgen.model.dialect import Dialect, DialectType, MetadataStruct
from dialectgen.review.diff.changes import Breakage, Change, Kind, Subject
from dialectgen.review.diff.matching import python_name
from dialectgen.review.diff.pairing import Pairing

_Thing = DialectType | MetadataStruct


class BrokenName(NamedTuple):
    name: str
    pattern: str
    cause: Change

    def uses(self, source: Source) -> Iterator[Breakage]:
        reason = f"{self.cause.subject.category} {self.cause.message}"
        for found in re.finditer(self.pattern, source.text):
            yield Breakage(Span(source, *found.span()), self.name, reason)


def broken_names(pairing: Pairing, changes: Sequence[Change]) -> Iterator[BrokenName]:
    # The verifier can tell which uses of a type break a constraint.
    causes = {
        each.subject: each
        for each in reversed(changes)
        if each.kind is Kind.IR and not (each.edits and each.subject.category == "type")
    }
    partners = dict(pairing.dialects.pairs)
    for old in (*partners, *pairing.dialects.removed):
        for thing in _things(old):
            subjects = _subjects(thing, old, partners.get(old, old))
            if cause := next(filter(None, map(causes.get, subjects)), None):
                yield BrokenName(_subject(thing).name, _pattern(thing), cause)


def _things(dialect: Dialect) -> list[_Thing]:
    return [*dialect.types, *dialect.structs]


def _subject(thing: _Thing) -> Subject:
    if isinstance(thing, DialectType):
        return Subject("type", thing.name)
    return Subject("metadata struct", f"!{thing.name}")


def _subjects(thing: _Thing, old: Dialect, new: Dialect) -> Iterator[Subject]:
    """Those whose changes reach `thing`."""
    yield _subject(thing)
    yield from (
        _subject(t) for t in _things(new) if python_name(t) == python_name(thing)
    )
    yield Subject("dialect", new.name)
    for part in thing.parameters if isinstance(thing, DialectType) else thing.fields:
        if part.enum:
            yield Subject("enum", f"{python_name(new)}.{python_name(part.enum)}")


def _pattern(thing: _Thing) -> str:
    name = re.escape(thing.name)
    if isinstance(thing, MetadataStruct):
        return rf"!{name}(?![\w.])"
    return rf'%"?{name}(?!\w)' if thing.sentinel else f'"{name}"'

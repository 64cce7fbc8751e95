"""Uses of types and metadata that a change breaks. Only a new name is upgraded."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from dialectgen.diagnostics import Source, Span
from dialectgen.emit.markdown.escaping import code
from dialectgen.model.dialect import Dialect, DialectType, MetadataStruct
from dialectgen.review.diff.changes import Breakage, Change, Kind, Subject
from dialectgen.review.diff.matching import python_name
from dialectgen.review.diff.pairing import Pairing
from dialectgen.review.diff.structs import match_structs
from dialectgen.review.diff.types import match_types
from dialectgen.review.upgrade.calls import passages
from dialectgen.review.upgrade.migration import Replacement

_Thing = DialectType | MetadataStruct


class _Broken(NamedTuple):
    thing: _Thing
    reason: str


class OtherUses:
    """`ops` matches the start of a callee's name, whose rest may spell a type."""

    def __init__(
        self, pairing: Pairing, changes: Sequence[Change], ops: re.Pattern[str]
    ) -> None:
        self._ops = ops
        self._broken: list[_Broken] = []
        self._renamed: dict[str, str] = {}
        homes = dict(pairing.dialects.pairs)
        old = [*homes, *pairing.dialects.removed]
        new = [*homes.values(), *pairing.dialects.added]
        before, after = (
            {_name(t) for d in ds for t in _things(d)} for ds in (old, new)
        )
        for thing, partner, cause in _fates(pairing, changes):
            was, name = _name(thing), _name(partner)
            if cause:
                reason = f"{cause.subject.category} {cause.message}"
                self._broken.append(_Broken(thing, reason))
            elif was == name:
                continue
            elif was in after or name in before or _is_struct_type(thing):
                # If a name passes to another, a second run could not tell what is done.
                self._broken.append(_Broken(thing, f"it is now {code(name)}"))
            else:
                self._renamed[was] = name
        types = sorted((t.name for d in old for t in d.types), key=len, reverse=True)
        self._spelt = re.compile(f"(?<=t)(?:{'|'.join(map(re.escape, types))})(?=[_t])")

    def names(self) -> list[str]:
        return [*self._renamed, *(_name(each.thing) for each in self._broken)]

    def breakages(self, source: Source) -> Iterator[Breakage]:
        for thing, reason in self._broken:
            for found in re.finditer(_pattern(thing), source.text):
                yield Breakage(Span(source, *found.span()), _name(thing), reason)
        lines = {(e.span.line, e.text): e for e in self._renames(source, in_code=True)}
        for span, name in lines.values():
            yield Breakage(span, span.text, f"becomes {code(name)}", is_mechanical=True)

    def replacements(self, source: Source) -> list[Replacement]:
        return list(self._renames(source, in_code=False))

    def _renames(self, source: Source, *, in_code: bool) -> Iterator[Replacement]:
        for tokens, in_check in passages(source.text) if self._renamed else ():
            for at, token in enumerate(() if in_code and in_check else tokens):
                is_type = at > 1 and tokens[at - 2][0] == "target"
                for start, end in self._places(token, is_type, in_check):
                    span = Span(source, start, end)
                    if span.text in self._renamed:
                        yield Replacement(span, self._renamed[span.text])

    def _places(
        self, token: re.Match[str], is_type: bool, in_check: bool
    ) -> Iterator[tuple[int, int]]:
        """Where a token may have the name of a type or of metadata."""
        word, (start, end) = token[0], token.span()
        if word.startswith("!"):
            yield start, end
        elif is_type and word.startswith('"'):
            yield start + 1, end - 1
        elif (in_check or word.startswith("@")) and self._ops.match(word.lstrip('@"')):
            yield from (
                m.span() for m in self._spelt.finditer(token.string, start, end)
            )


def _fates(
    pairing: Pairing, changes: Sequence[Change]
) -> Iterator[tuple[_Thing, _Thing, Change | None]]:
    """Each old thing, its new self or else itself, and what breaks it besides a new name."""
    # The verifier can tell which uses of a type break a constraint.
    causes = {
        each.subject: each
        for each in reversed(changes)
        if each.kind is Kind.IR
        and not (each.is_rename or (each.edits and each.subject.category == "type"))
    }
    for old, new in (
        *pairing.dialects.pairs,
        *((d, d) for d in pairing.dialects.removed),
    ):
        pairs: tuple[tuple[_Thing, _Thing], ...]
        pairs = (*match_types(old, new).pairs, *match_structs(old, new).pairs)
        partners = {_name(before): after for before, after in pairs}
        for thing in _things(old):
            subjects = _subjects(thing, partners, new)
            cause = next(filter(None, map(causes.get, subjects)), None)
            yield thing, partners.get(_name(thing), thing), cause


def _things(dialect: Dialect) -> list[_Thing]:
    return [*dialect.types, *dialect.structs]


def _name(thing: _Thing) -> str:
    return thing.name if isinstance(thing, DialectType) else f"!{thing.name}"


def _is_struct_type(thing: _Thing) -> bool:
    return isinstance(thing, DialectType) and bool(thing.sentinel)


def _subjects(
    thing: _Thing, partners: Mapping[str, _Thing], new: Dialect
) -> Iterator[Subject]:
    """Those whose changes reach `thing`."""
    category = "type" if isinstance(thing, DialectType) else "metadata struct"
    yield Subject(category, _name(partners.get(_name(thing), thing)))
    yield Subject("dialect", new.name)
    for part in thing.parameters if isinstance(thing, DialectType) else thing.fields:
        if part.enum:
            yield Subject("enum", f"{python_name(new)}.{python_name(part.enum)}")
    if isinstance(thing, MetadataStruct):
        for nested in thing.nested.values():
            yield from _subjects(nested, partners, new)


def _pattern(thing: _Thing) -> str:
    name = re.escape(thing.name)
    if isinstance(thing, MetadataStruct):
        return rf"!{name}(?![\w.])"
    return rf'%"?{name}(?!\w)' if thing.sentinel else f'"{name}"'

"""One file of stored IR: what a change breaks in it, and its text after an upgrade."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from dialectgen.diagnostics import Source, Span
from dialectgen.emit.markdown.escaping import code
from dialectgen.mangling import are_plain_suffixes
from dialectgen.model.dialect import Op
from dialectgen.review.diff.changes import Breakage, Change, Kind
from dialectgen.review.diff.pairing import Pairing
from dialectgen.review.upgrade.calls import Mention, Use, mentions
from dialectgen.review.upgrade.marks import Mark, layout_key, read_marks, with_marks
from dialectgen.review.upgrade.migration import (
    Migration,
    Replacement,
)
from dialectgen.review.upgrade.plans import Plan

_COMPOSITE_SUFFIX = re.compile(r"\.((nx)?v\d+|a\d+)*(sl?_.*s|t.+\..+t)(\.|$)")


class Upgraded(NamedTuple):
    text: str
    """Each line stays where it was."""
    breakages: list[Breakage]


class Evidence(NamedTuple):
    """What shows that a call was written for the new version."""

    new_lines: Collection[int]
    """They verify under the new version, and not under the old."""
    is_edited: Callable[[Span], bool]
    """Whether a line has changed since the old version, if that is known."""


class Upgrader:
    def __init__(self, pairing: Pairing, changes: Sequence[Change]) -> None:
        self._pairing = pairing
        self._migrations = {a: Migration(a, b, pairing) for a, b in pairing.ops.pairs}
        self._old = {op.name: op for op in (*self._migrations, *pairing.ops.removed)}
        new = (*(b for _, b in pairing.ops.pairs), *pairing.ops.added)
        self._new = {op.name: op for op in new}
        self._names = _any_of(self._old)
        broken = {c.subject.name for c in changes if c.kind is Kind.IR}
        self._lost_names = dict(_lost_names(pairing, changes))
        affected = [op.name for op in pairing.ops.removed] + [
            old.name
            for old, each in self._migrations.items()
            if not each.is_idle
            or each.new.name in broken
            or any(name.startswith(old.name) for name in broken)
        ]
        types = [c.subject.name for c in changes if c.subject.category == "type"]
        self._concerns = _any_of(
            [*affected, *self._lost_names, *broken.intersection(types)]
        )

    def concerns(self, text: str) -> bool:
        return self._concerns.search(text) is not None

    def upgrade(self, source: Source, evidence: Evidence) -> Upgraded:
        found = list(mentions(source, self._names))
        by_op: dict[Op, list[Mention]] = {}
        for mention in found:
            if op := _op_named(mention, self._old):
                by_op.setdefault(op, []).append(mention)
        marks = read_marks(source.text)
        edits: list[Replacement] = []
        breakages, made = list(self._lost_uses(source)), {}
        for op, uses in by_op.items():
            plan = self._plan(op, uses, evidence, marks.get(op.name))
            breakages += plan.breakages
            edits += plan.edits
            if plan.edits and self._is_ambiguous(
                migration := self._migrations[op], migration.new
            ):
                made[migration.new.name] = Mark(
                    layout_key(op), layout_key(migration.new)
                )
        text = _applied(source.text, _without_twins(edits, found))
        return Upgraded(with_marks(text, made), breakages)

    def _is_ambiguous(self, migration: Migration, op: Op) -> bool:
        """Whether a call with the name of `op` could be for either version."""
        is_evident = migration.is_evident and migration.old.name == migration.new.name
        return op.name in self._old and op.name in self._new and not is_evident

    def _plan(
        self, op: Op, uses: list[Mention], evidence: Evidence, mark: Mark | None
    ) -> Plan:
        plan, migration = Plan(op, uses), self._migrations.get(op)
        if mark and op.name in self._new and mark.new == layout_key(self._new[op.name]):
            return plan
        if migration is None:
            guess = self._pairing.guesses.get(op)
            option = f"--rename {op.name}={guess.name}" if guess else ""
            return plan.refuse(
                "the op is gone"
                + f"; if it was renamed, give {code(option)}" * bool(guess)
            )
        calls = [each for each in uses if each.use is Use.CALL and not each.in_check]
        for owner in {_op_named(call, self._new) for call in calls}:
            if owner and owner in self._pairing.ops.added and owner.name != op.name:
                return plan.refuse(f"it would now be read as {code(owner.name)}")
        if migration.is_idle:
            return plan
        if self._is_ambiguous(migration, op):
            is_new = [each.name.line in evidence.new_lines for each in calls]
            if calls and all(is_new):
                return plan
            if mark and mark.old == layout_key(op):
                return plan.refuse(
                    "it was upgraded to a third version; restore the file"
                )
            if any(is_new) or any(evidence.is_edited(each.name) for each in calls):
                return plan.refuse(
                    "some of its calls here may be for the new version already"
                )
        return plan.follow(migration)

    def _lost_uses(self, source: Source) -> Iterator[Breakage]:
        """Of types and metadata, which are reported and not upgraded."""
        for spelling, change in self._lost_names.items():
            for found in re.finditer(rf"{re.escape(spelling)}(?![\w.])", source.text):
                reason = f"{change.subject.category} {change.message}"
                yield Breakage(Span(source, *found.span()), spelling.strip('"'), reason)


def _any_of(names: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, names)) or "(?!)")


def _op_named(mention: Mention, ops: dict[str, Op]) -> Op | None:
    """The one with the longest name that the callee's can be made from."""
    name = mention.name.text
    for end in reversed(range(1, len(name) + 1)):
        op, rest = ops.get(name[:end]), name[end:]
        if op is None:
            continue
        if not rest and (
            mention.in_check or not (op.callee.result_suffix or op.callee.overloads)
        ):
            return op
        if op.callee.result_suffix and rest.startswith("__"):
            return op
        is_cut = mention.in_check and rest == "."
        if op.callee.overloads and (
            is_cut or are_plain_suffixes(rest) or _COMPOSITE_SUFFIX.search(rest)
        ):
            return op
    return None


def _lost_names(
    pairing: Pairing, changes: Sequence[Change]
) -> Iterator[tuple[str, Change]]:
    """How IR spells each type and metadata struct that it can no longer use as it did."""
    faults = {
        c.subject.name: c
        for c in reversed(changes)
        if c.kind is Kind.IR and not c.edits
    }
    partners = dict(pairing.dialects.pairs)
    for old in (*partners, *pairing.dialects.removed):
        new = partners.get(old, old)
        things = [(f'"{t.name}"', t.name, t.definition.name) for t in old.types]
        things += [(f"!{s.name}", f"!{s.name}", s.definition.name) for s in old.structs]
        now = {t.definition.name: t.name for t in new.types}
        now |= {s.definition.name: f"!{s.name}" for s in new.structs}
        for spelling, name, record in things:
            change = faults.get(name) or faults.get(now.get(record, ""))
            if change := change or faults.get(new.name):
                yield spelling, change


def _without_twins(
    edits: list[Replacement], found: Sequence[Mention]
) -> list[Replacement]:
    """A declaration that would repeat another goes, and leaves its lines empty."""
    names = dict(edits)
    declarations = [m for m in found if m.use is Use.DECLARATION and not m.in_check]
    seen = {each.name.text for each in declarations if each.name not in names}
    for each in (each for each in declarations if each.name in names):
        if names[each.name] in seen and each.parentheses:
            source, end = each.name.source, each.parentheses.end
            rest = re.compile(r"[^;\r\n]*").match(source.text, end)
            whole = Span(source, each.start, rest.end() if rest else end)
            edits = [e for e in edits if not whole.start <= e.span.start < whole.end]
            edits.append(Replacement(whole, re.sub(r"[^\r\n]", "", whole.text)))
        seen.add(names[each.name])
    return edits


def _applied(text: str, edits: Sequence[Replacement]) -> str:
    pieces: list[str] = []
    position = 0
    for span, new in sorted(edits, key=lambda edit: (edit.span.start, edit.span.end)):
        if span.start >= position:
            pieces += (text[position : span.start], new)
            position = span.end
    return "".join([*pieces, text[position:]])

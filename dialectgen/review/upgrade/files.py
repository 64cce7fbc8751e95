"""One file of stored IR: what a change breaks in it, and its text after an upgrade."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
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
from dialectgen.review.upgrade.other_uses import OtherUses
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
        self._names = _any_of(self._old | self._new)
        self._others = OtherUses(pairing, changes, self._names)
        self._silent = {each.subject.name: each for each in changes if each.is_silent}
        self._concerns = _any_of(self._affected(changes))

    def _affected(self, changes: Sequence[Change]) -> Iterator[str]:
        broken = {each.subject for each in changes if each.kind is Kind.IR}
        breaks_an_enum = any(each.category == "enum" for each in broken)
        yield from (each.name for each in broken if each.category in ("op", "type"))
        yield from self._others.names()
        yield from (op.name for op in self._pairing.ops.removed)
        for op, migration in self._migrations.items():
            if not migration.is_idle or (
                breaks_an_enum and any(o.enum for o in op.operands)
            ):
                yield op.name

    def concerns(self, text: str) -> bool:
        return self._concerns.search(text) is not None

    def upgrade(self, source: Source, evidence: Evidence) -> Upgraded:
        found = list(mentions(source, self._names))
        by_op: dict[Op, list[Mention]] = {}
        for mention in found:
            if op := _op_named(mention, self._old):
                by_op.setdefault(op, []).append(mention)
        marks = read_marks(source.text)
        plans = {
            op: self._plan(op, uses, evidence, marks.get(op.name))
            for op, uses in by_op.items()
        }
        self._keep_apart(plans)
        edits = [edit for plan in plans.values() for edit in plan.edits]
        text = _applied(source.text, _without_twins(edits, found))
        done = [self._migrations[op] for op, plan in plans.items() if plan.edits]
        made = {
            each.new.name: Mark(layout_key(each.old), layout_key(each.new))
            for each in done
            if self._is_ambiguous(each, each.new)
        }
        breakages = [each for plan in plans.values() for each in plan.breakages]
        breakages += (b for op in by_op for b in self._altered(op, by_op[op]))
        breakages += self._misnamed(found)
        breakages += self._others.breakages(source)
        text = _applied(text, self._others.replacements(Source(source.path, text)))
        return Upgraded(with_marks(text, made), breakages)

    def _misnamed(self, found: Iterable[Mention]) -> Iterator[Breakage]:
        """Calls of no op, which other tools may still take for one that has changed."""
        for use in (each for each in found if each.use is Use.CALL):
            if use.in_check or _op_named(use, self._old) or _op_named(use, self._new):
                continue
            op = self._old.get(use.name.text.partition("__")[0])
            if op and not (op in self._migrations and self._migrations[op].is_idle):
                reason = (
                    f"the op has changed, but {code(use.name.text)} is not its callee"
                )
                yield Breakage(use.name, op.name, reason)

    def _altered(self, op: Op, uses: list[Mention]) -> Iterator[Breakage]:
        """The calls that verify, upgraded or not, and no longer do what they did."""
        migration = self._migrations.get(op)
        if migration and (change := self._silent.get(migration.new.name)):
            for use in uses:
                if use.use is not Use.DECLARATION and not use.in_check:
                    yield Breakage(use.name, op.name, change.message)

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
            return plan.refuse(self._why_gone(op))
        calls = [each for each in uses if each.use is Use.CALL and not each.in_check]
        for owner in {_op_named(call, self._new) for call in calls}:
            if owner and owner in self._pairing.ops.added and owner.name != op.name:
                return plan.refuse(f"it would now be read as {code(owner.name)}")
        is_ambiguous = self._is_ambiguous(migration, op)
        is_new = [each.name.line in evidence.new_lines for each in calls]
        if migration.is_idle or (is_ambiguous and calls and all(is_new)):
            return plan
        plan.follow(migration)
        if is_ambiguous and plan.edits:
            if mark and mark.old == layout_key(op):
                return plan.refuse(
                    "it was upgraded to a third version; restore the file"
                )
            if any(is_new) or any(evidence.is_edited(each.name) for each in calls):
                return plan.refuse("some of its calls here may be for the new version")
        return plan

    def _why_gone(self, op: Op) -> str:
        if guess := self._pairing.guesses.get(op):
            option = code(f"--rename {op.name}={guess.name}")
            return f"the op is gone; if it was renamed, give {option}"
        return "the op is gone"

    def _keep_apart(self, plans: Mapping[Op, Plan]) -> None:
        """No op may take a name from one whose calls are still waiting under it."""
        claims = {self._migrations[op].new.name: op for op in plans if plans[op].edits}
        waiting = [
            op for op, plan in plans.items() if plan.breakages and not plan.edits
        ]
        while waiting:
            name = waiting.pop().name
            if op := claims.pop(name, None):
                plans[op].refuse(
                    f"it becomes {code(name)}, whose old calls are still here"
                )
                waiting.append(op)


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

"""Changes to what ops compute. Where the text differs, a prover compares the effect."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from dialectgen.emit.markdown.escaping import code
from dialectgen.model.constraints.formulas import All, Equal
from dialectgen.model.constraints.plans import passes
from dialectgen.model.dialect import Model, Op
from dialectgen.model.patterns.nodes import REPRESENTED, Pattern, Representation
from dialectgen.review.diff.changes import Change, Kind, about
from dialectgen.review.diff.implication import nameless
from dialectgen.review.diff.pairing import Pairing
from dialectgen.review.diff.patterns import form, op_name

_OTHER_RESULT = "Stored IR computes something else."
_NOT_LOWERED = "Stored IR is no longer lowered by it."
_Forms = dict[str, list[Hashable]]


class Answer(NamedTuple):
    """Both are empty for a proof."""

    counterexample: str = ""
    doubt: str = ""


Prover = Callable[[Model, Op, Model, Op], Answer]
"""Whether the second op, as its model defines it, may replace the first."""


class _Meanings:
    """Ops go by their new names, so that a rename changes no form."""

    def __init__(self, model: Model, new_names: Mapping[str, str]) -> None:
        self._names = new_names
        self.of: dict[str, list[Pattern]] = {}
        for meaning in (
            each for dialect in model.dialects for each in dialect.meanings
        ):
            self.of.setdefault(op_name(meaning.source.use, new_names), []).append(
                meaning
            )
        self.representations = {
            str(each.head.target_name): each
            for dialect in model.dialects
            for each in dialect.representations
        }

    def forms(self, name: str) -> _Forms:
        """Of the op's meanings, and of those of every op in them."""
        found: _Forms = {}
        pending = [name]
        while pending:
            if (name := pending.pop()) not in found:
                meanings = self.of.get(name, [])
                found[name] = [form(each, self._names) for each in meanings]
                uses = (use for each in meanings for use in each.uses)
                pending += (op_name(use, self._names) for use in uses)
        return found


def _has_only_gained(old: _Forms, new: _Forms) -> bool:
    """Whether all that is new is meanings for ops that had none."""
    return all(not forms or forms == new.get(name) for name, forms in old.items())


def meaning_changes(
    old: Model, new: Model, pairing: Pairing, prover: Prover
) -> Iterator[Change]:
    earlier, later = _Meanings(old, pairing.new_names()), _Meanings(new, {})
    for before, after in pairing.ops.pairs:
        name = after.name
        forms = earlier.forms(name)
        if forms == later.forms(name) or not (name in earlier.of or name in later.of):
            continue
        if name not in earlier.of:
            changes = [Change(Kind.COMPATIBLE, "now has a meaning")]
        elif _has_only_gained(forms, later.forms(name)):
            continue
        elif name not in later.of:
            changes = [Change(Kind.IR, "no longer has a meaning", _NOT_LOWERED)]
        elif _signature(before) == _signature(after):
            changes = [*_compared(old, before, new, after, prover)]
        else:
            changes = [_unproved("its operands have changed too")]
        if not _is_only_rearranged(earlier, before, later, after, pairing):
            changes = [c._replace(is_silent=c.kind is Kind.IR) for c in changes]
        place = later.of[name][0] if name in later.of else after
        yield from about("op", name, place.definition.span, changes)
    yield from _representation_changes(earlier, later, new)


def _is_only_rearranged(
    earlier: _Meanings, before: Op, later: _Meanings, after: Op, pairing: Pairing
) -> bool:
    """Whether the meanings are as they were, but for the order of the op's operands."""
    operands = pairing.operands(before, after)
    if operands.added or operands.removed:
        return False
    places = {a.name: after.operands.index(b) for a, b in operands.pairs}

    def restored(meaning: Pattern) -> Hashable:
        source = meaning.source
        source = source._replace(
            operands=tuple(source.operands[places[o.name]] for o in before.operands),
        )
        return form(replace(meaning, source=source), {})

    forms = later.forms(after.name)
    forms[after.name] = [*map(restored, later.of.get(after.name, ()))]
    return forms == earlier.forms(after.name)


def _signature(op: Op) -> Hashable:
    return (
        op.explicit_result,
        len(op.results),
        tuple((o.role, o.sort) for o in op.operands),
    )


def _unproved(doubt: str) -> Change:
    return Change(
        Kind.IR,
        "meaning may have changed",
        f"It is not proved the same: {code(doubt)}.",
        proven=False,
    )


def _compared(
    old: Model, before: Op, new: Model, after: Op, prover: Prover
) -> Iterator[Change]:
    example, doubt = prover(old, before, new, after)
    if example:
        yield Change(
            Kind.IR, "meaning changed", f"{_OTHER_RESULT} For example: {code(example)}."
        )
    elif doubt:
        yield _unproved(doubt)
    elif example := prover(new, after, old, before).counterexample:
        consequence = (
            f"Stored IR keeps its results, but not the reverse: {code(example)}."
        )
        yield Change(Kind.COMPATIBLE, "meaning is defined for more inputs", consequence)


def _representation_changes(
    earlier: _Meanings, later: _Meanings, new: Model
) -> Iterator[Change]:
    for type_ in (each for dialect in new.dialects for each in dialect.types):
        before, after = (
            each.representations.get(type_.name) for each in (earlier, later)
        )
        span = (after or type_).definition.span
        if before and not after:
            change = Change(Kind.IR, "no longer has a representation", _NOT_LOWERED)
        elif before and after and _represents(before) != _represents(after):
            change = Change(
                Kind.IR,
                "representation changed",
                "Lowered code passes and stores it differently.",
            )
        else:
            continue
        yield from about("type", type_.name, span, [change])


def _represents(representation: Representation) -> Hashable:
    plan = representation.plan
    return nameless(All((Equal(REPRESENTED, plan.result), passes(plan.steps))))

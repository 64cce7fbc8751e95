"""Every change between two models."""

from collections.abc import Iterator

from dialectgen.emit.markdown.escaping import code
from dialectgen.model.dialect import Dialect, Model, Op
from dialectgen.review.diff.changes import Change, Kind, about, field_place
from dialectgen.review.diff.enums import enum_changes, match_enums
from dialectgen.review.diff.matching import Matches, compare_all, python_name, renamed
from dialectgen.review.diff.ops import callee_victim, move_changes, op_changes
from dialectgen.review.diff.pairing import Pairing, pair
from dialectgen.review.diff.passes import pass_changes
from dialectgen.review.diff.patterns import pattern_changes
from dialectgen.review.diff.signatures import Context
from dialectgen.review.diff.structs import struct_changes
from dialectgen.review.diff.types import type_changes
from dialectgen.tablegen import Records

_REMOVED = Change(
    Kind.IR, "removed", "Stored calls are no longer ops, and the Python module is gone."
)
_RULES_REMOVED = Change(Kind.PYTHON, "removed", "The Python module is gone.")


def changes_between(
    old: Model, new: Model, pairing: Pairing | None = None
) -> list[Change]:
    pairing = pairing or pair(old, new, {})
    dialects = pairing.dialects
    rules = [each for each in dialects.removed if each.is_only_rules]
    others = dialects._replace(removed=[d for d in dialects.removed if d not in rules])
    found = [
        *compare_all("dialect", others, lambda d: d.name, _REMOVED, _renaming),
        *compare_all(
            "dialect",
            Matches(pairs=[], removed=rules, added=[]),
            lambda d: d.name,
            _RULES_REMOVED,
            _renaming,
        ),
    ]
    for before, after in dialects.pairs:
        context = _context(old, new, before, after)
        found += enum_changes(match_enums(before, after), python_name(after))
        found += type_changes(before, after, context)
        found += op_changes(before, after, pairing, context)
        found += struct_changes(before, after, context)
        found += pattern_changes(before, after, pairing.new_names())
        found += pass_changes(before, after, context)
    return [*found, *_moves(old, new, pairing), *_taken_callees(old, new)]


def _context(old: Model, new: Model, before: Dialect, after: Dialect) -> Context:
    enums = {
        python_name(a): python_name(b) for a, b in match_enums(before, after).pairs
    }
    return Context(enums, _records(old, before), _records(new, after))


def _moves(old: Model, new: Model, pairing: Pairing) -> Iterator[Change]:
    routes: dict[tuple[Dialect, Dialect], list[tuple[Op, Op]]] = {}
    for a, b in pairing.ops.pairs:
        routes.setdefault((pairing.homes[a], pairing.homes[b]), []).append((a, b))
    for (before, after), ops in routes.items():
        if (before, after) not in pairing.dialects.pairs:
            context = _context(old, new, before, after)
            taken = {operand.enum for a, _ in ops for operand in a.operands}
            enums = [p for p in match_enums(before, after).pairs if p[0] in taken]
            yield from enum_changes(Matches(enums, [], []), python_name(after))
            for a, b in ops:
                yield from move_changes(a, b, pairing, context)


def _records(model: Model, dialect: Dialect) -> Records:
    record = dialect.definition.record
    return next(each for each in model.records if each.defs.get(record.name) is record)


def _renaming(old: Dialect, new: Dialect) -> Iterator[Change]:
    if old.is_root_of_rules and new.is_root_of_rules:
        return  # Two versions of a file cannot both have its name.
    if old.name != new.name and not old.is_only_rules:
        yield Change(
            Kind.IR,
            f"name is {code(new.name)}, was {code(old.name)}",
            "Every callee, type and metadata name changes with it.",
            field_place(new.definition, "name"),
            is_rename=True,
        )
    yield from renamed("module", python_name(old), python_name(new))


def _taken_callees(old: Model, new: Model) -> Iterator[Change]:
    earlier = {op.name: op for dialect in old.dialects for op in dialect.ops}
    for op in (
        op for each in new.dialects for op in each.ops if op.name not in earlier
    ):
        if victim := callee_victim(op, earlier):
            message = f"its name is also that of an overload of {code(victim.name)}"
            change = Change(Kind.IR, message, "Stored calls of that become this op.")
            yield from about("op", op.name, op.definition.span, [change])

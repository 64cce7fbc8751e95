"""Changes to dialect types."""

from collections.abc import Iterator

from dialectgen.emit.ir_text import Values, type_text
from dialectgen.emit.markdown.escaping import code
from dialectgen.model.dialect import Dialect, DialectType
from dialectgen.review.diff.changes import Change, Kind, field_place
from dialectgen.review.diff.constraints import constraint_changes
from dialectgen.review.diff.matching import (
    Matches,
    compare_all,
    is_reordered,
    match,
    match_operands,
    mnemonic,
    python_name,
    renamed,
)
from dialectgen.review.diff.operands import accessor_changes, at, encoding_changes
from dialectgen.review.diff.signatures import Context, Signature

_REMOVED = Change(
    Kind.IR, "removed", "Stored uses are no longer known, and the Python class is gone."
)
_WRONG_TYPES = "Stored uses of the type no longer fit."
_WRONG_CALLERS = "Calls to it, and positional `match` patterns, must change."


def match_types(old: Dialect, new: Dialect) -> Matches[DialectType]:
    return match(old.types, new.types, python_name, mnemonic)


def type_changes(old: Dialect, new: Dialect, context: Context) -> Iterator[Change]:
    return compare_all(
        "type",
        match_types(old, new),
        lambda t: t.name,
        _REMOVED,
        lambda a, b: _compare(a, b, context),
    )


def _is_overridden(type_: DialectType) -> bool:
    return bool(type_.definition.record.fields.get("llvmTypeNameOverride"))


def _compare(old: DialectType, new: DialectType, context: Context) -> Iterator[Change]:
    yield from renamed("class", python_name(old), python_name(new))
    if mnemonic(old) != mnemonic(new) and not (
        _is_overridden(old) or _is_overridden(new)
    ):
        message = f"mnemonic is {code(mnemonic(new))}, was {code(mnemonic(old))}"
        yield Change(Kind.IR, message, "Stored uses name another type.", is_rename=True)
    if old.name != new.name and (_is_overridden(old) or _is_overridden(new)):
        message = f"name in IR is {code(new.name)}, was {code(old.name)}"
        yield Change(Kind.IR, message, "Stored uses name another type.", is_rename=True)
    if old.sentinel != new.sentinel:
        place = field_place(new.definition, "representation")
        yield Change(Kind.IR, "representation changed", _WRONG_TYPES, place)
    pairs, removed, added = match_operands(old.parameters, new.parameters)
    place = field_place(new.definition, "typeArguments")
    layout = [
        Change(
            Kind.IR, f"parameter {code(each.python_name)} {verb}", _WRONG_TYPES, place
        )
        for verb, parameters in (("removed", removed), ("added", added))
        for each in parameters
    ]
    stored = old.stored_parameters
    in_ir = sorted(pairs, key=lambda pair: stored.index(pair[0]))
    if is_reordered(in_ir, new.stored_parameters):
        layout.append(Change(Kind.IR, "parameters reordered", _WRONG_TYPES, place))
    for a, b in pairs:
        layout += at(b, encoding_changes(a, b, context, has_width=False))
        yield from at(b, accessor_changes("parameter", a, b, context))
    yield from layout
    if removed or added or is_reordered(pairs, new.parameters):
        message = "constructor takes other parameters, or in another order"
        yield Change(Kind.PYTHON, message, _WRONG_CALLERS, place)

    def witness(values: Values) -> str | None:
        return None if layout else type_text(old, values)

    before, after = (Signature(each.parameters, each.plan) for each in (old, new))
    yield from constraint_changes(before, after, pairs, context, witness)

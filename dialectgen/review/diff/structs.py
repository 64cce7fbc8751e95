"""Changes to metadata structs. Their fields are stored by name, so order is no matter."""

from collections.abc import Iterator, Mapping

from dialectgen.emit.ir_text import Values, node_text
from dialectgen.emit.markdown.escaping import code
from dialectgen.model.dialect import Dialect, MetadataStruct, Operand
from dialectgen.review.diff.changes import Change, Kind, field_place
from dialectgen.review.diff.constraints import constraint_changes
from dialectgen.review.diff.matching import (
    Matches,
    compare_all,
    match,
    match_operands,
    mnemonic,
    python_name,
    renamed,
)
from dialectgen.review.diff.operands import (
    accessor_changes,
    at,
    changes_sign,
    default_changes,
    encoding_changes,
)
from dialectgen.review.diff.signatures import Context, Signature

_REMOVED = Change(
    Kind.IR, "removed", "Stored nodes cannot be read, and the Python class is gone."
)
_UNREADABLE = "Stored nodes can no longer be read."


def match_structs(old: Dialect, new: Dialect) -> Matches[MetadataStruct]:
    return match(old.structs, new.structs, python_name, mnemonic)


def struct_changes(old: Dialect, new: Dialect, context: Context) -> Iterator[Change]:
    matches = match_structs(old, new)
    names = {python_name(a): python_name(b) for a, b in matches.pairs}
    return compare_all(
        "metadata struct",
        matches,
        lambda struct: f"!{struct.name}",
        _REMOVED,
        lambda a, b: _compare(a, b, names, context),
    )


def _compare(
    old: MetadataStruct, new: MetadataStruct, names: Mapping[str, str], context: Context
) -> Iterator[Change]:
    yield from renamed("class", python_name(old), python_name(new))
    if mnemonic(old) != mnemonic(new):
        message = f"mnemonic is {code(mnemonic(new))}, was {code(mnemonic(old))}"
        yield Change(
            Kind.IR, message, "Stored nodes are no longer found.", is_rename=True
        )
    pairs, removed, added = match_operands(old.fields, new.fields)
    for field in removed:
        message, place = (
            f"field {code(field.name)} removed",
            field_place(new.definition, "fields"),
        )
        yield Change(Kind.IR, message, _UNREADABLE, place)
        yield Change(Kind.PYTHON, message, "Code that passes or reads it fails.", place)
    for field in added:
        yield from at(field, _addition(field, new))
    plain = []
    for a, b in pairs:
        if a.name != b.name:
            message = f"field {code(a.name)} is stored as {code(b.name)}"
            yield Change(Kind.IR, message, _UNREADABLE, b.span, is_guess=True)
        before, after = old.nested.get(a.name), new.nested.get(b.name)
        if before or after:
            yield from at(
                b, renamed("field", a.python_name, b.python_name, is_guess=True)
            )
            if not (
                before
                and after
                and names.get(python_name(before)) == python_name(after)
            ):
                message = f"field {code(b.name)} holds another kind of thing"
                yield Change(Kind.IR, message, _UNREADABLE, b.span)
        else:
            plain.append((a, b))
            yield from at(b, _field_changes(a, b, context))

    def witness(values: Values) -> str | None:
        return None if changes_sign(plain) else node_text(old, values)

    yield from constraint_changes(
        _signature(old), _signature(new), plain, context, witness
    )


def _signature(struct: MetadataStruct) -> Signature:
    plain = [each for each in struct.fields if each.name not in struct.nested]
    return Signature(plain, struct.plan, fills_defaults=True)


def _addition(field: Operand, struct: MetadataStruct) -> Iterator[Change]:
    name = code(field.name)
    if struct.has_default(field):
        yield Change(Kind.COMPATIBLE, f"field {name} added, with a default")
    else:
        message = f"field {name} added, without a default"
        yield Change(Kind.IR, message, _UNREADABLE)
        yield Change(Kind.PYTHON, message, "Code that makes one must give it.")


def _field_changes(old: Operand, new: Operand, context: Context) -> Iterator[Change]:
    yield from encoding_changes(old, new, context)
    yield from accessor_changes("field", old, new, context)
    for change in default_changes(old, new):
        yield change
        if change.kind.is_breaking:
            consequence = "Stored nodes that leave it out no longer mean the same."
            yield change._replace(kind=Kind.IR, consequence=consequence)

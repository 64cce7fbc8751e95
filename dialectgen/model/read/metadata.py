"""Reads the structs that a dialect keeps in metadata."""

import re
from collections.abc import Mapping

from dialectgen.diagnostics import Note
from dialectgen.diagnostics.messages import error
from dialectgen.model import names
from dialectgen.model.constraints.deduction import plan_checks
from dialectgen.model.dialect import MetadataStruct, Operand, Role
from dialectgen.model.findings import AlreadyReportedError, Findings
from dialectgen.model.read.dags import Entry, definition_of, list_entries, show
from dialectgen.model.read.signature import SignatureReader
from dialectgen.tablegen import Record

# LLVM cannot quote the name of a kind of metadata.
_NAME_START = re.compile(r"[A-Za-z_$-]")


def read_struct(
    record: Record,
    name: str,
    earlier: Mapping[Record, MetadataStruct],
    reader: SignatureReader,
    findings: Findings,
) -> MetadataStruct:
    """`earlier` holds the dialect's structs so far: TableGen lets it name no others."""
    if not _NAME_START.match(name):
        raise error(f"the metadata's name '{name}' starts with a digit", record.span)
    written = list_entries(record, "fields", "args")
    with findings.all_or_nothing():
        reader.declare([entry for entry in written if not _is_struct(entry)])
    with findings.all_or_nothing():
        plain = {each.name: _as_field(each) for each in reader.constrained()}
    for capture, spans in reader.scope.captures.items():
        raise error(f"'${capture}' is not a field of '{record.name}'", spans[0])
    fields, nested = [], {}
    for entry in written:
        if entry.name is None:
            message = f"this field needs a name: `{show(entry.value)}:$name`"
            raise error(message, entry.span)
        if _is_struct(entry):
            nested[entry.name] = _nested(entry, record, earlier)
            python_name = names.field_name(entry.name)
            fields.append(Operand(entry.name, python_name, Role.VALUE, entry.span))
        else:
            fields.append(plain[entry.name])
    sorts = reader.scope.sorts
    plan = plan_checks(list(plain.values()), (), (), sorts, explicit_result=False)
    struct = MetadataStruct(definition_of(record), name, tuple(fields), nested, plan)
    _check_names(struct)
    return struct


def _is_struct(entry: Entry) -> bool:
    return isinstance(entry.value, Record) and entry.value.is_a("MetadataStruct")


def _as_field(operand: Operand) -> Operand:
    if operand.role not in (Role.ATTRIBUTE, Role.TYPE):
        hint = "for a number write AttrI32 or the like, and for a type `(type I32)`"
        message = "a field is an attribute, a `type` or another MetadataStruct"
        raise error(message, operand.span, hint=hint)
    return operand


def _nested(
    entry: Entry, owner: Record, earlier: Mapping[Record, MetadataStruct]
) -> MetadataStruct:
    assert isinstance(entry.value, Record)
    if entry.value is owner:
        raise error(f"'{owner.name}' cannot hold itself", entry.span)
    if entry.value.fields.get("dialect") is not owner.record("dialect"):
        note = Note("it is defined here", entry.value.span)
        message = f"'{show(entry.value)}' belongs to another dialect"
        raise error(message, entry.span, notes=[note])
    if entry.value not in earlier:
        raise AlreadyReportedError
    return earlier[entry.value]


def _check_names(struct: MetadataStruct) -> None:
    """In a class body, a field would hide a class of its name from later fields."""
    taken = names.Namespace("Python name")
    needed = [*struct.nested.values(), *(each.enum for each in struct.fields)]
    classes = {each.definition.name: each.definition for each in needed if each}
    for definition in classes.values():
        taken.claim(definition.python_name, definition.name, definition.span)
    for field in struct.fields:
        taken.claim(field.python_name, f"${field.name}", field.span)

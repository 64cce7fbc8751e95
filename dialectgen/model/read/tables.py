"""Reads the tables that copy fields of records into generated code."""

from collections.abc import Sequence

from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.model import names
from dialectgen.model.attributes import BoolAttribute, IntegerAttribute, StringAttribute
from dialectgen.model.dialect import Cell, Column, Op, Row, Table
from dialectgen.model.findings import AlreadyReportedError
from dialectgen.model.read.catalog import Catalog
from dialectgen.model.read.dags import Entry, definition_of, list_entries, show
from dialectgen.tablegen import Record, RecordClass, Records

_BLANKS: dict[type, Cell] = {
    BoolAttribute: False,
    IntegerAttribute: 0,
    StringAttribute: "",
}


def read_table(
    record: Record, ops: Sequence[Op], records: Records, catalog: Catalog
) -> Table:
    row_class = _row_class(record, records)
    columns = tuple(
        _column(entry, row_class, catalog)
        for entry in list_entries(record, "columns", "args")
    )
    taken = names.Namespace("Python name")
    for column in columns:
        taken.claim(column.python_name, f"${column.name}", column.span)
    members = [
        each
        for each in records.derived_from(row_class.name)
        if each.fields.get("dialect") is record.record("dialect")
    ]
    built = {op.definition.record: op for op in ops}
    of_ops = any(each.is_a("Op") for each in members)
    rows = []
    for each in members:
        if of_ops and not each.is_a("Op"):
            message = f"'{show(each)}' is no op, but other rows of '{record.name}' are"
            raise error(message, each.span)
        if of_ops and each not in built:
            raise AlreadyReportedError
        rows.append(Row(built.get(each), tuple(_cell(each, c) for c in columns)))
    definition = definition_of(record)
    constant = names.class_name(names.snake_case(record.name).upper())
    return Table(
        definition._replace(python_name=constant),
        names.class_name(row_class.name),
        columns,
        tuple(rows),
    )


def _row_class(record: Record, records: Records) -> RecordClass:
    name = record.string("rows")
    if name not in records.classes:
        hint = did_you_mean(name, records.classes)
        raise error(f"no class is named '{name}'", record.span, hint=hint)
    return records.classes[name]


def _column(entry: Entry, row_class: RecordClass, catalog: Catalog) -> Column:
    """Its default is the class's, which keeps most rows short."""
    kind = entry.value
    is_attribute = isinstance(kind, Record) and kind.is_a("Attr")
    blank = None
    if is_attribute and isinstance(kind, Record):
        blank = _BLANKS.get(type(catalog.attribute(kind)))
    if blank is None:
        message = "a column is AttrI1, an integer attribute or ImmutableStringAttr"
        raise error(message, entry.span)
    if entry.name is None or entry.name not in row_class.fields:
        hint = did_you_mean(entry.name or "", row_class.fields)
        message = f"a column needs the `:$name` of a field of '{row_class.name}'"
        raise error(message, entry.span, hint=hint)
    default = row_class.fields[entry.name]
    if isinstance(default, str if isinstance(blank, str) else int):
        blank = bool(default) if isinstance(blank, bool) else default
    assert isinstance(blank, str | int)
    return Column(entry.name, names.column_name(entry.name), blank, entry.span)


def _cell(record: Record, column: Column) -> Cell:
    if isinstance(column.default, str):
        return record.string(column.name)
    number = record.integer(column.name)
    return bool(number) if isinstance(column.default, bool) else number

"""How IR names and holds a dialect's type."""

from collections.abc import Sequence

from dialectgen.diagnostics.messages import error
from dialectgen.model.constraints.terms import WIDEST_INTEGER, Sort
from dialectgen.model.read.catalog import Parameter
from dialectgen.model.read.dags import is_def, text_field
from dialectgen.tablegen import Dag, Record


def type_name(record: Record) -> str:
    usual = f"{record.record('dialect').string('name')}.{record.string('mnemonic')}"
    return text_field(record, "llvmTypeNameOverride") or usual


def sentinel_of(record: Record, parameters: Sequence[Parameter]) -> int:
    """The width that marks a struct as this type; 0 if it is a target type."""
    written = record.fields.get("representation")
    if not (isinstance(written, Dag) and is_def(written.operator, "repr_struct")):
        return 0
    for parameter in parameters:
        if parameter.sort is Sort.TYPE:
            message = "a type that a struct represents has only attributes"
            raise error(message, parameter.entry.span)
    match written.args:
        case (Dag() as marker,) if is_def(marker.operator, "IntegerType"):
            match marker.args:
                case (int(width),) if 1 <= width <= WIDEST_INTEGER:
                    return width
    hint = "choose a width that nothing else has"
    span = record.field_span("representation")
    raise error("write `(repr_struct (IntegerType width))`", span, hint=hint)

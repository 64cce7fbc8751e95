"""Reading records and dags, with the place of every part."""

import inspect
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from dialectgen.diagnostics import Span
from dialectgen.diagnostics.messages import error
from dialectgen.model.dialect import Definition
from dialectgen.model.names import class_name
from dialectgen.tablegen import Dag, Record, Value


class Entry(NamedTuple):
    """One `value:$name` of a dag."""

    value: Value
    name: str | None
    span: Span


def entries(dag: Dag, fallback: Span) -> list[Entry]:
    """A dag's arguments. `fallback` stands in for places that were computed away."""
    parts = zip(dag.args, dag.names, dag.arg_spans, strict=True)
    return [
        Entry(value, name, span or dag.span or fallback) for value, name, span in parts
    ]


def is_def(value: Value, *names: str) -> bool:
    return isinstance(value, Record) and value.name in names


def list_entries(record: Record, field: str, operator: str) -> list[Entry]:
    """The arguments of a field that must be `(operator ...)`."""
    span = record.field_span(field)
    if record.fields[field] is None:
        hint = f"write `let {field} = ({operator} ...);`, even if it is empty"
        raise error(f"'{record.name}' does not set '{field}'", record.span, hint=hint)
    dag = record.dag(field)
    if not is_def(dag.operator, operator):
        message = (
            f"'{field}' must be `({operator} ...)`, not `({show(dag.operator)} ...)`"
        )
        raise error(message, dag.span or span)
    return entries(dag, span)


def dags_in(record: Record, field: str) -> Iterator[Entry]:
    """The items of a `list<dag>` field."""
    for item in record.values(field):
        span = item.span if isinstance(item, Dag) else None
        yield Entry(item, None, span or record.field_span(field))


def show(value: Value) -> str:
    """A short name for a value, for a message."""
    if isinstance(value, Record):
        return _instantiation(value) if value.is_anonymous else value.name
    if isinstance(value, Dag):
        return f"({show(value.operator)} ...)"
    if isinstance(value, str):
        return f'"{value}"'
    if isinstance(value, tuple):
        return "[...]"
    return "?" if value is None else str(value)


def _instantiation(record: Record) -> str:
    fields: tuple[str, ...] = ()
    if record.is_a("InstructionOperator"):
        fields = ("instruction", "flags", "intrinsic")
    given = [in_full(record.fields[name]) for name in fields if name in record.fields]
    return f"{record.superclasses[-1]}<{', '.join(given) or '...'}>"


def in_full(value: Value, name: str | None = None) -> str:
    """A value in TableGen's syntax, with every name."""
    label = f":${name}" if name else ""
    if isinstance(value, tuple):
        return f"[{', '.join(map(in_full, value))}]{label}"
    if not isinstance(value, Dag):
        return label[1:] if value is None and name else show(value) + label
    operator = in_full(value.operator, value.operator_name)
    arguments = ", ".join(map(in_full, value.args, value.names))
    return f"({f'{operator} {arguments}'.rstrip()}){label}"


def text_field(record: Record, field: str) -> str:
    """An optional string, without the indentation that it has in the file."""
    text = record.fields.get(field)
    return _dedented(text) if isinstance(text, str) else ""


@lru_cache(maxsize=1024)
def _dedented(text: str) -> str:
    lines = inspect.cleandoc(text).split("\n")
    return "\n".join(line.rstrip() for line in lines).strip()


def definition_of(record: Record, python_name: str | None = None) -> Definition:
    if record.is_anonymous and python_name is None:
        message = "this def needs a name, which its Python class will have"
        raise error(message, record.span)
    return Definition(
        record,
        python_name or class_name(record.name),
        " ".join(text_field(record, "summary").split()),
        text_field(record, "description"),
    )

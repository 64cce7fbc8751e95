"""Evaluated records, as back ends see them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from dialectgen.diagnostics import Diagnostic, Span

Value: TypeAlias = (
    "int | str | tuple[Value, ...] | Bits | Record | Dag | Unresolved | None"
)
"""`?` is None, `bit` and `int` are int, `string` and `code` are str, a list is a tuple."""


class Unresolved:
    """A value that still refers to something unset. `str` gives it in TableGen syntax."""


class Bits:
    """A `bits<n>` value, least significant bit first."""

    bits: tuple[int | Unresolved | None, ...]


class Dag:
    """`(operator:$name argument:$name, ...)`. Spans are where the parts were written."""

    operator: Value
    operator_name: str | None
    args: tuple[Value, ...]
    names: tuple[str | None, ...]
    span: Span | None
    arg_spans: tuple[Span | None, ...]


class Record:
    """A `def`. Records compare and hash by identity."""

    name: str
    is_anonymous: bool
    span: Span
    """The name in the `def`, or the `def` keyword or class value of an anonymous one."""
    instantiated_at: tuple[Span, ...]
    """The `defm` statements that led to this record, innermost first."""
    superclasses: tuple[str, ...]
    fields: Mapping[str, Value]

    def is_a(self, class_name: str) -> bool:
        raise NotImplementedError

    def field_span(self, field: str) -> Span:
        """Where `field` got its value: the last `let`, else its declaration."""
        raise NotImplementedError

    # Each of these raises a located DiagnosticError if the field is missing, unset or
    # of another kind.
    def string(self, field: str) -> str:
        raise NotImplementedError

    def integer(self, field: str) -> int:
        raise NotImplementedError

    def record(self, field: str) -> Record:
        raise NotImplementedError

    def dag(self, field: str) -> Dag:
        raise NotImplementedError

    def values(self, field: str) -> tuple[Value, ...]:
        raise NotImplementedError

    def records(self, field: str) -> tuple[Record, ...]:
        raise NotImplementedError

    def strings(self, field: str) -> tuple[str, ...]:
        raise NotImplementedError


class RecordClass(NamedTuple):
    name: str
    span: Span
    superclasses: tuple[str, ...]


class Records:
    """Everything that a file and its includes define."""

    defs: Mapping[str, Record]
    """In order of definition."""
    classes: Mapping[str, RecordClass]
    files: Sequence[str]
    """The root file, then each include, as found."""
    diagnostics: Sequence[Diagnostic]
    """Warnings, and the notes of `dump` statements."""

    def derived_from(self, class_name: str) -> Sequence[Record]:
        """The defs with that superclass, in order of definition."""
        raise NotImplementedError

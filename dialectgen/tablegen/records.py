"""Evaluated records, as back ends see them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, TypeAlias, TypeVar

from dialectgen.diagnostics import Diagnostic, DiagnosticError, Note, Span
from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.tablegen.syntax.tree import Place, span_of
from dialectgen.tablegen.values.resolved import Bits, Dag, Unresolved, brief
from dialectgen.tablegen.values.type_system import Field, RecordType

Value: TypeAlias = (
    "int | str | tuple[Value, ...] | Bits | Record | Dag | Unresolved | None"
)
"""`?` is None, `bit` and `int` are int, `string` and `code` are str, a list is a tuple."""

_Kind = TypeVar("_Kind")


class Record:
    """A `def`. Records compare and hash by identity."""

    __slots__ = (
        "_declared",
        "_exposed",
        "_places",
        "_type",
        "_values",
        "is_anonymous",
        "name",
        "superclasses",
    )

    name: str
    is_anonymous: bool
    superclasses: tuple[str, ...]
    """Transitive, bases first. A class that is inherited twice is listed twice."""
    _type: RecordType
    _places: tuple[Place, ...]
    _declared: Mapping[str, Field]
    _values: dict[str, Value]
    _exposed: Mapping[str, Value] | None

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"Record({self.name!r})"

    @property
    def span(self) -> Span:
        """The name in the `def`, or the `def` keyword or class value of an anonymous one."""
        return span_of(self._places[0])

    @property
    def instantiated_at(self) -> tuple[Span, ...]:
        """The `defm` statements that led to this record, innermost first."""
        return tuple(map(span_of, self._places[1:]))

    @property
    def fields(self) -> Mapping[str, Value]:
        """In order of declaration."""
        if self._exposed is None:
            self._exposed = MappingProxyType(
                {
                    name: value._exposed() if isinstance(value, Unresolved) else value
                    for name, value in self._values.items()
                }
            )
        return self._exposed

    def is_a(self, class_name: str) -> bool:
        return class_name in self.superclasses

    def field_span(self, field: str) -> Span:
        """Where `field` got its value: the last `let`, else its declaration."""
        self._value(field)
        return span_of(self._declared[field].place)

    # Each of these raises a located DiagnosticError if the field is missing, unset or
    # of another kind.
    def string(self, field: str) -> str:
        return self._one(field, str, "a string")

    def integer(self, field: str) -> int:
        """A `bit`, an `int`, or `bits` that are all set."""
        value = self._value(field)
        if isinstance(value, Bits) and all(isinstance(b, int) for b in value.bits):
            return int(value)
        return self._one(field, int, "an integer")

    def record(self, field: str) -> Record:
        return self._one(field, Record, "a record")

    def dag(self, field: str) -> Dag:
        return self._one(field, Dag, "a dag")

    def values(self, field: str) -> tuple[Value, ...]:
        return self._one(field, tuple, "a list")

    def records(self, field: str) -> tuple[Record, ...]:
        return self._many(field, Record, "a list of records")

    def strings(self, field: str) -> tuple[str, ...]:
        return self._many(field, str, "a list of strings")

    def _value(self, field: str) -> Value:
        if field not in self._values:
            hint = did_you_mean(field, self._values)
            raise error(f"'{self.name}' has no field '{field}'", self.span, hint=hint)
        return self.fields[field]

    def _one(self, field: str, kind: type[_Kind], wanted: str) -> _Kind:
        if isinstance(value := self._values.get(field), kind):
            return value
        if isinstance(value := self._value(field), kind):
            return value
        raise self._mismatch(field, wanted)

    def _many(self, field: str, kind: type[_Kind], wanted: str) -> tuple[_Kind, ...]:
        items = self._one(field, tuple, wanted)
        if not all(isinstance(item, kind) for item in items):
            raise self._mismatch(field, wanted)
        return items

    def _mismatch(self, field: str, wanted: str) -> DiagnosticError:
        value, subject = self.fields[field], f"field '{field}' of '{self.name}'"
        notes = [Note("in this defm", span) for span in self.instantiated_at]
        if value is None:
            hint = f"give it {wanted} with `let {field} = ...;`"
            return error(f"{subject} is not set", self.span, hint=hint, notes=notes)
        message = f"{subject} must be {wanted}, not {brief(value)}"
        notes.insert(0, Note(f"'{self.name}' is defined here", self.span))
        return error(message, self.field_span(field), notes=notes)


class RecordClass(NamedTuple):
    name: str
    span: Span
    superclasses: tuple[str, ...]
    fields: Mapping[str, Value]
    """One that depends on an argument is `Unresolved`."""
    is_mentioned: bool


class Records:
    """Everything that a file and its includes define."""

    def __init__(
        self,
        defs: Mapping[str, Record],
        classes: Mapping[str, RecordClass],
        files: Sequence[str],
        diagnostics: Sequence[Diagnostic],
        *,
        mentioned_defs: Collection[str] = (),
        multiclasses: Mapping[str, RecordClass] = MappingProxyType({}),
    ) -> None:
        self.defs = defs
        """In order of definition."""
        self.classes = classes
        self.files = files
        """The root file, then each include, as found."""
        self.diagnostics = diagnostics
        """Warnings, and the notes of `dump` statements."""
        self.mentioned_defs = mentioned_defs
        """The defs whose name an expression spells out."""
        self.multiclasses = multiclasses
        """Without superclasses or fields."""
        self._derived: dict[str, Sequence[Record]] = {}

    def derived_from(self, class_name: str) -> Sequence[Record]:
        """The defs with that superclass, in order of definition."""
        if class_name not in self._derived:
            found = [
                one for one in self.defs.values() if class_name in one.superclasses
            ]
            self._derived[class_name] = tuple(found)
        return self._derived[class_name]

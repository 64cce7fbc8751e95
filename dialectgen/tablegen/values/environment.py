"""What a term is resolved against, and the records made so far."""

from __future__ import annotations

from collections.abc import Hashable

from dialectgen.diagnostics import Diagnostic, DiagnosticError, Note
from dialectgen.diagnostics.messages import error
from dialectgen.tablegen import limits
from dialectgen.tablegen.records import Record, Value
from dialectgen.tablegen.syntax.tree import Place, span_of
from dialectgen.tablegen.values.terms import Term, Variable
from dialectgen.tablegen.values.type_system import Lineage, RecordType, record_type

Bindings = dict[Variable, Value]


class CascadeError(Exception):
    """Something uses a definition whose error has been reported already."""


class Database:
    """The state of one load that evaluation reads and adds to."""

    def __init__(self, characters: int) -> None:
        self.defs: dict[str, Record] = {}
        self.class_values: dict[Hashable, Record] = {}
        self.diagnostics: list[Diagnostic] = []
        self.failed_names: set[str] = set()
        self.failed_prefixes: set[str] = set()
        """Defs whose names start with one of these may be missing because of an error."""
        self.set_aside: set[str] = set()
        """Names that the shipped files must leave to the user's."""
        self.class_value_depth = 0
        self._step_limit = limits.step_limit(characters)
        self.steps_left = self._step_limit.most
        self._anonymous_count = 0
        self._ancestries: dict[
            tuple[Lineage, ...], tuple[RecordType, tuple[str, ...]]
        ] = {}

    def spend(self, steps: int, place: Place) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise self._step_limit.exceeded(span_of(place))

    def require(self, steps: int, place: Place) -> None:
        """Refuses at once work that could not be finished."""
        if steps > self.steps_left:
            raise self._step_limit.exceeded(span_of(place))

    def anonymous_name(self) -> str:
        self._anonymous_count += 1
        return f"anonymous_{self._anonymous_count - 1}"

    def ancestry(
        self, parents: tuple[Lineage, ...]
    ) -> tuple[RecordType, tuple[str, ...]]:
        """The type and the superclasses of a def with these parents."""
        if parents not in self._ancestries:
            names = [name for one in parents for name in (*one.superclasses, one.name)]
            self._ancestries[parents] = record_type(parents), tuple(names)
        return self._ancestries[parents]

    def forget_ancestries(self) -> None:
        self._ancestries.clear()

    def refuse_cascade(self, name: str) -> None:
        """Called before `name` is reported as unknown."""
        prefixes = (name[:length] for length in range(min(len(name), 200) + 1))
        if name in self.failed_names or not self.failed_prefixes.isdisjoint(prefixes):
            raise CascadeError


class Environment:
    """Until `record` is set, fields are unknown and lookups by name may yet succeed."""

    __slots__ = (
        "_settled",
        "bindings",
        "database",
        "fields",
        "is_final",
        "owner",
        "record",
    )

    def __init__(
        self,
        database: Database,
        bindings: Bindings,
        owner: Place | None = None,
    ) -> None:
        self.database = database
        self.bindings = bindings
        self.owner = owner
        """The record that is blamed for errors."""
        self.record: Record | None = None
        self.is_final = False
        self.fields: dict[str, Value] = {}
        self._settled: set[str] = set()

    def without_fields(self) -> Environment:
        return Environment(self.database, self.bindings, self.owner)

    def capture(self, fields: dict[str, Value]) -> None:
        """Makes references to these fields resolve to the given values."""
        self.fields.update(fields)
        self._settled.update(fields)

    def settle(self, field: str) -> Value:
        """Resolves a field once. While that lasts it reads as unset, which ends cycles."""
        value = self.fields[field]
        if isinstance(value, Term) and field not in self._settled:
            self.fields[field] = None
            value = self.fields[field] = value.resolve(self)
            if isinstance(value, Term):
                self._settled.add(field)
        return value

    def failure(
        self, message: str, place: Place, hint: str | None = None
    ) -> DiagnosticError:
        """An error in evaluating the expression at `place`."""
        if self.owner is None:
            return error(message, span_of(place), hint=hint)
        note = Note("while evaluating this", span_of(place))
        return error(message, span_of(self.owner), hint=hint, notes=[note])


def add_note(failure: DiagnosticError, message: str, place: Place) -> None:
    """Says what led to `failure`. Recursion would repeat a note thousands of times."""
    found, span = failure.diagnostics[-1], span_of(place)
    if span != found.span and all(note.span != span for note in found.notes):
        found = found._replace(notes=(*found.notes, Note(message, span)))
        failure.diagnostics = failure.args = (*failure.diagnostics[:-1], found)

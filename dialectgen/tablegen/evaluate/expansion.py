"""Unrolls loops and multiclasses, and turns finished prototypes into records."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from dialectgen.diagnostics import Diagnostic, DiagnosticError, Note, Severity
from dialectgen.diagnostics.messages import error
from dialectgen.tablegen.evaluate.prototypes import Check, Prototype, Template, resolved
from dialectgen.tablegen.later_names import SET_ASIDE, is_shipped
from dialectgen.tablegen.operators.operations import Cases, Choice
from dialectgen.tablegen.records import Record, Value
from dialectgen.tablegen.syntax.tree import Place, Token, span_of
from dialectgen.tablegen.values.aggregates import (
    BitOf,
    BitsTerm,
    DagTerm,
    ListTerm,
    items_of,
)
from dialectgen.tablegen.values.environment import (
    Bindings,
    Database,
    Environment,
    add_note,
)
from dialectgen.tablegen.values.resolved import brief
from dialectgen.tablegen.values.terms import (
    Constant,
    FieldVariable,
    Term,
    Variable,
    variables_in,
)
from dialectgen.tablegen.values.type_system import Type

_STEPS_PER_TURN = 10
_ANONYMOUS_PART = r".anonymous_\d|anonymous_\d+\D"


class Loop(NamedTuple):
    """A `foreach`, or a branch of an `if`, which runs once or never and has no variable."""

    variable: Variable | None
    items: Value
    entries: list[Entry]
    place: Place


Entry: TypeAlias = Prototype | Loop | Check
Sink: TypeAlias = Callable[[Entry], None]


class Multiclass(Template):
    def __init__(self, name: Token) -> None:
        super().__init__(name, "::")
        self.entries: list[Entry] = []


class Defset(NamedTuple):
    element_type: Type
    name: Token
    records: list[Record]


def _least_steps(entries: Sequence[Entry]) -> int:
    """A lower bound on the cost of expanding `entries`, to refuse huge loops at once."""
    steps = _STEPS_PER_TURN
    for entry in entries:
        if isinstance(entry, Loop) and isinstance(entry.items, tuple):
            steps += len(entry.items) * _least_steps(entry.entries)
        elif isinstance(entry, Prototype):
            steps += 80
    return steps


class Expander:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.defsets: list[Defset] = []
        self._dropped: set[Diagnostic] = set()

    def expand(
        self,
        entries: Sequence[Entry],
        bindings: Bindings,
        sink: Sink,
        *,
        is_final: bool,
    ) -> None:
        """Unless `is_final`, a loop whose list is still unknown is passed on as a loop."""
        for entry in entries:
            if isinstance(entry, Prototype):
                sink(entry.instance(bindings, self._database))
            elif isinstance(entry, Loop):
                self._unroll(entry, bindings, sink, is_final=is_final)
            else:
                self._database.spend(_STEPS_PER_TURN, entry.place)
                sink(entry.substituted(Environment(self._database, bindings)))

    def _unroll(
        self, loop: Loop, bindings: Bindings, sink: Sink, *, is_final: bool
    ) -> None:
        database = self._database
        env = Environment(database, bindings)
        value = resolved(loop.items, env, loop.place)
        if is_final and isinstance(value, Choice):
            env.is_final = True
            value = resolved(value, env, loop.place)
        items = items_of(value)
        if items is None:
            if is_final:
                shown = value.operands[0] if isinstance(value, Choice) else value
                kind = (
                    "list of this foreach" if loop.variable else "condition of this if"
                )
                raise error(
                    f"cannot resolve the {kind}: {brief(shown)}", span_of(loop.place)
                )
            entries: list[Entry] = []
            self.expand(loop.entries, bindings, entries.append, is_final=False)
            sink(Loop(loop.variable, value, entries, loop.place))
            return
        if len(items) > 100 or not bindings:
            database.require(len(items) * _least_steps(loop.entries), loop.place)
        database.spend(_STEPS_PER_TURN * (len(items) + 1), loop.place)
        for item in items:
            inner = {**bindings, loop.variable: item} if loop.variable else bindings
            try:
                self.expand(loop.entries, inner, sink, is_final=is_final)
            except DiagnosticError as failure:
                if loop.variable:
                    turn = (
                        f"in this foreach, where {loop.variable.name} is {brief(item)}"
                    )
                    add_note(failure, turn, loop.place)
                raise

    def finish(self, entry: Entry) -> None:
        """Carries out an entry that is in no loop or multiclass."""
        if isinstance(entry, Loop):
            self._unroll(entry, {}, self.finish, is_final=True)
        elif isinstance(entry, Check):
            entry.run(Environment(self._database, {}))
        else:
            try:
                self._define(entry)
            except DiagnosticError as failure:
                for place in entry.places[1:]:
                    add_note(failure, "in this defm", place)
                raise

    def _define(self, prototype: Prototype) -> None:
        database, place = self._database, prototype.places[0]
        name = self._name(prototype)
        if name in database.defs:
            self._repeated(name, prototype)
            return
        record, env = prototype.complete(name, database)
        for field, value in record._values.items():
            if (
                isinstance(value, Term)
                and not record._declared[field].has_field_keyword
            ):
                _check_resolved(record, field, value)
        for check in prototype.checks:
            check.run(env)
        for defset in self.defsets:
            if not record._type.is_a(defset.element_type):
                message = (
                    f"'{name}' is not a '{defset.element_type}', as its defset requires"
                )
                note = Note("the defset is here", span_of(defset.name))
                raise error(message, span_of(place), notes=[note])
            defset.records.append(record)
        database.defs[name] = record

    def _name(self, prototype: Prototype) -> str:
        database, name, place = self._database, prototype.name, prototype.places[0]
        if isinstance(name, Term):
            env = prototype.environment(database)
            env.is_final = True
            name = name.resolve(env)
        if not isinstance(name, str):
            raise error(f"cannot resolve the name {brief(name)}", span_of(place))
        if prototype.is_anonymous and name in database.defs:
            return database.anonymous_name()
        if name in database.set_aside and is_shipped(
            span_of(prototype.places[-1]).source
        ):
            return name + SET_ASIDE
        return str(name)

    def _repeated(self, name: str, prototype: Prototype) -> None:
        """An error, unless the name is from a nameless defm: then LLVM keeps the first."""
        first, span = self._database.defs[name], span_of(prototype.places[0])
        notes = [Note("the first definition is here", first.span)]
        notes += [
            Note("which came from this defm", span) for span in first.instantiated_at
        ]
        message = f"'{name}' is defined already"
        if not (first.instantiated_at and re.search(_ANONYMOUS_PART, name)):
            raise error(message, span, notes=notes)
        warning = Diagnostic(
            f"{message}, so this one is dropped",
            span,
            Severity.WARNING,
            notes=tuple(notes[1:]),
            hint="give the defm a name that differs each time",
        )
        if warning not in self._dropped:
            self._dropped.add(warning)
            self._database.diagnostics.append(warning)


def _is_field_bit(bit: Term) -> bool:
    whole = bit.operands[0] if isinstance(bit, BitOf) else bit
    return isinstance(whole, FieldVariable) or _is_concrete(bit)


def _is_concrete(term: Term) -> bool:
    """LLVM lets a `!cond` stay if it is stuck only on a constant, such as `?`."""
    if isinstance(term, Cases | ListTerm | DagTerm | BitsTerm):
        return False not in [_is_concrete(operand) for operand in term.operands]
    return isinstance(term, Constant)


def _check_resolved(record: Record, field: str, value: Term) -> None:
    """Only bits may be left referring to other fields."""
    if isinstance(value, BitsTerm) and all(map(_is_field_bit, value.operands)):
        return
    if _is_concrete(value):
        return
    hint = None
    for variable in variables_in(value):
        if variable.name in record._values:
            is_unset = record._values[variable.name] is None
            problem = (
                "is not set" if is_unset else "depends on itself or on an unset field"
            )
            hint = f"field '{variable.name}' {problem}"
    raise error(
        f"cannot resolve field '{field}' of '{record.name}': {brief(value)}",
        record.span,
        hint=hint,
        notes=[Note("it gets its value here", record.field_span(field))],
    )

"""Classes, and defs that are not finished yet.

Arguments that are plain values are not substituted when a def inherits: they wait in
`bindings`, and `complete` resolves them together with the fields, in one pass.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dialectgen.diagnostics import Diagnostic, DiagnosticError, Note, Severity
from dialectgen.diagnostics.messages import error
from dialectgen.tablegen import limits
from dialectgen.tablegen.evaluate.skipped_terms import eager_parts
from dialectgen.tablegen.records import Record, Value
from dialectgen.tablegen.syntax.tree import Place, Token, span_of
from dialectgen.tablegen.values.aggregates import bits_of, make_bits
from dialectgen.tablegen.values.conversions import STUCK, as_integer, coerce, convert
from dialectgen.tablegen.values.environment import (
    Bindings,
    Database,
    Environment,
    add_note,
)
from dialectgen.tablegen.values.resolved import Bits, Verbatim, brief, enclosed, measure
from dialectgen.tablegen.values.terms import (
    ANONYMOUS_NAME,
    Compound,
    Term,
    Variable,
    has_terms,
    lift,
    variables_in,
)
from dialectgen.tablegen.values.type_system import (
    BIT,
    INT,
    STRING,
    BitsType,
    Field,
    Lineage,
    Type,
)

_STEPS_PER_RECORD = 40
_STEPS_PER_LET = 5
_IGNORED_DEFAULT = (
    "as in LLVM, a default does not count if it holds '?', "
    "or is an unresolved !exists, !foldl, !instances or !isa"
)


def resolved(value: Value, env: Environment, place: Place) -> Value:
    if not isinstance(value, Term):
        return value
    env.database.spend(value.size, place)
    return value.resolve(env)


def stored(
    term: Term, wanted: Type, subject: str, place: Place, env: Environment
) -> Value:
    """What a field of type `wanted` holds after it is given `term`."""
    value = coerce(term, wanted, place, env)
    if value is STUCK:
        message = (
            f"{subject} has type '{wanted}', but {brief(term)} has type '{term.type}'"
        )
        raise error(message, span_of(place))
    if isinstance(wanted, BitsType) and not isinstance(value, Bits):
        env.database.spend(wanted.width * 4, place)
        return make_bits(bits_of(value, wanted.width, place), place)
    return value


class Check(NamedTuple):
    """An `assert`, or a `dump`, which is one that never holds and is never an error."""

    condition: Value
    message: Value
    place: Place
    is_dump: bool

    def substituted(self, env: Environment) -> Check:
        condition = resolved(self.condition, env, self.place)
        message = resolved(self.message, env, self.place)
        return Check(condition, message, self.place, self.is_dump)

    def run(self, env: Environment) -> None:
        condition, message, place, is_dump = self.substituted(env)
        if is_dump:
            if not isinstance(message, str):
                raise error(
                    f"cannot dump {brief(message)}: it is unresolved", span_of(place)
                )
            env.database.spend(_STEPS_PER_RECORD + len(message), place)
            env.database.diagnostics.append(
                Diagnostic(message, span_of(place), Severity.NOTE)
            )
            return
        number = as_integer(condition)
        if number is None:
            text = f"an assertion needs a bit, bits or int, not {brief(condition)}"
        elif number == 0:
            text = f"assertion failed: {message if isinstance(message, str) else brief(message)}"
        else:
            return
        notes = [Note("in this record", span_of(env.owner))] if env.owner else []
        raise error(text, span_of(place), notes=notes)


class Parameter(NamedTuple):
    variable: Variable
    default: Value
    name: Token
    is_required: bool
    has_default: bool


class Template:
    """A class or a multiclass."""

    def __init__(self, name: Token, separator: str) -> None:
        self.name = name.text
        self.place = name
        self.prefix = name.text + separator
        self.parameters: list[Parameter] = []
        self.own_name = Variable(self.prefix + "NAME", STRING)

    def bind(
        self, given: Mapping[int, Value], name: Value, env: Environment, place: Place
    ) -> Bindings:
        """The value of NAME and of each parameter. `given` is keyed by position."""
        bindings: Bindings = {self.own_name: name}
        defaults = None
        for index, parameter in enumerate(self.parameters):
            if index in given:
                bindings[parameter.variable] = given[index]
                continue
            value = parameter.default
            if parameter.is_required:
                raise error(
                    f"'{self.name}' needs a value for its argument '{parameter.name.text}'",
                    span_of(place),
                    hint=_IGNORED_DEFAULT if parameter.has_default else None,
                    notes=[Note("which is declared here", span_of(parameter.name))],
                )
            if isinstance(value, Term):
                defaults = defaults or Environment(env.database, bindings, env.owner)
                value = resolved(value, defaults, place)
            bindings[parameter.variable] = value
        return bindings


class Prototype:
    """The fields of a class, or of a def before they are resolved."""

    __slots__ = (
        "_eager_parts",
        "bindings",
        "checks",
        "fields",
        "is_anonymous",
        "name",
        "parents",
        "places",
        "values",
    )

    def __init__(
        self, name: Value, place: Place, *, is_anonymous: bool = False
    ) -> None:
        self.name = name
        self.is_anonymous = is_anonymous
        self.places: tuple[Place, ...] = (place,)
        """The def, then each defm that led to it."""
        self.parents: tuple[Lineage, ...] = ()
        self.fields: dict[str, Field] = {}
        self.values: dict[str, Value] = {}
        self.checks: tuple[Check, ...] = ()
        self.bindings: Bindings = {}
        self._eager_parts: list[Term] | None = None

    def evaluate_eager_parts(
        self, bindings: Bindings, owner: Place | None, database: Database
    ) -> None:
        if self._eager_parts is None:
            self._eager_parts = eager_parts(self.values.values())
        for part in self._eager_parts:
            resolved(part, Environment(database, bindings, owner), self.places[0])

    def environment(self, database: Database) -> Environment:
        return Environment(database, self.bindings, self.places[0])

    def instance(self, bindings: Bindings, database: Database) -> Prototype:
        """A copy for one turn of a loop or one use of a multiclass."""
        copy = Prototype(self.name, self.places[0], is_anonymous=self.is_anonymous)
        copy.places, copy.parents, copy.checks = self.places, self.parents, self.checks
        copy.fields, copy.values = self.fields.copy(), self.values.copy()
        copy.bindings = bindings | self.bindings
        database.spend(_STEPS_PER_RECORD + len(self.values), self.places[0])
        env = copy.environment(database)
        copy.name = resolved(self.name, env, self.places[0])
        # LLVM knows variables by name, so a loop's variable captures a field's uses.
        captured = {v.name: x for v, x in bindings.items() if v.name in self.fields}
        if captured or has_terms(list(bindings.values())):
            env.capture(captured)
            copy.values, copy.checks = _substituted(copy, env)
            copy.bindings = {}
        else:
            self.evaluate_eager_parts(copy.bindings, self.places[0], database)
            copy._eager_parts = self._eager_parts
        return copy

    def inherit(
        self,
        parent: Class,
        bindings: Bindings,
        place: Place,
        env: Environment,
        *,
        now: bool,
    ) -> None:
        """Takes the fields of `parent`. With `now`, nothing is left in `bindings`."""
        lineage, body = parent.lineage, parent.body
        if any(lineage in own.ancestors for own in self.parents):
            raise error(f"'{parent.name}' is a superclass already", span_of(place))
        env.database.spend(
            len(body.values) + len(lineage.superclasses) + len(self.parents), place
        )
        values, checks = body.values, body.checks
        if now or any(
            isinstance(value, Term) and value is not ANONYMOUS_NAME
            for value in bindings.values()
        ):
            values, checks = _substituted(
                body, Environment(env.database, bindings, env.owner)
            )
        else:
            body.evaluate_eager_parts(bindings, env.owner, env.database)
            self.bindings.update(bindings)
        self._eager_parts = None
        self.parents += (lineage,)
        self.checks += checks
        if self.fields.keys().isdisjoint(values):
            self.fields.update(body.fields)
            self.values.update(values)
            return
        for name, value in values.items():
            field = body.fields[name]
            if name in self.fields and self.fields[name].type is not field.type:
                self.assign(name, lift(value, field.type), field.place, env, place)
            else:
                self.discard(name, env)
                own = self.fields.get(name, field)
                self.fields[name] = (
                    own._replace(place=field.place) if own != field else field
                )
                self.values[name] = value

    def assign(
        self, name: str, term: Term, place: Place, env: Environment, blamed: Place
    ) -> None:
        field = self.fields[name]
        env.database.spend(_STEPS_PER_LET, blamed)
        value = stored(term, field.type, f"field '{name}'", blamed, env)
        self._eager_parts = None
        self.discard(name, env)
        self.values[name] = value
        self.fields[name] = Field(field.type, place, field.has_field_keyword)

    def discard(self, name: str, env: Environment) -> None:
        """LLVM has evaluated a value before it is replaced, so its errors count."""
        value = self.values.get(name)
        if self.bindings and isinstance(value, Compound):
            resolved(value, self.environment(env.database), value.place)

    def complete(self, name: str, database: Database) -> tuple[Record, Environment]:
        """Resolves every field. The prototype is used up."""
        record = _new_record(name, self, self.parents, self.places, database)
        record.is_anonymous = self.is_anonymous
        if self.is_anonymous:
            for variable, value in self.bindings.items():
                if value is ANONYMOUS_NAME:
                    self.bindings[variable] = name
        return record, _resolve_fields(record, self.values, self.bindings, database)


def _substituted(
    source: Prototype, env: Environment
) -> tuple[dict[str, Value], tuple[Check, ...]]:
    place, values = source.places[0], source.values.copy()
    for name, value in source.values.items():
        if isinstance(value, Term):
            # Building terms costs several times as much as computing values.
            env.database.spend(value.size * 4, place)
            values[name] = value.resolve(env)
    return values, tuple([check.substituted(env) for check in source.checks])


def _new_record(
    name: str,
    source: Prototype,
    parents: tuple[Lineage, ...],
    places: tuple[Place, ...],
    database: Database,
) -> Record:
    if len(database.defs) >= limits.RECORD_COUNT.most:
        raise limits.RECORD_COUNT.exceeded(span_of(places[0]))
    record = Record()
    record.name, record.is_anonymous = name, True
    record._type, record.superclasses = database.ancestry(parents)
    record._places, record._declared = places, source.fields
    record._values, record._exposed = {}, None
    return record


def _resolve_fields(
    record: Record, values: dict[str, Value], bindings: Bindings, database: Database
) -> Environment:
    place = record._places[0]
    env = Environment(database, bindings, place)
    env.record, env.is_final, env.fields = record, True, values
    steps = _STEPS_PER_RECORD + len(values)
    for name, term in values.copy().items():
        if isinstance(term, Term):
            steps += term.size
            value, wanted = env.settle(name), record._declared[name].type
            if (wanted is BIT and value not in (0, 1)) or (
                wanted is INT and not isinstance(value, int)
            ):
                values[name] = _as_number(value, wanted, name, env, place)
    database.spend(steps, place)
    record._values = values
    return env


def _as_number(
    value: Value, wanted: Type, name: str, env: Environment, place: Place
) -> Value:
    """The branches of an `!if` may mix bit, bits and int."""
    converted = convert(value, wanted, place, env)
    if converted is not STUCK:
        return converted
    return stored(lift(value, INT), wanted, f"field '{name}'", place, env)


class Class(Template):
    def __init__(self, name: Token) -> None:
        super().__init__(name, ":")
        self.lineage = Lineage(name.text)
        self.body = Prototype(self.own_name, name)
        self.body.fields = self.lineage.fields

    def instantiate(
        self, given: Mapping[int, Value], place: Place, database: Database
    ) -> Record:
        name = database.anonymous_name()
        env = Environment(database, {}, place)
        if has_terms(list(given.values())):
            # They wait only for a lookup by name, and this is their last chance.
            env.is_final = True
            given = {
                index: resolved(value, env, place) for index, value in given.items()
            }
        bindings = self.bind(given, name, env, place)
        self.body.evaluate_eager_parts(bindings, place, database)
        record = _new_record(name, self.body, (self.lineage,), (place,), database)
        env = _resolve_fields(record, self.body.values.copy(), bindings, database)
        database.defs[name] = record
        for check in self.body.checks:
            check.run(env)
        return record


class Application(NamedTuple):
    """A class, and which of its parameters the arguments are for."""

    template: Class
    positions: tuple[int, ...]
    named_count: int


class ClassValue(Compound[Application]):
    """`Class<arguments>` as a value. Equal arguments give the same anonymous record."""

    __slots__ = ()

    def combine(self, values: Sequence[Value], env: Environment) -> Value:
        database = env.database
        for value in values:
            if isinstance(value, tuple):
                if len(value) > 16 or (value and isinstance(value[0], tuple)):
                    database.spend(measure(value)[0] // 4, self.place)
            elif isinstance(value, Term) and next(variables_in(value), None):
                return self.rebuilt(values)
        key = (self.detail, *values)
        record = database.class_values.get(key)
        if record is None:
            record = database.class_values[key] = self._instantiate(values, env)
        return record

    def _instantiate(self, values: Sequence[Value], env: Environment) -> Record:
        database, (template, positions, _) = env.database, self.detail
        if database.class_value_depth >= limits.RECURSION.most:
            raise limits.RECURSION.exceeded(span_of(self.place))
        database.class_value_depth += 1
        try:
            given = dict(zip(positions, values, strict=True))
            return template.instantiate(given, self.place, database)
        except DiagnosticError as failure:
            if env.owner:
                add_note(failure, "needed by this record", env.owner)
            raise
        finally:
            database.class_value_depth -= 1

    def _pieces(self) -> Sequence[Value]:
        return [Verbatim(self.detail.template.name), *enclosed("<", self.operands, ">")]

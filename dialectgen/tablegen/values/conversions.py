"""Implicit conversions and `!cast`."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import Final

from dialectgen.tablegen.error_places import suggestion
from dialectgen.tablegen.records import Record, Value
from dialectgen.tablegen.syntax.tree import Place
from dialectgen.tablegen.values.aggregates import (
    BitsTerm,
    bits_of,
    items_of,
    make_bits,
    make_list,
)
from dialectgen.tablegen.values.environment import Environment
from dialectgen.tablegen.values.resolved import Bits, Verbatim, enclosed
from dialectgen.tablegen.values.terms import Compound, Term, lift, type_of
from dialectgen.tablegen.values.type_system import (
    BIT,
    INT,
    STRING,
    UNTYPED,
    BitsType,
    ListType,
    RecordType,
    Type,
    bits_type,
)


class Stuck(Enum):
    """There is no result, at least for now. None would mean `?`."""

    STUCK = 0


STUCK: Final = Stuck.STUCK


def wrapped(number: int) -> int:
    """`number` as 64 bits with a sign."""
    return (number + 2**63) % 2**64 - 2**63


def as_integer(value: Value) -> int | None:
    if isinstance(value, int):
        return value
    if isinstance(value, Bits) and (
        value._number is not None or None not in value.bits
    ):
        return wrapped(int(value))
    return None


def _fits(number: int, width: int) -> bool:
    return (
        width >= 64 or number >> width == 0 or (width > 0 and number >> width - 1 == -1)
    )


def convert(
    value: Value, wanted: Type, place: Place, env: Environment
) -> Value | Stuck:
    """`value` as a `wanted`, if that can be done now."""
    if value is None:
        return None
    if isinstance(wanted, ListType) and (items := items_of(value)) is not None:
        return _convert_items(items, wanted, place, env)
    if wanted is INT and (number := as_integer(value)) is not None:
        return number
    if isinstance(value, int):
        if isinstance(wanted, BitsType) and _fits(value, wanted.width):
            env.database.spend(wanted.width, place)
            return make_bits(bits_of(value, wanted.width, place), place)
        return value if wanted is BIT and value in (0, 1) else STUCK
    actual = type_of(value, UNTYPED)
    if actual.is_a(wanted):
        return value
    if wanted is BIT and actual is bits_type(1) and isinstance(value, Bits | BitsTerm):
        return bits_of(value, 1, place)[0]
    if actual is BIT and wanted is bits_type(1):
        return make_bits([value], place)
    return STUCK


def _convert_items(
    items: Sequence[Value], wanted: ListType, place: Place, env: Environment
) -> Value | Stuck:
    env.database.spend(len(items), place)
    converted: list[Value] = []
    for item in items:
        result = convert(item, wanted.element, place, env)
        if result is STUCK:
            return STUCK
        converted.append(result)
    return make_list(converted, wanted, place, env)


def coerce(term: Term, wanted: Type, place: Place, env: Environment) -> Value | Stuck:
    """`term` as a `wanted`, now or once it is resolved; STUCK if it never can be."""
    if term.type.is_a(wanted):
        return term.as_value()
    if term.type is BIT and not BIT.converts_to(wanted):
        return STUCK
    result = convert(term.as_value(), wanted, place, env)
    if result is STUCK and term.type.converts_to(wanted):
        return Cast(None, (term,), wanted, place)
    return result


class Cast(Compound[None]):
    __slots__ = ()

    def combine(self, values: Sequence[Value], env: Environment) -> Value:
        (value,) = values
        result: Value | Stuck
        if self.type is STRING and isinstance(value, Record):
            return value.name
        if self.type is STRING and (number := as_integer(value)) is not None:
            return str(number)
        if self.operands[0].type is BIT and not BIT.converts_to(self.type):
            result = None if value is None else STUCK
        elif isinstance(value, str) and isinstance(self.type, RecordType):
            result = self._record_named(value, env)
        else:
            result = convert(value, self.type, self.place, env)
        return self.rebuilt(values) if result is STUCK else result

    def _record_named(self, name: str, env: Environment) -> Record | Stuck:
        record = find_record(name, env)
        if record is None:
            if not env.is_final:
                return STUCK
            env.database.refuse_cascade(name)
            hint = suggestion(name, env.database.defs)
            raise env.failure(f"there is no def named '{name}'", self.place, hint)
        if not record._type.is_a(self.type):
            raise env.failure(f"'{name}' is not of type '{self.type}'", self.place)
        return record

    def _pieces(self) -> Sequence[Value]:
        return [Verbatim(f"!cast<{self.type}>"), *enclosed("(", self.operands, ")")]


def find_record(name: str, env: Environment) -> Record | None:
    """A def may name itself, once its type is complete."""
    if env.record and env.record.name == name:
        return env.record
    return env.database.defs.get(name)


def folded(term: Term, env: Environment) -> Term:
    """A new term, or the constant that it comes to."""
    return lift(term.fold(env), term.type)

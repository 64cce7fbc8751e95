"""Typed expressions that may still refer to template arguments and fields.

`resolve` substitutes what an environment knows and folds what it then can. It gives a
plain value if nothing is left open, and otherwise another term. So inside the evaluator a
tuple, `Dag` or `Bits` never holds a term: `ListTerm`, `DagTerm` and `BitsTerm` do.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import TYPE_CHECKING, Generic, Self, TypeVar

from dialectgen.tablegen import limits
from dialectgen.tablegen.records import Record, Value
from dialectgen.tablegen.syntax.tree import Place, span_of
from dialectgen.tablegen.values.resolved import Bits, Dag, Unresolved, Verbatim
from dialectgen.tablegen.values.type_system import (
    BIT,
    DAG,
    INT,
    STRING,
    UNTYPED,
    RecordType,
    Type,
    bits_type,
)

if TYPE_CHECKING:
    from dialectgen.tablegen.values.environment import Environment

Detail = TypeVar("Detail")


class Term(Unresolved):
    __slots__ = ("type",)
    type: Type
    size = 1
    """How many nodes `resolve` may visit."""
    operands: tuple[Term, ...] = ()

    def resolve(self, env: Environment) -> Value:
        raise NotImplementedError

    def fold(self, env: Environment) -> Value:
        """Like `resolve`, for a new term whose operands are folded already."""
        return self.resolve(env)

    def as_value(self) -> Value:
        return self


class Constant(Term):
    """A value with its static type. It is an operand, and never a result of `resolve`."""

    __slots__ = ("value",)

    def __init__(self, value: Value, type: Type) -> None:
        self.value = value
        self.type = type

    def resolve(self, env: Environment) -> Value:
        return self.value

    def as_value(self) -> Value:
        return self.value

    def _pieces(self) -> Sequence[Value]:
        return (self.value,)


class NarrowedList(Constant):
    """A field's list. As in LLVM, it has the type of the records that are in it."""

    __slots__ = ("declared",)

    def __init__(self, value: tuple[Value, ...], declared: Type) -> None:
        super().__init__(value, declared)
        self.declared = declared
        types = {item._type for item in value if isinstance(item, Record)}
        if types:
            self.type = reduce(RecordType.join, types).list_of()


class Variable(Term):
    """A template argument, NAME, or the variable of a loop. Its identity is its key."""

    __slots__ = ("name",)

    def __init__(self, name: str, type: Type) -> None:
        self.name = name
        self.type = type

    def resolve(self, env: Environment) -> Value:
        return env.bindings.get(self, self)

    def _pieces(self) -> Sequence[Value]:
        return (Verbatim(self.name),)


class BoundVariable(Variable):
    """The variable of a `!foreach`, `!filter` or `!foldl`."""

    __slots__ = ()


class FieldVariable(Variable):
    """A field of the record being defined. An unset one stays as a reference."""

    __slots__ = ()

    def resolve(self, env: Environment) -> Value:
        value = env.fields.get(self.name)
        if isinstance(value, Term):
            value = env.settle(self.name)
        return self if value is None else value


class AnonymousName(Term):
    """The name of an anonymous def that a loop or multiclass may make many times."""

    __slots__ = ()

    def __init__(self) -> None:
        self.type = STRING

    def resolve(self, env: Environment) -> Value:
        return env.record.name if env.record else self

    def _pieces(self) -> Sequence[Value]:
        return (Verbatim("NAME"),)


UNSET = Constant(None, UNTYPED)
ANONYMOUS_NAME = AnonymousName()


class Compound(Term, Generic[Detail]):
    """A term with operands. `detail` is whatever else its kind needs."""

    __slots__ = ("detail", "operands", "place", "size")

    def __init__(
        self, detail: Detail, operands: Sequence[Term], type: Type, place: Place
    ) -> None:
        self.detail = detail
        self.operands = tuple(operands)
        self.type = type
        self.place = place
        self.size = self._size()
        if self.size > limits.VALUE_SIZE.most:
            raise limits.VALUE_SIZE.exceeded(span_of(place))

    def _size(self) -> int:
        size = 1
        for operand in self.operands:
            size += operand.size
        return size

    def resolve(self, env: Environment) -> Value:
        # Before Python 3.12 a comprehension costs a call of its own.
        values = []
        for operand in self.operands:
            values.append(operand.resolve(env))
        return self.combine(values, env)

    def fold(self, env: Environment) -> Value:
        return self.combine([operand.as_value() for operand in self.operands], env)

    def combine(self, values: Sequence[Value], env: Environment) -> Value:
        """The result, given what the operands resolved to."""
        raise NotImplementedError

    def rebuilt(self, values: Sequence[Value]) -> Self:
        operands, is_changed = list(self.operands), False
        for index, value in enumerate(values):
            old = operands[index]
            if value is not old and value is not old.as_value():
                operands[index], is_changed = lift(value, old.type), True
        if not is_changed:
            return self
        return type(self)(self.detail, operands, self.type, self.place)


_SIMPLE_TYPES = {str: STRING, Dag: DAG, type(None): UNTYPED}


def type_of(value: Value, declared: Type) -> Type:
    """The type of `value`, which came from a term of type `declared`."""
    if isinstance(value, Record):
        return value._type
    if isinstance(value, Term):
        return value.type
    if isinstance(value, int):
        return BIT if declared is BIT and value in (0, 1) else INT
    if isinstance(value, Bits):
        return bits_type(len(value.bits))
    if isinstance(value, tuple) and not declared.depth:
        typed = next((item for item in value if item is not None), None)
        return type_of(typed, UNTYPED).list_of()
    return _SIMPLE_TYPES.get(
        type(value), STRING if isinstance(value, str) else declared
    )


def lift(value: Value, declared: Type) -> Term:
    if isinstance(value, Term):
        return value
    return Constant(value, type_of(value, declared))


def has_terms(values: Sequence[Value]) -> bool:
    for value in values:  # noqa: SIM110 - twice as fast as any()
        if isinstance(value, Term):
            return True
    return False


def variables_in(value: Value) -> Iterator[Variable]:
    """The variables that `value` leaves open."""
    pending, seen = [value], set[object]()
    while pending:
        term = pending.pop()
        if isinstance(term, Term) and term not in seen:
            seen.add(term)
            if isinstance(term, Variable):
                yield term
            elif isinstance(term, Binder):
                seen.update(term.detail)
            pending += term.operands


class Binder(Compound[tuple[Variable, ...]]):
    """A term whose last operand is evaluated with the variables in `detail` bound."""

    __slots__ = ()

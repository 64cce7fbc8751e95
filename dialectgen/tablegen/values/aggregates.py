"""Lists, dags and bits, whether or not their parts are resolved."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

from dialectgen.tablegen import limits
from dialectgen.tablegen.records import Value
from dialectgen.tablegen.syntax.tree import Place, span_of
from dialectgen.tablegen.values.resolved import (
    Bits,
    Dag,
    DagPlaces,
    Unresolved,
    Verbatim,
    dag_pieces,
    enclosed,
    measure,
)
from dialectgen.tablegen.values.terms import (
    Compound,
    FieldVariable,
    Term,
    has_terms,
    lift,
)
from dialectgen.tablegen.values.type_system import (
    BIT,
    DAG,
    UNTYPED,
    ListType,
    Type,
    bits_type,
)

if TYPE_CHECKING:
    from dialectgen.tablegen.values.environment import Environment


def _exposed_operands(term: Term) -> tuple[Value, ...]:
    values = [operand.as_value() for operand in term.operands]
    return tuple([v._exposed() if isinstance(v, Term) else v for v in values])


def _check_extent(weight: int, depth: int, place: Place, env: Environment) -> None:
    if weight > limits.VALUE_SIZE.most:
        raise limits.VALUE_SIZE.exceeded(span_of(place))
    if depth > limits.NESTING.most:
        raise limits.NESTING.exceeded(span_of(place))
    env.database.spend(weight // 2 + depth * 10, place)


class ListTerm(Compound[None]):
    __slots__ = ()

    def combine(self, values: Sequence[Value], env: Environment) -> Value:
        return make_list(values, self.type, self.place, env)

    def _pieces(self) -> Sequence[Value]:
        return enclosed("[", self.operands, "]")

    def _exposed(self) -> Value:
        return _exposed_operands(self)


def element_type(type: Type) -> Type:
    return type.element if isinstance(type, ListType) else UNTYPED


def make_list(
    items: Sequence[Value], type: Type, place: Place, env: Environment
) -> Value:
    if has_terms(items):
        element = element_type(type)
        return ListTerm(None, [lift(item, element) for item in items], type, place)
    return (
        plain_list(tuple(items), type, place, env) if type.is_nested else tuple(items)
    )


def plain_list(
    items: tuple[Value, ...], type: Type, place: Place, env: Environment
) -> Value:
    """`items`, which hold no terms, once they are known to be within the limits."""
    if type.is_nested:
        _check_extent(*measure(items), place, env)
    return items


def items_of(value: Value) -> Sequence[Value] | None:
    """The elements of `value`, if it is a list whose length is known."""
    if isinstance(value, tuple):
        return value
    if isinstance(value, ListTerm):
        return [operand.as_value() for operand in value.operands]
    return None


class DagShape(NamedTuple):
    """What a dag has besides its values. Index 0 of `names` is the operator's."""

    names: tuple[str | None, ...]
    places: DagPlaces


class DagTerm(Compound[DagShape]):
    """The first operand is the operator."""

    __slots__ = ()

    def combine(self, values: Sequence[Value], env: Environment) -> Value:
        return make_dag(values, self.detail, self.place, env)

    def _pieces(self) -> Sequence[Value]:
        return dag_pieces(self.operands, self.detail.names)

    def _exposed(self) -> Value:
        return _dag(_exposed_operands(self), self.detail)


def _dag(parts: Sequence[Value], shape: DagShape) -> Dag:
    names, places = shape
    return Dag(parts[0], names[0], tuple(parts[1:]), names[1:], places)


def make_dag(
    parts: Sequence[Value], shape: DagShape, place: Place, env: Environment
) -> Value:
    if has_terms(parts):
        return DagTerm(shape, [lift(part, UNTYPED) for part in parts], DAG, place)
    dag = _dag(parts, shape)
    _check_extent(dag._weight, dag._depth, place, env)
    return dag


def parts_of(value: Value) -> tuple[list[Value], DagShape] | None:
    """The operator and arguments of `value`, if it is a dag whose shape is known."""
    if isinstance(value, Dag):
        shape = DagShape((value.operator_name, *value.names), value._places)
        return [value.operator, *value.args], shape
    if isinstance(value, DagTerm):
        return [operand.as_value() for operand in value.operands], value.detail
    return None


class BitOf(Compound[int]):
    """One bit of a term."""

    __slots__ = ()

    def combine(self, values: Sequence[Value], env: Environment) -> Value:
        return bit_of(values[0], self.detail, self.place)

    def _pieces(self) -> Sequence[Value]:
        return self.operands[0], Verbatim(f"{{{self.detail}}}")


def bit_of(value: Value, index: int, place: Place) -> Value:
    if isinstance(value, int):
        return value >> index & 1 if index < 64 else 0
    if isinstance(value, Bits):
        return value.bits[index] if index < len(value.bits) else 0
    if isinstance(value, BitsTerm):
        return value.operands[index].as_value() if index < len(value.operands) else 0
    if isinstance(value, Term):
        return value if value.type is BIT else BitOf(index, (value,), BIT, place)
    return None


class BitsTerm(Compound[None]):
    """The operands are the bits, least significant first."""

    __slots__ = ()

    def _size(self) -> int:
        wholes = {b.operands[0] if isinstance(b, BitOf) else b for b in self.operands}
        return len(self.operands) + sum([whole.size for whole in wholes])

    def resolve(self, env: Environment) -> Value:
        bits: list[Value] = []
        whole: Term | None = None
        resolved: Value = None
        for operand in self.operands:
            if isinstance(operand, BitOf):
                if operand.operands[0] is not whole:
                    whole = operand.operands[0]
                    resolved = whole.resolve(env)
                is_same = resolved is whole
                bit = (
                    operand if is_same else bit_of(resolved, operand.detail, self.place)
                )
            else:
                bit = operand.resolve(env)
                if not isinstance(bit, int):
                    bit = bit_of(bit, 0, self.place)
            if bit is None and env.record:
                bit = _unset_bit(operand, env)
            bits.append(bit)
        return make_bits(bits, self.place)

    def combine(self, values: Sequence[Value], env: Environment) -> Value:
        return make_bits(values, self.place)

    def _pieces(self) -> Sequence[Value]:
        return enclosed("{ ", self.operands[::-1], " }")

    def _exposed(self) -> Value:
        return Bits(
            cast("tuple[int | Unresolved | None, ...]", _exposed_operands(self))
        )


def _unset_bit(bit: Term, env: Environment) -> Value:
    """A bit that is unset because a field is keeps referring to it: encodings need that."""
    if isinstance(bit, BitOf) and isinstance(bit.operands[0], FieldVariable):
        return bit
    return bit.resolve(env.without_fields())


def make_bits(bits: Sequence[Value], place: Place) -> Value:
    if has_terms(bits):
        operands = [lift(bit, BIT) for bit in bits]
        return BitsTerm(None, operands, bits_type(len(bits)), place)
    return Bits(cast("tuple[int | None, ...]", tuple(bits)))


def bits_of(value: Value, width: int, place: Place) -> list[Value]:
    return [bit_of(value, index, place) for index in range(width)]

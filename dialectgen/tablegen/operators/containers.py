"""Operators on lists and dags. They work even while the elements are unresolved."""

from __future__ import annotations

from collections.abc import Sequence

from dialectgen.tablegen import limits
from dialectgen.tablegen.operators.operations import Operation
from dialectgen.tablegen.operators.scalars import Result, bytes_of
from dialectgen.tablegen.records import Record, Value
from dialectgen.tablegen.syntax.tree import Bang, ListLiteral, Place, span_of
from dialectgen.tablegen.values.aggregates import (
    DagShape,
    items_of,
    make_dag,
    make_list,
    parts_of,
    plain_list,
)
from dialectgen.tablegen.values.conversions import STUCK, as_integer
from dialectgen.tablegen.values.environment import Environment
from dialectgen.tablegen.values.resolved import DagPlaces, brief
from dialectgen.tablegen.values.terms import type_of
from dialectgen.tablegen.values.type_system import UNTYPED


def _charge(length: int, term: Operation, env: Environment) -> None:
    """Accounts for a list before it is made."""
    if length > limits.LIST_LENGTH.most:
        raise limits.LIST_LENGTH.exceeded(span_of(term.place))
    env.database.spend(length, term.place)


def _list(items: Sequence[Value], term: Operation, env: Environment) -> Value:
    _charge(len(items), term, env)
    return make_list(items, term.type, term.place, env)


def size(term: Operation, env: Environment, value: Value) -> Result:
    if isinstance(value, tuple):
        return len(value)
    if isinstance(value, str):
        return len(value if value.isascii() else bytes_of(value, term, env))
    if (items := items_of(value)) is not None:
        return len(items)
    dag = _parts(value, term, env)
    return len(dag[0]) - 1 if dag else STUCK


def is_empty(term: Operation, env: Environment, value: Value) -> Result:
    length = len(value) if isinstance(value, tuple) else size(term, env, value)
    return STUCK if length is STUCK else 0 if length else 1


def _filled(value: Value, term: Operation, env: Environment) -> Sequence[Value] | None:
    if value == ():
        raise env.failure(f"{term.detail.name} of an empty list", term.place)
    return items_of(value)


def head(term: Operation, env: Environment, value: Value) -> Result:
    items = _filled(value, term, env)
    return items[0] if items else STUCK


def tail(term: Operation, env: Environment, value: Value) -> Result:
    items = _filled(value, term, env)
    return _list(items[1:], term, env) if items else STUCK


def concatenate(term: Operation, env: Environment, *lists: Value) -> Result:
    joined: list[Value] = []
    is_plain = True
    for value in lists:
        items = value if isinstance(value, tuple) else items_of(value)
        if items is None:
            return STUCK
        is_plain = is_plain and items is value
        joined += items
        if len(joined) > limits.LIST_LENGTH.most:
            break
    if not is_plain:
        return _list(joined, term, env)
    # Copying references is far cheaper than evaluating them.
    _charge(
        len(joined) if len(joined) > limits.LIST_LENGTH.most else len(joined) // 4,
        term,
        env,
    )
    return plain_list(tuple(joined), term.type, term.place, env)


def flatten(term: Operation, env: Environment, value: Value) -> Result:
    items = items_of(value)
    if items is None:
        return STUCK
    if term.operands[0].type.depth < 2:
        return value
    env.database.spend(len(items), term.place)
    return concatenate(term, env, *items)


def splat(term: Operation, env: Environment, value: Value, count: Value) -> Result:
    if value is None or not isinstance(count, int):
        return STUCK
    if count < 0:
        raise env.failure(f"!listsplat cannot make {count} copies", term.place)
    _charge(count, term, env)
    return make_list([value] * count, term.type, term.place, env)


def _comparable(value: Value) -> Value:
    return value if isinstance(value, str | Record) else as_integer(value)


def remove(term: Operation, env: Environment, value: Value, unwanted: Value) -> Result:
    items, others = items_of(value), items_of(unwanted)
    if items is None or others is None:
        return STUCK
    env.database.spend(len(items) + len(others), term.place)
    keys = set(map(_comparable, others)) - {None}
    return _list([item for item in items if _comparable(item) not in keys], term, env)


def _integers(
    start: int, stop: int, step: int, term: Operation, env: Environment
) -> Value:
    _charge(max(0, -((start - stop) // step)), term, env)
    return tuple(range(start, stop, step))


def half_open_range(
    term: Operation, env: Environment, start: Value, stop: Value, step: Value
) -> Result:
    if not (isinstance(start, int) and isinstance(stop, int) and isinstance(step, int)):
        return STUCK
    if step == 0:
        raise env.failure("the step of !range cannot be 0", term.place)
    return _integers(start, stop, step, term, env)


def closed_range(
    term: Operation, env: Environment, first: Value, last: Value
) -> Result:
    if not (isinstance(first, int) and isinstance(last, int)):
        return STUCK
    step = 1 if first <= last else -1
    return _integers(first, last + step, step, term, env)


def element(term: Operation, env: Environment, value: Value, index: Value) -> Result:
    items = value if isinstance(value, tuple) else items_of(value)
    if items is not None and isinstance(index, int) and 0 <= index < len(items):
        return items[index]
    return STUCK


def elements(term: Operation, env: Environment, value: Value, indices: Value) -> Result:
    items = items_of(value)
    if items is None or not isinstance(indices, tuple):
        return STUCK
    chosen = [items[i] for i in indices if isinstance(i, int) and 0 <= i < len(items)]
    return _list(chosen, term, env) if len(chosen) == len(indices) else STUCK


def _parts(
    value: Value, term: Operation, env: Environment
) -> tuple[list[Value], DagShape] | None:
    dag = parts_of(value)
    if dag:
        _charge(len(dag[0]), term, env)
    return dag


def join_dags(term: Operation, env: Environment, left: Value, right: Value) -> Result:
    first, second = _parts(left, term, env), _parts(right, term, env)
    if not (first and second):
        return STUCK
    ((operator, *arguments), shape), ((other, *more), other_shape) = first, second
    if not all(one is None or isinstance(one, Record) for one in (operator, other)):
        return STUCK
    if operator and other and operator is not other:
        message = f"!con needs dags with one operator, not '{operator}' and '{other}'"
        raise env.failure(message, term.place)
    name = other_shape.names[0] if shape.names[0] is None else shape.names[0]
    names = (name, *shape.names[1:], *other_shape.names[1:])
    places = DagPlaces(
        term.place, shape.places.arguments + other_shape.places.arguments
    )
    return make_dag(
        [operator or other, *arguments, *more], DagShape(names, places), term.place, env
    )


def build_dag(
    term: Operation, env: Environment, operator: Value, values: Value, labels: Value
) -> Result:
    arguments, names = items_of(values), items_of(labels)
    if arguments is None and values is None and names is not None:
        arguments = [None] * len(names)
    if names is None and labels is None and arguments is not None:
        names = [None] * len(arguments)
    if arguments is None or names is None or len(arguments) != len(names):
        return STUCK
    _charge(len(names), term, env)
    known = [name for name in names if name is None or isinstance(name, str)]
    if len(known) < len(names):
        return STUCK
    places = DagPlaces(term.place, _argument_places(term.place, len(known)))
    return make_dag(
        [operator, *arguments], DagShape((None, *known), places), term.place, env
    )


def _argument_places(call: Place, count: int) -> tuple[Place, ...]:
    """The elements of a list that is written out in a `!dag`, or else the `!dag`."""
    for operand in call.operands[1:] if isinstance(call, Bang) else ():
        if isinstance(operand, ListLiteral) and len(operand.items) == count:
            return tuple(operand.items)
    return (call,) * count


def get_operator(term: Operation, env: Environment, value: Value) -> Result:
    dag = _parts(value, term, env)
    if not dag:
        return STUCK
    operator = dag[0][0]
    if operator is None or not type_of(operator, UNTYPED).is_a(term.type):
        wanted = f"a '{term.type}'" if term.detail.type_argument else "a record"
        raise env.failure(f"the operator of {brief(value)} is not {wanted}", term.place)
    return operator


def set_operator(
    term: Operation, env: Environment, value: Value, operator: Value
) -> Result:
    dag = _parts(value, term, env)
    if not (dag and isinstance(operator, Record)):
        return STUCK
    parts, (names, places) = dag
    return make_dag(
        [operator, *parts[1:]], DagShape((None, *names[1:]), places), term.place, env
    )


def get_operator_name(term: Operation, env: Environment, value: Value) -> Result:
    dag = _parts(value, term, env)
    return dag[1].names[0] if dag else STUCK


def _renamed(
    dag: tuple[list[Value], DagShape],
    index: int,
    name: str | None,
    term: Operation,
    env: Environment,
) -> Value:
    parts, (names, places) = dag
    shape = DagShape((*names[:index], name, *names[index + 1 :]), places)
    return make_dag(parts, shape, term.place, env)


def set_operator_name(
    term: Operation, env: Environment, value: Value, name: Value
) -> Result:
    dag = _parts(value, term, env)
    return _renamed(dag, 0, name, term, env) if dag and isinstance(name, str) else STUCK


def _position(
    shape: DagShape, key: int | str, term: Operation, env: Environment
) -> int:
    """Where the argument with this number or name is among the parts of a dag."""
    count = len(shape.names) - 1
    if isinstance(key, int) and 0 <= key < count:
        return key + 1
    if isinstance(key, str) and key in shape.names[1:]:
        return shape.names.index(key, 1)
    message = f"{term.detail.name}: none of the dag's {count} arguments is {brief(key)}"
    raise env.failure(message, term.place)


def get_argument(term: Operation, env: Environment, value: Value, key: Value) -> Result:
    dag = _parts(value, term, env)
    if not (dag and isinstance(key, int | str)):
        return STUCK
    argument = dag[0][_position(dag[1], key, term, env)]
    if argument == () and term.type.depth:
        return argument
    return argument if type_of(argument, UNTYPED).converts_to(term.type) else None


def set_argument(
    term: Operation, env: Environment, value: Value, key: Value, argument: Value
) -> Result:
    dag = _parts(value, term, env)
    if not (dag and isinstance(key, int | str)):
        return STUCK
    parts, shape = dag
    position, places = _position(shape, key, term, env), list(shape.places.arguments)
    parts[position], places[position - 1] = argument, term.place
    shape = shape._replace(places=DagPlaces(shape.places.whole, tuple(places)))
    return make_dag(parts, shape, term.place, env)


def get_name(term: Operation, env: Environment, value: Value, key: Value) -> Result:
    dag = _parts(value, term, env)
    if not (dag and isinstance(key, int)):
        return STUCK
    return dag[1].names[_position(dag[1], key, term, env)]


def set_name(
    term: Operation, env: Environment, value: Value, key: Value, name: Value
) -> Result:
    dag = _parts(value, term, env)
    if not (
        dag and isinstance(key, int | str) and (name is None or isinstance(name, str))
    ):
        return STUCK
    return _renamed(dag, _position(dag[1], key, term, env), name, term, env)

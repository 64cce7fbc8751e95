"""The typing rule of each bang operator."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from dialectgen.diagnostics import DiagnosticError
from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.tablegen import container_operators as containers
from dialectgen.tablegen import scalar_operators as scalars
from dialectgen.tablegen import syntax
from dialectgen.tablegen.aggregates import element_type
from dialectgen.tablegen.conversions import Cast, as_integer, folded
from dialectgen.tablegen.operations import (
    Cases,
    Choice,
    Filter,
    Fold,
    Map,
    Operation,
    Operator,
)
from dialectgen.tablegen.scopes import Names, list_type
from dialectgen.tablegen.syntax import Expression, Token, span_of
from dialectgen.tablegen.terms import Constant, Term, Variable
from dialectgen.tablegen.type_system import (
    BIT,
    DAG,
    INT,
    STRING,
    UNTYPED,
    ListType,
    RecordType,
    Type,
    common_type,
)
from dialectgen.tablegen.values import brief

Reader: TypeAlias = Callable[[Expression, Type | None], Term]
Apply: TypeAlias = Callable[..., scalars.Result]
_ANY_NUMBER = 2**63


class _Call:
    """One use of an operator, and the steps that typing rules are made of."""

    def __init__(
        self, node: syntax.Bang, wanted: Type | None, names: Names, reader: Reader
    ) -> None:
        self.node = node
        self.name = node.operator.text
        self.count = len(node.operands)
        self.wanted = wanted
        self.names = names
        self._reader = reader
        self.type_argument = names.type_named(node.type) if node.type else None

    def read(self, index: int, wanted: Type | None = None) -> Term:
        return self._reader(self.node.operands[index], wanted)

    def checked(
        self,
        index: int,
        kind: str,
        accepts: Callable[[Type], object],
        wanted: Type | None = None,
    ) -> Term:
        term = self.read(index, wanted)
        if not accepts(term.type):
            raise self.mismatch(index, kind, term)
        return term

    def typed(self, index: int, wanted: Type | None = None) -> Term:
        return self.checked(
            index, "a value with a type", lambda t: t is not UNTYPED, wanted
        )

    def exactly(self, index: int, *allowed: Type) -> Term:
        kind = " or ".join(f"'{one}'" for one in allowed if one is not UNTYPED)
        return self.checked(index, kind, allowed.__contains__)

    def like(self, index: int, wanted: Type) -> Term:
        return self.checked(index, f"'{wanted}'", partial(common_type, wanted), wanted)

    def a_list(self, index: int, wanted: Type | None = None) -> Term:
        return self.checked(index, "a list", lambda t: t.depth, wanted)

    def mismatch(self, index: int, kind: str, term: Term) -> DiagnosticError:
        found = "is unset" if term.type is UNTYPED else f"has type '{term.type}'"
        message = f"{self.name} needs {kind} here, but {brief(term)} {found}"
        return error(message, span_of(self.node.operands[index]))

    def gives(self, result: Type) -> Type:
        if self.wanted and not result.converts_to(self.wanted):
            message = f"expected '{self.wanted}', but {self.name} gives '{result}'"
            raise error(message, span_of(self.node.operator))
        return result

    def build(self, apply: Apply, operands: Sequence[Term], result: Type) -> Term:
        detail = Operator(self.name, apply, self.type_argument)
        return self.fold(Operation(detail, operands, result, self.node))

    def chain(self, apply: Apply, operands: Sequence[Term], result: Type) -> Term:
        *others, total = operands
        for other in reversed(others):
            total = self.build(apply, (other, total), result)
        return total

    def fold(self, term: Term) -> Term:
        return folded(term, self.names.env)

    def variable(self, index: int, type: Type) -> Variable:
        name, record = self.node.operands[index], self.names.record
        if not (isinstance(name, Token) and name.type == "ID"):
            raise error(f"{self.name} needs the name of a variable here", span_of(name))
        if record and name.text in record.fields:
            raise error(f"'{name.text}' is the name of a field already", span_of(name))
        return Variable(name.text, type)

    def body(self, variables: Sequence[Variable], wanted: Type | None) -> Term:
        with self.names.nested({variable.name: variable for variable in variables}):
            return self.read(-1, wanted)

    def common(self, terms: Sequence[Term], indices: Sequence[int]) -> Type:
        result = None
        for term, index in zip(terms, indices, strict=True):
            if term.type is not UNTYPED:
                joined = common_type(result, term.type) if result else term.type
                if joined is None:
                    raise self.mismatch(index, f"'{result}'", term)
                result = joined
        if result is None:
            message = f"{self.name} has no type, since all of its values are '?'"
            raise error(message, span_of(self.node))
        return result


class _Rule(NamedTuple):
    check: Callable[[_Call], Term]
    least: int
    most: int
    takes_type: bool | None = False
    """None if the type is optional."""


def _unchecked(apply: Apply, result: Type, takes_type: bool = False) -> _Rule:
    return _Rule(
        lambda call: call.build(apply, [call.read(0)], result), 1, 1, takes_type
    )


def _uniform(
    apply: Apply, type: Type, most: int = 2, result: Type | None = None
) -> _Rule:
    def check(call: _Call) -> Term:
        gives = call.gives(result or type)
        operands = [call.like(index, type) for index in range(call.count)]
        if type is STRING:
            return call.build(apply, operands, gives)
        return call.chain(apply, operands, gives)

    return _Rule(check, 2, most)


def _comparison(holds: Callable[..., bool]) -> _Rule:
    apply, allows_records = (
        scalars.comparison(holds),
        holds in (operator.eq, operator.ne),
    )
    kind = "a number, string or record" if allows_records else "a number or string"

    def is_comparable(type: Type) -> bool:
        if isinstance(type, RecordType):
            return allows_records
        return type is STRING or type.converts_to(INT)

    def check(call: _Call) -> Term:
        call.gives(BIT)
        left = call.checked(0, kind, is_comparable)
        return call.build(apply, (left, call.like(1, left.type)), BIT)

    return _Rule(check, 2, 2)


def _measure(apply: Apply) -> _Rule:
    def check(call: _Call) -> Term:
        value = call.checked(
            0, "a list, string or dag", lambda t: t.depth or t in (STRING, DAG)
        )
        return call.build(apply, [value], INT)

    return _Rule(check, 1, 1)


def _cast(call: _Call) -> Term:
    assert call.type_argument
    return call.fold(Cast(None, [call.read(0)], call.type_argument, call.node))


def _exists(call: _Call) -> Term:
    return call.build(scalars.exists, [call.exactly(0, STRING)], INT)


def _instances(call: _Call) -> Term:
    assert call.type_argument
    pattern = call.exactly(0, STRING) if call.count else Constant(".*", STRING)
    return call.build(scalars.instances, [pattern], call.type_argument.list_of())


def _filled_list(call: _Call) -> Term:
    items = call.a_list(0)
    if items.as_value() == ():
        raise error(f"{call.name} of an empty list", span_of(call.node.operands[0]))
    return items


def _head(call: _Call) -> Term:
    items = _filled_list(call)
    return call.build(containers.head, [items], element_type(items.type))


def _tail(call: _Call) -> Term:
    items = _filled_list(call)
    return call.build(containers.tail, [items], items.type)


def _flatten(call: _Call) -> Term:
    items = call.a_list(0)
    result = element_type(items.type) if items.type.depth > 1 else items.type
    return call.build(containers.flatten, [items], result)


def _alike_lists(call: _Call, wanted: Type | None) -> tuple[list[Term], Type]:
    lists = []
    for index in range(call.count):
        items = call.a_list(index, wanted)
        joined = common_type(wanted, items.type) if wanted else items.type
        if joined is None:
            raise call.mismatch(index, f"'{wanted}'", items)
        lists.append(items)
        wanted = joined
    assert wanted
    return lists, wanted


def _concatenate(call: _Call) -> Term:
    return call.build(containers.concatenate, *_alike_lists(call, call.wanted))


def _remove(call: _Call) -> Term:
    return call.build(containers.remove, *_alike_lists(call, None))


def _splat(call: _Call) -> Term:
    value = call.typed(0)
    if call.wanted and not value.type.converts_to(element_type(call.wanted)):
        message = f"expected '{call.wanted}', but !listsplat gives 'list<{value.type}>'"
        raise error(message, span_of(call.node.operator))
    count = call.exactly(1, INT)
    return call.build(
        containers.splat, (value, count), list_type(value.type, call.node)
    )


def _range(call: _Call) -> Term:
    zero, one = Constant(0, INT), Constant(1, INT)
    first = call.checked(
        0, "an int or a list", lambda t: t is INT or (t.depth and call.count == 1)
    )
    if first.type.depth:
        first = call.fold(
            Operation(Operator("!size", containers.size), [first], INT, call.node)
        )
    given = [first, *[call.exactly(index, INT) for index in range(1, call.count)]]
    operands = [zero, first, one] if call.count == 1 else [*given, one][:3]
    return call.build(containers.half_open_range, operands, INT.list_of())


def _interleave(call: _Call) -> Term:
    call.gives(STRING)
    items = call.checked(
        0,
        "a list of strings or numbers",
        lambda t: t is STRING.list_of() or t.converts_to(INT.list_of()),
    )
    return call.build(scalars.interleave, (items, call.exactly(1, STRING)), STRING)


def _positional(apply: Apply, result: Type, types: Sequence[Type], least: int) -> _Rule:
    def check(call: _Call) -> Term:
        call.gives(result)
        operands = [call.exactly(i, types[i], UNTYPED) for i in range(call.count)]
        return call.build(apply, operands, result)

    return _Rule(check, least, len(types))


def _substitute(call: _Call) -> Term:
    operands = [call.read(0), call.read(1, call.wanted), call.typed(2, call.wanted)]
    return call.build(scalars.substitute, operands, operands[2].type)


def _if(call: _Call) -> Term:
    operands = [call.read(0), call.read(1, call.wanted), call.read(2, call.wanted)]
    result = call.common(operands[1:], (1, 2))
    number = as_integer(operands[0].as_value())
    if number is None:
        return Choice(None, operands, result, call.node)
    return operands[1 if number else 2]


def _cond(call: _Call) -> Term:
    operands = [call.read(i, call.wanted if i % 2 else None) for i in range(call.count)]
    result = call.common(operands[1::2], range(1, call.count, 2))
    return call.fold(Cases(None, operands, result, call.node))


def _foreach(call: _Call) -> Term:
    subject = call.checked(1, "a list or dag", lambda t: t.depth or t is DAG)
    if subject.type is DAG:
        variable = call.variable(0, call.gives(DAG))
        return call.fold(
            Map((variable,), (subject, call.body([variable], None)), DAG, call.node)
        )
    variable = call.variable(0, element_type(subject.type))
    body = call.body([variable], _wanted_element(call))
    if body.type is UNTYPED:
        raise call.mismatch(2, "a value with a type", body)
    result = list_type(body.type, call.node)
    return call.fold(Map((variable,), (subject, body), result, call.node))


def _wanted_element(call: _Call) -> Type | None:
    if call.wanted and not isinstance(call.wanted, ListType):
        message = f"expected '{call.wanted}', but {call.name} gives a list"
        raise error(message, span_of(call.node.operator))
    return call.wanted and element_type(call.wanted)


def _filter(call: _Call) -> Term:
    items = call.a_list(1)
    variable = call.variable(0, element_type(items.type))
    body = call.body([variable], _wanted_element(call) and INT)
    if body.type is UNTYPED:
        raise call.mismatch(2, "a value with a type", body)
    return call.fold(Filter((variable,), (items, body), items.type, call.node))


def _foldl(call: _Call) -> Term:
    start, items = call.typed(0), call.a_list(1)
    variables = call.variable(2, start.type), call.variable(3, element_type(items.type))
    if variables[0].name == variables[1].name:
        raise error(
            "the variables of !foldl need two names", span_of(call.node.operands[3])
        )
    body = call.body(variables, None)
    if not (body.type.is_a(start.type) and start.type.is_a(body.type)):
        raise call.mismatch(4, f"'{start.type}', the type of its first operand,", body)
    return call.fold(Fold(variables, (start, items, body), start.type, call.node))


def _dag(call: _Call) -> Term:
    head = call.read(0)
    values = call.checked(1, "a list", lambda t: t.depth or t is UNTYPED)
    names = call.exactly(2, STRING.list_of(), UNTYPED)
    if values.type is names.type is UNTYPED:
        raise error("!dag needs arguments or names, or both", span_of(call.node))
    return call.build(containers.build_dag, (head, values, names), DAG)


def _get_operator(call: _Call) -> Term:
    result = call.type_argument or RecordType(())
    if not isinstance(result, RecordType):
        raise error(
            "the type of !getdagop must be a class",
            span_of(call.node.type or call.node),
        )
    return call.build(containers.get_operator, [call.read(0)], result)


def _on_dag(apply: Apply, result: Type | None, second: Type | None) -> _Rule:
    def check(call: _Call) -> Term:
        gives = call.gives(result or call.type_argument or UNTYPED)
        dag = call.like(0, DAG)
        if second is UNTYPED:
            other = call.checked(1, "a record", lambda t: isinstance(t, RecordType))
        else:
            other = call.like(1, second) if second else call.typed(1)
        return call.build(apply, (dag, other), gives)

    return _Rule(check, 2, 2, takes_type=result is None)


def _set_argument(call: _Call) -> Term:
    operands = [call.read(0), call.exactly(1, INT, STRING), call.read(2)]
    return call.build(containers.set_argument, operands, DAG)


def _set_name(call: _Call) -> Term:
    operands = [
        call.read(0),
        call.exactly(1, INT, STRING),
        call.exactly(2, STRING, UNTYPED),
    ]
    return call.build(containers.set_name, operands, DAG)


RULES = {
    "!add": _uniform(scalars.arithmetic(operator.add), INT, _ANY_NUMBER),
    "!and": _uniform(scalars.arithmetic(operator.and_), INT, _ANY_NUMBER),
    "!cast": _Rule(_cast, 1, 1, takes_type=True),
    "!con": _uniform(containers.join_dags, DAG, _ANY_NUMBER),
    "!cond": _Rule(_cond, 2, _ANY_NUMBER),
    "!dag": _Rule(_dag, 3, 3),
    "!div": _uniform(scalars.arithmetic(scalars.divide), INT),
    "!empty": _measure(containers.is_empty),
    "!eq": _comparison(operator.eq),
    "!exists": _Rule(_exists, 1, 1, takes_type=True),
    "!filter": _Rule(_filter, 3, 3),
    "!find": _positional(scalars.find, INT, (STRING, STRING, INT), 2),
    "!foldl": _Rule(_foldl, 5, 5),
    "!foreach": _Rule(_foreach, 3, 3),
    "!ge": _comparison(operator.ge),
    "!getdagarg": _on_dag(containers.get_argument, None, None),
    "!getdagname": _on_dag(containers.get_name, STRING, INT),
    "!getdagop": _Rule(_get_operator, 1, 1, takes_type=None),
    "!getdagopname": _unchecked(containers.get_operator_name, STRING),
    "!gt": _comparison(operator.gt),
    "!head": _Rule(_head, 1, 1),
    "!if": _Rule(_if, 3, 3),
    "!initialized": _unchecked(scalars.is_initialized, INT),
    "!instances": _Rule(_instances, 0, 1, takes_type=True),
    "!interleave": _Rule(_interleave, 2, 2),
    "!isa": _unchecked(scalars.is_a, INT, takes_type=True),
    "!le": _comparison(operator.le),
    "!listconcat": _Rule(_concatenate, 2, _ANY_NUMBER),
    "!listflatten": _Rule(_flatten, 1, 1),
    "!listremove": _Rule(_remove, 2, 2),
    "!listsplat": _Rule(_splat, 2, 2),
    "!logtwo": _unchecked(scalars.logarithm, INT),
    "!lt": _comparison(operator.lt),
    "!match": _uniform(scalars.match, STRING, result=BIT),
    "!mul": _uniform(scalars.arithmetic(operator.mul), INT, _ANY_NUMBER),
    "!ne": _comparison(operator.ne),
    "!not": _unchecked(scalars.negate, INT),
    "!or": _uniform(scalars.arithmetic(operator.or_), INT, _ANY_NUMBER),
    "!range": _Rule(_range, 1, 3),
    "!repr": _unchecked(scalars.represent, STRING),
    "!setdagarg": _Rule(_set_argument, 3, 3),
    "!setdagname": _Rule(_set_name, 3, 3),
    "!setdagop": _on_dag(containers.set_operator, DAG, UNTYPED),
    "!setdagopname": _on_dag(containers.set_operator_name, DAG, STRING),
    "!shl": _uniform(scalars.shift(operator.lshift), INT),
    "!size": _measure(containers.size),
    "!sra": _uniform(scalars.shift(operator.rshift), INT),
    "!srl": _uniform(scalars.shift(lambda a, b: a % 2**64 >> b), INT),
    "!strconcat": _uniform(scalars.concatenate, STRING, _ANY_NUMBER),
    "!sub": _uniform(scalars.arithmetic(operator.sub), INT),
    "!subst": _Rule(_substitute, 3, 3),
    "!substr": _positional(scalars.substring, STRING, (STRING, INT, INT), 2),
    "!tail": _Rule(_tail, 1, 1),
    "!tolower": _unchecked(scalars.change_case(bytes.lower), STRING),
    "!toupper": _unchecked(scalars.change_case(bytes.upper), STRING),
    "!xor": _uniform(scalars.arithmetic(operator.xor), INT, _ANY_NUMBER),
}


def read(node: syntax.Bang, wanted: Type | None, names: Names, reader: Reader) -> Term:
    """The term for one use of a bang operator."""
    name, count = node.operator.text, len(node.operands)
    rule = RULES.get(name)
    if rule is None:
        hint = did_you_mean(name, RULES)
        raise error(f"unknown operator '{name}'", span_of(node.operator), hint=hint)
    if rule.takes_type is not None and rule.takes_type != bool(node.type):
        problem = (
            f"needs a type, as in {name}<T>(...)"
            if rule.takes_type
            else "takes no type"
        )
        raise error(f"{name} {problem}", span_of(node.operator))
    if not rule.least <= count <= rule.most:
        upper = {rule.least: "", _ANY_NUMBER: " or more"}.get(
            rule.most, f" to {rule.most}"
        )
        message = f"{name} takes {rule.least}{upper} operand{'s' * (rule.most > 1)}, not {count}"
        raise error(message, span_of(node.operator))
    return rule.check(_Call(node, wanted, names, reader))

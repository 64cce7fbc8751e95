"""The typing rule of each bang operator."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence

from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.tablegen.error_places import mistake
from dialectgen.tablegen.evaluate.scopes import Names, list_type
from dialectgen.tablegen.operators import containers, scalars
from dialectgen.tablegen.operators.calls import (
    ANY_NUMBER,
    Apply,
    Call,
    Noticed,
    Reader,
    Rule,
)
from dialectgen.tablegen.operators.operations import (
    Cases,
    Choice,
    Filter,
    Fold,
    Map,
    Operation,
    Operator,
)
from dialectgen.tablegen.syntax import tree
from dialectgen.tablegen.syntax.tree import span_of
from dialectgen.tablegen.values.aggregates import element_type, items_of
from dialectgen.tablegen.values.conversions import Cast, as_integer
from dialectgen.tablegen.values.resolved import brief
from dialectgen.tablegen.values.terms import Constant, NarrowedList, Term
from dialectgen.tablegen.values.type_system import (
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


def _unchecked(apply: Apply, result: Type, takes_type: bool = False) -> Rule:
    return Rule(
        lambda call: call.build(apply, [call.read(0)], result),
        1,
        1,
        Noticed.AFTER_OPERAND,
        takes_type,
    )


def _uniform(
    apply: Apply, type: Type, most: int = 2, result: Type | None = None
) -> Rule:
    def check(call: Call) -> Term:
        gives = call.gives(result or type)
        operands = [call.like(index, type) for index in range(call.count)]
        if type is STRING:
            return call.build(apply, operands, gives)
        return call.chain(apply, operands, gives)

    return Rule(check, 2, most, Noticed.BINARY)


def _is_number_or_string(type: Type) -> bool:
    return type is STRING or type.converts_to(INT)


def _comparison(holds: Callable[..., bool]) -> Rule:
    apply = scalars.comparison(holds)
    allows_records = holds in (operator.eq, operator.ne)
    kind = "a number, string or record" if allows_records else "a number or string"

    def is_comparable(type: Type) -> bool:
        is_record = isinstance(type, RecordType)
        return allows_records if is_record else _is_number_or_string(type)

    def check(call: Call) -> Term:
        call.gives(BIT)
        left = call.checked(0, kind, is_comparable)
        return call.build(apply, (left, call.like(1, left.type)), BIT)

    return Rule(check, 2, 2, Noticed.BINARY)


def _measure(apply: Apply) -> Rule:
    def check(call: Call) -> Term:
        value = call.checked(
            0, "a list, string or dag", lambda t: t.depth or t in (STRING, DAG)
        )
        return call.build(apply, [value], INT)

    return Rule(check, 1, 1, Noticed.AFTER_OPERAND)


def _cast(call: Call) -> Term:
    assert call.type_argument
    return call.fold(Cast(None, [call.read(0)], call.type_argument, call.node))


def _exists(call: Call) -> Term:
    return call.build(scalars.exists, [call.exactly(0, STRING)], INT)


def _instances(call: Call) -> Term:
    assert call.type_argument
    pattern = call.exactly(0, STRING) if call.count else Constant(".*", STRING)
    return call.build(scalars.instances, [pattern], call.type_argument.list_of())


def _filled_list(call: Call) -> Term:
    items = call.a_list(0)
    known = items_of(items.as_value())
    if known is not None and (not known or known[0] is None):
        problem = "a list that starts with '?'" if known else "an empty list"
        raise mistake(f"{call.name} of {problem}", call.node.operands[0])
    return items


def _head(call: Call) -> Term:
    items = _filled_list(call)
    return call.build(containers.head, [items], element_type(items.type))


def _tail(call: Call) -> Term:
    items = _filled_list(call)
    return call.build(containers.tail, [items], items.type)


def _flatten(call: Call) -> Term:
    items = _filled_list(call)
    result = element_type(items.type) if items.type.depth > 1 else items.type
    return call.build(containers.flatten, [items], result)


def _alike_lists(call: Call, wanted: Type | None) -> tuple[list[Term], Type]:
    lists = []
    for index in range(call.count):
        items = call.a_list(index, wanted)
        joined = common_type(wanted, items.type) if wanted else items.type
        if joined is None:
            raise call.mismatch(index, f"'{wanted}'", items)
        lists.append(items)
        wanted = (
            items.declared if isinstance(items, NarrowedList) and not wanted else joined
        )
    assert wanted
    return lists, wanted


def _concatenate(call: Call) -> Term:
    return call.build(containers.concatenate, *_alike_lists(call, call.wanted))


def _remove(call: Call) -> Term:
    return call.build(containers.remove, *_alike_lists(call, call.wanted))


def _splat(call: Call) -> Term:
    value = call.typed(0)
    if call.wanted and not value.type.converts_to(element_type(call.wanted)):
        message = f"expected '{call.wanted}', but !listsplat gives 'list<{value.type}>'"
        raise error(message, span_of(call.node.operator))
    count = call.exactly(1, INT)
    return call.build(
        containers.splat, (value, count), list_type(value.type, call.node)
    )


def _range(call: Call) -> Term:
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


def _interleave(call: Call) -> Term:
    call.gives(STRING)
    items = call.checked(
        0,
        "a list of strings or numbers",
        lambda t: t is STRING.list_of() or t.converts_to(INT.list_of()),
    )
    return call.build(scalars.interleave, (items, call.exactly(1, STRING)), STRING)


def _positional(apply: Apply, result: Type, types: Sequence[Type], least: int) -> Rule:
    def check(call: Call) -> Term:
        call.gives(result)
        operands = []
        for index in range(call.count):
            call.noticed = Noticed.AT_OPERAND if index == 1 else Noticed.AFTER_CALL
            operands.append(call.exactly(index, types[index], UNTYPED))
        return call.build(apply, operands, result)

    return Rule(check, least, len(types), Noticed.AFTER_CALL)


def _substitute(call: Call) -> Term:
    operands = [call.read(0), call.read(1, call.wanted), call.typed(2, call.wanted)]
    return call.build(scalars.substitute, operands, operands[2].type)


def _if(call: Call) -> Term:
    operands = [call.read(0), call.read(1, call.wanted), call.read(2, call.wanted)]
    result = call.common(operands[1:], (1, 2))
    number = as_integer(operands[0].as_value())
    if number is None:
        return Choice(None, operands, result, call.node)
    return operands[1 if number else 2]


def _cond(call: Call) -> Term:
    operands = [call.read(i, call.wanted if i % 2 else None) for i in range(call.count)]
    result = call.common(operands[1::2], range(1, call.count, 2))
    return call.fold(Cases(None, operands, result, call.node))


def _subject(call: Call, kind: str, accepts: Callable[[Type], object]) -> Term:
    subject = call.read(1)
    if not accepts(subject.type):
        message = f"{call.name} needs {kind} here, not {brief(subject)}"
        raise mistake(message, call.node.operands[1], span_of(call.node.operands[2]))
    return subject


def _foreach(call: Call) -> Term:
    variable = call.variable(0, DAG)
    subject = _subject(call, "a list or dag", lambda t: t.depth or t is DAG)
    if subject.type is DAG:
        result, body = call.gives(DAG), call.body([variable], None)
    else:
        variable.type = element_type(subject.type)
        body = call.body([variable], _wanted_element(call))
        if body.type is UNTYPED:
            raise call.mismatch(2, "a value", body)
        result = list_type(body.type, call.node)
    return call.fold(Map((variable,), (subject, body), result, call.node))


def _wanted_element(call: Call) -> Type | None:
    if call.wanted and not isinstance(call.wanted, ListType):
        message = f"expected '{call.wanted}', but {call.name} gives a list"
        raise error(message, span_of(call.node.operator))
    return call.wanted and element_type(call.wanted)


def _filter(call: Call) -> Term:
    items = _subject(call, "a list", lambda t: t.depth)
    variable = call.variable(0, element_type(items.type))
    body = call.body([variable], _wanted_element(call) and INT)
    return call.fold(Filter((variable,), (items, body), items.type, call.node))


def _foldl(call: Call) -> Term:
    start, items = call.typed(0), call.a_list(1)
    variables = call.variable(2, start.type), call.variable(3, element_type(items.type))
    body = call.body(variables, None)
    if not (body.type.is_a(start.type) and start.type.is_a(body.type)):
        raise call.mismatch(4, f"'{start.type}', the type of its first operand,", body)
    return call.fold(Fold(variables, (start, items, body), start.type, call.node))


def _dag(call: Call) -> Term:
    head = call.read(0)
    values = call.checked(1, "a list", lambda t: t.depth or t is UNTYPED)
    names = call.exactly(2, STRING.list_of(), UNTYPED)
    if values.type is names.type is UNTYPED:
        message = "!dag needs arguments or names, or both"
        raise error(message, span_of(call.node.operands[2]))
    return call.build(containers.build_dag, (head, values, names), DAG)


def _get_operator(call: Call) -> Term:
    result = call.type_argument or RecordType(())
    if not isinstance(result, RecordType):
        raise error(
            "the type of !getdagop must be a class",
            span_of(call.node.type or call.node),
        )
    return call.build(containers.get_operator, [call.read(0)], result)


def _on_dag(apply: Apply, result: Type | None, second: Type | None) -> Rule:
    def check(call: Call) -> Term:
        gives = call.gives(result or call.type_argument or UNTYPED)
        dag = call.like(0, DAG)
        if second is None:
            other = call.checked(1, "a number or a name", _is_number_or_string)
        else:
            other = call.like(1, second)
        return call.build(apply, (dag, other), gives)

    return Rule(check, 2, 2, Noticed.BINARY, takes_type=result is None)


def _set_argument(call: Call) -> Term:
    operands = [call.read(0), call.exactly(1, INT, STRING), call.read(2)]
    return call.build(containers.set_argument, operands, DAG)


def _set_name(call: Call) -> Term:
    operands = [
        call.read(0),
        call.exactly(1, INT, STRING),
        call.exactly(2, STRING, UNTYPED),
    ]
    return call.build(containers.set_name, operands, DAG)


RULES = {
    "!add": _uniform(scalars.arithmetic(operator.add), INT, ANY_NUMBER),
    "!and": _uniform(scalars.arithmetic(operator.and_), INT, ANY_NUMBER),
    "!cast": Rule(_cast, 1, 1, Noticed.AFTER_OPERAND, takes_type=True),
    "!con": _uniform(containers.join_dags, DAG, ANY_NUMBER),
    "!cond": Rule(_cond, 2, ANY_NUMBER, Noticed.AFTER_CALL),
    "!dag": Rule(_dag, 3, 3, Noticed.AT_OPERAND),
    "!div": _uniform(scalars.arithmetic(scalars.divide), INT),
    "!empty": _measure(containers.is_empty),
    "!eq": _comparison(operator.eq),
    "!exists": Rule(_exists, 1, 1, Noticed.AT_OPERAND, takes_type=True),
    "!filter": Rule(_filter, 3, 3, Noticed.AFTER_CALL),
    "!find": _positional(scalars.find, INT, (STRING, STRING, INT), 2),
    "!foldl": Rule(_foldl, 5, 5, Noticed.AFTER_OPERAND),
    "!foreach": Rule(_foreach, 3, 3, Noticed.AFTER_CALL),
    "!ge": _comparison(operator.ge),
    "!getdagarg": _on_dag(containers.get_argument, None, None),
    "!getdagname": _on_dag(containers.get_name, STRING, INT),
    "!getdagop": Rule(_get_operator, 1, 1, Noticed.AFTER_OPERAND, takes_type=None),
    "!getdagopname": _unchecked(containers.get_operator_name, STRING),
    "!gt": _comparison(operator.gt),
    "!head": Rule(_head, 1, 1, Noticed.AFTER_OPERAND),
    "!if": Rule(_if, 3, 3, Noticed.AFTER_CALL),
    "!initialized": _unchecked(scalars.is_initialized, INT),
    "!instances": Rule(_instances, 0, 1, Noticed.AT_OPERAND, takes_type=True),
    "!interleave": Rule(_interleave, 2, 2, Noticed.BINARY),
    "!isa": _unchecked(scalars.is_a, INT, takes_type=True),
    "!le": _comparison(operator.le),
    "!listconcat": Rule(_concatenate, 2, ANY_NUMBER, Noticed.BINARY),
    "!listflatten": Rule(_flatten, 1, 1, Noticed.AFTER_OPERAND),
    "!listremove": Rule(_remove, 2, 2, Noticed.BINARY),
    "!listsplat": Rule(_splat, 2, 2, Noticed.BINARY),
    "!logtwo": _unchecked(scalars.logarithm, INT),
    "!lt": _comparison(operator.lt),
    "!match": _uniform(scalars.match, STRING, result=BIT),
    "!mul": _uniform(scalars.arithmetic(operator.mul), INT, ANY_NUMBER),
    "!ne": _comparison(operator.ne),
    "!not": _unchecked(scalars.negate, INT),
    "!or": _uniform(scalars.arithmetic(operator.or_), INT, ANY_NUMBER),
    "!range": Rule(_range, 1, 3, Noticed.BINARY),
    "!repr": _unchecked(scalars.represent, STRING),
    "!setdagarg": Rule(_set_argument, 3, 3, Noticed.AT_OPERAND),
    "!setdagname": Rule(_set_name, 3, 3, Noticed.AT_OPERAND),
    "!setdagop": _on_dag(containers.set_operator, DAG, RecordType(())),
    "!setdagopname": _on_dag(containers.set_operator_name, DAG, STRING),
    "!shl": _uniform(scalars.shift(operator.lshift), INT),
    "!size": _measure(containers.size),
    "!sra": _uniform(scalars.shift(operator.rshift), INT),
    "!srl": _uniform(scalars.shift(lambda a, b: a % 2**64 >> b), INT),
    "!strconcat": _uniform(scalars.concatenate, STRING, ANY_NUMBER),
    "!sub": _uniform(scalars.arithmetic(operator.sub), INT),
    "!subst": Rule(_substitute, 3, 3, Noticed.AFTER_CALL),
    "!substr": _positional(scalars.substring, STRING, (STRING, INT, INT), 2),
    "!tail": Rule(_tail, 1, 1, Noticed.AFTER_OPERAND),
    "!tolower": _unchecked(scalars.change_case(bytes.lower), STRING),
    "!toupper": _unchecked(scalars.change_case(bytes.upper), STRING),
    "!xor": _uniform(scalars.arithmetic(operator.xor), INT, ANY_NUMBER),
}


def read(node: tree.Bang, wanted: Type | None, names: Names, reader: Reader) -> Term:
    """The term for one use of a bang operator."""
    name = node.operator.text
    if name not in RULES:
        hint = did_you_mean(name, RULES)
        raise error(f"unknown operator '{name}'", span_of(node.operator), hint=hint)
    return RULES[name].check(Call(node, RULES[name], wanted, names, reader))

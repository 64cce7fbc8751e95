"""What Lark calls when it reduces by a rule of grammar.lark, with the rule's children."""

from collections import deque
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import TypeAlias, TypeVar, TypeVarTuple

from dialectgen.tablegen.syntax import tree
from dialectgen.tablegen.syntax.tree import (
    Binding,
    Block,
    ClassReference,
    DagArgument,
    Declaration,
    Expression,
    ListLiteral,
    NamedArgument,
    Piece,
    Statement,
    Token,
    TypeName,
)

_T = TypeVar("_T")
_Children = TypeVarTuple("_Children")
_Arguments: TypeAlias = list[Expression | NamedArgument]
_Chain: TypeAlias = "tuple[_Chain, Statement] | None"
"""Statements so far. Nothing changes a chain, so copies of a parser can share it."""


def _rule(build: Callable[[*_Children], _T]) -> Callable[[tuple[*_Children]], _T]:
    """As `lark.v_args(inline=True)`, in one call where that takes three."""
    return lambda children: build(*children)


first = itemgetter(0)
second = itemgetter(1)
everything = single = list
chained: Callable[[list[object]], object] = tuple
class_statement = tree.Class._make
def_statement = tree.Def._make
strings = tree.Strings._make


def absent(_: object) -> None:
    return None


def nothing(_: object) -> list[object]:
    return []


@_rule
def extended(items: list[object], item: object) -> list[object]:
    items.append(item)
    return items


@_rule
def appended(items: list[object], _: Token, item: object) -> list[object]:
    items.append(item)
    return items


def _listed(chain: _Chain) -> list[Statement]:
    statements = []
    while chain:
        chain, statement = chain
        statements.append(statement)
    return statements[::-1]


listed = _rule(_listed)


@_rule
def broken(token: tree.BrokenToken) -> tree.Broken:
    return token.statement


@_rule
def defm(
    keyword: Token,
    name: Expression | None,
    _colon: Token,
    parents: list[ClassReference],
    _end: Token,
) -> tree.Defm:
    return tree.Defm(keyword, name, parents)


@_rule
def multiclass(
    keyword: Token,
    name: Token,
    parameters: list[Declaration],
    parents: list[ClassReference],
    _: Token,
    body: _Chain,
    close: Token,
) -> tree.Multiclass:
    return tree.Multiclass(keyword, name, parameters, parents, _listed(body), close)


@_rule
def bare_multiclass(
    keyword: Token,
    name: Token,
    parameters: list[Declaration],
    _: Token,
    parents: list[ClassReference],
    end: Token,
) -> tree.Multiclass:
    return tree.Multiclass(keyword, name, parameters, parents, [], end)


@_rule
def defset(
    keyword: Token,
    type: TypeName,
    name: Token,
    _equals: Token,
    _open: Token,
    body: _Chain,
    _close: Token,
) -> tree.Defset:
    return tree.Defset(keyword, type, name, _listed(body))


@_rule
def deftype(
    keyword: Token, name: Token, _equals: Token, type: TypeName, _end: Token
) -> tree.Deftype:
    return tree.Deftype(keyword, name, type)


@_rule
def foreach(
    keyword: Token, name: Token, _equals: Token, values: Piece, _in: Token, body: Block
) -> tree.Foreach:
    return tree.Foreach(keyword, name, values, body)


@_rule
def if_statement(
    keyword: Token,
    condition: Expression,
    _then: Token,
    then: Block,
    _else: Token | None = None,
    otherwise: Block | None = None,
) -> tree.If:
    return tree.If(keyword, condition, then, otherwise)


@_rule
def let_statement(
    keyword: Token, bindings: list[Binding], _: Token, body: Block
) -> tree.Let:
    return tree.Let(keyword, bindings, body)


@_rule
def defvar(
    keyword: Token, name: Token, _equals: Token, value: Expression, _end: Token
) -> tree.Defvar:
    return tree.Defvar(keyword, name, value)


@_rule
def assertion(
    keyword: Token, condition: Expression, _: Token, message: Expression, _end: Token
) -> tree.Assert:
    return tree.Assert(keyword, condition, message)


@_rule
def dump(keyword: Token, message: Expression, _: Token) -> tree.Dump:
    return tree.Dump(keyword, message)


def bare_block(statements: list[Statement]) -> Block:
    return Block(statements, has_braces=False)


@_rule
def block(_open: Token, body: _Chain, _close: Token) -> Block:
    return Block(_listed(body), has_braces=True)


@_rule
def binding(name: Token, _: Token, value: Expression) -> Binding:
    return Binding(name, None, value)


@_rule
def bits_binding(
    name: Token,
    _open: Token,
    bits: list[Piece],
    _close: Token,
    _equals: Token,
    value: Expression,
) -> Binding:
    return Binding(name, bits, value)


@_rule
def item(items: list[tree.Item], field: Declaration, _: Token) -> list[tree.Item]:
    items.append(field)
    return items


@_rule
def let_item(
    items: list[tree.Item], _let: Token, binding: Binding, _end: Token
) -> list[tree.Item]:
    items.append(binding)
    return items


@_rule
def declaration(
    type: TypeName, name: Token, _: Token | None = None, value: Expression | None = None
) -> Declaration:
    return Declaration(False, type, name, value)


@_rule
def field_declaration(
    _field: Token,
    type: TypeName,
    name: Token,
    _equals: Token | None = None,
    value: Expression | None = None,
) -> Declaration:
    return Declaration(True, type, name, value)


@_rule
def bare_reference(
    name: Token, _: Token | None = None, close: Token | None = None
) -> ClassReference:
    return ClassReference(name, (), close)


@_rule
def class_reference(
    name: Token, _: Token, arguments: _Arguments, close: Token
) -> ClassReference:
    return ClassReference(name, arguments, close)


@_rule
def single_named(name: Expression, _: Token, value: Expression) -> _Arguments:
    return [NamedArgument(name, value)]


@_rule
def appended_named(
    arguments: _Arguments, _: Token, name: Expression, _equals: Token, value: Expression
) -> _Arguments:
    arguments.append(NamedArgument(name, value))
    return arguments


@_rule
def applied_type(
    keyword: Token, _: Token, argument: TypeName, close: Token
) -> tree.AppliedType:
    return tree.AppliedType(keyword, argument, close)


@_rule
def paste(left: Expression, operator: Token, right: Expression) -> tree.Paste:
    """One flat node for a chain, which reduces from its right end."""
    if not isinstance(right, tree.Paste):
        return tree.Paste(deque((left, right)), deque((operator,)))
    right.parts.appendleft(left)
    right.operators.appendleft(operator)
    return right


@_rule
def trailing_paste(value: Expression, operator: Token) -> tree.Paste:
    return tree.Paste(deque((value,)), deque((operator,)))


@_rule
def slice_of(
    value: Expression, open: Token, pieces: list[Piece], *ending: Token
) -> tree.Slice:
    return tree.Slice(value, open, pieces, len(ending) > 1, ending[-1])


@_rule
def field_access(value: Expression, _: Token, field: Token) -> tree.FieldAccess:
    return tree.FieldAccess(value, field)


braces = tree.Braces._make


@_rule
def empty_braces(open: Token, close: Token) -> tree.Braces:
    return tree.Braces(open, (), close)


@_rule
def bit_selection(
    value: Expression, open: Token, pieces: list[Piece], close: Token
) -> tree.BitSelection:
    return tree.BitSelection(value, tree.Braces(open, pieces, close))


@_rule
def empty_list(open: Token, close: Token) -> ListLiteral:
    return ListLiteral(open, (), None, close)


@_rule
def list_literal(open: Token, items: list[Expression], *ending: Token) -> ListLiteral:
    return ListLiteral(open, items, None, ending[-1])


@_rule
def typed_list(
    bare: ListLiteral, _: Token, element_type: TypeName, close: Token
) -> ListLiteral:
    return ListLiteral(bare.open, bare.items, element_type, close)


dag = tree.DagLiteral._make


@_rule
def empty_dag(open: Token, operator: DagArgument, close: Token) -> tree.DagLiteral:
    return tree.DagLiteral(open, operator, (), close)


@_rule
def dag_argument(
    value: Expression, _: Token | None = None, name: Token | None = None
) -> DagArgument:
    return DagArgument(value, name)


@_rule
def bare_dag_name(name: Token) -> DagArgument:
    return DagArgument(None, name)


@_rule
def bang(
    operator: Token, _: Token, operands: Sequence[Expression], *ending: Token
) -> tree.Bang:
    return tree.Bang(operator, None, operands, ending[-1])


@_rule
def typed_bang(
    operator: Token,
    _less: Token,
    type: TypeName,
    _greater: Token,
    _open: Token,
    operands: Sequence[Expression],
    close: Token,
) -> tree.Bang:
    return tree.Bang(operator, type, operands, close)


@_rule
def first_clause(test: Expression, _: Token, value: Expression) -> list[Expression]:
    return [test, value]


@_rule
def next_clause(
    clauses: list[Expression], _: Token, test: Expression, _c: Token, value: Expression
) -> list[Expression]:
    clauses += test, value
    return clauses


@_rule
def interval(start: Expression, _: Token, last: Expression) -> tree.Interval:
    return tree.Interval(start, last, is_hyphenated=False)


@_rule
def hyphenated_interval(start: Expression, last: Token) -> tree.Interval:
    return tree.Interval(start, last, is_hyphenated=True)

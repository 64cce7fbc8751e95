"""What Lark calls when it reduces by a rule of grammar.lark, with the rule's children.

The grammar decides the children's types, so they cannot be declared here.
"""

from collections import deque
from operator import itemgetter
from typing import Any, TypeAlias

from dialectgen.tablegen import syntax

Children: TypeAlias = list[Any]

first = itemgetter(0)
second = itemgetter(1)
everything = single = list


def absent(_: Children) -> None:
    return None


def nothing(_: Children) -> list[object]:
    return []


def extended(c: Children) -> object:
    c[0].append(c[1])
    return c[0]


def appended(c: Children) -> object:
    c[0].append(c[2])
    return c[0]


def class_statement(c: Children) -> syntax.Class:
    return syntax.Class(*c)


def def_statement(c: Children) -> syntax.Def:
    return syntax.Def(*c)


def defm(c: Children) -> syntax.Defm:
    return syntax.Defm(c[0], c[1], c[3])


def multiclass(c: Children) -> syntax.Multiclass:
    return syntax.Multiclass(c[0], c[1], c[2], c[3], c[5], c[6])


def bare_multiclass(c: Children) -> syntax.Multiclass:
    return syntax.Multiclass(c[0], c[1], c[2], c[4], [], c[5])


def defset(c: Children) -> syntax.Defset:
    return syntax.Defset(c[0], c[1], c[2], c[5])


def deftype(c: Children) -> syntax.Deftype:
    return syntax.Deftype(c[0], c[1], c[3])


def foreach(c: Children) -> syntax.Foreach:
    return syntax.Foreach(c[0], c[1], c[3], c[5])


def if_statement(c: Children) -> syntax.If:
    return syntax.If(c[0], c[1], c[3], c[5] if len(c) > 4 else None)


def let_statement(c: Children) -> syntax.Let:
    return syntax.Let(c[0], c[1], c[3])


def defvar(c: Children) -> syntax.Defvar:
    return syntax.Defvar(c[0], c[1], c[3])


def assertion(c: Children) -> syntax.Assert:
    return syntax.Assert(c[0], c[1], c[3])


def dump(c: Children) -> syntax.Dump:
    return syntax.Dump(c[0], c[1])


def bare_block(c: Children) -> syntax.Block:
    return syntax.Block(c, has_braces=False)


def block(c: Children) -> syntax.Block:
    return syntax.Block(c[1], has_braces=True)


def binding(c: Children) -> syntax.Binding:
    return syntax.Binding(c[0], c[2] if len(c) > 3 else None, c[-1])


def let_item(c: Children) -> object:
    c[0].append(binding(c[2:-1]))
    return c[0]


def declaration(c: Children) -> syntax.Declaration:
    return syntax.Declaration(False, c[0], c[1], c[3] if len(c) > 2 else None)


def field_declaration(c: Children) -> syntax.Declaration:
    return declaration(c[1:])._replace(has_field_keyword=True)


def bare_parent(c: Children) -> syntax.ClassReference:
    return syntax.ClassReference(c[0], (), None)


def class_reference(c: Children) -> syntax.ClassReference:
    return syntax.ClassReference(c[0], c[2] if len(c) > 3 else (), c[-1])


def single_named(c: Children) -> list[syntax.NamedArgument]:
    return [syntax.NamedArgument(c[0], c[2])]


def appended_named(c: Children) -> object:
    c[0].append(syntax.NamedArgument(c[2], c[4]))
    return c[0]


def applied_type(c: Children) -> syntax.AppliedType:
    return syntax.AppliedType(c[0], c[2], c[3])


def paste(c: Children) -> syntax.Paste:
    """One flat node for a chain, which reduces from its right end."""
    if not isinstance(c[2], syntax.Paste):
        return syntax.Paste(deque((c[0], c[2])), deque((c[1],)))
    c[2].parts.appendleft(c[0])
    c[2].operators.appendleft(c[1])
    return c[2]


def trailing_paste(c: Children) -> syntax.Paste:
    return syntax.Paste(deque((c[0],)), deque((c[1],)))


def slice_of(c: Children) -> syntax.Slice:
    return syntax.Slice(c[0], c[1], c[2][0], len(c[2]) > 1, c[3])


def field_access(c: Children) -> syntax.FieldAccess:
    return syntax.FieldAccess(c[0], c[2])


def braces(c: Children) -> syntax.Braces:
    return syntax.Braces(c[0], c[1] if len(c) > 2 else (), c[-1])


def bit_selection(c: Children) -> syntax.BitSelection:
    return syntax.BitSelection(c[0], braces(c[1:]))


def strings(c: Children) -> syntax.Strings:
    return syntax.Strings(c[0])


def empty_list(c: Children) -> syntax.ListLiteral:
    return syntax.ListLiteral(c[0], (), None, c[1])


def list_literal(c: Children) -> syntax.ListLiteral:
    return syntax.ListLiteral(c[0], c[1], None, c[-1])


def typed_list(c: Children) -> syntax.ListLiteral:
    return syntax.ListLiteral(c[0].open, c[0].items, c[2], c[3])


def dag(c: Children) -> syntax.DagLiteral:
    return syntax.DagLiteral(c[0], c[1], c[2] if len(c) > 3 else (), c[-1])


def dag_argument(c: Children) -> syntax.DagArgument:
    return syntax.DagArgument(c[0], c[2] if len(c) > 1 else None)


def bare_dag_name(c: Children) -> syntax.DagArgument:
    return syntax.DagArgument(None, c[0])


def bang(c: Children) -> syntax.Bang:
    return syntax.Bang(c[0], None, c[2], c[-1])


def typed_bang(c: Children) -> syntax.Bang:
    return syntax.Bang(c[0], c[2], c[5], c[6])


def empty_bang(c: Children) -> syntax.Bang:
    return syntax.Bang(c[0], c[2] if len(c) > 3 else None, (), c[-1])


def first_clause(c: Children) -> list[object]:
    return c[::2]


def next_clause(c: Children) -> object:
    c[0] += c[2::2]
    return c[0]


def interval(c: Children) -> syntax.Interval:
    return syntax.Interval(c[0], c[2], is_hyphenated=False)


def hyphenated_interval(c: Children) -> syntax.Interval:
    return syntax.Interval(c[0], c[1], is_hyphenated=True)

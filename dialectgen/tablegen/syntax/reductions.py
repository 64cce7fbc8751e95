"""What Lark calls when it reduces by a rule of grammar.lark, with the rule's children.

The grammar decides the children's types, so they cannot be declared here.
"""

from collections import deque
from operator import itemgetter
from typing import Any, TypeAlias

from dialectgen.tablegen.syntax import tree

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


def class_statement(c: Children) -> tree.Class:
    return tree.Class(*c)


def def_statement(c: Children) -> tree.Def:
    return tree.Def(*c)


def defm(c: Children) -> tree.Defm:
    return tree.Defm(c[0], c[1], c[3])


def multiclass(c: Children) -> tree.Multiclass:
    return tree.Multiclass(c[0], c[1], c[2], c[3], c[5], c[6])


def bare_multiclass(c: Children) -> tree.Multiclass:
    return tree.Multiclass(c[0], c[1], c[2], c[4], [], c[5])


def defset(c: Children) -> tree.Defset:
    return tree.Defset(c[0], c[1], c[2], c[5])


def deftype(c: Children) -> tree.Deftype:
    return tree.Deftype(c[0], c[1], c[3])


def foreach(c: Children) -> tree.Foreach:
    return tree.Foreach(c[0], c[1], c[3], c[5])


def if_statement(c: Children) -> tree.If:
    return tree.If(c[0], c[1], c[3], c[5] if len(c) > 4 else None)


def let_statement(c: Children) -> tree.Let:
    return tree.Let(c[0], c[1], c[3])


def defvar(c: Children) -> tree.Defvar:
    return tree.Defvar(c[0], c[1], c[3])


def assertion(c: Children) -> tree.Assert:
    return tree.Assert(c[0], c[1], c[3])


def dump(c: Children) -> tree.Dump:
    return tree.Dump(c[0], c[1])


def bare_block(c: Children) -> tree.Block:
    return tree.Block(c, has_braces=False)


def block(c: Children) -> tree.Block:
    return tree.Block(c[1], has_braces=True)


def binding(c: Children) -> tree.Binding:
    return tree.Binding(c[0], c[2] if len(c) > 3 else None, c[-1])


def let_item(c: Children) -> object:
    c[0].append(binding(c[2:-1]))
    return c[0]


def declaration(c: Children) -> tree.Declaration:
    return tree.Declaration(False, c[0], c[1], c[3] if len(c) > 2 else None)


def field_declaration(c: Children) -> tree.Declaration:
    return declaration(c[1:])._replace(has_field_keyword=True)


def bare_parent(c: Children) -> tree.ClassReference:
    return tree.ClassReference(c[0], (), None)


def class_reference(c: Children) -> tree.ClassReference:
    return tree.ClassReference(c[0], c[2] if len(c) > 3 else (), c[-1])


def single_named(c: Children) -> list[tree.NamedArgument]:
    return [tree.NamedArgument(c[0], c[2])]


def appended_named(c: Children) -> object:
    c[0].append(tree.NamedArgument(c[2], c[4]))
    return c[0]


def applied_type(c: Children) -> tree.AppliedType:
    return tree.AppliedType(c[0], c[2], c[3])


def paste(c: Children) -> tree.Paste:
    """One flat node for a chain, which reduces from its right end."""
    if not isinstance(c[2], tree.Paste):
        return tree.Paste(deque((c[0], c[2])), deque((c[1],)))
    c[2].parts.appendleft(c[0])
    c[2].operators.appendleft(c[1])
    return c[2]


def trailing_paste(c: Children) -> tree.Paste:
    return tree.Paste(deque((c[0],)), deque((c[1],)))


def slice_of(c: Children) -> tree.Slice:
    return tree.Slice(c[0], c[1], c[2][0], len(c[2]) > 1, c[3])


def field_access(c: Children) -> tree.FieldAccess:
    return tree.FieldAccess(c[0], c[2])


def braces(c: Children) -> tree.Braces:
    return tree.Braces(c[0], c[1] if len(c) > 2 else (), c[-1])


def bit_selection(c: Children) -> tree.BitSelection:
    return tree.BitSelection(c[0], braces(c[1:]))


def strings(c: Children) -> tree.Strings:
    return tree.Strings(c[0])


def empty_list(c: Children) -> tree.ListLiteral:
    return tree.ListLiteral(c[0], (), None, c[1])


def list_literal(c: Children) -> tree.ListLiteral:
    return tree.ListLiteral(c[0], c[1], None, c[-1])


def typed_list(c: Children) -> tree.ListLiteral:
    return tree.ListLiteral(c[0].open, c[0].items, c[2], c[3])


def dag(c: Children) -> tree.DagLiteral:
    return tree.DagLiteral(c[0], c[1], c[2] if len(c) > 3 else (), c[-1])


def dag_argument(c: Children) -> tree.DagArgument:
    return tree.DagArgument(c[0], c[2] if len(c) > 1 else None)


def bare_dag_name(c: Children) -> tree.DagArgument:
    return tree.DagArgument(None, c[0])


def bang(c: Children) -> tree.Bang:
    return tree.Bang(c[0], None, c[2], c[-1])


def typed_bang(c: Children) -> tree.Bang:
    return tree.Bang(c[0], c[2], c[5], c[6])


def empty_bang(c: Children) -> tree.Bang:
    return tree.Bang(c[0], c[2] if len(c) > 3 else None, (), c[-1])


def first_clause(c: Children) -> list[object]:
    return c[::2]


def next_clause(c: Children) -> object:
    c[0] += c[2::2]
    return c[0]


def interval(c: Children) -> tree.Interval:
    return tree.Interval(c[0], c[2], is_hyphenated=False)


def hyphenated_interval(c: Children) -> tree.Interval:
    return tree.Interval(c[0], c[1], is_hyphenated=True)

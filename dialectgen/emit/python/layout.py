"""Lays Python out as `ruff format` would, so that output needs no formatter.

It knows only the few forms that generated code has. A bracket that does not fit gets
one item a line and a trailing comma, which formatters leave as it is.
"""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

WIDTH = 88
INDENT = "    "


class Bracket(NamedTuple):
    """A call, a tuple, a list or a dictionary. `opening` has all that goes before."""

    opening: str
    items: tuple[Node, ...]
    closing: str = ")"
    is_tuple: bool = False


class Chain(NamedTuple):
    """Operands with operators of one precedence between them."""

    operators: tuple[str, ...]
    operands: tuple[Node, ...]


class Group(NamedTuple):
    """Parentheses around one expression, after `prefix`."""

    inner: Node
    prefix: str = ""


Node: TypeAlias = str | Bracket | Chain | Group


class Statement(NamedTuple):
    """`prefix`, `node` and `suffix` on one logical line, with `body` indented below."""

    prefix: str
    node: Node = ""
    suffix: str = ""
    body: tuple[Statement, ...] = ()


def call(function: str, *arguments: Node) -> Bracket:
    return Bracket(f"{function}(", arguments)


def tuple_of(items: Iterable[Node]) -> Node:
    items = tuple(items)
    return Bracket("(", items, is_tuple=True) if items else "()"


def dictionary(items: Iterable[tuple[str, Node]]) -> Bracket:
    return Bracket("{", tuple(prefixed(f"{literal(k)}: ", v) for k, v in items), "}")


def chain(operator: str, operands: Sequence[Node]) -> Node:
    if len(operands) == 1:
        return operands[0]
    return Chain((operator,) * (len(operands) - 1), tuple(operands))


def prefixed(prefix: str, node: Node) -> Node:
    """`node` after text that cannot be parted from it, such as `not ` or `name=`."""
    if isinstance(node, str):
        return prefix + node
    if isinstance(node, Bracket):
        return node._replace(opening=prefix + node.opening)
    if isinstance(node, Group):
        return node._replace(prefix=prefix + node.prefix)
    return Group(node, prefix)


def literal(value: str | int) -> str:
    if not isinstance(value, str):
        return repr(value)
    text = value.encode("unicode_escape").decode("ascii")
    quote = "'" if text.count('"') > text.count("'") else '"'
    return quote + text.replace(quote, "\\" + quote) + quote


def flat(node: Node) -> str:
    if isinstance(node, str):
        return node
    if isinstance(node, Bracket):
        comma = "," if node.is_tuple and len(node.items) == 1 else ""
        return f"{node.opening}{', '.join(map(flat, node.items))}{comma}{node.closing}"
    if isinstance(node, Group):
        return f"{node.prefix}({flat(node.inner)})"
    first, *others = map(flat, node.operands)
    return " ".join([first, *map("{} {}".format, node.operators, others)])


def lay_out(code: Statement | Iterable[Statement], depth: int) -> str:
    """Statements as text, `depth` levels in."""
    statements = [code] if isinstance(code, Statement) else code
    return "\n".join([_laid_out(statement, depth) for statement in statements])


@lru_cache(maxsize=4096)
def _laid_out(statement: Statement, depth: int) -> str:
    prefix, node, suffix, body = statement
    lines = _statement(INDENT * depth, prefix, node, suffix)
    if body:
        lines.append(lay_out(body, depth + 1))
    return "\n".join(lines)


def _statement(indent: str, prefix: str, node: Node, suffix: str) -> list[str]:
    """Outside brackets, a line can only break inside some."""
    line = indent + prefix + flat(node) + suffix
    if len(line) <= WIDTH:
        return [line]
    if isinstance(node, str):
        if node and len(indent + INDENT + node) <= WIDTH:
            node = Group(node)
    elif isinstance(node, Chain):
        return _chain_statement(indent, prefix, node, suffix)
    return _lines(indent, prefix, node, suffix)


def _chain_statement(indent: str, prefix: str, node: Chain, suffix: str) -> list[str]:
    if len(node.operators) == 1:
        head, last = _up_to_last_bracket(prefix, node)
        if not isinstance(last, str):
            lines = _lines(indent, head, last, suffix)
            if len(lines[0]) <= WIDTH:
                return lines
        if not isinstance(last, str) or flat(node).startswith(("(", "not (")):
            # Here ruff would rather break whichever inner bracket it can.
            suffix += "  # fmt: skip"
    return _lines(indent, prefix, Group(node), suffix)


def _up_to_last_bracket(head: str, node: Node) -> tuple[str, str | Bracket | Group]:
    while isinstance(node, Chain):
        for operand, operator in zip(node.operands, node.operators, strict=False):
            head += f"{flat(operand)} {operator} "
        node = node.operands[-1]
    return head, node


def _lines(indent: str, prefix: str, node: Node, suffix: str) -> list[str]:
    line = indent + prefix + flat(node) + suffix
    if len(line) <= WIDTH or isinstance(node, str):
        return [line]
    inner = indent + INDENT
    if isinstance(node, Bracket):
        if not node.items:
            return [line]
        items = [each for item in node.items for each in _lines(inner, "", item, ",")]
        return [indent + prefix + node.opening, *items, indent + node.closing + suffix]
    if isinstance(node, Group):
        inside = _lines(inner, "", node.inner, "")
        return [f"{indent}{prefix}{node.prefix}(", *inside, f"{indent}){suffix}"]
    return _broken_chain(indent, prefix, node, suffix)


def _broken_chain(indent: str, prefix: str, node: Chain, suffix: str) -> list[str]:
    prefixes = (prefix, *(f"{operator} " for operator in node.operators))
    suffixes = ("",) * len(node.operators) + (suffix,)
    parts = zip(prefixes, node.operands, suffixes, strict=True)
    return [line for part in parts for line in _lines(indent, *part)]


@lru_cache(maxsize=1024)
def wrapped(text: str, depth: int, hanging: str = "") -> str:
    """Our own prose, filled to fit a docstring that is `depth` levels in."""
    width = WIDTH - len(INDENT) * depth
    if len(text) <= width:
        return text
    return textwrap.fill(
        text,
        width,
        subsequent_indent=hanging,
        break_long_words=False,
        break_on_hyphens=False,
    )


def docstring(text: str, depth: int) -> str:
    """A docstring that holds `text`, whatever is in it."""
    lines = [_escaped(line.rstrip()) for line in inspect.cleandoc(text).split("\n")]
    indent = INDENT * depth
    if len(lines) == 1:
        lines[0] += " " * lines[0].endswith(('"', "\\"))
    else:
        lines.append("")
    lines[0] = '"""' + " " * lines[0].startswith('"') + lines[0]
    lines[-1] += '"""'
    return "\n".join(indent + line if line else "" for line in lines)


def _escaped(line: str) -> str:
    line = line.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    if line.isprintable():
        return line
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)

"""Python expressions, strings and docstrings, as text for the templates."""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from dialectgen.emit.python.line_breaks import INDENT, WIDTH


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


@lru_cache(maxsize=4096, typed=True)
def literal(value: str | int | None) -> str:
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


@lru_cache(maxsize=1024)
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

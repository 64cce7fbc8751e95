"""Metadata as the reader makes it.

Nodes compare by identity. llvmlite's compare their operands, which never ends on the
cycles that loops and debug info have.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from llvmlite import ir

from dialectgen.ir.core.text_holes import fill
from dialectgen.ir.core.unread import (
    OperandsOnUse,
    Unread,
    is_unread_node,
    read_operands,
)


class _Node(ir.NamedValue):
    # The operands as LLVM printed them, with their brackets.
    _text = ""
    _unread: Unread | None = None

    if not TYPE_CHECKING:
        operands = OperandsOnUse()

    def __getstate__(self) -> object:
        read_operands(self)
        return vars(self)

    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return id(self)

    def __str__(self) -> str:
        return self._to_string()


class TupleNode(_Node, ir.MDValue):
    """`!0 = !{...}`."""

    is_distinct = False

    def descr(self, buf: list[str]) -> None:
        if self.is_distinct:
            buf.append("distinct ")
        super().descr(buf)


class DebugNode(_Node, ir.DIValue):
    """`!0 = !DILocation(...)` and the other nodes with named fields."""


class InlineMetadata(ir.NamedValue):
    """Metadata that has no number and is printed where it is used: `!DIExpression()`."""

    def __init__(
        self, module: ir.Module, layout: str, operands: Iterable[ir.Value]
    ) -> None:
        self.parent = module
        self.type = ir.MetaDataType()
        self._name = ""
        self.layout = layout
        self.operands = list(operands)

    def get_reference(self) -> str:
        return fill(self.layout, self.operands)

    def __str__(self) -> str:
        return self.get_reference()


def node_text(node: ir.NamedValue) -> str:
    """Like `str`, but reads nothing."""
    if not isinstance(node, TupleNode | DebugNode) or not is_unread_node(node):
        return str(node)
    kind = node.kind if isinstance(node, DebugNode) else ""
    return f"!{node._name} = {'distinct ' * node.is_distinct}!{kind}{node._text}"

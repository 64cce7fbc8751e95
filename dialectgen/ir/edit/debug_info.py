"""Keeping debug locations right when code is built, or goes to another function."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

from llvmlite import ir

from dialectgen.ir.core.metadata import DebugNode, TupleNode
from dialectgen.ir.edit.blocks import instructions_in
from dialectgen.ir.edit.references import held_by, substitute_held
from dialectgen.ir.edit.slots import forget_text, is_debug_use

PLACES = "dbg", "DIAssignID", "llvm.loop"
"""The attachments that say where in which function an instruction is."""

_LOCAL_KINDS = frozenset(
    {
        *("DILocation", "DILexicalBlock", "DILexicalBlockFile", "DIAssignID"),
        *("DILocalVariable", "DILabel", "DIImportedEntity"),
    }
)
_Node = ir.MDValue | ir.DIValue
_New = TypeVar("_New", DebugNode, TupleNode)


def _numbered(kind: type[_New], module: ir.Module) -> _New:
    """llvmlite's ways to add a node hash its operands, which may hold cycles."""
    node = object.__new__(kind)
    node.parent, node.type = module, ir.MetaDataType()
    node._name = str(len(module.metadata))
    module.metadata.append(node)
    return node


def new_node(
    module: ir.Module,
    kind: str,
    fields: Mapping[str, object],
    *,
    is_distinct: bool = False,
) -> ir.DIValue:
    node = _numbered(DebugNode, module)
    node.kind, node.is_distinct = kind, is_distinct
    vars(node)["operands"] = tuple(fields.items())
    return node


def ensure_location(call: ir.CallInstr) -> None:
    """LLVM wants one on a call between functions with debug info. Line 0 is nowhere."""
    scope = call.function.metadata.get("dbg")
    is_wanted = scope and "dbg" in getattr(call.callee, "metadata", ())
    if is_wanted and "dbg" not in call.metadata:
        fields = {"line": 0, "scope": scope}
        call.metadata["dbg"] = new_node(call.module, "DILocation", fields)
        forget_text(call)


class NodeCopies:
    """Copies of the nodes that lead from `roots` to a node that `must_copy` picks.

    The way leads only through tuples and through the nodes that `is_local` picks.
    """

    def __init__(
        self,
        roots: Iterable[ir.Value],
        is_local: Callable[[ir.DIValue], bool],
        must_copy: Callable[[ir.DIValue], bool],
    ) -> None:
        referrers: dict[int, list[_Node]] = {}
        found: list[_Node] = []
        pending: list[tuple[_Node | None, ir.Value]] = [(None, each) for each in roots]
        while pending:
            referrer, node = pending.pop()
            if isinstance(node, ir.MDValue) or (
                isinstance(node, ir.DIValue) and is_local(node)
            ):
                if id(node) not in referrers:
                    referrers[id(node)] = []
                    found.append(node)
                    pending += [(node, each) for each in held_by(node)]
                if referrer is not None:
                    referrers[id(node)].append(referrer)
        self._copies: dict[int, _Node] = {}
        waiting: list[_Node] = [
            n for n in found if isinstance(n, ir.DIValue) and must_copy(n)
        ]
        for node in waiting:  # It grows meanwhile.
            if id(node) not in self._copies:
                self._copies[id(node)] = _copy_of(node)
                waiting += referrers[id(node)]
        for copy in self._copies.values():
            substitute_held(copy, self)

    def __call__(self, value: ir.Value) -> ir.Value:
        return self._copies.get(id(value), value)

    def __iter__(self) -> Iterator[_Node]:
        return iter(self._copies.values())


def _copy_of(node: _Node) -> _Node:
    is_distinct = getattr(node, "is_distinct", False)
    if isinstance(node, ir.DIValue):
        return new_node(
            node.parent, node.kind, dict(node.operands), is_distinct=is_distinct
        )
    copy = _numbered(TupleNode, node.parent)
    copy.operands, copy.is_distinct = node.operands, is_distinct
    return copy


def _roots(instructions: Iterable[ir.Instruction]) -> Iterator[ir.Value]:
    for instruction in instructions:
        yield from (
            instruction.metadata[k] for k in PLACES if k in instruction.metadata
        )
        if is_debug_use(instruction):
            yield from instruction.operands


def for_clone(function: ir.Function, name: str) -> NodeCopies:
    """A copy of the function's subprogram, and of the scopes and variables in it."""
    own = function.metadata.get("dbg")
    copies = NodeCopies(
        [*function.metadata.values(), *_roots(instructions_in(function))],
        lambda node: node is own or node.kind in _LOCAL_KINDS,
        lambda node: node is own or node.kind == "DIAssignID",
    )
    if isinstance(copy := own and copies(own), ir.DIValue):
        copy.operands = tuple({**dict(copy.operands), "linkageName": name}.items())
    return copies


def for_inlining(callee: ir.Function, site: ir.DIValue) -> NodeCopies:
    """Copies of the callee's locations, each of which says that it is inlined at `site`."""
    copies = NodeCopies(
        _roots(instructions_in(callee)),
        lambda node: node.kind in ("DILocation", "DIAssignID"),
        lambda _: True,
    )
    # Distinct, or two calls on one line would count as one.
    site = new_node(site.parent, site.kind, dict(site.operands), is_distinct=True)
    for copy in copies:
        if isinstance(copy, ir.DIValue) and copy.kind == "DILocation":
            fields = dict(copy.operands)
            fields["inlinedAt"] = fields.get("inlinedAt") or site
            copy.operands = tuple(fields.items())
    return copies

"""Keeping debug locations right when code is built, or goes to another function."""

from __future__ import annotations

from llvmlite import ir

from dialectgen.ir.core.metadata import DebugNode
from dialectgen.ir.edit.slots import forget_text


def new_node(
    module: ir.Module,
    kind: str,
    fields: dict[str, object],
    *,
    is_distinct: bool = False,
) -> ir.DIValue:
    """llvmlite's `add_debug_info` would hash the fields, which may hold cycles."""
    node = object.__new__(DebugNode)
    node.parent, node.type = module, ir.MetaDataType()
    node._name = str(len(module.metadata))
    node.kind, node.is_distinct = kind, is_distinct
    vars(node)["operands"] = tuple(fields.items())
    module.metadata.append(node)
    return node


def ensure_location(call: ir.CallInstr) -> None:
    """LLVM wants one on a call between functions with debug info. Line 0 is nowhere."""
    scope = call.function.metadata.get("dbg")
    is_wanted = scope and "dbg" in getattr(call.callee, "metadata", ())
    if is_wanted and "dbg" not in call.metadata:
        fields = {"line": 0, "scope": scope}
        call.metadata["dbg"] = new_node(call.module, "DILocation", {**fields})
        forget_text(call)

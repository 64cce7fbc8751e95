"""Attributes beyond llvmlite's allow-lists."""

from llvmlite import ir

from dialectgen.ir.constants import quoted


def add_attributes(
    target: ir.Function | ir.Argument | ir.ReturnValue | ir.CallInstr, *attributes: str
) -> None:
    """Adds attributes as LLVM spells them, such as `memory(none)` or `"no-builtins"`."""
    # llvmlite checks only in `add`, and prints whatever the set holds.
    set.update(target.attributes, attributes)


def string_attribute(key: str, value: str | None = None) -> str:
    """The spelling of `"key"` or `"key"="value"`."""
    return quoted(key) if value is None else f"{quoted(key)}={quoted(value)}"

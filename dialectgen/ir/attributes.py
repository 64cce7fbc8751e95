"""Attributes beyond llvmlite's allow-lists."""

from llvmlite import ir

from dialectgen.ir.constants import quoted


class _Open(ir.AttributeSet):
    """Takes any attribute, and leaves it to LLVM to refuse a wrong one."""

    def add(self, name: str) -> None:
        set.add(self, name)


class OpenFunctionAttributes(_Open, ir.FunctionAttributes):
    pass


class OpenArgumentAttributes(_Open, ir.ArgumentAttributes):
    pass


class OpenCallAttributes(_Open, ir.CallInstrAttributes):
    pass


def add_attributes(
    target: ir.Function | ir.Argument | ir.ReturnValue | ir.CallInstr, *attributes: str
) -> None:
    """Adds attributes as LLVM spells them, such as `memory(none)` or `"no-builtins"`."""
    # llvmlite checks only in `add`, and prints whatever the set holds.
    set.update(target.attributes, attributes)


def string_attribute(key: str, value: str | None = None) -> str:
    """The spelling of `"key"` or `"key"="value"`."""
    return quoted(key) if value is None else f"{quoted(key)}={quoted(value)}"

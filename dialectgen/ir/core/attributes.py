"""Attributes beyond llvmlite's allow-lists."""

import re

from llvmlite import ir

from dialectgen.ir.core.constants import quoted
from dialectgen.ir.core.spelling import unquoted

_Attributed = ir.Function | ir.Argument | ir.ReturnValue | ir.CallInstr
_KIND = re.compile(r'"[^"]*"|\w+')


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


# A copy of a set is made through its `add`.
_OPENED: dict[type, type[ir.AttributeSet]] = {
    ir.FunctionAttributes: OpenFunctionAttributes,
    ir.ArgumentAttributes: OpenArgumentAttributes,
    ir.CallInstrAttributes: OpenCallAttributes,
}


def add_attributes(target: _Attributed, *attributes: str) -> None:
    """Adds attributes as LLVM spells them, such as `memory(none)` or `"no-builtins"`.

    Each replaces any attribute of the same kind, such as `memory(read)`.
    """
    present: ir.AttributeSet = target.attributes
    present.__class__ = _OPENED.get(type(present), type(present))
    for attribute in attributes:
        kind = _kind(attribute)
        present.difference_update([other for other in present if _kind(other) == kind])
        # llvmlite checks only in its own `add`, and prints whatever the set holds.
        set.add(present, attribute)


def _kind(attribute: str) -> str:
    found = _KIND.match(attribute)
    return found[0] if found else attribute


def string_attribute_value(target: _Attributed, key: str) -> str | None:
    """The value of `"key"="value"`; "" for a bare `"key"`, and None if it is absent."""
    kind = quoted(key)
    for attribute in target.attributes:
        if _kind(attribute) == kind:
            return "" if attribute == kind else unquoted(attribute[len(kind) :])
    return None


def string_attribute(key: str, value: str | None = None) -> str:
    """The spelling of `"key"` or `"key"="value"`."""
    return quoted(key) if value is None else f"{quoted(key)}={quoted(value)}"

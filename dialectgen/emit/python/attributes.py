"""How Python spells each kind of operand: its type, its runtime kind and its values."""

import math
from typing import assert_never

from dialectgen.emit.python.layout import Node, call, literal, tuple_of
from dialectgen.model.attributes import (
    ArrayAttribute,
    Attribute,
    AttributeValue,
    BoolAttribute,
    EnumAttribute,
    FloatAttribute,
    IntegerAttribute,
    StringAttribute,
)
from dialectgen.model.constraints.terms import llvm_text
from dialectgen.model.dialect import Operand, Role


def key_type(operand: Operand) -> str:
    """The Python type of what constraints see of an operand."""
    return _spelt(operand.attribute)[0] if operand.attribute else "ir.Type"


def given_type(operand: Operand) -> str:
    """The Python type of what a builder takes for an operand."""
    if operand.role is Role.VARARGS:
        return "Iterable[ir.Value]"
    if isinstance(operand.attribute, ArrayAttribute):
        return f"rt.Sequence[{_spelt(operand.attribute.element)[0]}]"
    return "ir.Value" if operand.role is Role.VALUE else key_type(operand)


def runtime_kind(operand: Operand) -> Node:
    if operand.attribute:
        return _spelt(operand.attribute)[1]
    return "rt.TYPE" if operand.role is Role.TYPE else "rt.VALUE"


def _spelt(attribute: Attribute) -> tuple[str, Node]:
    """Its Python type, and its kind in the runtime."""
    match attribute:
        case BoolAttribute():
            return "bool", "rt.BOOL"
        case IntegerAttribute(width, signed):
            return "int", call("rt.IntKind", str(width), *["signed=True"] * signed)
        case EnumAttribute(width, enum):
            name = enum.definition.python_name
            return name, call("rt.EnumKind", name, *[str(width)] * (width != 32))
        case StringAttribute(has_nul):
            return "str", "rt.STRING" if has_nul else "rt.BARE_STRING"
        case FloatAttribute(type_):
            return "float", call("rt.FloatKind", literal(llvm_text(type_)))
        case ArrayAttribute(element):
            name, kind = _spelt(element)
            return f"tuple[{name}, ...]", call("rt.ArrayKind", kind)
    assert_never(attribute)


def attribute_value(attribute: Attribute, value: AttributeValue) -> Node:
    """A union of flags comes out as its number."""
    match attribute:
        case BoolAttribute():
            return str(bool(value) if value in (0, 1) else value)
        case EnumAttribute(_, enum):
            case = enum.case_with(value)
            name = enum.definition.python_name
            return f"{name}.{case.python_name}" if case else str(value)
        case IntegerAttribute() | StringAttribute():
            assert isinstance(value, int | str)
            return literal(value)
        case FloatAttribute():
            assert isinstance(value, float)
            text = repr(value).replace("e+", "e")
            return (
                text if math.isfinite(value) else f"{text[:-3]}rt.{text[-3:].upper()}"
            )
        case ArrayAttribute(element):
            assert isinstance(value, tuple)
            return tuple_of(attribute_value(element, each) for each in value)
    assert_never(attribute)

"""IR text for the solver's examples. Generating cannot ask llvmlite or the runtime."""

import re
from collections.abc import Iterable, Mapping
from typing import assert_never

from dialectgen.mangling import Suffix
from dialectgen.model.attributes import (
    ArrayAttribute,
    Attribute,
    BoolAttribute,
    EnumAttribute,
    FloatAttribute,
    IntegerAttribute,
    StringAttribute,
)
from dialectgen.model.constraints.examples import RETURNED
from dialectgen.model.constraints.terms import (
    VOID,
    Shape,
    Sort,
    Term,
    Var,
    llvm_text,
    mangled,
    subterms,
    target,
)
from dialectgen.model.dialect import DialectType, MetadataStruct, Op, Operand, Role

Values = Mapping[Var, Term]

_PLAIN_NAME = re.compile(r"[-A-Za-z$._][-\w$.]*", re.ASCII)


def call_text(op: Op, values: Values) -> str:
    """A call with these types and numbers, after the constants that its strings need."""
    returned, fixed = values[RETURNED], op.fixed_operands
    types = [llvm_text(_type_of(each, values)) for each in fixed]
    signature = llvm_text(returned)
    if op.callee.untyped:
        signature += " (...)"
    elif len(fixed) < len(op.operands):
        signature += f" ({', '.join([*types, '...'])})"
    arguments = ", ".join(_argument(each, values) for each in fixed)
    name = "result"
    while any(each.python_name == name for each in fixed):
        name += "_"
    assignment = "" if returned == VOID else f"%{name} = "
    strings = (
        f"{_named('@', each.python_name)} = constant {_text(each)}\n"
        for each in fixed
        if each.sort is Sort.STRING
    )
    callee = _named("@", _callee_name(op, values))
    structs = _struct_definitions(values.values())
    return (
        f"{structs}{''.join(strings)}{assignment}call {signature} {callee}({arguments})"
    )


def _struct_definitions(terms: Iterable[Term]) -> str:
    lines = {}
    for shape in (inner for term in terms for inner in subterms(term)):
        if isinstance(shape, Shape) and shape.head.sentinel:
            members = (
                f"i{n}" if n else "{}" for n in (shape.head.sentinel, *shape.parts)
            )
            lines[shape] = f"{llvm_text(shape)} = type {{ {', '.join(members)} }}\n"
    return "".join(lines.values())


def type_text(type_: DialectType, values: Values) -> str:
    parts = [
        (each.role is Role.TYPE, values[each.variable]) for each in type_.parameters
    ]
    types = tuple(part for is_type, part in parts if is_type)
    numbers = tuple(part for is_type, part in parts if not is_type)
    return llvm_text(target(type_.name, types, numbers, type_.sentinel))


def node_text(struct: MetadataStruct, values: Values) -> str | None:
    """None if a field is a struct, of which `values` says nothing."""
    if struct.nested:
        return None
    fields = (
        (each.name, '!"text"' if each.sort is Sort.STRING else _argument(each, values))
        for each in struct.fields
    )
    return "!{" + ", ".join(f'!"{name}", {value}' for name, value in fields) + "}"


def _text(operand: Operand) -> str:
    attribute = operand.attribute
    has_nul = isinstance(attribute, StringAttribute) and attribute.has_nul
    return '[5 x i8] c"text\\00"' if has_nul else '[4 x i8] c"text"'


def _type_of(operand: Operand, values: Values) -> Term:
    value = values.get(operand.variable, 0)
    return operand.attribute.ir_type(value) if operand.attribute else value


def _argument(operand: Operand, values: Values) -> str:
    type_ = llvm_text(_type_of(operand, values))
    if operand.attribute:
        number = values.get(operand.variable, 0)
        value = _constant(operand.attribute, number, operand.python_name)
    elif operand.role is Role.TYPE:
        value = "poison"
    else:
        value = "!{}" if type_ == "metadata" else _named("%", operand.python_name)
    return f"{type_} {value}"


def _constant(attribute: Attribute, number: Term, name: str) -> str:
    match attribute:
        case BoolAttribute():
            return "true" if number else "false"
        case IntegerAttribute() | EnumAttribute():
            return str(number)
        case StringAttribute():
            return _named("@", name)
        case FloatAttribute():
            return "1.0"
        case ArrayAttribute():
            return "zeroinitializer"
    assert_never(attribute)


def _named(sigil: str, name: str) -> str:
    return sigil + (name if _PLAIN_NAME.fullmatch(name) else f'"{name}"')


def _callee_name(op: Op, values: Values) -> str:
    returned = values[RETURNED]
    if op.callee.result_suffix:
        return Suffix.RESULT.after(op.name, [mangled(returned)])
    types = {each.name: _type_of(each, values) for each in op.fixed_operands}
    results: tuple[Term, ...] = (returned,)
    if len(op.results) > 1 and isinstance(returned, Shape):
        results = returned.parts
    types.update(zip((each.name for each in op.results), results, strict=False))
    return Suffix.TYPES.after(op.name, [mangled(types[n]) for n in op.callee.overloads])

"""Whether one of LLVM's instructions can take the types that it has been given."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from llvmlite import ir

from dialectgen.ir.core.opcodes import BINARY
from dialectgen.ir.edit.building import same_type
from dialectgen.rewrite.edit.positions import member_type
from dialectgen.rewrite.value_keys import contents
from dialectgen.runtime.checks.shapes import bit_width, is_float, is_number

_BOOL = ir.IntType(1)
_Test = Callable[[ir.Type], bool]


def _lane(type_: ir.Type) -> ir.Type:
    return type_.element if isinstance(type_, ir.VectorType) else type_


def _shape(type_: ir.Type) -> tuple[type, int] | None:
    return (type(type_), type_.count) if isinstance(type_, ir.VectorType) else None


def _is_integer(type_: ir.Type) -> bool:
    return isinstance(type_, ir.IntType)


def _is_pointer(type_: ir.Type) -> bool:
    return isinstance(type_, ir.PointerType)


def _is_comparable(type_: ir.Type) -> bool:
    return _is_integer(type_) or _is_pointer(type_)


def family(type_: ir.Type) -> tuple[bool, ...]:
    """Equal for types that an overloaded intrinsic takes alike."""
    return tuple(test(_lane(type_)) for test in (_is_integer, is_float, _is_pointer))


# What a cast takes and gives, and the sign of the change in width.
_CASTS: dict[str, tuple[_Test, _Test, int]] = {
    "trunc": (_is_integer, _is_integer, -1),
    "zext": (_is_integer, _is_integer, 1),
    "sext": (_is_integer, _is_integer, 1),
    "fptrunc": (is_float, is_float, -1),
    "fpext": (is_float, is_float, 1),
    "fptoui": (is_float, _is_integer, 0),
    "fptosi": (is_float, _is_integer, 0),
    "uitofp": (_is_integer, is_float, 0),
    "sitofp": (_is_integer, is_float, 0),
    "ptrtoint": (_is_pointer, _is_integer, 0),
    "ptrtoaddr": (_is_pointer, _is_integer, 0),
    "inttoptr": (_is_integer, _is_pointer, 0),
    "addrspacecast": (_is_pointer, _is_pointer, 0),
}


def _can_cast(opcode: str, source: ir.Type, result: ir.Type) -> bool:
    if opcode == "bitcast":
        return _bits(source) is not None and _bits(source) == _bits(result)
    takes, gives, sign = _CASTS[opcode]
    before, after = _lane(source), _lane(result)
    if _shape(source) != _shape(result) or not takes(before) or not gives(after):
        return False
    return not sign or (bit_width(after) - bit_width(before)) * sign > 0


def _bits(type_: ir.Type) -> tuple[bool, int] | None:
    if not is_number(_lane(type_)):
        return None
    kind, count = _shape(type_) or (ir.VectorType, 1)
    return kind is ir.VectorType, count * bit_width(_lane(type_))


def _member(aggregate: ir.Type, indices: Sequence[int], wanted: ir.Type) -> bool:
    for index in indices:
        members = getattr(aggregate, "elements", None) or ()
        if isinstance(aggregate, ir.VectorType) or index >= len(members):
            return False
        aggregate = members[index]
    return same_type(aggregate, wanted)


def _has_lane(vector: ir.Type, lane: ir.Type) -> bool:
    return isinstance(vector, ir.VectorType) and same_type(vector.element, lane)


def _can_index(address: ir.GEPInstr) -> bool:
    type_ = address.source_etype
    for index in address.indices[1:]:
        if isinstance(type_, ir.BaseStructType):
            number = getattr(index, "constant", None)
            if isinstance(number, int) and number >= len(type_.elements or ()):
                return False
        elif not isinstance(type_, ir.ArrayType | ir.VectorType):
            return False
        type_ = member_type(type_, index)
    return (
        _is_pointer(_lane(address.pointer.type))
        and same_type(_lane(address.pointer.type), _lane(address.type))
        and all(_is_integer(_lane(each.type)) for each in address.indices)
    )


def _can_update(operation: str, type_: ir.Type) -> bool:
    if operation == "xchg":
        return is_number(type_) or _is_pointer(type_)
    return is_float(_lane(type_)) if operation[0] == "f" else _is_integer(type_)


def is_valid(instruction: ir.Instruction) -> bool:
    """Operands that had one type are taken to have one still."""
    opcode, result = instruction.opname.split()[0], instruction.type
    types = [each.type for each in instruction.operands]
    if isinstance(instruction, ir.CastInstr):
        return _can_cast(opcode, types[0], result)
    if opcode == "callbr":
        return False  # Its assembly was written for the old types.
    if opcode in BINARY or opcode == "fneg":
        return (is_float if opcode[0] == "f" else _is_integer)(_lane(result))
    if isinstance(instruction, ir.CompareInstr):
        takes = is_float if opcode == "fcmp" else _is_comparable
        is_mask = _lane(result) == _BOOL and _shape(result) == _shape(types[0])
        return is_mask and takes(_lane(types[0]))
    return _is_valid_access(instruction, types) and _is_valid_choice(instruction, types)


def _is_valid_access(instruction: ir.Instruction, types: list[ir.Type]) -> bool:
    match instruction:
        case ir.LoadInstr() | ir.IndirectBranch():
            return _is_pointer(types[0])
        case ir.StoreInstr():
            return _is_pointer(types[1])
        case ir.LoadAtomicInstr():
            return _is_pointer(types[0]) and any(family(instruction.type))
        case ir.StoreAtomicInstr():
            return _is_pointer(types[1]) and any(family(types[0]))
        case ir.AtomicRMW():
            return _is_pointer(types[0]) and _can_update(
                instruction.operation, types[1]
            )
        case ir.CmpXchg():
            has_flag = _member(instruction.type, [1], _BOOL)
            return _is_pointer(types[0]) and _is_comparable(types[1]) and has_flag
        case ir.AllocaInstr():
            return _is_pointer(instruction.type) and all(map(_is_integer, types))
        case ir.GEPInstr():
            return _can_index(instruction)
        case ir.CallInstr(callee=ir.Value() as callee):
            return _is_pointer(callee.type)
    return True


def _is_valid_choice(instruction: ir.Instruction, types: list[ir.Type]) -> bool:
    result = instruction.type
    match instruction:
        case ir.SelectInstr():
            return _lane(types[0]) == _BOOL and _shape(types[0]) in (
                None,
                _shape(result),
            )
        case ir.ConditionalBranch():
            return types[0] == _BOOL
        case ir.SwitchInstr():
            numbers = {contents(value) for value, _ in instruction.cases}
            return _is_integer(types[0]) and len(numbers) == len(instruction.cases)
        case ir.ExtractElement():
            return _has_lane(types[0], result) and _is_integer(types[1])
        case ir.InsertElement():
            return _has_lane(result, types[1]) and _is_integer(types[2])
        case ir.ShuffleVector():
            return _has_lane(types[0], _lane(result)) and _shape(result) is not None
        case ir.ExtractValue():
            return _member(types[0], instruction.indices, result)
        case ir.InsertValue():
            return _member(result, instruction.indices, types[1])
    return True

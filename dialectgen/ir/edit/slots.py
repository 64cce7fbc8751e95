"""Where each kind of instruction keeps its operands. Nothing here updates use lists."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from copy import copy
from enum import Enum
from itertools import chain
from operator import attrgetter
from typing import Any

from llvmlite import ir

from dialectgen.ir.core.calls import Call, Invoke, call_type
from dialectgen.ir.core.metadata import InlineMetadata
from dialectgen.ir.core.printing import CACHED_REFERENCE, name_operands
from dialectgen.ir.core.printing import CACHED_TEXT as CACHED_TEXT  # noqa: PLC0414

Substitute = Callable[[ir.Value], ir.Value]


class Role(Enum):
    LOCAL = "an instruction, an argument or a block"
    WRAPPER = "metadata that holds other values"
    OTHER = "a constant or a global"


class _Roles(dict[type, Role]):
    """An operand's role by its class. A lookup is much faster than `isinstance`."""

    def __missing__(self, cls: type) -> Role:
        if issubclass(cls, ir.Instruction | ir.Argument | ir.Block):
            self[cls] = Role.LOCAL
        else:
            self[cls] = Role.WRAPPER if issubclass(cls, _WRAPPERS) else Role.OTHER
        return self[cls]


ROLES = _Roles()
LOCAL, WRAPPER = Role.LOCAL, Role.WRAPPER


def operands_of(instruction: ir.Instruction) -> Sequence[ir.Value]:
    """Every value and block that the instruction names, wherever its class keeps them."""
    operands = instruction.operands
    if instruction.opname in _WITH_MORE_OPERANDS:
        operands = [*operands, *_other_operands(instruction)]
    if bundled := getattr(instruction, "extra_operands", None):
        operands = [*operands, *bundled]
    for operand in operands:
        if ROLES[type(operand)] is WRAPPER:
            return [value for each in operands for value in _unwrapped(each)]
    return operands


def non_local_operands(instructions: Sequence[ir.Instruction]) -> Collection[ir.Value]:
    """The constants and globals among their `operands_of`, each object once."""
    operands = list(chain.from_iterable(map(attrgetter("operands"), instructions)))
    for each in instructions:
        if each.opname in _WITH_MORE_OPERANDS:
            operands += _other_operands(each)
        if isinstance(each, Call):
            operands += each.extra_operands
    others = [value for value in operands if ROLES[type(value)] is not LOCAL]
    distinct = dict(zip(map(id, others), others, strict=True)).values()
    inner = (value for each in distinct for value in _unwrapped(each))
    return [value for value in inner if ROLES[type(value)] is not LOCAL]


_WITH_MORE_OPERANDS = frozenset({"phi", "switch", "indirectbr", "invoke", "landingpad"})
_WRAPPERS = (ir.MetaDataArgument, InlineMetadata)


def _unwrapped(operand: ir.Value) -> Sequence[ir.Value]:
    if isinstance(operand, ir.MetaDataArgument):
        return [operand.wrapped_value]
    if isinstance(operand, InlineMetadata):
        return [value for each in operand.operands for value in _unwrapped(each)]
    return [operand]


def _other_operands(instruction: ir.Instruction) -> Sequence[ir.Value]:
    match instruction:
        case ir.PhiInstr():
            return [value for pair in instruction.incomings for value in pair]
        case ir.SwitchInstr():
            cases = (value for pair in instruction.cases for value in pair)
            return [instruction.default, *cases]
        case ir.IndirectBranch():
            return instruction.destinations
        case ir.InvokeInstr():
            return [instruction.normal_to, instruction.unwind_to]
        case ir.LandingPadInstr():
            return [clause.value for clause in instruction.clauses]
    return ()


def substitute_operands(instruction: ir.Instruction, substitute: Substitute) -> None:
    """Puts `substitute(value)` in the place of each of `operands_of(instruction)`.

    Every list is made anew, so a shallow copy of an instruction shares none afterwards.
    """
    operands = _substituted(instruction.operands, substitute)
    if isinstance(instruction, ir.CallInstr):
        if operands[0] is not instruction.operands[0]:
            _keep_signature(instruction)
        if isinstance(instruction, Call) and instruction.extra_operands:
            bundled = _substituted(instruction.extra_operands, substitute)
            instruction.extra_operands = bundled
    instruction.operands = operands
    if instruction.opname in WITH_FIELDS:
        _substitute_fields(instruction, substitute)
    forget_text(instruction)


WITH_FIELDS = _WITH_MORE_OPERANDS | {"getelementptr", "extractvalue", "insertvalue"}


def _substituted(operands: Sequence[ir.Value], new: Substitute) -> list[ir.Value]:
    return [
        _rewrapped(operand, new) if isinstance(operand, _WRAPPERS) else new(operand)
        for operand in operands
    ]


def _rewrapped(
    wrapper: ir.MetaDataArgument | InlineMetadata, new: Substitute
) -> ir.Value:
    """A new wrapper, since several instructions can share the old one."""
    if isinstance(wrapper, ir.MetaDataArgument):
        return ir.MetaDataArgument(new(wrapper.wrapped_value))
    wrapper = copy(wrapper)
    wrapper.operands = _substituted(wrapper.operands, new)
    return wrapper


def _keep_signature(call: ir.CallInstr) -> None:
    """llvmlite asks the callee for the call's type, and an opaque pointer has none."""
    signature = call_type(call)
    if not isinstance(call, Call):
        call.__class__ = Invoke if isinstance(call, ir.InvokeInstr) else Call
    vars(call)["_signature"] = signature


def _substitute_fields(instruction: ir.Instruction, new: Callable[[Any], Any]) -> None:
    match instruction:
        case ir.PhiInstr():
            instruction.incomings = [(new(v), new(b)) for v, b in instruction.incomings]
        case ir.SwitchInstr():
            instruction.default = new(instruction.default)
            instruction.cases = [(new(v), new(b)) for v, b in instruction.cases]
        case ir.IndirectBranch():
            instruction.destinations = list(map(new, instruction.destinations))
        case ir.InvokeInstr():
            instruction.normal_to = new(instruction.normal_to)
            instruction.unwind_to = new(instruction.unwind_to)
        case ir.LandingPadInstr():
            instruction.clauses = list(map(copy, instruction.clauses))
            for clause in instruction.clauses:
                clause.value = new(clause.value)
        case _:
            name_operands(instruction)


def forget_text(value: ir.Value) -> None:
    """Makes the next print show the value as it is now."""
    # llvmlite's own method raises and catches an exception when nothing is cached.
    if hasattr(value, CACHED_TEXT):
        delattr(value, CACHED_TEXT)


def forget_reference(value: ir.Value) -> None:
    """Makes the next print of a user show the value's present name or members."""
    forget_text(value)
    vars(value).pop(CACHED_REFERENCE, None)


def is_debug_use(user: ir.Instruction) -> bool:
    """Whether `user` only tells a debugger of its operands, and so keeps none alive."""
    if user.opname != "call":
        return user.opname.startswith("#dbg_")
    callee = user.operands[0]
    return isinstance(callee, ir.Function) and callee.name.startswith("llvm.dbg.")

"""Printing past llvmlite's caches, and past what its classes print wrongly or not at all.

llvmlite keeps the first text of each value and of its name, so an edit after a print
would not show.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from llvmlite import ir

from dialectgen.ir.core.instructions import ANNOTATED, GetElementPointer

CACHED_TEXT = "_StrCaching__cached_str"
CACHED_REFERENCE = "_StringReferenceCaching__cached_refstr"

_Value = TypeVar("_Value", bound=ir.Value)
_NAMED_OPERANDS = ir.GEPInstr, ir.ExtractValue, ir.InsertValue
_MISPRINTED = frozenset({*ANNOTATED, *_NAMED_OPERANDS, ir.CastInstr})


@contextmanager
def uncached(values: Iterable[object]) -> Iterator[None]:
    """Inside, the values and their parts print as they are now. Nothing stays cached."""
    everything = _with_parts(values)
    _forget(everything)
    try:
        yield
    finally:
        _forget(everything)


def _forget(values: list[object]) -> None:
    for value in values:
        if hasattr(value, CACHED_REFERENCE):
            delattr(value, CACHED_REFERENCE)
        if hasattr(value, CACHED_TEXT):
            delattr(value, CACHED_TEXT)


def _with_parts(values: Iterable[object]) -> list[object]:
    found, seen = list(values), set()
    for value in found:  # It grows meanwhile.
        if isinstance(value, ir.NamedValue) or id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, ir.MetaDataArgument):
            found.append(value.wrapped_value)
        elif isinstance(value, ir.Constant):
            if isinstance(value.constant, list | tuple):
                found += value.constant
            found += getattr(value, "operands", ())
    return found


def body_values(function: ir.Function) -> list[object]:
    """What the text of a function's body is made from."""
    values: list[object] = [*function.args, *function.blocks]
    operands: list[object] = []
    for block in function.blocks:
        values.extend(block.instructions)  # `+=` would copy the list, for a chain.
        for instruction in block.instructions:
            operands += instruction.operands
            if instruction.opname in ("phi", "call", "invoke", "landingpad"):
                operands += _other_operands(instruction)
    return values + list({id(each): each for each in operands}.values())


def _other_operands(instruction: ir.Instruction) -> Iterable[ir.Value]:
    if isinstance(instruction, ir.PhiInstr):
        return [value for value, _ in instruction.incomings]
    if isinstance(instruction, ir.LandingPadInstr):
        return [clause.value for clause in instruction.clauses]
    return getattr(instruction, "extra_operands", ())


def describe_blocks(function: ir.Function, buf: list[str]) -> None:
    for block in function.blocks:
        buf.append(f"{block._format_name()}:\n")
        buf += [
            f"  {(_mended(each) if type(each) in _MISPRINTED else each)._to_string()}\n"
            for each in block.instructions
        ]


def _mended(instruction: ir.Instruction) -> ir.Instruction:
    """The instruction, or a stand-in for it that prints all that it holds."""
    kind = type(instruction)
    if kind in ANNOTATED and instruction.metadata:
        return viewed_as(ANNOTATED[kind], instruction)
    if kind is ir.CastInstr and instruction.flags:
        instruction = viewed_as(kind, instruction)
        instruction.opname = " ".join([instruction.opname, *instruction.flags])
    # `replace_usage` leaves a tuple, and the old value in the fields that are printed.
    if kind in _NAMED_OPERANDS and isinstance(instruction.operands, tuple):
        instruction = viewed_as(kind, instruction)
        name_operands(instruction)
    if isinstance(instruction, ir.GEPInstr) and (
        instruction.flags or not instruction.indices
    ):
        return viewed_as(GetElementPointer, instruction)
    return instruction


def name_operands(instruction: ir.Instruction) -> None:
    """Copies `operands` to the fields in which some classes keep them a second time."""
    match instruction:
        case ir.GEPInstr():
            instruction.pointer, *instruction.indices = instruction.operands
        case ir.ExtractValue():
            (instruction.aggregate,) = instruction.operands
        case ir.InsertValue():
            instruction.aggregate, instruction.value = instruction.operands


def viewed_as(kind: type[_Value], value: ir.Value) -> _Value:
    """A shallow copy in another class."""
    view = object.__new__(kind)
    vars(view).update(vars(value))
    return view

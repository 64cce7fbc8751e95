"""Editing an instruction's operands, so that its text and the use lists stay right."""

from collections.abc import Sequence

from llvmlite import ir

from dialectgen.ir.edit.slots import (
    Substitute,
    operands_of,
    substitute_operands,
)
from dialectgen.ir.edit.uses import Uses, replace_in, uses_around

__all__ = [
    "exchange_operand",
    "map_operands",
    "operands_of",
    "set_argument",
    "set_bundled",
    "set_operands",
    "set_trailing_arguments",
]


def set_operands(instruction: ir.Instruction, operands: list[ir.Value]) -> None:
    uses = uses_around(instruction)
    if uses:
        uses.remove(instruction)
    instruction.operands = operands
    substitute_operands(instruction, lambda operand: operand)
    if uses:
        uses.add(instruction)


def set_argument(call: ir.CallInstr, index: int, value: ir.Value) -> None:
    operands = list(call.operands)
    operands[index + 1] = value
    set_operands(call, operands)


def set_bundled(call: ir.CallInstr, values: Sequence[ir.Value]) -> None:
    """Replaces the values of the call's operand bundles, in order."""
    uses = uses_around(call)
    if uses:
        uses.remove(call)
    vars(call)["extra_operands"] = list(values)
    if uses:
        uses.add(call)


def set_trailing_arguments(
    call: ir.CallInstr, start: int, values: Sequence[ir.Value]
) -> None:
    """Replaces the arguments from `start` on."""
    kept = call.arg_attributes.items()
    call.arg_attributes = {index: each for index, each in kept if index < start}
    set_operands(call, [*call.operands[: start + 1], *values])


def map_operands(instruction: ir.Instruction, substitute: Substitute) -> None:
    """Puts `substitute(value)` in the place of each of `operands_of(instruction)`."""
    uses = uses_around(instruction)
    if uses:
        uses.remove(instruction)
    try:
        substitute_operands(instruction, substitute)
    finally:
        if uses:
            uses.add(instruction)


def exchange_operand(
    user: ir.Instruction, old: ir.Value, new: ir.Value, uses: Uses
) -> None:
    """Makes `user`, which uses the very object `old`, use `new` instead."""
    replace_in(user, old, new)
    uses.exchange(user, old, new)

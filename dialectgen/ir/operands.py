"""Editing an instruction's operands."""

from collections.abc import Sequence

from llvmlite import ir


def set_argument(call: ir.CallInstr, index: int, value: ir.Value) -> None:
    operands = list(call.operands)
    operands[index + 1] = value
    call.operands = operands
    call._clear_string_cache()


def set_trailing_arguments(
    call: ir.CallInstr, start: int, values: Sequence[ir.Value]
) -> None:
    """Replaces the arguments from `start` on."""
    call.operands = [*call.operands[: start + 1], *values]
    call._clear_string_cache()

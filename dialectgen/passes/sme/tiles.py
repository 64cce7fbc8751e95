"""Questions about tile values, and the masks that go with them."""

from collections.abc import Callable
from typing import TypeGuard, TypeVar

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics, sme
from dialectgen.ir import TargetType
from dialectgen.ir.edit.blocks import instructions_in
from dialectgen.kernels.elements import I64, lanes
from dialectgen.rewrite import ConstInt, Splat
from dialectgen.runtime import Op
from dialectgen.runtime.ops.registry import PLAIN_CALLS, direct_callee, op_name

_Op = TypeVar("_Op", bound=Op)


def _test_for(kind: type[_Op]) -> Callable[[ir.Value], TypeGuard[_Op]]:
    """`isinstance`, which is slow for ops, with each answer that only the class decides kept."""
    answers: dict[type, bool] = {}

    def test(value: ir.Value) -> TypeGuard[_Op]:
        if (answer := answers.get(type(value))) is None:
            answer = isinstance(value, kind)
            if type(value) not in PLAIN_CALLS:
                answers[type(value)] = answer
        return answer

    return test


is_copy, is_zero = _test_for(sme.CopyTileOp), _test_for(sme.ZeroOp)
is_unspecified = _test_for(sme.GetTileOp)
is_update, takes_tile = _test_for(sme.TileUpdate), _test_for(sme.TileUse)


def is_tile(value: ir.Value) -> bool:
    # The first test is much the faster, and most values fail it.
    return isinstance(value.type, TargetType) and isinstance(value.type, sme.TileType)


def tiles_in(function: ir.Function) -> list[ir.Instruction]:
    return [
        each
        for each in instructions_in(function)
        if isinstance(each.type, TargetType) and isinstance(each.type, sme.TileType)
    ]


def element_of(value: ir.Value) -> ir.Type:
    """The element type of a tile or a vector."""
    assert isinstance(value.type, sme.TileType | ir.VectorType)
    return value.type.element


def is_all_lanes(mask: ir.Value) -> bool:
    match mask:
        case Splat(ConstInt(bit)):
            return bit != 0
    return False


def side(builder: ir.IRBuilder, element: ir.Type) -> ir.Value:
    """A tile's side as an i64, in streaming code, where LLVM knows most about `vscale`."""
    vscale = llvm_intrinsics.Builder(builder).vscale(I64)
    return builder.mul(vscale, I64(lanes(element)), name="side", flags=("nuw", "nsw"))


def label(instruction: ir.Instruction) -> str:
    """An op's or an intrinsic's name, or another instruction's opcode."""
    if isinstance(instruction, Op):
        return op_name(instruction)
    callee = direct_callee(instruction)
    is_intrinsic = callee is not None and callee.name.startswith("llvm.")
    return callee.name if callee and is_intrinsic else instruction.opname

"""Questions about tile values, and the masks that go with them."""

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics, sme
from dialectgen.ir import TargetType
from dialectgen.kernels.elements import I64, lanes
from dialectgen.rewrite import ConstInt, Splat
from dialectgen.runtime import Op
from dialectgen.runtime.ops.registry import direct_callee, op_name


def is_tile(value: ir.Value) -> bool:
    # The first test is much the faster, and most values fail it.
    return isinstance(value.type, TargetType) and isinstance(value.type, sme.TileType)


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

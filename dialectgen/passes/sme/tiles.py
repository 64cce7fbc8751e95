"""The shapes of tiles, and of the vectors and masks that go with them."""

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics, sme
from dialectgen.ir import BFloatType, ScalableVectorType, TargetType
from dialectgen.rewrite import ConstInt, Splat
from dialectgen.runtime import Op
from dialectgen.runtime.ops.registry import op_name

I1, I8, I16, I32, I64 = (ir.IntType(bits) for bits in (1, 8, 16, 32, 64))
F16, BF16, F32, F64 = ir.HalfType(), BFloatType(), ir.FloatType(), ir.DoubleType()

# The shortest streaming vector. Every length is `vscale` times this.
GRANULE_BYTES = 16

_FLOAT_BYTES: dict[ir.Type, int] = {F16: 2, BF16: 2, F32: 4, F64: 8}


def is_tile(value: ir.Value) -> bool:
    # The first test is much the faster, and most values fail it.
    return isinstance(value.type, TargetType) and isinstance(value.type, sme.TileType)


def element_of(value: ir.Value) -> ir.Type:
    """The element type of a tile or a vector."""
    assert isinstance(value.type, sme.TileType | ir.VectorType)
    return value.type.element


def byte_width(element: ir.Type) -> int:
    """An element's size, which is also how many of its tiles ZA holds."""
    return (
        element.width // 8 if isinstance(element, ir.IntType) else _FLOAT_BYTES[element]
    )


def lanes(element: ir.Type) -> int:
    """A tile's side at the shortest vector length. It divides the side at any other."""
    return GRANULE_BYTES // byte_width(element)


def vector_type(element: ir.Type) -> ScalableVectorType:
    return ScalableVectorType(element, lanes(element))


def mask_type(element: ir.Type) -> ScalableVectorType:
    return ScalableVectorType(I1, lanes(element))


def all_lanes(element: ir.Type) -> ir.Constant:
    return ir.Constant(mask_type(element), 1)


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
    """An op's name, or another instruction's opcode."""
    return op_name(instruction) if isinstance(instruction, Op) else instruction.opname

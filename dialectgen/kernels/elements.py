"""How element types fill vectors and tiles."""

from functools import cache

from llvmlite import ir

from dialectgen.dialects import matrix
from dialectgen.ir import BFloatType, ScalableVectorType

I1, I8, I16, I32, I64 = (ir.IntType(bits) for bits in (1, 8, 16, 32, 64))
F16, BF16, F32, F64 = ir.HalfType(), BFloatType(), ir.FloatType(), ir.DoubleType()

GRANULE_BYTES = 16  # A vector, or a tile's side, is `vscale` of these.
MAX_VSCALE = 16

_FLOAT_BITS: dict[ir.Type, int] = {F16: 16, BF16: 16, F32: 32, F64: 64}


def bits(element: ir.Type) -> int:
    return element.width if isinstance(element, ir.IntType) else _FLOAT_BITS[element]


def byte_width(element: ir.Type) -> int:
    """An element's size, which is also how many of its tiles ZA holds."""
    return bits(element) // 8


def lanes(element: ir.Type) -> int:
    """A tile's side at the shortest vector length. It divides the side at any other."""
    return GRANULE_BYTES // byte_width(element)


def sum_type(factor: ir.Type) -> ir.Type:
    """The type in which products of `factor` are summed."""
    if isinstance(factor, ir.IntType):
        return ir.IntType(4 * factor.width)
    return F64 if factor == F64 else F32


def ways(factor: ir.Type) -> int:
    """How many products of `factor` one outer product adds to each sum."""
    return bits(sum_type(factor)) // bits(factor)


def vector_type(vector: ir.Value) -> ir.VectorType:
    assert isinstance(vector.type, ir.VectorType)
    return vector.type


def lanes_like(vector: ir.Value, element: ir.Type) -> ir.VectorType:
    """A type with as many lanes as `vector` has, of another element."""
    old = vector_type(vector)
    kind = ScalableVectorType if isinstance(old, ScalableVectorType) else ir.VectorType
    return kind(element, old.count)


@cache
def row_type(element: ir.Type, tiles: int = 1) -> ScalableVectorType:
    """A 1-D vector as long as `tiles` tiles of `element` are wide."""
    return ScalableVectorType(element, tiles * lanes(element))


@cache
def group_type(element: ir.Type, count: int) -> ir.LiteralStructType:
    return ir.LiteralStructType([row_type(element)] * count)


@cache
def mask_type(element: ir.Type) -> ScalableVectorType:
    return ScalableVectorType(I1, lanes(element))


@cache
def all_lanes(element: ir.Type) -> ir.Constant:
    return ir.Constant(mask_type(element), 1)


def block_type(element: ir.Type, high: int = 1, wide: int = 1) -> matrix.Vector2DType:
    """A 2-D vector of `high` by `wide` tiles."""
    return matrix.Vector2DType(element, high * lanes(element), wide * lanes(element))


def tile_grid(vector: matrix.Vector2DType) -> tuple[int, int]:
    """How many tiles high and wide `vector` is."""
    side = lanes(vector.element)
    return vector.rows // side, vector.columns // side

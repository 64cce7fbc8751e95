"""How element types fill vectors and tiles."""

from llvmlite import ir

from dialectgen.dialects import matrix
from dialectgen.ir import BFloatType, ScalableVectorType

UNIT_BITS = 128  # A vector, or a tile's side, is `vscale` of these.
MAX_VSCALE = 16

_FLOAT_BITS = {ir.HalfType: 16, BFloatType: 16, ir.FloatType: 32, ir.DoubleType: 64}


def bits(element: ir.Type) -> int:
    if isinstance(element, ir.IntType):
        return element.width
    return next(n for kind, n in _FLOAT_BITS.items() if isinstance(element, kind))


def lanes(element: ir.Type) -> int:
    """The elements along a tile's side, for each unit of `vscale`."""
    return UNIT_BITS // bits(element)


def sum_type(factor: ir.Type) -> ir.Type:
    """The type in which products of `factor` are summed."""
    if isinstance(factor, ir.IntType):
        return ir.IntType(4 * factor.width)
    return ir.DoubleType() if bits(factor) == 64 else ir.FloatType()


def ways(factor: ir.Type) -> int:
    """How many products of `factor` one outer product adds to each sum."""
    return bits(sum_type(factor)) // bits(factor)


def row_type(element: ir.Type, tiles: int = 1) -> ScalableVectorType:
    """A 1-D vector as long as `tiles` tiles of `element` are wide."""
    return ScalableVectorType(element, tiles * lanes(element))


def block_type(element: ir.Type, high: int = 1, wide: int = 1) -> matrix.Vector2DType:
    """A 2-D vector of `high` by `wide` tiles."""
    return matrix.Vector2DType(element, high * lanes(element), wide * lanes(element))


def tile_grid(vector: matrix.Vector2DType) -> tuple[int, int]:
    """How many tiles high and wide `vector` is."""
    side = lanes(vector.element)
    return vector.rows // side, vector.columns // side

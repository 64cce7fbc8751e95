"""What the passes that convert 2-D vectors share."""

from collections.abc import Sequence

from llvmlite import ir

from dialectgen.dialects import matrix
from dialectgen.ir.analysis.target_types import has_target_type
from dialectgen.kernels.elements import F32, block_type

Parts = Sequence[ir.Value]

_VECTOR = block_type(F32).target_name


def has_vectors(module: ir.Module) -> bool:
    """Whether there is anything to convert. Finding out by converting is far slower."""
    return has_target_type(module, _VECTOR)


def vector_type(value: ir.Value) -> matrix.Vector2DType:
    assert isinstance(value.type, matrix.Vector2DType)
    return value.type

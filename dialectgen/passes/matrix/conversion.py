"""What the passes that convert 2-D vectors share."""

from collections.abc import Sequence

from llvmlite import ir

from dialectgen.dialects import matrix

Parts = Sequence[ir.Value]


def vector_type(value: ir.Value) -> matrix.Vector2DType:
    assert isinstance(value.type, matrix.Vector2DType)
    return value.type

"""What the lowerings all ask of a vector."""

from llvmlite import ir


def vector_type(vector: ir.Value) -> ir.VectorType:
    assert isinstance(vector.type, ir.VectorType)
    return vector.type

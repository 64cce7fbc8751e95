"""Taking fixed vectors apart and putting them together."""

from collections.abc import Sequence

from llvmlite import ir

from dialectgen.ir import Poison
from dialectgen.kernels.elements import vector_type
from dialectgen.passes.coopmatrix.wave import I32
from dialectgen.rewrite import Rewriter


def elements(rw: Rewriter, vector: ir.Value) -> list[ir.Value]:
    count = vector_type(vector).count
    return [rw.extract_element(vector, I32(index)) for index in range(count)]


def vector_of(rw: Rewriter, values: Sequence[ir.Value]) -> ir.Value:
    vector: ir.Value = Poison(ir.VectorType(values[0].type, len(values)))
    for index, value in enumerate(values):
        vector = rw.insert_element(vector, value, I32(index))
    return vector


def resize(rw: Rewriter, vector: ir.Value, count: int) -> ir.Value:
    """Drops elements from the end, or adds zeros."""
    present = vector_type(vector).count
    if count == present:
        return vector
    lanes = [min(index, present) for index in range(count)]
    return rw.shuffle_vector(vector, ir.Constant(vector.type, None), lanes)

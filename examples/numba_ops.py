"""A Numba function that uses the op `matrix.matmul`, checked against NumPy."""

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core.base import BaseContext
from numba.core.typing.templates import Signature
from numpy.typing import NDArray

from dialectgen.dialects import matrix
from dialectgen.target.numba import Typed, intrinsic, pipeline

Floats = NDArray[np.float32]
MATRIX = types.Array(types.float32, 2, "C")


@intrinsic
def matmul(
    typing_context: object, a: types.Type, b: types.Type, c: types.Type
) -> Typed:
    """`c = a @ b`, whose shapes the caller must have checked."""

    def build(
        context: BaseContext,
        builder: ir.IRBuilder,
        signature: Signature,
        values: tuple[ir.Value, ...],
    ) -> None:
        a, b, c = (
            context.make_array(MATRIX)(context, builder, each) for each in values
        )
        m, k = (builder.extract_value(a.shape, axis) for axis in (0, 1))
        n = builder.extract_value(b.shape, 1)
        matrix.Builder(builder).matmul(
            ir.FloatType(), m, n, k, a.data, k, b.data, n, c.data, n
        )

    return (types.void(a, b, c), build) if a == b == c == MATRIX else None


@njit(pipeline_class=pipeline())
def layer(x: Floats, weights: Floats) -> Floats:
    if x.shape[1] != weights.shape[0]:
        raise ValueError("the shapes do not fit")
    product = np.empty((x.shape[0], weights.shape[1]), np.float32)
    matmul(x, weights, product)
    return np.maximum(product, np.float32(0))


def main() -> None:
    random = np.random.default_rng(0)
    x = random.standard_normal((37, 50), np.float32)
    weights = random.standard_normal((50, 21), np.float32)
    np.testing.assert_allclose(layer(x, weights), np.maximum(x @ weights, 0), atol=1e-4)
    print("The layer matches NumPy.")


if __name__ == "__main__":
    main()

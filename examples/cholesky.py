"""A blocked Cholesky factorisation, in which `matrix.gemm` does nearly all the arithmetic.

NumPy factors each small diagonal block and inverts the result. The panel below it, and the
update `C -= L * Lᵀ` of all the rest, are one op each, with a transposed factor.
"""

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from dialectgen.dialects import matrix
from dialectgen.target import Program

SIZE, BLOCK = 150, 32
DOUBLE, I64, POINTER = ir.DoubleType(), ir.IntType(64), ir.PointerType()


def build() -> ir.Module:
    """Defines `multiply`, which sets `C = alpha * A * Bᵀ + beta * C`."""
    parameters = [*[I64] * 3, *[POINTER, I64] * 3, DOUBLE, DOUBLE]
    function = ir.Function(
        ir.Module(), ir.FunctionType(ir.VoidType(), parameters), "multiply"
    )
    m, n, k, a, a_stride, b, b_stride, c, c_stride, alpha, beta = function.args
    builder = ir.IRBuilder(function.append_basic_block())
    ops = matrix.Builder(builder)
    epilogue = ops.epilogue(DOUBLE)
    ops.gemm(
        DOUBLE, m, n, k, a, a_stride, b, b_stride, c, c_stride, alpha, beta, epilogue,
        transpose_b=True,
    )  # fmt: skip
    builder.ret_void()
    return function.module


def cholesky(program: Program, square: NDArray[np.float64]) -> NDArray[np.float64]:
    size, rest, lower = len(square), square.copy(), np.zeros_like(square)
    for start in range(0, size, BLOCK):
        end = min(start + BLOCK, size)
        lower[start:end, start:end] = np.linalg.cholesky(rest[start:end, start:end])
        below, wide = size - end, end - start
        if below:
            inverse = np.linalg.inv(lower[start:end, start:end])
            panel = np.empty((below, wide))
            factors = rest[end:, start:end], size, inverse, wide
            program.call("multiply", below, wide, wide, *factors, panel, wide, 1.0, 0.0)
            factors = panel, wide, panel, wide
            program.call(
                "multiply",
                below,
                below,
                wide,
                *factors,
                rest[end:, end:],
                size,
                -1.0,
                1.0,
            )
            lower[end:, start:end] = panel
    return lower


def main(target: str = "sme2") -> None:
    root = np.random.default_rng(0).standard_normal((SIZE, SIZE))
    square = root @ root.T + SIZE * np.eye(SIZE)
    with Program(build(), target=target) as program:
        lower = cholesky(program, square)
    np.testing.assert_allclose(lower, np.linalg.cholesky(square), atol=1e-10)
    print(f"The factor of a {SIZE} by {SIZE} matrix matches NumPy's.")


if __name__ == "__main__":
    main()

"""Builds a matmul with the generated classes, runs it as SME code, and checks it.

The `host` engine needs no Arm hardware and no emulator. One module serves every
streaming vector length; pass one in bits, such as 256, to try another.
"""

import sys

import numpy as np
from llvmlite import ir

from dialectgen.dialects import matrix
from dialectgen.target import Program


def build_module() -> ir.Module:
    """Defines `matmul_f32(m, n, k, a, b, c)`, as examples/matmul.ll does."""
    module = ir.Module()
    size, pointer = ir.IntType(64), ir.PointerType()
    signature = ir.FunctionType(ir.VoidType(), [size] * 3 + [pointer] * 3)
    function = ir.Function(module, signature, "matmul_f32")
    m, n, k, a, b, c = function.args
    builder = ir.IRBuilder(function.append_basic_block())
    matrix.Builder(builder).matmul(ir.FloatType(), m, n, k, a, k, b, n, c, n)
    builder.ret_void()
    return module


def main(svl: int = 512) -> None:
    m, n, k = 100, 75, 50
    random = np.random.default_rng(0)
    a = random.standard_normal((m, k), np.float32)
    b = random.standard_normal((k, n), np.float32)
    c = np.empty((m, n), np.float32)

    with Program(build_module(), engine="host") as program:
        program.call("matmul_f32", m, n, k, a, b, c, svl=svl)

    np.testing.assert_allclose(c, a @ b, atol=1e-4)
    print(f"{m}x{n}x{k} matmul on SME with {svl}-bit vectors: matches NumPy")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))

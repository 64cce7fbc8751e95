"""A rank-1 update, C += a * b^T on one tile: built, lowered to Arm SME, and run."""

import numpy as np
from llvmlite import ir

from dialectgen.dialects import sme
from dialectgen.ir import ScalableVectorType
from dialectgen.passes import LowerToSme
from dialectgen.rewrite import PassManager
from dialectgen.target import Program, compile_module

SIZE = 64
KEY_INSTRUCTIONS = ("smstart", "ld1w", "fmopa", "st1w", "smstop")


def build_ger() -> ir.Module:
    """`void ger(ptr a, ptr b, ptr c)`, on the first rows of A and B and a corner of C."""
    module = ir.Module("ger")
    signature = ir.FunctionType(ir.VoidType(), [ir.PointerType()] * 3)
    function = ir.Function(module, signature, "ger")
    a, b, c = function.args
    builder = ir.IRBuilder(function.append_basic_block("entry"))
    tiles = sme.Builder(builder)

    f32, stride = ir.FloatType(), ir.IntType(64)(SIZE)
    lhs = builder.load(a, typ=ScalableVectorType(f32, 4), align=4)
    rhs = builder.load(b, typ=ScalableVectorType(f32, 4), align=4)
    tile = tiles.tile_load(sme.TileType(f32), c, stride)
    tiles.tile_store(tiles.outerproduct(tile, lhs, rhs), c, stride)
    builder.ret_void()
    return module


def main() -> None:
    module = build_ger()
    PassManager([LowerToSme()]).run(module)

    assembly = compile_module(module, target="sme", emit="asm").splitlines()
    for mnemonic in KEY_INSTRUCTIONS:
        print(next(" ".join(line.split()) for line in assembly if mnemonic in line))

    a, b = np.ones((2, SIZE, SIZE), np.float32)
    c = np.zeros((SIZE, SIZE), np.float32)
    with Program(module) as program:
        program.call("ger", a, b, c)
    print(f"C[0][0] = {c[0, 0]:g}")


if __name__ == "__main__":
    main()

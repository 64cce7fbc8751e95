"""Counts the gfx1100 instructions that cooperative matrix code compiles to.

These are static counts, with waits and the return; a dual-issue pair counts once.
Nothing is run. It exits 1 if the example's transpose takes more than 60.
"""

import re
import sys
from pathlib import Path

from llvmlite import ir

from dialectgen.dialects import amdgcn
from dialectgen.dialects import lgc_cooperative_matrix as coop
from dialectgen.ir import Poison
from dialectgen.passes.coopmatrix import LowerCoopMatrix
from dialectgen.runtime import read_module
from dialectgen.target import compile_module

EXAMPLES = Path(__file__).parents[1] / "examples"
I32 = ir.IntType(32)
WORDS = ir.VectorType(I32, 8)
MOST_FOR_TRANSPOSE = 60


def assembly(module: ir.Module, wave: int) -> str:
    return compile_module(module, target="gfx1100", emit="asm", wave=wave)


def count(text: str) -> int:
    return len(re.findall(r"^\t[a-z]", text, re.MULTILINE))


def innermost_loop(text: str) -> str:
    """The block that branches to itself."""
    loop = r"^(\.LBB\w+):(?:.*\n(?!\.LBB))*?\ts_cbranch\w+ \1$"
    found = re.search(loop, text, re.MULTILINE)
    assert found
    return found[0]


def start(type_: ir.Type) -> tuple[ir.IRBuilder, ir.Value]:
    function = ir.Function(ir.Module(), ir.FunctionType(type_, [type_]), "transpose")
    return ir.IRBuilder(function.append_basic_block()), function.args[0]


def transpose(
    type_: ir.Type, element: coop.ElementType, layout: coop.Layout
) -> ir.Module:
    builder, matrix = start(type_)
    builder.ret(coop.Builder(builder).transpose(matrix, element, layout))
    return builder.module


def transpose_with_selects(wave: int) -> ir.Module:
    """The peer: the same butterfly over halves, with shifts, masks and selects."""
    builder, matrix = start(WORDS)
    gpu = amdgcn.Builder(builder)
    lane: ir.Value = gpu.mbcnt_lo(I32(-1), I32(0))
    if wave == 64:
        lane = gpu.mbcnt_hi(I32(-1), lane)

    def stage(words: list[ir.Value], flip: int) -> list[ir.Value]:
        is_set = builder.icmp_unsigned("!=", builder.and_(lane, I32(flip)), I32(0))
        results: list[ir.Value] = []
        for index, word in enumerate(words):
            source = words[index ^ flip // 2]
            other = gpu.update_dpp(Poison(I32), source, 0x160 + flip, 15, 15, True)
            choices: tuple[ir.Value, ir.Value]
            if flip == 1:
                high, low = (
                    builder.and_(word, I32(-0x10000)),
                    builder.and_(word, I32(0xFFFF)),
                )
                choices = (
                    builder.or_(high, builder.lshr(other, I32(16))),
                    builder.or_(low, builder.shl(other, I32(16))),
                )
            else:
                choices = (word, other) if index & flip // 2 else (other, word)
            results.append(builder.select(is_set, *choices))
        return results

    words: list[ir.Value] = [builder.extract_element(matrix, I32(n)) for n in range(8)]
    for flip in (1, 2, 4, 8):
        words = stage(words, flip)
    for index, word in enumerate(words):
        matrix = builder.insert_element(matrix, word, I32(index))
    builder.ret(matrix)
    return builder.module


def report(name: str, wave: int, ours: int, peer: str = "", theirs: int = 0) -> None:
    beside = f"  {theirs:4} {peer}: {ours / theirs:.2f}x" if peer else ""
    print(f"{name:34} wave{wave} {ours:4}{beside}")


def main() -> int:
    examples = {}
    for wave in (32, 64):
        examples[wave] = count(assembly(read_module(EXAMPLES / "transpose.ll"), wave))
        peer = count(assembly(transpose_with_selects(wave), wave))
        report("transpose, 16-bit factor", wave, examples[wave], "with selects", peer)
        factor = transpose(
            ir.VectorType(I32, 4), coop.ElementType.Int8, coop.Layout.Factor
        )
        report("transpose, 8-bit factor", wave, count(assembly(factor, wave)))
        sums = transpose(WORDS, coop.ElementType.Int32, coop.Layout.Accumulator)
        report("transpose, accumulator", wave, count(assembly(sums, wave)))
        plain = read_module(EXAMPLES / "gemm.ll")
        LowerCoopMatrix(wave=wave).run(plain)
        ours, theirs = (
            count(innermost_loop(assembly(module, wave)))
            for module in (read_module(EXAMPLES / "gemm.ll"), plain)
        )
        report("GEMM inner loop, 4 WMMAs", wave, ours, "without combines", theirs)
    return examples[32] > MOST_FOR_TRANSPOSE


if __name__ == "__main__":
    sys.exit(main())

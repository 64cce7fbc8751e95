"""Counts the instructions that layers execute under QEMU, beside KleidiAI's recorded counts.

A count runs from the kernel's entry to its return, with weights that were packed beforehand.
It is not a count of cycles. Vectors have 512 bits, and every result is checked against NumPy.
It exits 1 unless each count is below KleidiAI's.
"""

import sys
from functools import cache
from pathlib import Path

import numpy as np

from dialectgen.target import InstructionCount, Program

sys.path.insert(0, str(Path(__file__).parents[1]))

from oracles import layer_cases as cases
from oracles.layer_cases import CONV_F32, LINEAR_F32, Layer, Window

TARGETS = ("sme", "sme2")
Shape = tuple[int, int, int] | Window
OTHERS: list[tuple[Layer, Shape]] = [
    (LINEAR_F32, (2, 300, 200)),
    (LINEAR_F32, (100, 75, 50)),
    (LINEAR_F32, (196, 24, 144)),
    (Layer("gemm", "f32", transposed="b", scales=(-1, 1)), (128, 128, 128)),
    (Layer("gemm", "f32", ("apply",), scales=(1, 0)), (128, 128, 128)),
    (CONV_F32, Window((14, 14), 64, 64, (3, 3))),
    (CONV_F32, Window((7, 7), 128, 128, (3, 3))),
    (CONV_F32, Window((56, 56), 16, 16, (3, 3))),
    (CONV_F32, Window((28, 28), 64, 32, (1, 1))),
    (CONV_F32, Window((20, 20), 24, 40, (5, 5))),
    (CONV_F32, Window((32, 32), 3, 32, (3, 3))),
    (CONV_F32, Window((28, 28), 32, 64, (3, 3), (2, 2))),
]


@cache
def program(layer: Layer, target: str) -> Program:
    return Program(cases.layer_module(layer), engine="qemu", target=target)


def count(layer: Layer, target: str, shape: Shape) -> InstructionCount:
    compiled = program(layer, target)
    call = cases.prepare(compiled, layer, shape, np.random.default_rng(0))
    counted = compiled.count("layer", *call.arguments)
    call.check(f"{layer} at {shape} on {target}")
    return counted


def name(layer: Layer, shape: Shape) -> str:
    if not isinstance(shape, Window):
        return f"{layer!s:.36} {'x'.join(map(str, shape))}"
    (h, w), (kh, kw), stride = shape.image, shape.taps, shape.strides[0]
    return f"conv2d {kh}x{kw}/{stride} of {h}x{w}x{shape.channels} into {shape.filters}"


def cell(counted: InstructionCount) -> str:
    multiplies = ("mopa", "dot", "fmla")
    each = sum(
        n for word, n in counted.by_mnemonic.items() if word.endswith(multiplies)
    )
    return f"{counted.total:9,} ({counted.total / each:5.2f})"


def main() -> int:
    print("For sme and then sme2: ours (for each multiply), KleidiAI's, the ratio.")
    worst = 0.0
    for layer, shape, *recorded in cases.KLEIDIAI:
        cells = []
        for target, theirs in zip(TARGETS, recorded, strict=True):
            ours = count(layer, target, shape)
            cells.append(f"{cell(ours)} {theirs:8,} {ours.total / theirs:.2f}")
            worst = max(worst, ours.total / theirs)
        print(f"{name(layer, shape):50}", *cells, flush=True)
    for layer, shape in OTHERS:
        cells = [f"{cell(count(layer, target, shape)):31}" for target in TARGETS]
        print(f"{name(layer, shape):50}", *cells, flush=True)
    return worst >= 1


if __name__ == "__main__":
    sys.exit(main())

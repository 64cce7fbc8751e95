"""A quantised network of two layers, each of which is one fused op.

The first has 8-bit weights, and requantises its sums to bytes, with a ReLU in the bounds.
The second has 4-bit weights, and scales its sums to floats.
"""

import numpy as np
from llvmlite import ir

from dialectgen.dialects import matrix
from dialectgen.target import Program

BATCH, INPUTS, HIDDEN, CLASSES = 19, 200, 96, 10
INPUT_ZERO, HIDDEN_ZERO = -7, -100  # The bytes that stand for 0.0.

I8, I32, I64, POINTER = ir.IntType(8), ir.IntType(32), ir.IntType(64), ir.PointerType()
WHOLE, NIBBLES = matrix.WeightFormat.Whole, matrix.WeightFormat.Nibbles


def define(
    module: ir.Module, name: str, returns: ir.Type, *takes: ir.Type
) -> ir.IRBuilder:
    function = ir.Function(module, ir.FunctionType(returns, takes), name)
    return ir.IRBuilder(function.append_basic_block())


def define_packing(
    module: ir.Module, layer: str, n: int, k: int, zero: int, form: matrix.WeightFormat
) -> None:
    builder = define(module, f"size_{layer}", I64)
    builder.ret(matrix.Builder(builder).weights_size(I8, I64(n), I64(k), format=form))
    builder = define(module, f"pack_{layer}", ir.VoidType(), *[POINTER] * 3)
    weights, bias, packed = builder.function.args
    matrix.Builder(builder).weights_pack(
        I8, I64(n), I64(k), weights, I64(n), bias, I32(zero), packed, format=form
    )
    builder.ret_void()


def build() -> ir.Module:
    module = ir.Module()
    define_packing(module, "first", HIDDEN, INPUTS, INPUT_ZERO, WHOLE)
    define_packing(module, "second", CLASSES, HIDDEN, HIDDEN_ZERO, NIBBLES)
    builder = define(module, "infer", ir.VoidType(), I64, *[POINTER] * 7)
    rows, x, first, first_scales, hidden, second, second_scales, y = (
        builder.function.args
    )
    ops, (inputs, wide, classes) = (
        matrix.Builder(builder),
        map(I64, (INPUTS, HIDDEN, CLASSES)),
    )

    zero = I32(HIDDEN_ZERO)
    to_bytes = ops.epilogue_requantize(
        ops.epilogue(I32), first_scales, zero, zero, I32(127)
    )
    ops.linear(I8, rows, wide, inputs, x, inputs, first, hidden, wide, to_bytes)

    to_floats = ops.epilogue_convert(ops.epilogue(I32), ir.FloatType())
    scaled = ops.epilogue_multiply(to_floats, second_scales)
    ops.linear(
        I8,
        rows,
        classes,
        wide,
        hidden,
        wide,
        second,
        y,
        classes,
        scaled,
        format=NIBBLES,
    )
    builder.ret_void()
    return module


def main(target: str = "sme2") -> None:
    rng = np.random.default_rng(0)
    x = rng.integers(-128, 128, (BATCH, INPUTS), np.int8)
    weights = (
        rng.integers(-127, 128, (INPUTS, HIDDEN), np.int8),
        rng.integers(-8, 8, (HIDDEN, CLASSES), np.int8),
    )
    biases = [rng.integers(-999, 999, n, np.int32) for n in (HIDDEN, CLASSES)]
    scales = [rng.uniform(5e-4, 2e-3, n).astype(np.float32) for n in (HIDDEN, CLASSES)]
    hidden, y = (
        np.empty((BATCH, HIDDEN), np.int8),
        np.empty((BATCH, CLASSES), np.float32),
    )

    with Program(build(), target=target) as program:
        packed = []
        for layer, own, bias in zip(("first", "second"), weights, biases, strict=True):
            size = program.call(f"size_{layer}")
            assert isinstance(size, int)
            packed.append(np.empty(size // 4, np.int32))
            program.call(f"pack_{layer}", own, bias, packed[-1])
        program.call(
            "infer", BATCH, x, packed[0], scales[0], hidden, packed[1], scales[1], y
        )

    sums = (x.astype(np.int32) - INPUT_ZERO) @ weights[0] + biases[0]
    steps = np.clip(np.rint(sums.astype(np.float32) * scales[0]), 0, 127 - HIDDEN_ZERO)
    scores = (steps.astype(np.int32) @ weights[1] + biases[1]).astype(
        np.float32
    ) * scales[1]
    np.testing.assert_array_equal(y, scores)
    print(f"Classes {y.argmax(axis=1).tolist()}: every score matches NumPy's.")


if __name__ == "__main__":
    main()

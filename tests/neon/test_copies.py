"""NEON transposes and fills, and a whole program, run in QEMU."""

import itertools
import subprocess

import ml_dtypes
import numpy as np
import pytest
from llvmlite import ir

from dialectgen.dialects import matrix
from dialectgen.ir import BFloatType
from dialectgen.target import Program
from oracles.matmul_cases import I64, PTR, Strided
from tests.support.commands import dialectgen
from tests.support.tools import qemu

ELEMENTS = {
    "i8": (ir.IntType(8), np.int8),
    "bf16": (BFloatType(), ml_dtypes.bfloat16),
    "f16": (ir.HalfType(), np.float16),
    "f32": (ir.FloatType(), np.float32),
    "i64": (I64, np.int64),
}
SIZES = (0, 1, 3, 4, 7, 8, 9, 65, 83)


@pytest.fixture(scope="module")
def program():
    qemu()
    module = ir.Module()
    for name, (element, _) in ELEMENTS.items():
        for op, types in (
            ("transpose", [PTR, I64, I64, I64, PTR, I64]),
            ("fill", [element, PTR, I64, I64, I64]),
        ):
            signature = ir.FunctionType(ir.VoidType(), types)
            function = ir.Function(module, signature, f"{op}_{name}")
            builder = ir.IRBuilder(function.append_basic_block())
            if op == "fill":
                matrix.Builder(builder).fill(*function.args)
            else:
                matrix.Builder(builder).transpose(element, *function.args)
            builder.ret_void()
    with Program(module, engine="qemu", target="neon") as compiled:
        yield compiled


@pytest.mark.parametrize("name", ELEMENTS)
def test_transpose_and_fill(program, name):
    rng, dtype = np.random.default_rng(7), ELEMENTS[name][1]
    guards = itertools.cycle(["after", "before"])
    for size, guard in zip(itertools.product(SIZES, SIZES), guards, strict=False):
        source = Strided(rng, dtype, *size, rng.choice([0, 2]))
        target = Strided(rng, dtype, *size[::-1], rng.choice([0, 1]))
        source.memory.flags.writeable = False
        arguments = (*source.arguments, *size, *target.arguments)
        program.call(f"transpose_{name}", *arguments, guard=guard)
        assert np.array_equal(target.values, source.values.T), size
        program.call(f"fill_{name}", 5, *target.arguments, *size[::-1], guard=guard)
        assert (target.values == 5).all(), size
        assert target.has_clean_gaps(), size


def test_sizes_and_strides_may_be_negative(program):
    for size in itertools.product((-(2**63), -1, 2**62), repeat=2):
        if min(size) < 0:
            program.call("transpose_f32", None, 9, *size, None, 9, timeout=10)
            program.call("fill_f32", 1, None, 9, *size, timeout=10)
    source = np.arange(54, dtype="f").reshape(6, 9)[::-1]
    target = np.zeros((9, 6), "f")[::-1]
    program.call("transpose_f32", source, -9, 6, 9, target, -6)
    assert np.array_equal(target, source.T)


def test_an_executable_runs_on_old_and_new_cpus(tmp_path):
    text = """
        declare void @matrix.fill.i32(i32, ptr, i64, i64, i64)
        declare void @matrix.transpose.i8(i8, ptr, i64, i64, i64, ptr, i64)
        declare void @matrix.matmul.i8(i8, i64, i64, i64, ptr, i64, ptr, i64, ptr, i64, i1, i32)
        declare void @matrix.print.i32(i32, ptr, i64, i64, i64)
        @a = constant [6 x i8] [i8 1, i8 2, i8 3, i8 -4, i8 5, i8 6]
        define i32 @main() {
          %t = alloca [6 x i8]
          %c = alloca [4 x i32]
          call void @matrix.fill.i32(i32 100, ptr %c, i64 2, i64 2, i64 2)
          call void @matrix.transpose.i8(i8 poison, ptr @a, i64 3, i64 2, i64 3, ptr %t, i64 2)
          call void @matrix.matmul.i8(i8 poison, i64 2, i64 2, i64 3, ptr @a, i64 3,
                                      ptr %t, i64 2, ptr %c, i64 2, i1 true, i32 0)
          call void @matrix.print.i32(i32 poison, ptr %c, i64 2, i64 2, i64 2)
          ret i32 0
        }"""
    path = tmp_path / "program"
    options = ["--target", "neon", "--emit", "exe", "-o", path]
    assert dialectgen("compile", "-", *options, stdin=text).exit_code == 0
    for cpu in ("neoverse-n1", "cortex-a53"):
        printed = subprocess.check_output([qemu(), "-cpu", cpu, path], text=True)
        assert printed == "114 124\n124 177\n"

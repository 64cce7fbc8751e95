"""2-D vectors, transpose, fill and print, run and compared with NumPy."""

import itertools

import ml_dtypes
import numpy as np
import pytest
from llvmlite import ir

from dialectgen.dialects import matrix
from dialectgen.ir import BFloatType, Poison, ScalableVectorType
from dialectgen.rewrite import Rewriter
from dialectgen.target import Program
from oracles.matmul_cases import I64, KINDS, PTR, Strided, edge_sizes, random_array
from tests.support.tools import qemu

F32, F64, I8 = ir.FloatType(), ir.DoubleType(), ir.IntType(8)
ELEMENTS = {
    "i8": (I8, np.int8),
    "bf16": (BFloatType(), ml_dtypes.bfloat16),
    "f32": (F32, np.float32),
    "i64": (I64, np.int64),
}
LENGTHS = {"host": (256,), "qemu": (128, 512, 2048)}
EVERYTHING = I64(1 << 40)


def define(module, name, *parameters):
    """A function that only returns, with builders before its `ret`."""
    function = ir.Function(module, ir.FunctionType(ir.VoidType(), parameters), name)
    rw = Rewriter(function.append_basic_block())
    rw.position_before(rw.ret_void())
    return rw, matrix.Builder(rw), function.args


def test_transpose_and_fill(engine, rng):
    module = ir.Module()
    for name, (element, _) in ELEMENTS.items():
        _, build, args = define(
            module, f"transpose_{name}", PTR, I64, I64, I64, PTR, I64
        )
        build.transpose(element, *args)
        _, build, args = define(module, f"fill_{name}", element, PTR, I64, I64, I64)
        build.fill(*args)
    with Program(module, engine=engine, target="sme") as program:
        for svl, (name, (_, dtype)) in itertools.product(
            LENGTHS[engine], ELEMENTS.items()
        ):
            sizes = edge_sizes(svl // 8 // np.dtype(dtype).itemsize, (1, 2))
            for size in zip(sizes, np.roll(sizes, 3).tolist(), strict=True):
                source, target = (
                    Strided(rng, dtype, *size, 2),
                    Strided(rng, dtype, *size[::-1], 1),
                )
                program.call(
                    f"transpose_{name}",
                    *source.arguments,
                    *size,
                    *target.arguments,
                    svl=svl,
                )
                assert np.array_equal(target.values, source.values.T)
                assert target.has_clean_gaps()
                program.call(f"fill_{name}", 3, *source.arguments, *size, svl=svl)
                assert (source.values == 3).all()
                assert source.has_clean_gaps()


@pytest.mark.parametrize(
    ("element", "dtype", "high", "wide"), [(F32, "f", 1, 3), (F64, "d", 2, 2)]
)
def test_masked_reads_pad_and_masked_writes_keep(
    engine, rng, element, dtype, high, wide
):
    lanes = 16 // np.dtype(dtype).itemsize
    vector = matrix.Vector2DType(element, high * lanes, wide * lanes)
    module = ir.Module()
    _, build, (*read, out, stride) = define(
        module, "pad", PTR, I64, I64, I64, element, PTR, I64
    )
    build.write(build.read(vector, *read), out, stride, EVERYTHING, EVERYTHING)
    _, build, (value, *written) = define(module, "corner", element, PTR, I64, I64, I64)
    build.write(build.splat(vector, value), *written)
    with Program(module, engine=engine, target="sme") as program:
        for svl in LENGTHS[engine]:
            side = lanes * svl // 128
            shape = (high * side, wide * side)
            counts = [[-(2**63), -1, *edge_sizes(side, (1, n))] for n in (high, wide)]
            for rows, columns in itertools.product(*counts):
                r, c = np.clip((rows, columns), 0, shape).tolist()
                corner, whole = (
                    Strided(rng, dtype, r, c, 1),
                    Strided(rng, dtype, *shape),
                )
                expected = np.full(shape, 2.5)
                expected[:r, :c] = corner.values
                masked = (*corner.arguments, rows, columns)
                program.call("pad", *masked, 2.5, *whole.arguments, svl=svl)
                assert np.array_equal(whole.values, expected)
                program.call("corner", -0.0, *masked, svl=svl)
                assert np.signbit(corner.values).all()
                assert not corner.values.any()
                assert corner.has_clean_gaps()


def test_outer_products_through_a_loop_a_select_and_a_transpose(engine, rng):
    """Six tiles and their transposes, which is more than ZA holds."""
    vector = matrix.Vector2DType(F32, 8, 12)
    module = ir.Module()
    rw, build, (x, m, y, n, times, out) = define(
        module, "f", PTR, I64, PTR, I64, I64, PTR
    )
    lhs = build.read_row(ScalableVectorType(F32, 8), x, m)
    rhs = build.read_row(ScalableVectorType(F32, 12), y, n)
    with rw.for_range(0, times, carried=[build.splat(vector, F32(1))]) as loop:
        loop.carry(build.outer_product(loop.carried[0], lhs, rhs))
    chosen = rw.select(
        rw.icmp_signed(">", times, I64(0)), loop.results[0], Poison(vector)
    )
    turned = build.outer_product(build.transposed(chosen), rhs, lhs)
    build.write(turned, out, m, n, m)
    with Program(module, engine=engine, target="sme2") as program:
        for svl in LENGTHS[engine]:
            m, n = svl // 16 - 1, svl // 16 + 1
            x, y, out = (random_array(rng, "f", shape) for shape in (m, n, (n, m)))
            program.call("f", x, m, y, n, 3, out, svl=svl)
            assert np.allclose(out, 1 + 4 * np.outer(y, x), atol=1e-5)


def test_a_row_can_be_used_as_a_whole(engine, rng):
    target = "sme" if engine == "host" else "sme2"
    module = ir.Module()
    rw, build, (source, count, out) = define(module, "f", PTR, I64, PTR)
    rw.store(build.read_row(ScalableVectorType(F32, 32), source, count), out, align=4)
    with Program(module, engine=engine, target=target) as program:
        for count in (-5, 0, 1, 31, 32, 33, 64, 99):
            source, out = (
                random_array(rng, "f", np.clip(count, 0, 64)),
                np.ones(64, "f"),
            )
            program.call("f", source, count, out, svl=256)
            assert np.array_equal(out, np.pad(source, (0, 64 - source.size)))


@pytest.mark.parametrize("target", ["sme", "sme2"])
def test_pack_lays_out_groups_of_columns_and_stays_within_whole_tiles(rng, target):
    qemu()
    module, kinds = ir.Module(), [KINDS["f64"], KINDS["i8"]]
    for kind in kinds:
        _, build, args = define(module, kind.name, PTR, I64, I64, I64, PTR)
        build.pack(kind.factor, *args)
    with Program(module, engine="qemu", target=target) as program:
        for kind in kinds:
            side, ways = kind.side(256), kind.ways
            for rows, columns in itertools.product(
                (1, side), edge_sizes(side * ways, (1, 3, 4))
            ):
                band, steps = (
                    Strided(rng, kind.a, rows, columns, 1),
                    -(-columns // ways),
                )
                packed = np.ones((-(-steps // side) * side, side, ways), kind.a)
                program.call(kind.name, *band.arguments, rows, columns, packed, svl=256)
                padded = np.pad(band.values, ((0, 0), (0, steps * ways - columns)))
                expected = padded.reshape(rows, steps, ways).transpose(1, 0, 2)
                assert np.array_equal(packed[:steps, :rows], expected)


def test_print(engine, capsys):
    module = ir.Module()
    for name, element in (("floats", F32), ("bytes", I8), ("doubles", F64)):
        _, build, args = define(module, name, PTR, I64, I64, I64)
        build.print(element, *args)
    with Program(module, engine=engine) as program:
        program.call("floats", np.array([1, -2.5, 9, np.inf, 0.1], "f"), 3, 2, 2)
        program.call("bytes", np.array([-128, 127], "b"), 2, 1, 2)
        program.call("doubles", np.array([0.1]), 1, 1, 1)
        program.call("doubles", None, 1, 0, 1)
    assert capsys.readouterr().out == (
        "1 -2.5\ninf 0.100000001\n-128 127\n0.10000000000000001\n"
    )

"""Mistakes and odd forms that a user of the layers may bring."""

import ml_dtypes
import numpy as np
import pytest
from llvmlite import ir

from dialectgen.diagnostics import DiagnosticError
from dialectgen.dialects import matrix
from dialectgen.ir import BFloatType
from dialectgen.rewrite import PassManager
from dialectgen.runtime import OperandError, parse_module
from dialectgen.target import Program, compile_module
from tests.support.commands import dialectgen
from tests.support.tools import ROOT, qemu

I8, I32, I64, PTR = ir.IntType(8), ir.IntType(32), ir.IntType(64), ir.PointerType()
F32, F64, NIBBLES = ir.FloatType(), ir.DoubleType(), matrix.WeightFormat.Nibbles


def define(module, name):
    """Its builder, a builder of ops, and three pointers."""
    function = ir.Function(module, ir.FunctionType(ir.VoidType(), [PTR] * 3), name)
    builder = ir.IRBuilder(function.append_basic_block())
    builder.position_before(builder.ret_void())
    return builder, matrix.Builder(builder), function.args


def lower(module, pipeline="lower-to-neon"):
    """As text, so that diagnostics have places."""
    return PassManager(pipeline, verify=False).run(parse_module(str(module)))


def pack(ops, packed, **options):
    ops.weights_pack(
        I8, I64(4), I64(8), packed, I64(4), PTR(None), I32(0), packed, **options
    )


def multiply(ops, packed, a, factor=I8, k=8, **options):
    start = ops.epilogue(I32 if factor == I8 else factor)
    sizes = I64(1), I64(4), I64(k)
    ops.linear(factor, *sizes, a, I64(k), packed, a, I64(4), start, **options)


@pytest.mark.parametrize("pipeline", ["lower-to-sme", "lower-to-neon"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": NIBBLES}, "has format Nibbles, but .* with format Whole"),
        ({"k": 9}, "has k = 9, but .* with k = 8"),
        ({"factor": F32}, "has factor float, but .* with factor i8"),
        ({"signedness": matrix.Signedness.Unsigned}, "has unsigned weights"),
    ],
)
def test_weights_that_were_just_packed_otherwise(pipeline, options, message):
    builder, ops, (packed, a, _) = define(ir.Module(), "f")
    pack(ops, packed)
    multiply(ops, packed, a, **options)
    with pytest.raises(DiagnosticError, match=message) as raised:
        lower(builder.module, pipeline)
    assert raised.value.diagnostics[0].span is not None


def test_weights_that_may_have_been_packed_elsewhere_get_warnings():
    module = ir.Module()
    builder, ops, (size, _, _) = define(module, "size")
    builder.store(ops.weights_size(I8, I64(4), I64(8), format=NIBBLES), size)
    builder, ops, (packed, a, _) = define(module, "f")
    pack(ops, packed)
    builder.call(ir.Function(module, ir.FunctionType(ir.VoidType(), []), "repack"), [])
    multiply(ops, packed, a, format=NIBBLES)
    product, size = (each.message for each in lower(module))
    assert "the module packs weights with format Whole" in product
    assert "asks for a size with format Nibbles" in size


def test_the_left_factor_may_have_either_sign():
    builder, ops, (packed, a, _) = define(ir.Module(), "f")
    pack(ops, packed)
    multiply(ops, packed, a, signedness=matrix.Signedness.UnsignedSigned)
    assert lower(builder.module) == []


def test_floats_have_no_signedness():
    _, ops, (packed, a, _) = define(ir.Module(), "f")
    with pytest.raises(OperandError, match="Signed, unless factor is an integer"):
        multiply(ops, packed, a, F32, signedness=matrix.Signedness.Unsigned)


def test_a_copy_of_the_dialect_without_layers_hides_none(tmp_path):
    defs, output = tmp_path / "mine.td", tmp_path / "linear.s"
    defs.write_text('include "matrix.td"\ndef LinearOp;')
    source = ROOT / "examples/linear.ll"
    done = dialectgen(
        "compile", source, "--defs", defs, "--target", "neon", "-o", output
    )
    assert (done.exit_code, done.stderr) == (0, "")
    assert "fmla" in output.read_text()


def test_an_epilogue_must_start_at_the_sums():
    _, ops, (packed, a, _) = define(ir.Module(), "f")
    with pytest.raises(OperandError, match="from the type of the sums of factor"):
        ops.linear(I8, *[I64(1)] * 3, a, I64(1), packed, a, I64(1), ops.epilogue(F32))


def square(module, factor, finish):
    """`f` multiplies two matrices of 2 by 2."""
    _, ops, (a, b, c) = define(module, "f")
    two, epilogue = I64(2), finish(ops, ops.epilogue(factor))
    ops.gemm(factor, *[two] * 3, a, two, b, two, c, two, factor(1), factor(0), epilogue)
    return module


@pytest.mark.parametrize(
    ("element", "dtype"), [(ir.HalfType(), "f2"), (BFloatType(), ml_dtypes.bfloat16)]
)
def test_conversions_that_this_cpu_may_need_routines_for(element, dtype):
    module = square(ir.Module(), F64, lambda ops, e: ops.epilogue_convert(e, element))
    a, c = np.array([[1.5, 2], [3, -4]]), np.zeros((2, 2), dtype)
    with Program(module, target="host") as program:
        program.call("f", a, a, c)
    assert (c == a @ a).all()


def test_constant_sizes_read_the_vector_length_while_streaming():
    """They leave no branch ahead of the kernel. QEMU's two vector lengths differ."""
    qemu()
    builder, ops, (a, b, c) = define(ir.Module(), "f")
    n, scales = I64(3), (F32(2), F32(1))
    ops.gemm(
        F32, n, n, n, a, n, b, n, c, n, *scales, ops.epilogue(F32), transpose_b=True
    )
    x, y = np.arange(9, dtype="f").reshape(3, 3), np.ones((3, 3), "f")
    with Program(builder.module, target="sme", engine="qemu") as program:
        program.call("f", x, x, y)
    assert (y == 2 * x @ x.T + 1).all()


@pytest.mark.parametrize("target", ["sme2", "host"])
def test_matmuls_with_and_without_accumulate_share_a_kernel(target, rng):
    function = ir.Function(
        ir.Module(), ir.FunctionType(ir.VoidType(), [I64] * 3 + [PTR] * 4), "f"
    )
    m, n, k, a, b, c, d = function.args
    builder = ir.IRBuilder(function.append_basic_block())
    for output, accumulate in ((c, False), (d, True)):
        matrix.Builder(builder).matmul(F32, m, n, k, a, k, b, n, output, n, accumulate)
    builder.ret_void()
    lowered = parse_module(str(function.module))
    PassManager(
        "tile-matmul" if target == "sme2" else "matrix-to-neon", verify=False
    ).run(lowered)
    assert sum(not each.is_declaration for each in lowered.functions) == 2
    engine = "qemu" if target == "sme2" and qemu() else "native"
    with Program(function.module, target=target, engine=engine) as program:
        # One tile, one column, one row, outer products, and nothing to sum.
        for m, n, k in [(3, 3, 3), (5, 1, 99), (1, 40, 20), (35, 40, 20), (20, 20, 0)]:
            a, b = (
                rng.integers(-3, 4, shape).astype("f") for shape in [(m, k), (k, n)]
            )
            c, d = np.full((m, n), np.nan, "f"), np.ones((m, n), "f")
            program.call("f", m, n, k, a, b, c, d)
            assert (c == a @ b).all() and (d == a @ b + 1).all()


def test_an_entry_block_without_a_name_can_be_split():
    text = """define i64 @f(i64 %0, ptr %1) "aarch64_pstate_sm_body" {
      %3 = call i64 @llvm.vscale.i64()
      br label %4
    4:
      %5 = phi i64 [ %3, %2 ], [ %6, %4 ]
      store volatile i64 %5, ptr %1
      %6 = add i64 %5, %3
      %7 = icmp slt i64 %6, %0
      br i1 %7, label %4, label %8
    8:
      ret i64 %6
    }"""
    assembly = compile_module(text, target="sme", emit="asm")
    assert assembly.index("smstart") < assembly.index("rdvl")


def applying(body, heading="define", before=""):
    text = f"{before}\n{heading} float @g(float %x) {{\n{body}\nret float %y\n}}"
    module = parse_module(text)
    scalar = module.get_global("g")
    return square(module, F32, lambda ops, e: ops.epilogue_apply(e, scalar, F32))


def test_a_function_may_read_a_member_and_work_on_bits():
    body = """%s = load float, ptr getelementptr([2 x float], ptr @pair, i64 0, i64 1)
        %less = fcmp olt float %x, 0.0
        %same = call i1 @llvm.abs.i1(i1 %less, i1 false)
        %y = select i1 %same, float %s, float %x"""
    module = applying(body, before="@pair = global [2 x float] [float 1.0, float 9.0]")
    a, c = np.array([[1, 2], [3, -4]], "f"), np.zeros((2, 2), "f")
    with Program(module, target="host") as program:
        program.call("f", a, a, c)
    assert (c == np.where(a @ a < 0, 9, a @ a)).all()


@pytest.mark.parametrize(
    ("body", "heading", "message"),
    [
        ("%y = fneg float %x", "define weak", "the linker may replace it"),
        ("%p = alloca float\n%y = load float, ptr %p", "define", "an 'alloca'.*sroa"),
        ("%y = load float, ptr null", "define", "fixed place in a global"),
    ],
)
def test_a_function_that_cannot_be_inlined(body, heading, message):
    with pytest.raises(DiagnosticError, match=message):
        lower(applying(body, heading))

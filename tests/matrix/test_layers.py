"""Layers and general products, run between guard pages and compared with NumPy."""

import functools
import runpy

import numpy as np
import pytest
from llvmlite import ir

from dialectgen.diagnostics import DiagnosticError
from dialectgen.dialects import sme
from dialectgen.kernels.elements import I8, I32, group_type, row_type
from dialectgen.rewrite import Rewriter
from dialectgen.target import Program, compile_module
from oracles import layer_cases as cases
from oracles.layer_cases import CONV_F32, FOUR_BIT, LINEAR_F32, REQUANTIZED, Layer
from oracles.matmul_cases import with_stack_probe
from tests.support.tools import ROOT, qemu

GEMM = Layer("gemm", "f32", ("apply",))
KERNELS = [
    (LINEAR_F32, "sme2"),
    (REQUANTIZED, "sme2"),
    (FOUR_BIT, "sme"),
    (CONV_F32, "sme2"),
    (Layer("gemm", "f16", ("f2",), transposed="ab"), "sme"),
    (FOUR_BIT, "neon"),
    (GEMM, "neon"),
    (Layer("batched", "f32", transposed="b", scales=(1, 1)), "host"),
    (CONV_F32, "host"),
]


@pytest.fixture(scope="module")
def compiled():
    programs = []

    @functools.cache
    def compile_layer(layer, target):
        engine = "native" if target == "host" else "qemu"
        if engine == "qemu":
            qemu()
        warnings = []
        # Two copies, so that these are also tests of a shared kernel.
        module = cases.layer_module(layer, copies=1 + (layer == FOUR_BIT))
        text = with_stack_probe(module, "layer")
        programs.append(
            Program(text, engine=engine, target=target, on_warning=warnings.append)
        )
        assert not warnings, "no tile may spill"
        return programs[-1]

    yield compile_layer
    for program in programs:
        program.close()


@pytest.mark.parametrize(("layer", "target"), KERNELS, ids=str)
def test_ragged_shapes_and_several_blocks(compiled, rng, layer, target):
    svl = 128 if target.startswith("sme") else None
    shapes = (
        cases.ragged_shapes(layer, rng) + cases.large_shapes(layer, svl or 2048)[:2]
    )
    stack = cases.check_layer(compiled(layer, target), layer, shapes, rng, svl)
    assert stack <= cases.MOST_STACK


@pytest.mark.parametrize(("layer", "target"), KERNELS[:4], ids=str)
def test_the_longest_vectors(compiled, rng, layer, target):
    shapes = cases.ragged_shapes(layer, rng)[:3] + cases.large_shapes(layer, 2048)[:1]
    stack = cases.check_layer(compiled(layer, target), layer, shapes, rng, 2048)
    assert stack <= cases.MOST_STACK


@pytest.mark.parametrize(("layer", "target"), KERNELS[:4], ids=str)
def test_fewer_instructions_than_kleidiai(compiled, rng, layer, target):
    program = compiled(layer, target)
    shape, *recorded = next(
        row[1:] for row in reversed(cases.KLEIDIAI) if row[0] == layer
    )
    call = cases.prepare(program, layer, shape, rng)
    total = program.count("layer", *call.arguments).total
    assert total < recorded[target == "sme2"]
    call.check(shape)


def test_taps_that_are_a_stride_apart_share_their_pixels(compiled, rng):
    program = compiled(CONV_F32, "sme2")
    window = cases.Window((28, 28), 32, 64, (3, 3), (2, 2))
    call = cases.prepare(program, CONV_F32, window, rng)
    counted = program.count("layer", *call.arguments)
    assert counted.total <= 3 * counted.by_mnemonic["fmopa"]
    call.check(window)


@pytest.mark.parametrize("rows", [1, 5])
def test_a_clamp_keeps_a_nan(compiled, rng, rows):
    program = compiled(LINEAR_F32, "sme2")
    call = cases.prepare(program, LINEAR_F32, (rows, 9, 3), rng)
    call.arguments[3][0] = np.nan
    program.call("layer", *call.arguments)
    assert np.isnan(call.output.values[0]).all()
    assert np.array_equal(call.output.values[1:], call.expected[1:])


@pytest.mark.parametrize("engine", ["host", "qemu"])
def test_four_bit_weights_leave_a_functions_own_table_alone(rng, engine):
    if engine == "qemu":
        qemu()
    layer = Layer("linear", "i8", nibbles=True)
    module, rw = cases.layer_module(layer), Rewriter()
    function, ops = module.get_global("layer"), sme.Builder(rw)
    *_, product, end = function.entry_basic_block.instructions
    rw.position_before(product)
    ops.table_load(product.a)
    rw.position_before(end)
    pair = ops.table_look_up(group_type(I32, 2), ir.Constant(row_type(I8), 0x11))
    rw.store(rw.extract_element(rw.extract_value(pair, 0), I32(0)), product.c)
    with Program(module, engine=engine, target="sme2") as program:
        call = cases.prepare(program, layer, (1, 1, 64), rng)
        program.call("layer", *call.arguments)
    assert call.output.values[0, 0] == call.arguments[3].view("i4")[1]


def test_the_example_layers(rng):
    low, high = -1.5, 2.5
    x, bias = rng.standard_normal((6, 7, 5), "f"), rng.standard_normal(9, "f")
    weights, y = rng.standard_normal((3, 5, 5, 9), "f"), np.zeros((6, 7, 9), "f")
    with Program((ROOT / "examples/conv2d.ll").read_text(), target="host") as program:
        packed = np.zeros(program.call("conv2d_f32_packed_size", 5, 9, 3, 5) // 4, "f")
        program.call("conv2d_f32_pack", 5, 9, 3, 5, weights, bias, packed)
        program.call("conv2d_f32", 6, 7, 5, 9, 3, 5, x, packed, y, low, high)
    sums = cases.convolve(x, weights, cases.Window((6, 7), 5, 9, (3, 5)))
    assert np.allclose(y, np.clip(sums + bias, low, high), atol=1e-4)
    with Program((ROOT / "examples/linear.ll").read_text(), target="host") as program:
        packed = np.zeros(program.call("linear_f32_packed_size", 9, 5) // 4, "f")
        program.call("linear_f32_pack", 9, 5, weights[0, 0], bias, packed)
        program.call("linear_f32", 42, 9, 5, x, packed, y, low, high)
    assert np.allclose(y, np.clip(x @ weights[0, 0] + bias, low, high), atol=1e-4)


@pytest.mark.parametrize("name", ["quantized_network", "cholesky"])
def test_the_example_programs(name, capsys):
    runpy.run_path(str(ROOT / f"examples/{name}.py"))["main"](target="host")
    assert "matches NumPy" in capsys.readouterr().out


EPILOGUE = 'target("matrix.epilogue", float, float)'
SUFFIX = "tmatrix.epilogue_f32_f32t"
START = f"%start = call {EPILOGUE} @matrix.epilogue.f32(float poison)"
APPLY = f"""{START}
%e = call {EPILOGUE} @matrix.epilogue.apply.{SUFFIX}.f32({EPILOGUE} %start, ptr @g, float poison)"""


def with_epilogue(steps, scalar=""):
    return f"""{scalar}
declare {EPILOGUE} @matrix.epilogue.f32(float)
declare {EPILOGUE} @matrix.epilogue.apply.{SUFFIX}.f32({EPILOGUE}, ptr, float)
declare void @matrix.linear.f32.{SUFFIX}(
    float, i64, i64, i64, ptr, i64, ptr, ptr, i64, {EPILOGUE}, i32, i32)
declare i64 @matrix.weights.size.f32(float, i64, i64, i32, i32)
define void @f(i64 %n, ptr %a, ptr %w, ptr %c, i1 %flag) {{
  {steps}
  call void @matrix.linear.f32.{SUFFIX}(float poison, i64 %n, i64 1, i64 1, ptr %a, i64 1,
      ptr %w, ptr %c, i64 1, {EPILOGUE} %e, i32 0, i32 0)
  ret void
}}"""


def scalar(body):
    return f"define float @g(float %x) {{\n{body}\nret float %y\n}}"


def test_a_function_may_call_others_and_read_globals():
    text = """@slope = global float 0.5
define float @leak(float %x) {
  %s = load float, ptr @slope
  %y = fmul float %x, %s
  ret float %y
}
""" + scalar("""%l = call float @leak(float %x)
%m = call float @llvm.maxnum.f32(float %x, float %l)
%i = fptosi float %m to i32
%a = call i32 @llvm.abs.i32(i32 %i, i1 false)
%y = uitofp i32 %a to float""")
    a, c, packed = np.array([-9, 4, -2, 7, 0], "f"), np.zeros(5, "f"), np.zeros(32, "f")
    packed[16] = 1  # A panel's 16 biases come first.
    with Program(with_epilogue(APPLY, text), target="host") as program:
        program.call("f", 5, a, packed, c, 0)
    assert c.tolist() == [4, 4, 1, 7, 0]


@pytest.mark.parametrize("target", ["sme", "neon"])
@pytest.mark.parametrize(
    ("steps", "function", "message"),
    [
        (
            f"{START}\n%e = select i1 %flag, {EPILOGUE} %start, {EPILOGUE} %start",
            "",
            "not a chain",
        ),
        (APPLY, "declare float @g(float)", "that this module defines"),
        (APPLY, "define float @g(i32 %x) { ret float 0.0 }", "has type"),
        (APPLY, scalar("br label %b\nb: %y = fneg float %x"), "cannot branch"),
        (
            APPLY,
            scalar("%y = call float @llvm.exp.f32(float %x)"),
            "no form for vectors",
        ),
        (APPLY, scalar("%y = call float @g(float %x)"), "inlines to over"),
        (APPLY, scalar("%y = frem float %x, 2.0"), "have a 'frem'"),
        (
            APPLY,
            scalar(
                "%i = bitcast float %x to i32\n%q = udiv i32 9, %i\n%y = bitcast i32 %q to float"
            ),
            "divide an integer",
        ),
    ],
)
def test_an_epilogue_that_cannot_be_fused_is_refused(target, steps, function, message):
    with pytest.raises(DiagnosticError, match=message) as raised:
        compile_module(with_epilogue(steps, function), target=target, emit="obj")
    assert raised.value.diagnostics[0].span is not None

"""Matmul kernels, run between guard pages and compared with NumPy.

Compiling is what takes the time, so each kernel serves several tests.
"""

import functools
import runpy

import numpy as np
import pytest

from dialectgen.target import Program, compile_module
from dialectgen.target.link.elf import ObjectFile
from oracles import matmul_cases as cases
from oracles.matmul_cases import KINDS, KLEIDIAI, VECTOR_LENGTHS
from tests.support.commands import dialectgen
from tests.support.tools import ROOT, qemu

# Each is a kind, a target, and whether to accumulate.
F32_SME, F32_SME2 = ("f32", "sme", False), ("f32", "sme2", False)
F16, I8 = ("f16", "sme", False), ("i8", "sme2", False)
KERNELS = [
    F32_SME,
    F32_SME2,
    F16,
    I8,
    ("f64", "sme2", True),
    ("bf16", "sme2", True),
    ("su8", "sme", True),
    ("us16", "sme2", False),
    ("u16", "sme", True),
]


def label(kernel):
    return "-".join(map(str, kernel))


@pytest.fixture(scope="module")
def compiled():
    programs = []

    @functools.cache
    def compile_kernel(name, target, accumulate, engine="qemu"):
        if engine == "qemu":
            qemu()
        module = cases.kernel_module(KINDS[name], accumulate=accumulate)
        warnings = []
        text = cases.with_callers(module)
        programs.append(
            Program(text, engine=engine, target=target, on_warning=warnings.append)
        )
        assert not warnings, "no tile may spill"
        return programs[-1]

    yield compile_kernel
    for program in programs:
        program.close()


@pytest.mark.parametrize("kernel", KERNELS, ids=label)
def test_edges_of_tiles_and_blocks_at_every_vector_length(compiled, rng, kernel):
    kind, program = KINDS[kernel[0]], compiled(*kernel)
    for svl in VECTOR_LENGTHS:
        shapes = cases.sample_shapes(rng, kind, svl) + cases.block_shapes(kind, svl)
        if svl > 256:  # Long vectors are slow to emulate.
            shapes = [shape for shape in shapes if np.prod(shape) < 300_000][::3]
        cases.check_shapes(program, kind, shapes, rng, svl=svl, accumulate=kernel[2])


@pytest.mark.parametrize(
    ("kernel", "svl"), [(("bf16", "sme2", True), 128), (("us8", "sme", False), 1024)]
)
def test_edges_on_the_host_engine(compiled, rng, kernel, svl):
    kind, program = KINDS[kernel[0]], compiled(*kernel, "host")
    shapes = cases.sample_shapes(rng, kind, svl) + cases.block_shapes(kind, svl)
    cases.check_shapes(program, kind, shapes, rng, svl=svl, accumulate=kernel[2])


@pytest.mark.parametrize(
    "kernel", [F32_SME, F32_SME2, F16, ("bf16", "sme2", True)], ids=label
)
@pytest.mark.parametrize("special", [np.nan, np.inf])
def test_a_nan_or_an_infinity_reaches_only_its_row_or_column(
    compiled, rng, kernel, special
):
    shape = (13, 11, 7)
    for operand in (0, 1):
        for place in ((0, 0), (-1, -1), (1, 0), (0, -1), (-1, 0)):
            matrices = cases.operands(rng, KINDS[kernel[0]], shape)
            matrices[operand].values[place] = special
            cases.check_matmul(
                compiled(*kernel), *matrices, accumulate=kernel[2], svl=128
            )
            assert (~np.isfinite(matrices[2].values)).sum() == shape[1 - operand]


def test_overwriting_ignores_what_c_held(compiled, rng):
    for depth in (0, 5):
        a, b, c = cases.operands(rng, KINDS["f32"], (9, 9, depth))
        c.values[...] = np.nan
        cases.check_matmul(compiled(*F32_SME), a, b, c, svl=128)


@pytest.mark.parametrize("kernel", [F32_SME2, I8], ids=label)
def test_negative_sizes_are_empty(compiled, kernel):
    program, c = compiled(*kernel), np.ones((2, 2), KINDS[kernel[0]].c)
    for size in (-1, -(2**63)):
        program.call("matmul", size, 2, 2, None, 2, None, 2, None, 2)
        program.call("matmul", 2, size, 2, None, 2, None, 2, None, 2)
        c[...] = 1
        program.call("matmul", 2, 2, size, None, 2, None, 2, c, 2)
        assert not c.any()


@pytest.mark.parametrize("kernel", [F32_SME2, F16], ids=label)
def test_strides_may_be_zero_or_negative(compiled, rng, kernel):
    kind = KINDS[kernel[0]]
    a = np.broadcast_to(cases.random_array(rng, kind.a, 21), (10, 21))
    b, c = cases.random_array(rng, kind.b, (21, 9))[::-1], np.ones((10, 9), "f")[::-1]
    compiled(*kernel).call("matmul", 10, 9, 21, a, 0, b, -9, c, -9, svl=128)
    assert np.allclose(c, a.astype("d") @ b, atol=1e-4)


@pytest.mark.parametrize("kernel", [F32_SME, I8], ids=label)
@pytest.mark.parametrize("svl", [128, 2048])
def test_the_stack_is_bounded(compiled, kernel, svl):
    used = cases.stack_bytes(compiled(*kernel), KINDS[kernel[0]], svl)
    assert 128 * 1024 < used <= 384 * 1024


def test_a_small_matmul_takes_little_stack(compiled):
    a, c = np.ones((8, 8), "f"), np.ones((8, 8), "f")
    assert compiled(*F32_SME).call("stack_bytes", 8, 8, 8, a, 8, a, 8, c, 8) < 8 * 1024


def test_a_caller_gets_its_za_back(compiled, rng):
    before = cases.random_array(rng, np.int8, (64, 64))
    after, a, c = np.zeros_like(before), np.ones((40, 40), "f"), np.ones((40, 40), "f")
    compiled(*F32_SME2).call("copy_around", before, after, 64, 40, a, a, c, svl=512)
    assert np.array_equal(after, before)
    assert (c == 40).all()


@pytest.mark.parametrize("target", KLEIDIAI)
def test_fewer_instructions_than_kleidiai_and_no_wasted_product(compiled, rng, target):
    for (m, n, k), theirs in KLEIDIAI[target].items():
        a, b, c = cases.operands(rng, KINDS["f32"], (m, n, k))
        arguments = (m, n, k, *a.arguments, *b.arguments, *c.arguments)
        count = compiled("f32", target, False).count("matmul", *arguments, svl=512)
        assert count.total < 0.85 * theirs
        assert count.by_mnemonic["fmopa"] == -(-m // 16) * -(-n // 16) * k


@pytest.mark.parametrize("kernel", [F32_SME, F32_SME2], ids=label)
def test_the_hot_loop_rotates_four_tiles_and_keeps_them_in_za(compiled, rng, kernel):
    a, b, c = cases.operands(rng, KINDS["f32"], (8, 8, 16 * 37))
    arguments = (8, 8, 16 * 37, *a.arguments, *b.arguments, *c.arguments)
    listing = compiled(*kernel).count("matmul", *arguments, svl=128).listing()
    loop = [
        line.split()[1:] for line in listing.splitlines() if line[:10].strip() == "37"
    ]
    products = [words[1] for words in loop if words[0] == "fmopa"]
    assert len(set(products[:4])) == 4
    assert products == products[:4] * 16


def test_the_example_is_small_and_needs_no_library():
    text = (ROOT / "examples/matmul.ll").read_text()
    content = compile_module(text, target="sme", emit="obj")
    assert len(content) < 16 * 1024
    assert ObjectFile(content).defined() == ["matmul_f32"]
    assert ObjectFile(content).undefined() == []


def test_ger_prints_one():
    result = dialectgen(
        "run", ROOT / "examples/ger.ll", "--engine", "host", "--svl", "128"
    )
    assert (result.exit_code, result.stdout, result.stderr) == (0, "1\n", "")


def test_the_demo_checks_its_product(capsys):
    runpy.run_path(ROOT / "examples/matmul.py")["main"]()
    assert "matches NumPy" in capsys.readouterr().out

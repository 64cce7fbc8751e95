"""NEON matmuls, run in QEMU between guard pages and compared with NumPy.

With `-dotprod` QEMU is a Cortex-A53, on which a dot product is an illegal instruction.
"""

import functools

import numpy as np
import pytest

from dialectgen.target import ExecutionError, Program, compile_module
from dialectgen.target.run.qemu import Qemu
from oracles import matmul_cases as cases
from oracles.matmul_cases import KINDS
from tests.support.tools import qemu

# Each is a kind, features, and whether to accumulate.
F32, I8 = ("f32", "", False), ("i8", "", False)
KERNELS = [
    F32,
    I8,
    ("f32", "", True),
    ("u8", "+dotprod", True),
    ("su8", "+dotprod", False),
    ("us8", "+dotprod", True),
    ("su8", "-dotprod", True),
    ("us8", "-dotprod", False),
    ("f16", "-dotprod", False),
    ("bf16", "-dotprod", True),
    ("f64", "", False),
    ("i16", "", True),
    ("u16", "", False),
]
DEPTHS = [*range(10), 15, 16, 17, 18, 19, 20, 35]
# Past a block of M, and around each kind's block of K.
LARGE = [(131, 19, 5), (2, 5, 1023), (5, 17, 1024), (1, 3, 1025), (5, 18, 2051)]
LARGE += [(3, 5, block + over) for block in (256, 512) for over in (-1, 0, 1)]


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture(scope="module")
def compiled():
    programs = []

    @functools.cache
    def compile_kernel(name, features, accumulate):
        qemu()
        module = cases.kernel_module(KINDS[name], accumulate=accumulate)
        programs.append(
            Program(module, engine="qemu", target="neon", features=features)
        )
        return programs[-1]

    yield compile_kernel
    for program in programs:
        program.close()


def count(program, rng, name, shape):
    a, b, c = cases.operands(rng, KINDS[name], shape)
    return program.count("matmul", *shape, *a.arguments, *b.arguments, *c.arguments)


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda each: " ".join(map(str, each)))
def test_edges_of_strips_panels_and_blocks(compiled, rng, kernel):
    axes = (range(10), range(36), DEPTHS)
    columns = [rng.permutation(np.resize(axis, 72)).tolist() for axis in axes]
    shapes = [*zip(*columns, strict=True), *LARGE]
    kind, program = KINDS[kernel[0]], compiled(*kernel)
    cases.check_shapes(program, kind, shapes, rng, svl=None, accumulate=kernel[2])


@pytest.mark.parametrize("kernel", [k for k in KERNELS if k[0].endswith("8")], ids=str)
def test_extreme_bytes_and_sums_that_wrap(compiled, rng, kernel):
    kind = KINDS[kernel[0]]
    a, b, c = cases.operands(rng, kind, (2, 2, 140_001))
    a.values[0], a.values[1] = np.iinfo(kind.a).min, np.iinfo(kind.a).max
    b.values[...] = np.iinfo(kind.b).min, np.iinfo(kind.b).max
    cases.check_matmul(compiled(*kernel), a, b, c, accumulate=kernel[2])


@pytest.mark.parametrize("special", [np.nan, np.inf])
def test_a_nan_or_an_infinity_reaches_only_its_row_or_column(compiled, rng, special):
    shape = (5, 19, 7)
    for operand in (0, 1):
        for place in ((0, 0), (-1, -1), (0, -1), (-1, 0)):
            matrices = cases.operands(rng, KINDS["f32"], shape)
            matrices[operand].values[place] = special
            matrices[2].values[...] = np.nan
            cases.check_matmul(compiled(*F32), *matrices)
            assert (~np.isfinite(matrices[2].values)).sum() == shape[1 - operand]


@pytest.mark.parametrize("kernel", [F32, I8], ids=str)
def test_sizes_and_strides_may_be_negative(compiled, rng, kernel):
    program, kind = compiled(*kernel), KINDS[kernel[0]]
    for size in (-1, -(2**63)):
        program.call("matmul", size, 2, 2, None, 2, None, 2, None, 2)
        program.call("matmul", 2, size, 2, None, 2, None, 2, None, 2)
        c = np.ones((2, 2), kind.c)
        program.call("matmul", 2, 2, size, None, 2, None, 2, c, 2)
        assert not c.any()
    a = np.broadcast_to(cases.random_array(rng, kind.a, 21), (10, 21))
    b, c = (
        cases.random_array(rng, kind.b, (21, 9))[::-1],
        np.ones((10, 9), kind.c)[::-1],
    )
    program.call("matmul", 10, 9, 21, a, 0, b, -9, c, -9)
    assert np.allclose(c, a.astype("d") @ b, atol=1e-4)


def test_f32_takes_at_most_one_and_a_half_instructions_per_fmla(compiled, rng):
    counted = count(compiled(*F32), rng, "f32", (128, 128, 128))
    assert counted.by_mnemonic["fmla"] == 128**3 // 4
    assert counted.total <= 1.5 * counted.by_mnemonic["fmla"]
    lines = [line for line in counted.listing().splitlines() if " fmla " in line]
    assert all(line.endswith("]") for line in lines if int(line.split()[0]))


@pytest.mark.parametrize("name", ["i8", "u8"])
def test_one_program_suits_cpus_with_and_without_dot_products(monkeypatch, rng, name):
    path, module = qemu(), cases.kernel_module(KINDS[name])
    for cpu, multiplies in (
        ("neoverse-n1", {"sdot" if name == "i8" else "udot"}),
        ("cortex-a72", {"smlal", "smlal2"}),
    ):
        monkeypatch.setattr(Qemu, "command", lambda *_, cpu=cpu: [path, "-cpu", cpu])
        with Program(module, engine="qemu", target="neon") as program:
            for _ in range(2):  # The second call uses the answer that the first kept.
                cases.check_matmul(
                    program, *cases.operands(rng, KINDS[name], (9, 31, 23))
                )
            ran = count(program, rng, name, (4, 16, 16)).by_mnemonic
        assert {"sdot", "udot", "smlal", "smlal2"} & ran.keys() == multiplies


def test_the_emulated_cpu_lacks_what_the_features_turn_off():
    qemu()
    text = """
        declare <4 x i32> @llvm.aarch64.neon.sdot.v4i32.v16i8(<4 x i32>, <16 x i8>, <16 x i8>)
        define void @f(ptr %p) "target-features"="+dotprod" {
          %x = load <16 x i8>, ptr %p
          %y = call <4 x i32> @llvm.aarch64.neon.sdot.v4i32.v16i8(<4 x i32> zeroinitializer,
                                                                  <16 x i8> %x, <16 x i8> %x)
          store <4 x i32> %y, ptr %p
          ret void
        }"""
    with (
        Program(text, engine="qemu", target="neon", features="-dotprod") as program,
        pytest.raises(ExecutionError, match="illegal instruction"),
    ):
        program.call("f", np.ones(16, np.int8))


def test_the_host_engine_and_no_optimisation(rng):
    module = cases.kernel_module(KINDS["su8"])
    for engine in ("host", "qemu"):
        if engine == "qemu":
            qemu()
        with Program(module, engine=engine, target="neon", opt_level=0) as program:
            cases.check_matmul(program, *cases.operands(rng, KINDS["su8"], (9, 31, 23)))


def test_features_settle_the_choice_when_compiling():
    module = cases.kernel_module(KINDS["i8"])
    text = compile_module(module, target="neon", emit="llvm", features="+dotprod")
    assert "neon.sdot" in text
    assert "read_volatile_register" not in text

"""The examples, through the whole pipeline."""

import re
from itertools import product

import numpy as np
import pytest

from dialectgen.dialects.lgc_cooperative_matrix import ElementType, Layout
from dialectgen.passes.coopmatrix import LowerToAmdgpu
from dialectgen.runtime import read_module
from dialectgen.target import compile_module
from tests.coopmatrix.harness import Kind, assert_same, simulators
from tests.coopmatrix.simulator import Pointer
from tests.support.commands import dialectgen
from tests.support.tools import ROOT

TRANSPOSE, GEMM = ROOT / "examples/transpose.ll", ROOT / "examples/gemm.ll"


def mnemonics(assembly):
    return re.findall(r"^\t([a-z]\w+)", assembly, re.MULTILINE)


def test_transpose_takes_at_most_60_instructions():
    done = dialectgen("compile", TRANSPOSE, "--target", "gfx1100", "--emit", "asm")
    assert (done.exit_code, done.stderr) == (0, "")
    assert 32 < len(mnemonics(done.stdout)) <= 60


@pytest.mark.parametrize("size", [32, 64])
def test_transpose_matches_numpy(size):
    kind = Kind(ElementType.Float16, Layout.Factor)
    matrix = np.arange(256, dtype=np.float16).reshape(16, 16)
    for wave in simulators(read_module(TRANSPOSE), size, LowerToAmdgpu):
        assert_same(
            kind.gather(wave.run("transpose", kind.spread(matrix, size))), matrix.T
        )


@pytest.mark.parametrize("size", [32, 64])
def test_gemm_matches_numpy(size):
    generator = np.random.default_rng(0)
    a = generator.standard_normal((64, 50)).astype(np.float16)
    b = generator.standard_normal((48, 67)).astype(np.float16)
    alpha, beta = np.float32(1.5), np.float32(-0.5)
    waves = simulators(read_module(GEMM), size, LowerToAmdgpu)
    for wave, k in product(waves, (0, 48)):
        c = generator.standard_normal((65, 70)).astype(np.float32)
        expected = c.astype(float)
        # B is read from its last row upwards.
        total = a[:, :k].astype(float) @ b[::-1][:k, :64].astype(float)
        expected[:64, :64] = alpha * total + beta * c[:64, :64]
        operands = Pointer(a), 50, Pointer(b, 47 * 67), -67, Pointer(c), 70
        for workgroup in product(range(2), repeat=2):
            wave.run("gemm", *operands, k, alpha, beta, workgroup=workgroup)
        np.testing.assert_allclose(c, expected, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("size", [32, 64])
def test_gemm_moves_nothing_between_lanes(size):
    assembly = compile_module(
        read_module(GEMM), target="gfx1100", emit="asm", wave=size
    )
    found = mnemonics(assembly)
    assert found.count("v_wmma_f32_16x16x16_f16") == 4
    assert not [name for name in found if re.search("dpp|permlane|scratch", name)]
    assert f".wavefront_size: {size}" in assembly

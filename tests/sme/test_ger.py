import runpy

import numpy as np

from dialectgen.target import Program, compile_module
from oracles.sme_kernels import VECTOR_LENGTHS
from tests.support.tools import ROOT

GER = runpy.run_path(str(ROOT / "examples" / "ger.py"))


def test_the_example_prints_its_instructions_and_its_result(capsys):
    GER["main"]()
    *instructions, result = capsys.readouterr().out.splitlines()
    mnemonics = [line.split()[0] for line in instructions]
    assert mnemonics == ["smstart", "ld1w", "fmopa", "st1w", "smstop"]
    assert result == "C[0][0] = 1"


def test_slices_are_named_by_immediates():
    assembly = compile_module(GER["build_ger"](), target="sme", emit="asm")
    for offset in range(4):
        assert assembly.count(f"{{za0h.s[w12, {offset}]}}") == 2


def test_ones_and_random_data_at_every_vector_length(engine):
    rng = np.random.default_rng(0)
    with Program(GER["build_ger"](), engine=engine, target="sme") as program:
        for svl in VECTOR_LENGTHS:
            ones, c = np.ones((64, 64), "f4"), np.zeros((64, 64), "f4")
            program.call("ger", ones, ones.copy(), c, svl=svl)
            assert c[0, 0] == 1
            a, b, c = (rng.standard_normal((64, 64), "f4") for _ in range(3))
            n, expected = svl // 32, c.astype("f8")
            expected[:n, :n] += np.outer(a[0, :n].astype("f8"), b[0, :n])
            program.call("ger", a, b, c, svl=svl)
            np.testing.assert_array_equal(c, expected.astype("f4"))

"""A few random programs. benchmarks/sweeps/sme_random_programs.py runs many more."""

import pytest
from llvmlite import ir

from dialectgen.passes.sme import LowerToSme
from dialectgen.rewrite import PassManager
from dialectgen.runtime import parse_module
from dialectgen.target import Program
from oracles.sme_kernels import VECTOR_LENGTHS
from oracles.sme_programs import build_program, check_program


@pytest.fixture(scope="module")
def programs():
    module = ir.Module()
    functions = [build_program(module, seed) for seed in range(8)]
    lowered = parse_module(str(module))
    warnings = PassManager([LowerToSme(sme2=True)], verify=False).run(lowered)
    assert any("ZA is full" in warning.message for warning in warnings)
    return functions, str(lowered)


def test_random_programs_agree_with_numpy(programs, engine):
    functions, lowered = programs
    with Program(lowered, engine=engine, opt_level=0) as program:
        for seed, function in enumerate(functions):
            # The host engine compiles again for each length.
            last = VECTOR_LENGTHS[seed % 5] if engine == "qemu" else 128
            for run, svl in enumerate((128, 128, 128, last)):
                check_program(program, function, svl=svl, seed=4 * seed + run)

"""A few random programs. benchmarks/sme_random_programs.py runs many more."""

from llvmlite import ir

from dialectgen.target import Program

from .kernels import VECTOR_LENGTHS
from .random_programs import build_program, check_program


def test_random_programs_agree_with_numpy(engine):
    module, warnings = ir.Module(), []
    functions = [build_program(module, seed) for seed in range(10)]
    with Program(module, engine=engine, on_warning=warnings.append) as program:
        for seed, function in enumerate(functions):
            for run, svl in enumerate((128, 128, 256, VECTOR_LENGTHS[seed % 5])):
                check_program(program, function, svl=svl, seed=4 * seed + run)
    assert any("ZA is full" in warning.message for warning in warnings)

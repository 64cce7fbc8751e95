"""Ops in Numba's functions. An abort would end the test run."""

import runpy

import numba
import numpy as np
import pytest
from llvmlite import ir

from dialectgen.diagnostics import DiagnosticError
from dialectgen.model.load import load_model
from dialectgen.rewrite import Pass, Rewriter, apply_patterns
from dialectgen.target.numba import intrinsic, pipeline
from tests.support.dialects import import_model
from tests.support.tools import ROOT

DEFS = """
include "dialectgen/Dialect.td"
def Jitted : Dialect { let name = "jitted"; }
def TwiceOp : Op<Jitted, "twice", [Memory<[]>, NoUnwind, WillReturn]> {
  let arguments = (ins I64:$x);
  let results = (outs I64:$result);
}
"""


@pytest.fixture(scope="module")
def dialect(tmp_path_factory):
    path = tmp_path_factory.mktemp("numba") / "jitted.td"
    path.write_text(DEFS)
    return import_model(load_model([path]))["jitted"]


@pytest.fixture(scope="module")
def twice(dialect):
    @intrinsic
    def twice(typing_context, x):
        def build(context, builder, signature, values):
            return dialect.Builder(builder).twice(*values)

        return numba.int64(numba.int64), build

    return twice


def lowering(dialect, build):
    class Lower(Pass):
        def run(self, module):
            def lower(op: dialect.TwiceOp, rw: Rewriter):
                return build(rw, op.x)

            apply_patterns(module, [lower])

    return pipeline(['llvm{passes="sroa"}', Lower()])


@pytest.fixture(scope="module")
def adding(dialect):
    return lowering(dialect, lambda rw, x: rw.add(x, x))


def test_the_example(capsys):
    runpy.run_path(str(ROOT / "examples/numba_ops.py"), run_name="__main__")
    assert "matches" in capsys.readouterr().out


@pytest.mark.parametrize("debug", [False, True])
def test_a_pipeline_lowers_ops_for_any_caller(twice, adding, debug):
    @numba.njit(pipeline_class=adding, debug=debug)
    def total(values):
        if not len(values):
            raise ValueError("empty")
        return sum([twice(each) for each in values])

    assert numba.njit(lambda values: total(values) + 1)(np.arange(5)) == 21
    with pytest.raises(ValueError, match="empty"):
        total(np.arange(0))


def test_generators_and_c_functions(twice, adding):
    @numba.njit(pipeline_class=adding)
    def evens(count):
        for each in range(count):
            yield twice(each)

    assert list(evens(3)) == [0, 2, 4]
    in_c = numba.cfunc("int64(int64)", pipeline_class=adding)(lambda x: twice(x))
    assert in_c.ctypes(4) == 8


def test_an_op_that_is_left_is_an_error_at_the_python_line(twice):
    @numba.njit(pipeline_class=pipeline(), debug=True)
    def unlowered(x):
        return twice(x)

    with pytest.raises(
        DiagnosticError, match=r"jitted\.twice has no lowering"
    ) as caught:
        unlowered(1)
    assert "test_numba.py" in str(caught.value.diagnostics[0].notes)


def test_a_caller_without_the_pipeline_is_an_error(twice, adding):
    with pytest.raises(DiagnosticError, match="twice builds ops"):
        numba.njit(lambda x: twice(x))(1)

    @numba.njit(pipeline_class=adding, parallel=True)
    def in_parallel(values):
        for i in numba.prange(len(values)):
            values[i] = twice(values[i])

    with pytest.raises(DiagnosticError, match="twice builds ops"):
        in_parallel(np.arange(4))


@pytest.mark.parametrize(
    "callee", ["nowhere_to_be_found", "llvm.no.such", "llvm.amdgcn.s.getpc"]
)
def test_a_lowering_that_would_abort_llvm_is_an_error(dialect, twice, callee):
    def build(rw, x):
        return rw.call(ir.Function(rw.module, ir.FunctionType(x.type, []), callee), [])

    with pytest.raises(DiagnosticError, match=callee):
        numba.njit(pipeline_class=lowering(dialect, build))(lambda x: twice(x))(1)

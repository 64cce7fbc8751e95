"""Builds small functions on matrices, and moves NumPy matrices into and out of lanes."""

import re
from typing import NamedTuple

import ml_dtypes
import numpy as np
from llvmlite import ir

from dialectgen.dialects import lgc_cooperative_matrix as coop
from dialectgen.dialects.lgc_cooperative_matrix import ElementType, Layout
from dialectgen.ir import BFloatType
from dialectgen.passes.coopmatrix import LowerCoopMatrix
from dialectgen.rewrite import PassManager
from dialectgen.target import compile_module
from tests.coopmatrix.simulator import Wave

I32 = ir.IntType(32)
GLOBAL = ir.PointerType(addrspace=1)
CELLS = {
    ElementType.Float16: (np.float16, ir.HalfType()),
    ElementType.BFloat16: (ml_dtypes.bfloat16, BFloatType()),
    ElementType.Float32: (np.float32, ir.FloatType()),
    ElementType.Int8: (np.int8, ir.IntType(8)),
    ElementType.Int16: (np.int16, ir.IntType(16)),
    ElementType.Int32: (np.int32, I32),
}


class Kind(NamedTuple):
    element_type: ElementType
    layout: Layout

    def __str__(self):
        return f"{self.element_type.name}.{self.layout.name}"

    @property
    def dtype(self):
        return np.dtype(CELLS[self.element_type][0])

    @property
    def unsigned(self):
        return np.dtype(f"u{self.dtype.itemsize}")

    @property
    def is_integer(self):
        return self.dtype.kind == "i"

    @property
    def cell(self):
        return CELLS[self.element_type][1]

    @property
    def vector(self):
        is_float = self.element_type in (ElementType.Float16, ElementType.Float32)
        words = 4 if self.element_type is ElementType.Int8 else 8
        return ir.VectorType(ir.FloatType() if is_float else I32, words)

    def places(self, size):
        """The row and the column of each cell of each lane."""
        lane = np.arange(size)[:, None]
        if self.layout is Layout.Factor:
            return np.broadcast_arrays(np.arange(16), lane % 16)
        rows = np.arange(256 // size) * (size // 16) + lane // 16
        return np.broadcast_arrays(rows, lane % 16)

    def _slots(self, words, size):
        cells = words.view(self.unsigned)
        if self.layout is Layout.Factor:
            return cells
        return cells[:, :: 4 // self.dtype.itemsize][:, : 256 // size]

    def spread(self, matrix, size):
        """The registers that hold a matrix, with noise wherever no cell is."""
        shape = (size, self.vector.count)
        words = np.random.default_rng(1).integers(0, 2**32, shape, np.uint32)
        cells = matrix.astype(self.dtype).view(self.unsigned)
        self._slots(words, size)[:] = cells[tuple(self.places(size))]
        return words

    def gather(self, words):
        """The matrix in a wave's registers, all copies of which must agree."""
        places, slots = tuple(self.places(len(words))), self._slots(words, len(words))
        matrix = np.zeros((16, 16), self.unsigned)
        matrix[places] = slots
        np.testing.assert_array_equal(matrix[places], slots)
        return matrix.view(self.dtype)

    def random(self, seed=0, shape=(16, 16)):
        generator = np.random.default_rng(seed)
        if self.is_integer:
            limits = np.iinfo(self.dtype)
            return generator.integers(limits.min, limits.max, shape, self.dtype, True)
        return (generator.standard_normal(shape) * 8).astype(self.dtype)


KINDS = [
    Kind(element_type, layout)
    for element_type, (dtype, _) in CELLS.items()
    for layout, refused in ((Layout.Factor, 4), (Layout.Accumulator, 1))
    if np.dtype(dtype).itemsize != refused
]


def define(module, name, result, parameters, body):
    """Adds a function that returns what `body(builder, *arguments)` does."""
    function = ir.Function(module, ir.FunctionType(result, parameters), name)
    builder = ir.IRBuilder(function.append_basic_block("entry"))
    value = body(coop.Builder(builder), *function.args)
    return builder.ret_void() if result == ir.VoidType() else builder.ret(value)


def simulators(module, size, lowering=LowerCoopMatrix):
    """Lowers a module, by default without combines, to run before and after LLVM's O3."""
    PassManager([lowering(wave=size)]).run(module)
    optimised = compile_module(
        module, target="gfx1100", emit="llvm", wave=size, opt_level=3
    )
    # Its code cannot be run here, but the back end must at least accept the module.
    if size == 32 or re.search("dpp|wmma", optimised):
        compile_module(optimised, target="gfx1100", emit="obj", wave=size)
    return [Wave(str(module), size), Wave(optimised, size)]


def converted(matrix, source, target, signed):
    """What `convert` should give, by NumPy."""
    if source.is_integer and not signed:
        matrix = matrix.view(source.unsigned)
    if source.is_integer and target.is_integer:
        return matrix.astype(target.dtype)
    if not target.is_integer:
        with np.errstate(over="ignore"):
            return matrix.astype(np.float32).astype(target.dtype)
    limits = np.iinfo(target.dtype if signed else target.unsigned)
    clamped = np.nan_to_num(matrix.astype(float)).clip(limits.min, limits.max)
    return clamped.astype(limits.dtype).view(target.dtype)


def assert_same(actual, expected):
    assert actual.dtype == expected.dtype
    np.testing.assert_array_equal(actual.astype(float), expected.astype(float))

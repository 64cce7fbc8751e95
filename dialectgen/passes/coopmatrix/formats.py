"""How RDNA 3 keeps a 16x16 matrix in a wave.

Lane `l` holds cells of column `l % 16`. In a factor it holds all 16, packed from the low
bits up, so each row of 16 lanes has its own copy of the matrix. An accumulator is dealt
out instead: with `n` rows of lanes, word `i` of lane `l` is matrix row `i * n + l / 16`.
"""

from dataclasses import dataclass

from llvmlite import ir

from dialectgen.dialects.lgc_cooperative_matrix import ElementType, Layout
from dialectgen.ir import BFloatType
from dialectgen.kernels.elements import vector_type
from dialectgen.passes.coopmatrix.vectors import resize
from dialectgen.passes.coopmatrix.wave import I32
from dialectgen.rewrite import Rewriter

SIDE = 16
LAYOUTS = (Layout.Factor, Layout.Accumulator)
CELLS: dict[ElementType, tuple[ir.Type, int]] = {
    ElementType.Float16: (ir.HalfType(), 16),
    ElementType.BFloat16: (BFloatType(), 16),
    ElementType.Float32: (ir.FloatType(), 32),
    ElementType.Int8: (ir.IntType(8), 8),
    ElementType.Int16: (ir.IntType(16), 16),
    ElementType.Int32: (I32, 32),
}


@dataclass(frozen=True)
class Format:
    element_type: ElementType
    layout: Layout
    wave_size: int

    @property
    def cell(self) -> ir.Type:
        return CELLS[self.element_type][0]

    @property
    def cell_bits(self) -> int:
        return CELLS[self.element_type][1]

    @property
    def slot_bits(self) -> int:
        """How much of a register each cell takes up."""
        return self.cell_bits if self.layout is Layout.Factor else 32

    @property
    def length(self) -> int:
        """How many cells a lane holds."""
        return SIDE if self.layout is Layout.Factor else SIDE * SIDE // self.wave_size

    @property
    def cells(self) -> ir.VectorType:
        return ir.VectorType(self.cell, self.length)

    def words(self, rw: Rewriter, matrix: ir.Value) -> ir.Value:
        """The words of a matrix that hold cells, as integers."""
        count = self.length * self.slot_bits // 32
        return rw.bitcast(resize(rw, matrix, count), ir.VectorType(I32, count))

    def unpack(self, rw: Rewriter, matrix: ir.Value) -> ir.Value:
        """A lane's cells, as a vector of their own type."""
        slots = self.words(rw, matrix)
        if self.slot_bits != self.cell_bits:
            slots = rw.trunc(slots, self._integers(self.cell_bits))
        return rw.bitcast(slots, self.cells)

    def pack(self, rw: Rewriter, cells: ir.Value, like: ir.Value) -> ir.Value:
        """The inverse of `unpack`, with the type of the matrix `like`."""
        if self.slot_bits != self.cell_bits:
            bits = rw.bitcast(cells, self._integers(self.cell_bits))
            cells = rw.zext(bits, self._integers(self.slot_bits))
        return self.from_words(rw, cells, like)

    def from_words(self, rw: Rewriter, words: ir.Value, like: ir.Value) -> ir.Value:
        """The inverse of `words`, from any vector of as many bits."""
        type_ = vector_type(like)
        used = ir.VectorType(type_.element, self.length * self.slot_bits // 32)
        return resize(rw, rw.bitcast(words, used), type_.count)

    def _integers(self, bits: int) -> ir.VectorType:
        return ir.VectorType(ir.IntType(bits), self.length)

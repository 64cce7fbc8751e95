"""One lowering for each op."""

from llvmlite import ir

from dialectgen.dialects import amdgcn
from dialectgen.dialects import lgc_cooperative_matrix as coop
from dialectgen.dialects.lgc_cooperative_matrix import Arithmetic, ElementType, Layout
from dialectgen.passes.coopmatrix import arithmetic, memory, shuffles
from dialectgen.passes.coopmatrix.formats import SIDE, Format
from dialectgen.passes.coopmatrix.wave import I32, Wave
from dialectgen.rewrite import Pattern, Rewriter

# WMMA takes bfloats as their bits.
_WMMA_ELEMENTS: dict[ElementType, ir.Type] = {
    ElementType.Float16: ir.HalfType(),
    ElementType.BFloat16: ir.IntType(16),
}

FormattedOp = (
    coop.LoadOp
    | coop.StoreOp
    | coop.FillOp
    | coop.LengthOp
    | coop.ExtractOp
    | coop.InsertOp
    | coop.BinaryOp
    | coop.TimesScalarOp
    | coop.ConvertOp
    | coop.TransposeOp
)


class Lowering:
    def __init__(self, wave_size: int) -> None:
        self.wave_size = wave_size

    def patterns(self) -> list[Pattern]:
        return [
            self.load,
            self.store,
            self.fill,
            self.length,
            self.extract,
            self.insert,
            self.binary,
            self.times_scalar,
            self.convert,
            self.transpose,
            self.muladd,
        ]

    def _format(self, op: FormattedOp) -> Format:
        return Format(op.element_type, op.layout, self.wave_size)

    def load(self, op: coop.LoadOp, rw: Rewriter) -> ir.Value:
        format_ = self._format(op)
        cells = memory.load_cells(Wave(rw, self.wave_size), op, format_)
        return format_.pack(rw, cells, like=op)

    def store(self, op: coop.StoreOp, rw: Rewriter) -> None:
        format_ = self._format(op)
        cells = format_.unpack(rw, op.matrix)
        memory.store_cells(Wave(rw, self.wave_size), op, format_, cells)
        rw.erase(op)

    def fill(self, op: coop.FillOp, rw: Rewriter) -> ir.Value:
        format_ = self._format(op)
        return format_.pack(rw, rw.splat(op.value, format_.cells), like=op)

    def length(self, op: coop.LengthOp, rw: Rewriter) -> ir.Value:
        return I32(self._format(op).length)

    def extract(self, op: coop.ExtractOp, rw: Rewriter) -> ir.Value:
        return rw.extract_element(self._format(op).unpack(rw, op.matrix), op.index)

    def insert(self, op: coop.InsertOp, rw: Rewriter) -> ir.Value:
        format_ = self._format(op)
        cells = rw.insert_element(format_.unpack(rw, op.matrix), op.value, op.index)
        return format_.pack(rw, cells, like=op)

    def binary(self, op: coop.BinaryOp, rw: Rewriter) -> ir.Value:
        format_ = self._format(op)
        lhs, rhs = format_.unpack(rw, op.lhs), format_.unpack(rw, op.rhs)
        return format_.pack(
            rw, arithmetic.combine(rw, op.arithmetic, lhs, rhs), like=op
        )

    def times_scalar(self, op: coop.TimesScalarOp, rw: Rewriter) -> ir.Value:
        builder = coop.Builder(rw)
        is_integer = isinstance(op.scalar.type, ir.IntType)
        multiply = Arithmetic.IMul if is_integer else Arithmetic.FMul
        scalars = builder.fill(op.scalar, op.element_type, op.layout)
        return builder.binary(multiply, op.matrix, scalars, op.element_type, op.layout)

    def convert(self, op: coop.ConvertOp, rw: Rewriter) -> ir.Value:
        """Casts on the accumulator's side of a change of layout, which has fewer cells."""
        wave = Wave(rw, self.wave_size)
        target = Format(op.to_element_type, op.to_layout, self.wave_size)
        cells = self._format(op).unpack(rw, op.matrix)
        if (op.layout, op.to_layout) == (Layout.Factor, Layout.Accumulator):
            cells = shuffles.to_accumulator(wave, cells)
        cells = arithmetic.cast(rw, cells, target.cell, signed=op.signed)
        if (op.layout, op.to_layout) == (Layout.Accumulator, Layout.Factor):
            cells = shuffles.to_factor(wave, cells, target.cell_bits)
        return target.pack(rw, cells, like=op)

    def transpose(self, op: coop.TransposeOp, rw: Rewriter) -> ir.Value:
        format_ = self._format(op)
        words = format_.words(rw, op.matrix)
        words = shuffles.transpose(Wave(rw, self.wave_size), format_, words)
        return format_.from_words(rw, words, like=op)

    def muladd(self, op: coop.MulAddOp, rw: Rewriter) -> ir.Value:
        """WMMA wants a row of `a` in each lane, where a factor has a column."""
        a = coop.Builder(rw).transpose(op.a, op.factor_type, Layout.Factor)
        sums = Format(op.accumulator_type, Layout.Accumulator, self.wave_size)
        c = sums.words(rw, op.c)
        if op.factor_type is ElementType.Int8:
            d: ir.Value = amdgcn.Builder(rw).wmma_i32_16x16x16_iu8(
                op.signed_a, a, op.signed_b, op.b, c, clamp=op.saturate
            )
        else:
            d = _float_wmma(rw, op, a, c, sums)
        return sums.from_words(rw, d, like=op)


def _float_wmma(
    rw: Rewriter, op: coop.MulAddOp, a: ir.Value, c: ir.Value, sums: Format
) -> ir.Value:
    builder, element = amdgcn.Builder(rw), _WMMA_ELEMENTS[op.factor_type]
    is_half = op.factor_type is ElementType.Float16
    a, b = (rw.bitcast(factor, ir.VectorType(element, SIDE)) for factor in (a, op.b))
    if op.accumulator_type is ElementType.Float32:
        wide = (
            builder.wmma_f32_16x16x16_f16 if is_half else builder.wmma_f32_16x16x16_bf16
        )
        return wide(a, b, rw.bitcast(c, sums.cells))
    narrow = (
        builder.wmma_f16_16x16x16_f16 if is_half else builder.wmma_bf16_16x16x16_bf16
    )
    return narrow(
        a, b, rw.bitcast(c, ir.VectorType(element, 2 * sums.length)), high=False
    )

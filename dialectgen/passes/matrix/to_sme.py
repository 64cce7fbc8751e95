"""Lowers 2-D vectors of one tile, rows and packing to the `sme` dialect."""

from contextlib import AbstractContextManager

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics, matrix, sme
from dialectgen.dialects.passes import MatrixToSmeBase
from dialectgen.ir import Poison
from dialectgen.ir.edit.blocks import defined_functions
from dialectgen.kernels.addressing import Size, tile_side
from dialectgen.kernels.elements import I32, I64, all_lanes, lanes, row_type, tile_grid
from dialectgen.passes.matrix.conversion import VectorConversion, vector_type
from dialectgen.passes.matrix.packing import BandPacker
from dialectgen.passes.matrix.rows import RowReader, first_lanes
from dialectgen.rewrite import (
    GetElementPtr,
    Loop,
    Rewriter,
    Undef,
    Zero,
    apply_patterns,
    error_at,
    register_pass,
    remove_unused_declarations,
)


@register_pass
class MatrixToSme(MatrixToSmeBase):
    def run(self, module: ir.Module) -> None:
        _Preconditions().visit(module)
        for function in defined_functions(module):
            _Tiles(function).run()

        def lower_pack(op: matrix.PackOp, rw: Rewriter) -> None:
            BandPacker(op, rw, sme2=self.sme2).emit()
            rw.erase(op)

        def lower_read_row(op: matrix.ReadRowOp, rw: Rewriter) -> None:
            _lower_read_row(op, rw, sme2=self.sme2)

        apply_patterns(module, [lower_pack, lower_read_row])
        remove_unused_declarations(module)


class _Preconditions(matrix.Visitor):
    """Refuses what an earlier pass should have lowered, before anything is changed."""

    def visit_matmul(self, op: matrix.MatmulOp) -> None:
        raise _too_early(op, "matrix.matmul", "tile-matmul")

    def visit_transpose(self, op: matrix.TransposeOp) -> None:
        raise _too_early(op, "matrix.transpose", "tile-matmul")

    def visit_fill(self, op: matrix.FillOp) -> None:
        raise _too_early(op, "matrix.fill", "tile-matmul")


def _too_early(place: ir.Value, what: str, earlier: str) -> Exception:
    return error_at(
        place, f"matrix-to-sme cannot lower {what}", hint=f"run {earlier} first"
    )


class _Tiles(VectorConversion):
    def __init__(self, function: ir.Function) -> None:
        super().__init__(function)
        self.sme = sme.Builder(self.rw)

    def part_types(self, vector: matrix.Vector2DType) -> list[ir.Type]:
        return [sme.TileType(vector.element)]

    def convert(self, old: ir.Instruction, vector: matrix.Vector2DType) -> None:
        high, wide = tile_grid(vector)
        if high * wide > 1:
            raise _too_early(
                old, f"a vector of {high} by {wide} tiles", "split-vectors"
            )
        super().convert(old, vector)

    def visit_splat(self, op: matrix.SplatOp) -> None:
        rw, element = self.rw, op.value.type
        if isinstance(op.value, Zero):
            self.done(op, [self.sme.zero(sme.TileType(element))])
            return
        if isinstance(op.value, Undef):
            self.done(op, [self.sme.get_tile(sme.TileType(element))])
            return
        row = rw.splat(op.value, row_type(element))
        with self._each_slice(element) as loop:
            loop.carry(self.sme.insert_tile_slice(loop.carried[0], loop.index, row))
        self.done(op, loop.results)

    def visit_read(self, op: matrix.ReadOp) -> None:
        tile = self.sme.tile_load_masked(
            op.source, op.stride, op.rows, op.columns, op.padding
        )
        self.done(op, [tile])

    def visit_write(self, op: matrix.WriteOp) -> None:
        vector, layout = op.vector, sme.Layout.Horizontal
        if isinstance(vector, matrix.TransposedOp) and self._is_only_written(vector):
            vector, layout = vector.vector, sme.Layout.Vertical
        self.sme.tile_store_masked(
            self._tile(vector), op.destination, op.stride, op.rows, op.columns, layout
        )
        self.done(op)

    def visit_read_slice(self, op: matrix.ReadSliceOp) -> None:
        mask = first_lanes(vector_type(op).element, Size(self.rw, op.count))
        self.done(
            op,
            [self.sme.load_tile_slice(self._tile(op.tile), op.index, op.source, mask)],
        )

    def visit_write_slice(self, op: matrix.WriteSliceOp) -> None:
        mask = first_lanes(vector_type(op.tile).element, Size(self.rw, op.count))
        self.sme.store_tile_slice(self._tile(op.tile), op.index, op.destination, mask)
        self.done(op)

    def visit_transposed(self, op: matrix.TransposedOp) -> None:
        if self._is_only_written(op):
            self.done(op)
            return
        source = self._tile(op.vector)
        with self._each_slice(vector_type(op).element) as loop:
            column = self.sme.extract_tile_slice(
                source, loop.index, sme.Layout.Vertical
            )
            loop.carry(self.sme.insert_tile_slice(loop.carried[0], loop.index, column))
        self.done(op, loop.results)

    def visit_outer_product(self, op: matrix.OuterProductOp) -> None:
        assert isinstance(op.lhs.type, ir.VectorType)
        tile, factor = self._tile(op.accumulator), op.lhs.type.element
        if factor == vector_type(op).element:
            self.done(op, [self.sme.outerproduct(tile, op.lhs, op.rhs)])
            return
        integer_products = {
            matrix.Signedness.Signed: self.sme.smopa_4way,
            matrix.Signedness.Unsigned: self.sme.umopa_4way,
            matrix.Signedness.SignedUnsigned: self.sme.sumopa_4way,
            matrix.Signedness.UnsignedSigned: self.sme.usmopa_4way,
        }
        is_integer, mask = isinstance(factor, ir.IntType), all_lanes(factor)
        product = integer_products[op.signedness] if is_integer else self.sme.fmopa_2way
        self.done(op, [product(tile, op.lhs, op.rhs, mask, mask)])

    def _tile(self, vector: ir.Value) -> ir.Value:
        return self.parts(vector)[0]

    def _is_only_written(self, op: matrix.TransposedOp) -> bool:
        """If so, vertical stores do the transposing."""
        return all(isinstance(user, matrix.WriteOp) for user in self.rw.users(op))

    def _each_slice(self, element: ir.Type) -> AbstractContextManager[Loop]:
        """A loop that carries a new tile."""
        side = self.rw.trunc(tile_side(self.rw, element).value, I32)
        tile = self.sme.get_tile(sme.TileType(element))
        return self.rw.for_range(0, side, carried=[tile], name="slice")


def _lower_read_row(op: matrix.ReadRowOp, rw: Rewriter, *, sme2: bool) -> None:
    assert isinstance(op.type, ir.VectorType)
    element, piece = op.type.element, row_type(op.type.element)
    reader = RowReader(
        element, op.type.count // piece.count, Size(rw, op.count), sme2=sme2
    )
    pieces = reader.read(*_base_and_offset(rw, op.source, element))
    if len(pieces) == 1:
        rw.replace(op, pieces[0])
        return
    for user in rw.users(op):
        if isinstance(user, llvm_intrinsics.VectorExtractOp) and user.type == piece:
            rw.replace(user, pieces[user.index // piece.count])
    if not rw.has_users(op):
        rw.erase(op)
        return
    whole: ir.Value = Poison(op.type)
    for number, vector in enumerate(pieces):
        whole = llvm_intrinsics.Builder(rw).vector_insert(
            whole, vector, number * lanes(element)
        )
    rw.replace(op, whole)


def _base_and_offset(
    rw: Rewriter, address: ir.Value, element: ir.Type
) -> tuple[ir.Value, Size]:
    match address:
        case GetElementPtr(base, [index]) if (
            address.source_etype == element and index.type == I64
        ):
            return base, Size(rw, index)
    return address, Size(rw, 0)

"""Splits 2-D vectors of several tiles into vectors of one tile, in row-major order."""

from collections.abc import Iterator

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics, matrix
from dialectgen.ir.blocks import defined_functions
from dialectgen.passes.matrix.addressing import Size, View, tile_side
from dialectgen.passes.matrix.conversion import Parts, VectorConversion, vector_type
from dialectgen.passes.matrix.elements import block_type, lanes, row_type, tile_grid
from dialectgen.rewrite import Pass, register_pass, remove_unused_declarations


@register_pass
class SplitVectors(Pass):
    name = "split-vectors"
    summary = "split 2-D vectors of several tiles into vectors of one tile"

    def run(self, module: ir.Module) -> None:
        for function in defined_functions(module):
            _Splitter(function).run()
        remove_unused_declarations(module)


class _Splitter(VectorConversion):
    def __init__(self, function: ir.Function) -> None:
        super().__init__(function)
        self.matrix = matrix.Builder(self.rw)

    def part_types(self, vector: matrix.Vector2DType) -> list[ir.Type] | None:
        high, wide = tile_grid(vector)
        return [block_type(vector.element)] * (high * wide) if high * wide > 1 else None

    def visit_splat(self, op: matrix.SplatOp) -> None:
        types = self.part_types(vector_type(op)) or []
        self.done(op, [self.matrix.splat(kind, op.value) for kind in types])

    def visit_read(self, op: matrix.ReadOp) -> None:
        vector = vector_type(op)
        tiles = [
            self.matrix.read(
                block_type(vector.element), at, op.stride, rows, columns, op.padding
            )
            for at, rows, columns in self._corners(op, vector, op.source)
        ]
        self.done(op, tiles)

    def visit_write(self, op: matrix.WriteOp) -> None:
        corners = self._corners(op, vector_type(op.vector), op.destination)
        for tile, (at, rows, columns) in zip(
            self.parts(op.vector), corners, strict=True
        ):
            self.matrix.write(tile, at, op.stride, rows, columns)
        self.done(op)

    def visit_transposed(self, op: matrix.TransposedOp) -> None:
        tiles, (_, wide) = self.parts(op.vector), tile_grid(vector_type(op.vector))
        by_column = (tile for column in range(wide) for tile in tiles[column::wide])
        self.done(op, [self.matrix.transposed(tile) for tile in by_column])

    def visit_outer_product(self, op: matrix.OuterProductOp) -> None:
        lhs, rhs = self._pieces(op.lhs), self._pieces(op.rhs)
        pairs = [(left, right) for left in lhs for right in rhs]
        tiles = [
            self.matrix.outer_product(tile, left, right, op.signedness)
            for tile, (left, right) in zip(
                self.parts(op.accumulator), pairs, strict=True
            )
        ]
        self.done(op, tiles)

    def _corners(
        self,
        op: matrix.ReadOp | matrix.WriteOp,
        vector: matrix.Vector2DType,
        start: ir.Value,
    ) -> Iterator[tuple[ir.Value, ir.Value, ir.Value]]:
        """For each tile: its address, and the rows and columns from there to the edge."""
        rw, (high, wide) = self.rw, tile_grid(vector)
        side = tile_side(rw, vector.element)
        memory = View(start, vector.element, Size(rw, op.stride))
        for row in range(high):
            band, rows = memory.down(side * row), Size(rw, op.rows).after(side * row)
            for column in range(wide):
                columns = Size(rw, op.columns).after(side * column)
                yield band.right(side * column).pointer, rows.value, columns.value

    def _pieces(self, row: ir.Value) -> Parts:
        """A 1-D vector, cut at the edges of tiles."""
        assert isinstance(row.type, ir.VectorType)
        piece = row_type(row.type.element)
        if row.type == piece:
            return [row]
        starts = range(0, row.type.count, lanes(piece.element))
        extract = llvm_intrinsics.Builder(self.rw).vector_extract
        return [extract(piece, row, start) for start in starts]

"""Splits 2-D vectors of several tiles into vectors of one tile, in row-major order.

Tiles that lie side by side in memory are read and written by one loop over their rows,
which costs less than a loop for each.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics, matrix
from dialectgen.dialects.passes import SplitVectorsBase
from dialectgen.ir.edit.blocks import defined_functions
from dialectgen.kernels.addressing import Size, View, tile_side
from dialectgen.kernels.elements import block_type, lanes, row_type, tile_grid
from dialectgen.kernels.loops import RowLoop
from dialectgen.passes.matrix.conversion import Parts, VectorConversion, vector_type
from dialectgen.rewrite import (
    Undef,
    Zero,
    register_pass,
    remove_unused_declarations,
)

# Takes a tile, a row's number, an address and a count, and returns the tile afterwards.
_SliceMove = Callable[[ir.Value, ir.Value, ir.Value, ir.Value], ir.Value]


@register_pass
class SplitVectors(SplitVectorsBase):
    def run(self, module: ir.Module) -> None:
        for function in defined_functions(module):
            _Splitter(function).run()
        remove_unused_declarations(module)


@dataclass(frozen=True)
class _Band:
    """The memory of one row of tiles. Counts run from a tile's corner to the mask's edge."""

    memory: View
    rows: Size
    starts: list[Size]
    columns: list[Size]

    def tiles(self) -> Iterator[tuple[ir.Value, ir.Value, ir.Value, ir.Value]]:
        """Each tile's address, stride, rows and columns."""
        for start, columns in zip(self.starts, self.columns, strict=True):
            corner = self.memory.right(start)
            yield corner.pointer, corner.stride.value, self.rows.value, columns.value

    def each_slice(self, tiles: Parts, move: _SliceMove) -> Parts:
        """Moves the rows of all the tiles in one loop."""

        def step(
            address: ir.Value, offsets: Sequence[Size], indices: Parts, now: Parts
        ) -> Parts:
            moved = []
            for tile, start, count in zip(now, self.starts, self.columns, strict=True):
                base = self.memory.at(address).right(start)
                for index, offset in zip(indices, offsets, strict=True):
                    tile = move(tile, index, base.right(offset).pointer, count.value)
                moved.append(tile)
            return moved

        loop = RowLoop(self.memory, self.rows, self.memory.element)
        return loop.emit(self.memory.pointer, tiles, step)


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
        tile = block_type(vector_type(op).element)
        parts: list[ir.Value] = []
        for band in self._bands(op, vector_type(op), op.source):
            if len(band.columns) > 1 and isinstance(op.padding, Undef | Zero):
                blank = [self.matrix.splat(tile, op.padding) for _ in band.columns]
                parts += band.each_slice(blank, self.matrix.read_slice)
            else:
                parts += [
                    self.matrix.read(tile, *place, op.padding) for place in band.tiles()
                ]
        self.done(op, parts)

    def visit_write(self, op: matrix.WriteOp) -> None:
        vector = vector_type(op.vector)
        parts, (_, wide) = self.parts(op.vector), tile_grid(vector)
        for number, band in enumerate(self._bands(op, vector, op.destination)):
            tiles = parts[number * wide :][:wide]
            if wide > 1:
                band.each_slice(tiles, self._write_slice)
            else:
                self.matrix.write(tiles[0], *next(band.tiles()))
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

    def _write_slice(self, tile: ir.Value, *place: ir.Value) -> ir.Value:
        self.matrix.write_slice(tile, *place)
        return tile

    def _bands(
        self,
        op: matrix.ReadOp | matrix.WriteOp,
        vector: matrix.Vector2DType,
        start: ir.Value,
    ) -> Iterator[_Band]:
        rw, (high, wide) = self.rw, tile_grid(vector)
        side = tile_side(rw, vector.element)
        memory = View(start, vector.element, Size(rw, op.stride))
        starts = [side * column for column in range(wide)]
        columns = [Size(rw, op.columns).after(first) for first in starts]
        for row in range(high):
            first = side * row
            yield _Band(
                memory.down(first), Size(rw, op.rows).after(first), starts, columns
            )

    def _pieces(self, row: ir.Value) -> Parts:
        """A 1-D vector, cut at the edges of tiles."""
        assert isinstance(row.type, ir.VectorType)
        piece = row_type(row.type.element)
        if row.type == piece:
            return [row]
        starts = range(0, row.type.count, lanes(piece.element))
        extract = llvm_intrinsics.Builder(self.rw).vector_extract
        return [extract(piece, row, start) for start in starts]

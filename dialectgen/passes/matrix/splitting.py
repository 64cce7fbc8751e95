"""Splits 2-D vectors of several tiles into vectors of one tile, in row-major order.

Tiles that lie side by side in memory are read and written by one loop over their rows,
which costs less than a loop for each.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics, matrix
from dialectgen.dialects.passes import SplitVectorsBase
from dialectgen.kernels.addressing import Size, View, tile_side
from dialectgen.kernels.elements import block_type, lanes, row_type, tile_grid
from dialectgen.kernels.sme.slices import RowLoop, SomeRows
from dialectgen.passes.matrix.conversion import Parts, has_vectors, vector_type
from dialectgen.rewrite import (
    Converter,
    Rewriter,
    Undef,
    Zero,
    apply_conversion,
    register_pass,
    remove_unused_declarations,
)

# Takes a tile, a row's number, an address and a count, and returns the tile afterwards.
_SliceMove = Callable[[ir.Value, ir.Value, ir.Value, ir.Value], ir.Value]


@register_pass
class SplitVectors(SplitVectorsBase):
    def run(self, module: ir.Module) -> None:
        if not has_vectors(module):
            return
        patterns = _splat, _read, _write, _transposed, _outer_product
        apply_conversion(module, _tile_types, patterns)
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

        def step(rows: SomeRows, now: Parts) -> Parts:
            moved = []
            for tile, start, count in zip(now, self.starts, self.columns, strict=True):
                for index, address in zip(
                    rows.indices, rows.addresses(start), strict=True
                ):
                    tile = move(tile, index, address, count.value)
                moved.append(tile)
            return moved

        loop = RowLoop(self.memory.stride, self.rows, self.memory.element)
        return loop.emit(self.memory, tiles, step)


def _tile_types(type_: ir.Type) -> list[ir.Type] | None:
    if not isinstance(type_, matrix.Vector2DType):
        return None
    high, wide = tile_grid(type_)
    return [block_type(type_.element)] * (high * wide) if high * wide > 1 else None


def _splat(op: matrix.SplatOp, rw: Converter) -> Parts | None:
    tiles = _tile_types(op.type) or ()
    return [matrix.Builder(rw).splat(tile, op.value) for tile in tiles] or None


def _read(op: matrix.ReadOp, rw: Converter) -> Parts | None:
    if not _tile_types(op.type):
        return None
    ops, tile = matrix.Builder(rw), block_type(vector_type(op).element)
    parts: list[ir.Value] = []
    for band in _bands(rw, op, vector_type(op), op.source):
        if len(band.columns) > 1 and isinstance(op.padding, Undef | Zero):
            blank = [ops.splat(tile, op.padding) for _ in band.columns]
            parts += band.each_slice(blank, ops.read_slice)
        else:
            parts += [ops.read(tile, *place, op.padding) for place in band.tiles()]
    return parts


def _write(op: matrix.WriteOp, rw: Converter) -> Parts | None:
    if not _tile_types(op.vector.type):
        return None
    ops, vector = matrix.Builder(rw), vector_type(op.vector)

    def write_slice(tile: ir.Value, *place: ir.Value) -> ir.Value:
        ops.write_slice(tile, *place)
        return tile

    parts, (_, wide) = rw.parts(op.vector), tile_grid(vector)
    for number, band in enumerate(_bands(rw, op, vector, op.destination)):
        tiles = parts[number * wide :][:wide]
        if wide > 1:
            band.each_slice(tiles, write_slice)
        else:
            ops.write(tiles[0], *next(band.tiles()))
    return ()


def _transposed(op: matrix.TransposedOp, rw: Converter) -> Parts | None:
    if not _tile_types(op.type):
        return None
    tiles, (_, wide) = rw.parts(op.vector), tile_grid(vector_type(op.vector))
    by_column = (tile for column in range(wide) for tile in tiles[column::wide])
    return [matrix.Builder(rw).transposed(tile) for tile in by_column]


def _outer_product(op: matrix.OuterProductOp, rw: Converter) -> Parts | None:
    if not _tile_types(op.type):
        return None
    lhs, rhs = _pieces(rw, op.lhs), _pieces(rw, op.rhs)
    pairs = [(left, right) for left in lhs for right in rhs]
    return [
        matrix.Builder(rw).outer_product(tile, left, right, op.signedness)
        for tile, (left, right) in zip(rw.parts(op.accumulator), pairs, strict=True)
    ]


def _bands(
    rw: Rewriter,
    op: matrix.ReadOp | matrix.WriteOp,
    vector: matrix.Vector2DType,
    start: ir.Value,
) -> Iterator[_Band]:
    high, wide = tile_grid(vector)
    side = tile_side(rw, vector.element)
    memory = View(start, vector.element, Size(rw, op.stride))
    starts = [side * column for column in range(wide)]
    columns = [Size(rw, op.columns).after(first) for first in starts]
    for row in range(high):
        first = side * row
        yield _Band(memory.down(first), Size(rw, op.rows).after(first), starts, columns)


def _pieces(rw: Rewriter, row: ir.Value) -> Parts:
    """A 1-D vector, cut at the edges of tiles."""
    assert isinstance(row.type, ir.VectorType)
    piece = row_type(row.type.element)
    if row.type == piece:
        return [row]
    starts = range(0, row.type.count, lanes(piece.element))
    extract = llvm_intrinsics.Builder(rw).vector_extract
    return [extract(piece, row, start) for start in starts]

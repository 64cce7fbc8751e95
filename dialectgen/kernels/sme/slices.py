"""Moves the rows of a band of tiles from and to memory."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from llvmlite import ir

from dialectgen.dialects import sme
from dialectgen.kernels.addressing import ALL, Size, View, tile_side
from dialectgen.kernels.elements import I32, lanes
from dialectgen.kernels.loops import Vectors, do_while, repeat, trip_counts
from dialectgen.kernels.sme.machine import Machine
from dialectgen.kernels.sme.rows import GroupLine, first_lanes
from dialectgen.rewrite import Rewriter

Tiles = Sequence[ir.Value]

# In one trip of a loop, which is as far as an instruction's offset reaches.
_MOST_SLICES = 4


def slices_per_trip(element: ir.Type) -> int:
    """A number that divides a tile's side at every vector length."""
    return min(lanes(element), _MOST_SLICES)


def slice_indices(rw: Rewriter, first: ir.Value, count: int) -> list[ir.Value]:
    return [first, *(rw.add(first, I32(offset)) for offset in range(1, count))]


class SomeRows(NamedTuple):
    """The rows of one trip: the first in memory, the offsets from it, and their slices."""

    first: View
    offsets: Sequence[Size]
    indices: Vectors

    def addresses(self, column: Size) -> list[ir.Value]:
        """The offset is added last, so that it folds into the access."""
        base = self.first.right(column)
        return [base.right(offset).pointer for offset in self.offsets]


RowStep = Callable[[SomeRows, Tiles], Tiles]


class _Cursor(NamedTuple):
    row: ir.Value
    memory: View
    tiles: Tiles


class RowLoop:
    """A loop over the rows in memory of a band of tiles, several rows a trip.

    What it needs is computed where the rewriter stands when it is made. `rows` is ALL for a
    whole band.
    """

    def __init__(self, stride: Size, rows: Size, tile_element: ir.Type) -> None:
        self.rw, unroll = rows.rw, slices_per_trip(tile_element)
        self.offsets = [stride * row for row in range(unroll + 1)]
        self.side, self.is_whole = (
            tile_side(rows.rw, tile_element),
            rows.constant == ALL,
        )
        count = self.side if self.is_whole else rows.min(self.side).max(0)
        self.loops = [] if self.is_whole else trip_counts(count, (unroll, 1))

    def emit(self, memory: View, tiles: Tiles, step: RowStep) -> Tiles:
        cursor = _Cursor(I32(0), memory, tiles)
        if self.is_whole:
            end, trip = self.rw.trunc(self.side.value, I32), len(self.offsets) - 1
            cursor = do_while(
                self.rw,
                cursor,
                lambda now: self.rw.icmp_unsigned("!=", now.row, end),
                partial(self._trip, step, trip),
                "rows",
            )
        for unroll, trips in self.loops:
            cursor = repeat(trips, cursor, partial(self._trip, step, unroll), "rows")
        return cursor.tiles

    def _trip(self, step: RowStep, count: int, now: _Cursor) -> _Cursor:
        *indices, following = slice_indices(self.rw, now.row, count + 1)
        tiles = step(SomeRows(now.memory, self.offsets[:count], indices), now.tiles)
        return _Cursor(following, now.memory.right(self.offsets[count]), tiles)


class Slices:
    """Loads and stores the first `columns` columns of `wide` tiles, straight from ZA."""

    def __init__(self, element: ir.Type, wide: int, columns: Size) -> None:
        self.sme, side = sme.Builder(columns.rw), tile_side(columns.rw, element)
        self.starts = [side * tile for tile in range(wide)]
        self.masks = [first_lanes(element, columns, start) for start in self.starts]

    def load(self, rows: SomeRows, tiles: Tiles) -> Tiles:
        loaded = []
        for tile, start, mask in zip(tiles, self.starts, self.masks, strict=True):
            for index, address in zip(rows.indices, rows.addresses(start), strict=True):
                tile = self.sme.load_tile_slice(tile, index, address, mask)
            loaded.append(tile)
        return loaded

    def store(self, tiles: Tiles, rows: SomeRows, _: Tiles) -> Tiles:
        for tile, start, mask in zip(tiles, self.starts, self.masks, strict=True):
            for index, address in zip(rows.indices, rows.addresses(start), strict=True):
                self.sme.store_tile_slice(tile, index, address, mask)
        return []


class GroupSlices:
    """The same for four tiles, of which SME2 moves a whole row at a time."""

    def __init__(self, element: ir.Type, columns: Size) -> None:
        self.sme, self.zero = sme.Builder(columns.rw), Size(columns.rw, 0)
        self.element, self.line = element, GroupLine(element, columns)

    def load(self, rows: SomeRows, tiles: Tiles) -> Tiles:
        for index, address in zip(rows.indices, rows.addresses(self.zero), strict=True):
            pairs = zip(tiles, self.line.load(address, self.element), strict=True)
            tiles = [self.sme.insert_tile_slice(t, index, row) for t, row in pairs]
        return tiles

    def store(self, tiles: Tiles, rows: SomeRows, _: Tiles) -> Tiles:
        for index, address in zip(rows.indices, rows.addresses(self.zero), strict=True):
            vectors = [self.sme.extract_tile_slice(tile, index) for tile in tiles]
            self.line.store(vectors, address)
        return []


def slices_of(machine: Machine, wide: int, columns: Size) -> Slices | GroupSlices:
    if machine.sme2 and wide == GroupLine.wide:
        return GroupSlices(machine.sum, columns)
    return Slices(machine.sum, wide, columns)

"""Where a grid of sums starts from, and where it goes."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import add
from typing import NamedTuple

from llvmlite import ir

from dialectgen.dialects import sme
from dialectgen.kernels.addressing import ALL, Size, View
from dialectgen.kernels.arithmetic import Arithmetic
from dialectgen.kernels.blocking import Block
from dialectgen.kernels.elements import I64, row_type
from dialectgen.kernels.epilogue import (
    Columns,
    Line,
    OneVector,
    Place,
    Rows,
    ShiftRight,
    Stage,
    bind_store,
)
from dialectgen.kernels.loops import Vectors, either
from dialectgen.kernels.problem import Problem
from dialectgen.kernels.sme.arithmetic import GroupArithmetic
from dialectgen.kernels.sme.machine import Machine
from dialectgen.kernels.sme.microkernel import Grid
from dialectgen.kernels.sme.rows import (
    GroupLine,
    MaskedLanes,
    RowReader,
    first_lanes,
    members,
)
from dialectgen.kernels.sme.slices import RowLoop, Slices, SomeRows, Tiles
from dialectgen.kernels.sme.sources import Prepacked, Source


class Store(NamedTuple):
    """Finishes `wide` vectors of each of some rows, `start` columns into a grid."""

    start: Size
    wide: int
    run: Callable[[Vectors, Place], None]


class Patch(NamedTuple):
    """The part of a block that a grid covers. `row` and `column` count from its corner."""

    block: Block
    row: Size
    band_rows: Sequence[Size]
    """ALL for a band that is known to be whole."""
    column: Size
    wide: int

    @property
    def columns(self) -> Size:
        """From here to the block's right edge."""
        return self.block.columns.length - self.column


class Sink:
    def __init__(self, machine: Machine, problem: Problem, right: Source) -> None:
        self.machine, self.rw, self.sme = machine, machine.rw, machine.sme
        weights = right if isinstance(right, Prepacked) else None
        self.problem, self.weights = problem, weights
        self.tile = sme.TileType(machine.sum)
        self.math = (GroupArithmetic if machine.sme2 else Arithmetic)(machine.rw)
        self.stages: Sequence[Stage] = problem.stages
        if weights and weights.layout.shift:
            self.stages = (ShiftRight(weights.layout.shift), *problem.stages)

    def start(self, patch: Patch) -> Grid:
        resume = partial(self._load, patch)
        continues = self.problem.or_accumulates(patch.block.continues)
        return either(self.rw, continues, resume, partial(self._fresh, patch))

    def finish(self, patch: Patch, grid: Grid) -> None:
        if not self.stages:
            self._store(patch, grid)
            return
        with self.rw.if_(patch.block.is_last) as last:
            self._store_finished(patch, grid)
            last.otherwise()
            self._store(patch, grid)

    def biases(self, column: Size, wide: int) -> Vectors:
        assert self.weights is not None
        machine, layout = self.machine, self.weights.layout
        count = layout.width if machine.sme2 else machine.size(ALL)
        reader = RowReader(machine.sum, wide, count, sme2=machine.sme2)
        bases = reader.bases(layout.biases(self.weights.packed, column))
        return reader.read(bases, machine.size(0))

    def stores(
        self, stages: Sequence[Stage], column: Size, wide: int, end: Size
    ) -> list[Store]:
        """What finishes `wide` vectors of C, from `column` up to `end`.

        With SME2 a whole group of them has one store, and otherwise each has its own.
        """
        machine, output = self.machine, self.problem.c.element

        def store(start: Size, line: Line) -> Store:
            columns = Columns(self.math, line, column + start, output)
            return Store(start, line.wide, bind_store(stages, columns))

        def one_vector(start: Size) -> Line:
            mask = first_lanes(machine.sum, end, column + start)
            return OneVector(MaskedLanes(self.rw, mask))

        if machine.sme2 and wide == GroupLine.wide:
            return [store(machine.size(0), GroupLine(machine.sum, end - column))]
        starts = (machine.side * number for number in range(wide))
        return [store(start, one_vector(start)) for start in starts]

    def _fresh(self, patch: Patch) -> Grid:
        grid = [
            [self.sme.zero(self.tile) for _ in range(patch.wide)]
            for _ in patch.band_rows
        ]
        if self.weights is None:
            return grid
        biases = self.biases(patch.block.columns.start + patch.column, patch.wide)
        return [list(map(self._add_to_rows, tiles, biases)) for tiles in grid]

    def _add_to_rows(self, tile: ir.Value, vector: ir.Value) -> ir.Value:
        element = self.machine.sum
        if isinstance(element, ir.IntType):
            return self.sme.add_vector(tile, vector)
        return self.sme.outerproduct(tile, ir.Constant(row_type(element), 1.0), vector)

    def _bands(self, patch: Patch, corner: View) -> Iterator[tuple[RowLoop, View]]:
        """One at a time, so that no band's counts wait in registers for another."""
        first = corner.down(patch.row).right(patch.column)
        for number, rows in enumerate(patch.band_rows):
            loop = RowLoop(first.stride, rows, self.machine.sum)
            yield loop, first.down(self.machine.side * number)

    def _load(self, patch: Patch) -> Grid:
        slices = Slices(self.machine.sum, patch.wide, patch.columns)
        return [
            loop.emit(
                band,
                [self.sme.get_tile(self.tile) for _ in range(patch.wide)],
                slices.load,
            )
            for loop, band in self._bands(patch, patch.block.sums)
        ]

    def _store(self, patch: Patch, grid: Grid) -> None:
        slices = Slices(self.machine.sum, patch.wide, patch.columns)
        for tiles, (loop, band) in zip(
            grid, self._bands(patch, patch.block.sums), strict=True
        ):
            loop.emit(band, [], partial(slices.store, tiles))

    def _store_finished(self, patch: Patch, grid: Grid) -> None:
        block, side = patch.block, self.machine.side
        first = block.columns.start + patch.column
        stores = self.stores(self.stages, first, patch.wide, block.columns.end)
        bands = self._bands(
            patch, self.problem.c.down(block.rows.start).right(block.columns.start)
        )
        for number, (tiles, (loop, band)) in enumerate(zip(grid, bands, strict=True)):
            top = block.rows.start + patch.row + side * number
            loop.emit(band, [], partial(self._finish_rows, tiles, stores, top))

    def _finish_rows(
        self,
        tiles: Tiles,
        stores: Sequence[Store],
        top: Size,
        some: SomeRows,
        _: Tiles,
    ) -> Tiles:
        rows = Rows(lambda: top + Size(self.rw, self.rw.zext(some.indices[0], I64)))
        if stores[0].wide == 1:
            for tile, store in zip(tiles, stores, strict=True):
                place = Place(rows, some.addresses(store.start))
                store.run(self._rows_of(tile, some.indices), place)
            return []
        for number, index in enumerate(some.indices):
            vectors = [self.sme.extract_tile_slice(tile, index) for tile in tiles]
            address = some.first.right(some.offsets[number]).pointer
            row = Rows(partial(add, rows.first, number))
            stores[0].run(vectors, Place(row, [address]))
        return []

    def _rows_of(self, tile: ir.Value, indices: Vectors) -> Vectors:
        if self.machine.sme2 and len(indices) > 1:
            return members(
                self.rw, self.sme.multi_extract(tile, indices[0], len(indices))
            )
        return [self.sme.extract_tile_slice(tile, index) for index in indices]

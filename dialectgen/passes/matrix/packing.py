"""Lowers `matrix.pack` by passing the band through ZA: rows go in and columns come out.

The other way round would do as well on hardware, but QEMU leaves stale data in the
inactive lanes of a vertical load.
"""

from collections.abc import Callable
from functools import partial

from llvmlite import ir

from dialectgen.dialects import matrix, sme
from dialectgen.passes.matrix.addressing import Size, advance, tile_side
from dialectgen.passes.matrix.elements import lanes, row_type, sum_type, ways
from dialectgen.passes.matrix.loops import State, loop_while, repeat, trip_counts
from dialectgen.passes.matrix.rows import (
    RowReader,
    all_lanes,
    as_group,
    first_lanes,
    group_type,
)
from dialectgen.rewrite import Rewriter

_I32 = ir.IntType(32)
_WIDE_CHUNK = 4  # In tiles.

# Moves so many rows from an address into the tiles, from a slice on.
_RowMove = Callable[[int, ir.Value, ir.Value, State], State]


class BandPacker:
    """Emits the loops for one op where the rewriter stands."""

    def __init__(self, op: matrix.PackOp, rw: Rewriter, *, sme2: bool) -> None:
        self.op, self.rw, self.sme2 = op, rw, sme2
        self.sme = sme.Builder(rw)
        # A group of narrow factors moves as one element of the sum's type.
        self.factor, self.word = op.factor, sum_type(op.factor)
        self.group = lanes(self.word)  # Divides the side at every vector length.
        self.side = tile_side(rw, self.word)
        self.length = self.side * ways(self.factor)
        self.tile_size = self.side * self.side
        self.offsets = [Size(rw, op.stride) * row for row in range(self.group + 1)]
        rows = Size(rw, op.rows).min(self.side).max(0)
        self.row_loops = trip_counts(rows, (self.group, 1))

    def emit(self) -> None:
        state: State = [self.op.columns, self.op.source, self.op.destination]
        for wide in (_WIDE_CHUNK, 1):
            fills, chunk = partial(self._fills, wide), partial(self._chunk, wide)
            state = loop_while(self.rw, state, fills, chunk, "pack")

    def _fills(self, wide: int, state: State) -> ir.Value:
        return Size(self.rw, state[0]) > self.length * (wide - 1)

    def _chunk(self, wide: int, state: State) -> State:
        """Packs `wide` tiles. The state is the columns left, the source and the target."""
        columns, source, target = Size(self.rw, state[0]), state[1], state[2]
        tiles = self._load(wide, source, columns)
        count = self.side
        if wide == 1:
            group = ways(self.factor)
            count = count.min((columns + (group - 1)) // group)
        self._store(tiles, target, count)
        width = self.length * wide
        return [
            (columns - width).value,
            advance(source, self.factor, width),
            advance(target, self.word, self.tile_size * wide),
        ]

    def _load(self, wide: int, source: ir.Value, columns: Size) -> State:
        # A slice can be loaded directly only if its lanes are the factors themselves.
        if self.factor == self.word and not (self.sme2 and wide > 1):
            masks = [
                first_lanes(self.word, columns - self.side * n) for n in range(wide)
            ]
            move: _RowMove = partial(self._load_slices, masks)
        else:
            move = partial(
                self._insert_rows, RowReader(self.factor, wide, columns, sme2=self.sme2)
            )

        def rows(count: int, state: State) -> State:
            index, address, *tiles = state
            return [
                self.rw.add(index, _I32(count)),
                advance(address, self.factor, self.offsets[count]),
                *move(count, address, index, tiles),
            ]

        tiles = [self.sme.get_tile(sme.TileType(self.word)) for _ in range(wide)]
        state: State = [_I32(0), source, *tiles]
        for unroll, trips in self.row_loops:
            state = repeat(trips, state, partial(rows, unroll), "pack.rows")
        return state[2:]

    def _load_slices(
        self, masks: State, count: int, address: ir.Value, index: ir.Value, tiles: State
    ) -> State:
        loaded = []
        for number, (tile, mask) in enumerate(zip(tiles, masks, strict=True)):
            base = advance(address, self.word, self.side * number)
            for row in range(count):
                start = advance(base, self.word, self.offsets[row])
                tile = self.sme.load_tile_slice(
                    tile, self._slice(index, row), start, mask
                )
            loaded.append(tile)
        return loaded

    def _insert_rows(
        self,
        reader: RowReader,
        count: int,
        address: ir.Value,
        index: ir.Value,
        tiles: State,
    ) -> State:
        rows = [reader.read(address, offset) for offset in self.offsets[:count]]
        filled = []
        for number, tile in enumerate(tiles):
            vectors = [
                self.rw.bitcast(row[number], row_type(self.word)) for row in rows
            ]
            if self.sme2 and count > 1:
                tile = self.sme.multi_insert(tile, index, as_group(self.rw, vectors))
            else:
                for row, vector in enumerate(vectors):
                    tile = self.sme.insert_tile_slice(
                        tile, self._slice(index, row), vector
                    )
            filled.append(tile)
        return filled

    def _store(self, tiles: State, target: ir.Value, count: Size) -> None:
        """Stores at least `count` columns of each tile, which is 1 or more."""
        rw = self.rw
        bases = [
            advance(target, self.word, self.tile_size * n) for n in range(len(tiles))
        ]
        # These stores take only a register as an offset. With a counter for each, LLVM
        # cannot turn the offsets into multiples of the vector length and add them apart.
        starts = [(self.side * n).value for n in range(1 if self.sme2 else self.group)]
        step, end = self.side * self.group, rw.trunc(count.value, _I32)
        with rw.do_while(carried=[_I32(0), *starts], name="pack.columns") as loop:
            index, offsets = loop.carried[0], [Size(rw, at) for at in loop.carried[1:]]
            for tile, base in zip(tiles, bases, strict=True):
                for column, offset in enumerate(offsets):
                    address = advance(base, self.word, offset)
                    self._store_columns(tile, self._slice(index, column), address)
            following = self._slice(index, self.group)
            loop.carry(following, *((offset + step).value for offset in offsets))
            loop.repeat_if(rw.icmp_signed("<", following, end))

    def _store_columns(
        self, tile: ir.Value, index: ir.Value, address: ir.Value
    ) -> None:
        vertical = sme.Layout.Vertical
        if self.sme2:
            columns = self.sme.multi_extract(tile, index, self.group, vertical)
            mask = self.sme.multi_all(group_type(self.word, self.group))
            self.sme.multi_store(columns, address, mask)
        else:
            self.sme.store_tile_slice(
                tile, index, address, all_lanes(self.word), vertical
            )

    def _slice(self, index: ir.Value, offset: int) -> ir.Value:
        return self.rw.add(index, _I32(offset)) if offset else index

"""Lowers `matrix.pack` by passing the band through ZA: rows go in and columns come out.

The other way round would do as well on hardware, but QEMU leaves stale data in the
inactive lanes of a vertical load.
"""

from collections.abc import Sequence
from functools import partial

from llvmlite import ir

from dialectgen.dialects import matrix, sme
from dialectgen.kernels.addressing import Size, View, advance, tile_side
from dialectgen.kernels.elements import (
    I32,
    all_lanes,
    group_type,
    row_type,
    sum_type,
    ways,
)
from dialectgen.kernels.loops import (
    RowLoop,
    RowStep,
    State,
    loop_while,
    slice_indices,
    slices_per_trip,
)
from dialectgen.passes.matrix.rows import RowReader, as_group, first_lanes
from dialectgen.rewrite import Rewriter

_WIDE_CHUNK = 4  # In tiles.


class BandPacker:
    """Emits the loops for one op where the rewriter stands."""

    def __init__(self, op: matrix.PackOp, rw: Rewriter, *, sme2: bool) -> None:
        self.op, self.rw, self.sme2 = op, rw, sme2
        self.sme = sme.Builder(rw)
        # A group of narrow factors moves as one element of the sum's type.
        self.factor, self.word = op.factor, sum_type(op.factor)
        self.group = slices_per_trip(self.word)
        self.side = tile_side(rw, self.word)
        self.length = self.side * ways(self.factor)
        self.tile_size = self.side * self.side
        source = View(op.source, self.factor, Size(rw, op.stride))
        self.rows = RowLoop(source, Size(rw, op.rows), self.word)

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
        bases = [advance(target, self.word, self.tile_size * n) for n in range(wide)]
        store = self._store_groups if self.sme2 else self._store_slices
        store(tiles, bases, count)
        width = self.length * wide
        return [
            (columns - width).value,
            advance(source, self.factor, width),
            advance(target, self.word, self.tile_size * wide),
        ]

    def _load(self, wide: int, source: ir.Value, columns: Size) -> State:
        # A slice can be loaded directly only if its lanes are the factors themselves.
        if self.factor == self.word:
            masks = [
                first_lanes(self.word, columns - self.side * n) for n in range(wide)
            ]
            step: RowStep = partial(self._load_slices, masks)
        else:
            reader = RowReader(self.factor, wide, columns, sme2=self.sme2)
            step = partial(self._insert_rows, reader)
        tiles = [self.sme.get_tile(sme.TileType(self.word)) for _ in range(wide)]
        return self.rows.emit(source, tiles, step)

    def _load_slices(
        self,
        masks: State,
        address: ir.Value,
        offsets: Sequence[Size],
        indices: State,
        tiles: State,
    ) -> State:
        loaded = []
        for number, (tile, mask) in enumerate(zip(tiles, masks, strict=True)):
            base = advance(address, self.word, self.side * number)
            for index, offset in zip(indices, offsets, strict=True):
                start = advance(base, self.word, offset)
                tile = self.sme.load_tile_slice(tile, index, start, mask)
            loaded.append(tile)
        return loaded

    def _insert_rows(
        self,
        reader: RowReader,
        address: ir.Value,
        offsets: Sequence[Size],
        indices: State,
        tiles: State,
    ) -> State:
        rw, words = self.rw, row_type(self.word)
        rows = [
            [rw.bitcast(part, words) for part in reader.read(address, at)]
            for at in offsets
        ]
        # For several tiles, LLVM would copy every vector to regroup the loaded ones.
        if self.sme2 and len(tiles) == 1 and len(rows) > 1:
            group = as_group(rw, [row[0] for row in rows])
            return [self.sme.multi_insert(tiles[0], indices[0], group)]
        for index, row in zip(indices, rows, strict=True):
            tiles = [
                self.sme.insert_tile_slice(tile, index, vector)
                for tile, vector in zip(tiles, row, strict=True)
            ]
        return tiles

    def _store_slices(self, tiles: State, bases: State, count: Size) -> None:
        # These stores take only a register as an offset. With a counter for each, LLVM
        # cannot turn the offsets into multiples of the vector length and add them apart.
        starts = [(self.side * column).value for column in range(self.group)]
        mask, step = all_lanes(self.word), self.side * self.group
        with self.rw.do_while(carried=[I32(0), *starts], name="columns") as loop:
            *indices, following = slice_indices(
                self.rw, loop.carried[0], self.group + 1
            )
            offsets = [Size(self.rw, offset) for offset in loop.carried[1:]]
            for tile, base in zip(tiles, bases, strict=True):
                for index, offset in zip(indices, offsets, strict=True):
                    address = advance(base, self.word, offset)
                    self.sme.store_tile_slice(
                        tile, index, address, mask, sme.Layout.Vertical
                    )
            loop.carry(following, *((offset + step).value for offset in offsets))
            loop.repeat_if(self._is_below(following, count))

    def _store_groups(self, tiles: State, bases: State, count: Size) -> None:
        # LLVM folds no offset into these stores, so each tile has its own pointer.
        mask = self.sme.multi_all(group_type(self.word, self.group))
        step = self.side * self.group
        with self.rw.do_while(carried=[I32(0), *bases], name="columns") as loop:
            index, *addresses = loop.carried
            for tile, address in zip(tiles, addresses, strict=True):
                columns = self.sme.multi_extract(
                    tile, index, self.group, sme.Layout.Vertical
                )
                self.sme.multi_store(columns, address, mask)
            following = self.rw.add(index, I32(self.group))
            loop.carry(following, *(advance(at, self.word, step) for at in addresses))
            loop.repeat_if(self._is_below(following, count))

    def _is_below(self, index: ir.Value, count: Size) -> ir.Value:
        return self.rw.icmp_signed("<", index, self.rw.trunc(count.value, I32))

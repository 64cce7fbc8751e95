"""Transposes a band of a matrix by passing it through ZA: rows go in and columns come out.

The other way round would do as well on hardware, but QEMU leaves stale data in the
inactive lanes of a vertical load.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from llvmlite import ir

from dialectgen.dialects import sme
from dialectgen.kernels.addressing import Size, View, advance
from dialectgen.kernels.elements import I32, all_lanes, group_type, row_type
from dialectgen.kernels.loops import Vectors, loop_while, when
from dialectgen.kernels.sme.machine import Machine
from dialectgen.kernels.sme.rows import RowOffsets, RowReader, as_group
from dialectgen.kernels.sme.slices import (
    RowLoop,
    RowStep,
    SomeRows,
    Tiles,
    slice_indices,
    slices_of,
    slices_per_trip,
)


class _Rest(NamedTuple):
    columns: Size
    source: View
    target: ir.Value


class BandPacker:
    """Each step's vector goes `pitch` words after the last, or else right after it.

    A group of narrow factors moves as one word. `chunks` are the numbers of tiles that
    pass through ZA together.
    """

    def __init__(
        self,
        machine: Machine,
        pitch: Size | None = None,
        chunks: Sequence[int] = (4, 2, 1),
    ) -> None:
        self.machine, self.rw, self.sme = machine, machine.rw, machine.sme
        self.word, self.chunks = machine.sum, chunks
        self.group = slices_per_trip(self.word)
        self.stores_groups = machine.sme2 and pitch is None
        self.pitch = pitch or machine.side
        self.tile_size = machine.side * self.pitch
        # A slice's store takes only a register as an offset, and no multiple of `vscale`.
        in_register = pitch or machine.hidden_length // machine.ways
        self.offsets = RowOffsets(in_register, self.group + 1).offsets

    def emit(self, source: View, rows: Size, columns: Size, target: ir.Value) -> None:
        loop = RowLoop(source.stride, rows, self.word)
        rest = _Rest(columns, source, target)
        for wide in self.chunks:
            fills, chunk = partial(self._fills, wide), partial(self._chunk, loop, wide)
            if wide == self.chunks[0] or self.pitch is not self.machine.side:
                rest = loop_while(self.rw, rest, fills, chunk, "pack")
            else:
                rest = when(self.rw, fills(rest), rest, chunk)

    def _fills(self, wide: int, rest: _Rest) -> ir.Value:
        """Only a single tile may be partly empty where the room for it is not rounded up."""
        if wide > 1 and self.pitch is not self.machine.side:
            return rest.columns >= self.machine.length * wide
        return rest.columns > self.machine.length * (wide - 1)

    def _chunk(self, loop: RowLoop, wide: int, rest: _Rest) -> _Rest:
        machine = self.machine
        tiles = [self.sme.get_tile(sme.TileType(self.word)) for _ in range(wide)]
        loaded = loop.emit(rest.source, tiles, self._loader(wide, rest.columns))
        count = machine.side
        if wide == 1:
            count = count.min(rest.columns.ceil_div(machine.ways))
        *bases, following = (
            advance(rest.target, self.word, self.tile_size * n) for n in range(wide + 1)
        )
        store = self._store_groups if self.stores_groups else self._store_slices
        store(loaded, bases, count)
        width = machine.length * wide
        return _Rest(rest.columns - width, rest.source.right(width), following)

    def _loader(self, wide: int, columns: Size) -> RowStep:
        # A slice can be loaded directly only if its lanes are the factors themselves.
        if self.machine.ways == 1:
            return slices_of(self.machine, wide, columns).load
        reader = RowReader(self.machine.factor, wide, columns, sme2=self.machine.sme2)
        return partial(self._insert_rows, reader)

    def _insert_rows(self, reader: RowReader, some: SomeRows, tiles: Tiles) -> Tiles:
        rw, words, bases = (
            self.rw,
            row_type(self.word),
            reader.bases(some.first.pointer),
        )
        rows = [
            [rw.bitcast(part, words) for part in reader.read(bases, at)]
            for at in some.offsets
        ]
        if self.machine.sme2 and len(tiles) == 1 and len(rows) > 1:
            group = as_group(rw, [row[0] for row in rows])
            return [self.sme.multi_insert(tiles[0], some.indices[0], group)]
        for index, row in zip(some.indices, rows, strict=True):
            tiles = [
                self.sme.insert_tile_slice(tile, index, vector)
                for tile, vector in zip(tiles, row, strict=True)
            ]
        return tiles

    def _store_slices(self, tiles: Tiles, bases: Vectors, count: Size) -> None:
        machine, rw = self.machine, self.rw
        *offsets, step = self.offsets
        mask = machine.every_factor if machine.ways == 1 else all_lanes(self.word)
        with rw.do_while(carried=[I32(0), *bases], name="columns") as loop:
            first, *addresses = loop.carried
            *indices, following = slice_indices(rw, first, self.group + 1)
            for tile, base in zip(tiles, addresses, strict=True):
                for index, offset in zip(indices, offsets, strict=True):
                    address = advance(base, self.word, offset)
                    self.sme.store_tile_slice(
                        tile, index, address, mask, sme.Layout.Vertical
                    )
            loop.carry(following, *(advance(at, self.word, step) for at in addresses))
            loop.repeat_if(self._is_below(following, count))

    def _store_groups(self, tiles: Tiles, bases: Vectors, count: Size) -> None:
        # LLVM folds no offset into these stores, so each tile has its own pointer.
        mask = self.sme.multi_all(group_type(self.word, self.group))
        step = self.pitch * self.group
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

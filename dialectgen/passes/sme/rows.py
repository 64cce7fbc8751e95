"""Moves whole tiles row by row, for copies and spills.

Rows are moved as bytes through the tile of i8, which is all of ZA, so one loop serves every
element type. An op on a spilled tile borrows tile 0 of its width: the two swap contents
before the op, and again after it.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from llvmlite import ir

from dialectgen.dialects import llvm_aarch64_sme
from dialectgen.ir import Poison
from dialectgen.kernels.elements import GRANULE_BYTES, I8, I32, I64, all_lanes, row_type
from dialectgen.passes.sme.allocation.places import Place
from dialectgen.rewrite import Rewriter

_ROW = row_type(I8)


def streaming_lanes(builder: ir.IRBuilder, width: int) -> ir.Value:
    """How many elements of `width` bytes a streaming vector holds, in either mode."""
    doubles = llvm_aarch64_sme.Builder(builder).cntsd()
    if width > 8:
        return builder.lshr(doubles, I64(1))
    return builder.mul(doubles, I64(8 // width)) if width < 8 else doubles


class RowMover:
    """Emits the loops at a rewriter's position, and owns one function's stack slots."""

    def __init__(self, rw: Rewriter) -> None:
        self._rw = rw
        self._slots: dict[Place, ir.Value] = {}

    def copy(self, source: Place, target: Place) -> None:
        with self._each_row(source) as row:
            self._write(target, row, self._read(source, row))

    def clear(self, tile: Place) -> None:
        with self._each_row(tile) as row:
            self._write(tile, row, ir.Constant(_ROW, None))

    def swap_with_tile_zero(self, slot: Place) -> None:
        tile = Place(0, slot.width)
        with self._each_row(slot) as row:
            in_slot, in_tile = self._read(slot, row), self._read(tile, row)
            self._write(tile, row, in_slot)
            self._write(slot, row, in_tile)

    @contextmanager
    def _each_row(self, place: Place) -> Iterator[ir.Value]:
        rw = self._rw
        with rw.for_range(0, rw.trunc(streaming_lanes(rw, place.width), I32)) as loop:
            yield loop.index

    def _read(self, place: Place, row: ir.Value) -> ir.Value:
        if place.spilled:
            return self._rw.load(self._address(place, row), typ=_ROW)
        index = self._za_row(place, row)
        build = llvm_aarch64_sme.Builder(self._rw)
        return build.read_horiz(Poison(_ROW), all_lanes(I8), 0, index)

    def _write(self, place: Place, row: ir.Value, vector: ir.Value) -> None:
        if place.spilled:
            self._rw.store(vector, self._address(place, row))
        else:
            index = self._za_row(place, row)
            llvm_aarch64_sme.Builder(self._rw).write_horiz(
                0, index, all_lanes(I8), vector
            )

    def _za_row(self, tile: Place, row: ir.Value) -> ir.Value:
        return self._rw.add(self._rw.mul(row, I32(tile.width)), I32(tile.number))

    def _address(self, slot: Place, row: ir.Value) -> ir.Value:
        if slot not in self._slots:
            self._slots[slot] = self._reserve(slot)
        return self._rw.gep(self._slots[slot], [row], source_etype=_ROW)

    def _reserve(self, slot: Place) -> ir.Value:
        rw = self._rw
        with rw.before(rw.function.entry_basic_block.instructions[0]):
            size = rw.mul(streaming_lanes(rw, slot.width), streaming_lanes(rw, 1))
            memory = rw.alloca(I8, size, name=str(slot))
        memory.align = GRANULE_BYTES
        return memory

"""How the innermost loop walks along K through one factor.

A walk's cursor is a list of pointers. For each step of a trip it gives a vector for each
tile, and the cursor as it then stands.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

from llvmlite import ir

from dialectgen.kernels.addressing import ALL, View, advance
from dialectgen.kernels.elements import I8, byte_width
from dialectgen.kernels.loops import Vectors
from dialectgen.kernels.sme.machine import GROUP, Machine
from dialectgen.kernels.sme.rows import RowOffsets, RowReader


class Stop(NamedTuple):
    vectors: Vectors
    cursor: Vectors


class Operand(Protocol):
    start: Vectors

    def walk(self, cursor: Vectors, steps: int) -> Iterator[Stop]: ...


class RowOperand:
    """Each step is a row, in which the tiles' vectors are adjacent."""

    def __init__(
        self,
        first: ir.Value,
        rows: RowOffsets,
        reader: RowReader,
        unpack: Callable[[Vectors], Vectors] = list,
    ) -> None:
        self.start: Vectors = [first]
        self._rows, self._reader, self._unpack = rows, reader, unpack

    def walk(self, cursor: Vectors, steps: int) -> Iterator[Stop]:
        (pointer,), reader = cursor, self._reader
        offsets = self._rows.offsets[:steps]
        # In bytes, or LLVM would shift it on every trip.
        bump = self._rows.stride * (len(offsets) * byte_width(reader.element))
        for _ in range(0, steps, len(offsets)):
            bases = reader.bases(pointer)
            for offset in offsets[:-1]:
                yield Stop(self._unpack(reader.read(bases, offset)), [pointer])
            vectors = self._unpack(reader.read(bases, offsets[-1]))
            pointer = advance(pointer, I8, bump)
            yield Stop(vectors, [pointer])


class GroupedOperand:
    """The steps of a narrow `RowOperand` with no gaps, of which SME2 loads several at once."""

    def __init__(self, machine: Machine, rows: Operand, tiles: int) -> None:
        self.start, self._rows, self._tiles = rows.start, rows, tiles
        reader = RowReader(machine.factor, GROUP, machine.size(ALL), sme2=True)
        self._groups = RowOperand(rows.start[0], machine.group_offsets, reader)

    def walk(self, cursor: Vectors, steps: int) -> Iterator[Stop]:
        tiles = self._tiles
        if steps * tiles < GROUP:
            yield from self._rows.walk(cursor, steps)
            return
        for group in self._groups.walk(cursor, steps * tiles // GROUP):
            for first in range(0, GROUP, tiles):
                yield Stop(group.vectors[first : first + tiles], group.cursor)


class BandOperand:
    """Each tile has a band, a row of `bands`, in which the steps' vectors are adjacent."""

    def __init__(self, machine: Machine, bands: View, count: int) -> None:
        self._machine = machine
        self.start: Vectors = [bands.down(band).pointer for band in range(count)]

    def walk(self, cursor: Vectors, steps: int) -> Iterator[Stop]:
        machine = self._machine
        group = min(GROUP, steps) if machine.sme2 else 1
        reader = RowReader(machine.factor, group, machine.size(ALL), sme2=machine.sme2)
        # A load of one vector can add a number of vectors to its pointer. LLVM lets a load
        # of several add only a register.
        groups, after = machine.group_offsets.offsets, machine.length * steps
        for step in range(0, steps, group):
            offset = groups[step // GROUP] if machine.sme2 else machine.length * step
            bands = [reader.read([pointer], offset) for pointer in cursor]
            if step + group == steps:
                cursor = [advance(at, machine.factor, after) for at in cursor]
            for vectors in zip(*bands, strict=True):
                yield Stop(vectors, cursor)

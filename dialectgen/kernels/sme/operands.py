"""How the innermost loop walks along K through one factor.

A walk's cursor is a list of pointers. For each step of a trip it gives a vector for each
tile, and the cursor as it then stands.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

from llvmlite import ir

from dialectgen.kernels.addressing import ALL, Size, View, advance
from dialectgen.kernels.elements import I8, byte_width
from dialectgen.kernels.loops import Vectors
from dialectgen.kernels.sme.machine import GROUP, Machine
from dialectgen.kernels.sme.rows import RowReader


class Stop(NamedTuple):
    vectors: Vectors
    cursor: Vectors


class Operand(Protocol):
    start: Vectors

    def walk(self, cursor: Vectors, steps: int) -> Iterator[Stop]: ...


class RowOffsets:
    """From one row to the next few, each of which holds a register.

    Make one for all blocks, outside their loops. LLVM folds an offset into a load only if
    it stays in elements, and turns one that has a single use into bytes.
    """

    def __init__(self, stride: Size, count: int = 8) -> None:
        self.stride = stride
        self.offsets = [stride * row for row in range(count)]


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


class BandOperand:
    """Each tile has a band, a row of `bands`, in which the steps' vectors are adjacent."""

    def __init__(self, machine: Machine, bands: View, count: int) -> None:
        self._machine, self._bands, self._count = machine, bands, count
        # A load of one vector can add a number of vectors to its pointer, so each band
        # has its own. LLVM lets a load of several add only a register: the band's offset.
        pointers = 1 if machine.sme2 else count
        self._offsets = [bands.stride * band for band in range(count)]
        self.start: Vectors = [
            bands.right(at).pointer for at in self._offsets[:pointers]
        ]

    def walk(self, cursor: Vectors, steps: int) -> Iterator[Stop]:
        machine, zero = self._machine, self._machine.size(0)
        group = min(GROUP, steps) if machine.sme2 else 1
        reader = RowReader(machine.factor, group, machine.size(ALL), sme2=machine.sme2)
        places = cursor
        for step in range(0, steps, group):
            if len(cursor) == self._count:
                bands = [reader.read([place], zero) for place in places]
            else:
                bands = [reader.read(places, offset) for offset in self._offsets]
            along = machine.length * (step + group)
            places = [advance(pointer, machine.factor, along) for pointer in cursor]
            for vectors in zip(*bands, strict=True):
                yield Stop(vectors, places)

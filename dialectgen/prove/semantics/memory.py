"""Memory with known contents, for seeded runs. An address holds its object's number."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from llvmlite import ir

from dialectgen.ir import DataLayout
from dialectgen.prove.semantics.runs import Run, immediate
from dialectgen.prove.semantics.values import (
    Lane,
    NotModelledError,
    Value,
    members_of,
    width_of,
)
from dialectgen.prove.terms.bits import TRUE, Bits, truth

# What a byte holds.
NUMBER, POISON, UNDEF, ADDRESS = range(4)
_START = 1 << 31
_LARGEST_OBJECT = 1 << 20


class UndefinedError(Exception):
    """The run has undefined behaviour, and ends."""


class InconclusiveError(Exception):
    """These inputs lead where a seeded run cannot follow."""


class Layout(DataLayout):
    """Refuses what seeded runs do not keep in memory."""

    def size(self, type_: ir.Type) -> int:
        try:
            return self.alloc_size(type_)
        except ValueError:
            raise NotModelledError(f"{type_} in memory") from None

    def lanes(self, type_: ir.Type, start: int = 0) -> Iterator[tuple[slice, ir.Type]]:
        """The bytes and the type of each."""
        members = members_of(type_)
        if members is None:
            if width_of(type_) != 8 * self.size(type_):
                raise NotModelledError(f"{type_} in memory")
            yield slice(start, start + self.size(type_)), type_
        for index, member in enumerate(members or ()):
            is_struct = isinstance(type_, ir.BaseStructType)
            offset = (
                self.offset_of(type_, index) if is_struct else index * self.size(member)
            )
            yield from self.lanes(member, start + offset)


@dataclass
class Object:
    data: bytearray
    kinds: bytearray
    is_constant: bool = False

    @classmethod
    def holding(cls, data: bytes) -> "Object":
        return cls(bytearray(data), bytearray(len(data)))

    @classmethod
    def uninitialised(cls, size: int) -> "Object":
        if size > _LARGEST_OBJECT:
            raise InconclusiveError
        return cls(bytearray(size), bytearray([UNDEF]) * size)

    def fill(self, kind: int) -> None:
        self.kinds[:] = bytes([kind]) * len(self.kinds)


def address_of(number: int) -> Lane:
    """Object 0 is null's, and is empty."""
    return Lane(Bits(64, number << 32 | _START))


def number_of(pointer: Lane) -> int:
    return immediate(pointer) >> 32


class Memory:
    def __init__(self, run: Run, layout: Layout, objects: Sequence[Object]) -> None:
        self._run = run
        self.layout = layout
        self.objects = [Object.holding(b""), *objects]

    def allocate(self, made: Object) -> Lane:
        self.objects.append(made)
        return address_of(len(self.objects) - 1)

    def locate(self, pointer: Lane) -> tuple[Object, int]:
        number = number_of(pointer)
        if number >= len(self.objects):
            raise InconclusiveError
        return self.objects[number], immediate(pointer) % (1 << 32) - _START

    def region(self, pointer: Lane, size: int, *, writes: bool) -> tuple[Object, slice]:
        if pointer.poison.known:
            raise UndefinedError
        found, start = self.locate(pointer)
        if not 0 <= start <= len(found.data) - size or (writes and found.is_constant):
            raise UndefinedError
        return found, slice(start, start + size)

    def _lanes(
        self, pointer: Lane, type_: ir.Type, align: int, *, writes: bool
    ) -> Iterator[tuple[Object, slice, ir.Type]]:
        self.layout.size(type_)  # It refuses a type without a size.
        found, whole = self.region(
            pointer, self.layout.store_size(type_), writes=writes
        )
        if whole.start % align:
            raise UndefinedError
        for part, scalar in self.layout.lanes(type_, whole.start):
            yield found, part, scalar

    def load(self, pointer: Lane, type_: ir.Type, align: int) -> Value:
        lanes = []
        for found, part, scalar in self._lanes(pointer, type_, align, writes=False):
            kinds = set(found.kinds[part])
            bits = Bits(width_of(scalar), int.from_bytes(found.data[part], "little"))
            if kinds - {_kind_of(scalar), POISON, UNDEF}:
                raise InconclusiveError  # An address is read as a number, or the reverse.
            lane = Lane(bits, truth(POISON in kinds))
            lanes.append(self._run.doubted(lane, "undef") if UNDEF in kinds else lane)
        return Value(type_, tuple(lanes))

    def store(self, pointer: Lane, value: Value, align: int) -> None:
        places = self._lanes(pointer, value.type, align, writes=True)
        if isinstance(value.type, ir.BaseStructType | ir.ArrayType):
            size = self.layout.size(value.type)
            found, whole = self.region(pointer, size, writes=True)
            found.kinds[whole] = bytes([UNDEF]) * size  # For the padding.
        for (found, part, scalar), lane in zip(places, value.lanes, strict=True):
            size = part.stop - part.start
            found.data[part] = immediate(lane).to_bytes(size, "little")
            kind = POISON if lane.poison.known else _kind_of(scalar)
            found.kinds[part] = bytes([kind]) * size

    def offset(
        self, pointer: Lane, steps: Sequence[tuple[Lane, int]], flags: Sequence[str]
    ) -> Lane:
        """`getelementptr`. Each step is an index and what it is multiplied by."""
        if pointer.poison.known or any(index.poison.known for index, _ in steps):
            return pointer.poisoned_if(TRUE)
        found, start = self.locate(pointer)
        moves = [(index.bits.known_signed or 0) * size for index, size in steps]
        places = [start + sum(moves[:count]) for count in range(len(moves) + 1)]
        leaves = any(not 0 <= place <= len(found.data) for place in places)
        if "inbounds" in flags and any(moves) and leaves:
            return pointer.poisoned_if(TRUE)
        if "nuw" in flags and min(moves, default=0) < 0:
            return pointer.poisoned_if(TRUE)
        if any(moves) and any(abs(place) >= _START for place in places):
            raise InconclusiveError
        return Lane(pointer.bits + sum(moves))


def _kind_of(scalar: ir.Type) -> int:
    return ADDRESS if isinstance(scalar, ir.PointerType) else NUMBER

"""Python values as the bytes of an arena, and back.

An arena starts with the slots that `entries.dispatcher` reads, and a table of the ranges
to protect. Then come the arrays, each between two runs of pages that cannot be touched.
"""

import ctypes
import itertools
import math
import mmap
import operator
import re
import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, SupportsFloat, SupportsIndex

from llvmlite import ir

from dialectgen.ir import BFloatType
from dialectgen.target.link.entries import SLOT_BYTES

Guard = Literal["after", "before"]

_GUARD_BYTES = 1 << 20
_RANGE = struct.Struct("<3Q")
# Fills an array's gaps and the rest of its pages. It is a NaN in every float type, so
# that a stray read shows.
_FILLER = b"\xff"
_MAKE_DENSE = "pass np.ascontiguousarray(...) of it"
_NUMBERS = re.compile(r"[<|=][^OU](\d+)")
_FORMATS = {"half": "<e", "float": "<f", "double": "<d"}


class _Array(NamedTuple):
    """Where an array's first element is, and the addresses that its elements span."""

    label: str
    address: int
    low: int
    high: int
    writable: bool
    align: int
    """What its parameter says of the address."""
    axes: tuple[tuple[int, int], ...] = ()
    """The count and the step of each, down to the bytes of an element; none if it is dense."""

    def pieces(self, origin: int) -> Iterator[slice]:
        """Its own bytes, in memory that starts at the address `origin`."""
        axes = self.axes or [(self.high - self.low, 1)]
        *outer, (count, step) = sorted((n, abs(step)) for n, step in axes if step)
        for offsets in itertools.product(*(range(0, n * s, s) for n, s in outer)):
            start = self.low - origin + sum(offsets)
            yield slice(start, start + (count - 1) * step + 1, step)


@dataclass
class _Buffer:
    """Memory that one array covers, or several that overlap."""

    arrays: list[_Array]
    low: int
    high: int
    pages: range = range(0)
    offset: int = 0

    @property
    def writable(self) -> bool:
        return any(array.writable for array in self.arrays)

    @property
    def end(self) -> int:
        return self.offset + self.high - self.low

    @property
    def memory(self) -> memoryview:
        """The caller's own."""
        held = (ctypes.c_char * (self.high - self.low)).from_address(self.low)
        return memoryview(held).cast("B")

    def place(self, start: int, guard: Guard) -> None:
        """In pages from `start`, as near to the guard as its parameters' `align` allows."""
        strictest = max(self.arrays, key=lambda each: each.align)
        lead, align = strictest.address - self.low, strictest.align
        first, length = start + -(start + lead) % align, self.high - self.low
        self.pages = range(start, _whole_pages(first + length))
        last = self.pages.stop - length
        self.offset = last - (last + lead) % align if guard == "after" else first


class Frame:
    """The arguments of one call, and their places in the arena."""

    def __init__(
        self, function: ir.Function, values: Sequence[object], guard: Guard
    ) -> None:
        if guard not in ("after", "before"):
            raise ValueError(f"guard must be 'after' or 'before', not {guard!r}")
        self._result_type = function.ftype.return_type
        self._values = values  # Keeps the arrays alive.
        self._slots = _converted(function, values)
        self._buffers = _merge([s for s in self._slots if isinstance(s, _Array)])
        self.table = SLOT_BYTES * (len(values) + 1)
        ranges = 2 * len(self._buffers) + 1
        self._header_bytes = _whole_pages(self.table + _RANGE.size * ranges)
        self.size = self._header_bytes + _GUARD_BYTES
        for buffer in self._buffers:
            buffer.place(self.size, guard)
            self.size = buffer.pages.stop + _GUARD_BYTES
        self.ranges = list(self._protections())

    def _protections(self) -> Iterator[tuple[int, int, int]]:
        yield self._header_bytes, _GUARD_BYTES, 0
        for buffer in self._buffers:
            yield buffer.pages.stop, _GUARD_BYTES, 0
            if not buffer.writable:
                yield buffer.pages.start, len(buffer.pages), mmap.PROT_READ

    def write(self, arena: mmap.mmap) -> None:
        slots = [bytes(SLOT_BYTES), *map(self._slot_bytes, self._slots)]
        header = b"".join(slots + [_RANGE.pack(*each) for each in self.ranges])
        arena[: len(header)] = header
        for buffer in self._buffers:
            arena[buffer.pages.start : buffer.pages.stop] = _FILLER * len(buffer.pages)
            with memoryview(arena)[buffer.offset : buffer.end] as copy:
                _copy(buffer.arrays, buffer.low, buffer.memory, copy)

    def _slot_bytes(self, slot: bytes | _Array) -> bytes:
        if isinstance(slot, _Array):
            buffer = next(each for each in self._buffers if slot in each.arrays)
            offset = buffer.offset + slot.address - buffer.low
            return offset.to_bytes(SLOT_BYTES, "little")
        return slot.ljust(SLOT_BYTES, b"\0")

    def stray_write(self, arena: mmap.mmap) -> int | None:
        """The offset of a changed byte that shares a page with an array, if there is one."""
        for buffer in self._buffers:
            pages = bytearray(arena[buffer.pages.start : buffer.pages.stop])
            inside = memoryview(pages)[buffer.offset - buffer.pages.start :]
            _copy(buffer.arrays, buffer.low, memoryview(_FILLER * len(inside)), inside)
            if pages != _FILLER * len(pages):
                return buffer.pages.stop - len(pages.lstrip(_FILLER))
        return None

    def read(self, arena: mmap.mmap) -> int | float | None:
        """Copies the arrays back, and returns the function's result."""
        for buffer in self._buffers:
            written = [array for array in buffer.arrays if array.writable]
            with memoryview(arena)[buffer.offset : buffer.end] as copy:
                _copy(written, buffer.low, copy, buffer.memory)
        return _decode(arena[:SLOT_BYTES], self._result_type)

    def describe(self, offset: int) -> str | None:
        """Where an offset of the arena is, in terms of the nearest array."""
        if not self._buffers or not 0 <= offset < self.size:
            return None
        buffer = min(
            self._buffers, key=lambda each: max(each.offset - offset, offset - each.end)
        )
        label, position = buffer.arrays[0].label, offset - buffer.offset
        if buffer.offset <= offset < buffer.end:
            why = "lies between its elements" if buffer.writable else "is read-only"
            return f"byte {position} of {label}, which {why}"
        length = buffer.high - buffer.low
        return f"byte {position} of {label}, which has {length} bytes"


def _copy(
    arrays: Sequence[_Array], origin: int, source: memoryview, target: memoryview
) -> None:
    """Leaves out the gaps, which may be another array's, and in use by another thread."""
    for array in arrays:
        for piece in array.pieces(origin):
            target[piece] = source[piece]


def call_in_place(
    function: ir.Function, values: Sequence[object], dispatch: Callable[[int], None]
) -> int | float | None:
    """Calls with an arena of slots alone, whose offsets reach the arrays where they are."""
    arena = (ctypes.c_uint64 * (len(values) + 1))()
    base = ctypes.addressof(arena)
    for index, slot in enumerate(_converted(function, values), 1):
        if not isinstance(slot, _Array):
            arena[index] = int.from_bytes(slot, "little")
        elif slot.axes:
            raise ValueError(f"{slot.label} has gaps or runs backwards: {_MAKE_DENSE}")
        elif slot.address % slot.align:
            raise ValueError(f"{slot.label} must be aligned to {slot.align} bytes")
        else:
            arena[index] = slot.address - base
    dispatch(base)
    return _decode(bytes(arena)[:SLOT_BYTES], function.ftype.return_type)


def _converted(function: ir.Function, values: Sequence[object]) -> list[bytes | _Array]:
    if len(values) != len(function.args):
        raise TypeError(
            f"@{function.name} takes {len(function.args)} arguments, got {len(values)}"
        )
    return [
        _convert(value, argument, _label(function, index))
        for index, (value, argument) in enumerate(
            zip(values, function.args, strict=True)
        )
    ]


def _label(function: ir.Function, index: int) -> str:
    name = function.args[index].name
    return f"argument {index + 1}" + ("" if name.startswith(".") else f" (%{name})")


def _whole_pages(size: int) -> int:
    return size + -size % mmap.PAGESIZE


def _merge(arrays: list[_Array]) -> list[_Buffer]:
    buffers: list[_Buffer] = []
    for array in sorted(arrays, key=lambda each: each.low):
        if buffers and array.low < buffers[-1].high and array.low < array.high:
            buffers[-1].arrays.append(array)
            buffers[-1].high = max(buffers[-1].high, array.high)
        else:
            buffers.insert(
                len(buffers) if array.low < array.high else 0,
                _Buffer([array], array.low, array.high),
            )
    return buffers


def _convert(value: object, parameter: ir.Argument, label: str) -> bytes | _Array:
    type_, align = parameter.type, parameter.attributes.align or 1
    if isinstance(type_, ir.PointerType):
        return b"" if value is None else _array(value, label, align)
    if getattr(value, "ndim", 0) == 0:
        if isinstance(type_, ir.IntType) and isinstance(value, SupportsIndex):
            return _integer(operator.index(value), type_.width, label)
        if not isinstance(type_, ir.IntType) and isinstance(value, SupportsFloat):
            return _float(float(value), type_, label)
    raise TypeError(f"{label} must be {type_}, not {type(value).__name__}")


def _integer(number: int, width: int, label: str) -> bytes:
    if not -(1 << width - 1) <= number < 1 << width:
        raise OverflowError(f"{label}: {number} does not fit in i{width}")
    return (number % (1 << width)).to_bytes(SLOT_BYTES, "little")


def _float(number: float, type_: ir.Type, label: str) -> bytes:
    try:
        if isinstance(type_, BFloatType):
            return int(type_.format_constant(number)[3:], 16).to_bytes(2, "little")
        return struct.pack(_FORMATS[str(type_)], number)
    except OverflowError:
        raise OverflowError(f"{label}: {number} does not fit in {type_}") from None


def _decode(slot: bytes, type_: ir.Type) -> int | float | None:
    if isinstance(type_, ir.VoidType):
        return None
    if isinstance(type_, ir.PointerType):
        return int.from_bytes(slot, "little")
    if isinstance(type_, ir.IntType):
        bits = int.from_bytes(slot, "little") % (1 << type_.width)
        negative = type_.width > 1 and bits >> type_.width - 1
        return bits - (1 << type_.width) if negative else bits
    if isinstance(type_, BFloatType):
        slot, type_ = b"\0\0" + slot, ir.FloatType()
    return float(struct.unpack_from(_FORMATS[str(type_)], slot)[0])


def _array(value: object, label: str, align: int) -> _Array:
    """Reads NumPy's array interface, so that NumPy itself need not be imported."""
    if isinstance(value, bytearray):
        start = ctypes.addressof((ctypes.c_char * len(value)).from_buffer(value))
        return _Array(label, start, start, start + len(value), True, align)
    interface = getattr(value, "__array_interface__", None)
    # A NumPy scalar has the interface too, but describes a temporary copy.
    if interface is None or not hasattr(value, "__len__"):
        raise TypeError(
            f"{label} must be an array, a bytearray or None, not {type(value).__name__}"
        )
    numbers = _NUMBERS.match(interface["typestr"])
    if not numbers or "'|O'" in repr(interface.get("descr")):  # A record of objects.
        raise TypeError(f"{label} must hold little-endian numbers")
    item = int(numbers[1])
    address, read_only = interface["data"]
    shape, strides = interface["shape"], interface.get("strides")
    size = math.prod(shape) * item
    if not size or strides is None:
        return _Array(label, address, address, address + size, not read_only, align)
    if not _is_row_major(shape, strides, item):
        raise ValueError(f"{label} is not laid out row by row: {_MAKE_DENSE}")
    axes = _joined([*zip(shape, strides, strict=True), (item, 1)])
    reaches = [(n - 1) * step for n, step in axes]
    low = address + sum(min(reach, 0) for reach in reaches)
    high = address + sum(max(reach, 0) for reach in reaches) + 1
    sparse = () if len(axes) == 1 else tuple(axes)
    return _Array(label, address, low, high, not read_only, align, sparse)


def _joined(axes: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The same bytes in the same order, by the fewest axes."""
    joined = axes[-1:]
    for count, step in reversed(axes[:-1]):
        inner_count, inner_step = joined[0]
        if step == inner_count * inner_step:
            joined[0] = count * inner_count, inner_step
        elif count > 1:
            joined.insert(0, (count, step))
    return joined


def _is_row_major(shape: Sequence[int], strides: Sequence[int], item: int) -> bool:
    """Whether this is one line, or dense rows in order: a pointer and strides say no more."""
    axes = [(n, step) for n, step in zip(shape, strides, strict=True) if n > 1]
    if len(axes) < 2:
        return True
    steps = [
        abs(step) for _, step in axes if step
    ]  # Rows may repeat, or run backwards.
    in_order = steps == sorted(steps, reverse=True)
    return in_order and axes[-1][1] == item

"""The sizes, alignments and offsets that a module's `target datalayout` gives."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from llvmlite import ir

from dialectgen.ir.analysis.arguments import require
from dialectgen.ir.core.constants import unsigned_value
from dialectgen.ir.core.types import ScalableVectorType
from dialectgen.mangling import FLOAT_WIDTHS

# What LLVM assumes where a layout says nothing.
_DEFAULTS = (
    "p:64:64-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-"
    "v64:64-v128:128-a:0:64"
)
_SCALAR = re.compile(
    r"([ifv])([1-9]\d*):([1-9]\d*)(?::(\d+))?|(a)(0?):(\d+)(?::(\d+))?"
)
_POINTER = re.compile(r"p[ue]*(\d*):([1-9]\d*):([1-9]\d*)(?::(\d+))?(?::([1-9]\d*))?")
_OF_NO_SIZE = re.compile(r"[eE]|[SPGA]\d+|F[in]\d+|m:\w|ni?:?\d+(:\d+)*")


class _Alignment(NamedTuple):
    required: int
    preferred: int


class _Pointer(NamedTuple):
    bits: int
    alignment: _Alignment
    index_bits: int


class _Struct(NamedTuple):
    offsets: list[int]
    size: int
    alignment: int


class GepOffset(NamedTuple):
    """So many bytes: `constant`, and each value of `scaled`, as signed, times its stride."""

    constant: int
    scaled: tuple[tuple[ir.Value, int], ...] = ()


class DataLayout:
    """The layout of a module, or one written as in `target datalayout`.

    Sizes are in bytes unless named otherwise. A type without a size raises ValueError, as
    does a target type, and a scalable vector unless `vscale` is given.
    """

    def __init__(self, layout: ir.Module | str, *, vscale: int | None = None) -> None:
        if not isinstance(layout, str):
            require(layout, ir.Module)
        text = layout if isinstance(layout, str) else str(layout.data_layout)
        items = text.split("-") if text else []
        self.is_big_endian = [e for e in items if e in ("e", "E")][-1:] == ["E"]
        self._vscale = vscale
        self._alignments: dict[str, dict[int, _Alignment]] = {k: {} for k in "ifva"}
        self._pointers: dict[int, _Pointer] = {}
        # By identity, with the type to keep that unique. llvmlite's structs hash slowly.
        self._structs: dict[int, tuple[ir.Type, _Struct]] = {}
        for item in (*_DEFAULTS.split("-"), *items):
            self._read(item)

    def _read(self, item: str) -> None:
        if found := _SCALAR.fullmatch(item):
            kind, bits, *alignment = (
                found.groups()[:4] if found[1] else found.groups()[4:]
            )
            self._alignments[kind][int(bits or 0)] = _in_bytes(*alignment)
        elif found := _POINTER.fullmatch(item):
            space, bits, required, preferred, index = found.groups()
            pointer = _Pointer(
                int(bits), _in_bytes(required, preferred), int(index or bits)
            )
            self._pointers[int(space or 0)] = pointer
        elif not _OF_NO_SIZE.fullmatch(item):
            raise ValueError(f"'{item}' is no part of a data layout")

    def bits(self, type_: ir.Type) -> int:
        """The bits that a value holds: 36 for an `i36`."""
        match type_:
            case ir.IntType():
                return type_.width
            case ir.PointerType():
                return self._pointer(type_.addrspace).bits
            case ir.VectorType():
                return self._lanes(type_) * self.bits(type_.element)
            case ir.ArrayType():
                return 8 * type_.count * self.alloc_size(type_.element)
            case ir.BaseStructType():
                return 8 * self._struct(type_).size
        if str(type_) not in FLOAT_WIDTHS:
            raise ValueError(f"the size of {type_} is not known")
        return FLOAT_WIDTHS[str(type_)]

    def store_size(self, type_: ir.Type) -> int:
        """The bytes that a store may write: 5 for an `i36`."""
        return _rounded_up(self.bits(type_), 8) // 8

    def alloc_size(self, type_: ir.Type) -> int:
        """The distance between neighbours in an array, which is C's `sizeof`."""
        if isinstance(type_, ScalableVectorType):
            part = ir.VectorType(type_.element, type_.count)
            return self._lanes(type_) // type_.count * self.alloc_size(part)
        return _rounded_up(self.store_size(type_), self.alignment(type_))

    def alignment(self, type_: ir.Type) -> int:
        """What the ABI requires."""
        return self._alignment(type_).required

    def preferred_alignment(self, type_: ir.Type) -> int:
        """What LLVM gives an `alloca` that names none."""
        return self._alignment(type_).preferred

    def index_bits(self, addrspace: int = 0) -> int:
        """The width in which `getelementptr` computes."""
        return self._pointer(addrspace).index_bits

    def offset_of(self, type_: ir.Type, *path: int) -> int:
        """Where a member is: `offset_of(t, 1, 3)` for element 3 of field 1."""
        offset = 0
        for index in path:
            type_, distance = self._member(type_, index)
            offset += distance
        return offset

    def gep_offset(self, gep: ir.GEPInstr) -> GepOffset:
        """What a `getelementptr` adds to its pointer. The constant wraps as it does."""
        pointer = gep.pointer.type
        if not isinstance(pointer, ir.PointerType) or not all(
            isinstance(index.type, ir.IntType) for index in gep.indices
        ):
            raise ValueError("a getelementptr of vectors has an offset for each lane")
        offset = self._offset(gep.source_etype, gep.indices)
        width = self.index_bits(pointer.addrspace)
        return offset._replace(constant=_signed(offset.constant, width))

    def _offset(self, element: ir.Type, indices: Iterable[ir.Value]) -> GepOffset:
        type_: ir.Type = ir.ArrayType(element, 0)
        constant, scaled = 0, []
        for index in indices:
            number = _constant(index)
            if number is None and isinstance(type_, ir.BaseStructType):
                raise ValueError(f"only a constant can choose a field of {type_}")
            type_, distance = self._member(type_, 1 if number is None else number)
            if number is None:
                scaled.append((index, distance))
            else:
                constant += distance
        return GepOffset(constant, tuple(scaled))

    def _member(self, type_: ir.Type, index: int) -> tuple[ir.Type, int]:
        if isinstance(type_, ir.ArrayType):
            return type_.element, index and index * self.alloc_size(type_.element)
        if isinstance(type_, ir.VectorType):
            return type_.element, index * self.store_size(type_.element)
        fields = type_.elements if isinstance(type_, ir.BaseStructType) else None
        if not fields or not 0 <= index < len(fields):
            raise ValueError(f"{type_} has no member {index}")
        assert isinstance(type_, ir.BaseStructType)
        return fields[index], self._struct(type_).offsets[index]

    def _pointer(self, addrspace: int) -> _Pointer:
        return self._pointers.get(addrspace) or self._pointers[0]

    def _lanes(self, vector: ir.VectorType) -> int:
        if not isinstance(vector, ScalableVectorType):
            return vector.count
        if self._vscale is None:
            raise ValueError(f"the size of {vector} depends on vscale")
        return vector.count * self._vscale

    def _alignment(self, type_: ir.Type) -> _Alignment:
        match type_:
            case ir.IntType():
                known = self._alignments["i"]
                wider = (width for width in known if width >= type_.width)
                return known[min(wider, default=max(known))]
            case ir.PointerType():
                return self._pointer(type_.addrspace).alignment
            case ir.ArrayType():
                return self._alignment(type_.element)
            case ir.BaseStructType():
                least, own = self._alignments["a"][0], self._struct(type_).alignment
                required = 1 if type_.packed else max(least.required, own)
                return _Alignment(required, max(least.preferred, own))
            case ir.VectorType():
                kind, bits = "v", type_.count * self.bits(type_.element)
            case _:
                kind, bits = "f", self.bits(type_)
        natural = 1 << (_rounded_up(bits, 8) // 8 - 1).bit_length()
        return self._alignments[kind].get(bits) or _Alignment(natural, natural)

    def _struct(self, struct: ir.BaseStructType) -> _Struct:
        if id(struct) not in self._structs:
            if struct.elements is None:
                raise ValueError(f"the size of {struct} is not known: it is opaque")
            offsets, size, largest = [], 0, 1
            for field in struct.elements:
                alignment = 1 if struct.packed else self.alignment(field)
                offsets.append(_rounded_up(size, alignment))
                size = offsets[-1] + self.alloc_size(field)
                largest = max(largest, alignment)
            layout = _Struct(offsets, _rounded_up(size, largest), largest)
            self._structs[id(struct)] = struct, layout
        return self._structs[id(struct)][1]


def _in_bytes(required: str, preferred: str | None) -> _Alignment:
    return _Alignment(
        *(max(int(bits) // 8, 1) for bits in (required, preferred or required))
    )


def _rounded_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple


def _constant(index: ir.Value) -> int | None:
    assert isinstance(index.type, ir.IntType)
    if isinstance(index, ir.Constant) and index.constant is None:
        return 0
    bits = unsigned_value(index)
    return None if bits is None else _signed(bits, index.type.width)


def _signed(number: int, width: int) -> int:
    half = 1 << (width - 1)
    return (number + half) % (2 * half) - half

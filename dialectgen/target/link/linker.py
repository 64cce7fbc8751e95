"""Links AArch64 objects into a static Linux executable."""

import struct
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from dialectgen.diagnostics.messages import error
from dialectgen.target.link import elf

_BASE = 0x400000
_PAGE = 0x10000  # The largest that AArch64 Linux uses.
_HEADERS = 0x100
_LOAD, _STACK = 1, 0x6474E551
_GOT_PAGE, _GOT_OFFSET = 311, 312


class Executable(NamedTuple):
    """A linked program. `functions` gives each function's addresses, by name."""

    content: bytes
    functions: dict[str, range]

    def word_at(self, address: int) -> int:
        return int.from_bytes(self.content[address - _BASE :][:4], "little")


class _Field(NamedTuple):
    """How a relocation's value is found, from target and place, and where its bits go."""

    value: Callable[[int, int], int]
    width: int
    shift: int = 0
    scale: int = 0
    size: int = 4


def _absolute(target: int, place: int) -> int:
    return target


def _relative(target: int, place: int) -> int:
    return target - place


def _pages(target: int, place: int) -> int:
    return (target >> 12) - (place >> 12)


def _within_page(target: int, place: int) -> int:
    return target & 0xFFF


_ADRP = _Field(_pages, 21)
_FIELDS = {
    257: _Field(_absolute, 64, size=8),
    258: _Field(_absolute, 32),
    260: _Field(_relative, 64, size=8),
    261: _Field(_relative, 32),
    275: _ADRP,
    277: _Field(_within_page, 12, 10),
    278: _Field(_within_page, 12, 10),
    282: _Field(_relative, 26, 0, 2),
    283: _Field(_relative, 26, 0, 2),
    284: _Field(_within_page, 12, 10, 1),
    285: _Field(_within_page, 12, 10, 2),
    286: _Field(_within_page, 12, 10, 3),
    299: _Field(_within_page, 12, 10, 4),
    _GOT_PAGE: _ADRP,
    _GOT_OFFSET: _Field(_within_page, 12, 10, 3),
    314: _Field(_relative, 32),
}


def link(objects: Sequence[elf.ObjectFile]) -> Executable:
    """The objects must define `_start` and every symbol that they use."""
    return _Linker(objects).link()


class _Linker:
    """Lays out code and constants, then data; a file offset is an address less `_BASE`."""

    def __init__(self, objects: Sequence[elf.ObjectFile]) -> None:
        self._objects = objects
        self._image = bytearray(_HEADERS)
        self._end = _BASE + _HEADERS
        self._addresses: dict[tuple[elf.ObjectFile, int], int] = {}
        self._globals: dict[str, int] = {}
        self._slots: dict[int, int] = {}

    def link(self) -> Executable:
        code = self._place(lambda section: bool(section.flags & elf.EXECUTE))
        constants = self._place(lambda section: not section.flags & elf.WRITE)
        data = self._reserve(0, _PAGE)
        uses = sum(r.kind == _GOT_PAGE for o in self._objects for r in o.relocations())
        self._table = self._reserve(8 * uses, 8)
        self._place(lambda section: section.kind != elf.NOBITS)
        self._image += bytes(self._end - _BASE - len(self._image))
        filled = self._end
        self._place(lambda section: True)
        if self._end >= 1 << 31:
            raise error("an executable's code and data must fit in 2 GiB")
        self._resolve()
        for each in self._objects:
            self._relocate(each)
        segments = [
            (_LOAD, 5, _BASE, constants.stop - _BASE, constants.stop - _BASE),
            (_LOAD, 6, data, filled - data, max(self._end - data, 1)),
            (_STACK, 6, _BASE, 0, 0),
        ]
        functions = dict(self._functions())
        self._write_headers(segments, self._write_sections(code, functions))
        return Executable(bytes(self._image), functions)

    def _reserve(self, size: int, alignment: int) -> int:
        start = self._end + -self._end % alignment
        self._end = start + size
        return start

    def _place(self, wanted: Callable[[elf.Section], bool]) -> range:
        """Gives an address to each wanted section that has none yet."""
        start = self._end
        for each in self._objects:
            for index, section in enumerate(each.sections):
                placed = (each, index) in self._addresses
                if section.flags & elf.ALLOC and not placed and wanted(section):
                    if section.flags & elf.THREAD_LOCAL:
                        raise error("an executable cannot have thread-local variables")
                    address = self._reserve(section.size, section.alignment)
                    self._addresses[each, index] = address
                    if section.data:
                        self._image += bytes(address - _BASE - len(self._image))
                        self._image += section.data
        return range(start, self._end)

    def _resolve(self) -> None:
        for binding in (elf.GLOBAL, elf.WEAK):
            for each in self._objects:
                for symbol in each.symbols:
                    if symbol.binding == binding and symbol.section != elf.UNDEFINED:
                        address = self._own_address(each, symbol)
                        self._globals.setdefault(symbol.name, address)

    def _own_address(self, owner: elf.ObjectFile, symbol: elf.Symbol) -> int:
        if symbol.section == elf.COMMON:
            return self._reserve(symbol.size, symbol.value)
        return self._addresses.get((owner, symbol.section), 0) + symbol.value

    def _relocate(self, owner: elf.ObjectFile) -> None:
        for section, offset, kind, number, addend in owner.relocations():
            if (owner, section) not in self._addresses:
                continue
            symbol = owner.symbols[number]
            if kind not in _FIELDS:
                raise error(
                    f"cannot link '{symbol.name}': it needs ELF relocation {kind}",
                    hint="emit an object and use another linker",
                )
            if symbol.binding == elf.LOCAL:
                target = self._own_address(owner, symbol) + addend
            else:
                target = self._globals.get(symbol.name, 0) + addend
            if kind in (_GOT_PAGE, _GOT_OFFSET):
                target = self._slot(target)
            self._patch(self._addresses[owner, section] + offset, _FIELDS[kind], target)

    def _slot(self, target: int) -> int:
        """The entry of the global offset table that holds `target`."""
        slot = self._slots.setdefault(target, self._table + 8 * len(self._slots))
        struct.pack_into("<Q", self._image, slot - _BASE, target)
        return slot

    def _patch(self, place: int, field: _Field, target: int) -> None:
        bits = (field.value(target, place) >> field.scale) % (1 << field.width)
        if field is _ADRP:
            bits = (bits & 3) << 29 | bits >> 2 << 5
        where = slice(place - _BASE, place - _BASE + field.size)
        word = int.from_bytes(self._image[where], "little") | bits << field.shift
        self._image[where] = word.to_bytes(field.size, "little")

    def _functions(self) -> Iterator[tuple[str, range]]:
        # Backwards, so that the first object's function wins a name.
        for each in reversed(self._objects):
            for symbol in each.symbols:
                if symbol.kind == elf.FUNCTION and symbol.section != elf.UNDEFINED:
                    start = self._own_address(each, symbol)
                    yield symbol.name, range(start, start + symbol.size)

    def _write_sections(self, code: range, functions: dict[str, range]) -> int:
        """Adds what debuggers and disassemblers read. Returns the section table's offset."""
        names = bytearray(b"\0.text\0.symtab\0.strtab\0")
        symbols = bytearray(elf.SYMBOL.size)
        info = elf.GLOBAL << 4 | elf.FUNCTION
        for name, extent in functions.items():
            symbols += elf.SYMBOL.pack(
                len(names), info, 0, 1, extent.start, len(extent)
            )
            names += name.encode(errors="surrogateescape") + b"\0"
        at_names, at_symbols = self._append(names), self._append(symbols)
        text = code.start, code.start - _BASE, len(code)
        sections = [
            (0,) * 10,
            (1, elf.PROGBITS, elf.ALLOC | elf.EXECUTE, *text, 0, 0, 4, 0),
            (7, elf.SYMTAB, 0, 0, at_symbols, len(symbols), 3, 1, 8, elf.SYMBOL.size),
            (15, elf.STRTAB, 0, 0, at_names, len(names), 0, 0, 1, 0),
        ]
        return self._append(b"".join(elf.SECTION.pack(*each) for each in sections))

    def _append(self, content: bytes | bytearray) -> int:
        self._image += bytes(-len(self._image) % 8) + content
        return len(self._image) - len(content)

    def _write_headers(
        self, segments: list[tuple[int, int, int, int, int]], sections: int
    ) -> None:
        headers = elf.HEADER.pack(
            *(elf.MAGIC, elf.EXECUTABLE, elf.AARCH64, 1, self._globals["_start"]),
            *(elf.HEADER.size, sections, 0, elf.HEADER.size),
            *(elf.SEGMENT.size, len(segments), elf.SECTION.size, 4, 3),
        )
        for kind, access, start, filled, size in segments:
            headers += elf.SEGMENT.pack(
                kind, access, start - _BASE, start, start, filled, size, _PAGE
            )
        self._image[: len(headers)] = headers

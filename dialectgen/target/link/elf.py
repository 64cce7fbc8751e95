"""The parts of 64-bit little-endian ELF that a static link needs."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

HEADER = struct.Struct("<16sHHIQQQIHHHHHH")
SEGMENT = struct.Struct("<IIQQQQQQ")
SECTION = struct.Struct("<IIQQQQIIQQ")
SYMBOL = struct.Struct("<IBBHQQ")
_RELOCATION = struct.Struct("<QIIq")

MAGIC = b"\x7fELF\x02\x01\x01"
RELOCATABLE, EXECUTABLE, AARCH64 = 1, 2, 183
PROGBITS, SYMTAB, STRTAB, RELA, NOBITS = 1, 2, 3, 4, 8
WRITE, ALLOC, EXECUTE, THREAD_LOCAL = 1, 2, 4, 0x400
LOCAL, GLOBAL, WEAK = 0, 1, 2
FUNCTION = 2
UNDEFINED, COMMON = 0, 0xFFF2


class Section(NamedTuple):
    name: str
    kind: int
    flags: int
    size: int
    link: int
    info: int
    alignment: int
    data: bytes


class Symbol(NamedTuple):
    name: str
    binding: int
    kind: int
    section: int
    value: int
    size: int


class Relocation(NamedTuple):
    section: int
    offset: int
    kind: int
    symbol: int
    addend: int


class ObjectFile:
    """A relocatable object that LLVM wrote."""

    def __init__(self, content: bytes, *, any_machine: bool = False) -> None:
        magic, kind, machine, *fields = HEADER.unpack_from(content)
        is_ours = any_machine or machine == AARCH64
        if not magic.startswith(MAGIC) or kind != RELOCATABLE or not is_ours:
            raise ValueError("not a relocatable AArch64 object")
        _, _, _, start, *_, count, names = fields
        headers = list(SECTION.iter_unpack(content[start:][: count * SECTION.size]))
        strings = content[headers[names][4] :]
        self.sections = [
            Section(
                _string(strings, name),
                *(kind, flags, size, link, info, max(alignment, 1)),
                b"" if kind == NOBITS else content[offset : offset + size],
            )
            for name, kind, flags, _, offset, size, link, info, alignment, _ in headers
        ]
        self.symbols = [
            Symbol(
                _string(self.sections[table.link].data, name),
                *(info >> 4, info & 15, section, value, size),
            )
            for table in self.sections
            if table.kind == SYMTAB
            for name, info, _, section, value, size in SYMBOL.iter_unpack(table.data)
        ]

    def relocations(self) -> Iterator[Relocation]:
        for table in self.sections:
            if table.kind == RELA:
                for fields in _RELOCATION.iter_unpack(table.data):
                    yield Relocation(table.info, *fields)

    def undefined(self) -> list[str]:
        """The names that another object must define."""
        return [
            symbol.name
            for symbol in self.symbols
            if symbol.section == UNDEFINED and symbol.binding == GLOBAL
        ]

    def defined(self) -> list[str]:
        """The names that other objects can use."""
        return [
            symbol.name
            for symbol in self.symbols
            if symbol.section != UNDEFINED and symbol.binding != LOCAL
        ]


def _string(table: bytes, offset: int) -> str:
    return table[offset : table.index(0, offset)].decode(errors="surrogateescape")

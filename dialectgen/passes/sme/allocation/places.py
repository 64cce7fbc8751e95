"""Where a tile value lives, and how the allocator writes that into the IR.

Tiles of different widths overlap: tile `t` of the `n` that fit holds each ZA row `r` with
`r % n == t`.
"""

from dataclasses import dataclass

from llvmlite import ir

from dialectgen.ir.core.constants import unsigned_value
from dialectgen.kernels.elements import GRANULE_BYTES, I32, byte_width
from dialectgen.passes.sme.tiles import element_of

_TILE_KEY = "sme.tile"
_SPILL_KEY = "sme.spill"


@dataclass(frozen=True)
class Place:
    """A tile of ZA or, if `spilled`, a stack slot, for elements of `width` bytes."""

    number: int
    width: int
    spilled: bool = False

    def __str__(self) -> str:
        if self.spilled:
            return f"slot{self.number}"
        return f"za{self.number}.{'bhsdq'[self.width.bit_length() - 1]}"

    @property
    def rows(self) -> int:
        """A bit for each of ZA's first 16 rows that it takes. The rest repeat them."""
        if self.spilled:
            return 0
        return sum(1 << row for row in range(self.number, GRANULE_BYTES, self.width))

    def overlaps(self, other: "Place") -> bool:
        fewer = min(self.width, other.width)
        if self.spilled or other.spilled:
            return self == other
        return self.number % fewer == other.number % fewer


def set_place(tile: ir.Instruction, place: Place) -> None:
    forget_place(tile)
    key = _SPILL_KEY if place.spilled else _TILE_KEY
    tile.set_metadata(key, tile.module.add_metadata([I32(place.number)]))


def forget_place(tile: ir.Instruction) -> None:
    for key in (_TILE_KEY, _SPILL_KEY):
        tile.metadata.pop(key, None)


def place_of(tile: ir.Value) -> Place | None:
    """None if the tile has not been allocated, or its note is malformed."""
    if not isinstance(tile, ir.Instruction):
        return None
    for key in (_TILE_KEY, _SPILL_KEY):
        node = tile.metadata.get(key)
        if isinstance(node, ir.MDValue) and len(node.operands) == 1:
            (constant,) = node.operands
            number = unsigned_value(constant)
            if number is not None:
                return Place(number, byte_width(element_of(tile)), key == _SPILL_KEY)
    return None


def allocated_place(tile: ir.Value) -> Place:
    place = place_of(tile)
    assert place is not None
    return place


def tile_number(tile: ir.Value) -> int:
    """The tile that an instruction names. One that is spilled borrows tile 0."""
    place = allocated_place(tile)
    return 0 if place.spilled else place.number

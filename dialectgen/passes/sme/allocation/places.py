"""Where a tile value lives, and how the allocator writes that into the IR.

Tiles of different widths overlap: tile `t` of the `n` that fit holds each ZA row `r` with
`r % n == t`.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from llvmlite import ir

from dialectgen.dialects import sme
from dialectgen.ir.core.constants import unsigned_value
from dialectgen.kernels.elements import GRANULE_BYTES, I32, byte_width

_TILE_KEY = "sme.tile"
_SPILL_KEY = "sme.spill"
_MOST_REMEMBERED = 1024


class Place(NamedTuple):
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
        return 0 if self.spilled else _rows(self.number, self.width)

    def overlaps(self, other: "Place") -> bool:
        fewer = min(self.width, other.width)
        if self.spilled or other.spilled:
            return self == other
        return self.number % fewer == other.number % fewer


@cache
def _rows(number: int, width: int) -> int:
    return sum(1 << row for row in range(number, GRANULE_BYTES, width))


def set_place(tiles: Sequence[ir.Instruction], place: Place) -> None:
    """The tiles must have none yet."""
    node = tiles[0].module.add_metadata([I32(place.number)])
    for tile in tiles:
        tile.set_metadata(_SPILL_KEY if place.spilled else _TILE_KEY, node)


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
            if place := _place(key, constant, tile.type):
                return place
    return None


_places: dict[tuple[str, int, int], tuple[Place, ir.Value, ir.Type]] = {}


def _place(key: str, constant: ir.Value, tile: ir.Type) -> Place | None:
    """Constants and types hash slowly. An entry holds both, so their ids stay theirs."""
    if known := _places.get((key, id(constant), id(tile))):
        return known[0]
    if (number := unsigned_value(constant)) is None:
        return None
    assert isinstance(tile, sme.TileType)
    if len(_places) > _MOST_REMEMBERED:
        _places.clear()
    place = Place(number, byte_width(tile.element), key == _SPILL_KEY)
    _places[key, id(constant), id(tile)] = place, constant, tile
    return place


def allocated_place(tile: ir.Value) -> Place:
    place = place_of(tile)
    assert place is not None
    return place


def tile_number(tile: ir.Value) -> int:
    """The tile that an instruction names. One that is spilled borrows tile 0."""
    place = allocated_place(tile)
    return 0 if place.spilled else place.number

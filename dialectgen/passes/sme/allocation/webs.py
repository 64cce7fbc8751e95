"""Groups tile values into webs, each of which gets one place."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field

from llvmlite import ir

from dialectgen.dialects import sme
from dialectgen.ir import Loops
from dialectgen.kernels.elements import byte_width
from dialectgen.passes.sme.allocation.liveness import Tiles, tile_operand
from dialectgen.passes.sme.tiles import element_of, is_tile

# How many times more often a loop's body is taken to run than the code around it.
_LOOP_WEIGHT = 8
# ZA holds at most 16 tiles. One that is made while this many are live goes straight to a
# stack slot of its own, which keeps the conflicts in proportion to the function.
_CROWD = 64


@dataclass(eq=False)
class Web:
    """Values that share a place. `conflicts` are the webs that must not overlap it."""

    tiles: list[ir.Instruction]
    start: int
    conflicts: set[Web] = field(default_factory=set)
    weight: int = 0
    is_crowded: bool = False
    """Its conflicts are not all known, so it may share nothing."""

    @property
    def width(self) -> int:
        return byte_width(element_of(self.tiles[0]))


class Webs:
    """The webs of a function that has been through `insert_copies`."""

    def __init__(
        self, function: ir.Function, live: dict[ir.Instruction, Tiles]
    ) -> None:
        self._order = {each: number for number, each in enumerate(live)}
        self.of = {
            tile: Web([tile], self._order[tile]) for tile in live if is_tile(tile)
        }
        self._depth = Loops(function).depth
        self._find_conflicts(live)
        self._join_tied()
        self._coalesce_copies()
        self._weigh()

    def all(self) -> list[Web]:
        """In the order in which they begin."""
        return list(dict.fromkeys(self.of.values()))

    def _find_conflicts(self, live: dict[ir.Instruction, Tiles]) -> None:
        contents = {tile: contents_of(tile) for tile in self.of}
        for tile, web in self.of.items():
            web.is_crowded = len(live[tile]) > _CROWD
            for other in () if web.is_crowded else live[tile]:
                # Writing a tile harms no value that has the same contents.
                if contents[other] != contents[tile]:
                    web.conflicts.add(self.of[other])
                    self.of[other].conflicts.add(web)

    def _join_tied(self) -> None:
        for tile in self.of:
            if isinstance(tile, ir.PhiInstr):
                for incoming, _ in tile.incomings:
                    self._join(tile, incoming)
            elif isinstance(tile, sme.TileUpdate):
                self._join(tile, tile.tile)

    def _coalesce_copies(self) -> None:
        copies = [tile for tile in self.of if isinstance(tile, sme.CopyTileOp)]
        for copy in sorted(copies, key=lambda copy: -self._depth(copy.parent)):
            source = tile_operand(copy)
            assert source is not None
            old, new = self.of[source], self.of[copy]
            if not (old in new.conflicts or old.is_crowded or new.is_crowded):
                self._join(copy, source)

    def _join(self, first: ir.Instruction, second: ir.Value) -> None:
        assert isinstance(second, ir.Instruction)
        kept, lost = self.of[first], self.of[second]
        if kept is lost:
            return
        assert lost not in kept.conflicts
        if len(kept.tiles) < len(lost.tiles):
            kept, lost = lost, kept
        kept.tiles += lost.tiles
        kept.start = min(kept.start, lost.start)
        kept.is_crowded |= lost.is_crowded
        kept.conflicts |= lost.conflicts
        for tile in lost.tiles:
            self.of[tile] = kept
        for other in lost.conflicts:
            other.conflicts.remove(lost)
            other.conflicts.add(kept)

    def _weigh(self) -> None:
        """A web's weight estimates how often its tile is touched."""
        for each in self._order:
            tile = tile_operand(each) or each
            if tile in self.of and not isinstance(each, ir.PhiInstr | sme.CopyTileOp):
                self.of[tile].weight += _LOOP_WEIGHT ** self._depth(each.parent)
        for web in self.all():
            web.tiles.sort(key=self._order.__getitem__)


def contents_of(tile: ir.Value) -> Hashable:
    """Equal for tiles that are sure to hold the same bits wherever both are live."""
    while isinstance(tile, sme.CopyTileOp):
        tile = tile.tile
    return ("zero", tile.type) if isinstance(tile, sme.ZeroOp) else tile

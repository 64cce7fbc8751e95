"""Groups tile values into webs, each of which gets one place."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cache

from llvmlite import ir

from dialectgen.ir import Loops
from dialectgen.kernels.elements import byte_width
from dialectgen.passes.sme.allocation.liveness import Liveness
from dialectgen.passes.sme.tiles import element_of, is_copy, is_update, is_zero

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
    """An update is in one web with its operand, and a phi with its inputs."""

    def __init__(self, function: ir.Function, live: Liveness) -> None:
        self._live = live
        self._order = {each: number for number, each in enumerate(live.after)}
        self.of: dict[ir.Instruction, Web] = {}
        self.needs_copies = False
        """Whether values that must share a place may be live together."""
        self._depth = cache(Loops(function).depth)
        self._join_tied()
        self._find_conflicts()
        self._coalesce_copies()
        self._weigh()

    def all(self) -> list[Web]:
        """In the order in which they begin."""
        return list(dict.fromkeys(self.of.values()))

    def _join_tied(self) -> None:
        operands = self._live.operands
        ties: list[tuple[ir.Instruction, ir.Value]] = []
        for tile in self._live.tiles:
            if isinstance(tile, ir.PhiInstr):
                ties += [(tile, incoming) for incoming, _ in tile.incomings]
            elif tile in operands and is_update(tile):
                if web := self.of.get(operands[tile]):
                    self.of[tile] = web
                    web.tiles.append(tile)
                    continue
                ties.append((tile, operands[tile]))
            self.of[tile] = Web([tile], self._order[tile])
        for tile, other in ties:
            self._join(tile, other)

    def _find_conflicts(self) -> None:
        contents = {tile: contents_of(tile) for tile in self.of}
        for tile, web in self.of.items():
            live = self._live.after[tile]
            if len(live) > _CROWD:
                web.is_crowded = self.needs_copies = True
                continue
            own = contents[tile]
            # Writing a tile harms no value that has the same contents.
            web.conflicts.update([self.of[t] for t in live if contents[t] != own])
        for web in self.all():
            self.needs_copies |= web in web.conflicts
            web.conflicts.discard(web)
            for other in web.conflicts:
                other.conflicts.add(web)

    def _coalesce_copies(self) -> None:
        operands = self._live.operands
        copies = [tile for tile in self.of if is_copy(tile)]
        for copy in sorted(copies, key=lambda copy: -self._depth(copy.parent)):
            source = operands[copy]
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
            tile = self._live.operands.get(each, each)
            if tile in self.of and each.opname != "phi" and not is_copy(each):
                self.of[tile].weight += _LOOP_WEIGHT ** self._depth(each.parent)
        for web in self.all():
            web.tiles.sort(key=self._order.__getitem__)


def contents_of(tile: ir.Value) -> Hashable:
    """Equal for tiles that are sure to hold the same bits wherever both are live."""
    while is_copy(tile):
        tile = tile.tile
    return ("zero", tile.type) if is_zero(tile) else tile

"""Which tile values are live at each point of a function."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from llvmlite import ir

from dialectgen.ir.analysis.cfg import (
    predecessor_map,
    reverse_post_order,
)
from dialectgen.passes.sme.tiles import takes_tile, tiles_in


class Tiles:
    """A set of one function's tiles, a bit for each, so that thousands may be live at once."""

    __slots__ = ("_mask", "_numbers", "_order")

    def __init__(
        self,
        order: Sequence[ir.Instruction],
        numbers: dict[ir.Instruction, int],
        mask: int = 0,
    ) -> None:
        self._order, self._numbers, self._mask = order, numbers, mask

    def __contains__(self, tile: ir.Value) -> bool:
        number = self._numbers.get(tile) if isinstance(tile, ir.Instruction) else None
        return number is not None and bool(self._mask >> number & 1)

    def __iter__(self) -> Iterator[ir.Instruction]:
        mask = self._mask
        while mask:
            lowest = mask & -mask
            yield self._order[lowest.bit_length() - 1]
            mask ^= lowest

    def __bool__(self) -> bool:
        return bool(self._mask)

    def __len__(self) -> int:
        return self._mask.bit_count()

    def with_tile(self, tile: ir.Instruction) -> Tiles:
        return self._of(self._mask | 1 << self._numbers[tile])

    def with_all(self, other: Tiles) -> Tiles:
        return self._of(self._mask | other._mask)

    def among(self, other: Tiles) -> Tiles:
        return self._of(self._mask & other._mask)

    def apart_from(self, other: Tiles) -> Tiles:
        return self._of(self._mask & ~other._mask)

    def _of(self, mask: int) -> Tiles:
        return Tiles(self._order, self._numbers, mask)


def tile_operand(instruction: ir.Instruction) -> ir.Instruction | None:
    """The tile that an op takes, unless it is a constant."""
    if not takes_tile(instruction):
        return None
    tile = instruction.tile
    return tile if isinstance(tile, ir.Instruction) else None


class Liveness:
    """A phi uses its input at the end of the block that the input comes from."""

    def __init__(self, function: ir.Function) -> None:
        self.tiles = tiles_in(function)
        self._numbers = numbers = {tile: n for n, tile in enumerate(self.tiles)}
        self.none = Tiles(self.tiles, numbers)
        self._steps = {
            block: [
                each
                for each in block.instructions
                if isinstance(each, ir.CallInstr) or each in numbers
            ]
            for block in function.blocks
        }
        steps = [each for block in self._steps.values() for each in block]
        self.operands = {
            each: tile for each in steps if (tile := tile_operand(each)) is not None
        }
        """The tile that each op takes."""
        self.after = dict.fromkeys(steps, self.none)
        """For each tile and each call, in order, the tiles that may still be used after it."""
        self.entering: dict[ir.Block, Tiles] = {}
        """Those that are live once a block's phis have their values."""
        for block, mask in self._live_out(function).items():
            self._walk_back(block, mask)

    def _walk_back(self, block: ir.Block, mask: int) -> None:
        numbers, operands, after = self._numbers, self.operands, self.after
        live = Tiles(self.tiles, numbers, mask)
        for each in reversed(self._steps[block]):
            after[each], before = live, mask
            # Phis take their values together, so each is live beside all the others.
            if each in numbers and each.opname != "phi":
                mask &= ~(1 << numbers[each])
            if each in operands:
                mask |= 1 << numbers[operands[each]]
            if mask != before:
                live = Tiles(self.tiles, numbers, mask)
        self.entering[block] = live

    def _live_out(self, function: ir.Function) -> dict[ir.Block, int]:
        """Spreads each block's needs to its predecessors, from the last block back."""
        numbers, predecessors = self._numbers, predecessor_map(function)
        live_out, defined, used = (dict.fromkeys(self._steps, 0) for _ in range(3))
        for tile, number in numbers.items():
            defined[tile.parent] |= 1 << number
            for value, source in (
                tile.incomings if isinstance(tile, ir.PhiInstr) else ()
            ):
                if isinstance(value, ir.Instruction):
                    live_out[source] |= 1 << numbers[value]
        for op, tile in self.operands.items():
            used[op.parent] |= 1 << numbers[tile]
        pending = dict.fromkeys([*reverse_post_order(function), *self._steps])
        while pending:
            block, _ = pending.popitem()
            live_in = (live_out[block] | used[block]) & ~defined[block]
            for source in predecessors[block]:
                if live_in & ~live_out[source]:
                    live_out[source] |= live_in
                    pending[source] = None
        return live_out

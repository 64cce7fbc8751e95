"""Which tile values are live at each point of a function."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from llvmlite import ir

from dialectgen.dialects import sme
from dialectgen.ir.analysis.cfg import (
    phis,
    predecessor_map,
    reverse_post_order,
)
from dialectgen.ir.edit.blocks import instructions_in
from dialectgen.passes.sme.tiles import is_tile


class Tiles:
    """A set of one function's tiles, a bit for each, so that thousands may be live at once."""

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

    def none(self) -> Tiles:
        return self._of(0)

    def with_tile(self, tile: ir.Instruction) -> Tiles:
        return self._of(self._mask | 1 << self._numbers[tile])

    def without_tile(self, tile: ir.Instruction) -> Tiles:
        return self._of(self._mask & ~(1 << self._numbers[tile]))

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
    if not isinstance(instruction, ir.CallInstr) or not isinstance(
        instruction, sme.TileUse
    ):
        return None
    tile = instruction.tile
    return tile if isinstance(tile, ir.Instruction) else None


def tile_phis(block: ir.Block) -> list[ir.PhiInstr]:
    return [phi for phi in phis(block) if is_tile(phi)]


def live_after(function: ir.Function) -> dict[ir.Instruction, Tiles]:
    """For each instruction, in order, the tiles that something after it may still use.

    A phi uses its input at the end of the block that the input comes from.
    """
    order = list(filter(is_tile, instructions_in(function)))
    none = Tiles(order, {tile: number for number, tile in enumerate(order)})
    live_out = _live_out(function, none)
    after = dict.fromkeys(instructions_in(function), none)
    for block in function.blocks:
        live = live_out[block]
        for instruction in reversed(list(block.instructions)):
            after[instruction] = live
            # Phis take their values together, so each is live beside all the others.
            if instruction in live and not isinstance(instruction, ir.PhiInstr):
                live = live.without_tile(instruction)
            if (operand := tile_operand(instruction)) is not None:
                live = live.with_tile(operand)
    return after


def _live_out(function: ir.Function, none: Tiles) -> dict[ir.Block, Tiles]:
    """Spreads each block's needs to its predecessors, from the last block back."""
    predecessors = predecessor_map(function)
    live_out, defined, used = (dict.fromkeys(function.blocks, none) for _ in range(3))
    for block in function.blocks:
        for phi in tile_phis(block):
            for tile, source in phi.incomings:
                if isinstance(tile, ir.Instruction):
                    live_out[source] = live_out[source].with_tile(tile)
        for instruction in block.instructions:
            if is_tile(instruction):
                defined[block] = defined[block].with_tile(instruction)
            if (operand := tile_operand(instruction)) is not None:
                used[block] = used[block].with_tile(operand)
    pending = dict.fromkeys([*reverse_post_order(function), *function.blocks])
    while pending:
        block, _ = pending.popitem()
        live_in = live_out[block].with_all(used[block]).apart_from(defined[block])
        for source in predecessors[block]:
            if live_in.apart_from(live_out[source]):
                live_out[source] = live_out[source].with_all(live_in)
                pending[source] = None
    return live_out

"""Which tile values are live at each point of a function."""

from collections.abc import Iterator

from llvmlite import ir

from dialectgen.dialects import sme
from dialectgen.ir.analysis.cfg import Dominators, phis, predecessor_map
from dialectgen.ir.edit.blocks import instructions_in
from dialectgen.passes.sme.tiles import is_tile

Tiles = frozenset[ir.Instruction]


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
    live_out = _live_out(function)
    after: dict[ir.Instruction, Tiles] = dict.fromkeys(
        instructions_in(function), frozenset()
    )
    for block in function.blocks:
        live = frozenset(live_out[block])
        for instruction in reversed(list(block.instructions)):
            after[instruction] = live
            # Phis take their values together, so each is live beside all the others.
            if instruction in live and not isinstance(instruction, ir.PhiInstr):
                live -= {instruction}
            if (operand := tile_operand(instruction)) is not None:
                live |= {operand}
    return after


def _live_out(function: ir.Function) -> dict[ir.Block, set[ir.Instruction]]:
    """Walks back from each use to its definition."""
    predecessors = predecessor_map(function)
    live_out: dict[ir.Block, set[ir.Instruction]] = {b: set() for b in function.blocks}
    pending = list(_needed_at_ends(function, predecessors))
    while pending:
        tile, block = pending.pop()
        if tile not in live_out[block]:
            live_out[block].add(tile)
            if tile.parent is not block:
                pending += ((tile, source) for source in predecessors[block])
    return live_out


def _needed_at_ends(
    function: ir.Function, predecessors: dict[ir.Block, list[ir.Block]]
) -> Iterator[tuple[ir.Instruction, ir.Block]]:
    for block in function.blocks:
        for phi in tile_phis(block):
            for tile, source in phi.incomings:
                if isinstance(tile, ir.Instruction):
                    yield tile, source
        for instruction in block.instructions:
            operand = tile_operand(instruction)
            if operand is not None and operand.parent is not block:
                yield from ((operand, source) for source in predecessors[block])


def loop_depths(function: ir.Function) -> dict[ir.Block, int]:
    """How many natural loops each block is in."""
    dominators, predecessors = Dominators(function), predecessor_map(function)
    depths = dict.fromkeys(function.blocks, 0)
    for header in function.blocks:
        pending = [b for b in predecessors[header] if dominators.dominates(header, b)]
        body = {header} if pending else set()
        while pending:
            block = pending.pop()
            if block not in body:
                body.add(block)
                pending += predecessors[block]
        for block in body:
            depths[block] += 1
    return depths

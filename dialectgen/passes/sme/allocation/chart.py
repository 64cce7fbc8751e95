"""Draws where each tile is live, as text."""

from collections.abc import Iterator, Sequence

from llvmlite import ir

from dialectgen.passes.sme.allocation.liveness import Liveness, Tiles, tile_operand
from dialectgen.passes.sme.allocation.places import Place, place_of
from dialectgen.passes.sme.tiles import is_tile, label, tiles_in


def draw_live_ranges(function: ir.Function) -> str:
    """A column for each place, and a row for each block and each op on an allocated tile.

    `S` starts a tile, `+` updates it, `r` reads it, `E` reads it for the last time, and
    `|` shows that it is live.
    """
    found = {place_of(tile) for tile in tiles_in(function)}
    places = sorted(filter(None, found), key=lambda p: (p.spilled, p.width, p.number))
    rows = [([str(place) for place in places], ""), *_rows(function, places)]
    width = max(len(str(place)) for place in places)
    lines = (
        " ".join([*(cell.center(width) for cell in cells), text])
        for cells, text in rows
    )
    return "\n".join(line.rstrip() for line in lines)


def _rows(
    function: ir.Function, places: Sequence[Place]
) -> Iterator[tuple[list[str], str]]:
    live = Liveness(function)
    for block in function.blocks:
        held = set(map(place_of, {*live.entering[block]} - {block.instructions[0]}))
        yield ["|" if place in held else "" for place in places], f"{block.name}:"
        for each in block.instructions:
            if is_tile(each) or tile_operand(each) is not None:
                marks = _marks(each, live.after[each])
                yield [marks.get(place, "") for place in places], f"  {_label(each)}"


def _marks(instruction: ir.Instruction, live: Tiles) -> dict[Place | None, str]:
    marks = {place_of(tile): "|" for tile in live}
    operand = tile_operand(instruction)
    if operand is not None:
        marks[place_of(operand)] = "r" if operand in live else "E"
    if is_tile(instruction):
        place = place_of(instruction)
        in_place = operand is not None and place_of(operand) == place
        marks[place] = "+" if in_place or isinstance(instruction, ir.PhiInstr) else "S"
    return marks


def _label(instruction: ir.Instruction) -> str:
    what = label(instruction)
    return f"%{instruction.name} = {what}" if is_tile(instruction) else what

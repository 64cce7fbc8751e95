"""Finds each tile value a place in ZA.

ZA is one square array, seen as 1 tile of bytes, 2 of 16-bit elements, and so on up to 16
of 128-bit elements. An instruction names its tile by an immediate, so tiles are allocated
like registers that overlap. Each value's place is written as `!sme.tile` or `!sme.spill`.
"""

from llvmlite import ir

from dialectgen.dialects import sme
from dialectgen.dialects.passes import AllocateTilesBase
from dialectgen.ir.edit.blocks import defined_functions, instructions_in
from dialectgen.passes.sme.allocation.chart import draw_live_ranges
from dialectgen.passes.sme.allocation.colouring import Places, choose_places
from dialectgen.passes.sme.allocation.copies import check_tile_uses, insert_copies
from dialectgen.passes.sme.allocation.liveness import Tiles, live_after
from dialectgen.passes.sme.allocation.places import place_of, set_place
from dialectgen.passes.sme.allocation.webs import Web, Webs
from dialectgen.passes.sme.attributes import changes_za
from dialectgen.passes.sme.needs import needs
from dialectgen.passes.sme.tiles import element_of, is_tile, label
from dialectgen.rewrite import (
    Rewriter,
    error_at,
    register_pass,
    remove_unused_declarations,
)
from dialectgen.runtime import Op


@register_pass
class AllocateTiles(AllocateTilesBase):
    def run(self, module: ir.Module) -> None:
        functions = defined_functions(module)
        for function in functions:
            check_tile_uses(function)
        tiled = [function for function in functions if _has_tiles(function)]
        for function in tiled:
            self._allocate(function)
        if tiled:
            remove_unused_declarations(module)

    def _allocate(self, function: ir.Function) -> None:
        insert_copies(function)
        live = live_after(function)
        webs = Webs(function, live)
        _refuse_intrinsics(live)
        crossing = {
            webs.of[tile]: call
            for call in live
            if changes_za(call)
            for tile in live[call]
        }
        places = choose_places(webs.all(), crossing)
        self._report_spills(places, crossing)
        for tile, web in webs.of.items():
            set_place(tile, places[web])
        _erase_needless_copies(function)
        if self.chart and places:
            chart = draw_live_ranges(function)
            self.note(
                function, f"live ranges of the tiles in @{function.name}\n{chart}"
            )

    def _report_spills(
        self, places: Places, crossing: dict[Web, ir.Instruction]
    ) -> None:
        for web, place in places.items():
            if not place.spilled:
                continue
            first = next((t for t in web.tiles if isinstance(t, Op)), web.tiles[0])
            reason = (
                "it is live across a call that shares ZA"
                if web in crossing
                else "ZA is full"
            )
            self.warn(
                first,
                f"{reason}, so this tile of {element_of(first)} is kept in memory, "
                "and each op on it is slow",
            )


def _has_tiles(function: ir.Function) -> bool:
    return any(
        needs(i).za and not _is_za_intrinsic(i) for i in instructions_in(function)
    )


def _is_za_intrinsic(instruction: ir.Instruction) -> bool:
    need = needs(instruction)
    return need.za and not need.lowering and not is_tile(instruction)


def _refuse_intrinsics(live: dict[ir.Instruction, Tiles]) -> None:
    for each, tiles in live.items():
        if tiles and _is_za_intrinsic(each):
            raise error_at(
                each,
                f"{label(each)} uses ZA directly while a tile value is live",
                hint="use the sme dialect's op, or store the tile first",
            )


def _erase_needless_copies(function: ir.Function) -> None:
    rw = Rewriter()
    for op in list(instructions_in(function)):
        if isinstance(op, sme.CopyTileOp) and place_of(op) == place_of(op.tile):
            rw.replace(op, op.tile)

"""Finds each tile value a place in ZA.

ZA is one square array, seen as 1 tile of bytes, 2 of 16-bit elements, and so on up to 16
of 128-bit elements. An instruction names its tile by an immediate, so tiles are allocated
like registers that overlap. Each value's place is written as `!sme.tile` or `!sme.spill`.
"""

from llvmlite import ir

from dialectgen.dialects.passes import AllocateTilesBase
from dialectgen.ir.edit.blocks import defined_functions, instructions_in
from dialectgen.passes.sme.allocation.chart import draw_live_ranges
from dialectgen.passes.sme.allocation.colouring import Places, choose_places
from dialectgen.passes.sme.allocation.copies import (
    check_tile_uses,
    insert_copies,
    refuse_direct_access,
    simplify_tiles,
    uses_za_directly,
)
from dialectgen.passes.sme.allocation.liveness import Liveness
from dialectgen.passes.sme.allocation.places import place_of, set_place
from dialectgen.passes.sme.allocation.webs import Web, Webs
from dialectgen.passes.sme.attributes import changes_za
from dialectgen.passes.sme.facts import needs
from dialectgen.passes.sme.tiles import element_of, is_copy
from dialectgen.rewrite import (
    Rewriter,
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
        simplify_tiles(function)
        live = Liveness(function)
        webs = Webs(function, live)
        if webs.needs_copies:
            insert_copies(function)
            live = Liveness(function)
            webs = Webs(function, live)
        refuse_direct_access(live)
        crossing = _crossing_calls(live, webs)
        places = choose_places(webs.all(), crossing)
        self._report_spills(places, crossing)
        for web in webs.all():
            set_place(web.tiles, places[web])
        _erase_needless_copies(live.tiles)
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
        needs(i).za and not uses_za_directly(i) for i in instructions_in(function)
    )


def _crossing_calls(live: Liveness, webs: Webs) -> dict[Web, ir.Instruction]:
    """The webs that are live across a call that changes ZA."""
    crossing: dict[Web, ir.Instruction] = {}
    seen = live.none
    for call, tiles in live.after.items():
        if changes_za(call):
            crossing |= {webs.of[tile]: call for tile in tiles.apart_from(seen)}
            seen = seen.with_all(tiles)
    return crossing


def _erase_needless_copies(tiles: list[ir.Instruction]) -> None:
    rw = Rewriter()
    for op in tiles:
        if is_copy(op) and place_of(op) == place_of(op.tile):
            rw.replace(op, op.tile)

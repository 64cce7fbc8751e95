"""What must hold before SME ops can become intrinsics. LLVM would abort, or miscompile."""

from collections.abc import Iterator

from llvmlite import ir

from dialectgen.dialects import sme
from dialectgen.ir.edit.blocks import instructions_in
from dialectgen.ir.edit.operands import operands_of
from dialectgen.passes.sme import attributes
from dialectgen.passes.sme.allocation.copies import refuse_direct_access
from dialectgen.passes.sme.allocation.liveness import Tiles, live_after
from dialectgen.passes.sme.allocation.places import Place, allocated_place, place_of
from dialectgen.passes.sme.allocation.webs import contents_of
from dialectgen.passes.sme.facts import needs
from dialectgen.passes.sme.loops import has_instruction
from dialectgen.passes.sme.tiles import element_of, is_tile, label
from dialectgen.rewrite import error_at
from dialectgen.runtime import OpSet

_WHOLE_TILE_ACCESS = OpSet(
    [sme.TileLoadOp, sme.MaskedTileLoadOp, sme.TileStoreOp, sme.MaskedTileStoreOp]
)

_ALLOCATE = "run allocate-tiles just before this pass"

# What is wrong, to follow the op's name, and what to do about it.
_Problem = tuple[str, str]


def check_lowerable(function: ir.Function, *, sme2: bool, half_products: bool) -> None:
    ops = [each for each in instructions_in(function) if _is_checked(each)]
    checks = (
        lambda op: _no_instruction(op, sme2=sme2, half_products=half_products),
        _wrong_mode,
        _misplaced,
    )
    # In the order of the passes that would put each right.
    for check in checks:
        for op in ops:
            for problem, hint in check(op):
                raise error_at(op, f"{label(op)} {problem}", hint=hint)
    if any(map(is_tile, ops)):
        _check_nothing_is_overwritten(function)


def _is_checked(instruction: ir.Instruction) -> bool:
    need = needs(instruction)
    return need.streaming or need.za


def _check_nothing_is_overwritten(function: ir.Function) -> None:
    """An edit after allocation, such as `cse`, can leave a tile live for longer."""
    live = live_after(function)
    refuse_direct_access(live)
    tiles = next(iter(live.values())).none()
    at: dict[Place, Tiles] = {}
    for tile in filter(is_tile, live):
        place = allocated_place(tile)
        at[place] = at.get(place, tiles).with_tile(tile)
    in_za = [place for place in at if not place.spilled]
    for op, tiles in live.items():
        if tiles and is_tile(op):
            own = allocated_place(op)
            places = [own] if own.spilled else list(filter(own.overlaps, in_za))
        elif tiles and attributes.changes_za(op):
            places = in_za
        else:
            continue
        for place in sorted(places, key=str):
            if any(contents_of(t) != contents_of(op) for t in tiles.among(at[place])):
                message = f"{label(op)} overwrites {place} while its tile is still live"
                raise error_at(op, message, hint=_ALLOCATE)


def _no_instruction(
    op: ir.Instruction, *, sme2: bool, half_products: bool
) -> Iterator[_Problem]:
    loops = "run tiles-to-loops first"
    if needs(op).lowering and needs(op).sme2 and not sme2:
        yield "needs SME2", "compile for a target that has it, or set the option sme2"
    if op in _WHOLE_TILE_ACCESS:
        yield "has not been expanded to a loop over slices", loops
    if isinstance(op, sme.OuterProduct) and not has_instruction(
        op, half_products=half_products
    ):
        yield f"has no instruction for a tile of {element_of(op)}", loops


def _wrong_mode(op: ir.Instruction) -> Iterator[_Problem]:
    function, hint = op.function, "run enable-streaming first"
    if needs(op).streaming and not attributes.is_streaming(function):
        yield f"needs streaming mode, and @{function.name} is not streaming", hint
    if needs(op).za and not attributes.has_za(function):
        yield f"needs ZA, and @{function.name} has no ZA state", hint
    if needs(op).zt0 and not attributes.has_zt0(function):
        yield f"needs ZT0, and @{function.name} has no ZT0 state", hint


def _misplaced(op: ir.Instruction) -> Iterator[_Problem]:
    hint = _ALLOCATE
    inputs = list(filter(is_tile, operands_of(op)))
    if any(place_of(tile) is None for tile in filter(is_tile, (op, *inputs))):
        yield "has a tile that has not been allocated", hint
    place = place_of(op) if is_tile(op) else None
    if place is None:
        return
    if not place.spilled and place.number >= place.width:
        tiles = f"{place.width} of {element_of(op)}"
        yield f"is allocated to tile {place.number}, but ZA holds only {tiles}", hint
    if not isinstance(op, sme.CopyTileOp | sme.TileUpdate | ir.PhiInstr) and inputs:
        yield "chooses between tiles, which only a phi may after allocation", hint
    for source in map(place_of, inputs):
        if source != place and not isinstance(op, sme.CopyTileOp):
            yield f"works in place, but takes {source} and gives {place}", hint

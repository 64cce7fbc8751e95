"""What must hold before SME ops can become intrinsics. LLVM would abort, or miscompile."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from llvmlite import ir

from dialectgen.dialects import sme
from dialectgen.ir.edit.operands import operands_of
from dialectgen.passes.sme import attributes
from dialectgen.passes.sme.allocation.copies import refuse_direct_access
from dialectgen.passes.sme.allocation.liveness import Liveness
from dialectgen.passes.sme.allocation.places import Place, allocated_place, place_of
from dialectgen.passes.sme.allocation.webs import contents_of
from dialectgen.passes.sme.facts import needs
from dialectgen.passes.sme.loops import WHOLE_TILE_ACCESS, has_instruction
from dialectgen.passes.sme.tiles import (
    element_of,
    is_copy,
    is_tile,
    is_update,
    label,
    takes_tile,
)
from dialectgen.rewrite import error_at

_ALLOCATE = "run allocate-tiles just before this pass"

# What is wrong, to follow the op's name, and what to do about it.
_Problem = tuple[str, str]


def check_lowerable(function: ir.Function, *, sme2: bool, half_products: bool) -> None:
    live = Liveness(function)
    ops = list(filter(_is_checked, live.after))
    # Ops with one callee fare alike, so the first of them stands for all.
    kinds = {getattr(op, "callee", None): op for op in reversed(ops)}
    firsts = set(kinds.values())
    samples = [op for op in ops if op in firsts]
    places = {tile: place_of(tile) for tile in live.tiles}
    # In the order of the passes that would put each right.
    _refuse(samples, partial(_no_instruction, sme2=sme2, half_products=half_products))
    _refuse(samples, _wrong_mode)
    _refuse(ops, partial(_misplaced, places))
    if live.tiles:
        refuse_direct_access(live)
        _check_nothing_is_overwritten(live)


def _refuse(
    ops: list[ir.Instruction], check: Callable[[ir.Instruction], Iterator[_Problem]]
) -> None:
    for op in ops:
        for problem, hint in check(op):
            raise error_at(op, f"{label(op)} {problem}", hint=hint)


def _is_checked(instruction: ir.Instruction) -> bool:
    need = needs(instruction)
    return need.streaming or need.za


def _check_nothing_is_overwritten(live: Liveness) -> None:
    """An edit after allocation, such as `cse`, can leave a tile live for longer."""
    places = {tile: allocated_place(tile) for tile in live.tiles}
    at = dict.fromkeys(places.values(), live.none)
    for tile, place in places.items():
        at[place] = at[place].with_tile(tile)
    in_za = sorted((place for place in at if not place.spilled), key=str)
    overlapping = {
        own: [own] if own.spilled else list(filter(own.overlaps, in_za)) for own in at
    }
    for op, tiles in live.after.items():
        if op in places:
            written = overlapping[places[op]]
        elif attributes.changes_za(op):
            written = in_za
        else:
            continue
        for place in written:
            for other in tiles.among(at[place]):
                if other is not op and contents_of(other) != contents_of(op):
                    message = f"overwrites {place} while its tile is still live"
                    raise error_at(op, f"{label(op)} {message}", hint=_ALLOCATE)


def _no_instruction(
    op: ir.Instruction, *, sme2: bool, half_products: bool
) -> Iterator[_Problem]:
    loops = "run tiles-to-loops first"
    if needs(op).lowering and needs(op).sme2 and not sme2:
        yield "needs SME2", "compile for a target that has it, or set the option sme2"
    if op in WHOLE_TILE_ACCESS:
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


def _misplaced(
    places: Mapping[ir.Instruction, Place | None], op: ir.Instruction
) -> Iterator[_Problem]:
    hint = _ALLOCATE
    inputs = [op.tile] if takes_tile(op) else filter(is_tile, operands_of(op))
    sources = [places.get(t) if isinstance(t, ir.Instruction) else None for t in inputs]
    if None in sources or places.get(op, op) is None:
        yield "has a tile that has not been allocated", hint
    if (place := places.get(op)) is None:
        return
    if not place.spilled and place.number >= place.width:
        tiles = f"{place.width} of {element_of(op)}"
        yield f"is allocated to tile {place.number}, but ZA holds only {tiles}", hint
    if is_copy(op):
        return
    if sources and not (is_update(op) or isinstance(op, ir.PhiInstr)):
        yield "chooses between tiles, which only a phi may after allocation", hint
    for source in sources:
        if source != place:
            yield f"works in place, but takes {source} and gives {place}", hint

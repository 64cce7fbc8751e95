"""Brings a function into the form that allocation needs.

The hardware updates a tile in place, and cannot choose between tiles at run time. So an
update must share a tile with its operand, and a phi with its inputs. Where the code does not
allow that, `insert_copies` does so with enough copies. Coalescing then removes all that it can.
"""

from collections.abc import Callable
from itertools import chain

from llvmlite import ir

from dialectgen.dialects import sme
from dialectgen.ir.analysis.cfg import reverse_post_order, successors
from dialectgen.ir.analysis.target_types import result_types
from dialectgen.ir.edit.blocks import instructions_in
from dialectgen.ir.edit.operands import operands_of
from dialectgen.ir.edit.slots import is_debug_use
from dialectgen.passes.sme.allocation.liveness import Liveness
from dialectgen.passes.sme.allocation.places import forget_place
from dialectgen.passes.sme.facts import needs
from dialectgen.passes.sme.tiles import (
    is_copy,
    is_tile,
    is_unspecified,
    is_update,
    is_zero,
    label,
    takes_tile,
    tiles_in,
)
from dialectgen.rewrite import Rewriter, Select, error_at

_PLAIN_TYPES = (ir.IntType, ir.PointerType, ir.VectorType, ir.VoidType, ir.LabelType)
# Any other instruction that takes a tile gives one too, or follows one that is refused.
_MAY_HIDE_A_TILE = frozenset({"call", "invoke", "callbr", "store", "alloca", "bitcast"})
_USE_MEMORY = "pass it through memory, with sme.tile_store and sme.tile_load"


def check_tile_uses(function: ir.Function) -> None:
    """Refuses a tile anywhere but in SME ops, phis and selects."""
    if function.blocks and holds_tile(function.ftype):
        raise error_at(
            function,
            f"@{function.name} takes or returns a tile, which has no calling convention",
            hint=_USE_MEMORY,
        )
    instructions = list(instructions_in(function))
    made = {id(type_) for type_ in result_types(instructions) if holds_tile(type_)}
    for each in instructions:
        if not (each.opname in _MAY_HIDE_A_TILE or id(each.type) in made):
            continue
        if needs(each).lowering or (is_tile(each) and each.opname in ("phi", "select")):
            continue
        types = [value.type for value in (each, *operands_of(each))]
        if isinstance(each, ir.AllocaInstr):
            types.append(each.allocated_type)
        if not is_debug_use(each) and any(map(holds_tile, types)):
            raise error_at(
                each,
                f"this {each.opname} has a tile, which only SME ops, phi and select may",
                hint=_USE_MEMORY,
            )


def refuse_direct_access(live: Liveness) -> None:
    for each, tiles in live.after.items():
        if uses_za_directly(each) and tiles:
            raise error_at(
                each,
                f"{label(each)} uses ZA directly while a tile value is live",
                hint="use the sme dialect's op, or store the tile first",
            )


def uses_za_directly(instruction: ir.Instruction) -> bool:
    need = needs(instruction)
    if need.lowering or not (need.za or need.switches_za):
        return False
    return not is_tile(instruction)


def holds_tile(type_: ir.Type) -> bool:
    if isinstance(type_, _PLAIN_TYPES):
        return False
    match type_:
        case ir.FunctionType():
            return any(map(holds_tile, (type_.return_type, *type_.args)))
        case ir.BaseStructType():
            return any(map(holds_tile, type_.elements or ()))
        case ir.ArrayType():
            return holds_tile(type_.element)
    return isinstance(type_, sme.TileType)


def simplify_tiles(function: ir.Function) -> None:
    """Leaves no copy, select, constant or unused tile, and a blank only where it is needed."""
    rw = Rewriter()
    reachable = set(reverse_post_order(function))
    rw.erase_blocks(*(block for block in function.blocks if block not in reachable))
    # No debug location can describe a tile.
    records = filter(is_debug_use, instructions_in(function))
    rw.erase(*(each for each in records if any(map(is_tile, operands_of(each)))))
    for tile in tiles_in(function):
        if tile.metadata:
            forget_place(tile)
        if is_copy(tile):
            rw.replace(tile, tile.tile)
        elif tile.opname == "select" and isinstance(tile, Select):
            _select_to_branch(rw, tile)
    tiles = _erase_unused_tiles(rw, function)
    blanks = list(filter(_is_blank, tiles))
    _remake_blanks(rw, function)
    for block, merges in _phis_by_block(tiles).items():
        _split_edges_with_blanks(rw, block, merges)
        for phi in merges:
            _copy_inputs(rw, phi, _is_blank)
    rw.erase(*(each for each in blanks if not rw.has_users(each)))


def insert_copies(function: ir.Function) -> None:
    """Copies each phi's result and inputs, and each tile that outlives its update."""
    rw = Rewriter()
    for phi in chain.from_iterable(_phis_by_block(tiles_in(function)).values()):
        with rw.after(phi):
            rw.replace_all_uses(phi, _duplicate(rw, phi))
        _copy_inputs(rw, phi, lambda _: True)
    _erase_unused_tiles(rw, function)
    for op, live in Liveness(function).after.items():
        if is_update(op) and op.tile in live:
            rw.position_before(op)
            op.tile = _duplicate(rw, op.tile)


def _phis_by_block(tiles: list[ir.Instruction]) -> dict[ir.Block, list[ir.PhiInstr]]:
    found: dict[ir.Block, list[ir.PhiInstr]] = {}
    for tile in tiles:
        if isinstance(tile, ir.PhiInstr):
            found.setdefault(tile.parent, []).append(tile)
    return found


def _select_to_branch(rw: Rewriter, select: Select) -> None:
    rw.position_before(select)
    with rw.if_(select.cond, carried=[select.rhs]) as branch:
        branch.carry(select.lhs)
        branch.otherwise()
    rw.replace(select, branch.results[0])


def _erase_unused_tiles(rw: Rewriter, function: ir.Function) -> list[ir.Instruction]:
    """Erases each tile whose contents never leave ZA, even around a loop. Returns the rest."""
    tiles = tiles_in(function)
    unused = set(tiles)
    calls = (each for each in instructions_in(function) if each.opname == "call")
    pending = [op.tile for op in calls if op not in unused and takes_tile(op)]
    while pending:
        tile = pending.pop()
        if tile in unused:
            unused.remove(tile)
            if isinstance(tile, ir.PhiInstr):
                pending += [value for value, _ in tile.incomings]
            elif takes_tile(tile):
                pending.append(tile.tile)
    rw.erase(*(tile for tile in tiles if tile in unused))
    return [tile for tile in tiles if tile not in unused]


def _is_blank(tile: ir.Value) -> bool:
    """Whether making the tile again is cheaper than keeping it."""
    return is_zero(tile) or is_unspecified(tile) or isinstance(tile, ir.Constant)


def _duplicate(rw: Rewriter, tile: ir.Value) -> ir.Value:
    build = sme.Builder(rw)
    if isinstance(tile, sme.ZeroOp):
        return build.zero(tile.type, name=tile.name)
    if _is_blank(tile):
        return build.get_tile(tile.type)
    assert isinstance(tile, ir.Instruction)
    return build.copy_tile(tile, name=f"{tile.name.removesuffix('.copy')}.copy")


def _remake_blanks(rw: Rewriter, function: ir.Function) -> None:
    """Makes each blank tile just before its update, so that it takes no room till then."""
    for op in [each for each in instructions_in(function) if each.opname == "call"]:
        if not takes_tile(op) or not _is_blank(tile := op.tile):
            continue
        if isinstance(tile, ir.Constant) or is_update(op):
            rw.position_before(op)
            op.tile = _duplicate(rw, tile)


def _copy_inputs(
    rw: Rewriter, phi: ir.PhiInstr, is_wanted: Callable[[ir.Value], bool]
) -> None:
    """Copies them as late as possible."""
    copies: dict[ir.Block, ir.Value] = {}
    for index, (tile, source) in enumerate(list(phi.incomings)):
        if not is_wanted(tile):
            continue
        if source not in copies:
            assert source.terminator is not None
            rw.position_before(source.terminator)
            copies[source] = _duplicate(rw, tile)
        phi.incomings[index] = (copies[source], source)


def _split_edges_with_blanks(
    rw: Rewriter, block: ir.Block, merges: list[ir.PhiInstr]
) -> None:
    """On an edge of its own, a blank costs the other successors neither time nor room."""
    sources = {
        source: None
        for phi in merges
        for tile, source in phi.incomings
        if _is_blank(tile) and len(set(successors(source))) > 1
    }
    for source in sources:
        if isinstance(source.terminator, ir.ConditionalBranch | ir.SwitchInstr):
            rw.split_edge(source, block)

"""Brings a function into the form that allocation needs.

The hardware updates a tile in place, and cannot choose between tiles at run time. So an
update must share a tile with its operand, and a phi with its inputs. This module inserts
enough copies to make that always possible. Coalescing then removes all that it can.
"""

from llvmlite import ir

from dialectgen.dialects import sme
from dialectgen.ir.analysis.cfg import reverse_post_order, successors
from dialectgen.ir.edit.blocks import instructions_in
from dialectgen.ir.edit.operands import operands_of
from dialectgen.ir.edit.slots import is_debug_use
from dialectgen.passes.sme.allocation.liveness import Tiles, live_after, tile_phis
from dialectgen.passes.sme.allocation.places import forget_place
from dialectgen.passes.sme.facts import needs
from dialectgen.passes.sme.tiles import is_tile, label
from dialectgen.rewrite import Rewriter, Select, error_at

_PLAIN_TYPES = (ir.IntType, ir.PointerType, ir.VectorType, ir.VoidType, ir.LabelType)
_USE_MEMORY = "pass it through memory, with sme.tile_store and sme.tile_load"


def check_tile_uses(function: ir.Function) -> None:
    """Refuses a tile anywhere but in SME ops, phis and selects."""
    if function.blocks and holds_tile(function.ftype):
        raise error_at(
            function,
            f"@{function.name} takes or returns a tile, which has no calling convention",
            hint=_USE_MEMORY,
        )
    for each in instructions_in(function):
        if needs(each).lowering or (
            is_tile(each) and isinstance(each, ir.PhiInstr | Select)
        ):
            continue
        if is_debug_use(each):
            continue
        types = [value.type for value in (each, *operands_of(each))]
        if isinstance(each, ir.AllocaInstr):
            types.append(each.allocated_type)
        if any(map(holds_tile, types)):
            raise error_at(
                each,
                f"this {each.opname} has a tile, which only SME ops, phi and select may",
                hint=_USE_MEMORY,
            )


def refuse_direct_access(live: dict[ir.Instruction, Tiles]) -> None:
    for each, tiles in live.items():
        if tiles and uses_za_directly(each):
            raise error_at(
                each,
                f"{label(each)} uses ZA directly while a tile value is live",
                hint="use the sme dialect's op, or store the tile first",
            )


def uses_za_directly(instruction: ir.Instruction) -> bool:
    need = needs(instruction)
    is_direct = not need.lowering and not is_tile(instruction)
    return is_direct and (need.za or need.switches_za)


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


def insert_copies(function: ir.Function) -> None:
    rw = Rewriter()
    reachable = set(reverse_post_order(function))
    rw.erase_blocks(*(block for block in function.blocks if block not in reachable))
    # No debug location can describe a tile.
    records = filter(is_debug_use, instructions_in(function))
    rw.erase(*(each for each in records if any(map(is_tile, operands_of(each)))))
    for tile in list(filter(is_tile, instructions_in(function))):
        forget_place(tile)
        if isinstance(tile, sme.CopyTileOp):
            rw.replace(tile, tile.tile)
        elif isinstance(tile, Select):
            _select_to_branch(rw, tile)
    _erase_unused_tiles(rw, function)
    _remake_blanks(rw, function)
    for block in list(function.blocks):
        _split_edges_with_blanks(rw, block)
        for phi in tile_phis(block):
            _isolate(rw, phi)
    _erase_unused_tiles(rw, function)
    for op, live in live_after(function).items():
        if live and isinstance(op, sme.TileUpdate) and op.tile in live:
            rw.position_before(op)
            op.tile = _duplicate(rw, op.tile)


def _select_to_branch(rw: Rewriter, select: Select) -> None:
    rw.position_before(select)
    with rw.if_(select.cond, carried=[select.rhs]) as branch:
        branch.carry(select.lhs)
        branch.otherwise()
    rw.replace(select, branch.results[0])


def _erase_unused_tiles(rw: Rewriter, function: ir.Function) -> None:
    """Erases each tile whose contents never leave ZA, even around a loop."""
    tiles = list(filter(is_tile, instructions_in(function)))
    pending = [tile for tile in tiles if not all(map(is_tile, rw.users(tile)))]
    used: set[ir.Instruction] = set()
    while pending:
        tile = pending.pop()
        if tile not in used:
            used.add(tile)
            inputs = filter(is_tile, operands_of(tile))
            pending += (each for each in inputs if isinstance(each, ir.Instruction))
    rw.erase(*(tile for tile in tiles if tile not in used))


def _is_blank(tile: ir.Value) -> bool:
    """Whether making the tile again is cheaper than keeping it."""
    return isinstance(tile, sme.ZeroOp | sme.GetTileOp | ir.Constant)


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
    for op in list(instructions_in(function)):
        if (
            not needs(op).za
            or not isinstance(op, sme.TileUse)
            or not _is_blank(op.tile)
        ):
            continue
        if not isinstance(op, sme.TileUpdate) and not isinstance(op.tile, ir.Constant):
            continue
        rw.position_before(op)
        op.tile = _duplicate(rw, op.tile)


def _isolate(rw: Rewriter, phi: ir.PhiInstr) -> None:
    """Copies a phi's result, and each of its inputs as late as possible."""
    with rw.after(phi):
        rw.replace_all_uses(phi, _duplicate(rw, phi))
    copies: dict[ir.Block, ir.Value] = {}
    for index, (tile, source) in enumerate(list(phi.incomings)):
        if source not in copies:
            assert source.terminator is not None
            rw.position_before(source.terminator)
            copies[source] = _duplicate(rw, tile)
        phi.incomings[index] = (copies[source], source)


def _split_edges_with_blanks(rw: Rewriter, block: ir.Block) -> None:
    """On an edge of its own, a blank costs the other successors neither time nor room."""
    sources = {
        source: None
        for phi in tile_phis(block)
        for tile, source in phi.incomings
        if _is_blank(tile) and len(set(successors(source))) > 1
    }
    for source in sources:
        if isinstance(source.terminator, ir.ConditionalBranch | ir.SwitchInstr):
            rw.split_edge(source, block)

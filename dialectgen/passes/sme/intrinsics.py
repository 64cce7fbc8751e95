"""Replaces SME ops on allocated tiles by intrinsics that name those tiles."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from llvmlite import ir

from dialectgen.dialects import llvm_aarch64_sme, sme
from dialectgen.dialects.passes import SmeToIntrinsicsBase
from dialectgen.ir import Poison
from dialectgen.ir.edit.blocks import defined_functions, instructions_in
from dialectgen.kernels.elements import I64, all_lanes, byte_width, row_type
from dialectgen.passes.sme.adjacent import adjacent_moves, move_together
from dialectgen.passes.sme.allocation.copies import check_tile_uses
from dialectgen.passes.sme.allocation.places import Place, allocated_place, tile_number
from dialectgen.passes.sme.attributes import shares_za
from dialectgen.passes.sme.facts import FACTS, Facts, needs
from dialectgen.passes.sme.groups import GroupLowering
from dialectgen.passes.sme.preconditions import check_lowerable
from dialectgen.passes.sme.rows import RowMover, streaming_lanes
from dialectgen.passes.sme.selection import Selector
from dialectgen.passes.sme.tiles import (
    element_of,
    is_all_lanes,
    is_tile,
    is_unspecified,
    is_zero,
    tiles_in,
)
from dialectgen.rewrite import (
    BitCast,
    Rewriter,
    check_legal,
    register_pass,
    remove_unused_declarations,
)
from dialectgen.rewrite.edit.declarations import declarations_of
from dialectgen.runtime import OpSet

_OPS = OpSet([sme.DIALECT])
Za = llvm_aarch64_sme.Builder

# ZERO names the eight 64-bit tiles, so it cannot clear a single 128-bit one.
_WIDEST_ZERO = 8


@register_pass
class SmeToIntrinsics(SmeToIntrinsicsBase):
    def run(self, module: ir.Module) -> None:
        functions = defined_functions(module)
        for function in functions:
            check_tile_uses(function)
            check_lowerable(function, sme2=self.sme2, half_products=self.half_products)
        pending = [f for f in functions if any(map(_is_high_level, instructions_in(f)))]
        for function in pending:
            _lower(function, sme2=self.sme2)
        if pending:
            remove_unused_declarations(module)
        if pending and declarations_of(module, _OPS):
            check_legal(module, illegal=[sme.DIALECT])


def _is_high_level(instruction: ir.Instruction) -> bool:
    return needs(instruction).lowering or is_tile(instruction)


def _lower(function: ir.Function, *, sme2: bool) -> None:
    rw = Rewriter()
    mover = RowMover(rw)
    tiles = tiles_in(function)
    traffic = list(filter(None, map(_za_traffic, function.blocks)))
    zeros = dict(
        group
        for ops in traffic
        if any(map(is_zero, ops))
        for group in _zero_groups(ops)
    )
    has_spills = any(allocated_place(tile).spilled for tile in tiles)
    runs = [run for ops in traffic if has_spills for run in _spilled_runs(ops)]
    for slot, ops in runs:
        rw.position_before(ops[0])
        mover.swap_with_tile_zero(slot)
        rw.position_after(ops[-1])
        mover.swap_with_tile_zero(slot)
    groups = [group for ops in traffic if sme2 for group in adjacent_moves(ops)]
    for group in groups:
        move_together(rw, group)
    moved: set[ir.Instruction] = {op for group in groups for op in group}
    _TileLowering(rw, mover, zeros, moved).visit(function)
    GroupLowering(rw).visit(function)
    rw.erase(*tiles)


def _places(op: ir.Instruction) -> list[Place]:
    """The places that an SME op reads or writes."""
    tiles = [op.tile] if isinstance(op, sme.TileUse) else []
    return [allocated_place(tile) for tile in filter(is_tile, (op, *tiles))]


def _za_traffic(block: ir.Block) -> list[ir.Instruction]:
    """The instructions that really read or write ZA."""
    return [
        each
        for each in block.instructions
        if isinstance(each, ir.CallInstr)
        and (needs(each).za or shares_za(each))
        and not is_unspecified(each)
    ]


def _spilled_runs(
    traffic: Sequence[ir.Instruction],
) -> Iterator[tuple[Place, Sequence[ir.Instruction]]]:
    """Ops on one spilled tile with no other use of ZA between them, which share a swap."""

    def slot_of(op: ir.Instruction) -> Place | None:
        if isinstance(op, sme.CopyTileOp):
            return None
        return next((place for place in _places(op) if place.spilled), None)

    for slot, ops in groupby(traffic, slot_of):
        if slot is not None:
            yield slot, list(ops)


def _zero_groups(
    traffic: Sequence[ir.Instruction],
) -> Iterator[tuple[ir.Instruction, int]]:
    """The ZA rows that each `sme.zero` clears: its own and later ones', or none."""
    rows: dict[ir.Instruction, int] = {}
    leader, touched = None, 0
    for op in traffic:
        places = _places(op)
        if isinstance(op, sme.ZeroOp):
            (place,) = places
            if place.spilled:
                rows[op], leader = Place(0, place.width).rows, None
            elif place.width > _WIDEST_ZERO:
                touched |= place.rows
            elif leader is None or place.rows & touched:
                rows[op], leader, touched = place.rows, op, 0
            else:
                rows[op] = 0
                rows[leader] |= place.rows
        elif not places:
            leader = None
        else:
            for place in places:
                touched |= place.rows
    yield from rows.items()


class _TileLowering(sme.Visitor):
    """Ops that give a tile are left in place, to say where it lies."""

    def __init__(
        self,
        rw: Rewriter,
        mover: RowMover,
        zeros: dict[ir.Instruction, int],
        moved: set[ir.Instruction],
    ) -> None:
        self._rw = rw
        self._mover = mover
        self._zeros = zeros
        self._moved = moved
        self._build = Selector(rw).build

    def _before(self, op: ir.Instruction) -> Za:
        self._rw.position_before(op)
        return Za(self._rw)

    def visit_streaming_vl(self, op: sme.StreamingVlOp) -> None:
        self._rw.position_before(op)
        self._rw.replace(op, streaming_lanes(self._rw, 1 << op.size))

    def visit_zero(self, op: sme.ZeroOp) -> None:
        za, width = self._before(op), byte_width(element_of(op))
        if width > _WIDEST_ZERO:
            self._mover.clear(Place(tile_number(op), width))
        elif rows := self._zeros[op]:
            za.zero(rows % (1 << _WIDEST_ZERO))

    def visit_copy_tile(self, op: sme.CopyTileOp) -> None:
        self._rw.position_before(op)
        self._mover.copy(allocated_place(op.tile), allocated_place(op))

    def visit_load_tile_slice(self, op: sme.LoadTileSliceOp) -> None:
        self._rw.position_before(op)
        element = element_of(op)
        if op.layout == sme.Layout.Vertical and not is_all_lanes(op.mask):
            # QEMU keeps some inactive lanes of a column, where the hardware clears them.
            self._write_slice(op, ir.Constant(row_type(_carrier(element)), None))
        facts = _slice_facts("load_slice", byte_width(element), op.layout)
        self._build(facts, op.mask, op.address, tile_number(op), op.index)

    def visit_store_tile_slice(self, op: sme.StoreTileSliceOp) -> None:
        self._rw.position_before(op)
        facts = _slice_facts("store_slice", byte_width(element_of(op.tile)), op.layout)
        self._build(facts, op.mask, op.address, tile_number(op.tile), op.index)
        self._rw.erase(op)

    def visit_insert_tile_slice(self, op: sme.InsertTileSliceOp) -> None:
        if op in self._moved:
            return
        self._rw.position_before(op)
        vector, carrier = op.vector, row_type(_carrier(element_of(op)))
        if vector.type != carrier and isinstance(vector, BitCast):
            vector = vector.value
        self._write_slice(op, self._rw.bitcast(vector, carrier))

    def _write_slice(
        self, op: sme.LoadTileSliceOp | sme.InsertTileSliceOp, vector: ir.Value
    ) -> None:
        element = element_of(op)
        facts = _slice_facts("write_slice", _named_width(element), op.layout)
        mask = all_lanes(_carrier(element))
        self._build(facts, tile_number(op), op.index, mask, vector)

    def visit_extract_tile_slice(self, op: sme.ExtractTileSliceOp) -> None:
        self._rw.position_before(op)
        carrier = _carrier(element_of(op))
        facts = _slice_facts("read_slice", _named_width(element_of(op)), op.layout)
        inactive, tile = Poison(row_type(carrier)), tile_number(op.tile)
        vector = self._build(facts, inactive, all_lanes(carrier), tile, op.index)
        self._rw.replace(op, self._rw.bitcast(vector, op.type))

    def visit_add_vector(self, op: sme.AddVectorOp) -> None:
        self._rw.position_before(op)
        facts, mask = (
            _slice_facts("add_vector", 0, op.layout),
            all_lanes(element_of(op)),
        )
        self._build(facts, tile_number(op), mask, mask, op.vector)

    def visit_outerproduct(self, op: sme.OuterProductOp) -> None:
        mask = all_lanes(element_of(op))
        self._product(op, mask, mask)

    def visit_outerproduct_masked(self, op: sme.MaskedOuterProductOp) -> None:
        self._product(op, op.lhs_mask, op.rhs_mask)

    def _product(
        self,
        op: sme.OuterProductOp | sme.MaskedOuterProductOp,
        lhs_mask: ir.Value,
        rhs_mask: ir.Value,
    ) -> None:
        za = self._before(op)
        build = za.mopa if op.kind == sme.CombiningKind.Add else za.mops
        build(tile_number(op), lhs_mask, rhs_mask, op.lhs, op.rhs)

    def visit_widening_outer_product(self, op: sme.WideningOuterProduct) -> None:
        self._rw.position_before(op)
        masks = op.lhs_mask, op.rhs_mask
        self._build(FACTS[op], tile_number(op), *masks, op.lhs, op.rhs)


def _slice_facts(operation: str, width: int, layout: sme.Layout) -> Facts:
    is_vertical = layout == sme.Layout.Vertical
    return Facts(operation, lane_bytes=width, is_vertical=is_vertical)


def _named_width(element: ir.Type) -> int:
    """A move takes the width from its vector's type, unless that is only a carrier."""
    return 0 if _carrier(element) == element else byte_width(element)


def _carrier(element: ir.Type) -> ir.Type:
    """The lanes in which a slice travels. LLVM has no registers for vectors of i128."""
    return I64 if byte_width(element) > byte_width(I64) else element

"""Expands ops on whole tiles that have no instruction into loops over slices.

An instruction names its slice as a register plus a small immediate, and its address as a
register plus another. So a loop is unrolled as far as the immediate reaches, and moves its
pointer once a trip.
"""

from collections.abc import Callable, Sequence

from llvmlite import ir

from dialectgen.dialects import llvm_aarch64_sve, llvm_intrinsics, sme
from dialectgen.dialects.passes import TilesToLoopsBase
from dialectgen.kernels.elements import (
    BF16,
    F16,
    F32,
    F64,
    I32,
    I64,
    all_lanes,
    byte_width,
    lanes,
    mask_type,
    row_type,
)
from dialectgen.passes.sme.tiles import element_of, side
from dialectgen.rewrite import (
    Rewriter,
    Undef,
    Zero,
    apply_patterns,
    register_pass,
    remove_unused_declarations,
)
from dialectgen.rewrite.edit.declarations import declarations_of
from dialectgen.runtime import OpSet

WHOLE_TILE_ACCESS = OpSet(
    [sme.TileLoadOp, sme.MaskedTileLoadOp, sme.TileStoreOp, sme.MaskedTileStoreOp]
)
_PRODUCTS = OpSet([sme.OuterProduct])
_MAX_UNROLL = 4

# Takes a slice's number and address and the tiles so far, and returns the new tiles.
_SliceStep = Callable[[ir.Value, ir.Value, Sequence[ir.Value]], Sequence[ir.Value]]
_Load = sme.TileLoadOp | sme.MaskedTileLoadOp
_Store = sme.TileStoreOp | sme.MaskedTileStoreOp


@register_pass
class TilesToLoops(TilesToLoopsBase):
    def run(self, module: ir.Module) -> None:
        def expand_product(op: sme.OuterProduct, rw: Rewriter) -> ir.Value | None:
            if has_instruction(op, half_products=self.half_products):
                return None
            return _product_by_rows(op, rw)

        products = declarations_of(module, _PRODUCTS)
        tiles = (each.ftype.return_type for each in products)
        if not declarations_of(module, WHOLE_TILE_ACCESS) and all(
            isinstance(tile, sme.TileType) and tile.element in (F32, F64)
            for tile in tiles
        ):
            return
        if apply_patterns(module, [_expand_load, _expand_store, expand_product]):
            remove_unused_declarations(module)


def has_instruction(op: sme.OuterProduct, *, half_products: bool) -> bool:
    element = element_of(op)
    if element in (F16, BF16):
        return half_products
    return not isinstance(element, ir.IntType)


def _expand_load(op: sme.TileLoadOp | sme.MaskedTileLoadOp, rw: Rewriter) -> ir.Value:
    build, element = sme.Builder(rw), element_of(op)
    padding = op.padding if isinstance(op, sme.MaskedTileLoadOp) else None
    blank = (
        build.zero(op.type) if isinstance(padding, Zero) else build.get_tile(op.type)
    )
    mask = _column_mask(rw, op, element)

    def load(
        index: ir.Value, address: ir.Value, tiles: Sequence[ir.Value]
    ) -> Sequence[ir.Value]:
        return [build.load_tile_slice(tiles[0], index, address, mask, op.layout)]

    (tile,) = _each_row(rw, op, element, load, [blank])
    if isinstance(op, sme.MaskedTileLoadOp) and not isinstance(padding, Zero | Undef):
        return _pad(rw, op, tile)
    return tile


def _expand_store(op: sme.TileStoreOp | sme.MaskedTileStoreOp, rw: Rewriter) -> None:
    element = element_of(op.tile)
    mask = _column_mask(rw, op, element)

    def store(
        index: ir.Value, address: ir.Value, tiles: Sequence[ir.Value]
    ) -> Sequence[ir.Value]:
        sme.Builder(rw).store_tile_slice(op.tile, index, address, mask, op.layout)
        return tiles

    _each_row(rw, op, element, store, [])
    rw.erase(op)


def _column_mask(rw: Rewriter, op: _Load | _Store, element: ir.Type) -> ir.Value:
    if isinstance(op, sme.TileLoadOp | sme.TileStoreOp):
        return all_lanes(element)
    llvm = llvm_intrinsics.Builder(rw)
    columns = llvm.smax(op.columns, I64(0))
    return llvm.get_active_lane_mask(
        mask_type(element), I64(0), columns, name="columns"
    )


def _clamped(rw: Rewriter, count: ir.Value, element: ir.Type) -> ir.Value:
    llvm = llvm_intrinsics.Builder(rw)
    return rw.trunc(llvm.smin(llvm.smax(count, I64(0)), side(rw, element)), I32)


def _each_row(
    rw: Rewriter,
    op: _Load | _Store,
    element: ir.Type,
    step: _SliceStep,
    tiles: Sequence[ir.Value],
) -> Sequence[ir.Value]:
    """Runs `step` on each row in memory that `op` accesses."""
    unroll = min(lanes(element), _MAX_UNROLL)
    state = [op.base, *tiles]

    def unrolled(end: ir.Value) -> Sequence[ir.Value]:
        """`end` is a positive multiple of `unroll`."""
        offsets = [
            op.stride,
            *(rw.mul(op.stride, I64(n)) for n in range(2, unroll + 1)),
        ]
        with rw.do_while([I32(0), *state], name="rows") as loop:
            first_row, first_address, *carried = loop.carried
            row, address = first_row, first_address
            current: Sequence[ir.Value] = carried
            for done, offset in enumerate(offsets, start=1):
                current = step(row, address, current)
                address = rw.gep(first_address, [offset], source_etype=element)
                row = rw.add(first_row, I32(done))
            loop.carry(row, address, *current)
            loop.repeat_if(rw.icmp_signed("<", row, end))
        return loop.results[1:]

    if isinstance(op, sme.TileLoadOp | sme.TileStoreOp):
        return unrolled(rw.trunc(side(rw, element), I32))[1:]
    end = _clamped(rw, op.rows, element)
    whole = rw.and_(end, I32(-unroll))
    with rw.if_(rw.icmp_signed("!=", whole, I32(0)), state) as guard:
        guard.carry(*unrolled(whole))
    with rw.for_range(whole, end, carried=guard.results, name="row") as rest:
        address, *current = rest.carried
        following = step(rest.index, address, current)
        rest.carry(rw.gep(address, [op.stride], source_etype=element), *following)
    return rest.results[1:]


def _pad(rw: Rewriter, op: sme.MaskedTileLoadOp, tile: ir.Value) -> ir.Value:
    """Overwrites the slices past the last row, then those across them past the last column."""
    element = element_of(op)
    vector = _splat(rw, op.padding)
    end = rw.trunc(side(rw, element), I32)
    across = sme.Layout(1 - op.layout)
    for count, layout in ((op.rows, op.layout), (op.columns, across)):
        start = _clamped(rw, count, element)
        with rw.for_range(start, end, carried=[tile], name="pad") as loop:
            (tile,) = loop.carried
            loop.carry(
                sme.Builder(rw).insert_tile_slice(tile, loop.index, vector, layout)
            )
        (tile,) = loop.results
    return tile


def _splat(rw: Rewriter, scalar: ir.Value) -> ir.Value:
    if byte_width(scalar.type) <= byte_width(I64):
        return rw.splat(scalar, row_type(scalar.type))
    # LLVM cannot select a splat of i128.
    high = rw.lshr(scalar, ir.Constant(scalar.type, 64))
    halves = (rw.splat(rw.trunc(half, I64), row_type(I64)) for half in (scalar, high))
    return rw.bitcast(llvm_aarch64_sve.Builder(rw).zip1(*halves), row_type(scalar.type))


def _product_by_rows(op: sme.OuterProduct, rw: Rewriter) -> ir.Value:
    assert isinstance(op, sme.OuterProductOp | sme.MaskedOuterProductOp)
    build = sme.Builder(rw)
    end = rw.trunc(side(rw, element_of(op)), I32)
    with rw.for_range(I32(0), end, carried=[op.tile], name="row") as loop:
        (tile,) = loop.carried
        old = build.extract_tile_slice(tile, loop.index)
        factor = rw.splat(
            rw.extract_element(op.lhs, loop.index), row_type(element_of(op))
        )
        new = _multiply_add(rw, op.kind, factor, op.rhs, old)
        if isinstance(op, sme.MaskedOuterProductOp):
            row_is_active = rw.extract_element(op.lhs_mask, loop.index)
            new = rw.select(row_is_active, rw.select(op.rhs_mask, new, old), old)
        loop.carry(build.insert_tile_slice(tile, loop.index, new))
    return loop.results[0]


def _multiply_add(
    rw: Rewriter,
    kind: sme.CombiningKind,
    lhs: ir.Value,
    rhs: ir.Value,
    addend: ir.Value,
) -> ir.Value:
    subtract = kind == sme.CombiningKind.Sub
    if isinstance(element_of(lhs), ir.IntType):
        return (rw.sub if subtract else rw.add)(addend, rw.mul(lhs, rhs))
    return llvm_intrinsics.Builder(rw).fma(
        rw.fneg(lhs) if subtract else lhs, rhs, addend
    )

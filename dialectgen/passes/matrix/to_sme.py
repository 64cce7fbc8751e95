"""Lowers 2-D vectors of one tile, rows and packing to the `sme` dialect."""

from contextlib import AbstractContextManager
from typing import get_args

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics, matrix, sme
from dialectgen.dialects.passes import MatrixToSmeBase
from dialectgen.ir import Poison
from dialectgen.kernels.addressing import Size, View, tile_side
from dialectgen.kernels.elements import I32, I64, row_type, tile_grid
from dialectgen.kernels.problem import ProductOp
from dialectgen.kernels.sme.machine import Machine
from dialectgen.kernels.sme.microkernel import outer_product
from dialectgen.kernels.sme.packing import BandPacker
from dialectgen.kernels.sme.rows import RowReader, first_lanes, joined
from dialectgen.passes.matrix.conversion import Parts, has_vectors, vector_type
from dialectgen.rewrite import (
    Converter,
    GetElementPtr,
    Loop,
    Rewriter,
    Undef,
    Zero,
    apply_conversion,
    apply_patterns,
    error_at,
    register_pass,
    remove_unused_declarations,
)
from dialectgen.rewrite.edit.declarations import declarations_of
from dialectgen.runtime import Op, OpSet, handles
from dialectgen.runtime.ops.registry import op_name

_OPS = OpSet([matrix.DIALECT])


@register_pass
class MatrixToSme(MatrixToSmeBase):
    def run(self, module: ir.Module) -> None:
        if not (declarations_of(module, _OPS) or has_vectors(module)):
            return
        _Preconditions().visit(module)
        apply_conversion(module, _tile_type, _TILE_PATTERNS)

        def lower_pack(op: matrix.PackOp, rw: Rewriter) -> None:
            packer = BandPacker(Machine(rw, op.factor, sme2=self.sme2))
            source = View(op.source, op.factor, Size(rw, op.stride))
            packer.emit(source, Size(rw, op.rows), Size(rw, op.columns), op.destination)
            rw.erase(op)

        def lower_read_row(op: matrix.ReadRowOp, rw: Rewriter) -> None:
            _lower_read_row(op, rw, sme2=self.sme2)

        apply_patterns(module, [lower_pack, lower_read_row])
        remove_unused_declarations(module)


class _Preconditions(matrix.Visitor):
    """Refuses what an earlier pass should have lowered, before anything is changed."""

    @handles(
        *get_args(ProductOp),
        matrix.WeightsSizeOp,
        matrix.PackWeightsOp,
        matrix.TransposeOp,
        matrix.FillOp,
    )
    def refuse(self, op: Op) -> None:
        raise _too_early(op, op_name(op), "tile-matmul")

    @handles(
        matrix.SplatOp,
        matrix.ReadOp,
        matrix.WriteOp,
        matrix.TransposedOp,
        matrix.OuterProductOp,
    )
    def require_one_tile(self, op: Op) -> None:
        for type_ in (each.type for each in (op, *op.args)):
            if isinstance(type_, matrix.Vector2DType) and tile_grid(type_) != (1, 1):
                what = "a vector of {} by {} tiles".format(*tile_grid(type_))
                raise _too_early(op, what, "split-vectors")


def _too_early(place: ir.Value, what: str, earlier: str) -> Exception:
    return error_at(
        place, f"matrix-to-sme cannot lower {what}", hint=f"run {earlier} first"
    )


def _tile_type(type_: ir.Type) -> ir.Type | None:
    return (
        sme.TileType(type_.element) if isinstance(type_, matrix.Vector2DType) else None
    )


def _splat(op: matrix.SplatOp, rw: Converter) -> ir.Value:
    ops, element = sme.Builder(rw), op.value.type
    if isinstance(op.value, Zero):
        return ops.zero(sme.TileType(element))
    if isinstance(op.value, Undef):
        return ops.get_tile(sme.TileType(element))
    row = rw.splat(op.value, row_type(element))
    with _each_slice(rw, element) as loop:
        loop.carry(ops.insert_tile_slice(loop.carried[0], loop.index, row))
    return loop.results[0]


def _read(op: matrix.ReadOp, rw: Converter) -> ir.Value:
    place = op.source, op.stride, op.rows, op.columns
    return sme.Builder(rw).tile_load_masked(*place, op.padding)


def _write(op: matrix.WriteOp, rw: Converter) -> Parts:
    vector, layout = op.vector, sme.Layout.Horizontal
    if isinstance(vector, matrix.TransposedOp) and _is_only_written(rw, vector):
        vector, layout = vector.vector, sme.Layout.Vertical
    place = op.destination, op.stride, op.rows, op.columns
    sme.Builder(rw).tile_store_masked(rw.converted(vector), *place, layout)
    return ()


def _read_slice(op: matrix.ReadSliceOp, rw: Converter) -> ir.Value:
    mask = first_lanes(vector_type(op).element, Size(rw, op.count))
    return sme.Builder(rw).load_tile_slice(
        rw.converted(op.tile), op.index, op.source, mask
    )


def _write_slice(op: matrix.WriteSliceOp, rw: Converter) -> Parts:
    mask = first_lanes(vector_type(op.tile).element, Size(rw, op.count))
    sme.Builder(rw).store_tile_slice(
        rw.converted(op.tile), op.index, op.destination, mask
    )
    return ()


def _transposed(op: matrix.TransposedOp, rw: Converter) -> ir.Value:
    if _is_only_written(rw, op):
        return Poison(rw.converted_type(op.type))
    ops, source = sme.Builder(rw), rw.converted(op.vector)
    with _each_slice(rw, vector_type(op).element) as loop:
        column = ops.extract_tile_slice(source, loop.index, sme.Layout.Vertical)
        loop.carry(ops.insert_tile_slice(loop.carried[0], loop.index, column))
    return loop.results[0]


def _outer_product(op: matrix.OuterProductOp, rw: Converter) -> ir.Value:
    tile = rw.converted(op.accumulator)
    return outer_product(sme.Builder(rw), tile, op.lhs, op.rhs, op.signedness)


_TILE_PATTERNS = (
    _splat,
    _read,
    _write,
    _read_slice,
    _write_slice,
    _transposed,
    _outer_product,
)


def _is_only_written(rw: Rewriter, op: matrix.TransposedOp) -> bool:
    """If so, vertical stores do the transposing."""
    return all(isinstance(user, matrix.WriteOp) for user in rw.users(op))


def _each_slice(rw: Rewriter, element: ir.Type) -> AbstractContextManager[Loop]:
    """A loop that carries a new tile."""
    side = rw.trunc(tile_side(rw, element).value, I32)
    tile = sme.Builder(rw).get_tile(sme.TileType(element))
    return rw.for_range(0, side, carried=[tile], name="slice")


def _lower_read_row(op: matrix.ReadRowOp, rw: Rewriter, *, sme2: bool) -> None:
    assert isinstance(op.type, ir.VectorType)
    element, piece = op.type.element, row_type(op.type.element)
    count = Size(rw, op.count).max(0)
    reader = RowReader(element, op.type.count // piece.count, count, sme2=sme2)
    base, offset = _base_and_offset(rw, op.source, element)
    pieces = reader.read(reader.bases(base), offset)
    if len(pieces) == 1:
        rw.replace(op, pieces[0])
        return
    for user in rw.users(op):
        if isinstance(user, llvm_intrinsics.VectorExtractOp) and user.type == piece:
            rw.replace(user, pieces[user.index // piece.count])
    if not rw.has_users(op):
        rw.erase(op)
        return
    rw.replace(op, joined(rw, pieces))


def _base_and_offset(
    rw: Rewriter, address: ir.Value, element: ir.Type
) -> tuple[ir.Value, Size]:
    match address:
        case GetElementPtr(base, [index]) if (
            address.source_etype == element and index.type == I64
        ):
            return base, Size(rw, index)
    return address, Size(rw, 0)

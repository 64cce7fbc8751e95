"""Turns the ops on whole matrices into loops over 2-D vectors."""

from collections.abc import Iterator
from contextlib import contextmanager

from llvmlite import ir

from dialectgen.dialects import matrix
from dialectgen.dialects.passes import TileMatmulBase
from dialectgen.ir import Poison
from dialectgen.kernels.addressing import Size, View, tile_side
from dialectgen.kernels.elements import block_type
from dialectgen.passes.linking import probe_stack
from dialectgen.passes.matrix.matmul import MatmulSchedule
from dialectgen.rewrite import (
    Rewriter,
    apply_patterns,
    register_pass,
    remove_unused_declarations,
)


@register_pass
class TileMatmul(TileMatmulBase):
    def run(self, module: ir.Module) -> None:
        def tile_matmul(op: matrix.MatmulOp, rw: Rewriter) -> None:
            probe_stack(op.function)
            MatmulSchedule(op, rw, multi_vector=self.multi_vector).emit()
            rw.erase(op)

        apply_patterns(module, [tile_matmul, _tile_transpose, _tile_fill])
        remove_unused_declarations(module)


def _tile_transpose(op: matrix.TransposeOp, rw: Rewriter) -> None:
    build, element = matrix.Builder(rw), op.element
    source = View(op.source, element, Size(rw, op.source_stride))
    target = View(op.destination, element, Size(rw, op.destination_stride))
    rows, columns = Size(rw, op.rows), Size(rw, op.columns)
    with _each_tile(element, rows, columns) as (i, j):
        high, wide = (rows - i).value, (columns - j).value
        start, end = source.down(i).right(j).pointer, target.down(j).right(i).pointer
        tile = build.read(
            block_type(element), start, op.source_stride, high, wide, Poison(element)
        )
        build.write(build.transposed(tile), end, op.destination_stride, wide, high)
    rw.erase(op)


def _tile_fill(op: matrix.FillOp, rw: Rewriter) -> None:
    build, element = matrix.Builder(rw), op.value.type
    target = View(op.destination, element, Size(rw, op.stride))
    rows, columns = Size(rw, op.rows), Size(rw, op.columns)
    tile = build.splat(block_type(element), op.value)
    with _each_tile(element, rows, columns) as (i, j):
        corner = target.down(i).right(j).pointer
        build.write(tile, corner, op.stride, (rows - i).value, (columns - j).value)
    rw.erase(op)


@contextmanager
def _each_tile(
    element: ir.Type, rows: Size, columns: Size
) -> Iterator[tuple[Size, Size]]:
    """Loops over a matrix, giving the first row and column of each tile."""
    rw = rows.rw
    side = tile_side(rw, element).value
    with (
        rw.for_range(0, rows.value, side, name="row") as down,
        rw.for_range(0, columns.value, side, name="column") as across,
    ):
        yield Size(rw, down.index), Size(rw, across.index)

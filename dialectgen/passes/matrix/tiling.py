"""Turns the ops on whole matrices into loops: over tiles for products, else over 2-D vectors."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from llvmlite import ir

from dialectgen.dialects import matrix
from dialectgen.dialects.passes import TileMatmulBase
from dialectgen.ir import Poison, add_attributes
from dialectgen.kernels.addressing import Size, View, tile_side
from dialectgen.kernels.elements import block_type
from dialectgen.kernels.epilogue import erase_epilogues
from dialectgen.kernels.problem import ProductOp, each_problem
from dialectgen.kernels.sharing import SME_KERNEL, SharedProduct, similar_products
from dialectgen.kernels.sme.machine import weight_layout
from dialectgen.kernels.sme.paths import emit_product
from dialectgen.kernels.weights import lower_weights
from dialectgen.passes.linking import probe_stack
from dialectgen.passes.matrix.weights import check_packing
from dialectgen.rewrite import (
    Rewriter,
    apply_patterns,
    register_pass,
    remove_unused_declarations,
)
from dialectgen.rewrite.edit.declarations import declarations_of
from dialectgen.runtime import OpSet

_EPILOGUES = OpSet([matrix.EpilogueOp, matrix.EpilogueStep])


@register_pass
class TileMatmul(TileMatmulBase):
    def run(self, module: ir.Module) -> None:
        check_packing(module, self)

        def lower_packing(
            op: matrix.WeightsSizeOp | matrix.PackWeightsOp, rw: Rewriter
        ) -> None:
            lower_weights(op, rw, partial(weight_layout, sme2=self.multi_vector))

        apply_patterns(module, [lower_packing, _tile_transpose, _tile_fill])
        for group in similar_products(module):
            if len(group) == 1 and not self._takes_the_table(group[0]):
                self._lower(group[0])
            else:
                self._lower(*_share(group))
        if declarations_of(module, _EPILOGUES):
            erase_epilogues(module)
        remove_unused_declarations(module)

    def _takes_the_table(self, op: ProductOp) -> bool:
        """Then it needs a function of its own, since a function has only one look-up table."""
        if not isinstance(op, matrix.LinearOp):
            return False
        return self.multi_vector and op.format == matrix.WeightFormat.Nibbles

    def _lower(self, op: ProductOp, accumulates: ir.Value | None = None) -> None:
        rw = Rewriter()
        probe_stack(op.function)
        rw.position_before(op)
        with each_problem(op, rw, accumulates) as problem:
            emit_product(
                problem, sme2=self.multi_vector, cache_bytes=self.cache_kib * 1024
            )
        rw.erase(op)


def _share(group: list[ProductOp]) -> tuple[ProductOp, ir.Value | None]:
    """Replaces the products by calls of one kernel, whose product and `accumulates` it gives."""
    shared, rw = SharedProduct(group), Rewriter()
    product = shared.define("sme")
    add_attributes(product.function, SME_KERNEL, "noinline")
    for number, op in enumerate(group):
        rw.position_before(op)
        shared.call(rw, number, product.function)
        rw.erase(op)
    return product, shared.accumulates(product.function)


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

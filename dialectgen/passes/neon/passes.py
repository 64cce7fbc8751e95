"""The pass, and the pipeline that `--target neon` runs."""

from collections.abc import Iterable
from functools import cache

from llvmlite import ir

from dialectgen.dialects import matrix
from dialectgen.dialects.passes import DotProducts, LowerToNeonBase, MatrixToNeonBase
from dialectgen.kernels.addressing import Size, View
from dialectgen.kernels.elements import I8
from dialectgen.kernels.epilogue import erase_epilogues
from dialectgen.kernels.neon.copies import fill, transpose
from dialectgen.kernels.neon.products import (
    ByteDotProducts,
    FloatProducts,
    Products,
    WideningProducts,
)
from dialectgen.kernels.neon.sources import weight_layout
from dialectgen.kernels.sharing import SharedProduct, similar_products
from dialectgen.kernels.weights import lower_weights
from dialectgen.passes.matrix import LowerMatrixPrint
from dialectgen.passes.matrix.weights import check_packing
from dialectgen.passes.neon.kernels import define_dot_product_test, define_kernel
from dialectgen.rewrite import (
    Pass,
    Rewriter,
    apply_patterns,
    error_at,
    register_pass,
    remove_unused_declarations,
)

_VectorOp = (
    matrix.PackOp
    | matrix.SplatOp
    | matrix.ReadOp
    | matrix.WriteOp
    | matrix.ReadRowOp
    | matrix.ReadSliceOp
    | matrix.WriteSliceOp
    | matrix.TransposedOp
    | matrix.OuterProductOp
)


@register_pass
class MatrixToNeon(MatrixToNeonBase):
    def run(self, module: ir.Module) -> None:
        check_packing(module, self)
        has_dot_products = cache(lambda: define_dot_product_test(module))
        for group in similar_products(module):
            shared, rw = SharedProduct(group), Rewriter()
            best, *fallback = (
                define_kernel(shared, m) for m in self._methods(group[0].factor)
            )
            for number, op in enumerate(group):
                rw.position_before(op)
                if fallback:
                    with rw.if_(rw.call(has_dot_products(), [])) as branch:
                        shared.call(rw, number, best)
                        branch.otherwise()
                        shared.call(rw, number, fallback[0])
                else:
                    shared.call(rw, number, best)
                rw.erase(op)
        erase_epilogues(module)
        apply_patterns(module, [_lower_packing, _lower_transpose, _lower_fill, _refuse])
        remove_unused_declarations(module)

    def _methods(self, factor: ir.Type) -> list[type[Products]]:
        """If there are two, the first needs dot products."""
        if not isinstance(factor, ir.IntType):
            return [FloatProducts]
        if factor != I8 or self.dot_products is DotProducts.NEVER:
            return [WideningProducts]
        if self.dot_products is DotProducts.ALWAYS:
            return [ByteDotProducts]
        return [ByteDotProducts, WideningProducts]


def _lower_packing(
    op: matrix.WeightsSizeOp | matrix.PackWeightsOp, rw: Rewriter
) -> None:
    lower_weights(op, rw, weight_layout)


def _lower_transpose(op: matrix.TransposeOp, rw: Rewriter) -> None:
    source = View(op.source, op.element, Size(rw, op.source_stride))
    target = View(op.destination, op.element, Size(rw, op.destination_stride))
    transpose(source, target, Size(rw, op.rows), Size(rw, op.columns))
    rw.erase(op)


def _lower_fill(op: matrix.FillOp, rw: Rewriter) -> None:
    target = View(op.destination, op.value.type, Size(rw, op.stride))
    fill(target, op.value, Size(rw, op.rows), Size(rw, op.columns))
    rw.erase(op)


def _refuse(op: _VectorOp, rw: Rewriter) -> None:
    raise error_at(
        op,
        "this op works on scalable vectors, which NEON does not have",
        hint="use matrix.matmul, transpose, fill and print, or compile for sme",
    )


@register_pass
class LowerToNeon(LowerToNeonBase):
    def passes(self) -> Iterable[Pass]:
        return [LowerMatrixPrint(), MatrixToNeon(dot_products=self.dot_products)]

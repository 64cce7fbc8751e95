"""The pass, and the pipeline that `--target neon` runs."""

from collections.abc import Iterable

from llvmlite import ir

from dialectgen.dialects import matrix
from dialectgen.dialects.passes import DotProducts, LowerToNeonBase, MatrixToNeonBase
from dialectgen.passes.matrix import LowerMatrixPrint
from dialectgen.passes.neon.copies import lower_fill, lower_transpose
from dialectgen.passes.neon.kernels import Kernels, call_kernel
from dialectgen.passes.neon.products import (
    ByteDotProducts,
    FloatProducts,
    Products,
    WideningProducts,
)
from dialectgen.passes.neon.vectors import I8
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
        kernels = Kernels(module)

        def lower_matmul(op: matrix.MatmulOp, rw: Rewriter) -> None:
            self._multiply(op, rw, kernels)
            rw.erase(op)

        apply_patterns(module, [lower_matmul, lower_transpose, lower_fill, _refuse])
        remove_unused_declarations(module)

    def _multiply(self, op: matrix.MatmulOp, rw: Rewriter, kernels: Kernels) -> None:
        def call(method: type[Products]) -> None:
            call_kernel(rw, kernels.matmul(method, op.factor, op.signedness), op)

        if not isinstance(op.factor, ir.IntType):
            call(FloatProducts)
        elif op.factor != I8 or self.dot_products is DotProducts.NEVER:
            call(WideningProducts)
        elif self.dot_products is DotProducts.ALWAYS:
            call(ByteDotProducts)
        else:
            with rw.if_(rw.call(kernels.has_dot_products(), [])) as branch:
                call(ByteDotProducts)
                branch.otherwise()
                call(WideningProducts)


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

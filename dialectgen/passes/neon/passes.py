"""The pass, and the pipeline that `--target neon` runs."""

from collections.abc import Iterable
from enum import Enum, auto

from llvmlite import ir

from dialectgen.dialects import matrix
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
    Option,
    Pass,
    Pipeline,
    Rewriter,
    apply_patterns,
    register_pass,
    remove_unused_declarations,
)

_DOT_PRODUCTS = "when bytes are multiplied with sdot and udot"


class DotProducts(Enum):
    DETECT = auto()
    ALWAYS = auto()
    NEVER = auto()


@register_pass
class MatrixToNeon(Pass):
    name = "matrix-to-neon"
    summary = "turn matmul, transpose and fill into loops over NEON vectors"
    dot_products = Option(DotProducts.DETECT, _DOT_PRODUCTS)

    def run(self, module: ir.Module) -> None:
        kernels = Kernels(module)

        def lower_matmul(op: matrix.MatmulOp, rw: Rewriter) -> None:
            self._multiply(op, rw, kernels)
            rw.erase(op)

        apply_patterns(module, [lower_matmul, lower_transpose, lower_fill])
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


@register_pass
class LowerToNeon(Pipeline):
    name = "lower-to-neon"
    summary = "lower the ops on whole matrices for AArch64 cores without SME"
    dot_products = Option(DotProducts.DETECT, _DOT_PRODUCTS)

    def passes(self) -> Iterable[Pass]:
        return [LowerMatrixPrint(), MatrixToNeon(dot_products=self.dot_products)]

"""The pass that chooses a vector length."""

from llvmlite import ir

from dialectgen.diagnostics.messages import error
from dialectgen.dialects import llvm_intrinsics
from dialectgen.dialects.passes import FixVectorLengthBase
from dialectgen.ir import ScalableVectorType
from dialectgen.passes.host.lanes import COUNTER, I16
from dialectgen.rewrite import (
    Rewriter,
    register_pass,
    remove_unused_declarations,
)
from dialectgen.runtime import handles

VECTOR_LENGTHS = (128, 256, 512, 1024, 2048)


@register_pass
class FixVectorLength(FixVectorLengthBase):
    def run(self, module: ir.Module) -> None:
        if self.svl not in VECTOR_LENGTHS:
            hint = f"choose from {', '.join(map(str, VECTOR_LENGTHS))}"
            raise error(f"{self.svl} bits is not a streaming vector length", hint=hint)
        vscale, rw = self.svl // 128, Rewriter()

        def fixed(type_: ir.Type) -> ir.Type | None:
            if isinstance(type_, ScalableVectorType):
                return ir.VectorType(type_.element, type_.count * vscale)
            return ir.VectorType(I16, vscale) if type_ == COUNTER else None

        _Scaling(rw, vscale).visit(module)
        rw.convert_types(module, fixed)
        remove_unused_declarations(module)


class _Scaling(llvm_intrinsics.Visitor):
    """Mends what depends on vscale other than through a type."""

    def __init__(self, rw: Rewriter, vscale: int) -> None:
        self._rw, self._vscale = rw, vscale

    def visit_vscale(self, op: llvm_intrinsics.VscaleOp) -> None:
        self._rw.replace(op, ir.Constant(op.type, self._vscale))

    def visit_vector_extract(self, op: llvm_intrinsics.VectorExtractOp) -> None:
        if isinstance(op.type, ScalableVectorType):
            op.index *= self._vscale

    def visit_vector_insert(self, op: llvm_intrinsics.VectorInsertOp) -> None:
        if isinstance(op.part.type, ScalableVectorType):
            op.index *= self._vscale

    @handles(ir.LoadInstr, ir.StoreInstr)
    def loosen(self, access: ir.LoadInstr | ir.StoreInstr) -> None:
        """Arm lets a vector lie anywhere, where x86 would trust the stated alignment."""
        access.align = 1

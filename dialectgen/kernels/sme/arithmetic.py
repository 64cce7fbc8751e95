"""The arithmetic of epilogues, with SME2's ops on groups of vectors."""

from llvmlite import ir

from dialectgen.dialects import sme
from dialectgen.kernels.arithmetic import Arithmetic
from dialectgen.kernels.elements import F32, F64, I32, I64, row_type
from dialectgen.kernels.loops import Vectors
from dialectgen.kernels.sme.rows import as_group, members
from dialectgen.rewrite import Rewriter


class GroupArithmetic(Arithmetic):
    def __init__(self, rw: Rewriter) -> None:
        super().__init__(rw)
        self.sme = sme.Builder(rw)

    def clamp(self, vectors: Vectors, low: ir.Value, high: ir.Value) -> Vectors:
        rw, ops = self.rw, self.sme
        if _is_group(vectors, I32, I64):
            return members(rw, ops.multi_sclamp(as_group(rw, vectors), low, high))
        if _is_group(vectors, F32, F64):
            # One `fclamp` would lose a NaN.
            return members(
                rw, ops.multi_fmin(ops.multi_fmax(as_group(rw, vectors), low), high)
            )
        return super().clamp(vectors, low, high)

    def convert(self, vectors: Vectors, element: ir.Type) -> Vectors:
        rw = self.rw
        if _is_group(vectors, I32) and element == F32:
            return members(rw, self.sme.multi_sitofp(as_group(rw, vectors)))
        if _is_group(vectors, F32) and element == I32:
            return members(rw, self.sme.multi_fptosi(as_group(rw, vectors)))
        return super().convert(vectors, element)

    def quantize(
        self, vectors: Vectors, low: ir.Value, high: ir.Value, zero_point: ir.Value
    ) -> Vectors:
        if not _is_group(vectors, F32):
            return super().quantize(vectors, low, high, zero_point)
        ops = self.sme
        rounded = ops.multi_roundeven(
            ops.multi_fclamp(as_group(self.rw, vectors), low, high)
        )
        return members(self.rw, ops.multi_add(ops.multi_fptosi(rounded), zero_point))


def _is_group(vectors: Vectors, *elements: ir.Type) -> bool:
    return len(vectors) > 1 and vectors[0].type in [row_type(each) for each in elements]

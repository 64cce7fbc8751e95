"""The arithmetic of epilogues, on several vectors at a time, in target-neutral IR."""

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics
from dialectgen.kernels.elements import F32, I32, bits, lanes_like, vector_type
from dialectgen.kernels.loops import Vectors
from dialectgen.rewrite import Rewriter

# The floats near it are whole numbers, and its low bits are zero.
_ROUNDER = 1.5 * 2**23


def is_integer(value: ir.Value) -> bool:
    kind = value.type
    return isinstance(
        kind.element if isinstance(kind, ir.VectorType) else kind, ir.IntType
    )


class Arithmetic:
    """A target overrides what it can do to a group of vectors in one instruction."""

    def __init__(self, rw: Rewriter) -> None:
        self.rw, self.llvm = rw, llvm_intrinsics.Builder(rw)

    def add(self, a: ir.Value, b: ir.Value) -> ir.Value:
        return self.rw.add(a, b) if is_integer(a) else self.rw.fadd(a, b)

    def multiply(self, a: ir.Value, b: ir.Value) -> ir.Value:
        return self.rw.mul(a, b) if is_integer(a) else self.rw.fmul(a, b)

    def multiply_add(self, a: ir.Value, b: ir.Value, addend: ir.Value) -> ir.Value:
        if is_integer(a):
            return self.rw.add(addend, self.rw.mul(a, b))
        return self.llvm.fma(a, b, addend)

    def total(self, vector: ir.Value) -> ir.Value:
        """The sum of the lanes, in any order."""
        if is_integer(vector):
            return self.llvm.vector_reduce_add(vector)
        nothing = ir.Constant(vector_type(vector).element, -0.0)
        total = self.llvm.vector_reduce_fadd(nothing, vector)
        total.fastmath.add("reassoc")
        return total

    def clamp(self, vectors: Vectors, low: ir.Value, high: ir.Value) -> Vectors:
        llvm = self.llvm
        if is_integer(low):
            return [llvm.smin(llvm.smax(each, low), high) for each in vectors]
        return [llvm.minimum(llvm.maximum(each, low), high) for each in vectors]

    def convert(self, vectors: Vectors, element: ir.Type) -> Vectors:
        return [self._converted(each, element) for each in vectors]

    def _converted(self, vector: ir.Value, element: ir.Type) -> ir.Value:
        rw, old, new = self.rw, vector_type(vector).element, lanes_like(vector, element)
        widens = bits(element) > bits(old)
        if old == element:
            return vector
        if isinstance(old, ir.IntType) and isinstance(element, ir.IntType):
            return rw.sext(vector, new) if widens else rw.trunc(vector, new)
        if isinstance(old, ir.IntType):
            return rw.sitofp(vector, new)
        if isinstance(element, ir.IntType):
            return self.llvm.fptosi_sat(new, vector)
        if bits(element) == bits(old):  # One is `half` and the other `bfloat`.
            vector = rw.fpext(vector, lanes_like(vector, F32))
        return rw.fpext(vector, new) if widens else rw.fptrunc(vector, new)

    def quantize(
        self, vectors: Vectors, low: ir.Value, high: ir.Value, zero_point: ir.Value
    ) -> Vectors:
        """Clamps floats to small bounds, rounds them and adds; only the low bytes count."""
        rw, words = self.rw, lanes_like(low, I32)

        def rounded(vector: ir.Value) -> ir.Value:
            return rw.bitcast(rw.fadd(vector, ir.Constant(low.type, _ROUNDER)), words)

        # The bounds are positive by then, so the bits are ordered as the floats are.
        clamped = self.clamp(list(map(rounded, vectors)), rounded(low), rounded(high))
        return [rw.add(each, zero_point) for each in clamped]

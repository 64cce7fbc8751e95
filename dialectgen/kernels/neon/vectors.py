"""Fixed vectors of any length. LLVM splits a long one into registers."""

from collections.abc import Sequence

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics
from dialectgen.kernels.addressing import Size, View, advance
from dialectgen.kernels.elements import I8, I32, bits, vector_type
from dialectgen.rewrite import Rewriter


def zeros(element: ir.Type, count: int) -> ir.Value:
    return ir.Constant(ir.VectorType(element, count), None)


def join(rw: Rewriter, parts: Sequence[ir.Value]) -> ir.Value:
    """Concatenates vectors of one type, of which there are a power of two."""
    if len(parts) == 1:
        return parts[0]
    half = len(parts) // 2
    low, high = join(rw, parts[:half]), join(rw, parts[half:])
    return rw.shuffle_vector(low, high, range(2 * vector_type(low).count))


def split(rw: Rewriter, vector: ir.Value, count: int) -> list[ir.Value]:
    """Cuts a vector into parts of `count` lanes."""
    starts = range(0, vector_type(vector).count, count)
    return [rw.shuffle_vector(vector, None, range(at, at + count)) for at in starts]


def interleave(rw: Rewriter, vectors: Sequence[ir.Value]) -> ir.Value:
    """Lane 0 of each vector, then lane 1, and so on."""
    count = vector_type(vectors[0]).count
    order = [n * count + lane for lane in range(count) for n in range(len(vectors))]
    return rw.shuffle_vector(join(rw, vectors), None, order)


class Span:
    """Moves `count` adjacent elements, or only the first `limit` of them."""

    def __init__(self, rw: Rewriter, count: int, limit: Size | None = None) -> None:
        self.rw, self.count = rw, count
        self._mask: ir.Value | None = None
        if limit is not None:
            numbers = ir.Constant(ir.VectorType(I32, count), list(range(count)))
            limits = rw.splat(rw.trunc(limit.value, I32), numbers.type)
            self._mask = rw.icmp_unsigned("<", numbers, limits)

    def type_of(self, element: ir.Type) -> ir.VectorType:
        return ir.VectorType(element, self.count)

    def load(self, pointer: ir.Value, element: ir.Type) -> ir.Value:
        """Lanes past the limit are zero."""
        nothing = zeros(element, self.count)
        if self._mask is None:
            return self.rw.load(pointer, align=bits(element) // 8, typ=nothing.type)
        intrinsics = llvm_intrinsics.Builder(self.rw)
        return intrinsics.masked_load(pointer, self._mask, nothing)

    def store(self, vector: ir.Value, pointer: ir.Value) -> None:
        if self._mask is None:
            self.rw.store(vector, pointer, bits(vector_type(vector).element) // 8)
        else:
            llvm_intrinsics.Builder(self.rw).masked_store(vector, pointer, self._mask)


class Rows:
    """Addresses up to `most` rows from any pointer into a matrix.

    The offsets are computed where the rewriter stands now. They are in bytes, or LLVM
    would shift them on every trip of a loop.
    """

    def __init__(self, memory: View, most: int) -> None:
        stride = memory.stride * (bits(memory.element) // 8)
        self._offsets = [stride * row for row in range(most + 1)]

    def below(self, pointer: ir.Value, rows: int) -> ir.Value:
        return advance(pointer, I8, self._offsets[rows])

    def starts(self, pointer: ir.Value, count: int) -> list[ir.Value]:
        return [self.below(pointer, row) for row in range(count)]

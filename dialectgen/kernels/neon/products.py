"""The instructions that add one lane of A, times a row of B, to a row of sums."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics, matrix, neon
from dialectgen.kernels.arithmetic import Arithmetic
from dialectgen.kernels.elements import (
    I8,
    I32,
    bits,
    lanes,
    lanes_like,
    sum_type,
    vector_type,
)
from dialectgen.kernels.neon.vectors import interleave, join, split
from dialectgen.rewrite import Rewriter

_SIGNED_A = (matrix.Signedness.Signed, matrix.Signedness.SignedUnsigned)
_SIGNED_B = (matrix.Signedness.Signed, matrix.Signedness.UnsignedSigned)
_SIGN_BIT = -128
_BYTES = ir.VectorType(I8, lanes(I8))


class Products(ABC):
    """One way to multiply. A *step* is what one instruction takes of K."""

    name: str
    ways = 1
    """The values of K in a step."""
    packed: ir.Type
    """The elements that the instruction multiplies."""

    def __init__(
        self, rw: Rewriter, factor: ir.Type, signedness: matrix.Signedness
    ) -> None:
        self.rw, self.factor, self.sum = rw, factor, sum_type(factor)
        self.signed_a, self.signed_b = signedness in _SIGNED_A, signedness in _SIGNED_B

    @property
    def steps_per_register(self) -> int:
        return lanes(self.packed) // self.ways

    @property
    def takes_rows_as_they_are(self) -> bool:
        """Whether `pack_b` changes nothing."""
        return self.ways == 1 and self.packed == self.factor

    def widened(self, value: ir.Value, signed: bool) -> ir.Value:
        """A factor or a vector of them, in the type of the sums."""
        rw, is_vector = self.rw, isinstance(value.type, ir.VectorType)
        wide = lanes_like(value, self.sum) if is_vector else self.sum
        if not isinstance(self.sum, ir.IntType):
            return rw.fpext(value, wide)
        return (rw.sext if signed else rw.zext)(value, wide)

    def add_lanes(self, sums: ir.Value, a: ir.Value, b: ir.Value) -> ir.Value:
        """Adds the product of each lane of two registers to some lane of a register of sums."""
        rw, count = self.rw, lanes(self.sum)
        a, b = self.widened(a, self.signed_a), self.widened(b, self.signed_b)
        for pair in zip(split(rw, a, count), split(rw, b, count), strict=True):
            sums = Arithmetic(rw).multiply_add(*pair, sums)
        return sums

    @abstractmethod
    def prepare_a(self, vector: ir.Value) -> ir.Value:
        """What `add` takes of some steps of a row of A."""

    @abstractmethod
    def pack_b(self, rows: Sequence[ir.Value]) -> ir.Value:
        """What `add` takes of the rows of B in one step."""

    @abstractmethod
    def add(self, sums: ir.Value, a: ir.Value, step: int, b: ir.Value) -> ir.Value: ...

    def add_excess(self, excess: ir.Value, b: ir.Value) -> ir.Value:
        """Adds to `excess` what `add` adds too much for `b`, whatever A holds."""
        return excess

    def correct(self, sums: ir.Value, excess: ir.Value) -> ir.Value:
        return sums

    def _spread(self, vector: ir.Value, lane: int, like: ir.Value) -> ir.Value:
        """LLVM folds this into the by-element form of the instruction that uses it."""
        return self.rw.shuffle_vector(vector, None, [lane] * vector_type(like).count)


class FloatProducts(Products):
    """`fmla`. Narrow factors are widened first, which is exact."""

    name = "fmla"

    def __init__(
        self, rw: Rewriter, factor: ir.Type, signedness: matrix.Signedness
    ) -> None:
        super().__init__(rw, factor, signedness)
        self.packed = self.sum

    def prepare_a(self, vector: ir.Value) -> ir.Value:
        return self.rw.fpext(vector, lanes_like(vector, self.packed))

    def pack_b(self, rows: Sequence[ir.Value]) -> ir.Value:
        return self.prepare_a(rows[0])

    def add(self, sums: ir.Value, a: ir.Value, step: int, b: ir.Value) -> ir.Value:
        return llvm_intrinsics.Builder(self.rw).fma(b, self._spread(a, step, b), sums)


class WideningProducts(Products):
    """`smlal`. At twice its width, a factor of either sign fits a signed number."""

    name = "smlal"

    def __init__(
        self, rw: Rewriter, factor: ir.Type, signedness: matrix.Signedness
    ) -> None:
        super().__init__(rw, factor, signedness)
        self.packed = ir.IntType(2 * bits(factor))

    def prepare_a(self, vector: ir.Value) -> ir.Value:
        return self._widen(vector, self.signed_a)

    def pack_b(self, rows: Sequence[ir.Value]) -> ir.Value:
        return self._widen(rows[0], self.signed_b)

    def add(self, sums: ir.Value, a: ir.Value, step: int, b: ir.Value) -> ir.Value:
        rw, spread = self.rw, self._spread(a, step, b)
        return rw.add(sums, rw.mul(rw.sext(b, sums.type), rw.sext(spread, sums.type)))

    def _widen(self, vector: ir.Value, signed: bool) -> ir.Value:
        extend = self.rw.sext if signed else self.rw.zext
        return extend(vector, lanes_like(vector, self.packed))


class ByteDotProducts(Products):
    """`sdot` or `udot`, whichever suits B.

    If A has the other sign, its top bits are flipped. Read with B's sign, each byte is then
    too large by the byte 0x80, so each sum is too large by that times a column of B.
    """

    name, ways, packed = "dot", 4, I8

    def prepare_a(self, vector: ir.Value) -> ir.Value:
        if self.signed_a != self.signed_b:
            vector = self.rw.xor(vector, ir.Constant(vector.type, _SIGN_BIT))
        steps = vector_type(vector).count // self.ways
        return self.rw.bitcast(vector, ir.VectorType(I32, steps))

    def pack_b(self, rows: Sequence[ir.Value]) -> ir.Value:
        return interleave(self.rw, rows)

    def add(self, sums: ir.Value, a: ir.Value, step: int, b: ir.Value) -> ir.Value:
        spread = self.rw.shuffle_vector(a, None, [step] * lanes(I32))
        return self._dot(sums, self.rw.bitcast(spread, _BYTES), b)

    def add_excess(self, excess: ir.Value, b: ir.Value) -> ir.Value:
        if self.signed_a == self.signed_b:
            return excess
        return self._dot(excess, ir.Constant(_BYTES, _SIGN_BIT), b)

    def correct(self, sums: ir.Value, excess: ir.Value) -> ir.Value:
        return self.rw.sub(sums, excess)

    def add_lanes(self, sums: ir.Value, a: ir.Value, b: ir.Value) -> ir.Value:
        if self.signed_a == self.signed_b:
            return self._dot(sums, a, b)
        return super().add_lanes(sums, a, b)

    def _dot(self, sums: ir.Value, a: ir.Value, b: ir.Value) -> ir.Value:
        rw, build = self.rw, neon.Builder(self.rw)
        dot = build.sdot if self.signed_b else build.udot
        pairs = zip(split(rw, sums, lanes(I32)), split(rw, b, lanes(I8)), strict=True)
        return join(rw, [dot(part, columns, a) for part, columns in pairs])

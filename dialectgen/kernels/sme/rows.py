"""Reads and writes rows of one or more vectors."""

from collections.abc import Iterator

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics, sme
from dialectgen.ir import Poison, ScalableVectorType
from dialectgen.kernels.addressing import Size, advance, tile_side
from dialectgen.kernels.elements import (
    I8,
    I32,
    I64,
    MAX_VSCALE,
    all_lanes,
    byte_width,
    group_type,
    lanes,
    mask_type,
    row_type,
    vector_type,
)
from dialectgen.kernels.loops import Vectors
from dialectgen.rewrite import Rewriter, Trunc


def first_lanes(element: ir.Type, count: Size, skipped: Size | None = None) -> ir.Value:
    """A mask for one vector, which starts `skipped` lanes into a row of `count`."""
    if _covers(count, element, 1 if skipped is None else 4):
        return all_lanes(element)
    start = I64(0) if skipped is None else skipped.value
    end = count.max(0) if skipped is None else count
    intrinsics = llvm_intrinsics.Builder(count.rw)
    return intrinsics.get_active_lane_mask(mask_type(element), start, end.value)


def as_group(rw: Rewriter, vectors: Vectors) -> ir.Value:
    if whole := _taken_apart(vectors):
        return whole
    group: ir.Value = Poison(ir.LiteralStructType([vector.type for vector in vectors]))
    for index, vector in enumerate(vectors):
        group = rw.insert_value(group, vector, index)
    return group


def _taken_apart(vectors: Vectors) -> ir.Value | None:
    """The group whose members these are, all of them and in order."""
    parts = [each for each in vectors if isinstance(each, ir.ExtractValue)]
    if len(parts) < len(vectors):
        return None
    group = parts[0].aggregate
    assert isinstance(group.type, ir.LiteralStructType)
    wanted = [(group, [index]) for index in range(len(group.type.elements))]
    return group if [(p.aggregate, p.indices) for p in parts] == wanted else None


def members(rw: Rewriter, group: ir.Value) -> list[ir.Value]:
    assert isinstance(group.type, ir.LiteralStructType)
    return [rw.extract_value(group, index) for index in range(len(group.type.elements))]


class MaskedLanes:
    """Moves the active lanes of `mask`. Elements may be narrower or wider than its own."""

    def __init__(self, rw: Rewriter, mask: ir.Value) -> None:
        self._llvm, self._mask = llvm_intrinsics.Builder(rw), mask

    def type_of(self, element: ir.Type) -> ir.VectorType:
        assert isinstance(self._mask.type, ir.VectorType)
        return ScalableVectorType(element, self._mask.type.count)

    def load(self, pointer: ir.Value, element: ir.Type) -> ir.Value:
        zeros = ir.Constant(self.type_of(element), None)
        return self._llvm.masked_load(pointer, self._mask, zeros)

    def store(self, vector: ir.Value, pointer: ir.Value) -> None:
        self._llvm.masked_store(vector, pointer, self._mask)


class RowOffsets:
    """From one row to the next few, each of which holds a register.

    Make one for all blocks, outside their loops. LLVM folds an offset into a load only if
    it stays in elements, and turns one that has a single use into bytes.
    """

    def __init__(
        self, stride: Size, count: int = 8, hidden: Size | None = None
    ) -> None:
        """If the offsets are to be constants, `hidden` is the stride for moving a pointer."""
        self.stride = hidden or stride
        self.offsets = [stride * row for row in range(count)]


class RowReader:
    """Reads the first `count` elements of rows that are `wide` vectors long.

    `count` is not negative. The masks are made once, where the rewriter stands when the reader is.
    """

    def __init__(self, element: ir.Type, wide: int, count: Size, *, sme2: bool) -> None:
        self.rw, self.element = count.rw, element
        self.loads: list[tuple[Size, int, ir.Value]] = []  # Offset, vectors and mask.
        length, done = tile_side(self.rw, element), 0
        while done < wide:
            size = next(n for n in ((4, 2, 1) if sme2 else (1,)) if n <= wide - done)
            offset = length * done
            self.loads.append((offset, size, self._mask(size, count, offset)))
            done += size

    def bases(self, row: ir.Value) -> list[ir.Value]:
        """Where each load of a row starts."""
        return [advance(row, self.element, start) for start, _, _ in self.loads]

    def read(self, bases: Vectors, offset: Size) -> list[ir.Value]:
        """The vectors of the row that is `offset` further on than the one with `bases`.

        `offset` is added last, so that it folds into each load.
        """
        vectors = []
        for base, (_, size, mask) in zip(bases, self.loads, strict=True):
            vectors += self._load(advance(base, self.element, offset), size, mask)
        return vectors

    def _mask(self, size: int, count: Size, skipped: Size) -> ir.Value:
        if size == 1 and count.constant is None:
            return first_lanes(self.element, count, skipped)
        count = count.after(skipped)
        if size == 1:
            return first_lanes(self.element, count)
        build, group = sme.Builder(self.rw), group_type(self.element, size)
        if _covers(count, self.element, size):
            return build.multi_all(group)
        return build.multi_mask(group, I64(0), count.value)

    def _load(self, address: ir.Value, size: int, mask: ir.Value) -> list[ir.Value]:
        rw, element = self.rw, self.element
        if size > 1:
            group = group_type(element, size)
            return members(rw, sme.Builder(rw).multi_load(group, address, mask))
        if isinstance(mask, ir.Constant):
            return [rw.load(address, typ=row_type(element), align=byte_width(element))]
        return [MaskedLanes(rw, mask).load(address, element)]


class GroupLine:
    """Moves the first `count` elements of a row of four tiles of `word`, with SME2."""

    wide = 4

    def __init__(self, word: ir.Type, count: Size) -> None:
        self._rw, self._word, self._count = count.rw, word, count

    def type_of(self, element: ir.Type) -> ir.VectorType:
        return ScalableVectorType(element, lanes(self._word))

    def load(self, pointer: ir.Value, element: ir.Type) -> Vectors:
        if lanes(element) != lanes(self._word):
            parts = self._parts(pointer, element)
            return [part.load(address, element) for part, address in parts]
        reader = RowReader(element, self.wide, self._count, sme2=True)
        return reader.read([pointer], Size(self._rw, 0))

    def store(self, vectors: Vectors, pointer: ir.Value) -> None:
        rw, word, element = self._rw, self._word, vector_type(vectors[0]).element
        sources = [each.value for each in vectors if isinstance(each, Trunc)]
        if lanes(element) == lanes(word):
            group, ops = as_group(rw, vectors), sme.Builder(rw)
            mask = ops.multi_mask(group.type, I64(0), self._count.value)
            ops.multi_store(group, pointer, mask)
        elif element == I8 and [s.type for s in sources] == [row_type(I32)] * self.wide:
            # One `uzp` gathers the low bytes.
            whole = joined(rw, [rw.bitcast(each, row_type(I8)) for each in sources])
            low = members(rw, llvm_intrinsics.Builder(rw).vector_deinterleave4(whole))[
                0
            ]
            MaskedLanes(rw, first_lanes(I8, self._count)).store(low, pointer)
        else:
            parts = self._parts(pointer, element)
            for vector, (part, address) in zip(vectors, parts, strict=True):
                part.store(vector, address)

    def _parts(
        self, pointer: ir.Value, element: ir.Type
    ) -> Iterator[tuple[MaskedLanes, ir.Value]]:
        """The mask and the address of each vector."""
        side = tile_side(self._rw, self._word)
        for start in (side * number for number in range(self.wide)):
            mask = first_lanes(self._word, self._count, start)
            yield MaskedLanes(self._rw, mask), advance(pointer, element, start)


def joined(rw: Rewriter, vectors: Vectors) -> ir.Value:
    part, llvm = vector_type(vectors[0]), llvm_intrinsics.Builder(rw)
    whole: ir.Value = Poison(
        ScalableVectorType(part.element, part.count * len(vectors))
    )
    for number, vector in enumerate(vectors):
        whole = llvm.vector_insert(whole, vector, number * part.count)
    return whole


def _covers(count: Size, element: ir.Type, vectors: int) -> bool:
    """Whether `count` is known to fill so many vectors, whatever their length."""
    return (count.constant or 0) >= vectors * lanes(element) * MAX_VSCALE

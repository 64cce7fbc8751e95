"""Reads rows of one or more vectors with SME's loads."""

from collections.abc import Sequence

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics, sme
from dialectgen.ir import Poison
from dialectgen.kernels.addressing import Size, advance, tile_side
from dialectgen.kernels.elements import (
    I64,
    MAX_VSCALE,
    all_lanes,
    bits,
    group_type,
    lanes,
    mask_type,
    row_type,
)
from dialectgen.rewrite import Rewriter


def first_lanes(element: ir.Type, count: Size) -> ir.Value:
    """A mask for the first `count` lanes of one vector."""
    if _covers(count, element, 1):
        return all_lanes(element)
    intrinsics = llvm_intrinsics.Builder(count.rw)
    return intrinsics.get_active_lane_mask(
        mask_type(element), I64(0), count.max(0).value
    )


def as_group(rw: Rewriter, vectors: Sequence[ir.Value]) -> ir.Value:
    group: ir.Value = Poison(ir.LiteralStructType([vector.type for vector in vectors]))
    for index, vector in enumerate(vectors):
        group = rw.insert_value(group, vector, index)
    return group


class RowReader:
    """Reads the first `count` elements of rows that are `wide` vectors long.

    The masks are made once, where the rewriter stands when the reader is.
    """

    def __init__(self, element: ir.Type, wide: int, count: Size, *, sme2: bool) -> None:
        self.rw, self.element = count.rw, element
        self.loads: list[tuple[Size, int, ir.Value]] = []  # Offset, vectors and mask.
        length, done = tile_side(self.rw, element), 0
        while done < wide:
            size = next(n for n in ((4, 2, 1) if sme2 else (1,)) if n <= wide - done)
            offset = length * done
            self.loads.append((offset, size, self._mask(size, count.after(offset))))
            done += size

    def read(self, base: ir.Value, offset: Size) -> list[ir.Value]:
        """The vectors of the row at `base + offset`.

        `offset` is added last, so that it folds into each load, and rows that share a
        base also share the bases of their later vectors.
        """
        vectors = []
        for start, size, mask in self.loads:
            address = advance(advance(base, self.element, start), self.element, offset)
            vectors += self._load(address, size, mask)
        return vectors

    def _mask(self, size: int, count: Size) -> ir.Value:
        if size == 1:
            return first_lanes(self.element, count)
        build, group = sme.Builder(self.rw), group_type(self.element, size)
        if _covers(count, self.element, size):
            return build.multi_all(group)
        return build.multi_mask(group, I64(0), count.value)

    def _load(self, address: ir.Value, size: int, mask: ir.Value) -> list[ir.Value]:
        rw, vector = self.rw, row_type(self.element)
        if size > 1:
            group = sme.Builder(rw).multi_load(
                group_type(self.element, size), address, mask
            )
            return [rw.extract_value(group, index) for index in range(size)]
        if isinstance(mask, ir.Constant):
            return [rw.load(address, typ=vector, align=bits(self.element) // 8)]
        return [
            llvm_intrinsics.Builder(rw).masked_load(
                address, mask, ir.Constant(vector, None)
            )
        ]


def _covers(count: Size, element: ir.Type, vectors: int) -> bool:
    """Whether `count` is known to fill so many vectors, whatever their length."""
    return (count.constant or 0) >= vectors * lanes(element) * MAX_VSCALE

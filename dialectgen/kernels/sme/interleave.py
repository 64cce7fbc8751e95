"""Packs a narrow factor whose rows each hold one value of K."""

from collections.abc import Sequence
from typing import NamedTuple

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics
from dialectgen.kernels.addressing import Size, View, advance, tile_side
from dialectgen.kernels.elements import I8, byte_width, ways
from dialectgen.kernels.loops import counting, unrolled
from dialectgen.kernels.sme.rows import MaskedLanes, first_lanes

_ROWS_PER_TRIP = 8
_ROWS_PER_POINTER = 4


class _Cursor(NamedTuple):
    source: ir.Value
    target: ir.Value


def interleave_rows(source: View, rows: Size, columns: Size, packed: View) -> None:
    """Makes each row of `packed` from as many rows of `source` as an outer product takes.

    Missing rows are zero, and so are missing columns up to a whole vector.
    """
    rw, factor, group = rows.rw, source.element, ways(source.element)
    intrinsics, width = llvm_intrinsics.Builder(rw), byte_width(factor)
    offsets = [source.stride * row for row in range(_ROWS_PER_POINTER)]
    target_bump = (
        packed.stride * width
    )  # In bytes, or LLVM would shift it on every trip.
    odd_rows = rows & (group - 1)

    def copy(lanes: Sequence[MaskedLanes], cursor: _Cursor) -> _Cursor:
        """Interleaves one row for each of `lanes`."""
        start, target = cursor
        rows = min(len(lanes), _ROWS_PER_POINTER)
        for first in range(0, len(lanes), group):
            vectors = [
                lanes[row].load(advance(start, factor, offsets[row % rows]), factor)
                for row in range(first, first + group)
            ]
            if group == 2:
                mixed: ir.Value = intrinsics.vector_interleave2(*vectors)
            else:
                mixed = intrinsics.vector_interleave4(*vectors)
            rw.store(mixed, target, align=width)
            target = advance(target, I8, target_bump)
            if (first + group) % rows == 0:
                start = advance(start, I8, source.stride * (rows * width))
        return _Cursor(start, target)

    with counting(Size(rw, 0), columns, "interleave", tile_side(rw, factor)) as column:
        present = MaskedLanes(rw, first_lanes(factor, columns, column))
        cursor = unrolled(
            rows // group,
            (_ROWS_PER_TRIP // group, 1),
            _Cursor(source.right(column).pointer, packed.right(column * group).pointer),
            lambda steps, now: copy([present] * (steps * group), now),
            "rows",
        )
        with rw.if_(odd_rows > 0):
            ends = (columns.only_if(odd_rows > row, 0) for row in range(group))
            copy(
                [MaskedLanes(rw, first_lanes(factor, e, column)) for e in ends], cursor
            )

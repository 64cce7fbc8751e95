"""Packing B for factors that are narrower than their sum."""

from functools import partial

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics, matrix
from dialectgen.kernels.addressing import Size, View, advance, tile_side
from dialectgen.kernels.elements import bits, row_type, ways
from dialectgen.kernels.loops import State, repeat, trip_counts

_ROWS_PER_TRIP = 8
_ROWS_PER_POINTER = 4


def interleave_rows(source: View, rows: Size, columns: Size, packed: View) -> None:
    """Makes each row of `packed` from as many rows of `source` as an outer product takes.

    Missing rows are zero, and so are missing columns up to a whole vector.
    """
    rw, factor, group = rows.rw, source.element, ways(source.element)
    length = tile_side(rw, factor)
    offsets = [source.stride * row for row in range(_ROWS_PER_POINTER)]
    # In bytes, or LLVM would shift them on every trip.
    byte, width = ir.IntType(8), bits(factor) // 8
    target_bump = packed.stride * width
    loops = trip_counts(rows // group, (_ROWS_PER_TRIP // group, 1))
    odd_rows = rows & (group - 1)

    def copy(counts: list[ir.Value], state: State) -> State:
        """Interleaves one row for each of `counts`, which gives its columns."""
        start, target = state
        read = partial(matrix.Builder(rw).read_row, row_type(factor))
        intrinsics = llvm_intrinsics.Builder(rw)
        rows = min(len(counts), _ROWS_PER_POINTER)
        for first in range(0, len(counts), group):
            vectors = [
                read(advance(start, factor, offsets[row % rows]), counts[row])
                for row in range(first, first + group)
            ]
            if group == 2:
                mixed: ir.Value = intrinsics.vector_interleave2(*vectors)
            else:
                mixed = intrinsics.vector_interleave4(*vectors)
            rw.store(mixed, target, align=width)
            target = advance(target, byte, target_bump)
            if (first + group) % rows == 0:
                start = advance(start, byte, source.stride * (rows * width))
        return [start, target]

    with rw.for_range(0, columns.value, length.value, name="interleave") as loop:
        column = Size(rw, loop.index)
        count, none = (columns - column).value, Size(rw, 0).value
        state: State = [
            source.right(column).pointer,
            packed.right(column * group).pointer,
        ]
        for unroll, trips in loops:
            state = repeat(
                trips, state, partial(copy, [count] * (unroll * group)), "rows"
            )
        with rw.if_(odd_rows > 0):
            copy(
                [rw.select(odd_rows > row, count, none) for row in range(group)], state
            )

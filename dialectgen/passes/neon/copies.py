"""Transposes and fills, which only move bits."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from llvmlite import ir

from dialectgen.dialects import matrix
from dialectgen.kernels.addressing import Size, View, advance
from dialectgen.kernels.elements import bits, lanes
from dialectgen.kernels.loops import State, repeat, trip_counts
from dialectgen.passes.neon.vectors import Rows, Span
from dialectgen.passes.vectors import vector_type
from dialectgen.rewrite import Rewriter

# Enough rows to write whole cache lines, and few enough that the lines being read stay.
_BAND_ROWS = 64
_FILL_REGISTERS = 4


def lower_transpose(op: matrix.TransposeOp, rw: Rewriter) -> None:
    element = ir.IntType(bits(op.element))
    source = View(op.source, element, Size(rw, op.source_stride))
    target = View(op.destination, element, Size(rw, op.destination_stride))
    rows, columns = Size(rw, op.rows), Size(rw, op.columns)
    side = max(min(lanes(element), 8), 4)
    with rw.if_(rows.min(columns) < side) as thin:
        _transpose_elements(source, target, rows, columns)
        thin.otherwise()
        _transpose_tiles(source, target, rows, columns, side)
    rw.erase(op)


def _transpose_elements(source: View, target: View, rows: Size, columns: Size) -> None:
    rw = rows.rw
    with (
        rw.if_(columns > 0),
        rw.for_range(0, rows.value, name="row") as down,
        rw.for_range(0, columns.value, name="column") as across,
    ):
        i, j = Size(rw, down.index), Size(rw, across.index)
        value = rw.load(source.down(i).right(j).pointer, typ=source.element)
        rw.store(value, target.down(j).right(i).pointer)


def _transpose_tiles(
    source: View, target: View, rows: Size, columns: Size, side: int
) -> None:
    rw, span = rows.rw, Span(rows.rw, side)
    source_rows, target_rows = Rows(source, side), Rows(target, side)
    with rw.for_range(0, rows.value, _BAND_ROWS, name="band") as bands:
        top = Size(rw, bands.index)
        with (
            _tile_starts(Size(rw, 0), columns, side, "column") as j,
            _tile_starts(top, (top + _BAND_ROWS).min(rows), side, "row") as i,
        ):
            starts = source_rows.starts(source.right(j).down(i).pointer, side)
            ends = target_rows.starts(target.down(j).right(i).pointer, side)
            tile = [span.load(start, source.element) for start in starts]
            for vector, end in zip(_transposed(rw, tile), ends, strict=True):
                span.store(vector, end)


@contextmanager
def _tile_starts(start: Size, stop: Size, side: int, name: str) -> Iterator[Size]:
    """The last tile moves back to end at `stop`, and so copies some elements again."""
    rw, last = start.rw, stop - side
    with rw.for_range(start.value, stop.value, side, name=name) as loop:
        yield Size(rw, loop.index).min(last)


def _transposed(rw: Rewriter, tile: Sequence[ir.Value]) -> Sequence[ir.Value]:
    """Each round of `zip1` and `zip2` moves one bit of the row number into the column's."""
    side = vector_type(tile[0]).count
    half = side // 2
    zipped = [lane + side * second for lane in range(side) for second in (0, 1)]
    for _ in range(half.bit_length()):
        tile = [
            rw.shuffle_vector(upper, lower, mask)
            for upper, lower in zip(tile[:half], tile[half:], strict=True)
            for mask in (zipped[:side], zipped[side:])
        ]
    return tile


def lower_fill(op: matrix.FillOp, rw: Rewriter) -> None:
    element, columns = op.value.type, Size(rw, op.columns)
    target = View(op.destination, element, Size(rw, op.stride))
    loops = trip_counts(columns, (_FILL_REGISTERS * lanes(element), lanes(element), 1))

    def store(count: int, state: State) -> State:
        vector = rw.splat(op.value, ir.VectorType(element, count))
        Span(rw, count).store(vector, state[0])
        return [advance(state[0], element, Size(rw, count))]

    with rw.if_(columns > 0), rw.for_range(0, op.rows, name="row") as rows:
        state: State = [target.down(Size(rw, rows.index)).pointer]
        for count, trips in loops:
            state = repeat(trips, state, partial(store, count), "fill")
    rw.erase(op)

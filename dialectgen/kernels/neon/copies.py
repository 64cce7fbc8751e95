"""Transposes and fills, which only move bits."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from llvmlite import ir

from dialectgen.kernels.addressing import Size, View
from dialectgen.kernels.elements import bits, lanes, vector_type
from dialectgen.kernels.loops import counting, unrolled
from dialectgen.kernels.neon.vectors import Rows, Span
from dialectgen.rewrite import Rewriter

# Enough rows to write whole cache lines, and few enough that the lines being read stay.
_BAND_ROWS = 64
_FILL_REGISTERS = 4


def transpose(source: View, target: View, rows: Size, columns: Size) -> None:
    """`rows` and `columns` are the source's."""
    rw, element = rows.rw, ir.IntType(bits(source.element))
    source, target = (
        View(each.pointer, element, each.stride) for each in (source, target)
    )
    side = max(min(lanes(element), 8), 4)
    with rw.if_(rows.min(columns) < side) as thin:
        _transpose_elements(source, target, rows, columns)
        thin.otherwise()
        _transpose_tiles(source, target, rows, columns, side)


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


def fill(target: View, value: ir.Value, rows: Size, columns: Size) -> None:
    with rows.rw.if_(columns > 0), counting(Size(rows.rw, 0), rows, "row") as row:
        fill_row(target.down(row), value, columns)


def fill_row(target: View, value: ir.Value, length: Size) -> None:
    rw = length.rw

    def store(count: int, place: View) -> View:
        Span(rw, count).store(
            rw.splat(value, ir.VectorType(value.type, count)), place.pointer
        )
        return place.right(Size(rw, count))

    unrolled(length, _run_lengths(target), target, store, "fill")


def copy_row(source: View, target: View, length: Size) -> None:
    def move(count: int, places: list[View]) -> list[View]:
        span, (old, new) = Span(length.rw, count), places
        span.store(span.load(old.pointer, old.element), new.pointer)
        return [each.right(Size(length.rw, count)) for each in places]

    unrolled(length, _run_lengths(source), [source, target], move, "copy")


def _run_lengths(memory: View) -> tuple[int, ...]:
    return _FILL_REGISTERS * lanes(memory.element), lanes(memory.element), 1

"""Where a block's factors come from, as row-major matrices with K along A and down B."""

from typing import NamedTuple

from llvmlite import ir

from dialectgen.dialects import matrix
from dialectgen.kernels.addressing import Size, View
from dialectgen.kernels.blocking import Block, Range
from dialectgen.kernels.elements import I8, lanes, sum_type, vector_type
from dialectgen.kernels.loops import counting
from dialectgen.kernels.neon.copies import copy_row, fill_row, transpose
from dialectgen.kernels.neon.vectors import Span, interleave
from dialectgen.kernels.problem import Dense, Packed, Problem, Window
from dialectgen.kernels.weights import Layout

PANEL_REGISTERS = 4
BLOCK_COLUMNS = 64
"""In a block, if B or the sums need a buffer."""

_BLOCK_ROWS, _BUFFERED_ROWS = 128, 64
_CACHE_LINE = 64
_NIBBLE = 4


def weight_layout(
    factor: ir.Type, n: Size, k: Size, form: matrix.WeightFormat
) -> Layout:
    """Narrow weights stay narrow, so the layout suits a CPU with dot products or without."""
    width = Size(n.rw, PANEL_REGISTERS * lanes(sum_type(factor)))
    return Layout(factor, k, width, 1, form == matrix.WeightFormat.Nibbles)


def stack_matrix(
    like: Size, element: ir.Type, rows: int, columns: int, name: str
) -> View:
    slot = like.rw.stack_slot(element, rows * columns, _CACHE_LINE, name)
    return View(slot, element, Size(like.rw, columns))


class Left:
    """A plain A is read in place. Any other is copied to the stack, a block at a time."""

    def __init__(self, problem: Problem, deepest: int) -> None:
        left = self._left = problem.left
        if isinstance(left, Dense) and left.k_along_rows:
            self.view, self.most_rows = left.view, _BLOCK_ROWS
        else:
            self.most_rows = _BUFFERED_ROWS
            self.view = stack_matrix(
                problem.m, problem.factor, self.most_rows, deepest, "a"
            )

    def stage(self, block: Block) -> View:
        left, rows, depth = self._left, block.rows, block.depth
        if isinstance(left, Window):
            with counting(rows.start, rows.end, "pixel") as pixel:
                _copy_window(left, pixel, depth, self.view.down(pixel - rows.start))
        elif left.k_along_rows:
            return left.view.down(rows.start).right(depth.start)
        else:
            corner = left.view.down(depth.start).right(rows.start)
            transpose(corner, self.view, depth.length, rows.length)
        return self.view


def _copy_window(window: Window, pixel: Size, depth: Range, target: View) -> None:
    """Copies a part of one window. Each of its rows is contiguous in the image."""
    y, x, rw = window.y, window.x, pixel.rw
    top = pixel // x.outputs * y.stride - y.padding
    left = (pixel % x.outputs * x.stride - x.padding) * window.channels
    run, image_row = (x.taps * window.channels).max(1), x.size * window.channels
    fill_row(target, ir.Constant(target.element, None), depth.length)
    first, end = (
        (depth.start // run).max(-top),
        depth.end.ceil_div(run).min(y.size - top),
    )
    with counting(first, end, "tap.y") as tap:
        before = depth.start - tap * run
        low = before.max(-left).max(0)
        high = (before + depth.length).min(image_row - left).min(run)
        with rw.if_(high > low):
            source = window.pixels.right((top + tap) * image_row + left + low)
            copy_row(source, target.right(low - before), high - low)


class Columns(NamedTuple):
    """Some of a block's B, and the biases of those columns if there are any."""

    rows: View
    biases: ir.Value | None = None


class Right:
    """Only a transposed B is copied, a block at a time."""

    def __init__(self, problem: Problem, deepest: int) -> None:
        right = self._right = problem.right
        self.layout, self.is_buffered = None, False
        if isinstance(right, Packed):
            self.layout = weight_layout(
                problem.factor, problem.n, problem.k, right.format
            )
            self.view = self.layout.rows(right.pointer, Size(problem.rw, 0))
        elif right.k_along_rows:
            self.view = stack_matrix(
                problem.n, problem.factor, deepest, BLOCK_COLUMNS, "b"
            )
            self.is_buffered = True
        else:
            self.view = right.view

    def stage(self, block: Block) -> None:
        if isinstance(self._right, Dense) and self.is_buffered:
            corner = self._right.view.down(block.columns.start).right(block.depth.start)
            transpose(corner, self.view, block.columns.length, block.depth.length)

    def columns(self, block: Block, column: Size) -> Columns:
        """`column` counts from the block's first."""
        right, layout, absolute = self._right, self.layout, block.columns.start + column
        if isinstance(right, Packed) and layout:
            rows = layout.rows(right.pointer, absolute).down(block.depth.start)
            return Columns(rows, layout.biases(right.pointer, absolute))
        if self.is_buffered:
            return Columns(self.view.right(column))
        return Columns(self.view.down(block.depth.start).right(absolute))

    def load(self, span: Span, row: ir.Value) -> ir.Value:
        rw, element = span.rw, self.view.element
        if self.layout is None:
            return span.load(row, element)
        if not self.layout.has_nibbles:
            return Span(rw, span.count).load(row, element)  # Panels are padded.
        pairs = Span(rw, span.count // 2).load(row, I8)
        shift = ir.Constant(vector_type(pairs), _NIBBLE)
        return interleave(
            rw, [rw.ashr(each, shift) for each in (rw.shl(pairs, shift), pairs)]
        )

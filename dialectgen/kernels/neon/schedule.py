"""Puts a product together from its parts. From the outside in:

1. Blocks, so that a panel of B fits 16 KiB of the stack and stays in the L1 cache, and the
   part of A that every panel needs stays in the L2 cache.
2. Panels of B, four registers wide. At the right edge they narrow, and the last is masked.
   Packing a panel widens or interleaves it as the instruction wants.
3. Strips of four rows, then single rows. A strip's 16 sums stay in registers.
4. Trips along K. Each loads one register from every row of A, and multiplies by its lanes.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

from llvmlite import ir

from dialectgen.kernels import epilogue
from dialectgen.kernels.addressing import Size, View, advance
from dialectgen.kernels.arithmetic import Arithmetic
from dialectgen.kernels.blocking import Block, BlockSizes, each_block
from dialectgen.kernels.elements import I32, byte_width, lanes
from dialectgen.kernels.loops import Vectors, either, repeat, unrolled, when
from dialectgen.kernels.neon.products import Products
from dialectgen.kernels.neon.sources import (
    BLOCK_COLUMNS,
    PANEL_REGISTERS,
    Left,
    Right,
    stack_matrix,
)
from dialectgen.kernels.neon.vectors import Rows, Span, zeros
from dialectgen.kernels.problem import Problem

_PANEL_BYTES = 16 * 1024
_WIDTHS = (PANEL_REGISTERS, 2, 1)
_HEIGHTS = (4, 1)


class _Work(NamedTuple):
    """What all the panels of a block share."""

    block: Block
    a: View
    steps: Size  # Whole ones.
    rest: Size  # The values of K in a last, partial step.


class _Panel(NamedTuple):
    work: _Work
    column: Size
    span: Span
    steps: View  # A row for each, as the instruction wants it.
    excess: ir.Value  # What to take off each row of sums.
    biases: ir.Value


class _Packing(NamedTuple):
    source: ir.Value
    target: ir.Value
    excess: ir.Value


class _Strip(NamedTuple):
    row: Size
    a: ir.Value
    sums: ir.Value


class _Cursor(NamedTuple):
    a: ir.Value
    b: View
    sums: Vectors


class Schedule:
    """Emits the loops of one product, which has rows and columns, where the rewriter stands."""

    def __init__(self, products: Products, problem: Problem) -> None:
        self.products, self.problem, self.rw = products, problem, products.rw
        self.lanes = lanes(products.sum)
        width = PANEL_REGISTERS * self.lanes
        self.deepest = _PANEL_BYTES // byte_width(products.packed) // width
        self.left, self.right = (
            Left(problem, self.deepest),
            Right(problem, self.deepest),
        )
        self.is_ready = (
            self.right.layout is not None and products.takes_rows_as_they_are
        )
        if not self.is_ready:
            self.buffer = stack_matrix(
                problem.m, products.packed, self.deepest, width, "panel"
            )
        self.scratch = None
        if problem.needs_scratch:
            rows = self.left.most_rows
            self.scratch = stack_matrix(
                problem.m, products.sum, rows, BLOCK_COLUMNS, "sums"
            )
        self.a_rows = Rows(self.left.view, _HEIGHTS[0])
        self.b_rows = Rows(self.right.view, products.ways)
        self.sum_rows = Rows(self.scratch or problem.c, _HEIGHTS[0])

    def emit(self) -> None:
        rw, problem, ways = self.rw, self.problem, self.products.ways
        columns = (
            Size(rw, BLOCK_COLUMNS) if self.scratch or self.right.is_buffered else None
        )
        sizes = BlockSizes(
            Size(rw, self.left.most_rows), columns, Size(rw, self.deepest)
        )
        with each_block(problem, problem.k, sizes, self.scratch) as block:
            self.right.stage(block)
            depth = block.depth.length
            self._panels(
                _Work(block, self.left.stage(block), depth // ways, depth & (ways - 1))
            )

    def _panels(self, work: _Work) -> None:
        def whole(count: int, column: Size) -> Size:
            self._panel(work, Span(self.rw, count), column)
            return column + count

        n, counts = work.block.columns.length, [self.lanes * wide for wide in _WIDTHS]
        column = unrolled(n, counts, Size(self.rw, 0), whole, "panel")
        left = n & (self.lanes - 1)
        with self.rw.if_(left > 0):
            self._panel(work, Span(self.rw, self.lanes, left), column)

    def _panel(self, work: _Work, span: Span, column: Size) -> None:
        rows, biases = self.right.columns(work.block, column)
        first = excess = zeros(self.products.sum, span.count)
        if biases is not None:
            first = Span(self.rw, span.count).load(biases, self.products.sum)
        if not self.is_ready:
            excess = self._pack(work, span, rows)
            step = Size(self.rw, span.count * self.products.ways)
            rows = View(self.buffer.pointer, self.products.packed, step)
        panel = _Panel(work, column, span, rows, excess, first)
        start = _Strip(
            Size(self.rw, 0), work.a.pointer, work.block.sums.right(column).pointer
        )
        unrolled(
            work.block.rows.length,
            _HEIGHTS,
            start,
            partial(self._strip, panel),
            "strip",
        )

    def _pack(self, work: _Work, span: Span, b: View) -> ir.Value:
        """Fills the buffer, and returns the panel's excess."""
        products, ways = self.products, self.products.ways

        def put(rows: Vectors, now: _Packing) -> _Packing:
            packed = products.pack_b(rows)
            self.rw.store(packed, now.target, align=byte_width(products.packed))
            return _Packing(
                self.b_rows.below(now.source, ways),
                advance(now.target, products.packed, Size(self.rw, span.count * ways)),
                products.add_excess(now.excess, packed),
            )

        def whole(now: _Packing) -> _Packing:
            starts = self.b_rows.starts(now.source, ways)
            return put([self.right.load(span, start) for start in starts], now)

        def last(now: _Packing) -> _Packing:
            return put(list(self._last_rows(b.at(now.source), work.rest, span)), now)

        start = _Packing(
            b.pointer, self.buffer.pointer, zeros(products.sum, span.count)
        )
        end = repeat(work.steps, start, whole, "pack")
        return (end if ways == 1 else when(self.rw, work.rest > 0, end, last)).excess

    def _last_rows(self, b: View, count: Size, span: Span) -> Iterator[ir.Value]:
        """The rows of a partial step. Those past `count` are zero."""
        nothing = zeros(b.element, span.count)
        for row in range(self.products.ways - 1):
            with self.rw.if_(count > row, [nothing]) as present:
                present.carry(self.right.load(span, b.down(row).pointer))
            yield present.results[0]
        yield nothing

    def _strip(self, panel: _Panel, high: int, strip: _Strip) -> _Strip:
        places = self.sum_rows.starts(strip.sums, high)
        sums = self._sum_products(panel, strip.a, self._first_sums(panel, places))
        with ExitStack() as unfinished:
            if self.problem.stages:
                last = unfinished.enter_context(self.rw.if_(panel.work.block.is_last))
                self._finish(panel, strip.row, sums)
                last.otherwise()
            for vector, place in zip(sums, places, strict=True):
                panel.span.store(vector, place)
        below = self.a_rows.below(strip.a, high), self.sum_rows.below(strip.sums, high)
        return _Strip(strip.row + high, *below)

    def _first_sums(self, panel: _Panel, places: Vectors) -> Vectors:
        def resume() -> Vectors:
            return [panel.span.load(place, self.products.sum) for place in places]

        def fresh() -> Vectors:
            return [panel.biases] * len(places)

        continues = self.problem.or_accumulates(panel.work.block.continues)
        sums = either(self.rw, continues, resume, fresh)
        return [self.products.correct(row, panel.excess) for row in sums]

    def _finish(self, panel: _Panel, row: Size, sums: Vectors) -> None:
        block, c = panel.work.block, self.problem.c
        top, column = block.rows.start + row, block.columns.start + panel.column
        line = epilogue.OneVector(panel.span)
        columns = epilogue.Columns(Arithmetic(self.rw), line, column, c.element)
        corner = c.down(top).right(column)
        addresses = [corner.down(number).pointer for number in range(len(sums))]
        store = epilogue.bind_store(self.problem.stages, columns)
        store(sums, epilogue.Place(epilogue.Rows(lambda: top), addresses))

    def _sum_products(self, panel: _Panel, a: ir.Value, sums: Vectors) -> Vectors:
        work, products = panel.work, self.products
        unrolls, start = (products.steps_per_register, 1), _Cursor(a, panel.steps, sums)
        end = unrolled(work.steps, unrolls, start, partial(self._trip, panel), "k")
        if products.ways == 1:
            return end.sums

        def last(now: _Cursor) -> _Cursor:
            starts = self.a_rows.starts(now.a, len(sums))
            rows = [self._last_factors(start, work.rest) for start in starts]
            return self._multiply(panel, rows, 1, now)

        return when(self.rw, work.rest > 0, end, last).sums

    def _trip(self, panel: _Panel, steps: int, now: _Cursor) -> _Cursor:
        span, factor = Span(self.rw, steps * self.products.ways), self.products.factor
        rows = [
            span.load(start, factor)
            for start in self.a_rows.starts(now.a, len(now.sums))
        ]
        following = self._multiply(panel, rows, steps, now)
        return following._replace(a=advance(now.a, factor, Size(self.rw, span.count)))

    def _last_factors(self, a: ir.Value, count: Size) -> ir.Value:
        """A partial step of A. Lanes past `count` meet zeros, so any value will do."""
        rw, factor, ways = self.rw, self.products.factor, self.products.ways
        vector = zeros(factor, ways)
        for lane in range(ways - 1):
            value = rw.load(advance(a, factor, (count - 1).min(lane)), typ=factor)
            vector = rw.insert_element(vector, value, I32(lane))
        return vector

    def _multiply(
        self, panel: _Panel, rows: Vectors, steps: int, now: _Cursor
    ) -> _Cursor:
        products, (a, position, sums) = self.products, now
        span = Span(self.rw, panel.span.count * products.ways)
        factors = [products.prepare_a(row) for row in rows]
        for step in range(steps):
            b, position = span.load(position.pointer, products.packed), position.down(1)
            pairs = zip(sums, factors, strict=True)
            sums = [products.add(row, factor, step, b) for row, factor in pairs]
        return _Cursor(a, position, sums)

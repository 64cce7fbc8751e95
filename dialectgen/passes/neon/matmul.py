"""The schedule of a matmul. From the outside in:

1. Blocks of K, so that a panel of B fits 16 KiB of the stack and stays in the L1 cache.
2. Blocks of M, so that the part of A that every panel needs stays in the L2 cache.
3. Panels of B, four registers wide. At the right edge they narrow, and the last is masked.
   Packing a panel widens or interleaves it as the instruction wants. A is read in place.
4. Strips of four rows, then single rows. A strip's 16 sums stay in registers.
5. Trips along K. Each loads one register from every row of A, and multiplies by its lanes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from llvmlite import ir

from dialectgen.kernels.addressing import Size, View, advance
from dialectgen.kernels.elements import I32, I64, bits, lanes
from dialectgen.kernels.loops import State, repeat, trip_counts
from dialectgen.passes.neon.products import Products
from dialectgen.passes.neon.vectors import Rows, Span, zeros

_PANEL_BYTES = 16 * 1024
_CACHE_LINE = 64
_BLOCK_ROWS = 128
_WIDTHS = (4, 2, 1)  # In registers.
_HEIGHTS = (4, 1)


@dataclass(frozen=True)
class _Block:
    """The rows of A and the depth that every panel is multiplied with."""

    a: ir.Value
    rows: Size
    steps: Size  # Whole ones.
    rest: Size  # The values of K in a last, partial step.
    continues: ir.Value  # Whether C holds sums to add to.


@dataclass(frozen=True)
class _Panel:
    block: _Block
    span: Span  # Its columns.
    excess: ir.Value  # What to take off each row of sums.


class MatmulSchedule:
    """Emits the loops of one matmul where the rewriter stands."""

    def __init__(self, products: Products, a: View, b: View, c: View) -> None:
        self.products, self.rw = products, products.rw
        self.a, self.b, self.c = a, b, c
        self.a_rows, self.c_rows = Rows(a, _HEIGHTS[0]), Rows(c, _HEIGHTS[0])
        self.b_rows = Rows(b, products.ways)
        self.lanes = lanes(products.sum)
        size = _PANEL_BYTES * 8 // bits(products.packed)
        self.deepest = size // (_WIDTHS[0] * self.lanes)
        self.buffer = self.rw.stack_slot(products.packed, size, _CACHE_LINE, "panel")

    def emit(self, m: Size, n: Size, k: Size, accumulate: ir.Value) -> None:
        rw, ways, k = self.rw, self.products.ways, k.max(0)
        # The body runs even for an empty K, which must still zero C.
        with rw.if_(m.min(n) > 0), rw.do_while([I64(0)], "depth") as loop:
            start = Size(rw, loop.carried[0])
            depth = (k - start).min(self.deepest)
            steps, rest = depth // ways, depth & (ways - 1)
            continues = rw.or_(accumulate, start > 0)
            with rw.for_range(0, m.value, _BLOCK_ROWS, name="block") as blocks:
                row = Size(rw, blocks.index)
                a, rows = self.a.down(row).right(start), (m - row).min(_BLOCK_ROWS)
                block = _Block(a.pointer, rows, steps, rest, continues)
                self._panels(block, n, self.b.down(start), self.c.down(row))
            following = start + self.deepest
            loop.carry(following.value)
            loop.repeat_if(following < k)

    def _panels(self, block: _Block, n: Size, b: View, c: View) -> None:
        corners: State = [b.pointer, c.pointer]
        for count, trips in trip_counts(n, [self.lanes * wide for wide in _WIDTHS]):
            panel = partial(self._panel, block, Span(self.rw, count))
            corners = repeat(trips, corners, panel, "panel")
        left = n & (self.lanes - 1)
        with self.rw.if_(left > 0):
            self._panel(block, Span(self.rw, self.lanes, left), corners)

    def _panel(self, block: _Block, span: Span, corners: State) -> State:
        b, c = corners
        panel = _Panel(block, span, self._pack(block, span, b))
        state: State = [block.a, c]
        for high, trips in trip_counts(block.rows, _HEIGHTS):
            state = repeat(trips, state, partial(self._strip, panel, high), "strip")
        return [
            self._after(b, self.b.element, span.count),
            self._after(c, self.c.element, span.count),
        ]

    def _pack(self, block: _Block, span: Span, b: ir.Value) -> ir.Value:
        """Fills the buffer, and returns the panel's excess."""
        products, ways = self.products, self.products.ways

        def put(rows: Sequence[ir.Value], target: ir.Value, excess: ir.Value) -> State:
            packed = products.pack_b(rows)
            self.rw.store(packed, target, align=bits(products.packed) // 8)
            following = self._after(target, products.packed, span.count * ways)
            return [following, products.add_excess(excess, packed)]

        def step(state: State) -> State:
            source, target, excess = state
            starts = self.b_rows.starts(source, ways)
            rows = [span.load(start, products.factor) for start in starts]
            return [self.b_rows.below(source, ways), *put(rows, target, excess)]

        start = [b, self.buffer, zeros(products.sum, span.count)]
        source, target, excess = repeat(block.steps, start, step, "pack")
        if ways == 1:
            return excess
        with self.rw.if_(block.rest > 0, [excess]) as partial_step:
            rows = list(self._last_rows(self.b.at(source), block.rest, span))
            partial_step.carry(put(rows, target, excess)[1])
        return partial_step.results[0]

    def _last_rows(self, b: View, count: Size, span: Span) -> Iterator[ir.Value]:
        """The rows of a partial step. Those past `count` are zero."""
        nothing = zeros(b.element, span.count)
        for row in range(self.products.ways - 1):
            with self.rw.if_(count > row, [nothing]) as present:
                present.carry(span.load(b.down(row).pointer, b.element))
            yield present.results[0]
        yield nothing

    def _strip(self, panel: _Panel, high: int, corners: State) -> State:
        a, c = corners
        targets = self.c_rows.starts(c, high)
        sums = self._sum_products(panel, a, self._first_sums(panel, targets))
        for row, target in zip(sums, targets, strict=True):
            panel.span.store(row, target)
        return [self.a_rows.below(a, high), self.c_rows.below(c, high)]

    def _first_sums(self, panel: _Panel, targets: State) -> State:
        rw, element = self.rw, self.products.sum
        nothing = [zeros(element, panel.span.count)] * len(targets)
        with rw.if_(panel.block.continues, nothing) as earlier:
            earlier.carry(*(panel.span.load(target, element) for target in targets))
        return [self.products.correct(row, panel.excess) for row in earlier.results]

    def _sum_products(self, panel: _Panel, a: ir.Value, sums: State) -> State:
        block, products = panel.block, self.products
        state: State = [a, self.buffer, *sums]
        for steps, trips in trip_counts(block.steps, (products.steps_per_register, 1)):
            state = repeat(trips, state, partial(self._trip, panel, steps), "k")
        a, b, *sums = state
        if products.ways == 1:
            return sums
        with self.rw.if_(block.rest > 0, sums) as partial_step:
            starts = self.a_rows.starts(a, len(sums))
            rows = [self._last_factors(start, block.rest) for start in starts]
            partial_step.carry(*self._multiply(panel, rows, 1, [b, *sums])[1:])
        return partial_step.results

    def _trip(self, panel: _Panel, steps: int, state: State) -> State:
        a, *rest = state
        span, factor = Span(self.rw, steps * self.products.ways), self.products.factor
        starts = self.a_rows.starts(a, len(rest) - 1)
        rows = [span.load(start, factor) for start in starts]
        following = self._multiply(panel, rows, steps, rest)
        return [self._after(a, factor, span.count), *following]

    def _last_factors(self, a: ir.Value, count: Size) -> ir.Value:
        """A partial step of A. Lanes past `count` meet zeros, so any value will do."""
        rw, factor, ways = self.rw, self.products.factor, self.products.ways
        vector = zeros(factor, ways)
        for lane in range(ways - 1):
            value = rw.load(advance(a, factor, (count - 1).min(lane)), typ=factor)
            vector = rw.insert_element(vector, value, I32(lane))
        return vector

    def _multiply(self, panel: _Panel, rows: State, steps: int, state: State) -> State:
        """Takes and returns a position in the buffer, followed by the sums."""
        products = self.products
        position, *sums = state
        span = Span(self.rw, panel.span.count * products.ways)
        factors = [products.prepare_a(row) for row in rows]
        for step in range(steps):
            b = span.load(position, products.packed)
            position = self._after(position, products.packed, span.count)
            pairs = zip(sums, factors, strict=True)
            sums = [products.add(row, a, step, b) for row, a in pairs]
        return [position, *sums]

    def _after(self, pointer: ir.Value, element: ir.Type, count: int) -> ir.Value:
        return advance(pointer, element, Size(self.rw, count))

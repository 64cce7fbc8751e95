"""Puts a product together from its parts. From the outside in:

1. Blocks, so that packed data fits a bounded buffer on the stack and B stays in the cache.
2. Strips of two bands of rows, each one tile high.
3. Grids of tiles along the strip. At the right edge they narrow, and the last strip may have
   one band, so no tile is ever empty. A convolution's odd last column of tiles is summed
   apart, four bands at a time, so that four tiles still rotate.
4. Steps along K, each one outer product into every tile of the grid.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from math import isqrt
from typing import NamedTuple

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics
from dialectgen.kernels.addressing import ALL, Size, View, advance
from dialectgen.kernels.blocking import Block, BlockSizes, Range, each_block, each_part
from dialectgen.kernels.elements import I1
from dialectgen.kernels.loops import either, loop_while, when
from dialectgen.kernels.problem import Dense, Problem, Window
from dialectgen.kernels.sharing import SME_KERNEL
from dialectgen.kernels.sme.left import Left, MatrixLeft, Plan, Strips, Sweep
from dialectgen.kernels.sme.machine import BANDS, GROUP, Machine
from dialectgen.kernels.sme.microkernel import Grid, Run, multiply
from dialectgen.kernels.sme.operands import GroupedOperand
from dialectgen.kernels.sme.prefetch import Prefetcher
from dialectgen.kernels.sme.sink import Patch, Sink
from dialectgen.kernels.sme.sources import (
    Staged,
    dense_source,
    right_source,
)
from dialectgen.kernels.sme.window import WindowLeft


class _Budget(NamedTuple):
    """Bytes of stack, and rows of sums that cannot wait in C."""

    buffer: int
    strip: int
    """The most for a strip of A, when B needs no buffer."""
    scratch_rows: int


# A function with ZA also reserves up to 64 KiB to save it in, and so does the caller of a
# shared kernel. With that, both stay under 384 KiB.
_INLINE_BUDGET = _Budget(312 * 1024, 256 * 1024, 128)
_KERNEL_BUDGET = _Budget(248 * 1024, 192 * 1024, 64)
_SHARED_STRIP_BYTES = 64 * 1024  # For a strip, when the rest of the buffer holds B.
# Deeper blocks would leave B too few columns to pay for packing A.
_BUFFERED_STEPS = 256
_SCRATCH_ROW_BYTES = 1024  # Whole panels, at every vector length.
_CACHE_SHARE = 4  # A block of B takes a quarter, since A and C pass through as well.
_CACHE_LINE = 64
_SMALL = 128  # So many steps of a strip fit its buffer at every vector length.

_MAIN_UNROLLS = (16, 4, 1)
_EDGE_UNROLLS = (8, 1)


class _Strip(NamedTuple):
    block: Block
    right: Staged
    rows: Range
    """From the block's first row."""
    columns: Size
    """How many of the block's it covers."""
    sweep: Sweep


class Schedule:
    """Emits the loops of one product, which has rows and columns, where the rewriter stands."""

    def __init__(self, machine: Machine, problem: Problem, cache_bytes: int) -> None:
        self.machine, self.rw, self.problem = machine, machine.rw, problem
        is_kernel = SME_KERNEL in machine.rw.function.attributes
        self.budget = _KERNEL_BUDGET if is_kernel else _INLINE_BUDGET
        self.cache_words = max(cache_bytes // _CACHE_SHARE // machine.word_bytes, 1)
        left = problem.left
        self.left: Left = (
            WindowLeft(machine, left)
            if isinstance(left, Window)
            else MatrixLeft(machine, dense_source(machine, left), problem.k)
        )
        self.right = right_source(machine, problem)
        self.sink = Sink(machine, problem, self.right)
        self.prefetcher = Prefetcher(machine, problem, self.right, cache_bytes)

    def emit(self) -> None:
        machine, problem = self.machine, self.problem
        llvm = llvm_intrinsics.Builder(self.rw)
        plan, sizes, scratch_room = self._blocks()
        assert sizes.columns is not None
        right_room = self.right.room(problem.n.min(sizes.columns), plan.steps)
        mark = llvm.stacksave(ir.PointerType())
        left_buffer = self._allocate(plan.room + right_room + scratch_room)
        right_buffer = advance(left_buffer, machine.sum, plan.room)
        scratch = None
        if problem.needs_scratch:
            first = advance(right_buffer, machine.sum, right_room)
            scratch = View(first, machine.sum, sizes.columns)
        with each_block(problem, plan.depth, sizes, scratch) as block:
            right = self.right.stage(
                block.columns, self.left.right_depth(block), right_buffer
            )
            self._block(block, right, self.left.stage(block, left_buffer))
        llvm.stackrestore(mark)

    def _blocks(self) -> tuple[Plan, BlockSizes, Size]:
        """Also the words of scratch."""
        problem, left = self.problem, self.left

        def limits() -> tuple[Size, Size]:
            steps = self._most_steps()
            return steps, self._most_columns(left.plan(steps))

        if left.stages_blocks or self.right.is_buffered or problem.needs_scratch:
            plan = left.plan(self._most_steps())
            return plan, *self._block_sizes(plan, self._most_columns(plan))
        # Working the limits out would take a tenth of a small product's instructions.
        small = self.machine.size(min(_SMALL, isqrt(self.cache_words)))
        is_small = problem.n.max(problem.k) <= small
        steps, columns = either(self.rw, is_small, lambda: (small, small), limits)
        plan = left.plan(steps)
        return plan, *self._block_sizes(plan, columns)

    def _block(self, block: Block, right: Staged, strips: Strips) -> None:
        machine, side, columns = self.machine, self.machine.side, block.columns.length

        def strip(rows: Range) -> _Strip:
            sweep = strips(Range(block.rows.start + rows.start, rows.length))
            return _Strip(block, right, rows, columns, sweep)

        if self.left.stages_blocks:
            columns = (columns + side - 1).round_down(side * 2).min(columns)
            with (
                self.rw.if_(columns < block.columns.length),
                each_part(block.rows.length, side * GROUP, "strip") as rows,
            ):
                bands = [rows.length - side * band for band in range(GROUP)]
                self._grid(
                    strip(rows), machine.size(0), bands, 1, _MAIN_UNROLLS, columns
                )
        with (
            self.rw.if_(columns > 0) if self.left.stages_blocks else nullcontext(),
            each_part(block.rows.length, side * BANDS, "strip") as rows,
        ):
            self._strip(strip(rows))

    def _most_steps(self) -> Size:
        """The steps in a block of K, which is a whole number of tiles."""
        machine, problem = self.machine, self.problem
        is_interleaved = (
            isinstance(problem.left, Dense) and not problem.left.k_along_rows
        )
        vectors = max(BANDS, machine.ways if is_interleaved else 0)  # Of A, in a step.
        if self.right.is_buffered:
            most = machine.vectors_in(_SHARED_STRIP_BYTES // vectors).min(
                _BUFFERED_STEPS
            )
        else:
            most = machine.vectors_in(self.budget.strip // vectors)
        steps = problem.k.ceil_div(machine.ways)
        if problem.needs_scratch:
            row = _SCRATCH_ROW_BYTES // machine.word_bytes
            words = (
                self.budget.buffer // machine.word_bytes
                - self.budget.scratch_rows * row
            )
            per_step = machine.side * vectors + (row if self.right.is_buffered else 0)
            fewer = (machine.size(words) // per_step).round_down(machine.side).min(most)
            return fewer.only_if(steps > most, most)
        if isinstance(problem.right, Dense) and not self.right.is_buffered:
            # Rows whose stride is a power of two share few of the cache's sets.
            shallow = (
                machine.size(isqrt(self.cache_words) // 2)
                .round_up(machine.side)
                .max(machine.side)
            )
            is_large = steps.min(most) * problem.n > self.cache_words
            return shallow.min(most).only_if(is_large, most)
        return most

    def _most_columns(self, plan: Plan) -> Size:
        machine, steps = self.machine, plan.steps.max(1)
        panel = machine.side * GROUP
        if not self.right.is_buffered:
            columns = machine.size(self.cache_words) // steps
            return columns.round_down(panel).max(panel)
        room = machine.size(self.budget.buffer // machine.word_bytes) - plan.room
        return (room // self.right.room(panel, steps)) * panel

    def _block_sizes(self, plan: Plan, columns: Size) -> tuple[BlockSizes, Size]:
        machine = self.machine
        if not self.problem.needs_scratch:
            return BlockSizes(plan.most_rows, columns, plan.most_depth), machine.size(0)
        is_deep, row = (
            plan.depth > plan.most_depth,
            _SCRATCH_ROW_BYTES // machine.word_bytes,
        )
        rows = plan.most_rows or self.problem.m
        sizes = BlockSizes(
            rows.min(self.budget.scratch_rows).only_if(is_deep, rows),
            machine.size(row).only_if(is_deep, columns),
            plan.most_depth,
        )
        return sizes, machine.size(self.budget.scratch_rows * row).only_if(is_deep, 0)

    def _allocate(self, words: Size) -> ir.Value:
        """It is sized at run time, so that a small product needs little stack."""
        space = self.rw.alloca(self.machine.sum, words.value, "buffer")
        space.type, space.align = ir.PointerType(), _CACHE_LINE
        return space

    def _strip(self, strip: _Strip) -> None:
        machine, rw, side = self.machine, self.rw, self.machine.side
        rows, columns = strip.rows, strip.columns
        has_two_bands = rows.length > side
        # One band by four tiles takes the fewest loads, if a load can take four vectors.
        prefers_rows = machine.sme2 and machine.tiles == GROUP
        column = (columns + side - 1).round_down(side * GROUP)
        if not prefers_rows:
            column = machine.size(0).only_if(has_two_bands, column)
        with rw.if_(column > 0), each_part(column, side * GROUP, "tiles") as panel:
            if prefers_rows:
                self.prefetcher.emit(strip.block, rows, panel)
            with each_part(rows.length, side if prefers_rows else None, "band") as band:
                unrolls = _MAIN_UNROLLS if prefers_rows else _EDGE_UNROLLS
                self._grid(
                    strip, band.start, [band.length], GROUP, unrolls, panel.start
                )
        with rw.if_(has_two_bands) as branch:
            widest, zero = machine.tiles // BANDS, machine.size(0)
            bands = [machine.size(ALL), rows.length - side]

            def grid(column: Size) -> Size:
                if not prefers_rows:
                    self.prefetcher.emit(
                        strip.block, rows, Range(column, side * widest)
                    )
                return self._grid(strip, zero, bands, widest, _MAIN_UNROLLS, column)

            fills = partial(self._fills, strip, widest)
            self._edge(
                strip, bands, widest, loop_while(rw, column, fills, grid, "tiles")
            )
            branch.otherwise()
            self._edge(strip, [rows.length], GROUP, column)

    def _edge(
        self, strip: _Strip, bands: Sequence[Size], widest: int, column: Size
    ) -> None:
        widths = (2,) if self.left.stages_blocks else (2, 1)
        for wide in (each for each in widths if each < widest):
            grid = partial(
                self._grid, strip, self.machine.size(0), bands, wide, _EDGE_UNROLLS
            )
            column = when(self.rw, self._fills(strip, wide, column), column, grid)

    def _fills(self, strip: _Strip, wide: int, column: Size) -> ir.Value:
        return column < strip.columns - self.machine.side * (wide - 1)

    def _grid(
        self,
        strip: _Strip,
        row: Size,
        band_rows: Sequence[Size],
        wide: int,
        unrolls: Sequence[int],
        column: Size,
    ) -> Size:
        """Sums one grid, `row` rows into the strip. Returns the column after it."""

        def add(is_grouped: bool, grid: Grid, run: Run) -> Grid:
            machine, right = self.machine, strip.right(column, wide, run.first_step)
            if is_grouped:
                right = GroupedOperand(machine, right, wide)
            return multiply(machine, grid, run, right, self.problem.signedness, unrolls)

        patch = Patch(strip.block, strip.rows.start + row, band_rows, column, wide)
        sweep = partial(strip.sweep, row, self.sink.start(patch))
        sums = either(
            self.rw,
            self.right.has_no_gaps(wide) if unrolls is _MAIN_UNROLLS else I1(0),
            lambda: sweep(partial(add, True)),
            lambda: sweep(partial(add, False)),
        )
        self.sink.finish(patch, sums)
        return column + self.machine.side * wide

"""Asks for what will be needed next, in a product that is larger than the cache.

Each grid asks for a share, so that memory works while the tiles do.
"""

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics
from dialectgen.kernels.addressing import Size, View
from dialectgen.kernels.blocking import Block, Range
from dialectgen.kernels.elements import I1, byte_width
from dialectgen.kernels.loops import counting, repeat
from dialectgen.kernels.problem import Dense, Problem
from dialectgen.kernels.sme.machine import BANDS, Machine
from dialectgen.kernels.sme.sources import Prepacked, Source

_LINE_BYTES = 128  # As on Apple's CPUs.
_SECOND_LEVEL = 2  # An SME unit reads that cache, and not its core's first.


class Prefetcher:
    def __init__(
        self, machine: Machine, problem: Problem, right: Source, cache_bytes: int
    ) -> None:
        self.machine, self.problem, self.right = machine, problem, right
        self.is_wanted: ir.Value = I1(0)
        if isinstance(problem.left, Dense):
            m, n, steps = problem.m, problem.n, problem.k // machine.ways
            words = m * n + (m + n) * steps
            self.is_wanted = words > cache_bytes // machine.word_bytes

    def emit(self, block: Block, rows: Range, columns: Range) -> None:
        """`rows` and `columns` are being summed, and count from the block's corner."""
        problem, left = self.problem, self.problem.left
        if not isinstance(left, Dense):
            return
        with self.machine.rw.if_(self.is_wanted):
            # Or LLVM would prepare all this outside the branch, for small products too.
            unknown = (columns.start + rows.start).hidden() - columns.start - rows.start
            lines, across, depth = (
                Range(each.start + unknown, each.length + unknown)
                for each in (block.rows, block.columns, block.depth)
            )
            block = block._replace(
                rows=lines, columns=across, depth=depth, is_last=depth.end >= problem.k
            )
            rows = Range(rows.start + unknown, rows.length)
            below = _within(
                block.rows.start + rows.end, self.machine.side * BANDS, problem.m
            )
            self._left(left, block, below, columns)
            corner = problem.c.down(below.start).right(
                block.columns.start + columns.start
            )
            _request(corner, below.length, columns.length, for_writing=True)
            self._right(block, rows, columns)

    def _left(self, left: Dense, block: Block, below: Range, columns: Range) -> None:
        """The next strip, in a part of K for each grid."""
        pace = block.depth.length.ceil_div(block.columns.length)
        start = block.depth.start + columns.start * pace
        _request_factor(
            left, below, _within(start, columns.length * pace, block.depth.end)
        )

    def _right(self, block: Block, rows: Range, columns: Range) -> None:
        """The next block, during the last strips: any sooner, it would be evicted again."""
        problem, ways, deep = self.problem, self.machine.ways, block.depth.length
        first = block.depth.end.only_if(block.depth.end < problem.k, 0)
        column = block.columns.end.only_if(block.is_last, block.columns.start)
        lines = _within(column + columns.start, columns.length, problem.n)
        pace = deep.ceil_div(block.rows.length)
        start, end = (
            first + (deep - (block.rows.length - row) * pace).max(0)
            for row in (rows.start, rows.end)
        )
        depth = _within(start, end - start, problem.k)
        if isinstance(problem.right, Dense):
            _request_factor(problem.right, lines, depth)
            return
        assert isinstance(self.right, Prepacked)
        layout = self.right.layout
        corner = layout.rows(self.right.packed, lines.start).down(depth.start // ways)
        _request(corner, depth.length // ways, layout.elements(lines.length))


def _within(start: Size, length: Size, end: Size) -> Range:
    return Range(start, (end - start).min(length).max(0))


def _request_factor(factor: Dense, lines: Range, depth: Range) -> None:
    rows, columns = (lines, depth) if factor.k_along_rows else (depth, lines)
    corner = factor.view.down(rows.start).right(columns.start)
    _request(corner, rows.length, columns.length)


def _request(
    corner: View, rows: Size, columns: Size, for_writing: bool = False
) -> None:
    rw, line = rows.rw, _LINE_BYTES // byte_width(corner.element)

    def one_row(row: View) -> View:
        llvm_intrinsics.Builder(rw).prefetch(row.pointer, for_writing, _SECOND_LEVEL, 1)
        return row.down(1)

    with counting(Size(rw, 0), columns, "prefetch", line) as column:
        repeat(rows, corner.right(column), one_row, "prefetch")

"""A matrix times one contiguous column: each sum is a dot product along a row of A."""

from functools import partial
from typing import NamedTuple

from dialectgen.kernels.addressing import Size, View
from dialectgen.kernels.arithmetic import Arithmetic
from dialectgen.kernels.column_sink import store_sum
from dialectgen.kernels.elements import lanes
from dialectgen.kernels.loops import Vectors, repeat, unrolled
from dialectgen.kernels.neon.products import Products
from dialectgen.kernels.neon.vectors import Span, zeros
from dialectgen.kernels.problem import Dense, Problem

_HEIGHTS = (4, 1)
_UNROLLS = (4, 1)  # In registers of factors.


class _Corner(NamedTuple):
    row: Size
    a: View
    c: View


class _Cursor(NamedTuple):
    x: View
    rows: list[View]
    sums: Vectors


class OneColumn:
    def __init__(self, products: Products, problem: Problem) -> None:
        self.products, self.problem, self.rw = products, problem, products.rw
        self.math, self.lanes = Arithmetic(products.rw), lanes(products.factor)

    def emit(self) -> None:
        problem = self.problem
        assert isinstance(problem.left, Dense)
        unrolled(
            problem.m,
            _HEIGHTS,
            _Corner(Size(self.rw, 0), problem.left.view, problem.c),
            self._rows,
            "rows",
        )

    def _rows(self, high: int, corner: _Corner) -> _Corner:
        problem, element = self.problem, self.products.sum
        assert isinstance(problem.right, Dense)
        rows = [corner.a.down(row) for row in range(high)]
        start = _Cursor(
            problem.right.view, rows, [zeros(element, lanes(element))] * high
        )
        end = unrolled(problem.k // self.lanes, _UNROLLS, start, self._registers, "k")
        totals = end._replace(sums=[self.math.total(each) for each in end.sums])
        sums = repeat(problem.k & (self.lanes - 1), totals, self._element, "k").sums
        for row, total in enumerate(sums):
            target = corner.c.down(row).pointer
            store_sum(problem, Span(self.rw, 1), total, corner.row + row, target)
        return _Corner(corner.row + high, corner.a.down(high), corner.c.down(high))

    def _registers(self, count: int, now: _Cursor) -> _Cursor:
        load = partial(Span(self.rw, self.lanes).load, element=self.products.factor)
        for _ in range(count):
            x, pairs = load(now.x.pointer), zip(now.sums, now.rows, strict=True)
            sums = [self.products.add_lanes(s, load(a.pointer), x) for s, a in pairs]
            now = self._after(now, self.lanes, sums)
        return now

    def _element(self, now: _Cursor) -> _Cursor:
        rw, products = self.rw, self.products
        x, *rows = (
            rw.load(each.pointer, typ=each.element) for each in (now.x, *now.rows)
        )
        wide = products.widened(x, products.signed_b)
        pairs = zip(rows, now.sums, strict=True)
        sums = [
            self.math.multiply_add(products.widened(a, products.signed_a), wide, total)
            for a, total in pairs
        ]
        return self._after(now, 1, sums)

    def _after(self, now: _Cursor, count: int, sums: Vectors) -> _Cursor:
        step = Size(self.rw, count)
        return _Cursor(now.x.right(step), [row.right(step) for row in now.rows], sums)

"""A matrix times one contiguous column: each sum is a dot product along a row of A."""

from abc import ABC, abstractmethod
from functools import partial
from typing import NamedTuple

from llvmlite import ir

from dialectgen.dialects import sme
from dialectgen.kernels.addressing import ALL, Size, View
from dialectgen.kernels.arithmetic import Arithmetic
from dialectgen.kernels.column_sink import store_sum
from dialectgen.kernels.elements import I8, I32, group_type, row_type
from dialectgen.kernels.loops import Vectors, unrolled, when
from dialectgen.kernels.problem import Dense, Problem
from dialectgen.kernels.sme.machine import FIRST_GROUP, GROUP, Machine
from dialectgen.kernels.sme.operands import RowOperand
from dialectgen.kernels.sme.rows import (
    MaskedLanes,
    RowOffsets,
    RowReader,
    as_group,
    first_lanes,
    members,
)

FEWEST_VECTORS = 4
"""With shorter rows, adding up each one's lanes costs more than transposing them."""

_HEIGHTS = (4, 1)
_UNROLLS = (4, 1)


class _Sums(ABC):
    """A vector of partial sums, or several, for each of some rows."""

    wide: int

    def __init__(self, machine: Machine) -> None:
        self.machine, self.rw, self.math = machine, machine.rw, Arithmetic(machine.rw)

    @abstractmethod
    def zeros(self, rows: int) -> Vectors: ...
    @abstractmethod
    def add(self, sums: Vectors, row: int, a: Vectors, x: Vectors) -> Vectors: ...
    @abstractmethod
    def vector(self, sums: Vectors, row: int) -> ir.Value: ...


class _InRegisters(_Sums):
    wide = 1

    def zeros(self, rows: int) -> Vectors:
        return [ir.Constant(row_type(self.machine.sum), None)] * rows

    def add(self, sums: Vectors, row: int, a: Vectors, x: Vectors) -> Vectors:
        return [
            *sums[:row],
            self.math.multiply_add(a[0], x[0], sums[row]),
            *sums[row + 1 :],
        ]

    def vector(self, sums: Vectors, row: int) -> ir.Value:
        return sums[row]


class _InZa(_Sums):
    wide = GROUP

    def zeros(self, rows: int) -> Vectors:
        return [self.machine.sme.zero(sme.TileType(I8))]

    def add(self, sums: Vectors, row: int, a: Vectors, x: Vectors) -> Vectors:
        groups = as_group(self.rw, a), as_group(self.rw, x)
        return [self.machine.sme.za_fmla(sums[0], I32(FIRST_GROUP + row), *groups)]

    def vector(self, sums: Vectors, row: int) -> ir.Value:
        group = self.machine.sme.za_read(
            group_type(self.machine.sum, GROUP), sums[0], I32(FIRST_GROUP + row)
        )
        a, b, c, d = members(self.rw, group)
        return self.math.add(self.math.add(a, b), self.math.add(c, d))


class _Corner(NamedTuple):
    row: Size
    a: View
    c: View


class _Cursor(NamedTuple):
    pointers: list[Vectors]
    """Into the column, and then into each row."""
    sums: Vectors


class OneColumn:
    """For factors that are as wide as their sums."""

    def __init__(self, machine: Machine, problem: Problem) -> None:
        self.machine, self.rw, self.problem = machine, machine.rw, problem
        self.sums = (_InZa if machine.sme2 else _InRegisters)(machine)
        self.chunk = machine.side * self.sums.wide
        self.offsets = RowOffsets(machine.hidden_length * self.sums.wide, _UNROLLS[0])

    def emit(self) -> None:
        problem = self.problem
        assert isinstance(problem.left, Dense)
        unrolled(
            problem.m,
            _HEIGHTS,
            _Corner(self.machine.size(0), problem.left.view, problem.c),
            self._rows,
            "rows",
        )

    def _rows(self, high: int, corner: _Corner) -> _Corner:
        rw, problem, math = self.rw, self.problem, self.sums.math
        assert isinstance(problem.right, Dense)
        rows = [problem.right.view, *(corner.a.down(row) for row in range(high))]
        start = _Cursor([[each.pointer] for each in rows], self.sums.zeros(high))
        whole = partial(self._trip, self.machine.size(ALL))
        cursor = unrolled(problem.k // self.chunk, _UNROLLS, start, whole, "k")
        rest = problem.k & (self.chunk - 1)
        sums = when(rw, rest > 0, cursor, partial(self._trip, rest, 1)).sums
        first = MaskedLanes(rw, first_lanes(problem.sum, Size(rw, 1)))
        for row in range(high):
            total = math.total(self.sums.vector(sums, row))
            store_sum(
                problem, first, total, corner.row + row, corner.c.down(row).pointer
            )
        return _Corner(corner.row + high, corner.a.down(high), corner.c.down(high))

    def _trip(self, count: Size, steps: int, now: _Cursor) -> _Cursor:
        reader = RowReader(
            self.machine.sum, self.sums.wide, count, sme2=self.machine.sme2
        )
        walks = (
            RowOperand(at[0], self.offsets, reader).walk(at, steps)
            for at in now.pointers
        )
        for x, *rows in zip(*walks, strict=True):
            sums = now.sums
            for row, a in enumerate(rows):
                sums = self.sums.add(sums, row, a.vectors, x.vectors)
            now = _Cursor([stop.cursor for stop in (x, *rows)], sums)
        return now

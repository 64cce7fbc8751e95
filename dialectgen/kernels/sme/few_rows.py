"""A row at a time, where a band of rows would waste most of each tile.

Up to four panels of B are summed at once. A step multiplies each panel's four vectors by one
word of the row, and nothing is packed.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics, matrix, sme
from dialectgen.ir import Poison
from dialectgen.kernels.addressing import Size, View
from dialectgen.kernels.blocking import Range
from dialectgen.kernels.elements import (
    I8,
    I16,
    I32,
    bits,
    byte_width,
    group_type,
    lanes,
    row_type,
)
from dialectgen.kernels.epilogue import Place, Rows, Scale, Stage
from dialectgen.kernels.loops import Vectors, counting, do_while, either, unrolled, when
from dialectgen.kernels.problem import Dense, Packed, Problem
from dialectgen.kernels.sme.machine import FIRST_GROUP, GROUP, Machine
from dialectgen.kernels.sme.microkernel import outer_product
from dialectgen.kernels.sme.rows import MaskedLanes, as_group, first_lanes, members
from dialectgen.kernels.sme.sink import Sink
from dialectgen.kernels.sme.slices import Tiles
from dialectgen.kernels.sme.sources import Staged, right_source

_LONG_UNROLLS, _SHORT_UNROLLS = (16, 1), (8, 1)


def most_rows(machine: Machine, problem: Problem) -> int:
    """How many rows are better taken singly. With SME2, one takes half a band's cycles."""
    left, right = problem.left, problem.right
    if not (isinstance(left, Dense) and left.k_along_rows):
        return 0
    if not machine.sme2:
        return int(isinstance(right, Packed))
    if isinstance(right, Packed):
        return 0 if machine.factor == I16 else 2  # It has no such dots of mixed signs.
    return 2 if machine.ways == 1 and not right.k_along_rows else 0


class _Sums(ABC):
    """Four vectors of sums in ZA for each of some panels."""

    panels: int
    """How many there is room for at the shortest vector length."""

    def __init__(self, machine: Machine, signedness: matrix.Signedness) -> None:
        self.machine, self.signedness = machine, signedness
        self.rw, self.sme = machine.rw, machine.sme

    @abstractmethod
    def zeros(self) -> Tiles: ...
    @abstractmethod
    def write(self, za: Tiles, panel: int, vectors: Vectors) -> Tiles: ...
    @abstractmethod
    def add(self, za: Tiles, panel: int, weights: Vectors, word: ir.Value) -> Tiles: ...
    @abstractmethod
    def read(self, za: Tiles, panel: ir.Value) -> Vectors: ...


class _VectorGroups(_Sums):
    panels = 4

    def zeros(self) -> Tiles:
        return [self.sme.zero(sme.TileType(I8))]

    def write(self, za: Tiles, panel: int, vectors: Vectors) -> Tiles:
        group = as_group(self.rw, vectors)
        return [self.sme.za_write(za[0], I32(FIRST_GROUP + panel), group)]

    def add(self, za: Tiles, panel: int, weights: Vectors, word: ir.Value) -> Tiles:
        ops, operands = (
            self.sme,
            (za[0], I32(FIRST_GROUP + panel), as_group(self.rw, weights), word),
        )
        if self.machine.ways == 1:
            return [ops.za_fmla(*operands)]
        # The right factor comes first here, so the signs change places.
        integer_dots = {
            matrix.Signedness.Signed: ops.za_sdot,
            matrix.Signedness.Unsigned: ops.za_udot,
            matrix.Signedness.SignedUnsigned: ops.za_usdot,
            matrix.Signedness.UnsignedSigned: ops.za_sudot,
        }
        dot = (
            integer_dots[self.signedness] if self.machine.factor == I8 else ops.za_fdot
        )
        return [dot(*operands)]

    def read(self, za: Tiles, panel: ir.Value) -> Vectors:
        group = group_type(self.machine.sum, GROUP)
        index = self.rw.add(panel, I32(FIRST_GROUP))
        return members(self.rw, self.sme.za_read(group, za[0], index))


class _TileRows(_Sums):
    """Without SME2, a panel has one row of four tiles, which a mask picks."""

    def __init__(self, machine: Machine, signedness: matrix.Signedness) -> None:
        super().__init__(machine, signedness)
        self.panels = min(lanes(machine.sum), 4)
        rw, numbers = self.rw, row_type(ir.IntType(bits(machine.factor)))
        every = llvm_intrinsics.Builder(rw).stepvector(numbers)
        rows = rw.udiv(every, ir.Constant(numbers, machine.ways))
        self._masks = [
            rw.icmp_unsigned("==", rows, ir.Constant(numbers, panel))
            for panel in range(self.panels)
        ]

    def zeros(self) -> Tiles:
        return [self.sme.zero(sme.TileType(self.machine.sum)) for _ in range(GROUP)]

    def write(self, za: Tiles, panel: int, vectors: Vectors) -> Tiles:
        pairs = zip(za, vectors, strict=True)
        return [
            self.sme.insert_tile_slice(tile, I32(panel), row) for tile, row in pairs
        ]

    def add(self, za: Tiles, panel: int, weights: Vectors, word: ir.Value) -> Tiles:
        masks = self._masks[panel], self.machine.every_factor
        return [
            outer_product(self.sme, tile, word, rhs, self.signedness, masks)
            for tile, rhs in zip(za, weights, strict=True)
        ]

    def read(self, za: Tiles, panel: ir.Value) -> Vectors:
        return [self.sme.extract_tile_slice(tile, panel) for tile in za]


class _Cursor(NamedTuple):
    row: View
    panels: list[Vectors]
    za: Tiles


class FewRows:
    def __init__(self, machine: Machine, problem: Problem) -> None:
        self.machine, self.rw, self.problem = machine, machine.rw, problem
        self.source = right_source(machine, problem, offsets=_LONG_UNROLLS[0])
        self.sink, self.panel = (
            Sink(machine, problem, self.source),
            machine.side * GROUP,
        )
        self.sums = (_VectorGroups if machine.sme2 else _TileRows)(
            machine, problem.signedness
        )
        one, zero = (ir.Constant(machine.sum, number) for number in (1, 0))
        beta = either(self.rw, problem.accumulates, lambda: one, lambda: zero)
        self.stages: list[Stage] = [
            *[Scale(one, beta)] * (beta is not zero),
            *self.sink.stages,
        ]

    def emit(self, first_row: Size) -> None:
        """Computes the rows from `first_row` on."""
        problem, zero = self.problem, self.machine.size(0)
        no_buffer = Poison(ir.PointerType())
        right = self.source.stage(
            Range(zero, problem.n), Range(zero, problem.k), no_buffer
        )
        with counting(first_row, problem.m, "row") as row:
            span = partial(self._span, right, row)
            do_while(self.rw, zero, lambda column: column < problem.n, span, "panels")

    def _span(self, right: Staged, row: Size, column: Size) -> Size:
        rw, machine = self.rw, self.machine
        # Without SME2, a step has four times the instructions.
        unrolls = _LONG_UNROLLS if machine.sme2 else _SHORT_UNROLLS
        spans = [(self.sums.panels, unrolls), (1, _SHORT_UNROLLS)]
        if machine.sme2 and self.sink.weights:
            spans[1:] = [(2, unrolls), (1, unrolls)]

        def widest(choice: int) -> tuple[Size, Tiles]:
            panels, unrolls = spans[choice]

            def take() -> tuple[Size, Tiles]:
                return machine.size(panels), self._sums(
                    right, row, column, panels, unrolls
                )

            if panels == 1:
                return take()
            fills = self.problem.n - column > self.panel * (panels - 1)
            return either(rw, fills, take, partial(widest, choice + 1))

        count, za = widest(0)
        with counting(machine.size(0), count, "panel") as index:
            vectors = self.sums.read(za, rw.trunc(index.value, I32))
            self._store(vectors, row, column + index * self.panel)
        return column + count * self.panel

    def _sums(
        self,
        right: Staged,
        row: Size,
        column: Size,
        panels: int,
        unrolls: Sequence[int],
    ) -> Tiles:
        machine, problem = self.machine, self.problem
        assert isinstance(problem.left, Dense)
        starts = [column + self.panel * n for n in range(panels)]
        operands = [right(start, GROUP, machine.size(0)) for start in starts]

        def take(count: int, words: Iterable[ir.Value], now: _Cursor) -> _Cursor:
            walks = (
                o.walk(at, count) for o, at in zip(operands, now.panels, strict=True)
            )
            za = now.za
            for word, *stops in zip(words, *walks, strict=True):
                for panel, stop in enumerate(stops):
                    za = self.sums.add(za, panel, stop.vectors, word)
            after = now.row.right(machine.size(count * machine.ways))
            return _Cursor(after, [stop.cursor for stop in stops], za)

        def trip(steps: int, now: _Cursor) -> _Cursor:
            return take(steps, (self._word(now.row, n) for n in range(steps)), now)

        start = _Cursor(
            problem.left.view.down(row),
            [o.start for o in operands],
            self._first(starts),
        )
        end = unrolled(problem.k // machine.ways, unrolls, start, trip, "k")
        if machine.ways == 1:
            return end.za
        rest = problem.k & (machine.ways - 1)
        return when(
            self.rw,
            rest > 0,
            end,
            lambda now: take(1, [self._last_word(now.row, rest)], now),
        ).za

    def _first(self, columns: list[Size]) -> Tiles:
        za = self.sums.zeros()
        for panel, column in enumerate(columns if self.sink.weights else ()):
            za = self.sums.write(za, panel, self.sink.biases(column, GROUP))
        return za

    def _word(self, row: View, step: int) -> ir.Value:
        """A step of the row, in every word of a vector."""
        machine = self.machine
        address = row.right(machine.size(step * machine.ways)).pointer
        return self._spread(
            self.rw.load(address, typ=machine.sum, align=byte_width(machine.factor))
        )

    def _last_word(self, row: View, count: Size) -> ir.Value:
        rw, factor = self.rw, self.machine.factor
        vector = MaskedLanes(rw, first_lanes(factor, count)).load(row.pointer, factor)
        words = rw.bitcast(vector, row_type(self.machine.sum))
        return self._spread(rw.extract_element(words, I32(0)))

    def _spread(self, word: ir.Value) -> ir.Value:
        vector = self.rw.splat(word, row_type(word.type))
        return self.rw.bitcast(vector, row_type(self.machine.factor))

    def _store(self, vectors: Vectors, row: Size, first: Size) -> None:
        problem, line, rows = self.problem, self.problem.c.down(row), Rows(lambda: row)
        stores = self.sink.stores(self.stages, first, GROUP, problem.n)
        for number, store in enumerate(stores):
            place = Place(rows, [line.right(first + store.start).pointer])
            store.run(vectors[number : number + store.wide], place)

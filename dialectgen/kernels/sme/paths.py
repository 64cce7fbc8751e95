"""Chooses, at run time, how a product is computed."""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from llvmlite import ir

from dialectgen.dialects import sme
from dialectgen.kernels.addressing import Size, View, both
from dialectgen.kernels.elements import I32
from dialectgen.kernels.loops import either, repeat
from dialectgen.kernels.problem import Dense, Problem
from dialectgen.kernels.sme import few_rows, one_column
from dialectgen.kernels.sme.machine import BANDS, Machine
from dialectgen.kernels.sme.rows import MaskedLanes
from dialectgen.kernels.sme.schedule import Schedule
from dialectgen.kernels.sme.slices import RowStep, Slices, SomeRows, Tiles


def emit_product(problem: Problem, *, sme2: bool, cache_bytes: int) -> None:
    """The product must have rows and columns."""
    rw = problem.rw
    machine = Machine(rw, problem.factor, sme2=sme2)
    with ExitStack() as remaining:
        if _is_plain(machine, problem):
            is_tiny = problem.m.max(problem.n).max(problem.k) <= machine.side
            branch = remaining.enter_context(rw.if_(is_tiny))
            _one_tile(machine, problem)
            branch.otherwise()
        if machine.ways == 1 and (is_column := problem.is_one_column) is not None:
            is_long = problem.k >= machine.side * one_column.FEWEST_VECTORS
            branch = remaining.enter_context(rw.if_(both(rw, is_column, is_long)))
            one_column.OneColumn(machine, problem).emit()
            branch.otherwise()
        if most := few_rows.most_rows(machine, problem):
            # Without SME2 a row costs as much as a band, unless that would be a strip.
            odd = problem.m & (machine.side * (1 if sme2 else BANDS) - 1)
            banded = (problem.m - odd).only_if(odd <= most, problem.m)
            with rw.if_(banded < problem.m):
                few_rows.FewRows(machine, problem).emit(banded)
            remaining.enter_context(rw.if_(banded > 0))
            problem = replace(problem, m=banded)
        # A new machine, or its offsets would hold registers all through the other paths.
        machine = Machine(rw, problem.factor, sme2=sme2)
        Schedule(machine, problem, cache_bytes).emit()


def _is_plain(machine: Machine, problem: Problem) -> bool:
    left, right = problem.left, problem.right
    if not (isinstance(left, Dense) and isinstance(right, Dense)):
        return False
    is_upright = left.k_along_rows and not right.k_along_rows
    return is_upright and machine.ways == 1 and not problem.stages


class _Slice(NamedTuple):
    number: ir.Value
    memory: View
    tiles: Tiles


def _one_tile(machine: Machine, problem: Problem) -> None:
    """A fits one tile, whose columns are the left factors. It needs no stack."""
    assert isinstance(problem.left, Dense) and isinstance(problem.right, Dense)
    rw, ops, tile = machine.rw, machine.sme, sme.TileType(machine.sum)

    def each_row(view: View, count: Size, tiles: Tiles, step: RowStep) -> Tiles:
        def one(now: _Slice) -> _Slice:
            changed = step(
                SomeRows(now.memory, [machine.size(0)], [now.number]), now.tiles
            )
            return _Slice(rw.add(now.number, I32(1)), now.memory.down(1), changed)

        return repeat(count, _Slice(I32(0), view, tiles), one, "row").tiles

    load_a = Slices(machine.sum, 1, problem.k).load
    (a,) = each_row(problem.left.view, problem.m, [ops.get_tile(tile)], load_a)
    columns = Slices(machine.sum, 1, problem.n)

    def multiply(row: SomeRows, sums: Tiles) -> Tiles:
        lhs = ops.extract_tile_slice(a, row.indices[0], sme.Layout.Vertical)
        rhs = MaskedLanes(rw, columns.masks[0]).load(row.first.pointer, machine.sum)
        return [ops.outerproduct(sums[0], lhs, rhs)]

    zeros: Tiles = [ops.zero(tile)]
    load_c = partial(each_row, problem.c, problem.m, zeros, columns.load)
    sums = either(rw, problem.accumulates, load_c, lambda: zeros)
    sums = each_row(problem.right.view, problem.k, sums, multiply)
    each_row(problem.c, problem.m, [], partial(columns.store, sums))

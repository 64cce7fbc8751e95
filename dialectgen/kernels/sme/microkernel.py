"""The innermost loop of a product: loads and outer products, and little else."""

from collections.abc import Sequence
from typing import NamedTuple

from llvmlite import ir

from dialectgen.dialects import matrix, sme
from dialectgen.kernels.addressing import Size
from dialectgen.kernels.elements import all_lanes, vector_type, ways
from dialectgen.kernels.loops import Vectors, unrolled
from dialectgen.kernels.sme.machine import Machine
from dialectgen.kernels.sme.operands import Operand
from dialectgen.kernels.sme.slices import Tiles

Grid = Sequence[Tiles]
"""The tiles that are summed together, band by band."""


class Run(NamedTuple):
    """Consecutive steps along K. `masks` has, if any, the active rows of each band."""

    left: Operand
    first_step: Size
    steps: Size
    masks: Vectors = ()


class _Cursor(NamedTuple):
    left: Vectors
    right: Vectors
    grid: Grid


def multiply(
    machine: Machine,
    grid: Grid,
    run: Run,
    right: Operand,
    signedness: matrix.Signedness,
    unrolls: Sequence[int],
) -> Grid:
    """Each step adds one outer product to every tile, so none waits for the one before."""
    ops, every = machine.sme, machine.every_factor

    def add(tile: ir.Value, band: int, lhs: ir.Value, rhs: ir.Value) -> ir.Value:
        rows = run.masks[band] if run.masks else every
        return outer_product(ops, tile, lhs, rhs, signedness, (rows, every))

    def trip(steps: int, now: _Cursor) -> _Cursor:
        walks = run.left.walk(now.left, steps), right.walk(now.right, steps)
        for a, b in zip(*walks, strict=True):
            grid = [
                [
                    add(tile, band, lhs, rhs)
                    for tile, rhs in zip(tiles, b.vectors, strict=True)
                ]
                for band, (tiles, lhs) in enumerate(
                    zip(now.grid, a.vectors, strict=True)
                )
            ]
            now = _Cursor(a.cursor, b.cursor, grid)
        return now

    start = _Cursor(run.left.start, right.start, grid)
    return unrolled(run.steps, unrolls, start, trip, "k").grid


def outer_product(
    ops: sme.Builder,
    tile: ir.Value,
    lhs: ir.Value,
    rhs: ir.Value,
    signedness: matrix.Signedness,
    masks: tuple[ir.Value, ir.Value] | None = None,
) -> ir.Value:
    factor = vector_type(lhs).element
    every = all_lanes(factor)
    if ways(factor) == 1:
        if masks is None:
            return ops.outerproduct(tile, lhs, rhs)
        return ops.outerproduct_masked(tile, lhs, rhs, *masks)
    integer_products = {
        matrix.Signedness.Signed: ops.smopa_4way,
        matrix.Signedness.Unsigned: ops.umopa_4way,
        matrix.Signedness.SignedUnsigned: ops.sumopa_4way,
        matrix.Signedness.UnsignedSigned: ops.usmopa_4way,
    }
    is_integer = isinstance(factor, ir.IntType)
    product = integer_products[signedness] if is_integer else ops.fmopa_2way
    return product(tile, lhs, rhs, *(masks or (every, every)))

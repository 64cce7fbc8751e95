"""The driver that cuts a product into blocks, for every target and every kind of factor."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from llvmlite import ir

from dialectgen.kernels.addressing import Size, View
from dialectgen.kernels.elements import I64
from dialectgen.kernels.problem import Problem


class Range(NamedTuple):
    start: Size
    length: Size

    @property
    def end(self) -> Size:
        return self.start + self.length


class BlockSizes(NamedTuple):
    """The most that a block has of each dimension. None stands for all of it."""

    rows: Size | None
    columns: Size | None
    depth: Size


class Block(NamedTuple):
    rows: Range
    columns: Range
    depth: Range
    continues: ir.Value
    """Whether earlier blocks of K have left sums."""
    is_last: ir.Value
    """Whether the sums are finished after this block."""
    sums: View
    """Where unfinished sums wait, from the block's first row and column on."""


@contextmanager
def each_block(
    problem: Problem, depth: Size, sizes: BlockSizes, scratch: View | None
) -> Iterator[Block]:
    """Loops over a product that has rows and columns. An empty K gives one empty block.

    Columns are outermost, so that a block of B stays in the cache while A passes it.
    `scratch` has room for one block's sums, if they cannot wait in C.
    """
    with (
        each_part(problem.n, sizes.columns, "columns", hoists=False) as columns,
        each_part(problem.m, sizes.rows, "rows", hoists=False) as rows,
        each_part(depth, sizes.depth, "depth", hoists=False) as part,
    ):
        sums = scratch or problem.c.down(rows.start).right(columns.start)
        yield Block(rows, columns, part, part.start > 0, part.end >= depth, sums)


@contextmanager
def each_part(
    total: Size, most: Size | None, name: str, *, hoists: bool = True
) -> Iterator[Range]:
    """There is a first part even if `total` is zero."""
    rw = total.rw
    if most is None:
        yield Range(Size(rw, 0), total)
        return
    with rw.do_while([I64(0)], name) as loop:
        start = Size(rw, loop.carried[0])
        yield Range(start, (total - start).min(most))
        following = start + most
        loop.carry(following.value)
        loop.repeat_if(following < total)
        end_of_trip = rw.block
    if not hoists:
        _forbid_hoisting(end_of_trip.terminator)


def _forbid_hoisting(back_edge: ir.Instruction | None) -> None:
    """Or LLVM would prepare every path before the loop, and spill most of that."""
    assert back_edge is not None
    module = back_edge.module
    hint = module.add_metadata(["llvm.licm.disable"])
    node = ir.MDValue(module, [hint], str(len(module.metadata)))
    node.operands = (node, hint)  # A loop's node starts with itself.
    back_edge.set_metadata("llvm.loop", node)

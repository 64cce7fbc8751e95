"""The left factor as the schedule sees it: it plans the blocks of K, and runs along them."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from llvmlite import ir

from dialectgen.kernels.addressing import Size
from dialectgen.kernels.blocking import Block, Range
from dialectgen.kernels.sme.machine import BANDS, Machine
from dialectgen.kernels.sme.microkernel import Grid, Run
from dialectgen.kernels.sme.sources import Source

Multiply = Callable[[Grid, Run], Grid]
Sweep = Callable[[Size, Grid, Multiply], Grid]
"""Adds a whole block of K to a grid, which starts so many rows into its strip."""
Strips = Callable[[Range], Sweep]
"""Makes a strip of the block's rows ready."""


class Plan(NamedTuple):
    """`depth` and `most_depth` are in any unit that suits the factor."""

    depth: Size
    most_depth: Size
    most_rows: Size | None
    steps: Size
    """The most in one block."""
    room: Size
    """In words."""


class Left(Protocol):
    stages_blocks: bool
    """Whether all of a block's rows are ready at once, so that a strip may be taller."""

    def plan(self, most_steps: Size) -> Plan: ...

    def right_depth(self, block: Block) -> Range:
        """What to stage of the right factor. Runs count their steps from its start."""

    def stage(self, block: Block, buffer: ir.Value) -> Strips: ...


class MatrixLeft:
    """A matrix, which is staged one strip at a time."""

    stages_blocks = False

    def __init__(self, machine: Machine, source: Source, k: Size) -> None:
        self._machine, self._source, self._k = machine, source, k

    def plan(self, most_steps: Size) -> Plan:
        machine = self._machine
        steps = self._k.ceil_div(machine.ways).min(most_steps)
        room = self._source.room(machine.side * BANDS, steps)
        return Plan(self._k, most_steps * machine.ways, None, steps, room)

    def right_depth(self, block: Block) -> Range:
        return block.depth

    def stage(self, block: Block, buffer: ir.Value) -> Strips:
        steps, zero = (
            block.depth.length.ceil_div(self._machine.ways),
            self._machine.size(0),
        )

        def strip(rows: Range) -> Sweep:
            operand = self._source.stage(rows, block.depth, buffer)
            return lambda row, grid, multiply: multiply(
                grid, Run(operand(row, len(grid), zero), zero, steps)
            )

        return strip

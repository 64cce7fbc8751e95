"""Where a factor's vectors come from. Each source serves as the left factor or the right.

A *line* is a row of A or a column of B. A source *stages* some lines for a block of K, which
may pack them into a buffer on the stack, and then gives an operand for any tiles of them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial

from llvmlite import ir

from dialectgen.kernels.addressing import ALL, Size, View
from dialectgen.kernels.blocking import Range, each_part
from dialectgen.kernels.elements import I1, I8, I32, group_type
from dialectgen.kernels.loops import Vectors
from dialectgen.kernels.problem import Dense, Problem
from dialectgen.kernels.sme.interleave import interleave_rows
from dialectgen.kernels.sme.machine import GROUP, Machine, weight_layout
from dialectgen.kernels.sme.operands import BandOperand, Operand, RowOperand
from dialectgen.kernels.sme.packing import BandPacker
from dialectgen.kernels.sme.rows import RowOffsets, RowReader, members
from dialectgen.kernels.weights import Layout

Staged = Callable[[Size, int, Size], Operand]
"""Takes a line, a number of tiles and a step. Lines and steps count from the first staged."""

_OFFSETS = 8
_CONSTANT_OFFSETS = 16  # They hold no register.
_NIBBLE_VALUES = [*range(8), *range(-8, 0)]


class Source(ABC):
    is_buffered = False

    def __init__(self, machine: Machine) -> None:
        self.machine = machine

    def room(self, lines: Size, steps: Size) -> Size:
        """The words of stack that staging takes."""
        return self.machine.size(0)

    def has_no_gaps(self, tiles: int) -> ir.Value:
        """Whether the steps of so few tiles are worth a `GroupedOperand`, and suit one."""
        return I1(0)

    @abstractmethod
    def stage(self, lines: Range, depth: Range, buffer: ir.Value) -> Staged: ...

    def _reader(self, vectors: int, count: Size) -> RowReader:
        return RowReader(self.machine.factor, vectors, count, sme2=self.machine.sme2)


def dense_source(machine: Machine, factor: Dense, offsets: int = _OFFSETS) -> Source:
    """`offsets` is how many registers a walk down rows may take for their offsets."""
    if factor.k_along_rows:
        return Transposed(machine, factor.view)
    if machine.ways == 1:
        return InPlace(machine, factor.view, offsets)
    return Interleaved(machine, factor.view)


def right_source(machine: Machine, problem: Problem, offsets: int = _OFFSETS) -> Source:
    right = problem.right
    if isinstance(right, Dense):
        return dense_source(machine, right, offsets)
    layout = weight_layout(
        machine.factor, problem.n, problem.k, right.format, sme2=machine.sme2
    )
    return Prepacked(machine, right.pointer, layout, offsets)


class InPlace(Source):
    """Each row of the matrix is a step already."""

    def __init__(self, machine: Machine, view: View, offsets: int) -> None:
        super().__init__(machine)
        self._view, self._offsets = view, offsets

    def stage(self, lines: Range, depth: Range, buffer: ir.Value) -> Staged:
        corner = self._view.down(depth.start).right(lines.start)
        rows = RowOffsets(corner.stride, self._offsets)

        def operand(line: Size, tiles: int, step: Size) -> Operand:
            reader = self._reader(tiles, lines.length - line)
            return RowOperand(corner.down(step).right(line).pointer, rows, reader)

        return operand


class Interleaved(Source):
    """The rows of a step are zipped together, and padded to whole tiles."""

    is_buffered = True

    def __init__(self, machine: Machine, view: View) -> None:
        super().__init__(machine)
        self._view = view

    def room(self, lines: Size, steps: Size) -> Size:
        return lines.round_up(self.machine.length) * steps

    def stage(self, lines: Range, depth: Range, buffer: ir.Value) -> Staged:
        machine, corner = self.machine, self._view.down(depth.start).right(lines.start)
        stride = lines.length.round_up(machine.length) * machine.ways
        packed, rows = View(buffer, machine.factor, stride), RowOffsets(stride)
        interleave_rows(corner, depth.length, lines.length, packed)

        def operand(line: Size, tiles: int, step: Size) -> Operand:
            first = packed.down(step).right(line * machine.ways)
            return RowOperand(
                first.pointer, rows, self._reader(tiles, machine.size(ALL))
            )

        return operand


class Transposed(Source):
    """K runs along the matrix's rows, so each band of them passes through ZA."""

    is_buffered = True

    def __init__(self, machine: Machine, view: View) -> None:
        super().__init__(machine)
        self._view = view

    def room(self, lines: Size, steps: Size) -> Size:
        return lines.round_up(self.machine.side) * steps.round_up(self.machine.side)

    def stage(self, lines: Range, depth: Range, buffer: ir.Value) -> Staged:
        machine, corner = self.machine, self._view.down(lines.start).right(depth.start)
        per_line = depth.length.round_up(machine.length)
        bands = View(buffer, machine.factor, per_line * machine.side)
        packer = BandPacker(machine)
        with each_part(lines.length, machine.side, "band") as band:
            target = bands.right(band.start * per_line).pointer
            packer.emit(corner.down(band.start), band.length, depth.length, target)

        def operand(line: Size, tiles: int, step: Size) -> Operand:
            first = bands.right(line * per_line + step * machine.length)
            return BandOperand(machine, first, tiles)

        return operand


class Prepacked(Source):
    """Weights that were packed beforehand. No block of tiles crosses a panel."""

    def __init__(
        self, machine: Machine, packed: ir.Value, layout: Layout, offsets: int
    ) -> None:
        super().__init__(machine)
        self.packed, self.layout, self._offsets = packed, layout, offsets

    def stage(self, lines: Range, depth: Range, buffer: ir.Value) -> Staged:
        machine, layout = self.machine, self.layout
        if machine.sme2:
            rows = RowOffsets(layout.elements(layout.width), self._offsets)
        else:
            vectors = GROUP // 2 if layout.has_nibbles else GROUP
            rows = RowOffsets(
                machine.length * vectors,
                _CONSTANT_OFFSETS,
                machine.hidden_length * vectors,
            )
        if layout.has_nibbles and machine.sme2:
            machine.sme.table_load(self._nibble_table())

        def operand(line: Size, tiles: int, step: Size) -> Operand:
            panel = layout.rows(self.packed, lines.start + line)
            first = panel.down(depth.start // machine.ways + step).pointer
            # A group may be wider than the only panel, and its mask costs nothing.
            count = (
                rows.stride if machine.sme2 and tiles == GROUP else machine.size(ALL)
            )
            if not layout.has_nibbles:
                return RowOperand(first, rows, self._reader(tiles, count))
            reader = self._reader(-(-tiles // 2), count)
            return RowOperand(first, rows, reader, partial(self._unpack, tiles))

        return operand

    def has_no_gaps(self, tiles: int) -> ir.Value:
        if not self.machine.sme2 or self.layout.has_nibbles or tiles == GROUP:
            return I1(0)
        return self.layout.width.equals(self.machine.side * tiles)

    def _unpack(self, tiles: int, vectors: Vectors) -> Vectors:
        """Each vector holds the nibbles of two tiles."""
        rw, ops, unpacked = self.machine.rw, self.machine.sme, []
        for each in vectors:
            if self.machine.sme2:
                unpacked += members(rw, ops.table_look_up(group_type(I8, 2), each))
            else:
                shift = self.layout.shift
                unpacked.append(rw.shl(each, ir.Constant(each.type, shift)))
                unpacked.append(rw.and_(each, ir.Constant(each.type, -(1 << shift))))
        return unpacked[:tiles]

    def _nibble_table(self) -> ir.Value:
        module, type_ = self.machine.rw.module, ir.ArrayType(I32, len(_NIBBLE_VALUES))
        table = ir.GlobalVariable(module, type_, module.get_unique_name("sme.nibbles"))
        table.linkage, table.global_constant = "private", True
        table.initializer = ir.Constant(type_, [I32(each) for each in _NIBBLE_VALUES])
        return table

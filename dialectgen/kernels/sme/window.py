"""A convolution's windows as a left factor, without a copy of each window.

A block of pixels is transposed into planes. A *tap* is one place in the window; it is a run
of steps, one for each channel, whose vectors are slices of the planes. Lanes whose tap falls
outside the image are masked off.

With strides of 1 and an output as wide as the image, a tap's pixels are the block's own,
*shifted*. Then all taps share one transposition. Otherwise pixels are *gathered* into
copies, and taps that are a stride apart share one, shifted by an output or a row of them.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics
from dialectgen.kernels.addressing import ALL, Size, View, both
from dialectgen.kernels.blocking import Block, Range
from dialectgen.kernels.elements import I64, bits, row_type
from dialectgen.kernels.loops import Vectors, counting, do_while, either, when
from dialectgen.kernels.problem import Slide, Window
from dialectgen.kernels.sme.left import Multiply, Plan, Strips
from dialectgen.kernels.sme.machine import GROUP, Machine
from dialectgen.kernels.sme.microkernel import Grid, Run
from dialectgen.kernels.sme.operands import RowOperand
from dialectgen.kernels.sme.planes import transpose_dense, transpose_run
from dialectgen.kernels.sme.rows import RowOffsets, RowReader
from dialectgen.kernels.sme.slices import slices_per_trip

_BUFFER_BYTES = 176 * 1024
_FEWEST_CHANNELS = 32  # In a block, unless the image has fewer.
_TABLE_ENTRIES = 128
_TABLES_BYTES = 2 * _TABLE_ENTRIES * 8
_MOST_TAPS = _TABLE_ENTRIES - 1  # In a block, along each axis.
_SHIFTED_PIXELS = 512  # The fewest in a block, unless the taps reach far.
# The fewest of one copy in a plane, which is two bands at the longest vectors.
_GATHERED_BYTES = 512


class _Axis(NamedTuple):
    """The most taps that a block has along one axis, and where they start in a plane."""

    taps: Size
    period: Size
    """Taps that are so far apart share a copy."""
    shift: Size
    """From one of those to the next."""
    copy_step: Size

    def offset(self, tap: Size) -> Size:
        return tap % self.period * self.copy_step + tap // self.period * self.shift


class _Shape(NamedTuple):
    """The most that a block has. Its taps `reach` further into a plane than its pixels."""

    pixels: Size
    reach: Size
    y: _Axis
    x: _Axis


class _Part(NamedTuple):
    """One block of K."""

    y: Range
    x: Range
    channels: Range


class _Tap(NamedTuple):
    """Where a tap's steps start in the weights, and its lanes' coordinates."""

    step: Size
    places: Vectors
    grid: Grid


class WindowLeft:
    stages_blocks = True

    def __init__(self, machine: Machine, window: Window) -> None:
        self.machine, self.rw, self.window = machine, machine.rw, window
        y, x, rw = window.y, window.x, machine.rw
        unstrided = both(rw, y.stride.equals(1), x.stride.equals(1))
        self.shifts = both(rw, unstrided, x.outputs.equals(x.size))
        self.strip = machine.side * GROUP
        words = machine.size(_BUFFER_BYTES // machine.word_bytes)
        # The packer writes several planes at a time, and whole vectors into each.
        group = slices_per_trip(machine.sum)
        planes = window.channels.max(1).round_up(group)
        longest = words // planes.min(_FEWEST_CHANNELS) - self.strip
        roomy = (words // planes - self.strip).max(0)
        self.shape = either(
            rw,
            self.shifts,
            partial(self._shifted, longest, roomy),
            partial(self._gathered, longest, roomy),
        )
        self.pitch = self.shape.pixels + self.shape.reach + self.strip
        fitting = (words // self.pitch).round_down(_FEWEST_CHANNELS)
        self.channels = planes.only_if(planes * self.pitch <= words, fitting)
        self.counts = [
            total.ceil_div(most).max(1) for total, most in self._dimensions()
        ]

    def _shifted(self, longest: Size, roomy: Size) -> _Shape:
        """A plane may be `longest`. Up to `roomy`, there is room for all channels."""
        y, x, one = self.window.y, self.window.x, self.machine.size(1)
        taps_y, taps_x = (each.taps.max(1).min(_MOST_TAPS) for each in (y, x))
        taps_y = taps_y.only_if((taps_y - 1) * x.size + taps_x - 1 <= longest // 2, 1)
        reach = (taps_y - 1) * x.size + taps_x - 1
        wanted = (reach * 4).max(_SHIFTED_PIXELS)
        wanted = wanted.max((roomy - reach).round_down(self.strip))
        wanted = wanted.min(y.outputs * x.outputs)
        fitting = (longest - reach).round_down(self.strip)
        return _Shape(
            wanted.round_up(self.strip).min(fitting),
            reach,
            _Axis(taps_y, one, x.size, one),
            _Axis(taps_x, one, one, one),
        )

    def _gathered(self, longest: Size, roomy: Size) -> _Shape:
        y, x, machine = self.window.y, self.window.x, self.machine
        fewest = machine.size(_GATHERED_BYTES // machine.word_bytes)
        taps = (longest // fewest).min(_MOST_TAPS)
        taps_x = x.taps.max(1).min(taps)
        taps_y = y.taps.max(1).min(taps // taps_x)
        # A copy's rows are as long as the output's, and must not overlap.
        has_room = x.size.ceil_div(x.stride) <= x.outputs
        down, across = (
            y.stride.min(taps_y),
            x.stride.min(taps_x).only_if(has_room, taps_x),
        )
        halo = (taps_y - 1) // down * x.outputs + (taps_x - 1) // across
        shares = down * across * (fewest + halo) <= taps_y * taps_x * fewest
        down, across = down.only_if(shares, taps_y), across.only_if(shares, taps_x)
        halo, copies = halo.only_if(shares, 0), down * across
        wanted = (y.outputs * x.outputs).round_up(self.strip)
        pixels = (roomy // copies - halo).round_down(self.strip).min(wanted).max(fewest)
        copy = pixels + halo
        return _Shape(
            pixels,
            copies * copy - pixels,
            _Axis(taps_y, down, x.outputs, across * copy),
            _Axis(taps_x, across, machine.size(1), copy),
        )

    def _dimensions(self) -> list[tuple[Size, Size]]:
        window, shape = self.window, self.shape
        return [
            (window.y.taps, shape.y.taps),
            (window.x.taps, shape.x.taps),
            (window.channels, self.channels),
        ]

    def plan(self, most_steps: Size) -> Plan:
        """The depth counts blocks of K."""
        shape, (down, across, deep) = self.shape, self.counts
        steps = shape.y.taps * shape.x.taps * self.channels
        room = self.channels * self.pitch + _TABLES_BYTES // self.machine.word_bytes
        return Plan(
            down * across * deep, self.machine.size(1), shape.pixels, steps, room
        )

    def right_depth(self, block: Block) -> Range:
        return Range(self.machine.size(0), self.machine.size(0))

    def stage(self, block: Block, buffer: ir.Value) -> Strips:
        machine, part = self.machine, self._part(block.depth.start)
        tables = View(buffer, I64, machine.size(_TABLE_ENTRIES))
        planes = View(tables.down(2).pointer, machine.sum, self.pitch)
        _write_offsets(tables, self.shape.y, part.y.length)
        _write_offsets(tables.down(1), self.shape.x, part.x.length)

        def shift() -> Vectors:
            self._copy_shifted(block.rows, part, planes)
            return []

        def gather() -> Vectors:
            self._copy_gathered(block.rows, part, planes)
            return []

        either(self.rw, self.shifts, shift, gather)
        offsets = RowOffsets(self.pitch)

        def strip(rows: Range) -> partial[Grid]:
            first = planes.right(rows.start - block.rows.start)
            return partial(self._sweep, part, tables, first, offsets, rows.start)

        return strip

    def _part(self, number: Size) -> _Part:
        _, across, deep = self.counts
        indices = number // deep // across, number // deep % across, number % deep
        ranges = []
        for index, (total, most) in zip(indices, self._dimensions(), strict=True):
            start = index * most
            ranges.append(Range(start, (total - start).min(most)))
        return _Part(*ranges)

    def _copy_shifted(self, rows: Range, part: _Part, planes: View) -> None:
        y, x = self.window.y, self.window.x
        first = (
            rows.start + (part.y.start - y.padding) * x.size + part.x.start - x.padding
        )
        low, high = (
            first.max(0),
            (first + rows.length + self.shape.reach).min(y.size * x.size),
        )
        source = self.window.pixels.down(low).right(part.channels.start)
        target = planes.right(low - first)
        transpose_dense(self.machine, source, high - low, part.channels.length, target)

    def _copy_gathered(self, rows: Range, part: _Part, planes: View) -> None:
        """Runs are written in order, since each may spill a vector's length into the next."""
        y, x, pixels = self.window.y, self.window.x, self.window.pixels
        shape, zero = self.shape, self.machine.size(0)
        with (
            counting(zero, part.y.length.min(shape.y.period), "copy.y") as copy_y,
            counting(zero, part.x.length.min(shape.x.period), "copy.x") as copy_x,
        ):
            tap_y, tap_x = part.y.start + copy_y, part.x.start + copy_x
            along = copy_y * shape.y.copy_step + copy_x * shape.x.copy_step
            # So many further taps share this copy.
            below = (part.y.length - 1 - copy_y) // shape.y.period
            beside = (part.x.length - 1 - copy_x) // shape.x.period
            length = rows.length + below * x.outputs + beside
            top, bottom = _inside(y, tap_y, below)
            left, right = _inside(x, tap_x, beside)
            first_row = (rows.start - beside).max(0) // x.outputs
            end_row = (rows.start + length).ceil_div(x.outputs)
            with counting(first_row.max(top), end_row.min(bottom), "run") as row:
                before = rows.start - row * x.outputs
                low, high = left.max(before), right.min(before + length)
                pixel = _place(y, row, tap_y) * x.size + _place(x, low, tap_x)
                first = pixels.down(pixel).right(part.channels.start)
                source = View(first.pointer, first.element, first.stride * x.stride)
                target = planes.right(along + low - before)
                channels = part.channels.length
                transpose_run(self.machine, source, high - low, channels, target)

    def _sweep(
        self,
        part: _Part,
        tables: View,
        planes: View,
        offsets: RowOffsets,
        strip_start: Size,
        row: Size,
        grid: Grid,
        multiply: Multiply,
    ) -> Grid:
        machine, rw, window = self.machine, self.rw, self.window
        reader = RowReader(machine.sum, len(grid), machine.size(ALL), sme2=machine.sme2)
        ys, xs = self._corners(strip_start + row, len(grid), part)
        height, width = self._splat(window.y.size), self._splat(window.x.size)

        def following(tap: _Tap, steps: Size, grid: Grid) -> _Tap:
            places = [rw.add(each, ir.Constant(each.type, 1)) for each in tap.places]
            return _Tap(tap.step + steps, places, grid)

        def one_tap(first: View, tap: _Tap) -> _Tap:
            masks = [rw.icmp_unsigned("<", each, width) for each in tap.places]
            operand = RowOperand(first.pointer, offsets, reader)
            sums = multiply(
                tap.grid, Run(operand, tap.step, part.channels.length, masks)
            )
            return following(tap, window.channels, sums)

        def one_row(first: View, tap: _Tap) -> _Tap:
            # A lane that is above or below the image counts as being right of it.
            columns = [
                rw.select(rw.icmp_unsigned("<", y, height), x, width)
                for y, x in zip(tap.places, xs, strict=True)
            ]
            start = tap._replace(places=columns)
            sums = _each_tap(tables.down(1), first, start, one_tap).grid
            return following(tap, window.x.taps * window.channels, sums)

        taps_before = part.y.start * window.x.taps + part.x.start
        step = taps_before * window.channels + part.channels.start
        taps = partial(_each_tap, tables, planes.right(row), body=one_row)
        has_taps = part.y.length.min(part.x.length) > 0
        return when(rw, has_taps, _Tap(step, ys, grid), taps).grid

    def _corners(self, first: Size, bands: int, part: _Part) -> tuple[Vectors, Vectors]:
        """For each band of pixels, the image's rows and columns under the part's first tap."""
        rw, y, x = self.rw, self.window.y, self.window.x
        outputs, top = self._splat(x.outputs), self._splat(first // x.outputs)
        lanes = llvm_intrinsics.Builder(rw).stepvector(outputs.type)
        along = rw.add(self._splat(first % x.outputs), lanes)

        def place(slide: Slide, outputs: ir.Value, tap: Size) -> ir.Value:
            start = rw.mul(outputs, self._splat(slide.stride))
            return rw.add(start, self._splat(tap - slide.padding))

        rows, columns = [], []
        for _ in range(bands):
            wraps = rw.udiv(along, outputs)
            rows.append(place(y, rw.add(top, wraps), part.y.start))
            columns.append(
                place(x, rw.sub(along, rw.mul(wraps, outputs)), part.x.start)
            )
            along = rw.add(along, self._splat(self.machine.side))
        return rows, columns

    def _splat(self, size: Size) -> ir.Value:
        lane = ir.IntType(bits(self.machine.sum))
        return self.rw.splat(self.rw.trunc(size.value, lane), row_type(lane))


def _write_offsets(table: View, axis: _Axis, taps: Size) -> None:
    """Lists where each tap starts, and then -1. Reading that costs no more than counting."""
    rw = taps.rw
    with counting(Size(rw, 0), taps, "offsets") as tap:
        rw.store(axis.offset(tap).value, table.right(tap).pointer)
    rw.store(I64(-1), table.right(taps).pointer)


def _each_tap(
    table: View, planes: View, start: _Tap, body: Callable[[View, _Tap], _Tap]
) -> _Tap:
    """There must be one."""
    rw = table.stride.rw

    def at(entry: View, tap: _Tap) -> tuple[View, Size, _Tap]:
        return entry, Size(rw, rw.load(entry.pointer, typ=I64)), tap

    def one(now: tuple[View, Size, _Tap]) -> tuple[View, Size, _Tap]:
        entry, offset, tap = now
        tap = body(planes.right(offset), tap)
        return at(entry.right(Size(rw, 1)), tap)

    return do_while(rw, at(table, start), lambda now: now[1] >= 0, one, "tap")[2]


def _place(slide: Slide, output: Size, tap: Size) -> Size:
    return output * slide.stride + tap - slide.padding


def _inside(slide: Slide, tap: Size, more: Size) -> tuple[Size, Size]:
    """The outputs, from and before, for which a tap lies inside the image.

    There may be `more` than the slide has.
    """
    low, high = (
        (edge + slide.padding - tap).max(0).ceil_div(slide.stride)
        for edge in (Size(tap.rw, 0), slide.size)
    )
    return low, high.min(slide.outputs + more)

"""A convolution's windows as a left factor, without a copy of each window.

A block of pixels is transposed into planes. A *tap* is one place in the window; it is a run
of steps, one for each channel, whose vectors are slices of the planes. Lanes whose tap falls
outside the image are masked off.

With strides of 1 and an output as wide as the image, a tap's pixels are the block's own,
*shifted*. Then all taps share one transposition. Otherwise each tap gathers its own.
"""

from functools import partial
from typing import NamedTuple

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics
from dialectgen.kernels.addressing import ALL, Size, View, both
from dialectgen.kernels.blocking import Block, Range
from dialectgen.kernels.elements import bits, row_type
from dialectgen.kernels.loops import Vectors, counting, either, repeat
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
_MOST_SHIFTS = 128  # Along a row of the window.
_SHIFTED_PIXELS = 512  # The fewest in a block, unless the taps reach far.
# Of one tap in a plane, which is two bands at the longest vectors.
_GATHERED_BYTES = 512


class _Shape(NamedTuple):
    """The most that a block has, and how far apart its taps are in a plane."""

    pixels: Size
    taps_y: Size
    taps_x: Size
    y_step: Size
    x_step: Size

    @property
    def reach(self) -> Size:
        return (self.taps_y - 1) * self.y_step + (self.taps_x - 1) * self.x_step


class _Part(NamedTuple):
    """One block of K."""

    y: Range
    x: Range
    channels: Range


class _Tap(NamedTuple):
    """Where a tap's steps start in the planes and in the weights, and its lanes' coordinates."""

    planes: View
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
        self.shape = either(
            rw,
            self.shifts,
            partial(self._shifted, longest, words // planes - self.strip),
            partial(self._gathered, longest),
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
        taps_x, taps_y = x.taps.max(1).min(_MOST_SHIFTS), y.taps.max(1)
        whole = _Shape(one, taps_y, taps_x, x.size, one)
        shape = whole._replace(taps_y=taps_y.only_if(whole.reach <= longest // 2, 1))
        wanted = (shape.reach * 4).max(_SHIFTED_PIXELS)
        wanted = wanted.max((roomy - shape.reach).round_down(self.strip))
        wanted = wanted.min(y.outputs * x.outputs)
        fitting = (longest - shape.reach).round_down(self.strip)
        return shape._replace(pixels=wanted.round_up(self.strip).min(fitting))

    def _gathered(self, longest: Size) -> _Shape:
        pixels = self.machine.size(_GATHERED_BYTES // self.machine.word_bytes)
        taps = longest // pixels
        taps_x = self.window.x.taps.max(1).min(taps)
        taps_y = self.window.y.taps.max(1).min(taps // taps_x)
        return _Shape(pixels, taps_y, taps_x, taps_x * pixels, pixels)

    def _dimensions(self) -> list[tuple[Size, Size]]:
        window, shape = self.window, self.shape
        return [
            (window.y.taps, shape.taps_y),
            (window.x.taps, shape.taps_x),
            (window.channels, self.channels),
        ]

    def plan(self, most_steps: Size) -> Plan:
        """The depth counts blocks of K."""
        shape, (down, across, deep) = self.shape, self.counts
        steps, room = (
            shape.taps_y * shape.taps_x * self.channels,
            self.channels * self.pitch,
        )
        return Plan(
            down * across * deep, self.machine.size(1), shape.pixels, steps, room
        )

    def right_depth(self, block: Block) -> Range:
        return Range(self.machine.size(0), self.machine.size(0))

    def stage(self, block: Block, buffer: ir.Value) -> Strips:
        part, planes = (
            self._part(block.depth.start),
            View(buffer, self.machine.sum, self.pitch),
        )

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
            return partial(self._sweep, part, first, offsets, rows.start)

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
        y, x, pixels, shape = (
            self.window.y,
            self.window.x,
            self.window.pixels,
            self.shape,
        )
        first_row, end_row = rows.start // x.outputs, rows.end.ceil_div(x.outputs)
        with (
            counting(part.y.start, part.y.end, "tap.y") as tap_y,
            counting(part.x.start, part.x.end, "tap.x") as tap_x,
        ):
            along = (tap_y - part.y.start) * shape.y_step + (
                tap_x - part.x.start
            ) * shape.x_step
            (top, bottom), (left, right) = _inside(y, tap_y), _inside(x, tap_x)
            with counting(first_row.max(top), end_row.min(bottom), "run") as row:
                before = rows.start - row * x.outputs
                low, high = left.max(before), right.min(before + rows.length)
                pixel = _place(y, row, tap_y) * x.size + _place(x, low, tap_x)
                first = pixels.down(pixel).right(part.channels.start)
                source = View(first.pointer, first.element, first.stride * x.stride)
                target = planes.right(along + low - before)
                channels = part.channels.length
                transpose_run(self.machine, source, high - low, channels, target)

    def _sweep(
        self,
        part: _Part,
        planes: View,
        offsets: RowOffsets,
        strip_start: Size,
        row: Size,
        grid: Grid,
        multiply: Multiply,
    ) -> Grid:
        machine, rw, window, shape = self.machine, self.rw, self.window, self.shape
        reader = RowReader(machine.sum, len(grid), machine.size(ALL), sme2=machine.sme2)
        ys, xs = self._corners(strip_start + row, len(grid), part)
        height, width = self._splat(window.y.size), self._splat(window.x.size)

        def following(tap: _Tap, pixels: Size, steps: Size, grid: Grid) -> _Tap:
            places = [rw.add(each, ir.Constant(each.type, 1)) for each in tap.places]
            return _Tap(tap.planes.right(pixels), tap.step + steps, places, grid)

        def one_tap(tap: _Tap) -> _Tap:
            masks = [rw.icmp_unsigned("<", each, width) for each in tap.places]
            operand = RowOperand(tap.planes.pointer, offsets, reader)
            sums = multiply(
                tap.grid, Run(operand, tap.step, part.channels.length, masks)
            )
            return following(tap, shape.x_step, window.channels, sums)

        def one_row(tap: _Tap) -> _Tap:
            # A lane that is above or below the image counts as being right of it.
            columns = [
                rw.select(rw.icmp_unsigned("<", y, height), x, width)
                for y, x in zip(tap.places, xs, strict=True)
            ]
            sums = repeat(
                part.x.length, tap._replace(places=columns), one_tap, "tap.x"
            ).grid
            return following(tap, shape.y_step, window.x.taps * window.channels, sums)

        taps_before = part.y.start * window.x.taps + part.x.start
        step = taps_before * window.channels + part.channels.start
        start = _Tap(planes.right(row), step, ys, grid)
        return repeat(part.y.length, start, one_row, "tap.y").grid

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


def _place(slide: Slide, output: Size, tap: Size) -> Size:
    return output * slide.stride + tap - slide.padding


def _inside(slide: Slide, tap: Size) -> tuple[Size, Size]:
    """The outputs, from and before, for which a tap lies inside the image."""
    low, high = (
        (edge + slide.padding - tap).max(0).ceil_div(slide.stride)
        for edge in (Size(tap.rw, 0), slide.size)
    )
    return low, high.min(slide.outputs)

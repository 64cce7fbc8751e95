"""The schedule of a matmul: loops over blocks, packing, and outer products.

From the outside in:

1. Blocks of K, so that the packed data fits a bounded buffer on the stack.
2. Only for narrow factors: blocks of N. The rows of B that one outer product takes are
   interleaved into the buffer. Full-width B is read in place.
3. Strips of two bands of rows, each one tile high. A's bands are packed.
4. Blocks of tiles along the strip, as wide as the tiles allow. At the right edge the
   blocks narrow, and the last strip may have one band, so no tile is ever empty.
5. Steps along K, each one outer product into every tile of the block.
"""

from dataclasses import dataclass
from functools import partial

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics, matrix
from dialectgen.ir import Poison
from dialectgen.kernels.addressing import ALL, Size, View, advance, vscale
from dialectgen.kernels.elements import (
    GRANULE_BYTES,
    I64,
    bits,
    block_type,
    lanes,
    sum_type,
    ways,
)
from dialectgen.kernels.loops import State, loop_while
from dialectgen.passes.matrix.interleave import interleave_rows
from dialectgen.passes.matrix.products import DepthLoop
from dialectgen.rewrite import Rewriter

# With the 64 KiB in which a function may have to save ZA, this stays under 384 KiB.
_BUFFER_BYTES = 312 * 1024
_PANEL_BYTES = 256 * 1024  # The most for packed A, when B is read in place.
_NARROW_PANEL_BYTES = 64 * 1024  # The same, when the rest of the buffer holds B.
_CACHE_LINE = 64
_NARROW_STEPS = 256  # Deeper blocks would leave B too few columns to pay for packing A.

_BANDS = 2
_WIDEST_BLOCK = 4
_MAIN_UNROLLS = (16, 4, 1)
_EDGE_UNROLLS = (8, 1)


@dataclass(frozen=True)
class _Depth:
    """What is fixed for one block of K."""

    columns: Size  # Of A.
    steps: Size
    band_size: Size  # In elements, of one packed band.
    panel: ir.Value  # The packed bands.
    continues: ir.Value  # Whether C holds sums from earlier blocks.


@dataclass(frozen=True)
class _Strip:
    """One or two packed bands of A, and how many rows of C each has."""

    depth: _Depth
    products: DepthLoop
    band_rows: list[Size]


@dataclass(frozen=True)
class _Block:
    """The tiles of a strip that are summed together."""

    strip: _Strip
    wide: int  # In tiles.
    columns: Size  # From here to the right edge.
    b: View
    c: View


class MatmulSchedule:
    """Emits the loops for one op where the rewriter stands."""

    def __init__(
        self, op: matrix.MatmulOp, rw: Rewriter, *, multi_vector: bool
    ) -> None:
        self.op, self.rw = op, rw
        self.matrix = matrix.Builder(rw)
        self.multi_vector = multi_vector
        self.factor, self.sum = op.factor, sum_type(op.factor)
        self.ways = ways(op.factor)
        self.vscale = vscale(rw)
        self.side = self.vscale * lanes(self.sum)
        self.length = self.vscale * lanes(self.factor)  # Of a vector of factors.

    def emit(self) -> None:
        op, rw = self.op, self.rw
        n, k = Size(rw, op.n), Size(rw, op.k).max(0)
        a = View(op.a, self.factor, Size(rw, op.a_stride))
        b = View(op.b, self.factor, Size(rw, op.b_stride))
        c = View(op.c, self.sum, Size(rw, op.c_stride))
        deepest = self._most_steps() * self.ways
        # The body runs even for an empty K, which must still zero C.
        with (
            rw.if_(Size(rw, op.m).min(n) > 0),
            rw.do_while(carried=[I64(0)], name="depth") as loop,
        ):
            start = Size(rw, loop.carried[0])
            intrinsics = llvm_intrinsics.Builder(rw)
            mark = intrinsics.stacksave(ir.PointerType())
            depth = self._depth((k - start).min(deepest), continues=start > 0)
            multiply = self._strips if self.ways == 1 else self._interleaved_blocks
            multiply(depth, a.right(start), b.down(start), c, n)
            intrinsics.stackrestore(mark)
            following = start + deepest
            loop.carry(following.value)
            loop.repeat_if(following < k)

    def _most_steps(self) -> Size:
        """The steps in a block of K, which is a whole number of tiles."""
        panel = _PANEL_BYTES if self.ways == 1 else _NARROW_PANEL_BYTES
        steps = Size(self.rw, panel // (_BANDS * GRANULE_BYTES)) // self.vscale
        return steps if self.ways == 1 else steps.min(_NARROW_STEPS)

    def _depth(self, columns: Size, continues: ir.Value) -> _Depth:
        steps = (columns + (self.ways - 1)) // self.ways
        band_size = steps.round_up(self.side) * self.length
        panel = self._allocate(band_size * _BANDS, "packed.a")
        return _Depth(columns, steps, band_size, panel, continues)

    def _allocate(self, count: Size, name: str) -> ir.Value:
        """Stack space for `count` factors, so that a small matmul needs little."""
        space = self.rw.alloca(self.factor, count.value, name)
        space.type, space.align = ir.PointerType(), _CACHE_LINE
        return space

    def _interleaved_blocks(
        self, depth: _Depth, a: View, b: View, c: View, n: Size
    ) -> None:
        rw = self.rw
        room = (
            Size(rw, _BUFFER_BYTES * 8 // bits(self.factor)) - depth.band_size * _BANDS
        )
        widest = (room // (depth.steps.max(1) * self.ways)).round_down(self.length)
        stride = n.min(widest).round_up(self.length) * self.ways
        packed = View(
            self._allocate(stride * depth.steps, "packed.b"), self.factor, stride
        )
        with rw.for_range(0, n.value, widest.value, name="block") as loop:
            first = Size(rw, loop.index)
            columns = (n - first).min(widest)
            interleave_rows(b.right(first), depth.columns, columns, packed)
            self._strips(depth, a, packed, c.right(first), columns)

    def _strips(self, depth: _Depth, a: View, b: View, c: View, n: Size) -> None:
        rw, m = self.rw, Size(self.rw, self.op.m)
        height = self.side * _BANDS
        bands = View(depth.panel, self.factor, depth.band_size)
        products = DepthLoop(
            bands, b.stride, self.op.signedness, multi_vector=self.multi_vector
        )
        strip = partial(_Strip, depth, products)
        with rw.do_while(carried=[m.value, a.pointer, c.pointer], name="strip") as loop:
            rows = Size(rw, loop.carried[0])
            a, c = a.at(loop.carried[1]), c.at(loop.carried[2])
            self._pack(depth, a, rows.min(height))
            with rw.if_(rows > self.side) as branch:
                self._strip(strip([Size(rw, ALL), rows - self.side]), b, c, n)
                branch.otherwise()
                self._strip(strip([rows]), b, c, n)
            left = rows - height
            loop.carry(left.value, a.down(height).pointer, c.down(height).pointer)
            loop.repeat_if(left > 0)

    def _pack(self, depth: _Depth, a: View, rows: Size) -> None:
        rw = self.rw
        with rw.do_while(
            carried=[rows.value, a.pointer, depth.panel], name="band"
        ) as loop:
            count, source, band = loop.carried
            self.matrix.pack(
                self.factor, source, a.stride.value, count, depth.columns.value, band
            )
            left = Size(rw, count) - self.side
            below = a.at(source).down(self.side).pointer
            loop.carry(left.value, below, advance(band, self.factor, depth.band_size))
            loop.repeat_if(left > 0)

    def _strip(self, strip: _Strip, b: View, c: View, n: Size) -> None:
        rw, high = self.rw, len(strip.band_rows)
        tiles = bits(self.sum) // 8
        widest = min(_WIDEST_BLOCK, tiles // high)

        def fills(wide: int, state: State) -> ir.Value:
            return Size(rw, state[0]) > self.side * (wide - 1)

        def block(wide: int, state: State) -> State:
            columns, here_b, here_c = Size(rw, state[0]), b.at(state[1]), c.at(state[2])
            is_main = wide == widest and high == _BANDS
            unrolls = _MAIN_UNROLLS if is_main else _EDGE_UNROLLS
            self._block(_Block(strip, wide, columns, here_b, here_c), unrolls)
            width = self.side * wide
            return [
                (columns - width).value,
                here_b.right(self.length * wide).pointer,
                here_c.right(width).pointer,
            ]

        state: State = [n.value, b.pointer, c.pointer]
        state = loop_while(
            rw, state, partial(fills, widest), partial(block, widest), "tiles"
        )
        for wide in (width for width in (2, 1) if width < widest):
            with rw.if_(fills(wide, state), carried=state) as edge:
                edge.carry(*block(wide, state))
            state = edge.results

    def _block(self, block: _Block, unrolls: tuple[int, ...]) -> None:
        strip, high = block.strip, len(block.strip.band_rows)
        bands = [block.c.down(self.side * band) for band in range(high)]
        sums = self._starting_sums(block, bands)
        # Interleaved B is padded to whole tiles, and needs no mask.
        columns = block.columns if self.ways == 1 else Size(self.rw, ALL)
        sums = strip.products.emit(
            sums, block.b.pointer, columns, strip.depth.steps, unrolls
        )
        for total, c, rows in zip(sums, bands, strip.band_rows, strict=True):
            self.matrix.write(
                total, c.pointer, c.stride.value, rows.value, block.columns.value
            )

    def _starting_sums(self, block: _Block, bands: list[View]) -> State:
        kind, columns = block_type(self.sum, wide=block.wide), block.columns.value

        def read() -> State:
            return [
                self.matrix.read(
                    kind,
                    c.pointer,
                    c.stride.value,
                    rows.value,
                    columns,
                    Poison(self.sum),
                )
                for c, rows in zip(bands, block.strip.band_rows, strict=True)
            ]

        if self.op.accumulate:
            return read()
        with self.rw.if_(block.strip.depth.continues) as branch:
            branch.carry(*read())
            branch.otherwise()
            zero = ir.Constant(self.sum, None)
            branch.carry(*(self.matrix.splat(kind, zero) for _ in bands))
        return branch.results

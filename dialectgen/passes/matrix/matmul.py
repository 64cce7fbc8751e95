"""The schedule of a matmul: loops over blocks, packing, and outer products.

From the outside in:

1. Blocks of K, so that the packed data fits a stack buffer of fixed size.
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
from dialectgen.passes.matrix.addressing import ALL, I64, Size, View, advance, vscale
from dialectgen.passes.matrix.elements import (
    UNIT_BITS,
    bits,
    block_type,
    lanes,
    row_type,
    sum_type,
    ways,
)
from dialectgen.passes.matrix.interleave import interleave_rows
from dialectgen.passes.matrix.loops import State, loop_while, repeat, trip_counts
from dialectgen.rewrite import Rewriter

BUFFER_BYTES = 352 * 1024
_PANEL_BYTES = 256 * 1024  # Packed A, when B is read in place.
_NARROW_PANEL_BYTES = 64 * 1024  # Packed A, when the rest of the buffer holds B.
_NARROW_STEPS = 256  # Deeper blocks would leave B too few columns to pay for packing A.

_BANDS = 2
_WIDEST_BLOCK = 4
_GROUP = 4  # The most vectors that one instruction loads.
_MAIN_UNROLLS = (16, 4, 1)
_EDGE_UNROLLS = (8, 1)
_ROWS_PER_POINTER = (
    8  # Each row of B past a pointer's first holds a register for its offset.
)


@dataclass(frozen=True)
class _Depth:
    """What is fixed for one block of K."""

    columns: Size  # Of A.
    steps: Size
    band_size: Size  # In elements, of one packed band.
    continues: ir.Value  # Whether C holds sums from earlier blocks.


@dataclass(frozen=True)
class _Block:
    """The tiles of C that are summed together."""

    depth: _Depth
    band_rows: list[Size]
    wide: int  # In tiles.
    columns: Size  # From here to the right edge.
    b: View
    c: View


class MatmulSchedule:
    """Emits the loops for one op where the rewriter stands."""

    def __init__(
        self, op: matrix.MatmulOp, rw: Rewriter, buffer: ir.Value, *, multi_vector: bool
    ) -> None:
        self.op, self.rw, self.buffer = op, rw, buffer
        self.matrix = matrix.Builder(rw)
        self.group = _GROUP if multi_vector else 1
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
            depth = self._depth((k - start).min(deepest), continues=start > 0)
            multiply = self._strips if self.ways == 1 else self._interleaved_blocks
            multiply(depth, a.right(start), b.down(start), c, n)
            following = start + deepest
            loop.carry(following.value)
            loop.repeat_if(following < k)

    def _most_steps(self) -> Size:
        """The steps in a block of K, which is a whole number of tiles."""
        panel = _PANEL_BYTES if self.ways == 1 else _NARROW_PANEL_BYTES
        steps = Size(self.rw, panel // (_BANDS * UNIT_BITS // 8)) // self.vscale
        return steps if self.ways == 1 else steps.min(_NARROW_STEPS)

    def _depth(self, columns: Size, continues: ir.Value) -> _Depth:
        steps = (columns + (self.ways - 1)) // self.ways
        return _Depth(
            columns, steps, steps.round_up(self.side) * self.length, continues
        )

    def _interleaved_blocks(
        self, depth: _Depth, a: View, b: View, c: View, n: Size
    ) -> None:
        rw = self.rw
        room = Size(rw, (BUFFER_BYTES - _NARROW_PANEL_BYTES) * 8 // bits(self.sum))
        widest = (room // depth.steps.max(1)).round_down(self.length)
        start = advance(self.buffer, ir.IntType(8), Size(rw, _NARROW_PANEL_BYTES))
        packed = View(
            start, self.factor, n.min(widest).round_up(self.length) * self.ways
        )
        with rw.for_range(0, n.value, widest.value, name="block") as loop:
            first = Size(rw, loop.index)
            columns = (n - first).min(widest)
            interleave_rows(b.right(first), depth.columns, columns, packed)
            self._strips(depth, a, packed, c.right(first), columns)

    def _strips(self, depth: _Depth, a: View, b: View, c: View, n: Size) -> None:
        rw, m = self.rw, Size(self.rw, self.op.m)
        height = self.side * _BANDS
        with rw.do_while(carried=[m.value, a.pointer, c.pointer], name="strip") as loop:
            rows = Size(rw, loop.carried[0])
            a, c = a.at(loop.carried[1]), c.at(loop.carried[2])
            self._pack(depth, a, rows.min(height))
            with rw.if_(rows > self.side) as branch:
                self._strip(depth, b, c, [Size(rw, ALL), rows - self.side], n)
                branch.otherwise()
                self._strip(depth, b, c, [rows], n)
            left = rows - height
            loop.carry(left.value, a.down(height).pointer, c.down(height).pointer)
            loop.repeat_if(left > 0)

    def _pack(self, depth: _Depth, a: View, rows: Size) -> None:
        rw = self.rw
        with rw.do_while(
            carried=[rows.value, a.pointer, self.buffer], name="band"
        ) as loop:
            count, source, band = loop.carried
            self.matrix.pack(
                self.factor, source, a.stride.value, count, depth.columns.value, band
            )
            left = Size(rw, count) - self.side
            below = a.at(source).down(self.side).pointer
            loop.carry(left.value, below, advance(band, self.factor, depth.band_size))
            loop.repeat_if(left > 0)

    def _strip(
        self, depth: _Depth, b: View, c: View, band_rows: list[Size], n: Size
    ) -> None:
        rw = self.rw
        tiles = bits(self.sum) // 8
        widest = min(_WIDEST_BLOCK, tiles // len(band_rows))

        def fills(wide: int, state: State) -> ir.Value:
            return Size(rw, state[0]) > self.side * (wide - 1)

        def block(wide: int, state: State) -> State:
            columns, here_b, here_c = Size(rw, state[0]), b.at(state[1]), c.at(state[2])
            is_main = wide == widest and len(band_rows) == _BANDS
            unrolls = _MAIN_UNROLLS if is_main else _EDGE_UNROLLS
            self._block(
                _Block(depth, band_rows, wide, columns, here_b, here_c), unrolls
            )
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
        bands = [block.c.down(self.side * band) for band in range(len(block.band_rows))]
        state: State = [
            self.buffer,
            block.b.pointer,
            *self._starting_sums(block, bands),
        ]
        offsets = [block.b.stride * row for row in range(_ROWS_PER_POINTER + 1)]
        for unroll, trips in trip_counts(block.depth.steps, unrolls):
            state = repeat(
                trips, state, partial(self._steps, block, offsets, unroll), "k"
            )
        for sums, c, rows in zip(state[2:], bands, block.band_rows, strict=True):
            self.matrix.write(
                sums, c.pointer, c.stride.value, rows.value, block.columns.value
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
                for c, rows in zip(bands, block.band_rows, strict=True)
            ]

        if self.op.accumulate:
            return read()
        with self.rw.if_(block.depth.continues) as branch:
            branch.carry(*read())
            branch.otherwise()
            zero = ir.Constant(self.sum, None)
            branch.carry(*(self.matrix.splat(kind, zero) for _ in bands))
        return branch.results

    def _steps(
        self, block: _Block, offsets: list[Size], count: int, state: State
    ) -> State:
        """`count` steps along K. The state is packed A, B, and the sums of each band."""
        a, b, *sums = state
        rhs_type = row_type(self.factor, block.wide)
        # Interleaved B is padded to whole tiles.
        columns = block.columns.value if self.ways == 1 else I64(ALL)
        group = min(self.group, count)
        for step in range(count):
            if step % group == 0:
                factors = self._left_factors(block, a, step, group)
            row = step % _ROWS_PER_POINTER
            address = advance(b, self.factor, offsets[row])
            rhs = self.matrix.read_row(rhs_type, address, columns)
            sums = [
                self.matrix.outer_product(
                    total, lhs[step % group], rhs, self.op.signedness
                )
                for total, lhs in zip(sums, factors, strict=True)
            ]
            if row + 1 == min(_ROWS_PER_POINTER, count):
                b = advance(b, self.factor, offsets[row + 1])
        return [advance(a, self.factor, self.length * count), b, *sums]

    def _left_factors(
        self, block: _Block, a: ir.Value, step: int, count: int
    ) -> list[State]:
        """For each band, the vectors of `count` steps from `step` on."""
        along, vectors = self.length * step, []
        for band in range(len(block.band_rows)):
            across = block.depth.band_size * band
            # Only the last offset folds into a load. A load of one vector takes a number
            # of vectors there, but LLVM gives a load of several only a register.
            first, last = (across, along) if count == 1 else (along, across)
            address = advance(advance(a, self.factor, first), self.factor, last)
            vectors.append(self._read_vectors(address, count))
        return vectors

    def _read_vectors(self, address: ir.Value, count: int) -> State:
        whole = self.matrix.read_row(row_type(self.factor, count), address, I64(ALL))
        if count == 1:
            return [whole]
        extract = partial(
            llvm_intrinsics.Builder(self.rw).vector_extract, row_type(self.factor)
        )
        return [extract(whole, part * lanes(self.factor)) for part in range(count)]

"""The innermost loop of a matmul: loads and outer products, and little else."""

from collections.abc import Sequence
from functools import partial

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics, matrix
from dialectgen.kernels.addressing import ALL, Size, View, advance, tile_side
from dialectgen.kernels.elements import I64, bits, lanes, row_type, tile_grid
from dialectgen.kernels.loops import State, repeat, trip_counts
from dialectgen.passes.matrix.conversion import vector_type

_GROUP = 4  # The most vectors that one instruction loads.
# Each row of B after a pointer's first holds a register for its offset.
_ROWS_PER_POINTER = 8


class DepthLoop:
    """Steps along K. Each row of `bands` is a packed band of A, and B has a row a step.

    Make one for all blocks, outside their loops. LLVM folds an offset into a load only if
    it stays in elements, and turns one that has a single use into bytes.
    """

    def __init__(
        self,
        bands: View,
        b_stride: Size,
        signedness: matrix.Signedness,
        *,
        multi_vector: bool,
    ) -> None:
        self.rw, self.matrix = b_stride.rw, matrix.Builder(b_stride.rw)
        self.bands, self.factor, self.signedness = bands, bands.element, signedness
        self.group = _GROUP if multi_vector else 1
        self.length = tile_side(self.rw, self.factor)
        self.b_stride = b_stride
        self.offsets = [b_stride * row for row in range(_ROWS_PER_POINTER)]

    def emit(
        self,
        sums: State,
        b: ir.Value,
        columns: Size,
        steps: Size,
        unrolls: Sequence[int],
    ) -> State:
        """Adds to `sums`, which has a vector for each band."""
        # A load of one vector can add a number of vectors to its pointer, so each band
        # has its own. LLVM lets a load of several add only a register: the band's offset.
        pointers = len(sums) if self.group == 1 else 1
        a = [self.bands.down(band).pointer for band in range(pointers)]
        state: State = [b, *a, *sums]
        for unroll, trips in trip_counts(steps, unrolls):
            state = repeat(
                trips, state, partial(self._trip, columns, pointers, unroll), "k"
            )
        return state[1 + pointers :]

    def _trip(self, columns: Size, pointers: int, steps: int, state: State) -> State:
        b, a, sums = state[0], state[1 : 1 + pointers], state[1 + pointers :]
        rhs_type = row_type(self.factor, tile_grid(vector_type(sums[0]))[1])
        group, rows = min(self.group, steps), min(_ROWS_PER_POINTER, steps)
        # In bytes, or LLVM would shift it on every trip.
        bump = self.b_stride * (rows * bits(self.factor) // 8)
        for step in range(steps):
            if step % group == 0:
                places = self._places(a, len(sums), step)
                lhs = [self._read_vectors(place, group) for place in places]
            address = advance(b, self.factor, self.offsets[step % rows])
            rhs = self.matrix.read_row(rhs_type, address, columns.value)
            sums = [
                self.matrix.outer_product(
                    total, band[step % group], rhs, self.signedness
                )
                for total, band in zip(sums, lhs, strict=True)
            ]
            if (step + 1) % rows == 0:
                b = advance(b, ir.IntType(8), bump)
        return [b, *self._places(a, pointers, steps), *sums]

    def _places(self, a: State, bands: int, step: int) -> State:
        """Where each band's vector for `step` is."""
        along = self.length * step
        places = [advance(pointer, self.factor, along) for pointer in a]
        first = self.bands.at(places[0])
        return [*places, *(first.down(band).pointer for band in range(len(a), bands))]

    def _read_vectors(self, address: ir.Value, count: int) -> State:
        whole = self.matrix.read_row(row_type(self.factor, count), address, I64(ALL))
        if count == 1:
            return [whole]
        extract, vector = (
            llvm_intrinsics.Builder(self.rw).vector_extract,
            row_type(self.factor),
        )
        return [
            extract(vector, whole, part * lanes(self.factor)) for part in range(count)
        ]

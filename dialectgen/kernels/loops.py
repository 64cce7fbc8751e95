"""Loops that cost as few instructions as a hand-written kernel's."""

from collections.abc import Callable, Sequence
from functools import partial

from llvmlite import ir

from dialectgen.kernels.addressing import ALL, Size, View, advance, tile_side
from dialectgen.kernels.elements import I32, lanes
from dialectgen.rewrite import Rewriter

State = Sequence[ir.Value]

_MOST_SLICES = 4  # In one trip of a loop.


def loop_while(
    rw: Rewriter,
    state: State,
    test: Callable[[State], ir.Value],
    body: Callable[[State], State],
    name: str,
) -> State:
    """Repeats `body` while `test` holds, with the test at the bottom of the loop."""
    with rw.if_(test(state), carried=state) as guard:
        with rw.do_while(carried=state, name=name) as loop:
            following = body(loop.carried)
            loop.carry(*following)
            loop.repeat_if(test(following))
        guard.carry(*loop.results)
    return guard.results


def repeat(
    times: Size, state: State, body: Callable[[State], State], name: str
) -> State:
    """Counts down to zero, which takes one instruction and a branch."""
    rw, zero = times.rw, Size(times.rw, 0).value
    _, *results = loop_while(
        rw,
        [times.value, *state],
        lambda now: rw.icmp_unsigned("!=", now[0], zero),
        lambda now: [(Size(rw, now[0]) - 1).value, *body(now[1:])],
        name,
    )
    return results


def trip_counts(steps: Size, unrolls: Sequence[int]) -> list[tuple[int, Size]]:
    """Shares `steps` among loops unrolled by each of `unrolls`, falling powers of two."""
    left = [steps, *(steps & (unroll - 1) for unroll in unrolls[:-1])]
    return [
        (unroll, rest // unroll) for unroll, rest in zip(unrolls, left, strict=True)
    ]


def slices_per_trip(element: ir.Type) -> int:
    """A number that divides a tile's side at every vector length."""
    return min(lanes(element), _MOST_SLICES)


def slice_indices(rw: Rewriter, first: ir.Value, count: int) -> list[ir.Value]:
    return [first, *(rw.add(first, I32(offset)) for offset in range(1, count))]


# Takes an address, the offsets of some rows from it, their numbers, and tiles.
RowStep = Callable[[ir.Value, Sequence[Size], State, State], State]


class RowLoop:
    """A loop over the rows in memory of a band of tiles, several rows a trip.

    What it needs is computed where the rewriter stands when it is made.
    """

    def __init__(self, memory: View, rows: Size, tile_element: ir.Type) -> None:
        self.element, unroll = memory.element, slices_per_trip(tile_element)
        self.offsets = [memory.stride * row for row in range(unroll + 1)]
        side = tile_side(rows.rw, tile_element)
        if rows.constant == ALL:
            self.loops = trip_counts(side, (unroll,))
        else:
            self.loops = trip_counts(rows.min(side).max(0), (unroll, 1))

    def emit(self, start: ir.Value, tiles: State, step: RowStep) -> State:
        state: State = [I32(0), start, *tiles]
        for unroll, trips in self.loops:
            state = repeat(trips, state, partial(self._trip, step, unroll), "rows")
        return state[2:]

    def _trip(self, step: RowStep, count: int, state: State) -> State:
        index, address, *tiles = state
        *indices, following = slice_indices(self.offsets[0].rw, index, count + 1)
        changed = step(address, self.offsets[:count], indices, tiles)
        return [
            following,
            advance(address, self.element, self.offsets[count]),
            *changed,
        ]

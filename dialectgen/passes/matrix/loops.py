"""Loops that cost as few instructions as a hand-written kernel's."""

from collections.abc import Callable, Sequence

from llvmlite import ir

from dialectgen.passes.matrix.addressing import Size
from dialectgen.rewrite import Rewriter

State = Sequence[ir.Value]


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

"""Loops that cost as few instructions as a hand-written kernel's.

Their state is a value, a `Size` or a `View`, or any nest of lists and named tuples of those.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar, cast

from llvmlite import ir

from dialectgen.kernels.addressing import Size, View
from dialectgen.rewrite import Rewriter

Vectors = Sequence[ir.Value]

_State = TypeVar("_State")


def _values(state: object) -> list[ir.Value]:
    match state:
        case ir.Value():
            return [state]
        case Size():
            return [state.value]
        case View():
            return [state.pointer]
    assert isinstance(state, Sequence)
    return [value for part in state for value in _values(part)]


def _like(state: _State, values: Sequence[ir.Value]) -> _State:
    """A state of the same shape, with other values."""
    remaining = iter(values)

    def rebuild(part: object) -> object:
        match part:
            case ir.Value():
                return next(remaining)
            case Size():
                return Size(part.rw, next(remaining))
            case View():
                return part.at(next(remaining))
        assert isinstance(part, list | tuple)
        make = getattr(part, "_make", type(part))
        return make([rebuild(each) for each in part])

    return cast(_State, rebuild(state))


def when(
    rw: Rewriter, condition: ir.Value, state: _State, body: Callable[[_State], _State]
) -> _State:
    with rw.if_(condition, _values(state)) as branch:
        branch.carry(*_values(body(state)))
    return _like(state, branch.results)


def either(
    rw: Rewriter,
    condition: ir.Value,
    then: Callable[[], _State],
    otherwise: Callable[[], _State],
) -> _State:
    """Emits only one arm if the condition is a constant."""
    if isinstance(condition, ir.Constant):
        return then() if condition.constant else otherwise()
    with rw.if_(condition) as branch:
        state = then()
        branch.carry(*_values(state))
        branch.otherwise()
        branch.carry(*_values(otherwise()))
    return _like(state, branch.results)


def do_while(
    rw: Rewriter,
    state: _State,
    test: Callable[[_State], ir.Value],
    body: Callable[[_State], _State],
    name: str,
) -> _State:
    with rw.do_while(_values(state), name) as loop:
        following = body(_like(state, loop.carried))
        loop.carry(*_values(following))
        loop.repeat_if(test(following))
    return _like(state, loop.results)


def loop_while(
    rw: Rewriter,
    state: _State,
    test: Callable[[_State], ir.Value],
    body: Callable[[_State], _State],
    name: str,
) -> _State:
    """Repeats `body` while `test` holds, with the test at the bottom of the loop."""
    return when(rw, test(state), state, lambda s: do_while(rw, s, test, body, name))


def repeat(
    times: Size, state: _State, body: Callable[[_State], _State], name: str
) -> _State:
    """Counts down to zero, which takes one instruction and a branch."""
    _, result = loop_while(
        times.rw,
        (times, state),
        lambda now: now[0].differs_from(0),
        lambda now: (now[0] - 1, body(now[1])),
        name,
    )
    return result


def unrolled(
    steps: Size,
    unrolls: Sequence[int],
    state: _State,
    trip: Callable[[int, _State], _State],
    name: str,
) -> _State:
    """Takes `steps` in loops whose trips take each of `unrolls`, falling powers of two."""
    for unroll, trips in trip_counts(steps, unrolls):
        state = repeat(trips, state, partial(trip, unroll), name)
    return state


def trip_counts(steps: Size, unrolls: Sequence[int]) -> list[tuple[int, Size]]:
    """Shares `steps` among loops unrolled by each of `unrolls`, falling powers of two."""
    left = [steps, *(steps & (unroll - 1) for unroll in unrolls[:-1])]
    return [
        (unroll, rest // unroll) for unroll, rest in zip(unrolls, left, strict=True)
    ]


@contextmanager
def counting(
    start: Size, stop: Size, name: str, step: Size | int = 1
) -> Iterator[Size]:
    rw = start.rw
    stride = step.value if isinstance(step, Size) else step
    with rw.for_range(start.value, stop.value, stride, name=name) as loop:
        yield Size(rw, loop.index)

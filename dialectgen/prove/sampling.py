"""Running two functions on seeded inputs. That can refute, and never proves."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from llvmlite import ir

from dialectgen.ir.edit.blocks import instructions_in
from dialectgen.prove.guesses import seeded_lane
from dialectgen.prove.refinement import UNDEFINED, Outcome, violates
from dialectgen.prove.semantics.memory import (
    NUMBER,
    POISON,
    InconclusiveError,
    Layout,
    Object,
    UndefinedError,
    address_of,
    number_of,
)
from dialectgen.prove.semantics.runs import Run
from dialectgen.prove.semantics.stepping import APART, Stepper
from dialectgen.prove.semantics.values import (
    NotModelledError,
    Value,
    is_opaque,
    scalars_of,
    shown,
)
from dialectgen.prove.terms.bits import TRUE, truth
from dialectgen.prove.terms.queries import Deadline
from dialectgen.prove.verdicts import Counterexample

_RUNS = 200
_STEPS_IN_ALL = 100_000
_STEPS_IN_A_RUN = 4000
_BUFFER_BYTES = 1024
# What a buffer holds: the words for it, its `struct` code, and its range.
_FILLINGS = (
    ("i32", "i", 9),
    ("float", "f", 9),
    ("i8", "b", 127),
    ("double", "d", 9),
    ("i64", "q", 9),
)


class Sampled(NamedTuple):
    counterexample: Counterexample | None
    agreed: int
    """The runs in which `before` was defined, and both sides ended."""


class _Inputs(NamedTuple):
    arguments: list[Value]
    buffers: list[bytes]
    shown: dict[str, str]
    layout: str
    """For a module that states none. LLVM's passes fill in their target's."""


def parameter_names(function: ir.Function) -> list[str]:
    return [
        f"%{each.name.removeprefix('.') if each.name[1:].isdecimal() else each.name}"
        for each in function.args
    ]


def sample(before: ir.Function, after: ir.Function, deadline: Deadline) -> Sampled:
    agreed, steps = 0, _STEPS_IN_ALL
    layout = before.module.data_layout or after.module.data_layout
    may_alias = _may_alias(before)
    for seed in range(_RUNS):
        if steps < 0 or deadline.has_passed():
            break
        try:
            inputs = _inputs(
                before, layout, Random(seed), min(2 + seed // 4, 20), may_alias
            )
            old = _Side(before, inputs, Run(widens=True, blurs=True), _STEPS_IN_A_RUN)
            steps -= old.steps
            if old.outcome is None or old.outcome.run.undefined.known:
                continue
            new = _Side(after, inputs, Run(), 4 * _STEPS_IN_A_RUN, old.visible)
        except NotModelledError:
            break
        steps -= new.steps
        if new.outcome is not None:
            if difference := next(_differences(old, new), None):
                return Sampled(Counterexample(inputs.shown, *difference), agreed)
            agreed += 1
    return Sampled(None, agreed)


class _Side:
    """One finished run. It has no `outcome` if it was inconclusive."""

    def __init__(
        self,
        function: ir.Function,
        inputs: _Inputs,
        run: Run,
        budget: int,
        shared: Iterable[str] = (),
    ) -> None:
        """`shared` names globals to make visible even if the run leaves them alone."""
        buffers = [Object.holding(each) for each in inputs.buffers]
        stepper = Stepper(
            run, Layout(function.module.data_layout or inputs.layout), buffers, budget
        )
        self.outcome: Outcome | None = None
        try:
            self.outcome = Outcome(run, stepper.call(function, inputs.arguments))
        except UndefinedError:
            self.outcome = Outcome(Run(undefined=TRUE), Value(ir.VoidType(), ()))
        except InconclusiveError:
            pass
        self.steps = budget - stepper.budget
        self.visible = {
            name: stepper.memory.locate(value.lane)[0]
            for name, value in zip(
                parameter_names(function), inputs.arguments, strict=True
            )
            if isinstance(value.type, ir.PointerType)
        }
        for name in shared:
            variable = function.module.globals.get(name[1:])
            if name[0] == "@" and isinstance(variable, ir.GlobalVariable):
                stepper.value(variable, {})
        self.buffer_count = len(buffers)
        for variable, pointer in stepper.globals.items():
            if variable.linkage not in ("private", "internal"):
                self.visible[f"@{variable.name}"] = stepper.memory.locate(pointer)[0]


def _differences(old: _Side, new: _Side) -> Iterator[tuple[str, str]]:
    assert old.outcome and new.outcome
    if new.outcome.run.undefined.known:
        yield str(old.outcome), UNDEFINED
        return
    # Only the arguments' addresses are the same on both sides.
    value = old.outcome.value
    lanes = (
        lane.poisoned_if(truth(number_of(lane) > old.buffer_count))
        if is_opaque(scalar)
        else lane
        for scalar, lane in zip(scalars_of(value.type), value.lanes, strict=True)
    )
    comparable = Outcome(old.outcome.run, Value(value.type, tuple(lanes)))
    if violates(comparable, new.outcome).known:
        yield str(old.outcome), str(new.outcome)
    for name, was in old.visible.items():
        now = new.visible.get(name, was)
        if (was.data, was.kinds) == (now.data, now.kinds) or len(was.data) != len(
            now.data
        ):
            continue
        for at, kind in enumerate(was.kinds):
            if kind == NUMBER and (
                now.kinds[at] == POISON or now.data[at] != was.data[at]
            ):
                yield (
                    f"{_byte(was, at)} in byte {at} of {name}",
                    f"{_byte(now, at)} there",
                )


def _byte(memory: Object, at: int) -> str:
    return "poison" if memory.kinds[at] == POISON else f"{memory.data[at]:#04x}"


def _may_alias(function: ir.Function) -> bool:
    """Whether two arguments may be one buffer, by all that its module promises."""
    bodies = function.module.functions
    return not any("noalias" in each.attributes for each in function.args) and all(
        APART.isdisjoint(each.metadata)
        for body in bodies
        for each in instructions_in(body)
    )


def _inputs(
    function: ir.Function, layout: str, random: Random, size: int, may_alias: bool
) -> _Inputs:
    inputs = _Inputs([], [], {}, layout)
    is_small, filling, first = random.random() < 0.6, random.choice(_FILLINGS), ""
    for name, parameter in zip(parameter_names(function), function.args, strict=True):
        type_ = parameter.type
        if not isinstance(type_, ir.PointerType):
            lanes = (
                seeded_lane(each, random, size, is_small) for each in scalars_of(type_)
            )
            inputs.arguments.append(Value(type_, tuple(lanes)))
            inputs.shown[name] = shown(inputs.arguments[-1])
        elif first and may_alias and random.random() < 0.15:
            inputs.arguments.append(Value(type_, (address_of(1),)))
            inputs.shown[name] = first
        else:
            first = first or name
            data, inputs.shown[name] = _buffer(random, *filling)
            inputs.buffers.append(data)
            inputs.arguments.append(Value(type_, (address_of(len(inputs.buffers)),)))
    return inputs


def _buffer(random: Random, element: str, code: str, most: int) -> tuple[bytes, str]:
    count = _BUFFER_BYTES // struct.calcsize(f"<{code}")
    numbers: Sequence[int] = random.choices(range(-most, most + 1), k=count)
    start = ", ".join(map(str, numbers[:8]))
    return struct.pack(
        f"<{count}{code}", *numbers
    ), f"ptr to [{count} x {element}] [{start}, ...]"

"""Finds, among many generated patterns, the few whose shape an instruction has."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from llvmlite import ir

from dialectgen.ir.core.calls import intrinsic_name
from dialectgen.rewrite.patterns.constants import ConstFloat, Number, Splat
from dialectgen.runtime.checks.shapes import is_float
from dialectgen.runtime.ops.op import Op, spec_of
from dialectgen.runtime.ops.registry import adopt
from dialectgen.runtime.patterns.matching import Shape

_Key: TypeAlias = int | str
_Pending: TypeAlias = "tuple[ir.Value, _Pending] | None"

# Up to here, every floating-point type holds an integer as it is written.
_EXACT_IN_FLOATS = 256


class _Split(NamedTuple):
    """A shape's outermost level."""

    key: _Key
    operands: list[Shape]
    commutes: bool


def _split(shape: Shape) -> _Split:
    assert shape is not None
    if isinstance(shape, int | str):
        return _Split(shape, [], False)
    name, *parts = shape
    assert isinstance(name, str)
    operands = [
        n for part in parts for n in (part if isinstance(part, list) else [part])
    ]
    return _Split(name, operands, len(operands) > len(parts))


def root_name(shape: Shape) -> str:
    """What `name_of` must give."""
    return str(_split(shape).key).partition(" ")[0]


def name_of(instruction: ir.Instruction) -> str:
    """The name of its op or its intrinsic, or else its opcode."""
    if isinstance(instruction, ir.CallInstr):
        if isinstance(call := adopt(instruction), Op):
            return spec_of(call).name
        return intrinsic_name(instruction) or "call"
    return instruction.opname.partition(" ")[0]


def _keys(value: ir.Value) -> Sequence[_Key] | None:
    """The keys that a value answers to. None stands for those of all constants."""
    if isinstance(value, ir.CompareInstr):
        return value.opname, f"{value.opname} {value.op}"
    if isinstance(value, ir.Instruction):
        return (name_of(value),)
    if not isinstance(value, ir.Constant):
        return ()
    type_, held = value.type, value.constant
    if isinstance(type_, ir.IntType) and isinstance(held, int):
        bits = held % (1 << type_.width)
        return "constant", bits, bits - (1 << type_.width)  # As unsigned, or negative.
    if isinstance(value, Number):
        return ("constant", *value.readings)
    lane = value.element if isinstance(value, Splat) else value
    if not isinstance(lane, ConstFloat):
        return None if is_float(lane.type) else ("constant",)
    if abs(lane.value) >= _EXACT_IN_FLOATS:
        return None
    return ("constant", int(lane.value)) if lane.value.is_integer() else ("constant",)


def _operands(value: ir.Value) -> Sequence[ir.Value]:
    if not isinstance(value, ir.Instruction):
        return ()
    return value.operands[1:] if isinstance(value, ir.CallInstr) else value.operands


class ShapeTree:
    """A discrimination tree: shapes that start alike share the tests of that start."""

    def __init__(self) -> None:
        self._anything: ShapeTree | None = None
        self._edges: dict[_Key, dict[tuple[int, bool], ShapeTree]] = {}
        self._numbers: list[int] = []

    def add(self, shape: Shape, number: int) -> None:
        node, pending = self, [shape]
        while pending:
            if (next_shape := pending.pop()) is None:
                node._anything = node._anything or ShapeTree()
                node = node._anything
                continue
            key, operands, commutes = _split(next_shape)
            edges = node._edges.setdefault(key, {})
            node = edges.setdefault((len(operands), commutes), ShapeTree())
            pending += reversed(operands)
        node._numbers.append(number)

    def find(self, instruction: ir.Instruction) -> set[int]:
        """The number of each shape that it may have."""
        found: set[int] = set()
        stack: list[tuple[ShapeTree, _Pending]] = [(self, (instruction, None))]
        known: dict[int, tuple[Sequence[_Key] | None, Sequence[ir.Value]]] = {}
        while stack:
            node, pending = stack.pop()
            if pending is None:
                found.update(node._numbers)
                continue
            value, rest = pending
            if node._anything:
                stack.append((node._anything, rest))
            if edges := node._edges:
                if id(value) not in known:
                    known[id(value)] = _keys(value), _operands(value)
                keys, operands = known[id(value)]
                if keys is None:
                    keys = ["constant", *(key for key in edges if isinstance(key, int))]
                for key in keys:
                    if key in edges:
                        _follow(edges[key], operands, rest, stack)
        return found


def _follow(
    edges: dict[tuple[int, bool], ShapeTree],
    operands: Sequence[ir.Value],
    rest: _Pending,
    stack: list[tuple[ShapeTree, _Pending]],
) -> None:
    """Each edge says how many operands it looks at, and whether two of them commute."""
    for (count, commutes), node in edges.items():
        if count > len(operands):
            continue
        pending, first = rest, 2 * commutes
        while count > first:
            count -= 1
            pending = operands[count], pending
        if commutes:
            stack.append((node, (operands[1], (operands[0], pending))))
            pending = operands[0], (operands[1], pending)
        stack.append((node, pending))


def mismatch(shape: Shape, value: ir.Value) -> str | None:
    """In words, the first part of the shape that the value lacks."""
    if shape is None:
        return None
    key, wanted, commutes = _split(shape)
    keys, operands = _keys(value), _operands(value)
    is_constant = key == "constant" or isinstance(key, int)
    if not (is_constant if keys is None else key in keys):
        words = {"constant": "a constant"}.get(str(key), f"`{key}`")
        name = value.get_reference().replace('"', "")
        return f"{name} is not {words}"
    orders = [operands, [*operands[1::-1], *operands[2:]]][: 1 + commutes]
    faults = [next(filter(None, map(mismatch, wanted, each)), None) for each in orders]
    return faults[0] if all(faults) else None

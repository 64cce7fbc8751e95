"""Lets `copy.deepcopy` and `pickle` take IR of any length.

Both recurse along every reference, and so as deep as a chain of values, blocks, callees
or metadata is long. `Flattened` has them meet each value first as an empty object, and
only then its members, whose references all lead to objects that they know.
"""

from collections.abc import Iterable
from typing import Any

from llvmlite import ir

_HOOK = "__reduce_ex__"


def values_in(function: ir.Function) -> list[ir.Value]:
    instructions = (each for block in function.blocks for each in block.instructions)
    return [*function.args, *function.blocks, *instructions]


class Flattened:
    """Copying this copies the values, and gives an empty list."""

    def __init__(self, values: Iterable[ir.Value]) -> None:
        self._values = list(values)

    def __reduce__(self) -> tuple[Any, ...]:
        members = [vars(value).copy() for value in self._values]
        return _fill, (list(map(_Empty, self._values)), members)


def _fill(values: list[ir.Value], members: list[dict[str, object]]) -> list[object]:
    for value, own in zip(values, members, strict=True):
        vars(value).update(own)
    return []


class _Empty:
    """Its copy is the copy of `value`, without members unless it was begun before."""

    def __init__(self, value: ir.Value) -> None:
        self._value = value

    def __deepcopy__(self, memo: dict[int, object]) -> object:
        return memo.setdefault(id(self._value), object.__new__(type(self._value)))

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickler's memo is out of reach, and the class is llvmlite's. But a pickler
        # asks the object itself how to save it, so the object answers for a moment.
        setattr(self._value, _HOOK, self._without_members)
        return _first, (self._value, _Unhook(self._value))

    def _without_members(self, protocol: int) -> tuple[Any, ...]:
        delattr(self._value, _HOOK)
        return _new, (type(self._value),)


class _Unhook:
    """For a value that the pickler knew already, and so never asked."""

    def __init__(self, value: ir.Value) -> None:
        self._value = value

    def __reduce__(self) -> tuple[Any, ...]:
        vars(self._value).pop(_HOOK, None)
        return tuple, ()


def _new(kind: type[ir.Value]) -> ir.Value:
    return object.__new__(kind)


def _first(value: ir.Value, _: object) -> ir.Value:
    return value

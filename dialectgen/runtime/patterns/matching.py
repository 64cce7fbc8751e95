"""Matching in either order, flags, and what a generated pattern says about itself."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import cache
from itertools import product
from typing import TypeAlias, TypeVar, TypeVarTuple, cast

from llvmlite import ir

_Function = TypeVar("_Function", bound=Callable[..., object])
_Classes = TypeVarTuple("_Classes")

Shape: TypeAlias = "Sequence[Shape] | int | str | None"
"""What a value must be for a pattern to have a chance.

A tuple is a name, as of an opcode or an op, and then the first operands; two of those in a
list may come in either order. An int is that constant, "constant" is any, and None is
anything at all.
"""

reasons: ContextVar[list[str] | None] = ContextVar("reasons", default=None)
"""Collects what `declined` is told, while somebody wants to know."""


def shape(*parts: Shape) -> Callable[[_Function], _Function]:
    """Lets the driver pass over a pattern where it cannot match."""

    def attach(pattern: _Function) -> _Function:
        vars(pattern)["_shape"] = parts
        return pattern

    return attach


def shape_of(pattern: object) -> Shape:
    return getattr(pattern, "_shape", None)


def declined(reason: str) -> ir.Value | None:
    """None, from a pattern whose ops matched."""
    heard = reasons.get()
    if heard is not None:
        heard.append(reason)
    return None


class _Swapped(type):
    """A class for `match` that stands for another, with two of its fields exchanged."""

    original: type

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, cls.original)


@cache
def _swapped(original: type) -> type:
    fields = list(getattr(original, "__match_args__", ()))
    first: int = getattr(original, "_first_value", 0)
    fields[first], fields[first + 1] = fields[first + 1], fields[first]
    members = {"original": original, "__match_args__": tuple(fields)}
    return _Swapped(original.__name__, (), members)


@cache
def _orders(*classes: type) -> list[tuple[type, ...]]:
    return list(product(*((each, _swapped(each)) for each in classes)))


def both_ways(*classes: *_Classes) -> list[tuple[*_Classes]]:
    """The classes, and then each other choice of which match their operands exchanged."""
    orders = _orders(*cast(tuple[type, ...], classes))
    return cast("list[tuple[*_Classes]]", orders)


_FAST = frozenset({"nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"})


def has_flags(instruction: ir.Instruction, *flags: str) -> bool:
    # A cast's flags follow its opcode, and a call has a member for them.
    present = {*instruction.flags, *instruction.opname.split()}
    if isinstance(instruction, ir.CallInstr):
        present.update(instruction.fastmath)
    if "fast" in present or present >= _FAST:
        present |= {"fast", *_FAST}
    return present.issuperset(flags)

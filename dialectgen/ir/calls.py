"""Making calls quickly: the part of an op that needs llvmlite's insides."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from llvmlite import ir
from llvmlite.ir.instructions import CallInstrAttributes, FastMathFlags

_Call = TypeVar("_Call", bound="Call")


class _MadeOnFirstUse:
    """A member that few calls ever need, and that is slow to make for all of them."""

    def __init__(self, make: Callable[[], object]) -> None:
        self._make = make

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, call: object, owner: type | None = None) -> Any:
        if call is None:
            return self
        return vars(call).setdefault(self._name, self._make())


class Call(ir.CallInstr):
    """A `CallInstr` that `insert_call` can make, and whose text is never stale."""

    if not TYPE_CHECKING:
        opname = "call"
        tail = ""
        flags = _MadeOnFirstUse(list)
        arg_attributes = _MadeOnFirstUse(dict)
        fastmath = _MadeOnFirstUse(FastMathFlags)
        attributes = _MadeOnFirstUse(CallInstrAttributes)

    def __str__(self) -> str:
        return self._to_string()


def insert_call(
    builder: ir.IRBuilder,
    call_class: type[_Call],
    callee: ir.Function,
    arguments: list[ir.Value],
    name: str,
) -> _Call:
    """Inserts a call whose arguments are known to suit `callee`."""
    block = builder.block
    call = object.__new__(call_class)
    call.parent = block
    call.type = callee.ftype.return_type
    call._name = block.scope.register(name, True)
    call.operands = [callee, *arguments]
    call.metadata = {}
    call.cconv = callee.calling_convention
    builder._insert(call)
    return call

"""The imported dialects' op classes by name, and giving each call its class.

Operands are adopted as they are read, so this lies below `Op` and knows it as a `Call`.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Generic, TypeVar

from llvmlite import ir

from dialectgen.ir.core.calls import Call
from dialectgen.ir.core.unread import possible_callers
from dialectgen.mangling import Suffix
from dialectgen.runtime.ops.callees import CalleeCache, is_suffix
from dialectgen.runtime.ops.type_classes import PLAIN_TYPES, adopt_type

_Value = TypeVar("_Value", bound=ir.Value)
_Op_co = TypeVar("_Op_co", bound=Call, covariant=True)

PLAIN_CALLS = (ir.CallInstr, Call)
_SHIPPED = "dialectgen.dialects."


class OpTable(Generic[_Op_co]):
    """A dialect's name and ops. Making one replaces any earlier one of that name.

    A dialect that is too large to import at once comes in tables with different `part`s.
    """

    def __init__(self, name: str, *, part: str = "") -> None:
        self.name = name
        self._key = name, part
        self.ops: dict[str, type[_Op_co]] = {}
        self._suffixes: dict[str, Suffix] = {}
        self._names = CalleeCache(self._find_name)
        self.activate()

    def __repr__(self) -> str:
        return f"<Dialect {self.name}>"

    def activate(self) -> None:
        """Makes this the dialect of its name that plain calls take their classes from."""
        old = _dialects.pop(self._key, None)
        if old and any(op.__module__.startswith(_SHIPPED) for op in old.ops.values()):
            _understudies[self._key] = old
        _dialects[self._key] = self
        _active_classes.clear()

    def add(self, name: str, op_class: type[_Op_co], suffix: Suffix) -> None:
        self.ops[name] = op_class
        self._suffixes[name] = suffix
        self._names.clear()
        _active_classes.clear()

    def op_class(self, callee: ir.Function) -> type[_Op_co] | None:
        """The class of this dialect's op that `callee` declares, if it declares one."""
        return self.ops.get(self._names.get(callee))

    def _find_name(self, callee: ir.Function) -> str:
        """The op with the longest base name that the callee's name can be made from."""
        name = callee.name
        if not name.startswith(self.name):
            return ""
        for end in range(len(name), len(self.name), -1):
            if end < len(name) and name[end] not in "._":
                continue
            suffix = self._suffixes.get(name[:end])
            if suffix is not None and is_suffix(name[end:], suffix, callee):
                return name[:end]
        return ""


def _longest(tables: Iterable[OpTable[Call]], callee: ir.Function) -> type[Call] | None:
    """Of the ops that `callee` may declare, the first with the longest base name."""
    best = max(tables, key=lambda each: len(each._names.get(callee)), default=None)
    return best.op_class(callee) if best else None


_dialects: dict[tuple[str, str], OpTable[Call]] = {}
# A user's copy of a shipped dialect may be older, or lack what another file adds to it.
_understudies: dict[tuple[str, str], OpTable[Call]] = {}
_active_classes = CalleeCache(lambda callee: _longest(_searched(), callee))


def _searched() -> list[OpTable[Call]]:
    return [*_dialects.values(), *_understudies.values()]


def active_tables() -> tuple[OpTable[Call], ...]:
    return tuple(_dialects.values())


def direct_callee(value: object) -> ir.Function | None:
    """The function that `value` calls, if it is a direct call and not an `invoke`."""
    if isinstance(value, ir.CallInstr) and not isinstance(value, ir.InvokeInstr):
        callee = value.operands[0]
        if isinstance(callee, ir.Function):
            return callee
    return None


def class_of(
    callee: ir.Function, preferred: Iterable[OpTable[Call]] = ()
) -> type[Call] | None:
    """The op that `callee` declares, in a `preferred` dialect or in any active one."""
    if inactive := [each for each in preferred if _dialects[each._key] is not each]:
        return _longest([*reversed(inactive), *_searched()], callee)
    return _active_classes.get(callee)


def adopt(value: _Value) -> _Value:
    """Gives a plain call its op class, if it is an op, and likewise the calls that feed it."""
    if type(value) in PLAIN_CALLS:
        _adopt_all([value])
    return value


def _adopt_all(pending: list[ir.Value]) -> None:
    while pending:
        call = pending.pop()
        callee = direct_callee(call) if type(call) in PLAIN_CALLS else None
        if callee is not None and (op_class := _active_classes.get(callee)) is not None:
            assert isinstance(call, ir.CallInstr)
            pending += call.operands
            _give_class(call, op_class)


def _give_class(call: ir.CallInstr, op_class: type[Call]) -> None:
    call.__class__ = op_class
    for value in (call, *call.operands):
        if type(value.type) in PLAIN_TYPES:
            adopt_type(value.type, op_class)


def adopt_module(module: ir.Module) -> ir.Module:
    """Gives every call in the module that is an op its class."""
    for function in possible_callers(module, _active_classes.get):
        for block in function.blocks:
            for instruction in block.instructions:
                adopt(instruction)
    return module


def reclass(call: ir.CallInstr, op_class: type[Call]) -> None:
    """Gives `call` a class from a dialect that may not be the active one of its name."""
    if type(call) is not op_class:
        _give_class(call, op_class)
        _adopt_all(list(call.operands))


def refresh(call: ir.CallInstr) -> None:
    """Adopts a plain call, and mends the class of an op whose callee was replaced."""
    spec = getattr(call, "_spec", None)
    if spec is not None:
        callee = direct_callee(call)
        if callee is not None and spec.dialect.op_class(callee) is spec.op_class:
            return
        call.__class__ = Call
    adopt(call)


def op_name(call: ir.CallInstr) -> str:
    """The base name of the op that `call` is, for messages."""
    spec = getattr(call, "_spec", None)
    return str(spec.name) if spec else call.callee.get_reference()

"""The imported dialects, and which of their ops a call is."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

from llvmlite import ir

from dialectgen.ir.core.calls import Call
from dialectgen.mangling import Suffix
from dialectgen.runtime.ops.callees import CalleeCache, is_suffix
from dialectgen.runtime.ops.type_classes import PLAIN_TYPES, adopt_type

if TYPE_CHECKING:
    from dialectgen.runtime.ops.op import Op

_Value = TypeVar("_Value", bound=ir.Value)

PLAIN_CALLS = (ir.CallInstr, Call)


class Dialect:
    """A dialect's name and ops. Making one replaces any earlier one of that name."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.ops: dict[str, type[Op]] = {}
        self._suffixes: dict[str, Suffix] = {}
        self._classes = CalleeCache(self._find_class)
        self.activate()

    def __repr__(self) -> str:
        return f"<Dialect {self.name}>"

    def activate(self) -> None:
        """Makes this the dialect of its name that plain calls take their classes from."""
        _dialects.pop(self.name, None)
        _dialects[self.name] = self
        _active_classes.clear()

    def add(self, name: str, op_class: type[Op], suffix: Suffix) -> None:
        self.ops[name] = op_class
        self._suffixes[name] = suffix
        self._classes.clear()
        _active_classes.clear()

    def op_class(self, callee: ir.Function) -> type[Op] | None:
        """The class of this dialect's op that `callee` declares, if it declares one."""
        return self._classes.get(callee)

    def _find_class(self, callee: ir.Function) -> type[Op] | None:
        """The op with the longest base name that the callee's name can be made from."""
        name = callee.name
        if not name.startswith(self.name):
            return None
        for end in range(len(name), len(self.name), -1):
            if end < len(name) and name[end] not in "._":
                continue
            suffix = self._suffixes.get(name[:end])
            if suffix is not None and is_suffix(name[end:], suffix, callee):
                return self.ops[name[:end]]
        return None


def _longest(classes: Iterable[type[Op] | None]) -> type[Op] | None:
    """The first of the ops with the longest base name."""
    return max(filter(None, classes), key=lambda cls: len(cls._spec.name), default=None)


_dialects: dict[str, Dialect] = {}
_active_classes = CalleeCache(
    lambda callee: _longest(each.op_class(callee) for each in _dialects.values())
)


def active_dialects() -> tuple[Dialect, ...]:
    return tuple(_dialects.values())


def direct_callee(value: object) -> ir.Function | None:
    """The function that `value` calls, if it is a direct call and not an `invoke`."""
    if isinstance(value, ir.CallInstr) and not isinstance(value, ir.InvokeInstr):
        callee = value.operands[0]
        if isinstance(callee, ir.Function):
            return callee
    return None


def op_class_of(
    callee: ir.Function, preferred: Iterable[Dialect] = ()
) -> type[Op] | None:
    """The op that `callee` declares, in a `preferred` dialect or in any active one."""
    found = _active_classes.get(callee)
    for dialect in preferred:
        if _dialects[dialect.name] is not dialect:
            found = _longest((dialect.op_class(callee), found))
    return found


def adopt(value: _Value) -> _Value:
    """Gives a plain call its op class, if it is an op, and likewise the calls that feed it."""
    if type(value) in PLAIN_CALLS:
        _adopt_all([value])
    return value


def _adopt_all(pending: list[ir.Value]) -> None:
    while pending:
        call = pending.pop()
        callee = direct_callee(call) if type(call) in PLAIN_CALLS else None
        if callee is not None and (op_class := op_class_of(callee)) is not None:
            assert isinstance(call, ir.CallInstr)
            pending += call.operands
            _give_class(call, op_class)


def _give_class(call: ir.CallInstr, op_class: type[Op]) -> None:
    call.__class__ = op_class
    for value in (call, *call.operands):
        if type(value.type) in PLAIN_TYPES:
            adopt_type(value.type, op_class)


def adopt_module(module: ir.Module) -> ir.Module:
    """Gives every call in the module that is an op its class."""
    for function in module.functions:
        for block in function.blocks:
            for instruction in block.instructions:
                adopt(instruction)
    return module


def reclass(call: ir.CallInstr, op_class: type[Op]) -> None:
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

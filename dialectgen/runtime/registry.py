"""The imported dialects, and which of their ops a call is."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum
from typing import TYPE_CHECKING, TypeVar

from llvmlite import ir

from dialectgen.ir.mangling import mangle

if TYPE_CHECKING:
    from dialectgen.runtime.op import Op

_Value = TypeVar("_Value", bound=ir.Value)

_PLAIN_SUFFIXES = re.compile(
    r"(\.((nx)?v\d+|a\d+)*([ip]\d+|b?f16|f32|f64|f80|(ppc)?f128|x86amx|isVoid|Metadata))+"
)


class Suffix(Enum):
    """What follows the base name in the name of an op's callee."""

    NONE = "nothing"
    RESULT = "two underscores and the result's type"
    TYPES = "a dot and a type for each overloaded result or operand"


class Dialect:
    """A dialect's name and ops. Making one replaces any earlier one of that name."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.ops: dict[str, type[Op]] = {}
        self._suffixes: dict[str, Suffix] = {}
        self._by_callee: dict[str, type[Op] | None] = {}
        self.activate()

    def __repr__(self) -> str:
        return f"<Dialect {self.name}>"

    def activate(self) -> None:
        """Makes this the dialect of its name that plain calls take their classes from."""
        _dialects.pop(self.name, None)
        _dialects[self.name] = self
        _by_callee.clear()

    def add(self, name: str, op_class: type[Op], suffix: Suffix) -> None:
        self.ops[name] = op_class
        self._suffixes[name] = suffix
        self._by_callee.clear()
        _by_callee.clear()

    def op_class(self, callee: ir.Function) -> type[Op] | None:
        """The class of this dialect's op that `callee` declares, if it declares one."""
        name = callee.name
        if name in self._by_callee:
            return self._by_callee[name]
        base_name = self._base_name(callee)
        found = self.ops[base_name] if base_name else None
        self._by_callee[name] = found
        return found

    def _base_name(self, callee: ir.Function) -> str | None:
        """The longest base name that the callee's name can be made from."""
        name = callee.name
        if not name.startswith(self.name):
            return None
        for end in range(len(name), len(self.name), -1):
            suffix = self._suffixes.get(name[:end])
            if suffix is not None and _is_suffix(name[end:], suffix, callee):
                return name[:end]
        return None


def _is_suffix(text: str, suffix: Suffix, callee: ir.Function) -> bool:
    if suffix is Suffix.NONE:
        return not text
    if suffix is Suffix.RESULT:
        return text.startswith("__")
    if _PLAIN_SUFFIXES.fullmatch(text):
        return True
    # A struct's or a target type's spelling can hold anything, so the only safe way to
    # tell it from the rest of a mnemonic is to find it in the callee's signature.
    for spelling in sorted(_spellings(callee.ftype), key=len, reverse=True):
        text = re.sub(rf"\.{re.escape(spelling)}(?=\.|$)", ".i1", text)
    return bool(_PLAIN_SUFFIXES.fullmatch(text))


def _spellings(signature: ir.FunctionType) -> Iterator[str]:
    result = signature.return_type
    parts = result.elements if isinstance(result, ir.LiteralStructType) else ()
    for type_ in (result, *parts, *signature.args):
        try:
            yield mangle(type_)
        except ValueError:
            continue


_dialects: dict[str, Dialect] = {}
_by_callee: dict[str, type[Op] | None] = {}


def active_dialects() -> tuple[Dialect, ...]:
    return tuple(_dialects.values())


def direct_callee(value: object) -> ir.Function | None:
    """The function that `value` calls, if it is a direct call and not an `invoke`."""
    if isinstance(value, ir.CallInstr) and not isinstance(value, ir.InvokeInstr):
        callee = value.operands[0]
        if isinstance(callee, ir.Function):
            return callee
    return None


def op_class_of(callee: ir.Function) -> type[Op] | None:
    """The op that `callee` declares, in any active dialect."""
    name = callee.name
    if name not in _by_callee:
        found = filter(None, (each.op_class(callee) for each in _dialects.values()))
        _by_callee[name] = max(found, key=lambda cls: len(cls._spec.name), default=None)
    return _by_callee[name]


def adopt(value: _Value) -> _Value:
    """Gives a plain call its op class, if it is an op, and likewise the calls that feed it."""
    if type(value) is ir.CallInstr:
        pending: list[ir.Value] = [value]
        while pending:
            call = pending.pop()
            callee = direct_callee(call) if type(call) is ir.CallInstr else None
            if callee is not None and (op_class := op_class_of(callee)) is not None:
                assert isinstance(call, ir.CallInstr)
                pending += call.operands
                call.__class__ = op_class
    return value


def reclass(call: ir.CallInstr, op_class: type[Op]) -> None:
    """Gives `call` a class from a dialect that may not be the active one of its name."""
    call.__class__ = op_class
    for operand in call.operands:
        adopt(operand)


def op_name(call: ir.CallInstr) -> str:
    """The base name of the op that `call` is, for messages."""
    spec = getattr(call, "_spec", None)
    return str(spec.name) if spec else call.callee.get_reference()

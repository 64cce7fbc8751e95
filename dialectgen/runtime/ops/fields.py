"""The typed properties of an op class: one for each operand and each result."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Generic, Never, Self, TypeVar, overload

from llvmlite import ir

from dialectgen.ir.edit.operands import set_argument, set_trailing_arguments
from dialectgen.runtime.errors import MismatchError
from dialectgen.runtime.ops.kinds import Kind, admit_values, require_in_scope
from dialectgen.runtime.ops.registry import adopt, op_name

_T = TypeVar("_T")


class Named:
    """A property that knows its name, and is read-only unless a subclass has a setter."""

    name: str

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __set__(self, owner: Never, value: Never) -> None:
        raise AttributeError(f"'{self.name}' of {type(owner).__name__} is read-only")


class Field(Named):
    """An operand of an op, at `index` among the call's arguments."""

    def __init__(self, index: int) -> None:
        self.index = index


class ReadOnlyOperand(Field, Generic[_T]):
    """One operand, shown in Python as its kind decodes it."""

    def __init__(self, index: int, kind: Kind[_T]) -> None:
        self.index = index
        self.kind = kind

    @overload
    def __get__(self, op: None, owner: type) -> Self: ...
    @overload
    def __get__(self, op: ir.CallInstr, owner: type | None = None) -> _T: ...
    def __get__(self, op: ir.CallInstr | None, owner: type | None = None) -> Self | _T:
        if op is None:
            return self
        try:
            return self.kind.decode(op.operands[self.index + 1], self.name)
        except MismatchError as mismatch:
            raise mismatch.of(op_name(op)) from None
        except IndexError:
            missing = MismatchError(self.name, "none", "an operand")
            raise missing.of(op_name(op)) from None


class Operand(ReadOnlyOperand[_T]):
    """An operand with a setter. Setting checks the kind, and not the constraints."""

    def __set__(self, op: ir.CallInstr, value: _T) -> None:
        try:
            self.kind.admit(value, self.name)
            require_in_scope(value, self.name, op.function)
        except MismatchError as mismatch:
            raise mismatch.of(op_name(op)) from None
        set_argument(op, self.index, self.kind.encode(value, op.module))


class Varargs(Field):
    """Every operand from `index` on."""

    @overload
    def __get__(self, op: None, owner: type) -> Self: ...
    @overload
    def __get__(
        self, op: ir.CallInstr, owner: type | None = None
    ) -> tuple[ir.Value, ...]: ...
    def __get__(
        self, op: ir.CallInstr | None, owner: type | None = None
    ) -> Self | tuple[ir.Value, ...]:
        if op is None:
            return self
        return tuple(map(adopt, op.operands[self.index + 1 :]))

    def __set__(self, op: ir.CallInstr, values: Iterable[ir.Value]) -> None:
        try:
            admitted = admit_values(values, self.name, op.function)
        except MismatchError as mismatch:
            raise mismatch.of(op_name(op)) from None
        set_trailing_arguments(op, self.index, admitted)


class Result(Named):
    """An op's only result, which is the call itself."""

    @overload
    def __get__(self, op: None, owner: type) -> Self: ...
    @overload
    def __get__(self, op: ir.CallInstr, owner: type | None = None) -> ir.Value: ...
    def __get__(
        self, op: ir.CallInstr | None, owner: type | None = None
    ) -> Self | ir.Value:
        return self if op is None else op


class ResultPart(Named):
    """One of several results: `op.low(builder)` extracts it from the call's struct."""

    def __init__(self, index: int) -> None:
        self.index = index

    @overload
    def __get__(self, op: None, owner: type) -> Self: ...
    @overload
    def __get__(
        self, op: ir.CallInstr, owner: type | None = None
    ) -> Callable[[ir.IRBuilder], ir.Value]: ...
    def __get__(
        self, op: ir.CallInstr | None, owner: type | None = None
    ) -> Self | Callable[[ir.IRBuilder], ir.Value]:
        if op is None:
            return self
        return lambda builder: builder.extract_value(op, self.index, self.name)

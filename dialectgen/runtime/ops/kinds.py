"""How each kind of operand passes between Python and IR."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from enum import IntEnum, IntFlag
from functools import reduce
from operator import or_
from typing import Generic, TypeVar

from llvmlite import ir

from dialectgen.ir.core.constants import (
    Poison,
    add_string,
    string_value,
    unsigned_value,
)
from dialectgen.ir.core.types import with_opaque_pointers
from dialectgen.runtime.errors import MismatchError, describe_argument
from dialectgen.runtime.ops.registry import PLAIN_CALLS, adopt

_T = TypeVar("_T")
_Member = TypeVar("_Member", bound=IntEnum | IntFlag)

_MOST_CONSTANTS = 256
_NOT_FIRST_CLASS = (ir.VoidType, ir.LabelType, ir.FunctionType)
_WITHOUT_POISON = (*_NOT_FIRST_CLASS, ir.MetaDataType)


class Kind(ABC, Generic[_T]):
    """A kind of operand. `name` is the operand's, for messages.

    An operand's *key* is what constraints speak of: a value's type, or the type or
    attribute itself.
    """

    signature: str
    """Equal for kinds that are the same, whichever module made them."""

    @abstractmethod
    def admit(self, given: object, name: str) -> object:
        """The key of what a caller gave. Raises MismatchError if it is of another kind."""

    @abstractmethod
    def encode(self, value: _T, module: ir.Module) -> ir.Value:
        """The operand for a value that was admitted."""

    @abstractmethod
    def decode(self, operand: ir.Value, name: str) -> _T:
        """The Python value of an operand. Raises MismatchError if it has none."""

    def key(self, operand: ir.Value, name: str) -> object:
        return self.decode(operand, name)

    def ir_type(self) -> ir.Type | None:
        """The operand's type, or None if that depends on its key."""
        return None

    def type_for(self, key: object) -> ir.Type:
        type_ = key if isinstance(key, ir.Type) else self.ir_type()
        assert isinstance(type_, ir.Type)
        return type_

    @staticmethod
    def refuse(given: object, name: str, expected: str) -> MismatchError:
        return MismatchError(name, describe_argument(given), expected)


class _ValueKind(Kind[ir.Value]):
    signature = "value"

    def admit(self, given: object, name: str) -> ir.Type:
        if not isinstance(given, ir.Value):
            raise self.refuse(given, name, "an IR value")
        if isinstance(given.type, _NOT_FIRST_CLASS):
            raise MismatchError(name, given.type, "a value of a first-class type")
        return with_opaque_pointers(given.type)

    def encode(self, value: ir.Value, module: ir.Module) -> ir.Value:
        return value

    def decode(self, operand: ir.Value, name: str) -> ir.Value:
        return adopt(operand) if type(operand) in PLAIN_CALLS else operand

    def key(self, operand: ir.Value, name: str) -> ir.Type:
        return with_opaque_pointers(operand.type)


class _TypeKind(Kind[ir.Type]):
    signature = "type"

    def admit(self, given: object, name: str) -> ir.Type:
        if not isinstance(given, ir.Type) or isinstance(given, _WITHOUT_POISON):
            raise self.refuse(given, name, "a first-class IR type")
        return with_opaque_pointers(given)

    def encode(self, value: ir.Type, module: ir.Module) -> ir.Value:
        return Poison(with_opaque_pointers(value))

    def decode(self, operand: ir.Value, name: str) -> ir.Type:
        return with_opaque_pointers(operand.type)


class _StringKind(Kind[str]):
    def __init__(self, *, has_nul: bool) -> None:
        self.signature = "string" if has_nul else "bare string"
        self._has_nul = has_nul

    def admit(self, given: object, name: str) -> str:
        if not isinstance(given, str):
            raise self.refuse(given, name, "a str")
        try:
            given.encode(errors="surrogateescape")
        except UnicodeEncodeError:
            raise self.refuse(given, name, "text that UTF-8 can encode") from None
        return given

    def encode(self, value: str, module: ir.Module) -> ir.Value:
        return add_string(module, value, has_nul=self._has_nul)

    def decode(self, operand: ir.Value, name: str) -> str:
        text = string_value(operand, has_nul=self._has_nul)
        if text is None:
            raise self.refuse(operand, name, "a global string constant")
        return text

    def ir_type(self) -> ir.Type:
        return ir.PointerType()


_Number = TypeVar("_Number", bound=int)


class NumberKind(Kind[_Number]):
    """An attribute held in an integer constant of `width` bits."""

    def __init__(self, width: int, signature: str) -> None:
        self.width = width
        self.signature = signature
        self._type = ir.IntType(width)
        self._constants: dict[int, ir.Constant] = {}

    @abstractmethod
    def from_bits(self, bits: int, name: str) -> _Number:
        """The Python value of the constant's bits, read as an unsigned number."""

    def encode(self, value: _Number, module: ir.Module) -> ir.Value:
        constant = self._constants.get(value)
        if constant is None:
            # The signed form is the one that LLVM prints.
            half = 1 << (self.width - 1)
            number = (int(value) + half) % (2 * half) - half
            constant = ir.Constant(self._type, number if half > 1 else bool(number))
            if len(self._constants) < _MOST_CONSTANTS:
                self._constants[value] = constant
        return constant

    def decode(self, operand: ir.Value, name: str) -> _Number:
        bits, type_ = unsigned_value(operand), operand.type
        if (
            bits is None
            or not isinstance(type_, ir.IntType)
            or type_.width != self.width
        ):
            raise self.refuse(operand, name, f"a constant i{self.width}")
        return self.from_bits(bits, name)

    def ir_type(self) -> ir.Type:
        return self._type


class _BoolKind(NumberKind[bool]):
    def admit(self, given: object, name: str) -> bool:
        if not isinstance(given, int) or given not in (0, 1):
            raise self.refuse(given, name, "a bool")
        return bool(given)

    def from_bits(self, bits: int, name: str) -> bool:
        return bool(bits)


class IntKind(NumberKind[int]):
    def __init__(self, width: int, *, signed: bool = False) -> None:
        super().__init__(width, f"{'s' if signed else 'u'}{width}")
        self._least = -(1 << (width - 1)) if signed else 0
        self._most = self._least + (1 << width) - 1

    def admit(self, given: object, name: str) -> int:
        if not isinstance(given, int) or not self._least <= given <= self._most:
            raise self.refuse(given, name, f"an int from {self._least} to {self._most}")
        return given

    def from_bits(self, bits: int, name: str) -> int:
        return bits - (1 << self.width) if bits > self._most else bits


class EnumKind(NumberKind[_Member]):
    def __init__(self, enum: type[_Member], width: int = 32) -> None:
        super().__init__(width, f"{enum.__name__}{width}")
        self.enum = enum
        self._is_flags = issubclass(enum, IntFlag)
        self._union: Callable[[int], _Member] = enum
        values = (member.value for member in enum.__members__.values())
        self._members = {value: self._union(value) for value in values}

    def admit(self, given: object, name: str) -> _Member:
        # The name decides, since one dialect can be imported as two modules.
        if type(given).__name__ != self.enum.__name__ or not isinstance(given, int):
            raise self.refuse(given, name, f"a member of {self.enum.__name__}")
        return self.from_bits(given, name)

    def from_bits(self, bits: int, name: str) -> _Member:
        member = self._members.get(bits)
        if member is not None:
            return member
        if self._is_flags and not int(bits) & ~reduce(or_, self._members, 0):
            return self._union(int(bits))
        raise MismatchError(name, int(bits), f"a member of {self.enum.__name__}")


def admit_values(given: object, name: str, function: ir.Function) -> list[ir.Value]:
    """What a caller gave for varargs. Raises MismatchError if it is another thing."""
    if not isinstance(given, Iterable):
        raise Kind.refuse(given, name, "a sequence of values")
    values = list(given)
    for value in values:
        VALUE.admit(value, name)
        require_in_scope(value, name, function)
    return values


def is_in_scope(value: object, function: ir.Function) -> bool:
    """Whether `value` is a constant, or belongs to `function` or to its module."""
    owner = getattr(value, "parent", function)
    if isinstance(owner, ir.Block):
        return owner.parent is function
    return owner is function or owner is function.parent


def require_in_scope(value: object, name: str, function: ir.Function) -> None:
    # LLVM sees only a name, and would take any value of that name for the one meant.
    if not is_in_scope(value, function):
        is_local = isinstance(value, ir.Instruction | ir.Argument)
        found = f"{describe_argument(value)} of another {'function' if is_local else 'module'}"
        raise MismatchError(name, found, f"a value that @{function.name} can use")


VALUE: Kind[ir.Value] = _ValueKind()
TYPE = _TypeKind()
STRING: Kind[str] = _StringKind(has_nul=True)
BARE_STRING: Kind[str] = _StringKind(has_nul=False)
BOOL: NumberKind[bool] = _BoolKind(1, "bool")

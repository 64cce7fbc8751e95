"""The base classes of every dialect type, and its typed parameters."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from typing import ClassVar, Generic, Protocol, Self, TypeVar, overload

from llvmlite import ir

from dialectgen.ir.core.types import TargetType
from dialectgen.runtime.errors import MismatchError, OperandError
from dialectgen.runtime.ops.fields import Named
from dialectgen.runtime.ops.kinds import TYPE, NumberKind
from dialectgen.runtime.ops.number_structs import (
    NumberStruct,
    is_number_struct,
    struct_numbers,
)
from dialectgen.runtime.ops.type_classes import TypeClass, add_type_class, type_class_of

_Number = TypeVar("_Number", bound=int)
_PARAMETER_LIMIT = 1 << 32
_WIDEST_INTEGER = 1 << 23


class _WithNumbers(Protocol):
    @property
    def target_name(self) -> str: ...
    @property
    def ints(self) -> tuple[int, ...]: ...


class TypeParameter(Named):
    """The type at `index` among a target type's types."""

    def __init__(self, index: int) -> None:
        self.index = index

    @overload
    def __get__(self, type_: None, owner: type) -> Self: ...
    @overload
    def __get__(self, type_: TargetType, owner: type | None = None) -> ir.Type: ...
    def __get__(
        self, type_: TargetType | None, owner: type | None = None
    ) -> Self | ir.Type:
        return self if type_ is None else type_.types[self.index]

    def admit(self, given: object) -> ir.Type:
        return TYPE.admit(given, self.name)


class NumberParameter(Named, Generic[_Number]):
    """The attribute at `index` among a target type's integers."""

    def __init__(self, index: int, kind: NumberKind[_Number]) -> None:
        self.index = index
        self.kind = kind

    @overload
    def __get__(self, type_: None, owner: type) -> Self: ...
    @overload
    def __get__(self, type_: _WithNumbers, owner: type | None = None) -> _Number: ...
    def __get__(
        self, type_: _WithNumbers | None, owner: type | None = None
    ) -> Self | _Number:
        if type_ is None:
            return self
        try:
            return self.kind.from_bits(type_.ints[self.index], self.name)
        except MismatchError as mismatch:
            raise mismatch.of(type_.target_name) from None

    def admit(self, given: object) -> int:
        number = self.kind.admit(given, self.name)
        if not isinstance(number, int) or not 0 <= number < _PARAMETER_LIMIT:
            raise self.kind.refuse(given, self.name, "a number of at most 32 bits")
        return number


class _DialectTypeType(type):
    """Makes `isinstance` and `match` see a dialect type in any equal plain type."""

    def __instancecheck__(cls, value: object) -> bool:
        if issubclass(type(value), cls):
            return True
        if not (issubclass(cls, _Defined) and hasattr(cls, "_target_name")):
            return False
        if not cls._fits(value):
            return False
        value.__class__ = cls
        return True


class _Defined(TypeClass, metaclass=_DialectTypeType):
    _parameters: ClassVar[tuple[TypeParameter | NumberParameter[int], ...]]
    _counts: ClassVar[tuple[int, int]]
    _check: ClassVar[Callable[..., None]]

    def __init_subclass__(cls, *, name: str | None = None) -> None:
        if name is None:
            return
        members = vars(cls).values()
        kinds = (TypeParameter, NumberParameter)
        cls._target_name = name
        cls._parameters = tuple(m for m in members if isinstance(m, kinds))
        types = sum(isinstance(member, TypeParameter) for member in members)
        cls._counts = (types, len(cls._parameters) - types)
        add_type_class(cls)

    @classmethod
    def _admitted(cls, given: Iterable[object]) -> list[ir.Type | int]:
        try:
            keys = [p.admit(g) for p, g in zip(cls._parameters, given, strict=True)]
            if hasattr(cls, "_check"):
                cls._check(*keys)
        except MismatchError as mismatch:
            raise mismatch.of(cls._target_name) from None
        return keys


class DialectType(TargetType, _Defined):
    """A `target(...)` type that a dialect defines. Its public members are frozen."""

    def __init__(self, *given: object) -> None:
        keys = self._admitted(given)
        types = (key for key in keys if isinstance(key, ir.Type))
        ints = (key for key in keys if isinstance(key, int))
        super().__init__(self._target_name, types, ints)

    @classmethod
    def _fits(cls, type_: object) -> bool:
        return (
            isinstance(type_, TargetType)
            and type_.target_name == cls._target_name
            and (len(type_.types), len(type_.ints)) == cls._counts
        )


class DialectStruct(NumberStruct, _Defined):
    """A dialect's type that IR holds as a named struct. Its public members are frozen."""

    _sentinel: ClassVar[int]

    def __init_subclass__(cls, *, name: str | None = None, sentinel: int = 0) -> None:
        super().__init_subclass__(name=name)
        if sentinel:
            cls._sentinel = sentinel

    def __init__(self, *given: object) -> None:
        ints = [key for key in self._admitted(given) if isinstance(key, int)]
        if max(ints, default=0) > _WIDEST_INTEGER:
            expected = f"numbers of at most {_WIDEST_INTEGER}"
            raise OperandError(self._target_name, None, expected, str(max(ints)))
        super().__init__(self._target_name, self._sentinel, ints)

    @property
    def target_name(self) -> str:
        return self._target_name

    @property
    def ints(self) -> tuple[int, ...]:
        return struct_numbers(self)

    @classmethod
    def _fits(cls, type_: object) -> bool:
        return is_number_struct(type_, cls._target_name, cls._sentinel, cls._counts[1])


def type_faults(type_: ir.Type) -> Iterator[OperandError]:
    """What is wrong with each dialect type in `type_`."""
    inner: Iterable[ir.Type] = ()
    if isinstance(type_, ir.VectorType | ir.ArrayType):
        inner = (type_.element,)
    elif isinstance(type_, ir.LiteralStructType):
        inner = type_.elements
    elif isinstance(type_, TargetType):
        inner = type_.types
    try:
        _check_definition(type_)
    except OperandError as error:
        yield error
    for each in inner:
        yield from type_faults(each)


def _check_definition(type_: ir.Type) -> None:
    cls = type_class_of(type_)
    if cls is None or not issubclass(cls, _Defined):
        return
    if not cls._fits(type_):
        expected = "{} type and {} integer parameters".format(*cls._counts)
        raise OperandError(cls._target_name, None, expected, str(type_))
    # A copy, since the type may have its class from another import.
    as_class = copy(type_)
    as_class.__class__ = cls
    cls._admitted([getattr(as_class, each.name) for each in cls._parameters])

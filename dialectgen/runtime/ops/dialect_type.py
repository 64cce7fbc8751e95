"""The base class of every dialect type, and its typed parameters."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import ClassVar, Generic, Self, TypeVar, overload

from llvmlite import ir

from dialectgen.ir.core.types import TargetType
from dialectgen.runtime.errors import MismatchError, OperandError
from dialectgen.runtime.ops.fields import Named
from dialectgen.runtime.ops.kinds import TYPE, NumberKind
from dialectgen.runtime.ops.registry import add_type_class, type_class_of

_Number = TypeVar("_Number", bound=int)
_PARAMETER_LIMIT = 1 << 32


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
    def __get__(self, type_: TargetType, owner: type | None = None) -> _Number: ...
    def __get__(
        self, type_: TargetType | None, owner: type | None = None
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
    """Makes `isinstance` and `match` see a dialect type in any equal target type."""

    def __instancecheck__(cls, value: object) -> bool:
        if issubclass(type(value), cls):
            return True
        if cls is DialectType or not issubclass(cls, DialectType):
            return False
        if not isinstance(value, TargetType) or value.target_name != cls._target_name:
            return False
        if (len(value.types), len(value.ints)) != cls._counts:
            return False
        value.__class__ = cls
        return True


class DialectType(TargetType, metaclass=_DialectTypeType):
    """A `target(...)` type that a dialect defines. Its public members are frozen."""

    _target_name: ClassVar[str]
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

    def __init__(self, *given: object) -> None:
        try:
            keys = [p.admit(g) for p, g in zip(self._parameters, given, strict=True)]
            if hasattr(self, "_check"):
                type(self)._check(*keys)
        except MismatchError as mismatch:
            raise mismatch.of(self._target_name) from None
        types = (key for key in keys if isinstance(key, ir.Type))
        ints = (key for key in keys if isinstance(key, int))
        super().__init__(self._target_name, types, ints)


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


def _check_definition(type_: TargetType) -> None:
    cls = type_class_of(type_)
    if cls is None:
        return
    if (len(type_.types), len(type_.ints)) != cls._counts:
        expected = "{} type and {} integer parameters".format(*cls._counts)
        raise OperandError(cls._target_name, None, expected, str(type_))
    parameters = [parameter.__get__(type_) for parameter in cls._parameters]
    DialectType.__init__(object.__new__(cls), *parameters)

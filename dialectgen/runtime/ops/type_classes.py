"""The imported dialects' types, and which of them a plain type is."""

from __future__ import annotations

from typing import ClassVar

from llvmlite import ir

from dialectgen.ir.core.types import TargetType
from dialectgen.runtime.ops.number_structs import NumberStruct

PLAIN_TYPES = frozenset({TargetType, ir.IdentifiedStructType, NumberStruct})


class TypeClass(ir.Type):
    """A type that a dialect defines."""

    _target_name: ClassVar[str]

    @classmethod
    def _fits(cls, type_: object) -> bool:
        """Whether a type has this one's name, and as many parameters."""
        raise NotImplementedError


# By name, and by the Python module that defines them and name. The latest import wins.
_classes: dict[str | tuple[str, str], type[TypeClass]] = {}


def add_type_class(cls: type[TypeClass]) -> None:
    name = cls._target_name
    _classes[name] = _classes[cls.__module__, name] = cls


def type_class_of(type_: ir.Type, near: type = object) -> type[TypeClass] | None:
    """The dialect type of that name, from the same import as `near` if it has one."""
    if isinstance(type_, TargetType):
        return _named(type_.target_name, near)
    if not isinstance(type_, ir.IdentifiedStructType):
        return None
    name, _, last = f"{type_.name}.0".rpartition(".")
    while last.isdecimal():
        if (found := _named(name, near)) and found._fits(type_):
            return found
        name, _, last = name.rpartition(".")
    return None


def _named(name: str, near: type) -> type[TypeClass] | None:
    return _classes.get((near.__module__, name)) or _classes.get(name)


def adopt_type(type_: ir.Type, near: type) -> None:
    """Gives a plain type its class, if it is a well-formed dialect type."""
    if type(type_) in PLAIN_TYPES:
        for parameter in type_.types if isinstance(type_, TargetType) else ():
            adopt_type(parameter, near)
        cls = type_class_of(type_, near)
        if cls is not None and cls._fits(type_):
            type_.__class__ = cls

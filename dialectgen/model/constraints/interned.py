"""Immutable records of which there is only ever one with given fields.

Equality and hashing are then by identity, so big terms cost nothing to compare, and
functions of them can be cached.
"""

from typing import ClassVar, NoReturn, Self, dataclass_transform


@dataclass_transform(frozen_default=True, eq_default=False)
class Interned:
    """A subclass lists its fields as a dataclass does. They are given by position."""

    _known: ClassVar[dict[tuple[object, ...], Self]]
    _fields: ClassVar[tuple[str, ...]]

    def __init_subclass__(cls) -> None:
        cls._known = {}
        cls._fields = tuple(cls.__annotations__)
        type.__setattr__(cls, "__match_args__", cls._fields)

    def __new__(cls, *given: object) -> Self:
        found = cls._known.get(given)
        if found is None:
            if len(given) < len(cls._fields):
                found = cls(*given, getattr(cls, cls._fields[len(given)]))
            else:
                found = object.__new__(cls)
                vars(found).update(zip(cls._fields, given, strict=True))
            found = cls._known.setdefault(given, found)
        return found

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is frozen")

    def __repr__(self) -> str:
        fields = (repr(getattr(self, name)) for name in self._fields)
        return f"{type(self).__name__}({', '.join(fields)})"

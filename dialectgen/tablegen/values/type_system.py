"""TableGen's types, and which of them convert to which."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from dialectgen.tablegen.syntax.tree import Place


class Type:
    """Equal types are the same object, except for record types."""

    __slots__ = ("_list", "depth", "is_nested", "name")

    def __init__(self, name: str) -> None:
        self.name = name
        self.is_nested = False
        """It is a list whose elements have parts of their own."""
        self.depth = 0
        self._list: ListType | None = None

    def __str__(self) -> str:
        return self.name

    def list_of(self) -> ListType:
        if self._list is None:
            self._list = ListType(self)
        return self._list

    def is_a(self, other: Type) -> bool:
        """Whether every value of this type is a value of `other` as it stands."""
        return self is other

    def converts_to(self, other: Type) -> bool:
        if self is INT:
            return other is INT or other is BIT or isinstance(other, BitsType)
        if self is BIT:
            return other is INT or other is BIT or other is bits_type(1)
        return self.is_a(other)


BIT = Type("bit")
INT = Type("int")
STRING = Type("string")
DAG = Type("dag")
UNTYPED = Type("?")


class BitsType(Type):
    __slots__ = ("width",)

    def __init__(self, width: int) -> None:
        super().__init__(f"bits<{width}>")
        self.width = width

    def converts_to(self, other: Type) -> bool:
        return self is other or other is INT or (other is BIT and self.width == 1)


@cache
def bits_type(width: int) -> BitsType:
    return BitsType(width)


class ListType(Type):
    __slots__ = ("element",)

    def __init__(self, element: Type) -> None:
        super().__init__(f"list<{element}>")
        self.element = element
        self.depth = element.depth + 1
        self.is_nested = element is DAG or isinstance(element, ListType | BitsType)

    def is_a(self, other: Type) -> bool:
        return isinstance(other, ListType) and self.element.is_a(other.element)

    def converts_to(self, other: Type) -> bool:
        return isinstance(other, ListType) and self.element.converts_to(other.element)


class Field(NamedTuple):
    type: Type
    place: Place
    """The last `let`, else the declaration."""
    has_field_keyword: bool


class Lineage:
    """A class's place in the hierarchy, and the types of its fields."""

    __slots__ = ("ancestors", "fields", "name", "parents", "superclasses", "type")

    def __init__(self, name: str) -> None:
        self.name = name
        self.parents: list[Lineage] = []
        self.superclasses: tuple[str, ...] = ()
        """Transitive, bases first."""
        self.ancestors = {self}
        self.fields: dict[str, Field] = {}
        self.type = RecordType((self,))

    def add_parent(self, parent: Lineage) -> None:
        self.parents.append(parent)
        self.superclasses += (*parent.superclasses, parent.name)
        self.ancestors |= parent.ancestors


class RecordType(Type):
    """The records that derive from all of `classes`."""

    __slots__ = ("_joins", "_wider", "classes")

    def __init__(self, classes: tuple[Lineage, ...]) -> None:
        names = ", ".join([lineage.name for lineage in classes])
        super().__init__(names if len(classes) == 1 else f"{{{names}}}")
        self.classes = classes
        self._joins: dict[RecordType, RecordType] = {}
        self._wider: set[Type] = {self}

    def derives_from(self, lineage: Lineage) -> bool:
        return any(lineage in own.ancestors for own in self.classes)

    def is_a(self, other: Type) -> bool:
        if other in self._wider:
            return True
        if isinstance(other, RecordType) and all(map(self.derives_from, other.classes)):
            self._wider.add(other)
            return True
        return False

    converts_to = is_a

    def join(self, other: RecordType) -> RecordType:
        """The narrowest type that holds both."""
        if other not in self._joins:
            shared, pending, seen = [], list(self.classes), set()
            while pending:
                lineage = pending.pop()
                if other.derives_from(lineage):
                    shared.append(lineage)
                elif lineage not in seen:
                    seen.add(lineage)
                    pending += lineage.parents
            self._joins[other] = record_type(shared)
        return self._joins[other]


def record_type(classes: Iterable[Lineage]) -> RecordType:
    distinct = sorted(set(classes), key=lambda lineage: lineage.name)
    return distinct[0].type if len(distinct) == 1 else RecordType(tuple(distinct))


def common_type(first: Type, second: Type) -> Type | None:
    """A type that values of both convert to."""
    if first is second:
        return first
    if isinstance(first, RecordType) and isinstance(second, RecordType):
        return first.join(second)
    if first.converts_to(second):
        return second
    if second.converts_to(first):
        return first
    if isinstance(first, ListType) and isinstance(second, ListType):
        element = common_type(first.element, second.element)
        return element and element.list_of()
    return None

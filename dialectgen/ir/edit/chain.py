"""A sequence that acts as a list, and also edits beside a known item in constant time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, MutableSequence
from typing import Any, TypeVar, overload

_T = TypeVar("_T")


class Chain(MutableSequence[_T]):
    """Distinct items in a doubly linked ring, where None stands for both ends.

    Access by number goes through a list that is made on demand, so llvmlite's own
    builder works on a chain at its usual cost. An iterator does not see later edits.
    """

    __slots__ = ("_list", "following", "preceding")

    def __init__(self, items: Iterable[_T]) -> None:
        following: dict[_T | None, _T | None] = {}
        preceding: dict[_T | None, _T | None] = {}
        previous, listed = None, list(items)
        for item in listed:
            following[previous], preceding[item], previous = item, previous, item
        following[previous], preceding[None] = None, previous
        self.following, self.preceding = following, preceding
        self._list: list[_T] | None = listed

    def link(self, item: _T, before: _T | None) -> None:
        """Inserts `item` before another, or at the end."""
        following, preceding = self.following, self.preceding
        if item in following:
            raise ValueError(f"{item!r} is in the list already")
        previous = preceding[item] = preceding[before]
        following[previous] = preceding[before] = item
        following[item] = before
        self._list = None

    def unlink(self, item: _T) -> _T | None:
        """Takes `item` out, and returns the one that followed it."""
        successor, previous = self.following.pop(item), self.preceding.pop(item)
        self.following[previous] = successor
        self.preceding[successor] = previous
        self._list = None
        return successor

    def cut_out(self, run: list[_T]) -> None:
        """Takes out items that follow one another, unseen by a subclass."""
        if run:
            previous, successor = self.preceding[run[0]], self.following[run[-1]]
            for item in run:
                del self.following[item], self.preceding[item]
            self.following[previous] = successor
            self.preceding[successor] = previous
            self._list = None

    def onward(self, item: _T | None) -> Iterator[_T]:
        """The items from `item` to the end. Edit nothing meanwhile."""
        following = self.following
        while item is not None:
            yield item
            item = following[item]

    def _items(self) -> list[_T]:
        if self._list is None:
            self._list = items = []
            following = self.following
            item = following[None]
            while item is not None:
                items.append(item)
                item = following[item]
        return self._list

    def _reset(self, items: list[_T]) -> None:
        for item in self._items():
            self.unlink(item)
        for item in items:
            self.link(item, None)

    def __len__(self) -> int:
        return len(self.following) - 1

    def __contains__(self, item: object) -> bool:
        return item is not None and item in self.following

    def __iter__(self) -> Iterator[_T]:
        return iter([*(self._list or self._items())])

    def __reversed__(self) -> Iterator[_T]:
        return iter(self._items()[::-1])

    @overload
    def __getitem__(self, index: int) -> _T: ...
    @overload
    def __getitem__(self, index: slice) -> list[_T]: ...
    def __getitem__(self, index: int | slice) -> _T | list[_T]:
        if index in (0, -1):
            end = (self.preceding if index else self.following)[None]
            if end is not None:
                return end
        return self._items()[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        items = self.copy()
        items[index] = value
        self._reset(items)

    def __delitem__(self, index: int | slice) -> None:
        items = self._items()
        for item in items[index] if isinstance(index, slice) else [items[index]]:
            self.unlink(item)
        del items[index]
        self._list = items

    def insert(self, index: int, value: _T) -> None:
        if index >= len(self):
            self.append(value)
        else:
            items = self._items()
            self.link(value, items[max(index, -len(items))] if items else None)
            items.insert(index, value)
            self._list = items

    def append(self, value: _T) -> None:
        items = self._list
        self.link(value, None)
        if items is not None:
            items.append(value)
            self._list = items

    def remove(self, value: _T) -> None:
        if value not in self:
            raise ValueError(f"{value!r} is not in the list")
        self.unlink(value)

    def index(self, value: Any, *bounds: int) -> int:
        return self._items().index(value, *bounds)

    def copy(self) -> list[_T]:
        return self._items().copy()

    def reverse(self) -> None:
        self._reset(self._items()[::-1])

    def sort(self, **options: Any) -> None:
        items = self.copy()
        items.sort(**options)
        self._reset(items)

    def __add__(self, other: Iterable[_T]) -> list[_T]:
        return [*self, *other]

    def __radd__(self, other: Iterable[_T]) -> list[_T]:
        return [*other, *self]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | Chain) and self._items() == list(other)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is a list: copying the links would recurse as deep as the chain is long."""
        return list, (), None, iter(self)

    def __repr__(self) -> str:
        return repr(self._items())

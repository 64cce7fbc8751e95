"""Which instructions use each of a function's instructions, arguments and blocks."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import Any

from llvmlite import ir

from dialectgen.ir.slots import forget_text, operands_of

LOCAL = (ir.Instruction, ir.Argument, ir.Block)
_ATTRIBUTE = "_dialectgen_uses"


class Journal:
    """The edits since somebody last emptied it."""

    def __init__(self) -> None:
        self.edited = False
        self.touched: list[ir.Instruction] = []
        """Instructions that were added, moved or given other operands."""
        self.released: list[ir.Value] = []
        """Values that lost a user."""


class Uses:
    """A function's use lists. Instructions are entered when somebody next asks."""

    __slots__ = ("_users", "_waiting", "journal")

    def __init__(self) -> None:
        self._users: dict[ir.Value, dict[ir.Instruction, None]] = {}
        self._waiting: dict[ir.Instruction, None] = {}
        self.journal: Journal | None = None

    def attach(self, function: ir.Function) -> None:
        setattr(function, _ATTRIBUTE, self)

    def restart(self, instructions: Iterable[ir.Instruction]) -> None:
        """Forgets all that is known. `instructions` are all of the function's."""
        self._users = {}
        self._waiting = dict.fromkeys(instructions)

    def users(self, value: ir.Value) -> Collection[ir.Instruction]:
        """A live view, in the order in which the uses were entered."""
        if self._waiting:
            self._enter_waiting()
        return self._users.get(value, ())

    def _enter_waiting(self) -> None:
        users = self._users
        for user in self._waiting:
            if user.opname in _GROWING:
                watch(user)
            for operand in operands_of(user):
                if isinstance(operand, LOCAL):
                    if operand in users:
                        users[operand][user] = None
                    else:
                        users[operand] = {user: None}
        self._waiting = {}

    def add(self, user: ir.Instruction) -> None:
        """`user` has joined the function, or has new operands after a `remove`."""
        self._waiting[user] = None
        if user.opname in _GROWING:
            watch(user)
        if journal := self.journal:
            journal.edited = True
            journal.touched.append(user)

    def remove(self, user: ir.Instruction) -> None:
        """`user` has left the function, or is about to get new operands."""
        operands = operands_of(user)
        self._waiting.pop(user, None)
        for operand in operands:
            if isinstance(operand, LOCAL):
                self._drop(operand, user)
        if journal := self.journal:
            journal.edited = True
            journal.released += operands

    def _drop(self, value: ir.Value, user: ir.Instruction) -> None:
        users = self._users.get(value)
        if users is not None:
            users.pop(user, None)
            if not users:
                del self._users[value]

    def exchange(
        self, user: ir.Instruction, old: ir.Value | None, new: ir.Value
    ) -> None:
        """`user` now uses `new`, and no longer uses `old`."""
        if isinstance(old, LOCAL):
            self._drop(old, user)
        if isinstance(new, LOCAL):
            self._users.setdefault(new, {})[user] = None
        if journal := self.journal:
            journal.edited = True
            journal.touched.append(user)
            if old is not None:
                journal.released.append(old)


def known_uses(function: ir.Function) -> Uses | None:
    """The function's use lists, if it is tracked."""
    return getattr(function, _ATTRIBUTE, None)


def uses_around(instruction: ir.Instruction) -> Uses | None:
    """The use lists that an edit of `instruction` must keep right."""
    block = instruction.parent
    uses = known_uses(block.parent)
    return uses if uses is not None and instruction in block.instructions else None


def _reporting(edit: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: WatchedList, *arguments: Any, **options: Any) -> Any:
        uses = uses_around(self.owner)
        if uses:
            uses.remove(self.owner)
        try:
            return edit(self, *arguments, **options)
        finally:
            self.places = None
            forget_text(self.owner)
            if uses:
                uses.add(self.owner)

    return method


class WatchedList(list[Any]):
    """Operands that llvmlite adds to an instruction after making it, such as a phi's."""

    def __init__(self, owner: ir.Instruction, items: Iterable[Any]) -> None:
        super().__init__(items)
        self.owner = owner
        self.places: dict[int, list[int]] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (), None, iter(self)

    def append(self, item: Any) -> None:
        super().append(item)
        forget_text(self.owner)
        uses = uses_around(self.owner)
        for value in item if isinstance(item, tuple) else [item]:
            if self.places is not None:
                self.places.setdefault(id(value), []).append(len(self) - 1)
            if uses and isinstance(value, ir.Value):
                uses.exchange(self.owner, None, value)

    def places_of(self, value: ir.Value) -> list[int]:
        """Which pairs hold `value`. A phi can have as many as a function has blocks."""
        if self.places is None:
            self.places = {}
            for index, pair in enumerate(self):
                for member in pair:
                    self.places.setdefault(id(member), []).append(index)
        return self.places.get(id(value), [])

    def exchange(self, old: ir.Value, new: ir.Value) -> None:
        """Replaces `old` in every pair, and reports nothing."""
        places = self.places_of(old)
        for index in places:
            pair = tuple(new if member is old else member for member in self[index])
            super().__setitem__(index, pair)
        assert self.places is not None
        self.places.pop(id(old), None)
        self.places.setdefault(id(new), []).extend(places)

    __setitem__ = _reporting(list.__setitem__)
    __delitem__ = _reporting(list.__delitem__)
    __iadd__ = _reporting(list.__iadd__)
    clear = _reporting(list.clear)
    extend = _reporting(list.extend)
    insert = _reporting(list.insert)
    pop = _reporting(list.pop)
    remove = _reporting(list.remove)
    reverse = _reporting(list.reverse)
    sort = _reporting(list.sort)


_GROWING = {
    "phi": "incomings",
    "switch": "cases",
    "indirectbr": "destinations",
    "landingpad": "clauses",
}


def watch(instruction: ir.Instruction) -> WatchedList | None:
    """The instruction's growing list of operands, if it has one, watched from now on."""
    field = _GROWING.get(instruction.opname, "")
    items = getattr(instruction, field, None)
    if items is not None and not isinstance(items, WatchedList):
        items = WatchedList(instruction, items)
        setattr(instruction, field, items)
        forget_text(instruction)
    return items

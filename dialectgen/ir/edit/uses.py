"""Which instructions use each of a function's instructions, arguments and blocks."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import Any, cast

from llvmlite import ir

from dialectgen.ir.edit.slots import (
    CACHED_TEXT,
    LOCAL,
    ROLES,
    WITH_FIELDS,
    WRAPPER,
    forget_text,
    is_debug_use,
    operands_of,
    substitute_operands,
)

_Table = dict[ir.Value, dict[ir.Instruction, None]]
_ATTRIBUTE = "_dialectgen_uses"
_BUNDLED = "extra_operands"
# All their operands are in `operands`, and in fields as well.
_WITH_COPIES = frozenset({"getelementptr", "extractvalue", "insertvalue"})


class Journal:
    """The edits since somebody last emptied it."""

    def __init__(self) -> None:
        self.edited = False
        self.touched: list[ir.Instruction] = []
        """Instructions that were added, moved or given other operands."""
        self.released: list[ir.Value] = []
        """Values that lost a user, and may have none left."""


class Uses:
    """A function's use lists, made when somebody first asks.

    Rewriting spends most of its time here, so the common cases are written out.
    """

    __slots__ = ("_function", "_has_debug_uses", "_irregular", "_table", "journal")

    def __init__(self, function: ir.Function) -> None:
        self._function = function
        self._table: _Table | None = None
        self._has_debug_uses = False
        self._irregular: set[ir.Instruction] = set()
        """The users that keep an operand elsewhere than in `operands`."""
        self.journal: Journal | None = None
        setattr(function, _ATTRIBUTE, self)

    def forget(self) -> None:
        self._table = None

    def table(self) -> _Table:
        """The users of each value that has any, in the order in which they came."""
        if self._table is None:
            self._table, self._irregular = {}, set()
            journal, self.journal = self.journal, None
            for block in self._function.blocks:
                for instruction in block.instructions:
                    self.add(instruction)
            self.journal = journal
        return self._table

    def users(self, value: ir.Value) -> Collection[ir.Instruction]:
        """A live view: copy it before editing."""
        return (self._table or self.table()).get(value, ())

    def is_used(self, value: ir.Value) -> bool:
        """Whether there is a user other than the value itself and debug records."""
        users = (self._table or self.table()).get(value)
        if not users:
            return False
        if not self._has_debug_uses:
            return value not in users or len(users) > 1
        # Iterating a dict passes over all that was deleted from it; this does not.
        last, _ = users.popitem()
        users[last] = None
        if last is not value and not is_debug_use(last):
            return True
        return any(user is not value and not is_debug_use(user) for user in users)

    def add(self, user: ir.Instruction) -> None:
        """`user` has joined the function, or has new operands after a `remove`."""
        if journal := self.journal:
            journal.edited = True
            journal.touched.append(user)
        table, operands, opname = self._table, user.operands, user.opname
        if opname in _WITH_COPIES and table is not None:
            self._irregular.add(user)
        elif (
            table is None
            or opname in WITH_FIELDS
            or (getattr(user, _BUNDLED, None) if opname == "call" else opname[0] == "#")
        ):
            self._add_anywhere(user)
            return
        for operand in operands:
            role = ROLES[type(operand)]
            if role is LOCAL:
                if operand in table:
                    table[operand][user] = None
                else:
                    table[operand] = {user: None}
            elif role is WRAPPER:
                self._add_anywhere(user)
                return

    def _add_anywhere(self, user: ir.Instruction) -> None:
        """Finds the operands wherever they are kept."""
        operands, table = operands_of(user), self._table
        self._has_debug_uses |= is_debug_use(user)
        if operands is not user.operands or user.opname in WITH_FIELDS:
            self._irregular.add(user)
            watch(user)
        if table is not None:
            for operand in operands:
                if ROLES[type(operand)] is LOCAL:
                    table.setdefault(operand, {})[user] = None

    def remove(self, user: ir.Instruction) -> None:
        """`user` has left the function, or is about to get new operands."""
        table, journal, operands = self._table, self.journal, user.operands
        if journal:
            journal.edited = True
        if table is None:
            if journal:
                journal.released += operands_of(user)
            return
        if user in self._irregular:
            self._irregular.remove(user)
            operands = operands_of(user)
        for operand in operands:
            if ROLES[type(operand)] is LOCAL and (users := table.get(operand)):
                users.pop(user, None)
                if not users:
                    del table[operand]
                if journal and (not users or self._has_debug_uses or operand in users):
                    journal.released.append(operand)

    def exchange(
        self, user: ir.Instruction, old: ir.Value | None, new: ir.Value
    ) -> None:
        """`user` now uses `new`, and no longer uses `old`."""
        if (table := self._table) is not None:
            if (
                old is not None
                and ROLES[type(old)] is LOCAL
                and (users := table.get(old))
            ):
                users.pop(user, None)
                if not users:
                    del table[old]
            if ROLES[type(new)] is LOCAL:
                table.setdefault(new, {})[user] = None
        if ROLES[type(new)] is WRAPPER:
            self._irregular.add(user)
            self._has_debug_uses |= is_debug_use(user)
        if journal := self.journal:
            journal.edited = True
            journal.touched.append(user)
            if old is not None:
                journal.released.append(old)

    def redirect(self, old: ir.Value, new: ir.Value) -> None:
        """Makes every user of the local value `old` use `new`."""
        table = self._table or self.table()
        users = table.pop(old, None)
        if not users:
            return
        for user in users:
            operands = user.operands
            if user in self._irregular or (
                user.opname == "call" and operands[0] is old
            ):
                replace_in(user, old, new)
            else:
                user.operands = changed = list(operands)
                index = 0
                for each in operands:  # A comprehension would be a call.
                    if each is old:
                        changed[index] = new
                    index += 1  # noqa: SIM113
                if hasattr(user, CACHED_TEXT):
                    delattr(user, CACHED_TEXT)
        if ROLES[type(new)] is LOCAL and table.setdefault(new, users) is not users:
            table[new].update(users)
        if self.journal:
            self.journal.edited = True
            self.journal.touched += users


def replace_in(user: ir.Instruction, old: ir.Value, new: ir.Value) -> None:
    """Replaces the very object `old`, and reports nothing."""
    pairs = watch(user) if user.opname in ("phi", "switch") else None
    if pairs is not None and (user.opname == "phi" or isinstance(old, ir.Block)):
        pairs.exchange(old, new)
        if isinstance(user, ir.SwitchInstr) and user.default is old:
            user.default = cast(ir.Block, new)
        forget_text(user)
    else:
        substitute_operands(user, lambda operand: new if operand is old else operand)
        watch(user)


def known_uses(function: ir.Function) -> Uses | None:
    """The function's use lists, if it is tracked."""
    return getattr(function, _ATTRIBUTE, None)


def uses_around(instruction: ir.Instruction) -> Uses | None:
    """The use lists that an edit of `instruction` must keep right."""
    block = instruction.parent
    uses = known_uses(block.parent)
    if uses is None or block not in block.parent.blocks:
        return None
    return uses if instruction in block.instructions else None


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

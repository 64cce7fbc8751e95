"""The shapes that a phrase can take when it is too long for a line, and what each costs."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from dialectgen.tablegen.syntax.formatter.words import Word

WIDTH = 100
INDENT = 2
HANG = 4
_NEVER_FITS = 10**9
_DEEPEST_MARGIN = 80
# A phrase nested deeper than this takes its first shape, which bounds the search.
_TALLEST_SEARCHED = 7

_LINE_COST = 10
_OVERFLOW_COST = 100  # For each character past the width.


class Packing(Enum):
    """Which items may share a line, once they do not all fit on one."""

    ALL = auto()
    SHORT = auto()
    NONE = auto()


class Break(NamedTuple):
    word: Word
    column: int


class Room(NamedTuple):
    column: int
    margin: int
    """What a hanging line is indented from."""
    reserve: int
    """How much must follow on the last line."""


class Phrase:
    def __init__(self, parts: Sequence["Phrase"]) -> None:
        self.first: Word = parts[0].first
        self.height: int = max(part.height for part in parts)
        self.width: int = parts[0].width + sum(
            _NEVER_FITS if part.first.starts_line else part.spaced for part in parts[1:]
        )
        self._best: dict[Room, Pen] = {}

    @property
    def spaced(self) -> int:
        return self.width + self.first.follows_space

    def shapes(self, room: Room) -> Iterator["Pen"]:
        raise NotImplementedError

    def best(self, room: Room) -> "Pen":
        if room.column + self.width + room.reserve <= WIDTH:
            return Pen(room.column + self.width)
        if room not in self._best:
            shapes = self.shapes(room)
            self._best[room] = (
                next(shapes)
                if self.height > _TALLEST_SEARCHED
                else min(shapes, key=lambda pen: pen.cost)
            )
        return self._best[room]


class Pen:
    """One way of laying out a phrase, as far as it has got."""

    __slots__ = ("breaks", "column", "cost", "is_fresh")

    def __init__(self, column: int, cost: int = 0) -> None:
        self.column = column
        self.cost = cost
        self.breaks: list[Break] = []
        self.is_fresh = True

    def start_line(self, phrase: Phrase, column: int) -> None:
        self.column, self.is_fresh = min(column, _DEEPEST_MARGIN), True
        self.breaks.append(Break(phrase.first, self.column))
        self.cost += _LINE_COST

    def column_of(self, phrase: Phrase) -> int:
        """Where `phrase` would start on this line."""
        return self.column + (phrase.first.follows_space and not self.is_fresh)

    def holds(self, phrase: Phrase, reserve: int) -> bool:
        """Whether `phrase` can go on this line with no break of ours."""
        if phrase.first.starts_line:
            return False
        column = self.column_of(phrase)
        if phrase.width < _NEVER_FITS:
            return column + phrase.width + reserve <= WIDTH
        return not phrase.height and not phrase.best(Room(column, 0, reserve)).cost

    def put(self, phrase: Phrase, margin: int, reserve: int = 0) -> bool:
        """Says whether the phrase itself was broken."""
        if phrase.first.starts_line and not self.is_fresh:
            margin += HANG
            self.start_line(phrase, margin)
        laid = phrase.best(Room(self.column_of(phrase), margin, reserve))
        self.column, self.is_fresh = laid.column, False
        self.cost += laid.cost
        self.breaks += laid.breaks
        return bool(laid.breaks)

    def fill(self, items: Sequence[Phrase], room: Room, packing: Packing) -> None:
        """Later lines start at `room.column`. An item that is broken shares no line."""
        is_shut = False
        for index, item in enumerate(items):
            reserve = room.reserve if index == len(items) - 1 else 0
            stands_alone = packing is not Packing.ALL and (
                packing is Packing.NONE or not _is_short(item)
            )
            if index and (is_shut or stands_alone or not self.holds(item, reserve)):
                self.start_line(item, room.column)
            margin = room.column if index else room.margin
            is_shut = self.put(item, margin, reserve) or stands_alone


class Atom(Phrase):
    def __init__(self, word: Word) -> None:
        self.first, self.height = word, 0
        self.width = _NEVER_FITS if "\n" in word.text else len(word.text)
        self._best = {}

    def shapes(self, room: Room) -> Iterator[Pen]:
        head, *rest = self.first.text.split("\n")
        end = room.column + len(head)
        if rest:
            yield Pen(len(rest[-1]), _OVERFLOW_COST * max(end - WIDTH, 0))
        else:
            past = min(end + room.reserve - WIDTH, len(head) + room.reserve)
            yield Pen(end, _OVERFLOW_COST * past)


class Run(Phrase):
    """Parts with no break between them."""

    def __init__(self, parts: Sequence[Phrase]) -> None:
        super().__init__(parts)
        self.parts = parts

    def shapes(self, room: Room) -> Iterator[Pen]:
        reserves = [room.reserve]
        for part in self.parts[:0:-1]:
            is_whole = isinstance(part, Atom) and part.width < _NEVER_FITS
            reserve = part.spaced + reserves[-1] if is_whole else 1
            reserves.append(0 if part.first.starts_line else reserve)
        pen = Pen(room.column)
        for part in self.parts:
            pen.put(part, room.margin, reserves.pop())
        yield pen


def _is_short(item: Phrase) -> bool:
    """One small word, and perhaps its comma."""
    return item.width <= min(len(item.first.mark) + 1, 32)


class Row(Phrase):
    """Pasted values, parents or bindings: a sequence with no brackets."""

    def __init__(self, items: Sequence[Phrase], packing: Packing) -> None:
        super().__init__(items)
        self._items, self._packing = items, packing

    def shapes(self, room: Room) -> Iterator[Pen]:
        # Where it starts a line, what continues it must not look like the next argument.
        is_continued = room.column == room.margin and self._items[1].first.mark == "#"
        aligned = room.column + INDENT * is_continued
        for column, cost in ((aligned, 0), (room.margin + HANG, 15)):
            if column <= aligned:
                pen = Pen(room.column, cost)
                pen.fill(self._items, room._replace(column=column), self._packing)
                yield pen


class Pair(Phrase):
    """`name =` and its value, or a record's name and `: parents`."""

    def __init__(self, left: Phrase, right: Phrase, break_cost: int) -> None:
        super().__init__((left, right))
        self._left, self._right, self._break_cost = left, right, break_cost

    def shapes(self, room: Room) -> Iterator[Pen]:
        pen = Pen(room.column)
        if not pen.put(self._left, room.margin) and not self._right.first.starts_line:
            pen.put(self._right, room.margin, room.reserve)
            yield pen
        pen = Pen(room.column, self._break_cost)
        pen.put(self._left, room.margin)
        pen.start_line(self._right, room.margin + HANG)
        pen.put(self._right, room.margin + HANG, room.reserve)
        yield pen


class Brackets(Phrase):
    """`opener` includes a dag's operator, and each item its comma."""

    def __init__(
        self,
        opener: Phrase,
        items: Sequence[Phrase],
        closer: Atom,
        packing: Packing,
        *,
        prefers_block: bool,
        has_last_comma: bool,
    ) -> None:
        super().__init__((opener, *items, closer))
        self.height += 1
        self._opener, self._items, self._closer = opener, items, closer
        self._packing, self._prefers_block = packing, prefers_block
        self._needs_block = closer.first.starts_line or has_last_comma
        if has_last_comma:
            self.width = _NEVER_FITS
        if packing is Packing.SHORT and self._needs_block | prefers_block:
            self._packing = packing if all(map(_is_short, items)) else Packing.NONE

    def shapes(self, room: Room) -> Iterator[Pen]:
        if self._needs_block or (self._prefers_block and self._items):
            yield self._block(room)
            return
        if not self._items:
            pen = self._opened(room)
            pen.put(self._closer, room.margin, room.reserve)
            yield pen
            return
        inner = room._replace(reserve=room.reserve + self._closer.spaced)
        is_cramped = self.height > _TALLEST_SEARCHED and room.column > WIDTH // 2
        if not (self._items[0].first.starts_line or is_cramped):
            yield self._aligned(inner)
            yield from self._hugging(inner)
        yield self._block(room) if self.first.mark in "[{" else self._hanging(inner)

    def _opened(self, room: Room, cost: int = 0) -> Pen:
        pen = Pen(room.column, cost)
        pen.put(self._opener, room.margin)
        return pen

    def _filled(self, pen: Pen, column: int, room: Room) -> Pen:
        inner = Room(column, column, room.reserve)
        pen.fill(self._items, inner, self._packing)
        return pen

    def _closed(self, pen: Pen) -> Pen:
        pen.column += self._closer.spaced % _NEVER_FITS
        return pen

    def _aligned(self, room: Room) -> Pen:
        """Every line starts under the first item."""
        pen = self._opened(room)
        return self._closed(self._filled(pen, pen.column_of(self._items[0]), room))

    def _hanging(self, room: Room) -> Pen:
        """The items start on the next line."""
        pen = self._opened(room, 25 if self.first.mark == "(" else 12)
        pen.start_line(self._items[0], room.margin + HANG)
        return self._closed(self._filled(pen, pen.column, room))

    def _hugging(self, room: Room) -> Iterator[Pen]:
        """Only the last item is broken, as if it stood without these brackets."""
        *others, last = self._items
        if self._packing is not Packing.ALL or (others and last.first.mark != "["):
            return
        pen = self._opened(room, 1)
        for item in others:
            if not pen.holds(item, 0):
                return
            pen.put(item, room.margin)
        if not last.first.starts_line:
            pen.put(last, room.margin, room.reserve)
            yield self._closed(pen)

    def _block(self, room: Room) -> Pen:
        """The closing bracket has a line of its own."""
        pen = self._opened(room)
        if self._items:
            pen.start_line(self._items[0], room.margin + INDENT)
            self._filled(pen, pen.column, room._replace(reserve=0))
        pen.start_line(self._closer, room.margin)
        pen.put(self._closer, room.margin, room.reserve)
        return pen

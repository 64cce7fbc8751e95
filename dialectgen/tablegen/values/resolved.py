"""The values that are not Python's own, and how TableGen prints every value."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from dialectgen.diagnostics import Span
from dialectgen.tablegen.syntax.tree import Place, span_of

if TYPE_CHECKING:
    from dialectgen.tablegen.records import Value


class Code(str):
    """A string written as `[{ ... }]`, which is also how it prints."""

    __slots__ = ()


class Verbatim(str):
    """Syntax to be printed as it is, among values."""

    __slots__ = ()


class Unresolved:
    """A value that still refers to something unset. `str` gives it in TableGen syntax."""

    __slots__ = ()

    def __str__(self) -> str:
        return "".join(printed(self))

    def __repr__(self) -> str:
        return f"Unresolved({brief(self)!r})"

    def _pieces(self) -> Sequence[Value]:
        raise NotImplementedError

    def _exposed(self) -> Value:
        """As a back end sees it: a list, dag or bits with unresolved parts, if it is."""
        return self


class Bits:
    """A `bits<n>` value, least significant bit first. `int` gives its number."""

    __slots__ = ("_number", "bits")

    def __init__(self, bits: tuple[int | Unresolved | None, ...]) -> None:
        self.bits = bits
        self._number: int | None = None

    def __int__(self) -> int:
        if self._number is None:
            if not all(isinstance(bit, int) for bit in self.bits):
                raise ValueError(f"not every bit of {brief(self)} is set")
            self._number = int("0" + "".join(map(str, reversed(self.bits))), 2)
        return self._number

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Bits) and self.bits == other.bits

    def __hash__(self) -> int:
        return hash(self.bits)

    def __str__(self) -> str:
        return "".join(printed(self))

    def __repr__(self) -> str:
        return f"Bits({self.bits!r})"

    def _pieces(self) -> Sequence[Value]:
        return enclosed("{ ", self.bits[::-1], " }")


class DagPlaces(NamedTuple):
    whole: Place | None
    arguments: tuple[Place | None, ...]


class Dag:
    """`(operator:$name argument:$name, ...)`. Spans are where the parts were written.

    Dags compare and hash by content, wherever they were written.
    """

    __slots__ = (
        "_arg_spans",
        "_depth",
        "_hash",
        "_places",
        "_span",
        "_weight",
        "args",
        "names",
        "operator",
        "operator_name",
    )

    def __init__(
        self,
        operator: Value,
        operator_name: str | None,
        args: tuple[Value, ...],
        names: tuple[str | None, ...],
        places: DagPlaces | None = None,
    ) -> None:
        self.operator = operator
        self.operator_name = operator_name
        self.args = args
        self.names = names
        self._places = places or DagPlaces(None, (None,) * len(args))
        self._span: Span | None = None
        self._arg_spans: tuple[Span | None, ...] | None = None
        self._weight, self._depth = measure((operator, *args))
        self._hash = hash((operator, operator_name, args, names))

    @property
    def span(self) -> Span | None:
        if self._span is None and self._places.whole:
            self._span = span_of(self._places.whole)
        return self._span

    @property
    def arg_spans(self) -> tuple[Span | None, ...]:
        if self._arg_spans is None:
            places = self._places.arguments
            self._arg_spans = tuple([span_of(at) if at else None for at in places])
        return self._arg_spans

    def __eq__(self, other: object) -> bool:
        pending: list[tuple[object, object]] = [(self, other)]
        while pending:
            ours, theirs = pending.pop()
            if ours is theirs:
                continue
            if not (isinstance(ours, Dag) and isinstance(theirs, Dag)):
                if isinstance(ours, Dag) or isinstance(theirs, Dag) or ours != theirs:
                    return False
            elif (ours.operator_name, ours.names) != (
                theirs.operator_name,
                theirs.names,
            ):
                return False
            else:
                pending.append((ours.operator, theirs.operator))
                pending += zip(ours.args, theirs.args, strict=True)
        return True

    def __hash__(self) -> int:
        return self._hash

    def __str__(self) -> str:
        return "".join(printed(self))

    def __repr__(self) -> str:
        return f"Dag({brief(self)!r})"

    def _pieces(self) -> Sequence[Value]:
        return dag_pieces(
            (self.operator, *self.args), (self.operator_name, *self.names)
        )


_CONTAINERS = frozenset((tuple, Dag, Bits))


def measure(items: Sequence[Value]) -> tuple[int, int]:
    """How many parts `items` hold and how deep they nest. A shared part counts each time."""
    weight, depth = len(items), 0
    if not _CONTAINERS.isdisjoint(map(type, items)):
        known: dict[int, tuple[int, int]] = {}
        for item in items:
            if isinstance(item, Dag):
                inner = item._weight, item._depth
            elif isinstance(item, tuple):
                inner = known[id(item)] = known.get(id(item)) or measure(item)
            else:
                inner = (len(item.bits) if isinstance(item, Bits) else 0), 0
            weight, depth = weight + inner[0], max(depth, inner[1])
    return weight, depth + 1


def enclosed(opening: str, items: Iterable[Value], closing: str) -> list[Value]:
    comma = Verbatim(", ")
    pieces = [piece for item in items for piece in (comma, item)]
    return [Verbatim(opening), *pieces[1:], Verbatim(closing)]


def dag_pieces(parts: Sequence[Value], names: Sequence[str | None]) -> list[Value]:
    """The first of `parts` is the operator."""
    pieces: list[Value] = []
    for index, (part, name) in enumerate(zip(parts, names, strict=True)):
        pieces += Verbatim(("(", " ", ", ")[min(index, 2)]), part
        if name is not None:
            pieces.append(Verbatim(f":${name}"))
    return [*pieces, Verbatim(")")]


def printed(value: Value) -> Iterator[str]:
    """`value` in TableGen syntax, in pieces, so that the caller can stop early."""
    pending: list[Value] = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, Verbatim):
            yield item
        elif isinstance(item, str):
            yield f"[{{{item}}}]" if isinstance(item, Code) else f'"{item}"'
        elif isinstance(item, tuple):
            pending += reversed(enclosed("[", item, "]"))
        elif isinstance(item, Bits | Dag | Unresolved):
            pending += reversed(item._pieces())
        else:
            yield "?" if item is None else str(item)


def brief(value: Value, longest: int = 80) -> str:
    """`value` in TableGen syntax, cut short and on one line, to fit in a message."""
    text = ""
    for piece in printed(value):
        text += piece[: longest + 1].replace("\n", "\\n")
        if len(text) > longest:
            return text[:longest] + "..."
    return text

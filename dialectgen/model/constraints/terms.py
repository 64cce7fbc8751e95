"""Terms: the types and numbers that constraints speak of, as plain data."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import Enum
from functools import cache, cached_property
from typing import TYPE_CHECKING, ClassVar, TypeAlias

from dialectgen.mangling import spell
from dialectgen.model.constraints.interned import Interned

if TYPE_CHECKING:
    from dialectgen.model.constraints.formulas import Formula

WIDEST_INTEGER = 1 << 23
_TARGET = "target:"


class Sort(Enum):
    TYPE = "a type"
    NUMBER = "a number"
    STRING = "a string"
    FLOAT = "a floating-point number"
    ARRAY = "an array"

    @property
    def is_opaque(self) -> bool:
        """Whether no term can be a constant of this sort."""
        return self not in (Sort.TYPE, Sort.NUMBER)


class Var(Interned):
    """An operand, a result or a capture. The generator's own start with `%`."""

    name: str

    @cached_property
    def is_temporary(self) -> bool:
        return self.name.startswith("%")

    @property
    def hint(self) -> str:
        """The name, or for a temporary what its predicate calls it, which may be nothing."""
        return self.name.partition(":")[2] if self.is_temporary else self.name


class Head(Interned):
    """A family of types, whose parts are `types` types and then `numbers` numbers."""

    name: str
    types: int = 0
    numbers: int = 0
    sentinel: int = 0
    """If IR holds a dialect's type as a named struct, the width of its first member."""

    @property
    def target_name(self) -> str | None:
        return (
            self.name.removeprefix(_TARGET) if self.name.startswith(_TARGET) else None
        )

    def sort_of(self, index: int) -> Sort:
        return Sort.TYPE if index < self.types else Sort.NUMBER


class Shape(Interned):
    """A type, given by its family and its parts."""

    head: Head
    parts: tuple[Term, ...] = ()


class Operation:
    """A way to compute a number from one part or two. `operations` has them all."""

    predicate: ClassVar[str]
    words: ClassVar[str]
    """What stands before one part, or between two."""
    python: ClassVar[str]
    """A function, or an operator."""
    is_size: ClassVar[bool] = False
    """The result is positive, and small enough for a width or a count."""
    keeps_sizes: ClassVar[bool] = False
    """The result is a size if the parts are."""

    def __call__(self, *parts: Term) -> Term:
        """The result if it is known and defined; otherwise the computation."""
        result = self.result(*parts)
        return Computed(self, parts) if result is None else result

    def result(self, *parts: Term) -> Term | None:
        match parts:
            case int(left), int(right):
                return self.on_numbers(left, right)
        return None

    def on_numbers(self, left: int, right: int) -> int | None:
        return None

    def needs(self, *parts: Term) -> Iterable[Formula]:
        """What must hold for there to be a result."""
        return ()

    def solve(self, index: int, result: Term, other: Term) -> Term | None:
        """Part `index` of two, from the result and the other; None if it does not follow."""
        return None

    def needs_once_solved(self, *parts: Term) -> Iterable[Formula]:
        """What `solve` does not see to, of the parts that it gives."""
        return ()


class Computed(Interned):
    """A number that is not known yet."""

    operation: Operation
    parts: tuple[Term, ...]


class Part(Interned):
    """A part of a type that is known to be of the family `head`. Only plans have these."""

    whole: Term
    head: Head
    index: int


Term: TypeAlias = int | Var | Shape | Computed | Part

INTEGER = Head("integer", 0, 1)  # width
POINTER = Head("pointer", 0, 1)  # address space
VECTOR = Head("vector", 1, 2)  # element, count, 1 if scalable
ARRAY = Head("array", 1, 1)  # element, count


def keyword_type(keyword: str) -> Shape:
    return Shape(Head(keyword))


def integer(width: Term) -> Shape:
    return Shape(INTEGER, (width,))


def pointer(address_space: Term = 0) -> Shape:
    return Shape(POINTER, (address_space,))


def vector(element: Term, count: Term, scalable: Term = 0) -> Shape:
    return Shape(VECTOR, (element, count, scalable))


def struct(*members: Term) -> Shape:
    return Shape(Head("struct", len(members)), members)


def target(
    name: str, types: tuple[Term, ...], numbers: tuple[Term, ...], sentinel: int = 0
) -> Shape:
    head = Head(_TARGET + name, len(types), len(numbers), sentinel)
    return Shape(head, types + numbers)


VOID = keyword_type("void")


def subterms(term: Term) -> Iterator[Term]:
    """Every term within `term`, parts before wholes."""
    if isinstance(term, Shape | Computed):
        for part in term.parts:
            yield from subterms(part)
    elif isinstance(term, Part):
        yield from subterms(term.whole)
    yield term


@cache
def variables(term: Term) -> tuple[Var, ...]:
    """Each occurrence of a variable, from left to right."""
    if isinstance(term, int):
        return ()
    if isinstance(term, Var):
        return (term,)
    if isinstance(term, Part):
        return variables(term.whole)
    return tuple(found for part in term.parts for found in variables(part))


@cache
def is_constant(term: Term) -> bool:
    if isinstance(term, Shape):
        return all(map(is_constant, term.parts))
    return isinstance(term, int)


def substitute(term: Term, value_of: Callable[[Var], Term]) -> Term:
    """`term` with its variables replaced, and whatever is then known worked out."""
    if isinstance(term, Var):
        return value_of(term)
    if isinstance(term, int):
        return term
    return _with_values(term, *map(value_of, variables(term)))


@cache
def _with_values(term: Shape | Computed | Part, *values: Term) -> Term:
    """`values` has one for each of the term's `variables`."""
    value_of = dict(zip(variables(term), values, strict=True)).__getitem__
    if isinstance(term, Part):
        return part_of(substitute(term.whole, value_of), term.head, term.index)
    parts = tuple([substitute(part, value_of) for part in term.parts])
    if isinstance(term, Shape):
        return Shape(term.head, parts)
    return term.operation(*parts)


@cache
def size(term: Term) -> int:
    if isinstance(term, Shape | Computed):
        return 1 + sum(map(size, term.parts))
    return 1 + size(term.whole) if isinstance(term, Part) else 1


def part_of(whole: Term, head: Head, index: int) -> Term:
    if isinstance(whole, Shape) and whole.head == head:
        return whole.parts[index]
    return Part(whole, head, index)


@cache
def llvm_text(term: Term) -> str:
    """A constant as LLVM prints it."""
    if not isinstance(term, Shape):
        return str(term)
    head, parts = term.head, [llvm_text(part) for part in term.parts]
    if head == INTEGER:
        return f"i{parts[0]}"
    if head == POINTER:
        return f"ptr addrspace({parts[0]})" if term.parts[0] else "ptr"
    if head == VECTOR:
        return f"<{'vscale x ' if term.parts[2] else ''}{parts[1]} x {parts[0]}>"
    if head == ARRAY:
        return f"[{parts[1]} x {parts[0]}]"
    if head.name == "struct":
        return f"{{ {', '.join(parts)} }}" if parts else "{}"
    if head.sentinel:
        return f'%"{".".join([str(head.target_name), *parts])}"'
    if head.target_name is not None:
        name = f'"{head.target_name}"'
        return f"target({', '.join([name, *parts])})"
    return head.name


def mangled(term: Term) -> str:
    """A constant as a callee's name spells it."""
    if not isinstance(term, Shape):
        return str(term)
    name, parts = term.head.target_name, map(mangled, term.parts)
    if name and term.head.sentinel:
        return spell("named struct", ".".join([name, *parts]))
    with suppress(ValueError):
        return spell("target", name, *parts) if name else spell(term.head.name, *parts)
    return term.head.name

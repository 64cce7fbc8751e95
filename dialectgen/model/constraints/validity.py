"""What must hold before a term can be computed, or names a type that LLVM has."""

from collections.abc import Iterator
from functools import cache

from dialectgen.model.constraints.formulas import Compare, Formula, OfFamily, truth
from dialectgen.model.constraints.terms import (
    ARRAY,
    INTEGER,
    POINTER,
    VECTOR,
    WIDEST_INTEGER,
    Computed,
    Part,
    Shape,
    Term,
    subterms,
)

_LARGEST_ADDRESS_SPACE = (1 << 24) - 1
_LARGEST_UNSIGNED = (1 << 32) - 1


@cache
def computable(term: Term) -> tuple[Formula, ...]:
    """The conditions under which Python can evaluate `term`, innermost first."""
    return tuple(c for c in _computable(term) if not truth(c))


@cache
def well_formed(term: Term) -> tuple[Formula, ...]:
    """The further conditions under which LLVM accepts every type within `term`."""
    return tuple(c for c in _well_formed(term) if not truth(c))


def _computable(term: Term) -> Iterator[Formula]:
    for inner in subterms(term):
        match inner:
            case Computed(operation, parts):
                yield from operation.needs(*parts)
            case Shape(head, (width,)) if head == INTEGER:
                yield from _bounds(width, 1, WIDEST_INTEGER)


def _well_formed(term: Term) -> Iterator[Formula]:
    for shape in subterms(term):
        if not isinstance(shape, Shape) or shape.head == INTEGER:
            continue
        head, parts = shape.head, shape.parts
        if head == VECTOR:
            if not (isinstance(parts[0], Part) and parts[0].head == VECTOR):
                yield OfFamily(parts[0], "vector element")
            yield from _bounds(parts[1], 1, _LARGEST_UNSIGNED)
        elif head == POINTER:
            yield from _bounds(parts[0], 0, _LARGEST_ADDRESS_SPACE)
        else:
            most = (1 << 64) - 1 if head == ARRAY else _LARGEST_UNSIGNED
            most = WIDEST_INTEGER if head.sentinel else most
            for number in parts[head.types :]:
                yield from _bounds(number, 0, most)


def _bounds(number: Term, least: int, most: int) -> Iterator[Formula]:
    if isinstance(number, Part) and least == 0:
        return
    if isinstance(number, int) or not is_size(number):
        yield Compare(">=", number, least)
        yield Compare("<=", number, most)


def is_size(number: Term) -> bool:
    """Whether `number` is a width or a count, or is scaled from those: so it is positive."""
    match number:
        case int():
            return number > 0
        case Part(_, head, index):
            return (head, index) in ((INTEGER, 0), (VECTOR, 1))
        case Computed(operation, parts):
            return operation.is_size or (
                operation.keeps_sizes and all(map(is_size, parts))
            )
    return False

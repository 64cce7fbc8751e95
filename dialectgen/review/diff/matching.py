"""Which thing in the new version each thing in the old one became."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from dialectgen.emit.markdown.escaping import code
from dialectgen.model.dialect import Defined, Definition, Op, OpClass, Operand
from dialectgen.review.diff.changes import Change, Kind, about, field_place
from dialectgen.review.diff.implication import nameless

_ADDED = Change(Kind.COMPATIBLE, "added")
_T = TypeVar("_T")
_Thing = TypeVar("_Thing", bound=Defined)


class Matches(NamedTuple, Generic[_T]):
    pairs: list[tuple[_T, _T]]
    """In the old order."""
    removed: list[_T]
    added: list[_T]


def match(
    old: Sequence[_T],
    new: Sequence[_T],
    *keys: Callable[[_T], Hashable],
    only_unique: bool = False,
    only_even: bool = False,
) -> Matches[_T]:
    """Pairs by each key in turn what the ones before left over. None equals nothing.

    The options pass over a key that several have, or that the sides have unequally often.
    """
    partners: dict[int, int] = {}
    free = dict(enumerate(new))
    for key in keys:
        waiting = _by_key(free, key)
        left = {index: item for index, item in enumerate(old) if index not in partners}
        for value, indices in _by_key(left, key).items():
            found = waiting.get(value, [])
            is_even = len(found) == len(indices)
            if (is_even or not (only_even or only_unique)) and not (
                only_unique and indices[1:]
            ):
                for index, partner in zip(indices, found, strict=False):
                    partners[index] = partner
                    del free[partner]
    return Matches(
        [(old[index], new[partners[index]]) for index in sorted(partners)],
        [item for index, item in enumerate(old) if index not in partners],
        list(free.values()),
    )


def _by_key(
    items: Mapping[int, _T], key: Callable[[_T], Hashable]
) -> dict[Hashable, list[int]]:
    groups: dict[Hashable, list[int]] = {}
    for index, item in items.items():
        groups.setdefault(key(item), []).append(index)
    groups.pop(None, None)
    return groups


def match_operands(
    old: Sequence[Operand],
    new: Sequence[Operand],
    told: Mapping[str, str] | None = None,
) -> Matches[Operand]:
    """By `told`, then by name. Those that stand where as many others stood are a guess."""
    names = {id(o): (told or {}).get(o.name) for o in old} | {
        id(o): o.name for o in new
    }
    kept = {o.python_name for o in old} & {o.python_name for o in new}
    places: dict[int, Hashable] = {}
    for operands in (old, new):
        before = None
        for operand in operands:
            places[id(operand)] = before
            before = operand.python_name if operand.python_name in kept else before
    return match(
        old,
        new,
        lambda each: names[id(each)],
        lambda each: each.python_name,
        lambda each: (places[id(each)], each.role, _own_constraint(each)),
        lambda each: (places[id(each)], each.role),
        only_even=True,
    )


def _own_constraint(operand: Operand) -> Hashable:
    return operand.attribute and operand.attribute.ir_type(), nameless(
        operand.constraint
    )


def is_reordered(pairs: Iterable[tuple[_T, _T]], new: Sequence[_T]) -> bool:
    order = [new.index(after) for _, after in pairs]
    return order != sorted(order)


def python_name(thing: Defined) -> str:
    return thing.definition.python_name


def ancestors(thing: Op | OpClass) -> list[OpClass]:
    above = thing.superclass
    return [above, *ancestors(above)] if above else []


def mnemonic(thing: Defined) -> str:
    return thing.definition.record.string("mnemonic")


def compare_all(
    category: str,
    matches: Matches[_Thing],
    name: Callable[[_Thing], str],
    removal: Change,
    compare: Callable[[_Thing, _Thing], Iterable[Change]],
    addition: Change = _ADDED,
) -> Iterator[Change]:
    """The changes among the things of one category. `compare` need not look at text."""
    for old in matches.removed:
        gone = removal._replace(in_old=True)
        yield from about(category, name(old), old.definition.span, [gone])
    for old, new in matches.pairs:
        changes = (*compare(old, new), *text_changes(old.definition, new.definition))
        yield from about(category, name(new), new.definition.span, changes)
    for new in matches.added:
        yield from about(category, name(new), new.definition.span, [addition])


def renamed(
    what: str, old: str, new: str, *, is_guess: bool = False
) -> Iterator[Change]:
    """A change of a Python name, if it is one."""
    if old != new:
        message = f"{what} {code(old)} renamed to {code(new)}"
        consequence = "Code that uses the old name fails."
        yield Change(Kind.PYTHON, message, consequence, is_guess=is_guess)


def text_changes(old: Definition, new: Definition) -> Iterator[Change]:
    if old.summary != new.summary:
        yield Change(Kind.COMPATIBLE, "summary edited", "", field_place(new, "summary"))
    if old.description != new.description:
        place = field_place(new, "description")
        yield Change(Kind.COMPATIBLE, "description edited", "", place)

"""Changes to what an op promises optimisers."""

from collections.abc import Iterator, Mapping, Sequence

from dialectgen.emit.markdown.escaping import code
from dialectgen.model.dialect import Op, Operand
from dialectgen.model.findings import Findings
from dialectgen.model.read.traits import ACCESSES, read_traits
from dialectgen.review.diff.changes import Change, Kind, codes, field_place
from dialectgen.review.diff.matching import ancestors

_ANY_MEMORY = "memory(readwrite)"
# Every other attribute is a promise or a hint. These forbid something instead.
_RESTRICTIONS = frozenset(
    {"convergent", "noduplicate", "nomerge", "noinline", "nobuiltin", "returns_twice"}
)
_NO_EFFECT = "It has no effect: a `(...)` declaration has no parameters to mark."
_FREER = "Optimisers may assume more, so every lowering must live up to it."
_STRICTER = (
    "Optimisers may assume less, but stored declarations keep the old attributes."
)


def trait_changes(
    old: Op, new: Op, pairs: Sequence[tuple[Operand, Operand]]
) -> Iterator[Change]:
    place = field_place(new.definition, "traits")
    before, after = (op.traits.memory or _ANY_MEMORY for op in (old, new))
    if before != after:
        message = f"{code(after)}, was {code(before)}"
        consequence = _FREER if _drops_an_access(before, after) else _STRICTER
        yield Change(Kind.OPTIMISER, message, consequence, place)
    others = [set(op.traits.function) - {op.traits.memory or ""} for op in (old, new)]
    for change in _attribute_changes("", *others):
        yield change._replace(span=place)
    place = field_place(new.definition, "value_traits")
    for a, b in pairs:
        had, has = old.traits.values.get(a.name, ()), new.traits.values.get(b.name, ())
        for change in _attribute_changes(f"{code(b.python_name)} ", set(had), set(has)):
            yield change._replace(span=place)
    if new.callee.untyped and (written := _written_traits(new)):
        earlier = _written_traits(old)
        for a, b in pairs:
            idle = set(written.get(b.name, ())) - set(earlier.get(a.name, ()))
            if idle and b.name not in new.traits.values:
                message = f"{code(b.python_name)} gained {codes(sorted(idle))}"
                yield Change(Kind.COMPATIBLE, message, _NO_EFFECT, place)


def _written_traits(op: Op) -> Mapping[str, tuple[str, ...]]:
    """The model keeps only those that a declaration can carry."""
    classes = [each.definition.record for each in ancestors(op)]
    targets = {each.name: each for each in (*op.operands, *op.results)}
    return read_traits(op.definition.record, classes, targets, Findings()).values


def _attribute_changes(holder: str, old: set[str], new: set[str]) -> Iterator[Change]:
    gained, lost = new - old, old - new
    for verb, attributes, consequence in (
        ("gained", gained - _RESTRICTIONS, _FREER),
        ("lost", lost & _RESTRICTIONS, _FREER),
        ("lost", lost - _RESTRICTIONS, _STRICTER),
        ("gained", gained & _RESTRICTIONS, _STRICTER),
    ):
        if attributes:
            message = f"{holder}{verb} {codes(sorted(attributes))}"
            yield Change(Kind.OPTIMISER, message, consequence)


def _drops_an_access(old: str, new: str) -> bool:
    before, after = _accesses(old), _accesses(new)
    return any(
        before.get(location, before[""]) & ~after.get(location, after[""])
        for location in before | after
    )


def _accesses(memory: str) -> dict[str, int]:
    """A bit for reading and one for writing, by location. That of the rest is ""."""
    parts = (part.rpartition(": ") for part in memory[len("memory(") : -1].split(", "))
    return {"": 0} | {location: ACCESSES.index(access) for location, _, access in parts}

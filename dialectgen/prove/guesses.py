"""Guessing the choices with which `before` can match `after`, and inputs on which it cannot.

A guessed choice is a term over the inputs and `after`'s values, so one guess answers many inputs.
Any guess is sound; a good one only saves rounds.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from random import Random

from llvmlite import ir

from dialectgen.prove.semantics.floats import aligned
from dialectgen.prove.semantics.runs import Choice, Chooser, Run, zeros
from dialectgen.prove.semantics.values import (
    FORMATS,
    Lane,
    NotModelledError,
    Value,
    is_opaque,
    scalars_of,
    width_of,
)
from dialectgen.prove.terms.bits import Bits
from dialectgen.prove.terms.queries import Example

_FLOATS = (0.0, -0.0, 1.0, -1.0, 0.1, 1e30, 1e-30, float("inf"), float("nan"))


class Guesses:
    def __init__(self, inputs: Mapping[str, Value], after: Run, result: Value) -> None:
        self._after = after
        self._result = result
        self._values = [result, *reversed(after.results), *inputs.values()]

    def alike(self) -> Chooser:
        """Choose as `after` did, in the same order."""
        made: defaultdict[Choice, list[Bits]] = defaultdict(list)
        for choice, bits in reversed(self._after.choices):
            made[choice].append(bits)
        return lambda choice: (
            made[choice].pop() if made[choice] else self._aimed(choice)
        )

    def after(
        self,
        round_: int,
        choices: Sequence[Choice],
        excuse: Sequence[Bits],
        at: Example,
    ) -> Iterator[Chooser]:
        """More guesses, once `excuse` has answered the inputs `at`."""
        if round_ == 0:
            yield self._aimed
            yield zeros
        pairs = zip(choices, excuse, strict=True)
        general = iter([self._general(choice, bits, at) for choice, bits in pairs])
        yield lambda choice: next(general)
        if round_ > 0:
            exact = iter(excuse)
            yield lambda choice: next(exact)

    def _aimed(self, choice: Choice) -> Bits:
        """Choose what `after` ends with."""
        found = next(_parts(choice, self._result), None)
        return zeros(choice) if found is None else found

    def _general(self, choice: Choice, wanted: Bits, at: Example) -> Bits:
        if choice.kind != "sign":
            for value in self._values:
                for part in _parts(choice, value):
                    if at(part).known == wanted.known:
                        return part
        aimed = self._aimed(choice)
        return aimed + (wanted - at(aimed))


def _parts(choice: Choice, value: Value) -> Iterator[Bits]:
    """What each lane of `value` offers for a choice, that of the same lane first."""
    lanes = list(zip(scalars_of(value.type), value.lanes, strict=True))
    for scalar, lane in lanes[choice.lane :] + lanes[: choice.lane]:
        if (part := _part(choice, scalar, lane.bits)) is not None:
            yield part


def _part(choice: Choice, scalar: ir.Type, bits: Bits) -> Bits | None:
    format_ = FORMATS.get(str(scalar))
    if choice.kind == "sign":
        return bits.sign
    if choice.kind == "way":
        return format_.is_nan(bits) if format_ else None
    if choice.kind == "fraction" and format_:
        return aligned(format_.fraction(bits), choice.width)
    return bits.resized(choice.width)


def seeded_lane(scalar: ir.Type, random: Random, size: int, is_small: bool) -> Lane:
    if is_opaque(scalar):
        raise NotModelledError(f"an argument that holds {scalar}")
    width = width_of(scalar)
    small = random.randrange(size)
    if format_ := FORMATS.get(str(scalar)):
        small = format_.from_python(random.randrange(-size, size) / 2)
        edge = format_.from_python(random.choice(_FLOATS))
    else:
        edge = random.choice(
            (0, 1 << width - 1, 1 << random.randrange(width))
        ) - random.randrange(2)
    others = (small, edge, -small, random.getrandbits(width))
    return Lane(Bits(width, small if is_small else random.choice(others)))

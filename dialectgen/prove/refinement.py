"""Deciding whether one computation may replace another.

`after` refines `before` if, for all inputs and all of `after`'s choices, `before` has
choices under which it is undefined, or `after` is defined and agrees with it in every lane
that is not poison.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from random import Random
from typing import NamedTuple

from llvmlite import ir

from dialectgen.prove.guesses import Guesses, seeded_lane
from dialectgen.prove.semantics.runs import Choice, Chooser, Run, zeros
from dialectgen.prove.semantics.values import (
    FORMATS,
    Lane,
    NotModelledError,
    UndecidedError,
    Value,
    scalars_of,
    shown,
)
from dialectgen.prove.terms.bits import Bits, all_of, any_of
from dialectgen.prove.terms.ieee import Encodings
from dialectgen.prove.terms.queries import (
    Deadline,
    Example,
    OutOfTimeError,
    bound_variable,
    example_of,
    for_all,
)
from dialectgen.prove.verdicts import Counterexample

UNDEFINED = "undefined behaviour"
_ROUNDS_BEFORE_QUANTIFIER = 4
_SECONDS_TO_SHRINK = 1.0
_GUESSES, _SHARE_FOR_GUESSES = 50, 0.15

Inputs = Mapping[str, Value]
Side = Callable[[Run], Value]


def _all_shown(inputs: Inputs) -> dict[str, str]:
    return {name: shown(value) for name, value in inputs.items()}


class Claim(NamedTuple):
    inputs: Inputs
    sides: Callable[[Run, Inputs], tuple[Side, Side]]
    """Runs what both sides share, and gives `before` and `after`.

    Inputs for which that part is undefined do not count.
    """
    show: Callable[[Inputs], dict[str, str]] = _all_shown
    constrained: frozenset[str] = frozenset()
    """The inputs of which few values count, so that it is no use to guess them."""


class Outcome(NamedTuple):
    run: Run
    value: Value

    def __str__(self) -> str:
        if self.run.undefined.known:
            return UNDEFINED
        calls = (
            f"a call of @{each.callee}({', '.join(map(shown, each.arguments))}), then "
            for each in self.run.calls
            if each.is_made.known
        )
        return "".join(calls) + (
            shown(self.value) if self.run.reached.known else "nothing"
        )


def violates(before: Outcome, after: Outcome) -> Bits:
    differs = before.run.reached & _differs(before.value, after.value)
    for old, new in zip(before.run.calls, after.run.calls, strict=True):
        differs |= old.is_made ^ new.is_made
        differs |= old.is_made & any_of(map(_differs, old.arguments, new.arguments))
    return ~before.run.undefined & (after.run.undefined | differs)


def _differs(before: Value, after: Value) -> Bits:
    pairs = zip(before.lanes, after.lanes, strict=True)
    return any_of(
        ~old.poison & (new.poison | old.bits.differs(new.bits)) for old, new in pairs
    )


def refute(claim: Claim, deadline: Deadline) -> Counterexample | None:
    """None if the claim is proved. Raises UndecidedError and OutOfTimeError."""
    search = _Search(claim, is_proving=True)
    found = search.find_or_guess(deadline)
    if found is None:
        return None
    if doubts := search.doubts:
        # Each side was bent so as to make a proof safe. Bend both the other way.
        search = _Search(claim, is_proving=False)
        found = search.find([], deadline)
        if found is None:
            raise NotModelledError(doubts[0])
    return search.shrunk(found, deadline)


class _Found(NamedTuple):
    example: Example
    counterexample: Counterexample


def _unknown(choice: Choice) -> Bits:
    return Bits.unknown(choice.width)


def _in_turn(bits: Sequence[Bits]) -> Chooser:
    remaining = iter(bits)
    return lambda choice: next(remaining)


def _chosen(run: Run) -> list[Bits]:
    return [bits for _, bits in run.choices]


class _Search:
    """Looks for inputs that beat some of `before`'s choices, until they beat all."""

    def __init__(self, claim: Claim, *, is_proving: bool) -> None:
        self._claim = claim
        self._is_proving = is_proving
        self._encodings = Encodings()
        self._shared = Run(_unknown, self._encodings)
        self._before, after = claim.sides(self._shared, claim.inputs)
        self._after = self._outcome(after, _unknown, self._encodings, widens=is_proving)
        self._guesses = Guesses(claim.inputs, self._after.run, self._after.value)
        self._demands = [~self._shared.undefined]
        first = self._beat(self._guesses.alike())
        self._choices = [choice for choice, _ in first.run.choices]
        self.doubts = self._after.run.doubts + first.run.doubts

    @staticmethod
    def _outcome(
        side: Side, by: Chooser, encodings: Encodings, *, widens: bool
    ) -> Outcome:
        run = Run(by, encodings, widens)
        return Outcome(run, side(run))

    def _run_before(self, side: Side, by: Chooser, encodings: Encodings) -> Outcome:
        return self._outcome(side, by, encodings, widens=not self._is_proving)

    def _beat(self, by: Chooser) -> Outcome:
        before = self._run_before(self._before, by, self._encodings)
        self._demands.append(violates(before, self._after))
        return before

    def find(self, wishes: Sequence[Bits], deadline: Deadline) -> _Found | None:
        for round_ in count():
            demands = (*wishes, *self._demands, *self._encodings.facts)
            example = example_of(demands, deadline)
            if example is None:
                return None
            answer = self._replay(example, deadline)
            if isinstance(answer, Counterexample):
                return _Found(example, answer)
            if deadline.has_passed():
                break
            for guess in self._guesses.after(round_, self._choices, answer, example):
                self._beat(guess)
            if round_ == _ROUNDS_BEFORE_QUANTIFIER:
                self._beat_all()
        raise OutOfTimeError

    def find_or_guess(self, deadline: Deadline) -> _Found | None:
        """A hard question can be easy for known inputs. That can only refute."""
        spare = deadline.remaining() * _SHARE_FOR_GUESSES
        try:
            return self.find([], Deadline(deadline.remaining() - spare))
        except OutOfTimeError:
            deadline = Deadline(spare)  # The solver may have stopped late.
            for seed in range(_GUESSES):
                if deadline.has_passed():
                    break
                with suppress(NotModelledError):
                    if found := self.find([*self._seeded(Random(seed))], deadline):
                        return found
            raise

    def _seeded(self, random: Random) -> Iterator[Bits]:
        for name, value in self._claim.inputs.items():
            if name not in self._claim.constrained:
                for scalar, lane in zip(
                    scalars_of(value.type), value.lanes, strict=True
                ):
                    guess = seeded_lane(scalar, random, 20, is_small=False)
                    yield from (~lane.poison, lane.bits.equals(guess.bits))

    def _beat_all(self) -> None:
        variables = [bound_variable(choice.width) for choice in self._choices]
        before = self._run_before(self._before, _in_turn(variables), Encodings())
        # The facts about floats would have to stand inside the quantifier.
        if not before.run.encodings.facts:
            self._demands.append(for_all(variables, violates(before, self._after)))

    def _replay(
        self, example: Example, deadline: Deadline
    ) -> Counterexample | list[Bits]:
        """Runs both sides on known inputs. Gives `before`'s choices, if some excuse it."""
        inputs = {
            name: Value(v.type, tuple(Lane(*map(example, lane)) for lane in v.lanes))
            for name, v in self._claim.inputs.items()
        }
        shared = Run(_in_turn([*map(example, _chosen(self._shared))]))
        old, new = self._claim.sides(shared, inputs)
        again = _in_turn([*map(example, _chosen(self._after.run))])
        after = self._outcome(new, again, Encodings(), widens=self._is_proving)
        if self._choices:
            free = self._run_before(old, _unknown, Encodings())
            excuses = (~violates(free, after), *free.run.encodings.facts)
            if excuse := example_of(excuses, deadline):
                return [*map(excuse, _chosen(free.run))]
        before = self._run_before(old, zeros, Encodings())
        if shared.undefined.known != 0 or violates(before, after).known != 1:
            raise UndecidedError("the solver's counterexample does not replay")
        return Counterexample(self._claim.show(inputs), str(before), str(after))

    def shrunk(self, found: _Found, deadline: Deadline) -> Counterexample:
        """Grants each wish for a plainer input that still leaves a counterexample."""
        deadline, granted = deadline.within(_SECONDS_TO_SHRINK), list[Bits]()
        with suppress(OutOfTimeError):
            for wishes in _wishes(self._claim.inputs):
                for wish in wishes:
                    if deadline.has_passed():
                        raise OutOfTimeError
                    if not found.example(wish).known:
                        if not (plainer := self.find([*granted, wish], deadline)):
                            continue
                        found = plainer
                    granted.append(wish)
                    break
        return found.counterexample


def _wishes(inputs: Inputs) -> Iterator[list[Bits]]:
    """Each list goes from the plainest to the least plain."""
    for value in inputs.values():
        yield [all_of(~lane.poison for lane in value.lanes)]
    for value in inputs.values():
        for scalar, lane in zip(scalars_of(value.type), value.lanes, strict=True):
            yield _plain(scalar, lane.bits)


def _plain(scalar: ir.Type, bits: Bits) -> list[Bits]:
    if format_ := FORMATS.get(str(scalar)):
        is_round = bits.field(0, format_.fraction_width - 3).equals(0)
        is_near_one = (format_.exponent(bits) - (format_.bias - 2)).less(8)
        return [format_.is_zero(bits), is_round & is_near_one, is_round]
    small = [bits.less(limit) for limit in (1, 2, 8, 128) if limit < 1 << bits.width]
    if bits.width < 5:
        return small
    return [
        *small[:3],
        (~bits).less(8),
        *small[3:],
        bits.field(0, bits.width - 2).equals(0),
    ]

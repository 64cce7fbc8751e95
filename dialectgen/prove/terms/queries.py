"""Asking the solver whether something can be true."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from time import process_time

from bitwuzla import Bitwuzla, BitwuzlaException, Kind, Option, Options, Result, Term

from dialectgen.prove.terms.bits import TERMS, Bits, sort_of
from dialectgen.prove.terms.lemmas import lemmas_for

_SECONDS_WITHOUT_LEMMAS = 0.03


class OutOfTimeError(Exception):
    """The solver gave no answer."""


class Deadline:
    """In processor time, so that a busy machine does not change a verdict."""

    def __init__(self, seconds: float) -> None:
        self._end = process_time() + seconds

    def has_passed(self) -> bool:
        return process_time() > self._end

    def remaining(self) -> float:
        return self._end - process_time()

    def within(self, seconds: float) -> "Deadline":
        return Deadline(min(seconds, self.remaining()))

    def half(self) -> "Deadline":
        """So that one hard query leaves time for the rest."""
        return Deadline(self.remaining() / 2)


class Example:
    """A value for every unknown."""

    def __init__(self, solver: Bitwuzla) -> None:
        self._solver = solver

    def __call__(self, bits: Bits) -> Bits:
        if bits.known is not None:
            return bits
        return Bits(bits.width, int(str(self.value(bits.term).value(16)), 16))

    def value(self, term: Term) -> Term:
        return self._solver.get_value(term)


def example_of(truths: Iterable[Bits], deadline: Deadline) -> Example | None:
    """None if they cannot all hold. Raises OutOfTimeError."""
    truths = list(truths)
    if any(each.known == 0 for each in truths):
        return None
    if lemmas := lemmas_for(truths):
        # They bring circuits of their own, which an easy question does better without.
        with suppress(OutOfTimeError):
            return _solved(truths, deadline.within(_SECONDS_WITHOUT_LEMMAS))
        return _solved([*truths, *lemmas], deadline, has_lemmas=True)
    return _solved(truths, deadline)


def _solved(
    truths: Sequence[Bits], deadline: Deadline, *, has_lemmas: bool = False
) -> Example | None:
    options = Options()
    options.set(Option.PRODUCE_MODELS, True)
    if has_lemmas:
        # Circuits from this width up are built only if the lemmas do not do.
        options.set(Option.ABSTRACTION_BV_SIZE, 16)
    solver = Bitwuzla(TERMS, options)
    solver.configure_terminator(deadline.has_passed)
    for each in truths:
        solver.assert_formula(each.formula)
    try:
        result = solver.check_sat()
    except (BitwuzlaException, MemoryError) as failure:
        raise OutOfTimeError from failure
    if result == Result.UNSAT:
        return None
    if result != Result.SAT:
        raise OutOfTimeError
    return Example(solver)


def bound_variable(width: int) -> Bits:
    return Bits(width, TERMS.mk_var(sort_of(width)))


def for_all(variables: Sequence[Bits], body: Bits) -> Bits:
    """`variables` come from `bound_variable`."""
    parts = [*(each.term for each in variables), body.formula]
    return Bits.of_formula(TERMS.mk_term(Kind.FORALL, parts))

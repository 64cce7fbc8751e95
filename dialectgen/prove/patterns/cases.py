"""Splitting a typing into cases, wherever a number decides what code there is.

A case is read from the start, and follows a path of earlier decisions. At a new decision it
takes the first way, and leaves the others as paths for later cases.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice

from dialectgen.model.attributes import AttributeValue
from dialectgen.model.constraints.formulas import (
    Compare,
    Equal,
    Formula,
    Not,
    any_of,
    atoms,
    substitute_in,
    terms_of,
    variables_in,
)
from dialectgen.model.constraints.operations import OPERATIONS
from dialectgen.model.constraints.plans import Assign, Require, Step
from dialectgen.model.constraints.terms import Term, Var, substitute, subterms
from dialectgen.prove.patterns.numbers import LENGTH_BITS, Numbers, Symbol
from dialectgen.prove.semantics.values import NotModelledError
from dialectgen.prove.terms.bits import TRUE, Bits
from dialectgen.prove.terms.ieee import Format
from dialectgen.prove.terms.queries import Deadline

Path = tuple[int, ...]
Check = Callable[[Formula], None]
"""Raises InapplicableError, or sees to it that the formula holds from here on."""

_MOST_VALUES = 260


class InapplicableError(Exception):
    """A condition of the pattern, or of the meaning that is being tried, does not hold."""


class Case:
    def __init__(self, path: Path, deadline: Deadline) -> None:
        self.symbols: dict[Var, Symbol] = {}
        self.numbers = Numbers(self.symbols, deadline)
        self.formulas: list[Formula] = []
        self.later: list[Path] = []
        self.gap = ""
        """Why some of the other cases are not among the later ones."""
        self.texts: dict[int, AttributeValue] = {}
        """The strings, floats and arrays that are written, by the numbers that stand for them."""
        self.floats: dict[Term, Format] = {}
        """Each floating-point attribute that is not written. Its symbol is its bits."""
        self.thresholds: set[int] = set()
        """The numbers in conditions that the types alone have decided."""
        self._path = path
        self._taken: Path = ()
        self._settled: dict[Term, int] = {}

    def declare(self, variable: Var, width: int, *, is_signed: bool) -> None:
        self.symbols[variable] = Symbol(Bits.unknown(width), is_signed)

    def declare_text(self, variable: Var) -> None:
        """A number stands for it. The low bits are an array's length."""
        self.declare(variable, 2 * LENGTH_BITS, is_signed=False)

    def declare_float(self, variable: Var, format_: Format) -> None:
        self.declare(variable, format_.width, is_signed=False)
        self.floats[variable] = format_
        size = OPERATIONS["LowBitsOf"](variable, format_.width - 1)
        is_only_nan = Equal(variable, format_.from_python(math.nan))
        self.assume(any_of((Compare("<=", size, format_.infinity), is_only_nan)))

    def is_float(self, term: Term) -> bool:
        written = (each for each in self.texts.values() if isinstance(each, float))
        return term in (*self.floats, *map(self.text, written))

    def text(self, value: AttributeValue) -> Var:
        """The same variable for the same value."""
        variable = Var(f"%text.{value!r}")
        if variable not in self.symbols:
            length = len(value) if isinstance(value, tuple) else 0
            number = len(self.texts) << LENGTH_BITS | length
            self.texts[number] = value
            self.symbols[variable] = Symbol(Bits(2 * LENGTH_BITS, number), False)
        return variable

    def decide(self, ways: Callable[[], Iterable[int]]) -> int:
        if len(self._taken) < len(self._path):
            way = self._path[len(self._taken)]
        else:
            if not (found := list(ways())):
                raise InapplicableError
            way = found[0]
            self.later += [(*self._taken, each) for each in found[1:]]
        self._taken += (way,)
        return way

    def assume(self, formula: Formula) -> None:
        holds = self.numbers.holds(formula)
        if holds.known == 0:
            raise InapplicableError
        if holds.known is None:
            self.formulas.append(formula)
            self.numbers.assumed.append(holds)

    def is_true(self, formula: Formula) -> bool:
        """Makes a case of each answer that is possible."""
        holds = self.numbers.holds(formula)
        if holds.known is not None:
            return bool(holds.known)
        possible = self.numbers.is_possible
        way = self.decide(lambda: (n for n in (1, 0) if possible(holds.equals(n))))
        self.assume(formula if way else Not(formula))
        return bool(way)

    def test(self, formula: Formula) -> None:
        if not self.is_true(formula):
            raise InapplicableError

    def is_possible(self) -> bool:
        return not self.formulas or self.numbers.is_possible(TRUE)

    def number(self, term: Term) -> int:
        """Makes a case of each value that is possible."""
        if isinstance(term, int):
            return term
        if (known := self.numbers.exact(term).known_signed) is not None:
            return known
        if term not in self._settled:
            self._settled[term] = self.decide(lambda: self._values(term))
            self.assume(Equal(term, self._settled[term]))
        return self._settled[term]

    def _values(self, term: Term) -> list[int]:
        values = list(islice(self.numbers.values(term), _MOST_VALUES + 1))
        if len(values) > _MOST_VALUES:
            self.gap = f"a number in a type has over {_MOST_VALUES} values"
            return sorted(values, key=abs)[:16]
        return sorted(values)


class Scope:
    """The variables of one plan or pattern, as terms over a case's symbols."""

    def __init__(self, case: Case, given: Mapping[Var, Term], check: Check) -> None:
        self._case = case
        self.terms = dict(given)
        self.check = check

    def _value(self, variable: Var) -> Term:
        if variable not in self.terms:
            raise NotModelledError("a constraint in C++")
        return self.terms[variable]

    def term(self, term: Term) -> Term:
        return substitute(term, self._value)

    def _condition(self, written: Formula) -> Formula:
        condition = substitute_in(written, self._value)
        for atom in atoms(written):
            if isinstance(atom, Equal) and self._case.is_float(self.term(atom.left)):
                # To `==`, the zeros are equal and a NaN differs from itself.
                raise NotModelledError("`eq` on floating-point attributes")
            if not variables_in(substitute_in(atom, self._value)):
                parts = (each for term in terms_of(atom) for each in subterms(term))
                self._case.thresholds |= {n for n in parts if isinstance(n, int)}
        return condition

    def run(self, steps: Sequence[Step]) -> None:
        """As generated code does."""
        for step in steps:
            if isinstance(step, Require):
                self.check(self._condition(step.condition))
            elif isinstance(step, Assign):
                self.terms[step.variable] = self.term(step.value)
            else:
                arms = (
                    body
                    for test, body in step.arms
                    if self._case.is_true(self._condition(test))
                )
                self.run(next(arms, step.otherwise))

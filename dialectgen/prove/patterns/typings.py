"""The types at which a generic pattern is tried."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import permutations
from typing import NamedTuple

from dialectgen.mangling import FLOAT_WIDTHS
from dialectgen.model.constraints import terms
from dialectgen.model.constraints.formulas import (
    Equal,
    Formula,
    OfFamily,
    all_of,
    any_of,
    atoms,
    terms_of,
    variables_in,
)
from dialectgen.model.constraints.plans import passes
from dialectgen.model.constraints.solver import Search, State
from dialectgen.model.constraints.terms import Shape, Sort, Term, Var
from dialectgen.model.dialect import Role
from dialectgen.model.patterns.nodes import (
    REPRESENTED,
    MatchedLiteral,
    MatchedOp,
    Pattern,
    matched_nodes,
)
from dialectgen.prove.patterns.library import Library
from dialectgen.prove.semantics.values import MOST_BITS, MOST_LANES
from dialectgen.prove.terms.queries import Deadline

Typing = Mapping[Var, Term]
"""A type for each matched value. A parameter that changes no bits is left as a variable."""

_BUDGET = 30_000
_MOST_LANES_NEAR = 17
_FLOATS = tuple(map(terms.keyword_type, ("half", "float", "double")))
_BYTE = terms.integer(8)
_AGGREGATES = (
    terms.struct(_BYTE, _BYTE),
    terms.struct(_BYTE, terms.integer(16), terms.struct(_BYTE, _BYTE)),
    Shape(terms.ARRAY, (_BYTE, 4)),
)


class Pools(NamedTuple):
    widths: tuple[int, ...]
    counts: tuple[int, ...]
    is_wide: bool
    """Also try aggregates, and numbers beside those that the constraints name."""


USUAL = Pools((8, 16, 32, 64, 1), (2,), is_wide=False)


def special_cases(pattern: Pattern, libraries: Sequence[Library]) -> list[Term]:
    """The types and numbers by which its ops, and the ops in those, choose among meanings."""
    found: dict[Term, None] = {}
    for library in libraries:
        for meanings in library.behind(use.op.name for use in pattern.uses):
            found |= dict.fromkeys(named_in(meanings) if len(meanings) > 1 else ())
    return list(found)


def named_in(patterns: Iterable[Pattern]) -> Iterator[Term]:
    tests = (
        atom for p in patterns for each in p.clauses for atom in atoms(each.formula)
    )
    return (
        each for atom in tests for t in terms_of(atom) for each in terms.subterms(t)
    )


def probes(pattern: Pattern, named: Iterable[Term], *, has_scalars: bool) -> list[Term]:
    """Types at which a rule that holds at the usual ones is most likely to fail."""
    nodes = matched_nodes(pattern.source)
    written = (each.value for each in nodes if isinstance(each, MatchedLiteral))
    literals = [n for n in written if isinstance(n, int)]
    numbers = (n for n in named if isinstance(n, int) and 1 < n < MOST_BITS)
    near = [n + step for n in numbers for step in (0, 1)]
    widths = [*(n + 1 for n in literals if 128 <= n < MOST_BITS), *near]
    counts = near if has_scalars else [4, 3, 1, 8, *(n + 1 for n in literals), *near]
    return [
        *(
            terms.vector(Var("lane"), n)
            for n in dict.fromkeys(counts)
            if 0 < n <= _MOST_LANES_NEAR
        ),
        *(terms.vector(Var("lane"), n, 1) for n in (1, 2, 4) if not has_scalars),
        *(
            terms.integer(n) if has_scalars else terms.vector(terms.integer(n), 2)
            for n in dict.fromkeys(widths)
        ),
    ]


def unusual(*, has_scalars: bool) -> Pools:
    counts = (2, 3) if has_scalars else (2, 1, 3, 4, 8)
    return Pools((*USUAL.widths, 5, 128), counts, is_wide=True)


def with_one_of(pattern: Pattern, types: Iterable[Term]) -> Formula:
    """Some matched value has one of the types, whose variables are its own."""
    shapes = (each for each in types if isinstance(each, Shape))
    apart = [terms.substitute(s, lambda v: Var(f"%special.{v.name}")) for s in shapes]
    return any_of(Equal(value, type_) for type_ in apart for value in _typed(pattern))


def _typed(pattern: Pattern) -> list[Var]:
    return [
        v for v, o in pattern.variables.items() if o.role in (Role.VALUE, Role.TYPE)
    ]


def _plain_indices(pattern: Pattern) -> Iterator[Formula]:
    """A lane that is written as a number is the same lane in any type that holds that."""
    for each in matched_nodes(pattern.source):
        if isinstance(each, MatchedOp) and each.use.op.opcode.endswith("element"):
            index = each.operands[-1]
            if (
                isinstance(index, MatchedLiteral)
                and index.variable.is_temporary
                and index.value in range(MOST_LANES)
            ):
                yield Equal(index.variable, terms.integer(32))


class Typings(Search):
    """Settles only what decides types. All else is left to the SMT solver."""

    def __init__(
        self,
        pattern: Pattern,
        also: Formula,
        library: Library,
        pools: Pools,
        deadline: Deadline,
    ) -> None:
        formula = all_of(
            (also, *_plain_indices(pattern), pattern.matches, passes(pattern.steps))
        )
        super().__init__(
            formula, dict.fromkeys(_typed(pattern), Sort.TYPE), budget=_BUDGET
        )
        self._library = library
        self._pools = pools
        self._deadline = deadline
        self._attributes = {v for v, o in pattern.variables.items() if o.attribute}

    def _unify(self, left: Term, right: Term, state: State) -> bool:
        if self._width_by_attributes(Equal(left, right)):
            # Solving for the width would give only sums and multiples of the usual ones.
            state.checks.append(Equal(left, right))
            return True
        return super()._unify(left, right, state)

    def _width_by_attributes(self, check: Formula) -> tuple[Var, Term] | None:
        """An open width, and the number that `check` computes for it from attributes."""
        if isinstance(check, Equal):
            for width, number in permutations((check.left, check.right)):
                if (
                    isinstance(width, Var)
                    and width in self._samples
                    and isinstance(number, terms.Computed)
                    and not self._attributes.isdisjoint(terms.variables(number))
                ):
                    return width, number
        return None

    @property
    def is_cut_short(self) -> bool:
        return self._budget < 0

    def _options(self, state: State, *, sample: bool) -> Iterable[Formula] | None:
        if self._deadline.has_passed():
            self._budget = -1
            return ()
        if any(not choice.members for choice in state.choices):
            return ()
        free = {
            variable: pool
            for each in self._wanted
            for variable, pool in self._open(state.resolve(each), None)
        }
        if not free:
            return None
        for choice in state.choices:
            if not free.keys().isdisjoint(variables_in(state.resolve_in(choice))):
                state.choices.remove(choice)
                return choice.members
        variable, pool = next(iter(free.items()))
        if pool is None:
            return self._families(variable)
        return (Equal(variable, n) for n in (*pool, *self._near(variable, pool, state)))

    def _open(
        self, term: Term, pool: tuple[int, ...] | None
    ) -> Iterator[tuple[Var, tuple[int, ...] | None]]:
        """The variables that decide a type's bits, with the numbers to try; None for a type."""
        if not isinstance(term, Shape):
            yield from ((variable, pool) for variable in terms.variables(term))
            return
        head, parts, (widths, counts, _) = term.head, term.parts, self._pools
        for each in parts[: head.types]:
            yield from self._open(each, None)
        by_head: dict[terms.Head, list[tuple[int, ...]]] = {
            terms.INTEGER: [widths],
            terms.POINTER: [(0,)],
            terms.VECTOR: [counts, (0,)],
            terms.ARRAY: [counts],
        }
        pools = by_head.get(head, [])
        if representation := self._library.representations.get(head):
            result = representation.plan.result
            if set(terms.variables(result)) <= {REPRESENTED}:
                yield from self._open(terms.substitute(result, lambda _: term), None)
            else:
                pools = [widths] * head.numbers
        for each, numbers in zip(parts[head.types :], pools, strict=False):
            yield from self._open(each, numbers)

    def _families(self, variable: Var) -> Iterator[Formula]:
        yield OfFamily(variable, terms.INTEGER)
        yield from (Equal(variable, each) for each in _FLOATS)
        yield OfFamily(variable, terms.VECTOR)
        if self._pools.is_wide:
            yield from (Equal(variable, each) for each in _AGGREGATES)

    def _near(self, variable: Var, pool: tuple[int, ...], state: State) -> list[int]:
        if not self._pools.is_wide or len(pool) == 1:
            return []
        related = (check for check in state.checks if variable in variables_in(check))
        named = (
            t for check in related for atom in atoms(check) for t in terms_of(atom)
        )
        near = {
            n + step
            for n in named
            if isinstance(n, int) and n > 1
            for step in (-1, 0, 1)
        }
        for width, number in filter(None, map(self._width_by_attributes, state.checks)):
            found = (terms.substitute(number, partial(_always, n)) for n in pool)
            near |= {n for n in found if isinstance(n, int) and width == variable}
        return sorted(n for n in near - set(pool) if n <= MOST_BITS)

    def _is_valid(self, state: State) -> bool:
        return True


def _always(number: int, variable: Var) -> int:
    return number


def outline(typing: Typing) -> tuple[object, ...]:
    """Equal for typings that differ only in the widths of their lanes."""

    def erased(type_: Term) -> object:
        if not isinstance(type_, Shape):
            return type_
        if type_.head == terms.INTEGER or type_ in _FLOATS:
            return type_.head == terms.INTEGER
        return type_.head, *map(erased, type_.parts)

    return tuple(map(erased, typing.values()))


def has(typing: Typing, head: terms.Head) -> bool:
    return any(each.head == head for each in _shapes(typing))


def effort(typing: Typing) -> tuple[int, int, int]:
    """Sorts small and readable types first."""
    shapes = list(_shapes(typing))
    lanes = max(
        (
            s.parts[1]
            for s in shapes
            if s.head == terms.VECTOR and isinstance(s.parts[1], int)
        ),
        default=0,
    )
    numbers = [n for s in shapes for n in s.parts[:1] if isinstance(n, int)]
    numbers += [FLOAT_WIDTHS.get(each.head.name, 8) for each in shapes]
    return lanes, max(numbers), numbers.count(1)


def size(typing: Typing) -> int:
    numbers = (each.parts[0] for each in _shapes(typing) if each.head == terms.INTEGER)
    floats = (FLOAT_WIDTHS.get(each.head.name, 0) for each in _shapes(typing))
    return sum(each for each in (*numbers, *floats) if isinstance(each, int))


def _shapes(typing: Typing) -> Iterator[Shape]:
    inside = (each for type_ in typing.values() for each in terms.subterms(type_))
    return (each for each in inside if isinstance(each, Shape))

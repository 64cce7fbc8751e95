"""The verdict on a pattern, from those on all its typings and cases."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from dialectgen.model.constraints import terms
from dialectgen.model.constraints.formulas import TRUE, Formula
from dialectgen.model.dialect import Model, Role
from dialectgen.model.patterns import nodes
from dialectgen.prove.patterns import typings
from dialectgen.prove.patterns.cases import Case, InapplicableError, Path
from dialectgen.prove.patterns.instances import Instance
from dialectgen.prove.patterns.library import Library
from dialectgen.prove.patterns.typings import Typing, Typings
from dialectgen.prove.semantics.values import NoMeaningError, UndecidedError
from dialectgen.prove.terms.queries import Deadline, OutOfTimeError
from dialectgen.prove.verdicts import Counterexample, Result, Verdict, out_of_time

# The share of the time limit for each unusual typing, and for all of them.
_UNUSUAL_EACH, _UNUSUAL_ALL = 0.02, 0.04
# Of what is left, for a usual one. Mostly it is the widest alone that is hard.
_USUAL_EACH = 0.85
_TYPINGS_OF_A_PROBE = 24


def results(model: Model, seconds: float) -> Iterator[Result]:
    library = Library(model.dialects)
    for dialect in model.dialects:
        for pattern in dialect.patterns:
            yield prove_pattern(pattern, [library], seconds)


def prove_pattern(
    pattern: nodes.Pattern, libraries: Sequence[Library], seconds: float
) -> Result:
    """The source is read by the first library, and the replacement by the last."""
    name, span = pattern.definition.name, pattern.definition.span
    for use in pattern.uses:
        if not any(each.knows(use.op) for each in libraries):
            return Result(name, Verdict.UNKNOWN, span, str(NoMeaningError(use.op.name)))
    proof = _Proof(pattern, libraries, seconds)
    example = proof.counterexample()
    if example:
        return Result(name, Verdict.REFUTED, span, counterexample=example)
    reason = proof.reason or (
        "" if proof.proved else "it applies at no type that was tried"
    )
    covered, left_out = (
        _labels(pattern, each) for each in (proof.proved, proof.left_out)
    )
    verdict = Verdict.UNKNOWN if reason else Verdict.PROVED
    return Result(
        name, verdict, span, reason, None, covered, tuple(proof.numbers), left_out
    )


class _Proof:
    def __init__(
        self, pattern: nodes.Pattern, libraries: Sequence[Library], seconds: float
    ) -> None:
        self._pattern = pattern
        self._libraries = libraries
        self._seconds = seconds
        self._deadline = Deadline(seconds)
        self._tried: set[tuple[terms.Term, ...]] = set()
        self._outlines: set[object] = set()
        self._has_scalars = False
        self._thresholds: set[int] = set()
        self._special = typings.special_cases(pattern, libraries)
        self._named = {*self._special, *typings.named_in([pattern])}
        self.reason = ""
        self.proved: list[Typing] = []
        self.left_out: list[Typing] = []
        self.numbers: dict[str, None] = {}

    def counterexample(self) -> Counterexample | None:
        special = typings.with_one_of(self._pattern, self._special)
        usual = (
            typing
            for also in (TRUE, special)
            for typing in self._typings(
                also, typings.USUAL, self._deadline.half(), is_needed=True
            )
        )
        for typing in usual:
            # Only the generality of an instruction brings pointers in beside numbers.
            is_needed = not (self.proved and typings.has(typing, terms.POINTER))
            deadline = Deadline(self._deadline.remaining() * _USUAL_EACH)
            if found := self._try(typing, deadline, is_needed=is_needed):
                return found
        is_needed = not (self.proved or self.reason)
        if is_needed:
            return self._at_unusual_types(is_needed=True) or self._at_probes()
        return self._at_probes() or self._at_unusual_types(is_needed=False)

    def _at_probes(self) -> Counterexample | None:
        """Each has its own time, so that many other combinations cannot crowd it out."""
        named = (*self._special, *sorted(self._thresholds))
        for probe in typings.probes(
            self._pattern, named, has_scalars=self._has_scalars
        ):
            also = typings.with_one_of(self._pattern, [probe])
            pools = typings.unusual(has_scalars=self._has_scalars)._replace(
                is_wide=False
            )
            search = Typings(
                self._pattern, also, self._libraries[0], pools, Deadline(self._seconds)
            )
            outlines = set[object]()
            for typing in islice(search, _TYPINGS_OF_A_PROBE):
                if typings.outline(typing) in outlines or not self._is_new(typing):
                    continue
                deadline = Deadline(self._seconds * _UNUSUAL_EACH)
                if found := self._try(typing, deadline, is_needed=False):
                    return found
                if self.reason or typing in (*self.proved, *self.left_out):
                    outlines.add(typings.outline(typing))
        return None

    def _at_unusual_types(self, *, is_needed: bool) -> Counterexample | None:
        pools = typings.unusual(has_scalars=self._has_scalars)
        deadline = (
            self._deadline if is_needed else Deadline(self._seconds * _UNUSUAL_ALL)
        )
        for typing in self._typings(TRUE, pools, deadline.half(), is_needed=is_needed):
            if deadline.has_passed() and not is_needed:
                break
            each = (
                deadline.half()
                if is_needed
                else deadline.within(self._seconds * _UNUSUAL_EACH)
            )
            if found := self._try(typing, each, is_needed=is_needed):
                return found
        return None

    def _typings(
        self,
        also: Formula,
        pools: typings.Pools,
        deadline: Deadline,
        *,
        is_needed: bool,
    ) -> Iterator[Typing]:
        search = Typings(self._pattern, also, self._libraries[0], pools, deadline)
        found = sorted(
            search, key=lambda t: (typings.has(t, terms.POINTER), typings.effort(t))
        )
        if search.is_cut_short and is_needed:
            self.reason = (
                self.reason or "its combinations of types were not all found in time"
            )
        for typing in found:
            # Beside scalars, one vector of each length stands for all widths.
            is_alike = (
                self._has_scalars
                and typings.has(typing, terms.VECTOR)
                and typings.outline(typing) in self._outlines
                and not any(
                    typings.has({v: t}, terms.VECTOR) and t in self._named
                    for v, t in typing.items()
                )
            )
            if not is_alike and self._is_new(typing):
                yield typing

    def _is_new(self, typing: Typing) -> bool:
        key = tuple(typing.values())
        is_new = key not in self._tried
        self._tried.add(key)
        return is_new

    def _try(
        self, typing: Typing, deadline: Deadline, *, is_needed: bool
    ) -> Counterexample | None:
        paths: list[Path] = [()]
        applies, reason = False, ""
        while paths:
            case = Case(paths.pop(), deadline)
            try:
                with suppress(InapplicableError):
                    if deadline.has_passed():
                        raise OutOfTimeError
                    instance = Instance(self._pattern, typing, case, self._libraries)
                    if found := instance.counterexample(deadline):
                        return found
                    applies = True
                    self.numbers |= dict.fromkeys(instance.number_names)
            except UndecidedError as failure:
                reason = reason or str(failure)
            except OutOfTimeError:
                reason = reason or out_of_time(self._seconds)
                break
            reason = reason or case.gap
            self._thresholds |= case.thresholds
            paths += reversed(case.later)
        self._record(typing, reason, applies=applies, is_needed=is_needed)
        return None

    def _record(
        self, typing: Typing, reason: str, *, applies: bool, is_needed: bool
    ) -> None:
        if reason and is_needed:
            self.reason = self.reason or reason
        elif reason and not self.reason:
            self.left_out.append(typing)
        elif applies and not reason:
            self.proved.append(typing)
        if applies or reason:
            self._outlines.add(typings.outline(typing))
            self._has_scalars |= not typings.has(typing, terms.VECTOR)


def _label(type_: terms.Term) -> str:
    """With a `?` for each parameter that is left open."""

    def opened(term: terms.Term) -> terms.Term:
        if isinstance(term, terms.Shape):
            return terms.Shape(term.head, tuple(map(opened, term.parts)))
        return term if isinstance(term, int) else -1

    return re.sub(r"(?<=[ .])-1\b", "?", terms.llvm_text(opened(type_)))


def _place_in_list(typing: Typing) -> tuple[bool, int, int]:
    """Vectors of one lane are of least interest."""
    lanes = typings.effort(typing)[0]
    return lanes == 1, lanes, typings.size(typing)


def _labels(pattern: nodes.Pattern, found: Sequence[Typing]) -> tuple[str, ...]:
    """The types that decide all the others. Those that are always alike are given once."""
    deciding = [
        each.variable
        for each in nodes.matched_nodes(pattern.source)
        if pattern.variables[each.variable].role in (Role.VALUE, Role.TYPE)
        and (
            not isinstance(each, nodes.MatchedOp)
            or each.use.op.explicit_result
            or not each.operands
        )
    ] or [pattern.source.variable]
    found = sorted(found, key=_place_in_list)
    columns = dict.fromkeys(tuple(_label(each[v]) for each in found) for v in deciding)
    rows = (
        row[0] if len(row) == 1 else f"({', '.join(row)})"
        for row in zip(*columns, strict=True)
    )
    return tuple(dict.fromkeys(rows))

"""Two versions of the operands of an op, the parameters of a type or a struct's fields."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from dialectgen.emit.ir_text import Values
from dialectgen.model.attributes import Attribute, EnumAttribute
from dialectgen.model.constraints.deduction import domains
from dialectgen.model.constraints.examples import RETURNED
from dialectgen.model.constraints.formulas import (
    Equal,
    Foreign,
    Formula,
    conjuncts,
    variables_in,
)
from dialectgen.model.constraints.plans import Clause, Plan
from dialectgen.model.constraints.terms import Sort, Term, Var
from dialectgen.model.dialect import Operand, Role
from dialectgen.review.diff.implication import (
    Check,
    Renaming,
    doubts,
    required,
    solutions,
)
from dialectgen.review.diff.matching import Matches
from dialectgen.tablegen import Records


class Context(NamedTuple):
    """What comparing a dialect's members needs to know of the two dialects."""

    enums: Mapping[str, str]
    """The new Python name of each enum that both have, by its old one."""
    old_records: Records
    new_records: Records
    told: Collection[tuple[str, str]] = ()
    """The operands' renames that the user has confirmed."""

    def is_same_enum(self, old: Operand, new: Operand) -> bool:
        if old.enum is None or new.enum is None:
            return False
        name = self.enums.get(old.enum.definition.python_name)
        return name == new.enum.definition.python_name


class Signature(NamedTuple):
    operands: Sequence[Operand]
    """Without varargs and nested structs, of which constraints cannot speak."""
    plan: Plan
    results: Sequence[Operand] = ()
    verifier: Sequence[Clause] = ()
    fills_defaults: bool = False
    """IR may leave out an operand that has a default."""

    @property
    def everything(self) -> tuple[Operand, ...]:
        return (*self.operands, *self.results)

    @property
    def clauses(self) -> list[Formula]:
        formulas = [each.constraint for each in self.everything]
        return [*formulas, *(clause.formula for clause in self.verifier)]


class Inclusion(NamedTuple):
    """Whether all that one signature accepts is accepted by another."""

    holds: bool
    counterexample: Values | None = None
    """A value for each of the first one's operands, and for `RETURNED`."""


def inclusion(
    first: Signature,
    second: Signature,
    pairs: Sequence[tuple[Operand, Operand]],
    is_same_enum: Callable[[Operand, Operand], bool],
) -> Inclusion:
    """Leaves out what `second` says of operands that have no partner in `pairs`.

    It also leaves out values that only one version of an enum has: that is the enum's change.
    """
    shared = {o.variable: Var(f"%in{n}") for n, o in enumerate(first.operands)}
    given = {
        b.variable: t for a, b in pairs if (t := _seen_as(a, b, shared)) is not None
    }
    if second.fills_defaults:
        given = _defaults(second) | given
    unmatched = {o.variable for o in second.operands} - given.keys()
    renaming = Renaming(shared)
    known = [renaming.formula(domains(first.operands))]
    known += [check.passes for check in _checks(first, shared)]
    checks: list[Check] = []
    for a, b in pairs:
        if b.attribute and b.variable in given:
            domain = _domain(b.attribute, given[b.variable])
            if is_same_enum(a, b):
                known.append(b.attribute.domain(given[b.variable]))
            else:
                checks += map(required, domain)
    checks += _without(unmatched, _checks(second, given))
    wanted = {shared[each.variable]: each.sort for each in first.operands}
    holds = True
    for doubt in doubts(known, checks):
        holds = False
        for found in solutions(doubt, wanted | {RETURNED: Sort.TYPE}):
            values = {old: found[new] for old, new in shared.items()}
            if _in_domains(first, values):
                return Inclusion(False, values | {RETURNED: found[RETURNED]})
    return Inclusion(holds)


def _seen_as(a: Operand, b: Operand, shared: Values) -> Term | None:
    """What the constraints on `b` see of an operand that was written for `a`."""
    if a.sort is b.sort:
        return shared[a.variable]
    if a.attribute and b.role is Role.VALUE:
        return a.attribute.ir_type(shared[a.variable])
    return None


def _defaults(signature: Signature) -> dict[Var, Term]:
    """What no formula can hold, such as a string, is a variable of its own."""
    return {
        o.variable: o.default if isinstance(o.default, int) else Var(f"%text:{o.name}")
        for o in signature.operands
        if o.default is not None
    }


def _checks(signature: Signature, inputs: Values) -> list[Check]:
    plan, operands = signature.plan, {o.variable for o in signature.operands}
    explicit = {each: RETURNED for each in plan.inputs if each not in operands}
    renaming = Renaming({**inputs, **explicit})
    checks = [renaming.check(step) for step in plan.steps]
    return [*checks, required(Equal(RETURNED, renaming.term(plan.result)))]


def _without(unknown: set[Var], checks: Sequence[Check]) -> Iterator[Check]:
    """The checks that do not depend on `unknown`, even through what another assigns."""
    seen = {RETURNED}
    for check in checks:
        inside = set(variables_in(check.passes))
        if inside.isdisjoint(unknown):
            seen |= inside
            yield check
        else:
            unknown = unknown | {v for v in inside - seen if v.name.startswith("%step")}


def _domain(attribute: Attribute, value: Term) -> Iterator[Formula]:
    yield from conjuncts(attribute.domain(value))
    bits = 0
    if isinstance(attribute, EnumAttribute) and attribute.enum.is_flags:
        bits = attribute.enum.all_bits
    if bits & (bits + 1):  # No formula speaks of a gap between bits.
        yield Foreign("flags", (value, bits))


def _in_domains(signature: Signature, values: Values) -> bool:
    numbers = ((o.attribute, values[o.variable]) for o in signature.operands)
    return all(kind.holds(n) for kind, n in numbers if kind and isinstance(n, int))


def comparable(matches: Matches[Operand]) -> list[tuple[Operand, Operand]]:
    return [p for p in matches.pairs if Role.VARARGS not in (p[0].role, p[1].role)]

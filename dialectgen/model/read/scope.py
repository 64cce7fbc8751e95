"""The variables of one op or type: where each is written, and what sort it is."""

from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

from dialectgen.diagnostics import Span
from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.model.constraints.terms import (
    Shape,
    Sort,
    Term,
    Var,
    llvm_text,
    variables,
)
from dialectgen.model.dialect import EnumType, Operand, Role
from dialectgen.model.findings import Findings


class Use(NamedTuple):
    span: Span
    captures: bool
    """It is a part of a type, so it could be there only to name that part."""
    in_verifier: bool


class Scope:
    """`label` sets the temporaries of this scope apart from those of its siblings."""

    def __init__(self, label: str = "") -> None:
        self._label = label
        self.sorts: dict[Var, Sort] = {}
        self.enums: dict[Var, EnumType] = {}
        self.declared: dict[str, Operand] = {}
        self._operand_sorts: dict[Var, Sort] = {}
        self._uses: dict[str, list[Use]] = {}
        self._alike: list[tuple[Term, Term, Span]] = []
        self._numbers = count()

    def declare(self, operand: Operand) -> None:
        self.declared[operand.name] = operand
        variable = operand.variable
        self.sorts[variable] = self._operand_sorts[variable] = operand.sort
        if enum := operand.enum:
            self.enums[variable] = enum

    def child(self, label: str) -> "Scope":
        """A scope for one constraint, which knows the operands and nothing else."""
        child = Scope(label.replace(":", "_"))
        child.declared, child.sorts = self.declared.copy(), self._operand_sorts.copy()
        child.enums = {v: e for v, e in self.enums.items() if v.name in self.declared}
        return child

    def could_adopt(self, child: "Scope") -> bool:
        """Whether a child of another scope gave its names the meanings that they have here."""
        pairs = (
            (self.declared.get(name), child.declared.get(name)) for name in child._uses
        )
        return all(
            (ours and ours.bare) == (theirs and theirs.bare) for ours, theirs in pairs
        )

    def adopt(self, child: "Scope", moved_to: Span | None = None) -> None:
        """Takes over what `child` learnt. Its places become `moved_to`, if that is given."""
        for name, uses in child._uses.items():
            moved = [Use(moved_to, *use[1:]) for use in uses] if moved_to else uses
            self._uses.setdefault(name, []).extend(moved)
        self._alike += [(a, b, moved_to or span) for a, b, span in child._alike]
        for variable, sort in child.sorts.items():
            if variable.name in child._uses:
                span = self._uses[variable.name][-1].span
                self.expect(variable, sort, span, "this position")
            elif variable.is_temporary:
                self.sorts[variable] = sort

    def use(self, name: str, use: Use) -> Var:
        self._uses.setdefault(name, []).append(use)
        return Var(name)

    def fresh(self, sort: Sort | None = None, *, hint: str = "") -> Var:
        variable = Var(f"%{self._label}.{next(self._numbers)}:{hint}")
        if sort:
            self.sorts[variable] = sort
        return variable

    @property
    def captures(self) -> dict[str, tuple[Span, ...]]:
        return {
            name: tuple(use.span for use in uses)
            for name, uses in self._uses.items()
            if name not in self.declared
        }

    def sort_of(self, term: Term) -> Sort | None:
        if isinstance(term, Var):
            return self.sorts.get(term)
        return Sort.TYPE if isinstance(term, Shape) else Sort.NUMBER

    def expect(self, term: Term, sort: Sort | None, span: Span, needer: str) -> None:
        """Refuses `term` unless it is of the sort that `needer` takes."""
        actual = self.sort_of(term)
        if sort is None or actual is sort:
            return
        if actual is None:
            assert isinstance(term, Var)
            self.sorts[term] = sort
            return
        operand = self.declared.get(term.name) if isinstance(term, Var) else None
        hint = None
        if operand and operand.role is Role.VALUE and sort is Sort.NUMBER:
            hint = (
                "a value's name stands for its type; a pattern names the number "
                f"in a constant with `(splat any, ${operand.name})`"
            )
        message = f"{needer} needs {sort.value}, but {self._is(term)}"
        raise error(message, span, hint=hint)

    def expect_alike(self, left: Term, right: Term, span: Span) -> None:
        sort = self.sort_of(left)
        if sort is None:
            left, right, sort = right, left, self.sort_of(right)
        if sort is None:
            self._alike.append((left, right, span))
        elif self.sort_of(right) not in (None, sort):
            message = (
                f"these can never be equal: {self._is(left)} and {self._is(right)}"
            )
            raise error(message, span)
        else:
            self.expect(right, sort, span, "this")

    def _is(self, term: Term) -> str:
        sort = self.sort_of(term)
        assert sort is not None
        if isinstance(term, Var):
            subject = "this position" if term.is_temporary else f"'${term.name}'"
        elif isinstance(term, int | Shape) and not variables(term):
            subject = llvm_text(term)
        else:
            subject = "this constraint"
        return f"{subject} is {sort.value}"

    def finish(self, findings: Findings) -> None:
        """Checks what had to wait until every constraint was read."""
        waiting = -1
        while waiting != len(self._alike):
            pairs, self._alike = self._alike, []
            waiting = len(pairs)
            for left, right, span in pairs:
                with findings.recovering():
                    self.expect_alike(left, right, span)
        known = [*self.declared, *self._uses]
        for name, uses in self._uses.items():
            if name not in self.declared and len(uses) == 1:
                with findings.recovering():
                    _refuse_if_misspelt(name, uses[0], known)


def _refuse_if_misspelt(name: str, use: Use, known: Iterable[str]) -> None:
    if use.captures and not use.in_verifier:
        return
    hint = did_you_mean(name, known)
    if hint or not use.captures:
        message = f"'${name}' is not an operand or a result, and nothing else names it"
        raise error(message, use.span, hint=hint)

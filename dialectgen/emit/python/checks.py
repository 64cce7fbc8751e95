"""A plan as the steps of a `_check` function, each failure with its message."""

import re
from collections.abc import Sequence
from dataclasses import replace

from dialectgen.emit.python.expressions import Expressions, simplified
from dialectgen.emit.python.layout import Node, dictionary
from dialectgen.emit.python.shared import Shared
from dialectgen.emit.python.steps import Expect, Refuse, Return, Step, StepWriter
from dialectgen.model.constraints.formulas import (
    Applied,
    Equal,
    Formula,
    applications,
    substitute_in,
    variables_in,
)
from dialectgen.model.constraints.plans import Clause, Plan, Require
from dialectgen.model.constraints.terms import Part, Sort, Term, Var, is_constant
from dialectgen.model.constraints.words import Wording, filled, subject_of
from dialectgen.model.dialect import Operand, Role


class CheckWriter(StepWriter):
    def __init__(
        self,
        plan: Plan,
        operands: Sequence[Operand],
        shared: Shared,
        *,
        user_predicates: bool = True,
    ) -> None:
        self._plan = plan = plan.outline or plan
        self._operands = operands
        self._origins: dict[Var, Var | None] = {}
        shared.learn_names(plan.constants)
        expressions = Expressions(operands, shared)
        super().__init__(
            plan.steps, expressions, [plan.result], user_predicates=user_predicates
        )

    def result(self) -> Return:
        return Return(self.expressions.value(self._plan.result))

    def _assigned(self, variable: Var, origin: Term) -> str:
        self._origins.setdefault(variable, self._origin(origin))
        return super()._assigned(variable, origin)

    def _origin(self, term: Term) -> Var | None:
        """The input that `term` comes from."""
        while isinstance(term, Part):
            term = term.whole
        return self._root(term) or (
            self._origins.get(term) if isinstance(term, Var) else None
        )

    def _root(self, term: Term | None) -> Var | None:
        """The input that `term` is, or is a part of."""
        while isinstance(term, Part):
            term = term.whole
        return term if isinstance(term, Var) and term in self._plan.inputs else None

    def _require(self, step: Require) -> Step:
        condition = self._facing_input(step.condition)
        if not (isinstance(condition, Equal) and condition.left in self._plan.inputs):
            return super()._require(replace(step, condition=condition))
        subject, expected, why = condition.left, condition.right, ""
        assert isinstance(subject, Var)
        if step.clause.words and step.clause.subject == subject:
            return super()._require(replace(step, condition=condition))
        if isinstance(expected, Part) or expected in self._plan.inputs:
            why = Wording(self._operands).term(expected)
        value = self.expressions.value(expected, subject)
        return Expect(self.expressions.name(subject), value, why)

    def _facing_input(self, condition: Formula) -> Formula:
        """An equality with what the caller gave on its left, so that it gets the blame."""
        if isinstance(condition, Equal):
            left, right = condition.left, condition.right
            if self._root(left) is None and self._root(right) is not None:
                return Equal(right, left)
        return condition

    def _failure(self, step: Require) -> Refuse:
        clause, condition = step.clause, step.condition
        is_type = isinstance(condition, Applied) and condition.predicate.is_type
        if clause.words and not is_type:
            return self._in_authors_words(step)
        anything = {each: Var(f"%{each.name}") for each in step.outputs}
        condition = substitute_in(condition, lambda each: anything.get(each, each))
        named = [v for v in variables_in(condition) if v not in anything.values()]
        return self._in_our_words(
            simplified(condition), clause, [*dict.fromkeys(named)]
        )

    def _in_authors_words(self, step: Require) -> Refuse:
        """Each variable in them is shown by its value, if another clause gave it one."""
        clause, name_of = step.clause, self.expressions.name
        known = {each.name: term for each, term in step.context}
        mentioned = re.findall(r"\$(\w+)", clause.words)
        given: dict[str, str | None] = {
            name: "{}" if name in known else None
            for name in mentioned
            if name in known or mentioned.count(name) == 1
        }
        numbers = {
            argument.name
            for each in applications(clause.outline or clause.formula)
            for argument, parameter in zip(
                each.arguments, each.predicate.parameters, strict=False
            )
            if isinstance(argument, Var)
            and (parameter, Sort.NUMBER) in each.predicate.sorts
        }
        words = filled(clause.words, given, numbers)
        values = tuple(
            self.expressions.value(known[n]) for n in mentioned if n in known
        )
        if (subject := self._root(clause.subject)) is not None:
            if only := self._only_subject(step, subject):
                words, values = f"{words} ({{}})", (*values, only)
            return Refuse(name_of(subject), name_of(subject), words, values)
        named = [each for each, _ in step.context if each in self._plan.inputs]
        origins = (self._origin(term) for _, term in step.context)
        blamed = next(filter(None, origins), None)
        if not named and blamed:
            named = [blamed]
        result = clause.subject
        words = self._making(result, words) if result else f"that {words}"
        return Refuse(
            name_of(blamed) if blamed else None,
            self._got(named),
            words,
            values,
        )

    def _only_subject(self, step: Require, subject: Var) -> Node | None:
        match step:
            case Require(Applied(_, (first, *_)) as applied, _, ()) if first == subject:
                return self.expressions.only_subject(applied)
        return None

    def _result_name(self, variable: Var) -> str:
        results = (each for each in self._operands if each.role is Role.RESULT)
        return next((o.python_name for o in results if o.variable == variable), "it")

    def _in_our_words(
        self, condition: Formula, clause: Clause, named: Sequence[Var]
    ) -> Refuse:
        name_of, subject = self.expressions.name, subject_of(condition)
        root = self._root(subject)
        wording = Wording(self._operands, {each: name_of(each) for each in named})
        phrase = None if subject is None else wording.phrase(subject, condition)
        if root is not None and subject is not None and phrase is not None:
            shown: tuple[Node, ...] = ()
            if isinstance(condition, Equal) and not is_constant(condition.right):
                phrase = f"{phrase} ({{}})"
                shown = (self.expressions.value(condition.right),)
            if subject != root:
                phrase = f"{wording.term(subject)} to be {phrase}"
            if shown or named == [root]:
                return Refuse(name_of(root), name_of(root), phrase, shown)
        inputs = [each for each in named if each in self._plan.inputs]
        blamed = clause.subject
        if blamed not in (inputs or self._plan.inputs):
            origins = (self._origins.get(each) for each in named)
            blamed = root or next(filter(None, (*inputs, *origins)), None)
        words = f"that {wording.sentence(condition)}"
        if isinstance(condition, Applied) and subject not in named and phrase:
            words = self._making(clause.subject or Var(""), phrase)
        return Refuse(name_of(blamed) if blamed else None, self._got(named), words)

    def _making(self, result: Var, phrase: str) -> str:
        return f"operands that make {self._result_name(result)} {phrase}"

    def _got(self, named: Sequence[Var]) -> Node:
        names = map(self.expressions.name, named)
        return dictionary((name, name) for name in names)

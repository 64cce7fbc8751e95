"""A plan as the statements of a `_check` function, each failure with its message."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from dialectgen.emit.python.expressions import Expressions, logic, merged, simplified
from dialectgen.emit.python.layout import (
    Chain,
    Node,
    Statement,
    call,
    dictionary,
    literal,
)
from dialectgen.model.constraints.formulas import (
    FALSE,
    TRUE,
    Equal,
    Formula,
    any_of,
    foreign_atoms,
    negation,
    variables_in,
)
from dialectgen.model.constraints.plans import (
    Assign,
    Branch,
    Clause,
    Plan,
    Require,
    Step,
)
from dialectgen.model.constraints.terms import Part, Sort, Term, Var, is_constant
from dialectgen.model.constraints.words import Wording, named_in, subject_of
from dialectgen.model.dialect import Operand


class CheckWriter:
    """`written` keeps single checks for the writers of other ops, which repeat them.

    Without `user_predicates`, every check that calls a user's function is left out.
    """

    def __init__(
        self,
        plan: Plan,
        operands: Sequence[Operand],
        written: dict[object, Statement],
        *,
        user_predicates: bool = True,
    ) -> None:
        self._plan = plan
        self._operands = operands
        self._written = written
        self._user_predicates = user_predicates
        self.expressions = Expressions(operands)
        self._origins: dict[Var, Var | None] = {}
        self._declared: set[Var] = set()
        self.functions: set[str] = set()

    def checks(self) -> list[Statement]:
        return list(self._statements(self._plan.steps, TRUE))

    def result(self) -> Statement:
        return Statement("return ", self.expressions.value(self._plan.result))

    def _statements(
        self, steps: Iterable[Step], entered: Formula
    ) -> Iterator[Statement]:
        """`entered` is why these steps run, which a certain failure among them blames."""
        for step in _merge_steps(steps):
            if isinstance(step, Assign):
                name = self.expressions.name(step.variable)
                self._origins.setdefault(step.variable, self._root(step.value))
                yield Statement(f"{name} = ", self.expressions.value(step.value))
            elif isinstance(step, Branch):
                yield from self._branch(step)
            elif step.condition == FALSE:
                yield self._raise(negation(entered), step.clause)
            elif self._can_call(step.condition):
                yield self._shared(step)

    def _can_call(self, condition: Formula) -> bool:
        functions = [a.function for a in foreign_atoms(condition) if a.function]
        if self._user_predicates:
            self.functions.update(functions)
        return self._user_predicates or not functions

    def _branch(self, branch: Branch) -> Iterator[Statement]:
        for variable, sort in branch.outputs:
            if variable not in self._declared:
                self._declared.add(variable)
                annotation = {Sort.TYPE: "ir.Type", Sort.NUMBER: "int"}.get(
                    sort, "object"
                )
                yield Statement(f"{self.expressions.name(variable)}: {annotation}")
        missed = negation(any_of(test for test, _ in branch.arms))
        arms = [
            (self._test(test), tuple(self._statements(steps, test)))
            for test, steps in _merge_arms(branch.arms)
        ]
        otherwise = tuple(self._statements(branch.otherwise, missed))
        if choice := _as_conditional_expression(arms, otherwise):
            yield choice
            return
        if _is_one_if(otherwise):
            arms.append((otherwise[0].node, otherwise[0].body))
            otherwise = ()
        while not otherwise and _is_one_if(arms[-1][1]):
            test, (inner,) = arms.pop()
            arms.append((logic("and", [test, inner.node]), inner.body))
        for index, (test, body) in enumerate(arms):
            yield Statement(
                "elif " if index else "if ", test, ":", body or (Statement("pass"),)
            )
        if otherwise:
            yield Statement("else:", body=otherwise)

    def _test(self, test: Formula) -> Node:
        return self.expressions.condition(test) if self._can_call(test) else "True"

    def _shared(self, step: Require) -> Statement:
        if not all(each in self._plan.inputs for each in variables_in(step.condition)):
            return self._require(step)
        key = (
            step.condition,
            step.clause.subject,
            named_in(step.condition, self._operands),
        )
        if key not in self._written:
            self._written[key] = self._require(step)
        return self._written[key]

    def _require(self, step: Require) -> Statement:
        condition = self._facing_input(step.condition)
        if isinstance(condition, Equal) and condition.left in self._plan.inputs:
            subject, expected = condition.left, condition.right
            assert isinstance(subject, Var)
            name = self.expressions.name(subject)
            arguments = [literal(name), name, self.expressions.value(expected, subject)]
            if isinstance(expected, Part) or expected in self._plan.inputs:
                arguments.append(literal(Wording(self._operands).term(expected)))
            return Statement("", call("rt.expect", *arguments))
        failure = self.expressions.failure(condition)
        return Statement("if ", failure, ":", (self._raise(condition, step.clause),))

    def _facing_input(self, condition: Formula) -> Formula:
        """An equality with what the caller gave on its left, so that it gets the blame."""
        if isinstance(condition, Equal):
            left, right = condition.left, condition.right
            if self._root(left) is None and self._root(right) is not None:
                return Equal(right, left)
        return condition

    def _root(self, term: Term | None) -> Var | None:
        """The input that `term` is, or is a part of."""
        while isinstance(term, Part):
            term = term.whole
        return term if isinstance(term, Var) and term in self._plan.inputs else None

    def _raise(self, condition: Formula, clause: Clause) -> Statement:
        return Statement(
            "raise ", call("rt.MismatchError", *self._message(condition, clause))
        )

    def _message(self, condition: Formula, clause: Clause) -> list[Node]:
        """The operand to blame, what it was, and what it should have been."""
        condition = simplified(condition)
        name_of, subject = self.expressions.name, subject_of(condition)
        root, named = self._root(subject), list(dict.fromkeys(variables_in(condition)))
        wording = Wording(self._operands, {each: name_of(each) for each in named})
        phrase = None if subject is None else wording.phrase(subject, condition)
        if root is not None and subject is not None and phrase is not None:
            shown: list[Node] = []
            if isinstance(condition, Equal) and not is_constant(condition.right):
                phrase, shown = (
                    f"{phrase} ({{}})",
                    [self.expressions.value(condition.right)],
                )
            if subject != root:
                phrase = f"{wording.term(subject)} to be {phrase}"
            if shown or named == [root]:
                return [literal(name_of(root)), name_of(root), literal(phrase), *shown]
        inputs = [each for each in named if each in self._plan.inputs]
        blamed = clause.subject
        if blamed not in (inputs or self._plan.inputs):
            origins = (self._origins.get(each) for each in named)
            blamed = root or next(filter(None, (*inputs, *origins)), None)
        got = dictionary((name_of(each), name_of(each)) for each in named)
        operand = "None" if blamed is None else literal(name_of(blamed))
        return [operand, got, literal(f"that {wording.sentence(condition)}")]


def _as_conditional_expression(
    arms: Sequence[tuple[Node, Sequence[Statement]]], otherwise: Sequence[Statement]
) -> Statement | None:
    match arms, otherwise:
        case [(test, [then])], [other] if (
            then.prefix == other.prefix and then.prefix.endswith("= ")
        ):
            return Statement(
                then.prefix, Chain(("if", "else"), (then.node, test, other.node))
            )
    return None


def _is_one_if(body: Sequence[Statement]) -> bool:
    return len(body) == 1 and body[0].prefix == "if "


def _merge_arms(
    arms: Iterable[tuple[Formula, tuple[Step, ...]]],
) -> Iterator[tuple[Formula, tuple[Step, ...]]]:
    for body, alike in groupby(arms, key=itemgetter(1)):
        yield any_of(test for test, _ in alike), body


def _merge_steps(steps: Iterable[Step]) -> list[Step]:
    result: list[Step] = []
    for step in steps:
        last = result[-1] if result else None
        both = None
        if isinstance(last, Require) and isinstance(step, Require):
            both = merged(last.condition, step.condition)
        if both is None:
            result.append(step)
        else:
            assert isinstance(last, Require)
            result[-1] = Require(both, last.clause)
    return result

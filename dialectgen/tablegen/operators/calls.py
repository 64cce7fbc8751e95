"""One use of a bang operator, and the steps that typing rules are made of."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import partial
from typing import NamedTuple, TypeAlias

from dialectgen.diagnostics import DiagnosticError
from dialectgen.diagnostics.messages import error
from dialectgen.tablegen.error_places import after, mistake
from dialectgen.tablegen.evaluate.scopes import Names
from dialectgen.tablegen.operators.operations import Operation, Operator
from dialectgen.tablegen.operators.scalars import Result
from dialectgen.tablegen.syntax.tree import Bang, Expression, Token, span_of
from dialectgen.tablegen.values.conversions import folded
from dialectgen.tablegen.values.resolved import brief
from dialectgen.tablegen.values.terms import BoundVariable, Term, Variable
from dialectgen.tablegen.values.type_system import UNTYPED, Type, common_type

Reader: TypeAlias = Callable[[Expression, Type | None], Term]
Apply: TypeAlias = Callable[..., Result]
ANY_NUMBER = 2**63


class Noticed(Enum):
    """Where llvm-tblgen reports a bad operand, which differs from operator to operator."""

    BINARY = auto()
    """At the operand; but at the operator if it is `?` or there are too few or many."""
    AT_OPERAND = auto()
    AFTER_OPERAND = auto()
    AFTER_CALL = auto()


class Rule(NamedTuple):
    check: Callable[[Call], Term]
    least: int
    most: int
    noticed: Noticed
    takes_type: bool | None = False
    """None if the type is optional."""


class Call:
    def __init__(
        self, node: Bang, rule: Rule, wanted: Type | None, names: Names, reader: Reader
    ) -> None:
        self.node = node
        self.name = node.operator.text
        self.count = len(node.operands)
        self.wanted = wanted
        self.names = names
        self.noticed = rule.noticed
        self._reader = reader
        if rule.takes_type is not None and rule.takes_type != bool(node.type):
            needs = f"needs a type, as in {self.name}<T>(...)"
            problem = needs if rule.takes_type else "takes no type"
            raise mistake(f"{self.name} {problem}", node.operator)
        if isinstance(node.type, Token) and node.type.text == "code":
            message = f"{self.name} cannot take the type 'code'"
            raise error(message, span_of(node.type), hint="write 'string'")
        self.type_argument = names.type_named(node.type) if node.type else None
        if not rule.least <= self.count <= rule.most:
            raise self._wrong_count(rule.least, rule.most)

    def _wrong_count(self, least: int, most: int) -> DiagnosticError:
        node = self.node
        upper = {least: "", ANY_NUMBER: " or more"}.get(most, f" to {most}")
        plural = "" if least == most == 1 else "s"
        message = f"{self.name} takes {least}{upper} operand{plural}, not {self.count}"
        if self.noticed is Noticed.BINARY and self.count:
            return error(message, span_of(node.operator))
        if self.count < least:
            return mistake(message, node.operator, span_of(node.close))
        return mistake(message, node.operator, after(node.operands[most - 1]))

    def read(self, index: int, wanted: Type | None = None) -> Term:
        return self._reader(self.node.operands[index], wanted)

    def checked(
        self,
        index: int,
        kind: str,
        accepts: Callable[[Type], object],
        wanted: Type | None = None,
    ) -> Term:
        term = self.read(index, wanted)
        if not accepts(term.type):
            raise self.mismatch(index, kind, term)
        return term

    def typed(self, index: int, wanted: Type | None = None) -> Term:
        return self.checked(index, "a value", lambda type: type is not UNTYPED, wanted)

    def exactly(self, index: int, *allowed: Type) -> Term:
        kind = " or ".join(f"'{one}'" for one in allowed if one is not UNTYPED)
        return self.checked(index, kind, allowed.__contains__)

    def like(self, index: int, wanted: Type) -> Term:
        kind = "a record" if wanted.name == "{}" else f"'{wanted}'"
        return self.checked(index, kind, partial(common_type, wanted), wanted)

    def a_list(self, index: int, wanted: Type | None = None) -> Term:
        return self.checked(index, "a list", lambda type: type.depth, wanted)

    def mismatch(self, index: int, kind: str, term: Term) -> DiagnosticError:
        found = "is unset" if term.type is UNTYPED else f"has type '{term.type}'"
        message = f"{self.name} needs {kind} here, but {brief(term)} {found}"
        operand = self.node.operands[index]
        if self.noticed is Noticed.AFTER_CALL:
            return mistake(message, operand, after(self.node))
        if self.noticed is Noticed.AFTER_OPERAND:
            return mistake(message, operand)
        if self.noticed is Noticed.BINARY and term.type is UNTYPED:
            return mistake(message, operand, span_of(self.node.operator))
        return error(message, span_of(operand))

    def gives(self, result: Type) -> Type:
        if self.wanted and not result.converts_to(self.wanted):
            message = f"expected '{self.wanted}', but {self.name} gives '{result}'"
            raise error(message, span_of(self.node.operator))
        return result

    def build(self, apply: Apply, operands: Sequence[Term], result: Type) -> Term:
        detail = Operator(self.name, apply, self.type_argument)
        return self.fold(Operation(detail, operands, result, self.node))

    def chain(self, apply: Apply, operands: Sequence[Term], result: Type) -> Term:
        *others, total = operands
        for other in reversed(others):
            total = self.build(apply, (other, total), result)
        return total

    def fold(self, term: Term) -> Term:
        return folded(term, self.names.env)

    def variable(self, index: int, type: Type) -> Variable:
        name, record = self.node.operands[index], self.names.record
        if not (isinstance(name, Token) and name.type == "ID"):
            raise error(f"{self.name} needs the name of a variable here", span_of(name))
        if record and name.text in record.fields:
            kind = "a field"
        elif isinstance(self.names.local(name.text), BoundVariable):
            kind = "the variable of an enclosing operator"
        else:
            return BoundVariable(name.text, type)
        noticed = span_of(name) if self.name == "!foldl" else None
        raise mistake(f"'{name.text}' is {kind} already", name, noticed)

    def body(self, variables: Sequence[Variable], wanted: Type | None) -> Term:
        with self.names.nested({variable.name: variable for variable in variables}):
            return self.read(-1, wanted)

    def common(self, terms: Sequence[Term], indices: Sequence[int]) -> Type:
        result = None
        for term, index in zip(terms, indices, strict=True):
            if term.type is not UNTYPED:
                joined = common_type(result, term.type) if result else term.type
                if joined is None:
                    raise self.mismatch(index, f"'{result}'", term)
                result = joined
        if result is None:
            message = f"{self.name} has no type, since all of its values are '?'"
            raise mistake(message, self.node)
        return result

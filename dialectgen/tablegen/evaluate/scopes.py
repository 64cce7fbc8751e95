"""What names mean at one point of a file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from dialectgen.diagnostics import DiagnosticError
from dialectgen.diagnostics.messages import error
from dialectgen.tablegen import limits
from dialectgen.tablegen.error_places import suggestion
from dialectgen.tablegen.evaluate.prototypes import Class, Prototype
from dialectgen.tablegen.syntax import tree
from dialectgen.tablegen.syntax.lexer import integer_value
from dialectgen.tablegen.syntax.tree import Token, span_of
from dialectgen.tablegen.values.environment import CascadeError, Database, Environment
from dialectgen.tablegen.values.terms import Constant, FieldVariable, Term
from dialectgen.tablegen.values.type_system import (
    BIT,
    DAG,
    INT,
    STRING,
    Type,
    bits_type,
)

_BUILT_IN_TYPES = {"bit": BIT, "int": INT, "string": STRING, "code": STRING, "dag": DAG}


class Scope:
    """Variables come before the fields of `record`, and both before outer scopes."""

    __slots__ = ("outer", "record", "variables")

    def __init__(self, outer: Scope | None, record: Prototype | None = None) -> None:
        self.outer = outer
        self.record = record
        self.variables: dict[str, Term] = {}


class Names:
    def __init__(self, database: Database, *, has_includes: bool) -> None:
        self.database = database
        self.classes: dict[str, Class] = {}
        self.aliases: dict[str, Type] = {}
        self.globals: dict[str, Term] = {}
        self.failed_classes: set[str] = set()
        self.mentioned_classes: set[str] = set()
        self.scope: Scope | None = None
        self.record: Prototype | None = None
        """The class or def whose text is being read."""
        self.own_name: str | None = None
        """The name by which that def may refer to itself."""
        self.env = Environment(database, {})
        """Where constant expressions are folded."""
        self._has_includes = has_includes
        self._constants: dict[str, Term] = {}

    @contextmanager
    def nested(self, variables: Mapping[str, Term] | None = None) -> Iterator[Scope]:
        outer, scope = self.scope, Scope(self.scope)
        scope.variables.update(variables or {})
        self.scope = scope
        try:
            yield scope
        finally:
            self.scope = outer

    def local(self, name: str) -> Term | None:
        scope = self.scope
        while scope:
            if name in scope.variables:
                return scope.variables[name]
            if scope.record and name in scope.record.fields:
                return FieldVariable(name, scope.record.fields[name].type)
            scope = scope.outer
        return None

    def global_value(self, name: str) -> Term | None:
        if name in self._constants:
            return self._constants[name]
        record = self.database.defs.get(name)
        if record is None:
            return self.globals.get(name)
        constant = self._constants[name] = Constant(record, record._type)
        return constant

    def class_named(self, name: Token) -> Class:
        if name.text in self.failed_classes:
            raise CascadeError
        if name.text not in self.classes:
            is_def = name.text in self.database.defs
            hint = f"'{name.text}' is a def, not a class" if is_def else None
            raise self.unknown("class", name, [*self.classes, *self.aliases], hint)
        self.mentioned_classes.add(name.text)
        return self.classes[name.text]

    @property
    def mentioned_defs(self) -> frozenset[str]:
        return frozenset(self._constants)

    def type_named(self, name: tree.TypeName) -> Type:
        if isinstance(name, Token):
            if name.type != "ID":
                return _BUILT_IN_TYPES[name.text]
            if name.text in self.aliases:
                return self.aliases[name.text]
            if name.text not in self.classes and name.text not in self.failed_classes:
                known = [*self.classes, *self.aliases, *_BUILT_IN_TYPES]
                raise self.unknown("type", name, known)
            return self.class_named(name).lineage.type
        if name.keyword.text == "list":
            return list_type(self.type_named(name.argument), name)
        assert isinstance(name.argument, Token)
        width = integer_value(name.argument.text)
        if width < 0:
            raise error("a width cannot be negative", span_of(name.argument))
        if width > limits.BITS_WIDTH.most:
            raise limits.BITS_WIDTH.exceeded(span_of(name.argument))
        return bits_type(width)

    def unknown_value(self, name: Token) -> DiagnosticError:
        self.database.refuse_cascade(name.text)
        known, scope = [*self.database.defs, *self.globals], self.scope
        while scope:
            known += [*scope.variables, *(scope.record.fields if scope.record else ())]
            scope = scope.outer
        hint = None
        if name.text in self.classes:
            hint = (
                f"'{name.text}' is a class; a record of it is written {name.text}<...>"
            )
        return self.unknown("name", name, known, hint)

    def unknown(
        self, kind: str, name: Token, known: Iterable[str], hint: str | None = None
    ) -> DiagnosticError:
        hint = hint or suggestion(name.text, known)
        if hint is None and not self._has_includes:
            hint = (
                "this file includes nothing: add the include that defines it or, "
                "if the file is a fragment, give the root file that includes it"
            )
        return error(f"unknown {kind} '{name.text}'", span_of(name), hint=hint)


def list_type(element: Type, place: tree.Place) -> Type:
    if element.depth >= limits.NESTING.most:
        raise limits.NESTING.exceeded(span_of(place))
    return element.list_of()

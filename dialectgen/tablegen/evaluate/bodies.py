"""The parts of a class or def: its parameters, parents and body."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from dialectgen.diagnostics import Note
from dialectgen.diagnostics.messages import error
from dialectgen.tablegen.error_places import mistake, suggestion
from dialectgen.tablegen.evaluate.expressions import Expressions
from dialectgen.tablegen.evaluate.prototypes import (
    Check,
    Class,
    Parameter,
    Prototype,
    Template,
    stored,
)
from dialectgen.tablegen.evaluate.scopes import Names
from dialectgen.tablegen.operators import scalars
from dialectgen.tablegen.operators.operations import (
    Cases,
    Choice,
    Fold,
    Operation,
    Operator,
)
from dialectgen.tablegen.records import Value
from dialectgen.tablegen.syntax import tree
from dialectgen.tablegen.syntax.tree import Token, span_of
from dialectgen.tablegen.values.aggregates import BitsTerm, ListTerm, bits_of, make_bits
from dialectgen.tablegen.values.conversions import folded
from dialectgen.tablegen.values.environment import Environment
from dialectgen.tablegen.values.resolved import Bits
from dialectgen.tablegen.values.terms import (
    ANONYMOUS_NAME,
    UNSET,
    Term,
    Variable,
    lift,
)
from dialectgen.tablegen.values.type_system import (
    STRING,
    BitsType,
    Field,
    RecordType,
    bits_type,
)


class Assignment(NamedTuple):
    """One `name = value` of a `let`. `bits` is most significant first."""

    name: Token
    bits: list[int] | None
    value: Term


class Bodies:
    def __init__(self, names: Names, expressions: Expressions) -> None:
        self._names = names
        self._expressions = expressions

    def parameters(
        self, template: Template, declarations: list[tree.Declaration]
    ) -> None:
        """Adds NAME and each parameter to `template` and to the current scope."""
        names = self._names
        assert names.scope
        variables = names.scope.variables
        variables["NAME"] = template.own_name
        for declaration in declarations:
            name, type = _declared_name(declaration), names.type_named(declaration.type)
            if name.text in variables:
                message = f"there is an argument '{name.text}' already"
                raise mistake(message, name, span_of(declaration.type))
            variable = variables[name.text] = Variable(
                template.prefix + name.text, type
            )
            default = None
            if declaration.value:
                term = self._expressions.term(declaration.value, type)
                subject = f"argument '{name.text}'"
                default = stored(term, type, subject, declaration.value, names.env)
                if default is variable:
                    raise error(f"{subject} cannot be its own default", span_of(name))
            is_required, has_default = (
                not _is_complete(default),
                bool(declaration.value),
            )
            parameter = Parameter(variable, default, name, is_required, has_default)
            template.parameters.append(parameter)

    def inherit(
        self,
        record: Prototype,
        parent: Class,
        given: dict[int, Value],
        reference: tree.ClassReference,
        *,
        is_class: bool = False,
    ) -> None:
        env = Environment(self._names.database, {}, record.places[0])
        name = ANONYMOUS_NAME if record.is_anonymous else record.name
        bindings = parent.bind(given, name, env, reference.name)
        record.inherit(parent, bindings, reference.name, env, now=is_class)

    def assignment(self, binding: tree.Binding, record: Prototype | None) -> Assignment:
        """In a body, `record` is known, and so the type that the value should have."""
        bits = self._expressions.indices(binding.bits) if binding.bits else None
        wanted = _field(record, binding.name).type if record else None
        if bits and isinstance(wanted, BitsType):
            wanted = bits_type(len(bits))
        return Assignment(
            binding.name, bits, self._expressions.term(binding.value, wanted)
        )

    def assign(self, record: Prototype, assignment: Assignment) -> None:
        name, bits, term = assignment
        type = _field(record, name).type
        if bits is not None:
            if not isinstance(type, BitsType):
                message = (
                    f"field '{name.text}' has type '{type}', so it has no bits to set"
                )
                raise error(message, span_of(name))
            term = self._merged(record.values[name.text], type, bits, assignment)
        self._set(record, name, term, name)

    def _set(
        self, record: Prototype, name: Token, term: Term, blamed: tree.Place
    ) -> None:
        if isinstance(term, Variable) and term.name == name.text:
            raise error(f"field '{name.text}' is assigned to itself", span_of(blamed))
        record.assign(name.text, term, name, self._names.env, blamed)

    def _merged(
        self, old: Value, type: BitsType, indices: Sequence[int], assignment: Assignment
    ) -> Term:
        name, _, term = assignment
        if len(set(indices)) < len(indices):
            raise error(f"a bit of '{name.text}' is set twice", span_of(name))
        if max(indices) >= type.width:
            message = f"field '{name.text}' has type '{type}', so it has no bit {max(indices)}"
            raise error(message, span_of(name))
        subject = f"this part of field '{name.text}'"
        new = stored(term, bits_type(len(indices)), subject, name, self._names.env)
        bits = bits_of(old, type.width, name)
        for index, bit in zip(
            reversed(indices), bits_of(new, len(indices), name), strict=True
        ):
            bits[index] = bit
        return lift(make_bits(bits, name), type)

    def item(self, record: Prototype, item: tree.Item) -> None:
        if isinstance(item, tree.Binding):
            self.assign(record, self.assignment(item, record))
        elif isinstance(item, tree.Declaration):
            self._declare(record, item)
        elif isinstance(item, tree.Defvar):
            self.defvar(item)
        else:
            self._names.database.spend(len(record.checks) // 16, item)
            record.checks += (self.check(item),)

    def _declare(self, record: Prototype, declaration: tree.Declaration) -> None:
        names = self._names
        type, name = names.type_named(declaration.type), _declared_name(declaration)
        if names.scope and name.text in names.scope.variables:
            raise error(f"there is a variable '{name.text}' already", span_of(name))
        # Declaring a field again resets it, and keeps its first type.
        record.fields.setdefault(
            name.text, Field(type, name, declaration.has_field_keyword)
        )
        unset = stored(UNSET, type, "", name, names.env)
        record.assign(name.text, lift(unset, type), name, names.env, name)
        if declaration.value:
            term = self._expressions.term(declaration.value, type)
            self._set(record, name, term, declaration.value)

    def defvar(self, statement: tree.Defvar) -> None:
        names, name = self._names, statement.name
        if names.scope is None:
            self.refuse_global(name)
        elif name.text in names.scope.variables:
            raise error(f"there is a variable '{name.text}' already", span_of(name))
        elif names.record and name.text in names.record.fields:
            raise error(f"there is a field '{name.text}' already", span_of(name))
        variables = names.scope.variables if names.scope else names.globals
        variables[name.text] = self._expressions.term(statement.value)

    def refuse_global(self, name: Token) -> None:
        record = self._names.database.defs.get(name.text)
        if record or name.text in self._names.globals:
            notes = [Note("it is defined here", record.span)] if record else []
            message = f"there is a def or global variable '{name.text}' already"
            raise error(message, span_of(name), notes=notes)

    def check(self, statement: tree.Assert | tree.Dump) -> Check:
        if isinstance(statement, tree.Assert):
            condition = self._expressions.term(statement.condition).as_value()
            message = self._expressions.term(statement.message)
            return Check(
                condition, message.as_value(), statement.condition, is_dump=False
            )
        message = self._expressions.term(statement.message)
        if isinstance(message.type, RecordType):
            shown = Operator("!repr", scalars.represent)
            message = folded(
                Operation(shown, [message], STRING, statement), self._names.env
            )
        return Check(0, message.as_value(), statement.keyword, is_dump=True)


def _is_complete(default: Value) -> bool:
    """Whether LLVM would use this default."""
    if isinstance(default, Operation):
        return default.detail.name not in ("!exists", "!instances", "!isa")
    parts: Sequence[Value] = ()
    if isinstance(default, BitsTerm | Cases | Choice | ListTerm):
        parts = [operand.as_value() for operand in default.operands]
    elif isinstance(default, Bits | tuple):
        parts = default.bits if isinstance(default, Bits) else default
    if default is None or isinstance(default, Fold):
        return False
    return False not in [_is_complete(part) for part in parts]


def _declared_name(declaration: tree.Declaration) -> Token:
    if declaration.name.text == "NAME":
        raise error("'NAME' is reserved", span_of(declaration.name))
    return declaration.name


def _field(record: Prototype, name: Token) -> Field:
    if name.text not in record.fields:
        hint = suggestion(name.text, record.fields)
        notes = [Note("in this record", span_of(record.places[0]))]
        raise error(
            f"unknown field '{name.text}'", span_of(name), hint=hint, notes=notes
        )
    return record.fields[name.text]

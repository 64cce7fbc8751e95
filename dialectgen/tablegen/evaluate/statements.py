"""Carries out statements in order."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext

from dialectgen.diagnostics import DiagnosticError, Note
from dialectgen.diagnostics.messages import error
from dialectgen.tablegen import limits
from dialectgen.tablegen.error_places import mistake
from dialectgen.tablegen.evaluate.bodies import Assignment, Bodies
from dialectgen.tablegen.evaluate.expansion import (
    Defset,
    Entry,
    Expander,
    Loop,
    Multiclass,
    Sink,
)
from dialectgen.tablegen.evaluate.expressions import JOIN_STRINGS, Expressions
from dialectgen.tablegen.evaluate.prototypes import Class, Prototype
from dialectgen.tablegen.evaluate.recovery import Recovery
from dialectgen.tablegen.evaluate.scopes import Names, Scope
from dialectgen.tablegen.operators.operations import Choice, Operation
from dialectgen.tablegen.records import Value
from dialectgen.tablegen.syntax import tree
from dialectgen.tablegen.syntax.tree import Place, Token, first_token, span_of
from dialectgen.tablegen.values.conversions import folded
from dialectgen.tablegen.values.environment import CascadeError, Environment, add_note
from dialectgen.tablegen.values.resolved import brief
from dialectgen.tablegen.values.terms import Constant, Term, Variable, variables_in
from dialectgen.tablegen.values.type_system import INT, STRING, ListType, RecordType

_ONCE = Constant((1,), INT.list_of())
_NEVER = Constant((), INT.list_of())


class Interpreter:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._database = names.database
        self._expressions = Expressions(names)
        self._bodies = Bodies(names, self._expressions)
        self._expander = Expander(names.database)
        self.recovery = Recovery(names)
        self.multiclasses: dict[str, Multiclass] = {}
        self.used_multiclasses: set[str] = set()
        self._multiclass: Multiclass | None = None
        self._loops: list[Loop] = []
        self._lets: list[Assignment] = []
        self._depth = 0
        self._handlers: dict[type, Callable[..., None]] = {
            tree.Assert: self._check,
            tree.Broken: self._broken,
            tree.Class: self._class,
            tree.Def: self._def,
            tree.Defm: self._defm,
            tree.Defset: self._defset,
            tree.Deftype: self._deftype,
            tree.Defvar: self._bodies.defvar,
            tree.Dump: self._check,
            tree.Foreach: self._foreach,
            tree.If: self._if,
            tree.Let: self._let,
            tree.Multiclass: self._define_multiclass,
        }

    def run(self, statements: Sequence[tree.Statement]) -> None:
        """An error ends only the statement that it is in."""
        self._depth += 1
        for statement in statements:
            if self._depth > limits.NESTING.most:
                raise limits.NESTING.exceeded(span_of(first_token(statement)))
            try:
                self._handlers[type(statement)](statement)
            except (DiagnosticError, CascadeError) as failure:
                self.recovery.report(failure)
                self.recovery.abandon(statement)
            except RecursionError:
                raise limits.NESTING.exceeded(span_of(first_token(statement))) from None
        self._depth -= 1

    def _broken(self, statement: tree.Broken) -> None:
        raise DiagnosticError(statement.diagnostic)

    def _add(self, entry: Entry) -> None:
        if self._loops:
            self._loops[-1].entries.append(entry)
        elif self._multiclass is None:
            self._expander.finish(entry)
        elif isinstance(entry, Loop):
            self._expander.expand(
                [entry], {}, self._multiclass.entries.append, is_final=False
            )
        else:
            self._multiclass.entries.append(entry)

    def _check(self, statement: tree.Assert | tree.Dump) -> None:
        self._add(self._bodies.check(statement))

    def _refuse_inside(self, keyword: Token, *, loops: bool = False) -> None:
        if self._multiclass:
            raise error(
                f"a {keyword.text} cannot be inside a multiclass", span_of(keyword)
            )
        if loops and self._loops:
            raise error(
                f"a {keyword.text} cannot be inside a foreach or if", span_of(keyword)
            )

    def _class(self, statement: tree.Class) -> None:
        self._refuse_inside(statement.keyword, loops=True)
        names, name = self._names, statement.name
        if name.text in names.aliases:
            raise error(f"there is a type '{name.text}' already", span_of(name))
        template = names.classes.get(name.text)
        if template is None:
            template = names.classes[name.text] = Class(name)
        elif template.parameters or template.body.fields or template.body.parents:
            note = Note("the first definition is here", span_of(template.place))
            raise error(
                f"class '{name.text}' is defined already", span_of(name), notes=[note]
            )
        else:
            template.place, template.body.places = name, (name,)
            self._database.forget_ancestries()
        self._read_record(template.body, statement, template)

    def _def(self, statement: tree.Def) -> None:
        name = self._object_name(statement)
        if name is None:
            anonymous = self._database.anonymous_name()
            record = Prototype(anonymous, statement.keyword, is_anonymous=True)
        else:
            record = Prototype(name, statement.name or statement.keyword)
        self._read_record(record, statement, None)
        self._add(record)

    def _object_name(self, statement: tree.Def | tree.Defm) -> Value:
        if statement.name is None:
            return None
        name = self._expressions.name(statement.name, STRING)
        if name.as_value() is None:
            return None
        if name.type is not STRING and self._multiclass is None:
            message = f"a name must be a string, not {brief(name)}"
            raise mistake(message, statement.name, span_of(statement.keyword))
        return self._qualified(name, statement.name)

    def _qualified(self, name: Term, place: Place) -> Value:
        """In a multiclass, a name that does not use NAME starts with it."""
        if self._multiclass is None or self._multiclass.own_name in variables_in(name):
            return name.as_value()
        return Operation(JOIN_STRINGS, (self._multiclass.own_name, name), STRING, place)

    def _read_record(
        self,
        record: Prototype,
        statement: tree.Class | tree.Def,
        template: Class | None,
    ) -> None:
        names = self._names
        outer = names.scope
        names.record, names.env.owner = record, record.places[0]
        is_nameable = isinstance(record.name, str) and self._multiclass is None
        names.own_name = str(record.name) if is_nameable else None
        try:
            if template and isinstance(statement, tree.Class):
                names.scope = Scope(outer)
                self._bodies.parameters(template, statement.parameters)
            names.scope = Scope(names.scope, record)
            for reference in statement.parents:
                self._inherit(record, reference, template)
            for assignment in self._lets:
                self._bodies.assign(record, assignment)
            self._read_items(record, statement.items)
        finally:
            names.scope = outer
            names.record = names.env.owner = None

    def _inherit(
        self,
        record: Prototype,
        reference: tree.ClassReference,
        template: Class | None,
    ) -> None:
        name = reference.name
        if name.text in self.multiclasses and name.text not in self._names.classes:
            hint = "a multiclass is used with defm"
            raise error(f"'{name.text}' is not a class", span_of(name), hint=hint)
        parent = self._names.class_named(name)
        if template and template.lineage in parent.lineage.ancestors:
            raise error(
                f"class '{template.name}' cannot derive from itself", span_of(name)
            )
        given = self._expressions.arguments(reference, parent)
        self._bodies.inherit(record, parent, given, reference, is_class=bool(template))
        if template:
            template.lineage.add_parent(parent.lineage)

    def _read_items(self, record: Prototype, items: Sequence[tree.Item]) -> None:
        """Nothing that follows depends on a `let`, so reading goes on past a bad one."""
        has_failed = False
        for item in items:
            try:
                self._bodies.item(record, item)
            except DiagnosticError as failure:
                if not isinstance(item, tree.Binding):
                    raise
                self.recovery.report(failure)
                has_failed = True
        if has_failed:
            raise CascadeError

    def _define_multiclass(self, statement: tree.Multiclass) -> None:
        self._refuse_inside(statement.keyword, loops=True)
        name, failures = statement.name, self.recovery.failure_count
        if name.text in self.multiclasses:
            first = Note(
                "the first is here", span_of(self.multiclasses[name.text].place)
            )
            message = f"multiclass '{name.text}' is defined already"
            raise error(message, span_of(name), notes=[first])
        multiclass = self._multiclass = self.multiclasses[name.text] = Multiclass(name)
        try:
            with self._names.nested():
                self._bodies.parameters(multiclass, statement.parameters)
                for reference in statement.parents:
                    self._instantiate(
                        reference, multiclass.own_name, multiclass.entries.append
                    )
                _check_multiclass_body(statement)
                with self._names.nested():
                    self.run(statement.statements)
        finally:
            self._multiclass = None
        if self.recovery.failure_count > failures:
            raise CascadeError

    def _instantiate(
        self, reference: tree.ClassReference, name: Value, sink: Sink
    ) -> None:
        used = reference.name
        if used.text in self._names.failed_classes:
            raise CascadeError
        if used.text not in self.multiclasses:
            is_class = used.text in self._names.classes
            hint = (
                f"'{used.text}' is a class, which is used with def"
                if is_class
                else None
            )
            raise self._names.unknown("multiclass", used, self.multiclasses, hint)
        multiclass = self.multiclasses[used.text]
        self.used_multiclasses.add(used.text)
        given = self._expressions.arguments(reference, multiclass)
        bindings = multiclass.bind(given, name, Environment(self._database, {}), used)
        is_final = self._multiclass is None and not self._loops
        try:
            self._expander.expand(
                multiclass.entries.copy(), bindings, sink, is_final=is_final
            )
        except DiagnosticError as failure:
            add_note(failure, "in this defm", used)
            raise

    def _defm(self, statement: tree.Defm) -> None:
        name = self._object_name(statement)
        if name is None:
            anonymous = Constant(self._database.anonymous_name(), STRING)
            name = self._qualified(anonymous, statement.keyword)
        entries: list[Entry] = []
        in_classes = False
        for index, reference in enumerate(statement.parents):
            in_classes = in_classes or (
                index > 0 and reference.name.text in self._names.classes
            )
            if in_classes:
                parent = self._names.class_named(reference.name)
                given = self._expressions.arguments(reference, parent)
                for record in _prototypes(entries):
                    self._bodies.inherit(record, parent, given, reference)
                continue
            start = len(entries)
            self._instantiate(reference, name, entries.append)
            for record in _prototypes(entries[start:]):
                record.places += (reference.name,)
        for record in _prototypes(entries) if self._lets else ():
            for assignment in self._lets:
                self._bodies.assign(record, assignment)
        for entry in entries:
            self._add(entry)

    def _defset(self, statement: tree.Defset) -> None:
        self._refuse_inside(statement.keyword)
        type = self._names.type_named(statement.type)
        if not isinstance(type, ListType):
            raise error(f"a defset is a list, not '{type}'", span_of(statement.type))
        self._bodies.refuse_global(statement.name)
        defset = Defset(type.element, statement.name, [])
        failures = self.recovery.failure_count
        self._expander.defsets.append(defset)
        self.run(statement.statements)
        self._expander.defsets.pop()
        if self.recovery.failure_count > failures:
            raise CascadeError
        self._names.globals[statement.name.text] = Constant(tuple(defset.records), type)

    def _deftype(self, statement: tree.Deftype) -> None:
        names, name = self._names, statement.name
        if name.text in names.aliases or name.text in names.classes:
            raise error(f"there is a type '{name.text}' already", span_of(name))
        type = names.type_named(statement.type)
        if isinstance(type, RecordType):
            raise error("deftype cannot name a class", span_of(statement.type))
        names.aliases[name.text] = type

    def _foreach(self, statement: tree.Foreach) -> None:
        items = self._loop_items(statement.values)
        assert isinstance(items.type, ListType)
        variable = Variable(statement.name.text, items.type.element)
        self._loop(
            Loop(variable, items.as_value(), [], statement.keyword), statement.body
        )

    def _loop_items(self, node: tree.Piece) -> Term:
        pieces: Sequence[tree.Piece] = [node]
        if isinstance(node, tree.Braces):
            pieces = node.pieces
        elif not isinstance(node, tree.Interval):
            items = self._expressions.term(node)
            if isinstance(items.type, ListType):
                return items
            if not isinstance(items.as_value(), int):
                message = f"foreach needs a list or a range, not {brief(items)}"
                raise mistake(message, node)
        if not pieces:
            raise error("expected a range in these braces", span_of(node))
        return Constant(tuple(self._expressions.indices(pieces)), INT.list_of())

    def _loop(self, loop: Loop, body: tree.Block) -> None:
        self._loops.append(loop)
        variables = {loop.variable.name: loop.variable} if loop.variable else {}
        # The body has a scope of its own, so a defvar may hide the variable.
        with self._names.nested(variables), self._names.nested():
            self.run(body.statements)
        self._loops.pop()
        self._add(loop)

    def _if(self, statement: tree.If) -> None:
        condition = self._expressions.term(statement.condition)
        branches = (statement.then, _ONCE, _NEVER), (statement.otherwise, _NEVER, _ONCE)
        for body, *turns in branches:
            if body:
                choice = Choice(
                    None, (condition, *turns), _ONCE.type, statement.condition
                )
                items = folded(choice, self._names.env).as_value()
                self._loop(Loop(None, items, [], statement.keyword), body)

    def _let(self, statement: tree.Let) -> None:
        outer = self._lets
        self._lets = outer + [
            self._bodies.assignment(one, None) for one in statement.bindings
        ]
        with self._names.nested() if statement.body.has_braces else nullcontext():
            self.run(statement.body.statements)
        self._lets = outer


def _check_multiclass_body(statement: tree.Multiclass) -> None:
    if statement.close.text == "}" and not statement.statements:
        raise error("a multiclass body cannot be empty", span_of(statement.close))
    for inner in statement.statements:
        if isinstance(inner, tree.Deftype):
            raise error(
                "a deftype cannot be inside a multiclass", span_of(inner.keyword)
            )


def _prototypes(entries: Sequence[Entry]) -> list[Prototype]:
    found = []
    for entry in entries:
        if isinstance(entry, Prototype):
            found.append(entry)
        elif isinstance(entry, Loop):
            found += _prototypes(entry.entries)
    return found

"""Turns the dags of constraints into formulas, expanding predicates on the way."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from dialectgen.diagnostics import DiagnosticError, Note, Span
from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.model.attributes import EnumAttribute
from dialectgen.model.constraints.formulas import (
    FALSE,
    TRUE,
    AnyOf,
    Cond,
    Equal,
    Formula,
    Not,
    all_of,
    conjuncts,
    variables_in,
)
from dialectgen.model.constraints.primitives import primitive, target_shape
from dialectgen.model.constraints.terms import Term, Var, variables
from dialectgen.model.findings import Findings
from dialectgen.model.read.catalog import Catalog, Parameter
from dialectgen.model.read.dags import Entry, entries, is_def, show
from dialectgen.model.read.scope import Scope, Use
from dialectgen.model.read.type_families import sentinel_of, type_name
from dialectgen.tablegen import Dag, Record, Value

DEEPEST_CONSTRAINT = 48
LARGEST_CONSTRAINT = 10_000

_CAPTURING = ("Type", "TgPredicateMixin", "NativePredicate")
_NOT_CONSTRAINTS = {
    "type": "`type` is a kind of operand; to allow any type, write `any`",
    "value": "`value` is a kind of operand; to allow any type, write `any`",
}


class Deferred(NamedTuple):
    """An argument that is read anew wherever the predicate's body names it."""

    entry: Entry
    context: Context


class Context(NamedTuple):
    """Where a dag is being read. Inside a predicate, `bound` holds its parameters."""

    bound: Mapping[str, Term | Deferred] | None = None
    expanding: tuple[Record, ...] = ()
    captures: bool = True
    in_verifier: bool = False


class Expansion:
    """The reading of one constraint, whose variables go in `scope`."""

    def __init__(self, catalog: Catalog, scope: Scope, findings: Findings) -> None:
        self.expanded: dict[Record, None] = {}
        """The predicates whose bodies it has read."""
        self._catalog = catalog
        self._scope = scope
        self._findings = findings
        self._depth = self._size = 0

    def read(self, entry: Entry, position: Term | None, context: Context) -> Formula:
        """With no `position`, a predicate's first argument is written out."""
        value, name, span = entry
        if name is None:
            with self._nested(span):
                return self._constraint(value, span, position, context)
        if position is None:
            message = f"'${name}' is no constraint by itself"
            raise error(
                message, span, hint="give it to a predicate, as in `(eq $a, $b)`"
            )
        named = self._variable(name, span, context)
        if isinstance(named, Deferred):
            same = self.read(named.entry, position, named.context)
        else:
            self._scope.expect_alike(position, named, span)
            same = Equal(position, named)
        if value is None:
            return same
        return all_of((same, self.read(Entry(value, None, span), position, context)))

    @contextmanager
    def _nested(self, span: Span) -> Iterator[None]:
        self._size += 1
        if self._depth >= DEEPEST_CONSTRAINT:
            raise error(
                f"constraints nest deeper than the limit of {DEEPEST_CONSTRAINT}", span
            )
        if self._size > LARGEST_CONSTRAINT:
            raise error(
                f"constraints expand past the limit of {LARGEST_CONSTRAINT} parts", span
            )
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def _variable(self, name: str, span: Span, context: Context) -> Term | Deferred:
        if context.bound is None:
            return self._scope.use(
                name, Use(span, context.captures, context.in_verifier)
            )
        if name not in context.bound:
            local = f'for a variable of its own, also derive it from Locals<["{name}"]>'
            hint = did_you_mean(name, context.bound) or local
            message = f"'${name}' is not a parameter of '{show(context.expanding[-1])}'"
            raise error(message, span, hint=hint)
        return context.bound[name]

    def _constraint(
        self, value: Value, span: Span, position: Term | None, context: Context
    ) -> Formula:
        if isinstance(value, Dag):
            written = entries(value, span)
            if is_def(value.operator, "and", "or", "not", "cond", "where"):
                return self._logic(
                    show(value.operator), written, span, position, context
                )
            return self._apply(
                _predicate(value.operator, span), written, span, position, context
            )
        predicate = None if isinstance(value, int) else _predicate(value, span)
        if position is None:
            hint = f"write `({show(value)} $name)`" if predicate else None
            raise error(
                f"'{show(value)}' has nothing here to constrain", span, hint=hint
            )
        if predicate is not None:
            return self._apply(predicate, None, span, position, context)
        assert isinstance(value, int)
        self._scope.expect_alike(position, value, span)
        return Equal(position, value)

    def _logic(
        self,
        operator: str,
        written: list[Entry],
        span: Span,
        position: Term | None,
        context: Context,
    ) -> Formula:
        _check_logic_operands(operator, written, span)
        if operator == "where":
            position, context = None, context._replace(captures=False)
        members = [self.read(entry, position, context) for entry in written]
        if operator == "or":
            return AnyOf(tuple(members))
        if operator == "not":
            return Not(members[0])
        if operator == "cond":
            otherwise = members.pop() if len(members) % 2 else FALSE
            return Cond(tuple(zip(members[::2], members[1::2], strict=True)), otherwise)
        return all_of(members)

    def _term(
        self, entry: Entry, parameter: Parameter, needer: str, context: Context
    ) -> tuple[Term, Formula]:
        """A term for an argument, and whatever else the argument says of that term."""
        (value, name, span), (hint, sort, _) = entry, parameter
        if name is not None:
            named = self._variable(name, span, context)
            if isinstance(named, Deferred):
                term, rest = self._term(named.entry, parameter, needer, named.context)
            else:
                term, rest = named, TRUE
                self._scope.expect(term, sort, span, needer)
            if value is not None:
                rest = all_of(
                    (rest, self.read(Entry(value, None, span), term, context))
                )
            return term, rest
        temporary = self._scope.fresh(hint=hint)
        term, rest = _without(temporary, self.read(entry, temporary, context))
        self._scope.expect(term, sort, span, needer)
        return term, rest

    def _apply(
        self,
        predicate: Record,
        written: list[Entry] | None,
        span: Span,
        position: Term | None,
        context: Context,
    ) -> Formula:
        """A predicate on `written` arguments; or, for a bare name, on anything."""
        predicate = self._catalog.replacement(predicate)
        first, *others = self._catalog.parameters(predicate)
        name, said = show(predicate), []
        if name == "StructType" and written is not None:
            others *= max(len(written) - (position is None), 0)
        if written is not None:
            _check_count(
                name,
                others if position is not None else [first, *others],
                written,
                span,
            )
        if position is None:
            assert written is not None
            subject, *written = written
            position, rest = self._term(
                subject, first, f"'{name}'", context._replace(captures=False)
            )
            said.append(rest)
        else:
            self._scope.expect(position, first.sort, span, f"'{name}'")
        if written is None:
            if name == "StructType":
                raise error(
                    "StructType needs its members, as in `(StructType I32, F32)`", span
                )
            arguments: list[Term | Deferred] = [
                self._scope.fresh(p.sort) for p in others
            ]
        elif name == "eq":
            same = self.read(written[0], position, context._replace(captures=False))
            return all_of((same, *said))
        else:
            arguments = self._arguments(predicate, others, written, context, said)
        meaning = self.meaning(predicate, [position, *arguments], span, context)
        return all_of((meaning, *said))

    def _arguments(
        self,
        predicate: Record,
        parameters: Sequence[Parameter],
        written: Sequence[Entry],
        context: Context,
        said: list[Formula],
    ) -> list[Term | Deferred]:
        arguments: list[Term | Deferred] = []
        context = context._replace(captures=any(map(predicate.is_a, _CAPTURING)))
        for parameter, entry in zip(parameters, written, strict=True):
            # An `or` cannot capture, so `(ScalarOrFixedVector (or F16, F32))` can only be
            # checked if the inner `or` moves to where the body uses it.
            if (
                entry.name is None
                and isinstance(entry.value, Dag | Record)
                and self._defers(predicate, parameter)
            ):
                arguments.append(Deferred(entry, context))
                continue
            needer = f"'${parameter.name}' of '{show(predicate)}'"
            term, rest = self._term(entry, parameter, needer, context)
            arguments.append(term)
            said.append(rest)
        return arguments

    def _defers(self, predicate: Record, parameter: Parameter) -> bool:
        return _uses(parameter.name, predicate.fields.get("expression")) == 1

    def meaning(
        self,
        predicate: Record,
        arguments: list[Term | Deferred],
        span: Span,
        context: Context,
    ) -> Formula:
        terms = [each for each in arguments if not isinstance(each, Deferred)]
        if not (predicate.is_a("TgPredicateMixin") or predicate.is_a("DialectType")):
            return primitive(
                predicate, terms, span, self._catalog, self._scope, self._findings
            )
        if predicate in context.expanding:
            raise error(
                f"predicate '{show(predicate)}' is defined in terms of itself", span
            )
        self.expanded[predicate] = None
        parameters = self._catalog.parameters(predicate)
        bound = {p.name: each for p, each in zip(parameters, arguments, strict=True)}
        if predicate.is_a("Locals"):
            bound = {
                name: self._scope.fresh(hint=name)
                for name in predicate.strings("locals")
            } | bound
        inside = Context(bound, (*context.expanding, predicate))
        try:
            if predicate.is_a("DialectType"):
                return self._dialect_type(predicate, terms, inside)
            body = predicate.dag("expression")
            return self.read(
                Entry(body, None, body.span or predicate.span), None, inside
            )
        except DiagnosticError as failure:
            if span == predicate.span:
                raise
            note = Note(f"'{show(predicate)}' is used here", span)
            noted = (
                d._replace(notes=(*d.notes[:2], note)) for d in failure.diagnostics
            )
            raise DiagnosticError(*noted) from None

    def _dialect_type(
        self, record: Record, terms: list[Term], inside: Context
    ) -> Formula:
        """A value of a dialect type also has parameters that the type allows."""
        parameters = self._catalog.parameters(record)[1:]
        sentinel = sentinel_of(record, parameters)
        shape = target_shape(type_name(record), parameters, terms[1:], sentinel)
        said: list[Formula] = [Equal(terms[0], shape)]
        for parameter, term in zip(parameters, terms[1:], strict=True):
            kind, constraints = split_kind(parameter.entry)
            if kind is not None and kind.is_a("Attr"):
                attribute = self._catalog.attribute(kind)
                if isinstance(attribute, EnumAttribute):
                    said.append(attribute.domain(term))
            said += [self.read(entry, term, inside) for entry in constraints]
        return all_of(said)


def split_kind(entry: Entry) -> tuple[Record | None, list[Entry]]:
    """An operand's kind (`value`, `type`, `varargs` or an Attr), and its constraints."""
    value = entry.value
    kind = value.operator if isinstance(value, Dag) else value
    if isinstance(kind, Record) and (
        kind.is_a("Attr") or is_def(kind, "value", "type", "varargs")
    ):
        return kind, entries(value, entry.span) if isinstance(value, Dag) else []
    return None, [entry._replace(name=None)]


def _predicate(value: Value, span: Span) -> Record:
    if isinstance(value, Record) and value.is_a("Predicate"):
        return value
    hint = _NOT_CONSTRAINTS.get(show(value))
    if isinstance(value, Record) and value.is_a("Attr"):
        hint = f"to constrain an attribute, write `({show(value)} constraint):$name`"
    if isinstance(value, str):
        hint = "a constraint cannot hold a string; a pattern writes one in the operand's place"
    raise error(f"'{show(value)}' is not a predicate", span, hint=hint)


def _check_count(
    name: str, parameters: Sequence[Parameter], written: Sequence[Entry], span: Span
) -> None:
    if len(written) != len(parameters):
        wanted = f"{len(parameters)} argument{'' if len(parameters) == 1 else 's'}"
        listed = f" ({', '.join(p.name for p in parameters)})" if parameters else ""
        raise error(f"'{name}' takes {wanted} here{listed}, not {len(written)}", span)


def _check_logic_operands(operator: str, written: Sequence[Entry], span: Span) -> None:
    least = 2 if operator == "cond" else 1
    if len(written) < least:
        needs = "a test and a constraint" if least == 2 else "an operand"
        raise error(f"`{operator}` needs {needs}", span)
    if operator == "not" and len(written) > 1:
        raise error("`not` takes one operand", written[1].span)
    for entry in written:
        if entry.name is not None:
            message = f"an operand of `{operator}` cannot be or carry a name"
            raise error(message, entry.span, hint=f"write `(eq ${entry.name})`")


def _uses(name: str, value: Value, depth: int = 0) -> int:
    """How often `$name` occurs in `value`, counting only one of several alternatives."""
    if not isinstance(value, Dag) or depth > DEEPEST_CONSTRAINT:
        return 0
    pairs = zip(value.args, value.names, strict=True)
    counts = [(written == name) + _uses(name, arg, depth + 1) for arg, written in pairs]
    if is_def(value.operator, "or"):
        return max(counts, default=0)
    if is_def(value.operator, "cond"):
        otherwise = counts.pop() if len(counts) % 2 else 0
        return sum(counts[::2]) + max([otherwise, *counts[1::2]])
    return sum(counts)


def _without(temporary: Var, formula: Formula) -> tuple[Term, Formula]:
    """The term that `formula` makes `temporary` equal to, if that is all it is for."""
    parts = conjuncts(formula)
    if parts and isinstance(parts[0], Equal) and parts[0].left == temporary:
        term, rest = parts[0].right, all_of(parts[1:])
        if temporary not in variables(term) + variables_in(rest):
            return term, rest
    return temporary, formula

"""A declarative pattern as a function for `apply_patterns`."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from dialectgen.emit.python import steps
from dialectgen.emit.python.attributes import attribute_value, key_type, runtime_kind
from dialectgen.emit.python.expressions import Expressions
from dialectgen.emit.python.layout import (
    Bracket,
    Chain,
    Node,
    Statement,
    call,
    chain,
    flat,
    prefixed,
)
from dialectgen.model import names
from dialectgen.model.attributes import AttributeValue, EnumAttribute
from dialectgen.model.constraints.formulas import Equal
from dialectgen.model.constraints.plans import Require, Step
from dialectgen.model.constraints.terms import Sort, Term, Var
from dialectgen.model.dialect import Operand, Role
from dialectgen.model.patterns.nodes import (
    Built,
    Known,
    Matched,
    MatchedConstant,
    MatchedOp,
    NewConstant,
    NewOp,
    OpUse,
    Pattern,
    Text,
    matched_nodes,
)

_GIVE_UP = (Statement("return None"),)
# Linters refuse `l`, which looks like a digit.
_NOT_FOR_LOCALS = frozenset({"all", "l", "len", "map", "op", "rewrite", "rw"})


class PatternView(NamedTuple):
    model: Pattern
    functions: Collection[str]
    """The user's predicates that it calls."""
    header: Statement
    doc: str
    case: Statement


class _Locals(Expressions):
    """Names a pattern's variables as they are first used, so that the rest can be `_`."""

    def __init__(
        self, operands: Iterable[Operand], root: Var, taken: Collection[str]
    ) -> None:
        operands = list(operands)
        super().__init__(operands)
        self._matched = {operand.variable: operand for operand in operands}
        self._taken = {*taken, *_NOT_FOR_LOCALS}
        self.bound = {root: "op"}
        self.types: dict[Var, str] = {}

    def local(self, variable: Var) -> str:
        """What was matched, or deduced."""
        if variable not in self.bound:
            operand = self._matched.get(variable)
            stem = variable.hint or "chosen"
            self.bound[variable] = self._unique(
                operand.python_name if operand else stem
            )
        return self.bound[variable]

    def name(self, variable: Var) -> str:
        """What a constraint sees, which for a value is its type."""
        operand = self._matched.get(variable)
        if operand is None or operand.role is not Role.VALUE:
            return self.local(variable)
        if variable not in self.types:
            self.types[variable] = self._unique(f"{self.local(variable)}_type")
        return self.types[variable]

    def _equality(self, left: Term, right: Term, *, holds: bool) -> Node:
        """Each module has its own class for an enum, and type checkers tell them apart."""
        sides = [o for v, o in self._matched.items() if v in (left, right) and o.enum]
        if len({key_type(side) for side in sides}) < 2:
            return super()._equality(left, right, holds=holds)
        values = [f"{flat(self.value(side))}.value" for side in (left, right)]
        return chain("==" if holds else "!=", values)

    def _unique(self, wanted: str) -> str:
        stem = name = names.operand_name(wanted)
        if name in _NOT_FOR_LOCALS:
            name += "_"
        number = 1
        while name in self._taken:
            number += 1
            name = f"{stem.rstrip('_')}_{number}"
        self._taken.add(name)
        return name


def _statements(guards: Iterable[steps.Step]) -> Iterator[Statement]:
    for step in guards:
        match step:
            case steps.Declare(name, type_):
                yield Statement(f"{name}: {type_}")
            case steps.Assign(name, value):
                yield Statement(f"{name} = ", value)
            case steps.Choose(arms, otherwise):
                for index, (test, body) in enumerate(arms):
                    inner = tuple(_statements(body)) or (Statement("pass"),)
                    yield Statement("elif " if index else "if ", test, ":", inner)
                if otherwise:
                    yield Statement("else:", body=tuple(_statements(otherwise)))
            case _:
                yield from _GIVE_UP


class PatternWriter:
    """Writes a pattern into `module`."""

    def __init__(self, pattern: Pattern, module: str) -> None:
        self._pattern = pattern
        self._module = module
        taken = {name for use in pattern.uses for name in _globals_of(use)}
        self._names = _Locals(self._operands(), pattern.source.variable, taken)
        self._literals: dict[Var, Node] = {}

    def view(self) -> PatternView:
        pattern = self._pattern
        definition, root = pattern.definition, self._class(pattern.source.use)
        guards = steps.StepWriter(self._without_literals(), self._names)
        rest = [
            *_joined([*self._sameness(), *_statements(guards.steps())]),
            *self._use_counts(),
            *self._rewrite(),
        ]
        types = [
            Statement(f"{name} = ", call("rt.type_of", self._names.local(variable)))
            for variable, name in self._names.types.items()
        ]
        parameters = (f"op: {root}", "rw: rewrite.Rewriter")
        header = Bracket(f"{definition.python_name}(", parameters)
        return PatternView(
            pattern,
            guards.functions,
            Statement("def ", header, " -> ir.Value | None:"),
            definition.summary or f"Rewrites `{pattern.source.use.op.name}`.",
            Statement("case ", self._case(pattern.source), ":", (*types, *rest)),
        )

    def _qualified(self, use: OpUse, name: str) -> str:
        return name if use.module == self._module else f"{use.module}.{name}"

    def _class(self, use: OpUse) -> str:
        return self._qualified(use, use.op.definition.python_name)

    def _seen_from_here(self, use: OpUse, operand: Operand) -> Operand:
        """`operand`, with its enum named as this module must name it."""
        if not isinstance(operand.attribute, EnumAttribute):
            return operand
        definition = operand.attribute.enum.definition
        name = self._qualified(use, definition.python_name)
        enum = replace(
            operand.attribute.enum, definition=definition._replace(python_name=name)
        )
        return operand._replace(attribute=replace(operand.attribute, enum=enum))

    def _operands(self) -> Iterable[Operand]:
        operands = dict(self._pattern.variables)
        for node in matched_nodes(self._pattern.source):
            if isinstance(node, MatchedOp):
                for variable in (each.variable for each in node.operands):
                    operands[variable] = self._seen_from_here(
                        node.use, operands[variable]
                    )
        return operands.values()

    # Matching

    def _without_literals(self) -> list[Step]:
        """The steps, less those that the `case` can say by itself."""
        kept = []
        for step in self._pattern.steps:
            match step:
                case Require(Equal(Var() as subject, int(number))) if (
                    subject in self._pattern.variables and subject not in self._literals
                ):
                    self._literals[subject] = self._names.value(number, subject)
                case _:
                    kept.append(step)
        return kept

    def _case(self, node: Matched) -> Node:
        if isinstance(node, MatchedOp):
            shape = call(self._class(node.use), *map(self._case, node.operands))
        elif isinstance(node, MatchedConstant):
            shape = call("rewrite.ConstInt", self._leaf(node.number))
        else:
            return self._leaf(node.variable)
        name = self._names.bound.get(node.variable, "op")
        return shape if name == "op" else shape._replace(closing=f") as {name}")

    def _leaf(self, variable: Var) -> Node:
        name, value = self._names.bound.get(variable), self._literals.get(variable)
        if value is None:
            return name or "_"
        return f"{flat(value)} as {name}" if name else value

    def _sameness(self) -> Iterator[Statement]:
        local = self._names.local
        for variable, first in self._pattern.same:
            operand = self._pattern.variables[variable]
            other = local(first) if isinstance(first, Var) else _written(operand, first)
            name, role = local(variable), operand.role
            if role is Role.VALUE:
                yield _unless(call("rewrite.same_value", name, other))
            elif role is Role.VARARGS:
                yield _give_up_if(chain("!=", [call("len", name), call("len", other)]))
                yield _unless(
                    call("all", call("map", "rewrite.same_value", name, other))
                )
            elif operand.sort is Sort.STRING:
                yield _give_up_if(chain("!=", [name, other]))
            else:
                yield _unless(
                    call("rt.same_attribute", runtime_kind(operand), name, other)
                )

    def _use_counts(self) -> Iterator[Statement]:
        for variable in self._pattern.one_use:
            users = call("rw.users", self._names.local(variable))
            yield _give_up_if(chain("!=", [call("len", users), "1"]))

    # Rewriting

    def _rewrite(self) -> Iterator[Statement]:
        pattern = self._pattern
        if pattern.replacement:
            trials = [self._value(each, trying=True) for each in pattern.replacement]
            yield _unless(call("rt.can_replace", "op", *trials))
        values = [self._value(each, trying=False) for each in pattern.replacement]
        inner = pattern.instead and self._names.local(pattern.instead)
        if inner:
            yield Statement("", call("rw.position_before", inner))
        if not pattern.source.use.op.results:
            yield from (Statement("", value) for value in values)
            yield Statement("rw.erase(op)")
        elif len(values) == 1 and not inner:
            yield Statement("return ", values[0])
        else:
            yield Statement("", call("rw.replace", "op", *values))
        if inner:
            yield Statement("", call("rw.erase", inner))

    def _value(self, node: Built, *, trying: bool) -> Node:
        """A value, varargs or a matched opaque attribute."""
        if isinstance(node, NewOp):
            return self._trial(node) if trying else self._build(node)
        if isinstance(node, NewConstant):
            return call(
                "rt.constant", *map(self._names.value, (node.type, node.number))
            )
        assert isinstance(node, Known) and isinstance(node.term, Var)
        is_varargs = self._pattern.variables[node.term].role is Role.VARARGS
        return "*" * is_varargs + self._names.local(node.term)

    def _arguments(self, node: NewOp, *, trying: bool) -> list[Node]:
        arguments = []
        for operand, given in zip(
            node.use.op.fixed_operands, node.operands, strict=True
        ):
            if isinstance(given, Text):
                arguments.append(_written(operand, given.value))
            elif operand.role is Role.VALUE or operand.sort.is_opaque:
                arguments.append(self._value(given, trying=trying))
            else:
                assert isinstance(given, Known)
                arguments.append(
                    self._key(node.use, operand, given.term, trying=trying)
                )
        return arguments

    def _key(self, use: OpUse, operand: Operand, term: Term, *, trying: bool) -> Node:
        """A type or a number, of the Python class that the builder takes."""
        operand = self._seen_from_here(use, operand)
        writer = Expressions([operand]) if isinstance(term, int) else self._names
        node = writer.value(term, operand.variable)
        if trying or operand.attribute is None:
            return node
        if isinstance(term, int) and not (
            operand.enum and not operand.enum.case_with(term)
        ):
            return node
        held = next((each for each in self._operands() if each.variable == term), None)
        wanted = key_type(operand)
        is_right = wanted == "int" or (held and key_type(held) == wanted)
        return node if is_right else call(wanted, node)

    def _result_type(self, node: NewOp) -> list[Node]:
        return [] if node.result_type is None else [self._names.value(node.result_type)]

    def _trial(self, node: NewOp) -> Node:
        rest = [self._value(each, trying=True) for each in node.rest]
        given = [*self._result_type(node), *self._arguments(node, trying=True), *rest]
        return call("rt.trial", self._class(node.use), *given)

    def _build(self, node: NewOp) -> Node:
        op, arguments = node.use.op, self._arguments(node, trying=False)
        if node.rest:
            rest = tuple(self._value(each, trying=False) for each in node.rest)
            arguments.append(Bracket("[", rest, "]"))
        # From the first default on, a builder's parameters may be keyword-only.
        first = next(
            (n for n, o in enumerate(op.operands) if o.default is not None), None
        )
        if first is not None:
            pairs = zip(op.operands[first:], arguments[first:], strict=False)
            arguments[first:] = [
                prefixed(f"{o.python_name}=", each) for o, each in pairs
            ]
        method = f"{self._qualified(node.use, 'Builder')}(rw).{op.method}"
        return call(method, *self._result_type(node), *arguments)


def _written(operand: Operand, value: AttributeValue) -> Node:
    assert operand.attribute is not None
    return attribute_value(operand.attribute, value)


def _globals_of(use: OpUse) -> Iterator[str]:
    yield use.module
    yield use.op.definition.python_name
    yield from (o.enum.definition.python_name for o in use.op.operands if o.enum)


def _joined(guards: Iterable[Statement]) -> Iterator[Statement]:
    """Makes one `if` of each run of plain inequalities."""

    def is_plain(guard: Statement) -> bool:
        node = guard.node
        if (
            guard.prefix != "if "
            or guard.body != _GIVE_UP
            or not isinstance(node, Chain)
        ):
            return False
        return node.operators == ("!=",) and all(
            isinstance(o, str) for o in node.operands
        )

    for plain, run in groupby(guards, is_plain):
        if plain:
            yield _give_up_if(chain("or", [guard.node for guard in run]))
        else:
            yield from run


def _give_up_if(failure: Node) -> Statement:
    return Statement("if ", failure, ":", _GIVE_UP)


def _unless(condition: Node) -> Statement:
    return _give_up_if(prefixed("not ", condition))

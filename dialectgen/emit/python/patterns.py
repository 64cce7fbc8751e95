"""A pattern, a meaning or a representation, as the parts that `patterns.py.jinja` joins."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from textwrap import shorten
from typing import NamedTuple

from dialectgen.emit.python import steps
from dialectgen.emit.python.attributes import attribute_value, key_type, runtime_kind
from dialectgen.emit.python.expressions import Expressions
from dialectgen.emit.python.instructions import instruction_call, shape_of
from dialectgen.emit.python.layout import (
    Bracket,
    Node,
    call,
    chain,
    flat,
    literal,
    prefixed,
)
from dialectgen.model import names
from dialectgen.model.attributes import AttributeValue, EnumAttribute
from dialectgen.model.constraints.formulas import Equal
from dialectgen.model.constraints.plans import Require, Step
from dialectgen.model.constraints.terms import Sort, Term, Var
from dialectgen.model.dialect import Operand, Role
from dialectgen.model.patterns.instructions import is_immediate
from dialectgen.model.patterns.nodes import (
    REPRESENTED,
    Built,
    Known,
    Matched,
    MatchedConstant,
    MatchedLiteral,
    MatchedOp,
    NewConstant,
    NewFloat,
    NewLiteral,
    NewOp,
    OpUse,
    Pattern,
    Reinterpreted,
    Representation,
    Reused,
    Text,
    built_nodes,
    matched_nodes,
)

# Linters refuse `l`, which looks like a digit.
_NOT_FOR_LOCALS = frozenset({"all", "l", "len", "map", "op", "repr", "rewrite", "rw"})
_LONGEST_REASON = 64


class PatternView(NamedTuple):
    model: Pattern
    functions: Collection[str]
    """The user's predicates that it calls."""
    name: str
    root: str
    doc: str
    shape: list[Node]
    commuting: dict[str, str]
    """The classes that match in both orders, by the name that `case` has for each."""
    case: Node
    types: dict[str, str]
    """The values whose types are needed, by the name of the type."""
    guards: list[steps.Step]
    actions: list[steps.Step]


class RepresentationView(NamedTuple):
    name: str
    functions: Collection[str]
    parameter: str
    steps: list[steps.Step]


def representation_view(representation: Representation) -> RepresentationView:
    expressions, plan = Expressions([]), representation.plan
    parameter = expressions.name(REPRESENTED)
    writer = steps.StepWriter(plan.steps, expressions, [plan.result])
    body = [*writer.steps(), steps.Return(expressions.value(plan.result))]
    name = representation.definition.python_name
    return RepresentationView(name, writer.functions, parameter, body)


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
            self.bound[variable] = self.unique(operand.python_name if operand else stem)
        return self.bound[variable]

    def name(self, variable: Var) -> str:
        """What a constraint sees, which for a value is its type."""
        operand = self._matched.get(variable)
        if operand is None or operand.role is not Role.VALUE:
            return self.local(variable)
        if variable not in self.types:
            self.types[variable] = self.unique(f"{self.local(variable)}_type")
        return self.types[variable]

    def _equality(self, left: Term, right: Term, *, holds: bool) -> Node:
        """Each module has its own class for an enum, and type checkers tell them apart."""
        sides = [o for v, o in self._matched.items() if v in (left, right) and o.enum]
        if len({key_type(side) for side in sides}) < 2:
            return super()._equality(left, right, holds=holds)
        values = [f"{flat(self.value(side))}.value" for side in (left, right)]
        return chain("==" if holds else "!=", values)

    def unique(self, wanted: str) -> str:
        stem = name = names.operand_name(wanted)
        if name in _NOT_FOR_LOCALS:
            name += "_"
        number = 1
        while name in self._taken:
            number += 1
            name = f"{stem.rstrip('_')}_{number}"
        self._taken.add(name)
        return name


class _Guards(steps.StepWriter):
    def _failure(self, step: Require) -> steps.Step:
        return _decline(step.clause.words)


class PatternWriter:
    """Writes a pattern into `module`."""

    def __init__(self, pattern: Pattern, module: str) -> None:
        self._pattern = pattern
        self._module = module
        taken = {name for use in pattern.uses for name in _globals_of(use)}
        self._names = _Locals(self._operands(), pattern.source.variable, taken)
        self._literals: dict[Var, AttributeValue] = {}
        self._commuting: dict[str, str] = {}
        self._built: dict[int | str, str] = {}
        """The locals that hold new ops, by the node's `id` and by its name."""
        self._matched = [
            node
            for node in matched_nodes(pattern.source)
            if isinstance(node, MatchedOp)
        ]

    def view(self) -> PatternView:
        pattern, root = self._pattern, self._pattern.source
        checks = _Guards(self._without_literals(), self._names)
        guards = [
            *self._flags(),
            *self._sameness(),
            *checks.steps(),
            *self._use_counts(),
            *self._call_sites(),
            *self._trials(),
        ]
        actions = list(self._rewrite())
        local = self._names.local
        return PatternView(
            pattern,
            checks.functions,
            pattern.definition.python_name,
            self._class(root.use),
            pattern.definition.summary or f"Rewrites `{root.use.op.name}`.",
            shape_of(root, self._literals),
            self._commuting,
            self._case(root),
            {name: local(value) for value, name in self._names.types.items()},
            guards,
            actions,
        )

    def _qualified(self, use: OpUse, name: str) -> str:
        return name if use.module == self._module else f"{use.module}.{name}"

    def _class(self, use: OpUse) -> str:
        name = use.op.definition.python_name
        return f"rewrite.{name}" if use.op.opcode else self._qualified(use, name)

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
                    self._literals[subject] = number
                case _:
                    kept.append(step)
        return kept

    def _case(self, node: Matched) -> Node:
        if isinstance(node, MatchedOp):
            shape = self._op_case(node)
        elif isinstance(node, MatchedConstant):
            matcher = "rewrite.Number" if node.is_splat else "rewrite.ConstInt"
            shape = call(matcher, self._leaf(node.number))
        elif isinstance(node, MatchedLiteral):
            shape = call("rewrite.Literal", literal(node.value))
        else:
            return self._leaf(node.variable)
        name = self._names.bound.get(node.variable, "op")
        return shape if name == "op" else shape._replace(closing=f") as {name}")

    def _op_case(self, node: MatchedOp) -> Bracket:
        op, name = node.use.op, self._class(node.use)
        if node.commutes:
            alias = self._names.unique(f"either_{op.method.rstrip('_')}")
            self._commuting[alias], name = name, alias
        fields: list[Node] = [literal(op.name)] * (op.opcode == "call")
        for operand, each in zip(op.operands, node.operands, strict=True):
            field = self._case(each)
            if is_immediate(op, operand):
                field = call("rewrite.Number", field)
            is_mask = (op.opcode, operand.name) == ("shufflevector", "mask")
            fields.append(prefixed("lanes=", field) if is_mask else field)
        return call(name, *fields)

    def _leaf(self, variable: Var) -> Node:
        name, known = self._names.bound.get(variable), self._literals.get(variable)
        if isinstance(known, int):
            value = self._names.value(known, variable)
        elif isinstance(known, str):
            value = literal(known)
        else:
            return name or "_"
        return f"{flat(value)} as {name}" if name else value

    def _flags(self) -> Iterator[steps.Step]:
        for variable, use, _, _ in self._matched:
            if use.flags:
                name, flags = self._names.local(variable), map(literal, use.flags)
                reason = f"the {use.op.name} is not {' '.join(use.flags)}"
                yield _unless(call("rt.has_flags", name, *flags), reason)

    def _sameness(self) -> Iterator[steps.Step]:
        local = self._names.local
        lists = {n.operands[-1].variable for n in self._matched if n.use.op.opcode}
        for variable, first in self._pattern.same:
            operand = self._pattern.variables[variable]
            if isinstance(first, str):
                self._literals[variable] = first
                continue
            name, reason = local(variable), f"${operand.python_name} is not as written"
            if isinstance(first, Var):
                other, reason = local(first), f"${first.name} is two things"
            else:
                other = flat(_written(operand, first))
            if operand.sort is Sort.ARRAY and variable in lists:
                other = f"tuple({other})" if isinstance(first, Var) else other
                yield _decline_if(f"tuple({name}) != {other}", reason)
            else:
                yield from _same(operand, name, other, reason)

    def _use_counts(self) -> Iterator[steps.Step]:
        for variable in self._pattern.one_use:
            name = self._names.local(variable)
            count = call("len", call("rw.users", name))
            yield _decline_if(chain("!=", [count, "1"]), f"${name} has other uses")

    def _call_sites(self) -> Iterator[steps.Step]:
        """A meaning holds of every call."""
        calls = [n.variable for n in self._matched if n.use.op.opcode in ("", "call")]
        if calls and not self._pattern.is_meaning:
            test = call("rt.are_plain", *map(self._names.local, calls))
            yield _unless(test, "a call has bundles or attributes")

    # Rewriting

    def _trials(self) -> Iterator[steps.Step]:
        pattern = self._pattern
        if pattern.replacement and not pattern.is_typed:
            trials = [self._value(each, trying=True) for each in pattern.replacement]
            test = call("rt.can_replace", "op", *trials)
            yield _unless(test, "the replacement would be invalid")

    def _rewrite(self) -> Iterator[steps.Step]:
        pattern = self._pattern
        inner = pattern.instead and self._names.local(pattern.instead)
        if inner:
            yield steps.Do(call("rw.position_before", inner))
        yield from self._named_ops()
        values = [self._value(each, trying=False) for each in pattern.replacement]
        has_results = bool(pattern.source.use.op.results)
        if has_results and len(values) == 1 and not inner:
            yield steps.Return(values[0])
            return
        if has_results:
            yield steps.Do(call("rw.replace", "op", *values))
        else:
            yield from map(steps.Do, [*values, "rw.erase(op)"])
        if inner:
            yield steps.Do(call("rw.erase", inner))
        if any(node.commutes for node in self._matched):
            yield steps.Return("None")

    def _named_ops(self) -> Iterator[steps.Step]:
        """Builds those ahead, and in order with them the dialects' ops, which may have effects."""
        nodes = (n for each in self._pattern.replacement for n in built_nodes(each))
        ops = [node for node in nodes if isinstance(node, NewOp)]
        while ops and not ops[-1].name:
            ops.pop()
        for node in ops:
            if node.name or not node.use.op.opcode:
                name = self._names.unique(node.name or node.use.op.method)
                yield steps.Assign(name, self._value(node, trying=False))
                self._built[id(node)] = self._built[node.name] = name

    def _value(self, node: Built, *, trying: bool) -> Node:
        """A value, varargs or a matched opaque attribute."""
        term = self._names.value
        match node:
            case NewOp() if id(node) in self._built:
                return self._built[id(node)]
            case Reused(name):
                return self._built[name]
            case NewFloat(type_, attribute):
                text = call("repr", self._names.local(attribute))
                return call("rt.splat", term(type_), text)
            case NewOp(use) if use.op.opcode:
                arguments = self._arguments(node, trying=False)
                return instruction_call(node, arguments, term)
            case NewOp():
                return self._trial(node) if trying else self._build(node)
            case NewConstant(type_, number, _, is_splat):
                maker = "rt.splat" if is_splat else "rt.constant"
                return call(maker, term(type_), term(number))
            case NewLiteral(type_, value):
                return call("rt.splat", term(type_), literal(value))
            case Reinterpreted(inner, type_):
                value_ = self._value(inner, trying=False)
                return call("rt.cast", "rw", '"bitcast"', term(type_), value_)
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
    if use.op.opcode:
        return
    yield use.module
    yield use.op.definition.python_name
    yield from (o.enum.definition.python_name for o in use.op.operands if o.enum)


def _same(operand: Operand, one: str, other: Node, reason: str) -> Iterator[steps.Step]:
    if operand.role is Role.VALUE:
        yield _unless(call("rewrite.same_value", one, other), reason)
    elif operand.role is Role.VARARGS:
        yield _decline_if(chain("!=", [call("len", one), call("len", other)]), reason)
        yield _unless(
            call("all", call("map", "rewrite.same_value", one, other)), reason
        )
    elif operand.sort is Sort.STRING:
        yield _decline_if(chain("!=", [one, other]), reason)
    else:
        yield _unless(
            call("rt.same_attribute", runtime_kind(operand), one, other), reason
        )


def _decline(reason: str) -> steps.Step:
    return steps.Decline(shorten(reason, _LONGEST_REASON, placeholder=" ..."))


def _decline_if(failure: Node, reason: str) -> steps.Step:
    return steps.Choose(((failure, (_decline(reason),)),))


def _unless(condition: Node, reason: str) -> steps.Step:
    return _decline_if(prefixed("not ", condition), reason)

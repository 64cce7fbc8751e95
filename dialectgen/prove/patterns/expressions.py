"""Ops, instructions and constants as a graph that can be run, with meanings written out."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

from llvmlite import ir

from dialectgen.model.attributes import (
    ArrayAttribute,
    Attribute,
    AttributeValue,
    EnumAttribute,
    FloatAttribute,
    NumberAttribute,
)
from dialectgen.model.constraints.formulas import Equal, Formula
from dialectgen.model.constraints.operations import OPERATIONS
from dialectgen.model.constraints.terms import VECTOR, Shape, Term, Var, struct, vector
from dialectgen.model.dialect import Role
from dialectgen.model.patterns import nodes
from dialectgen.model.patterns.instructions import PREDICATES
from dialectgen.model.patterns.typecheck import holds_constant
from dialectgen.prove.patterns.cases import Case, Check, InapplicableError, Scope
from dialectgen.prove.patterns.library import Library, llvm_type
from dialectgen.prove.patterns.numbers import Numbers
from dialectgen.prove.semantics.attributes import passed
from dialectgen.prove.semantics.operations import apply, set_flags
from dialectgen.prove.semantics.runs import Operation, Run
from dialectgen.prove.semantics.values import (
    FORMATS,
    Lane,
    NoMeaningError,
    NotModelledError,
    Value,
    element_of,
    format_of,
    poison_value,
    scalars_of,
    width_of,
)
from dialectgen.prove.terms.bits import FALSE, Bits, truth
from dialectgen.prove.terms.ieee import Format
from dialectgen.runtime.ops.constant_kinds import FloatKind

_MOST_NODES = 5000
_VSCALE = 2
CALL_ATTRIBUTE = "range or the like"
"""Counts as a flag of any call, and makes poison of its result."""


class Setting(NamedTuple):
    run: Run
    numbers: Numbers
    inputs: Mapping[str, Value]


@dataclass(eq=False)
class Node:
    type: Term
    compute: Callable[..., Value]
    """Takes a `Setting`, and the value of each operand."""
    operands: Sequence[Node] = ()
    freezes: bool = False


class Text(NamedTuple):
    """A string, a float or an array. `term` stands for it; `value` may be unknown."""

    term: Term
    value: AttributeValue | None


Argument = Node | Text | Term
_Part = tuple[Argument, Callable[[], Argument]]
"""Of something that is built, what the checks need, and a way to make it."""


class Call(NamedTuple):
    """An op that has passed its checks."""

    use: nodes.OpUse
    arguments: Sequence[Argument]
    type: Term


def _term(argument: Argument) -> Term:
    if isinstance(argument, Node):
        return argument.type
    return argument.term if isinstance(argument, Text) else argument


class Builder:
    def __init__(self, case: Case, library: Library) -> None:
        self._case = case
        self._library = library
        self._count = 0

    def plain(self, type_: Term) -> ir.Type:
        return llvm_type(self._represented(type_))

    def _represented(self, type_: Term) -> Term:
        if not isinstance(type_, Shape):
            return self._case.number(type_)
        if found := self._library.representations.get(type_.head):
            scope = Scope(self._case, {nodes.REPRESENTED: type_}, self._case.test)
            try:
                scope.run(found.plan.steps)
            except InapplicableError:
                return type_
            return self._represented(scope.term(found.plan.result))
        if type_.head.target_name:
            return type_
        parts = tuple(map(self._represented, type_.parts))
        if type_.head == VECTOR and parts[2] and isinstance(parts[1], int):
            # One length can refute, but cannot stand for all.
            self._case.gap = str(NotModelledError("a scalable vector"))
            return vector(parts[0], parts[1] * _VSCALE)
        return Shape(type_.head, parts)

    def constant(self, type_: Term, number: Term) -> Node:
        plain = self.plain(type_)
        width, count = width_of(element_of(plain)), len(scalars_of(plain))
        return Node(
            type_,
            lambda at: Value(plain, (Lane(at.numbers.low(number, width)),) * count),
        )

    def computed(self, type_: Term, number: Term) -> Node:
        """As in generated code, it becomes a floating-point number by way of `double`."""
        plain = self.plain(type_)
        if isinstance(lane := element_of(plain), ir.IntType):
            return self.constant(type_, number)

        def rounded(at: Setting) -> Value:
            bits, double = at.numbers.exact(number), ir.DoubleType()
            value = Value(ir.IntType(bits.width), (Lane(bits),))
            value = apply(at.run, Operation("sitofp", double, {}), [value])
            if lane != double:
                value = apply(at.run, Operation("fptrunc", lane, {}), [value])
            return Value(plain, value.lanes * len(scalars_of(plain)))

        return Node(type_, rounded)

    def literal(self, type_: Term, written: nodes.Literal) -> Node:
        plain = self.plain(type_)
        if written == "poison":
            return Node(type_, lambda at: poison_value(plain))
        if written == "null":
            return self.constant(type_, 0)
        if isinstance(element_of(plain), ir.IntType):
            return self.constant(type_, int(written))
        return self.constant(type_, format_of(plain).from_python(float(written)))

    def checked(
        self,
        use: nodes.OpUse,
        arguments: Sequence[Argument],
        result: Term | None,
        check: Check,
    ) -> Call:
        """`result` is needed if the op takes its result type, and is otherwise checked."""
        op = use.op
        if op.operands != op.fixed_operands:
            raise NotModelledError(f"the varargs of '{op.name}'")
        inputs = [*map(_term, arguments)]
        for operand, term in zip(op.operands, inputs, strict=True):
            if isinstance(operand.attribute, NumberAttribute):
                check(domain(operand.attribute, term))
        given = [result] if op.explicit_result and result is not None else []
        scope = Scope(
            self._case, dict(zip(op.plan.inputs, given + inputs, strict=True)), check
        )
        scope.run(op.plan.steps)
        type_ = scope.term(op.plan.result)
        if result is not None:
            check(Equal(type_, result))
        return Call(use, arguments, type_ if result is None else result)

    def expanded(self, call: Call, more_flags: Sequence[tuple[str, Var]] = ()) -> Node:
        """`more_flags` are set where their symbols are."""
        self._count += 1
        if self._count > _MOST_NODES:
            raise NotModelledError(
                f"a pattern that means over {_MOST_NODES:,} instructions"
            )
        op = call.use.op
        if op.opcode:
            return self._instruction(call, more_flags)
        arguments = [
            _attributed(each, op.traits.values.get(operand.name, ()))
            if isinstance(each, Node)
            else each
            for operand, each in zip(op.operands, call.arguments, strict=True)
        ]
        node = self._meaning(call._replace(arguments=arguments))
        for result in op.results:
            words = op.traits.values.get(result.name, ())
            if words and len(op.results) > 1:
                raise NotModelledError(f"the attributes of the results of '{op.name}'")
            node = _attributed(node, words)
        for _, symbol in more_flags:
            node = Node(node.type, partial(_poisoned, symbol), [node])
        # Even an operand that the meaning leaves alone has been computed.
        used = [each for each in arguments if isinstance(each, Node)]
        return Node(call.type, lambda at, *values: values[-1], [*used, node])

    def _meaning(self, call: Call) -> Node:
        op = call.use.op
        for meaning in self._library.meanings.get(op.name, ()):
            names = [each.variable for each in meaning.source.operands]
            bound = dict(zip(names, call.arguments, strict=True))
            if not self._has_texts(meaning, bound):
                continue
            terms = {variable: _term(each) for variable, each in bound.items()}
            terms[meaning.source.variable] = call.type
            try:
                finish = self.replacement(
                    meaning, Scope(self._case, terms, self._case.test), bound
                )
            except InapplicableError:
                continue
            return finish()
        if op.name in self._library.meanings:
            raise NoMeaningError(op.name, " that always applies")
        if self._library.knows(op):
            return self._instruction(call, ())
        raise NoMeaningError(op.name)

    def replacement(
        self, pattern: nodes.Pattern, scope: Scope, bound: Mapping[Var, Argument]
    ) -> Callable[[], Node]:
        """Checks that the pattern applies. Only the result looks into the ops that it builds."""
        scope.run(pattern.steps)
        named: dict[str, _Part] = {}
        parts = [self._built(each, scope, bound, named) for each in pattern.replacement]
        type_ = scope.term(pattern.source.variable)
        if not parts:
            raise NoMeaningError(pattern.source.use.op.name)
        types = [_term(each) for each, _ in parts]
        scope.check(Equal(types[0] if len(parts) == 1 else struct(*types), type_))

        def finish() -> Node:
            values = [_node(make()) for _, make in parts]
            return Node(type_, partial(_gathered, self.plain(type_)), values)

        return finish

    def _built(
        self,
        built: nodes.Built,
        scope: Scope,
        bound: Mapping[Var, Argument],
        named: dict[str, _Part],
    ) -> _Part:
        match built:
            case nodes.Reused(name):
                return named[name]
            case nodes.NewFloat():
                type_ = scope.term(built.type)
                return type_, partial(self._held, type_, built, bound)
            case nodes.Known(term):
                known = (
                    bound[term]
                    if isinstance(term, Var) and term in bound
                    else scope.term(term)
                )
                return known, lambda: known
            case nodes.Text(value):
                text = Text(self._case.text(value), value)
                return text, lambda: text
            case nodes.NewConstant():
                type_, number = scope.term(built.type), scope.term(built.number)
                scope.check(holds_constant(built._replace(type=type_)))
                return type_, lambda: self.computed(type_, number)
            case nodes.NewLiteral():
                type_ = scope.term(built.type)
                return type_, partial(self.literal, type_, built.value)
            case nodes.Reinterpreted():
                type_, (_, make) = (
                    scope.term(built.type),
                    self._built(built.value, scope, bound, named),
                )
                return type_, lambda: Node(
                    type_, lambda at, value: value, [_node(make())]
                )
        if built.rest:
            raise NotModelledError(f"the varargs of '{built.use.op.name}'")
        parts = [self._built(each, scope, bound, named) for each in built.operands]
        result = None if built.result_type is None else scope.term(built.result_type)
        call = self.checked(built.use, [each for each, _ in parts], result, scope.check)
        # A value's name stands for its type where the op takes a type.
        roles = [each.role for each in built.use.op.operands]

        @cache  # All uses of a `freeze` see one choice.
        def finish() -> Node:
            made = (make() for _, make in parts)
            arguments = [
                _term(m) if r is Role.TYPE else m
                for m, r in zip(made, roles, strict=True)
            ]
            return self.expanded(call._replace(arguments=arguments))

        named[built.name] = call.type, finish
        return named[built.name]

    def _held(
        self, type_: Term, built: nodes.NewFloat, bound: Mapping[Var, Argument]
    ) -> Node:
        """A floating-point attribute as a constant."""
        text, format_ = bound[built.attribute], format_of(self.plain(type_))
        assert isinstance(text, Text)
        if isinstance(text.value, float):
            return self.literal(
                type_, repr(FloatKind(built.held_as).admit(text.value, ""))
            )
        return self.constant(type_, self._bits(text, format_, FORMATS[built.held_as]))

    def _bits(self, text: Text, *formats: Format) -> Term:
        """Of a floating-point attribute, once it has been held in each of the formats."""
        if isinstance(text.value, float):
            return formats[0].from_python(text.value)
        if {*formats} != {self._case.floats.get(text.term)}:
            raise NotModelledError("a floating-point attribute at another type")
        return text.term

    def _instruction(self, call: Call, more_flags: Sequence[tuple[str, Var]]) -> Node:
        op, operands = call.use.op, list[Node]()
        operation = Operation(op.name, self.plain(call.type), set_flags(call.use.flags))
        for operand, each in zip(op.operands, call.arguments, strict=True):
            if isinstance(each, Node):
                operands.append(each)
            elif isinstance(operand.attribute, NumberAttribute):
                operands.append(self.constant(operand.attribute.ir_type(), _term(each)))
            elif op.opcode in PREDICATES and isinstance(each, Text):
                predicate = self._case.texts[self._case.number(each.term)]
                operation = operation._replace(predicate=str(predicate))
            elif op.opcode and isinstance(each, Text) and isinstance(each.value, tuple):
                listed = [int(number) for number in each.value]
                if op.opcode == "shufflevector":
                    repeats = len(scalars_of(operation.type)) // len(listed)
                    operands.append(_mask(listed * repeats))
                else:
                    operation = operation._replace(indices=listed)
            else:
                raise NotModelledError(f"any '${operand.name}' of '{op.name}'")
        compute = partial(_applied, operation, more_flags)
        return Node(call.type, compute, operands, freezes=op.opcode == "freeze")

    def _has_texts(self, meaning: nodes.Pattern, bound: Mapping[Var, Argument]) -> bool:
        """Whether the strings, floats and arrays are as the meaning wants them."""
        for variable, written in meaning.same:
            ours, kind = bound[variable], meaning.variables[variable].attribute
            theirs = (
                bound[written]
                if isinstance(written, Var)
                else Text(self._case.text(written), written)
            )
            if not (isinstance(ours, Text) and isinstance(theirs, Text)):
                raise NotModelledError("a meaning that names an operand twice")
            if isinstance(kind, FloatAttribute):
                format_ = format_of(llvm_type(kind.type))
                bits = (self._bits(each, format_) for each in (ours, theirs))
                is_same = self._case.is_true(Equal(*bits))
            elif ours.value is None or theirs.value is None:
                is_same = self._case.is_true(Equal(ours.term, theirs.term))
            else:
                is_same = _stored(kind, ours.value) == _stored(kind, theirs.value)
            if not is_same:
                return False
        return True


def domain(attribute: NumberAttribute, term: Term) -> Formula:
    """Exactly what the attribute can hold."""
    if isinstance(attribute, EnumAttribute) and attribute.enum.is_flags:
        return Equal(OPERATIONS["BitsAnd"](term, ~attribute.enum.all_bits), 0)
    return attribute.domain(term)


def _stored(kind: Attribute | None, value: AttributeValue) -> object:
    """Floats are compared by their bits, once they have their attribute's type."""
    if isinstance(kind, ArrayAttribute) and isinstance(value, tuple):
        return [_stored(kind.element, each) for each in value]
    if isinstance(kind, FloatAttribute) and isinstance(value, int | float):
        return format_of(llvm_type(kind.type)).from_python(value)
    return value


def _node(argument: Argument) -> Node:
    assert isinstance(argument, Node)
    return argument


def _attributed(node: Node, words: Sequence[str]) -> Node:
    if not words:
        return node
    return Node(node.type, lambda at, value: passed(at.run, value, words), [node])


def _poisoned(symbol: Var, at: Setting, value: Value) -> Value:
    is_set = at.numbers.low(symbol, 1)
    return Value(value.type, tuple(each.poisoned_if(is_set) for each in value.lanes))


def _gathered(type_: ir.Type, at: Setting, *values: Value) -> Value:
    return Value(type_, tuple(lane for each in values for lane in each.lanes))


def _mask(listed: Sequence[int]) -> Node:
    lanes = tuple(Lane(Bits(32, max(each, 0)), truth(each < 0)) for each in listed)
    return Node(0, lambda at: Value(ir.VectorType(ir.IntType(32), len(lanes)), lanes))


def _applied(
    operation: Operation,
    more_flags: Sequence[tuple[str, Var]],
    at: Setting,
    *operands: Value,
) -> Value:
    flags = {flag: at.numbers.low(symbol, 1) for flag, symbol in more_flags}
    out_of_range = flags.pop(CALL_ATTRIBUTE, FALSE)
    result = apply(
        at.run, operation._replace(flags={**flags, **operation.flags}), operands
    )
    return Value(
        result.type, tuple(each.poisoned_if(out_of_range) for each in result.lanes)
    )


def below(roots: Sequence[Node]) -> list[Node]:
    """The nodes and all that they use, operands first."""
    order: dict[Node, None] = {}
    pending = [(each, False) for each in reversed(roots)]
    while pending:
        node, is_ready = pending.pop()
        if is_ready:
            order[node] = None
        elif node not in order:
            pending += [
                (node, True),
                *((each, False) for each in reversed(node.operands)),
            ]
    return list(order)


def evaluate(
    roots: Sequence[Node], at: Setting, known: Mapping[Node, Value]
) -> dict[Node, Value]:
    values = dict(known)
    for node in below(roots):
        if node not in values:
            values[node] = node.compute(at, *(values[each] for each in node.operands))
    return values

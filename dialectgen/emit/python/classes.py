"""The facts about a module's classes that their templates need."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dialectgen.emit.python.attributes import attribute_value, key_type, runtime_kind
from dialectgen.emit.python.checks import CheckWriter
from dialectgen.emit.python.docstrings import doc_of
from dialectgen.emit.python.layout import Node, dictionary, flat, literal, tuple_of
from dialectgen.emit.python.shared import Shared
from dialectgen.emit.python.steps import Step
from dialectgen.model.constraints.plans import result_family
from dialectgen.model.constraints.words import rule_words
from dialectgen.model.dialect import (
    Dialect,
    DialectType,
    MetadataStruct,
    Op,
    OpClass,
    Operand,
    Role,
)
from dialectgen.model.equations import definitions_in_words
from dialectgen.model.names import snake_case


class Field(NamedTuple):
    """An operand, a parameter of a type, or a field of a struct."""

    model: Operand
    name: str
    place: int
    """Among an op's operands, or among a type's types or its numbers."""
    kind: str
    """Its kind in the runtime, or the struct that it is."""
    type: str
    default: str = ""


class Check(NamedTuple):
    parameters: tuple[str, ...]
    returns: str
    steps: tuple[Step, ...]


class ClassView(NamedTuple):
    model: Op | OpClass | DialectType | MetadataStruct
    name: str
    doc: str
    operands: Sequence[str]
    fields: Sequence[Field]
    """Without the inherited ones."""
    base: str | None = None
    check: Check | None = None


class OpView(NamedTuple):
    model: Op
    name: str
    doc: str
    operands: Sequence[str]
    fields: Sequence[Field]
    base: str | None
    check: Check
    checks_like: str | None
    """An earlier op with the same check."""
    options: Sequence[tuple[str, str]]
    """For `rt.Spec`."""
    type: str | None
    """The class of its result's type, if that is one of the dialect's."""


class ClassWriter:
    def __init__(
        self, dialect: Dialect, shared: Shared, *, user_predicates: bool
    ) -> None:
        self.functions: set[str] = set()
        """The user's predicates that checks call."""
        self._shared = shared
        self._meanings = definitions_in_words(dialect)
        self._user_predicates = user_predicates
        self._type_classes = {t.name: t.definition.python_name for t in dialect.types}
        self._plans: dict[int, tuple[Check, bool]] = {}
        self._owners: dict[Check, str] = {}

    def _writer(
        self, thing: Op | DialectType | MetadataStruct, operands: Sequence[Operand]
    ) -> tuple[CheckWriter, list[Step]]:
        writer = CheckWriter(
            thing.plan, operands, self._shared, user_predicates=self._user_predicates
        )
        steps = writer.steps()
        self.functions |= writer.functions
        return writer, steps

    def _check(
        self, thing: DialectType | MetadataStruct, operands: Sequence[Operand]
    ) -> Check | None:
        _, steps = self._writer(thing, operands)
        return Check(_declared(operands), "None", tuple(steps)) if steps else None

    def type(self, type_: DialectType) -> ClassView:
        definition, parameters = type_.definition, type_.parameters
        fields = [
            _field(each, [p for p in parameters if p.role is each.role].index(each))
            for each in parameters
        ]
        doc = doc_of(
            definition,
            f"The type `{type_.name}`.",
            {"Parameters": parameters},
            {"Representation": self._meanings.get(f"!{type_.name}", [])},
        )
        check = self._check(type_, parameters)
        names = _names(parameters)
        return ClassView(type_, definition.python_name, doc, names, fields, check=check)

    def struct(self, struct: MetadataStruct) -> ClassView:
        definition = struct.definition
        plain = [each for each in struct.fields if each.name not in struct.nested]
        fields = [self._struct_field(struct, each) for each in struct.fields]
        doc = doc_of(definition, f"The metadata `!{struct.name}`.")
        check = self._check(struct, plain)
        return ClassView(struct, definition.python_name, doc, (), fields, check=check)

    def _struct_field(self, struct: MetadataStruct, operand: Operand) -> Field:
        field, inner = _field(operand, 0), struct.nested.get(operand.name)
        if inner is None:
            return field._replace(default=default_of(operand, self._shared))
        name = inner.definition.python_name
        return field._replace(
            kind=name, type=name, default=name * struct.has_default(operand)
        )

    def op_class(self, op_class: OpClass) -> ClassView:
        definition, operands = op_class.definition, op_class.operands
        doc = doc_of(definition, "A family of ops.", {"Operands": operands})
        names, fields = _names(operands), _own_fields(op_class)
        return ClassView(
            op_class, definition.python_name, doc, names, fields, _base(op_class)
        )

    def op(self, op: Op) -> OpView:
        name, everything = op.definition.python_name, (*op.operands, *op.results)
        if id(op.plan) not in self._plans:
            self._plans[id(op.plan)] = self._op_check(op)
        check, calls_user_code = self._plans[id(op.plan)]
        owner = self._owners.setdefault(check, name)
        sections = {"Operands": op.operands, "Results": op.results}
        notes = {"Requires": [rule_words(clause, everything) for clause in op.verifier]}
        notes["Meaning"] = self._meanings.get(op.name, [])
        options = [*self._options(op), *[("pure_checks", "False")] * calls_user_code]
        family = result_family(op.plan)
        return OpView(
            op,
            name,
            doc_of(op.definition, f"The op `{op.name}`.", sections, notes),
            _names(op.operands),
            _own_fields(op),
            _base(op),
            check,
            None if owner == name else owner,
            [(key, flat(value)) for key, value in options],
            self._type_classes.get((family and family.target_name) or ""),
        )

    def _op_check(self, op: Op) -> tuple[Check, bool]:
        """Ops share a plan only if their operands and results are alike too."""
        writer, steps = self._writer(op, (*op.operands, *op.results))
        declared = _declared(op.fixed_operands)
        if op.explicit_result:
            declared = (
                f"{writer.expressions.name(op.plan.inputs[0])}: ir.Type",
                *declared,
            )
        return Check(declared, "ir.Type", (*steps, writer.result())), bool(
            writer.functions
        )

    def _options(self, op: Op) -> Iterator[tuple[str, Node]]:
        names = {o.name: o.python_name for o in (*op.operands, *op.results)}
        if op.callee.result_suffix:
            yield "result_suffix", "True"
        if op.callee.untyped:
            yield "untyped", "True"
        if op.callee.overloads:
            yield "overloads", _strings([names[each] for each in op.callee.overloads])
        if op.explicit_result:
            yield "explicit_result", "True"
        if op.traits.function:
            # What an op does to memory is what mostly sets one list apart from another.
            words = re.findall(r"\w+", op.traits.memory or " ".join(op.traits.function))
            name = "_".join(dict.fromkeys(words[:5]))
            yield (
                "attributes",
                self._shared.constant(name, _strings(op.traits.function)),
            )
        if op.traits.values:
            pairs = ((names[n], _strings(each)) for n, each in op.traits.values.items())
            yield "value_attributes", dictionary(pairs)


def default_of(operand: Operand, shared: Shared | None = None) -> str:
    """Empty if it has none. A union of flags is a constant, as linters want of a call."""
    default, enum = operand.default, operand.enum
    if default is None or operand.attribute is None:
        return "()" * (operand.role is Role.VARARGS)
    text = flat(attribute_value(operand.attribute, default))
    if shared and enum and not enum.case_with(default):
        name = enum.definition.python_name
        return shared.constant(f"{snake_case(name)}_{text}", f"{name}({text})")
    return text


def _field(operand: Operand, place: int) -> Field:
    kind = flat(runtime_kind(operand))
    return Field(operand, operand.python_name, place, kind, key_type(operand))


def _own_fields(owner: Op | OpClass) -> list[Field]:
    inherited = len(owner.superclass.operands) if owner.superclass else 0
    return [_field(o, n) for n, o in enumerate(owner.operands) if n >= inherited]


def _declared(operands: Sequence[Operand]) -> tuple[str, ...]:
    return tuple(f"{each.python_name}: {key_type(each)}" for each in operands)


def _names(operands: Sequence[Operand]) -> list[str]:
    return [each.python_name for each in operands]


def _strings(items: Sequence[str]) -> Node:
    return tuple_of(map(literal, items))


def _base(thing: Op | OpClass) -> str | None:
    return thing.superclass.definition.python_name if thing.superclass else None

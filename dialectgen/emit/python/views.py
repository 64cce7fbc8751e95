"""What the Python templates lay out: every decision about a module's text is made here."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from dialectgen.emit.python.attributes import (
    attribute_value,
    given_type,
    key_type,
    runtime_kind,
)
from dialectgen.emit.python.checks import CheckWriter
from dialectgen.emit.python.expressions import predicate_alias
from dialectgen.emit.python.layout import (
    INDENT,
    Bracket,
    Node,
    Statement,
    call,
    dictionary,
    flat,
    literal,
    prefixed,
    tuple_of,
    wrapped,
)
from dialectgen.emit.python.passes import pass_view
from dialectgen.emit.python.patterns import PatternWriter, import_from
from dialectgen.model.constraints.words import operand_words, rule_words
from dialectgen.model.dialect import (
    Definition,
    Dialect,
    DialectType,
    EnumType,
    MetadataStruct,
    Op,
    OpClass,
    Operand,
    Role,
)
from dialectgen.model.names import snake_case

ABI = 1


class Function(NamedTuple):
    header: Statement
    body: Sequence[Statement]
    doc: str = ""


class EnumMember(NamedTuple):
    assignment: Statement
    doc: str


class EnumView(NamedTuple):
    header: Statement
    doc: str
    members: Sequence[EnumMember]


class ClassView(NamedTuple):
    """An op, an op class or a type."""

    header: Statement
    doc: str
    settings: Sequence[Statement]
    fields: Sequence[Statement]
    constructor: Function | None = None
    check: Function | None = None


class Hook(NamedTuple):
    decorator: Statement
    header: Statement


class ModuleView:
    """`model` is the dialect itself, for templates that want more than the stock ones."""

    abi = ABI

    def __init__(self, dialect: Dialect, *, user_predicates: bool = True) -> None:
        self.model = dialect
        self._user_predicates = user_predicates
        self._written: dict[object, Statement] = {}
        self._op_checks: dict[int, tuple[Function, bool]] = {}
        self._functions: set[str] = set()
        # A mnemonic such as `str` makes a method that hides the builtin in the class.
        self._hidden = {"bool", "float", "int", "str"} & {
            op.method for op in dialect.ops
        }
        self.doc = _doc(dialect.definition, f"The `{dialect.name}` dialect.")
        self.dialect = Statement(
            "DIALECT = ", call("rt.Dialect", literal(dialect.name))
        )
        self.enums = [_enum(enum) for enum in dialect.enums]
        self.constants = _flag_defaults(dialect)
        self.types = [self._type(type_) for type_ in dialect.types]
        self.op_classes = [_op_class(op_class) for op_class in dialect.op_classes]
        self.ops = [self._op(op) for op in dialect.ops]
        self.structs = [self._struct(struct) for struct in dialect.structs]
        self.methods = [self._method(op) for op in dialect.ops]
        self.hooks = [*map(_hook, dialect.op_classes), *map(_hook, dialect.ops)]
        self.passes = [pass_view(each) for each in dialect.passes]
        self._add_patterns()

    def _add_patterns(self) -> None:
        """A module without user predicates only verifies, so it gets no patterns."""
        own = self.model.definition.python_name
        wanted = self.model.patterns if self._user_predicates else ()
        self.patterns = [PatternWriter(each, own).view() for each in wanted]
        self._functions.update(*(view.functions for view in self.patterns))
        models = [view.model for view in self.patterns]
        functions = tuple_of(each.definition.python_name for each in models)
        self.pattern_list = Statement("PATTERNS = ", functions)
        self.siblings = sorted({u.module for each in models for u in each.uses} - {own})
        self.sibling_import = import_from(".", self.siblings)

    @property
    def imports(self) -> list[list[str]]:
        """Groups of import lines, in isort's order."""
        ops = self.model.ops
        has_varargs = any(o.role is Role.VARARGS for op in ops for o in op.operands)
        standard = [
            *["import builtins"] * bool(self._hidden),
            *["import enum"] * bool(self.enums),
            *["from collections.abc import Iterable"] * has_varargs,
            *["from typing import TYPE_CHECKING"] * bool(self.siblings),
        ]
        uses_ir = ops or any(
            each.role is Role.TYPE
            for parts in (
                *(type_.parameters for type_ in self.model.types),
                *(struct.fields for struct in self.model.structs),
            )
            for each in parts
        )
        groups = [
            standard,
            ["from llvmlite import ir"] * bool(uses_ir or self.patterns),
            [
                *["from dialectgen import rewrite"]
                * bool(self.patterns or self.passes),
                "from dialectgen.runtime import abi as rt",
            ],
        ]
        return [group for group in groups if group]

    @property
    def predicate_imports(self) -> list[Statement]:
        statements = []
        for function in sorted(self._functions):
            module, _, name = function.rpartition(".")
            alias = f"{name} as {predicate_alias(function)}"
            statements.append(Statement(f"from {module} import ", alias))
        return statements

    def _writer(
        self, thing: Op | DialectType | MetadataStruct, operands: Sequence[Operand]
    ) -> tuple[CheckWriter, list[Statement]]:
        writer = CheckWriter(
            thing.plan, operands, self._written, user_predicates=self._user_predicates
        )
        checks = writer.checks()
        self._functions |= writer.functions
        return writer, checks

    def _type(self, type_: DialectType) -> ClassView:
        parameters = type_.parameters
        types = [each for each in parameters if each.role is Role.TYPE]
        numbers = [each for each in parameters if each.role is not Role.TYPE]
        fields = [
            _field(each, call("rt.TypeParameter", str(types.index(each))))
            if each.role is Role.TYPE
            else _field(
                each,
                call(
                    "rt.NumberParameter", str(numbers.index(each)), runtime_kind(each)
                ),
            )
            for each in parameters
        ]
        declared = [f"{each.python_name}: {key_type(each)}" for each in parameters]
        constructor = Function(
            _def("__init__", ["self", *declared], "None"),
            [
                Statement(
                    "", call("super().__init__", *(p.python_name for p in parameters))
                )
            ],
        )
        _, checks = self._writer(type_, parameters)
        return ClassView(
            _class(type_.definition, "rt.DialectType", f"name={literal(type_.name)}"),
            _doc(
                type_.definition,
                f"The type `{type_.name}`.",
                {"Parameters": parameters},
            ),
            [_match_args(parameters)],
            fields,
            constructor,
            Function(_def("_check", declared, "None"), checks) if checks else None,
        )

    def _struct(self, struct: MetadataStruct) -> ClassView:
        plain = [each for each in struct.fields if each.name not in struct.nested]
        declared = [f"{each.python_name}: {key_type(each)}" for each in plain]
        _, checks = self._writer(struct, plain)
        definition, name = struct.definition, f"name={literal(struct.name)}"
        return ClassView(
            _class(definition, "rt.MetadataStruct", name),
            _doc(definition, f"The metadata `!{struct.name}`."),
            (),
            [_struct_field(struct, each) for each in struct.fields],
            check=Function(_def("_check", declared, "None"), checks)
            if checks
            else None,
        )

    def _op(self, op: Op) -> ClassView:
        everything = (*op.operands, *op.results)
        if id(op.plan) not in self._op_checks:
            self._op_checks[id(op.plan)] = self._op_check(op)
        check, calls_user_code = self._op_checks[id(op.plan)]
        options = list(_spec_options(op))
        if calls_user_code:
            options.append("pure_checks=False")
        spec = Statement(
            "_spec = ", call("rt.Spec", "DIALECT", literal(op.mnemonic), *options)
        )
        sections = {"Operands": op.operands, "Results": op.results}
        rules = [rule_words(clause, everything) for clause in op.verifier]
        return ClassView(
            _class(op.definition, _base(op) or "rt.Op"),
            _doc(op.definition, f"The op `{op.name}`.", sections, rules),
            [_match_args(op.operands), spec],
            [*_operand_fields(op), *_result_fields(op.results)],
            check=check,
        )

    def _op_check(self, op: Op) -> tuple[Function, bool]:
        """Ops share a plan only if their operands and results are alike too."""
        writer, checks = self._writer(op, (*op.operands, *op.results))
        declared = [f"{o.python_name}: {key_type(o)}" for o in op.fixed_operands]
        if op.explicit_result:
            declared.insert(0, f"{writer.expressions.name(op.plan.inputs[0])}: ir.Type")
        header = _def("_check", declared, "ir.Type")
        return Function(header, [*checks, writer.result()]), bool(writer.functions)

    def _method(self, op: Op) -> Function:
        class_name, arguments = (
            op.definition.python_name,
            [o.python_name for o in op.operands],
        )
        if op.explicit_result:
            arguments.insert(0, "result_type")
        body = Statement("return ", call("self._build", class_name, "name", *arguments))
        parameters = ["self", *builder_parameters(op, self._hidden)]
        return Function(
            _def(op.method, parameters, class_name), [body], op.definition.summary
        )


def builder_parameters(
    op: Op, hidden: frozenset[str] | set[str] = frozenset(), *, names_flags: bool = True
) -> list[str]:
    """The parameters of an op's builder method, after `self`.

    With `names_flags`, a default that is a union of flags is a constant of the module.
    """

    def annotation(name: str) -> str:
        return re.sub(r"\w+", lambda m: "builtins." * (m[0] in hidden) + m[0], name)

    parameters = ["result_type: ir.Type"] * op.explicit_result
    after_default = False
    for operand in op.operands:
        default = _default(operand, names_flags=names_flags)
        if after_default and not default and "*" not in parameters:
            parameters.append("*")
        after_default = after_default or bool(default)
        parameters.append(
            f"{operand.python_name}: {annotation(given_type(operand))}{default}"
        )
    if "*" not in parameters:
        parameters.append("*")
    return [*parameters, f'name: {annotation("str")} = ""']


def _default(operand: Operand, *, names_flags: bool = True) -> str:
    default = operand.default
    if operand.role is Role.VARARGS:
        return " = ()"
    if default is None or operand.attribute is None:
        return ""
    text = flat(attribute_value(operand.attribute, default))
    if names_flags and operand.enum and not operand.enum.case_with(default):
        assert isinstance(default, int)
        text = _flags_constant(operand.enum, default)
    return f" = {text}"


def _flags_constant(enum: EnumType, bits: int) -> str:
    return f"_{snake_case(enum.definition.python_name).upper()}_{bits}"


def _flag_defaults(dialect: Dialect) -> list[Statement]:
    """A constant for each default that is no single member, as linters want of a call."""
    constants = {
        _flags_constant(o.enum, o.default): call(
            o.enum.definition.python_name, str(o.default)
        )
        for operands in (
            *(op.operands for op in dialect.ops),
            *(struct.fields for struct in dialect.structs),
        )
        for o in operands
        if o.enum and isinstance(o.default, int) and not o.enum.case_with(o.default)
    }
    return [Statement(f"{name} = ", value) for name, value in constants.items()]


def _field(operand: Operand, descriptor: Node) -> Statement:
    return Statement(f"{operand.python_name} = ", descriptor)


def _struct_field(struct: MetadataStruct, field: Operand) -> Statement:
    arguments: list[Node]
    if inner := struct.nested.get(field.name):
        annotation = inner.definition.python_name
        arguments = [annotation, f"default_factory={annotation}"]
    else:
        annotation = key_type(field)
        arguments = [
            runtime_kind(field),
            f"default={_default(field).removeprefix(' = ')}",
        ]
    arguments = arguments[: 1 + struct.has_default(field)]
    made = call("rt.metadata_field", literal(field.name), *arguments)
    return Statement(f"{field.python_name}: {annotation} = ", made)


def _operand_fields(owner: Op | OpClass) -> Iterator[Statement]:
    inherited = len(owner.superclass.operands) if owner.superclass else 0
    for index, operand in list(enumerate(owner.operands))[inherited:]:
        if operand.role is Role.VARARGS:
            yield _field(operand, call("rt.Varargs", str(index)))
        else:
            immutable = operand.attribute and operand.attribute.immutable
            descriptor = "rt.ReadOnlyOperand" if immutable else "rt.Operand"
            yield _field(operand, call(descriptor, str(index), runtime_kind(operand)))


def _result_fields(results: Sequence[Operand]) -> list[Statement]:
    if len(results) == 1:
        return [_field(results[0], "rt.Result()")]
    return [
        _field(each, call("rt.ResultPart", str(n))) for n, each in enumerate(results)
    ]


def _spec_options(op: Op) -> Iterator[Node]:
    python_names = {o.name: o.python_name for o in (*op.operands, *op.results)}
    if op.callee.result_suffix:
        yield "result_suffix=True"
    if op.callee.untyped:
        yield "untyped=True"
    if op.callee.overloads:
        yield prefixed(
            "overloads=", _strings([python_names[n] for n in op.callee.overloads])
        )
    if op.explicit_result:
        yield "explicit_result=True"
    if op.traits.function:
        yield prefixed("attributes=", _strings(op.traits.function))
    if op.traits.values:
        by_name = (
            (python_names[n], _strings(each)) for n, each in op.traits.values.items()
        )
        yield prefixed("value_attributes=", dictionary(by_name))


def _strings(items: Sequence[str]) -> Node:
    return tuple_of(map(literal, items))


def _match_args(operands: Sequence[Operand]) -> Statement:
    return Statement(
        "__match_args__ = ", _strings([each.python_name for each in operands])
    )


def _base(thing: Op | OpClass) -> str | None:
    return thing.superclass.definition.python_name if thing.superclass else None


def _class(definition: Definition, *bases: str) -> Statement:
    return Statement("class ", call(definition.python_name, *bases), ":")


def _def(
    name: str, parameters: Sequence[str], returns: str, body: str = ""
) -> Statement:
    return Statement(
        "def ", Bracket(f"{name}(", tuple(parameters)), f" -> {returns}:{body}"
    )


def _op_class(op_class: OpClass) -> ClassView:
    definition, base = op_class.definition, _base(op_class)
    return ClassView(
        _class(definition, base)
        if base
        else _class(definition, "rt.Op", "dialect=DIALECT"),
        _doc(definition, "A family of ops.", {"Operands": op_class.operands}),
        [_match_args(op_class.operands)],
        list(_operand_fields(op_class)),
    )


def _enum(enum: EnumType) -> EnumView:
    members = [
        EnumMember(Statement(f"{case.python_name} = ", str(case.value)), case.summary)
        for case in enum.cases
    ]
    header = _class(
        enum.definition, "enum.IntFlag" if enum.is_flags else "enum.IntEnum"
    )
    return EnumView(header, enum.definition.summary, members)


def _hook(thing: Op | OpClass) -> Hook:
    name = thing.definition.python_name
    header = _def(thing.hook, ["self", f"op: {name}"], "rt.Walk | None", " ...")
    return Hook(Statement("@", call("rt.hook", name)), header)


def _doc(
    definition: Definition,
    fallback: str,
    sections: Mapping[str, Sequence[Operand]] | None = None,
    rules: Sequence[str] = (),
) -> str:
    paragraphs = [definition.summary or fallback, definition.description]
    everything = [
        operand for operands in (sections or {}).values() for operand in operands
    ]
    lists = {
        title: [f"{o.python_name}: {operand_words(o, everything)}" for o in operands]
        for title, operands in (sections or {}).items()
    }
    for title, items in {**lists, "Requires": list(rules)}.items():
        if items:
            lines = (wrapped(INDENT + item, 1, INDENT * 2) for item in items)
            paragraphs.append("\n".join([f"{title}:", *lines]))
    return "\n\n".join(filter(None, paragraphs))

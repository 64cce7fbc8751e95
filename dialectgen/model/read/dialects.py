"""Builds the model of one dialect from evaluated records."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from dialectgen.diagnostics import Note, Span
from dialectgen.diagnostics.messages import error
from dialectgen.model import names
from dialectgen.model.attributes import NumberAttribute
from dialectgen.model.callee import callee_of, fixed_type
from dialectgen.model.constraints.deduction import check_commutative, plan_checks
from dialectgen.model.constraints.plans import Clause, Plan
from dialectgen.model.constraints.terms import POINTER, VOID, Shape, Sort, Term
from dialectgen.model.dialect import (
    Dialect,
    DialectType,
    EnumType,
    MetadataStruct,
    Op,
    OpClass,
    Operand,
    Pass,
    Role,
    Table,
    Traits,
)
from dialectgen.model.findings import AlreadyReportedError, Findings
from dialectgen.model.read.allocation import check_sizes
from dialectgen.model.read.catalog import Catalog
from dialectgen.model.read.constraints import ConstraintReader
from dialectgen.model.read.dags import Entry, definition_of, list_entries, text_field
from dialectgen.model.read.expansion import Context, Expansion
from dialectgen.model.read.metadata import read_struct
from dialectgen.model.read.passes import read_pass
from dialectgen.model.read.scope import Scope
from dialectgen.model.read.signature import (
    SignatureReader,
    own_arguments,
    superclasses_of,
)
from dialectgen.model.read.tables import read_table
from dialectgen.model.read.traits import POINTER_ATTRIBUTES, read_traits
from dialectgen.model.read.type_families import sentinel_of, type_name
from dialectgen.tablegen import Dag, Record, Records

_DOTTED_NAME = re.compile(r"[A-Za-z0-9_$-]+(\.[A-Za-z0-9_$-]+)*")


class _Signature(NamedTuple):
    reader: SignatureReader
    declared: Sequence[Operand]
    verifier: Sequence[Clause]


class DialectBuilder:
    """Whatever is broken is reported to `findings` and left out of the dialect."""

    def __init__(self, records: Records, findings: Findings) -> None:
        self._records = records
        self._findings = findings
        self._catalog = Catalog(records, self._constant_type)
        self._constraints = ConstraintReader(self._catalog, findings)
        self._plans: dict[object, Plan] = {}
        self._signatures: dict[object, _Signature] = {}
        self._op_classes: dict[Record, OpClass | None] = {}
        self._built: dict[Record, Dialect] = {}

    @property
    def catalog(self) -> Catalog:
        return self._catalog

    def build(self, dialect: Record) -> Dialect:
        """Builds it once, since other dialects' patterns ask for its ops."""
        if dialect not in self._built:
            self._built[dialect] = self._dialect(dialect)
        return self._built[dialect]

    def _dialect(self, dialect: Record) -> Dialect:
        name = _dotted_name(dialect, "name")
        types, ops = [], []
        for record in members_of(dialect, self._records, "DialectType"):
            with self._findings.recovering(record):
                types.append(self._type(record))
        self._op_classes = {}
        for record in members_of(dialect, self._records, "OpClass"):
            with self._findings.recovering(record):
                self._op_class(record)
        op_records = members_of(dialect, self._records, "Op")
        for record in op_records:
            with self._findings.recovering(record):
                ops.append(self._op(record, name))
                check_commutative(ops[-1])
        op_classes = tuple(filter(None, self._op_classes.values()))
        structs = self._structs(dialect, name)
        operands = chain(
            *(each.parameters for each in types),
            *(each.operands for each in op_classes),
            *(each.operands for each in ops),
            *(each.fields for each in structs),
        )
        enums = {o.enum.definition.record: o.enum for o in operands if o.enum}
        passes = self._passes(dialect)
        options = (option for each in passes for option in each.options)
        enums |= {o.enum.definition.record: o.enum for o in options if o.enum}
        built = Dialect(
            definition_of(dialect, _module_name(dialect, name)),
            name,
            tuple(enums.values()),
            tuple(types),
            op_classes,
            tuple(ops),
            structs,
            passes=passes,
            tables=self._tables(dialect, ops),
        )
        _check_names(built, self._findings)
        return built

    def _structs(self, dialect: Record, name: str) -> tuple[MetadataStruct, ...]:
        structs: dict[Record, MetadataStruct] = {}
        for record in members_of(dialect, self._records, "MetadataStruct"):
            with self._findings.recovering(record):
                full_name = f"{name}.{_dotted_name(record, 'mnemonic')}"
                reader = SignatureReader(
                    self._catalog, self._constraints, self._findings, names.field_name
                )
                structs[record] = read_struct(
                    record, full_name, structs, reader, self._findings
                )
        return tuple(structs.values())

    def _tables(self, dialect: Record, ops: Sequence[Op]) -> tuple[Table, ...]:
        tables = []
        for record in members_of(dialect, self._records, "RecordTable"):
            # A file may have a class of its own by that name.
            if {"rows", "columns"} <= record.fields.keys():
                with self._findings.recovering(record):
                    tables.append(read_table(record, ops, self._records, self._catalog))
        return tuple(tables)

    def _passes(self, dialect: Record) -> tuple[Pass, ...]:
        passes = []
        for record in members_of(dialect, self._records, "Pass"):
            with self._findings.recovering(record):
                passes.append(read_pass(record, self._catalog, self._findings))
        return tuple(passes)

    def check_unused_predicates(self) -> None:
        """A mistake should not wait for the day when somebody uses the predicate."""
        for predicate in self._records.derived_from("TgPredicateMixin"):
            if predicate.is_a("Predicate") and not self._catalog.was_read(predicate):
                with self._findings.recovering(predicate):
                    scope = Scope()
                    bare = Entry(predicate, None, predicate.span)
                    Expansion(self._catalog, scope, Findings()).read(
                        bare, scope.fresh(), Context()
                    )

    def _constant_type(self, type_: Record, span: Span) -> Term | None:
        scope = Scope()
        operand = Operand("type", "type", Role.TYPE, span)
        scope.declare(operand)
        constraint, _ = self._constraints.on(operand, [Entry(type_, None, span)], scope)
        found = fixed_type(operand._replace(constraint=constraint), scope.sorts)
        return None if found == VOID else found

    def _type(self, record: Record) -> DialectType:
        _dotted_name(record, "mnemonic")
        if text_field(record, "llvmTypeNameOverride"):
            _dotted_name(record, "llvmTypeNameOverride")
        written = self._catalog.parameters(record)[1:]
        sentinel = sentinel_of(record, written)
        naming = names.struct_parameter_name if sentinel else names.parameter_name
        reader = SignatureReader(
            self._catalog, self._constraints, self._findings, naming
        )
        with self._findings.all_or_nothing():
            reader.declare([each.entry for each in written])
        with self._findings.all_or_nothing():
            parameters = [_as_parameter(each) for each in reader.constrained()]
        for capture, spans in reader.scope.captures.items():
            raise error(f"'${capture}' is not a parameter of '{record.name}'", spans[0])
        plan = plan_checks(
            parameters, (), (), reader.scope.sorts, explicit_result=False
        )
        return DialectType(
            definition_of(record), type_name(record), tuple(parameters), plan, sentinel
        )

    def _op_class(self, record: Record) -> OpClass:
        if record not in self._op_classes:
            superclass = self._superclass(record)
            self._op_classes[record] = None
            reader = self._declared(record)
            with self._findings.all_or_nothing():
                operands = tuple(reader.constrained())
            hook = names.hook_name(record.name)
            self._op_classes[record] = OpClass(
                definition_of(record), hook, superclass, operands
            )
        op_class = self._op_classes[record]
        if op_class is None:
            raise AlreadyReportedError
        return op_class

    def _superclass(self, record: Record) -> OpClass | None:
        above = superclasses_of(record)
        return self._op_class(above[-1]) if above else None

    def _declared(self, record: Record) -> SignatureReader:
        reader = SignatureReader(
            self._catalog, self._constraints, self._findings, names.operand_name
        )
        with self._findings.all_or_nothing():
            for owner in (*superclasses_of(record), record):
                with self._findings.recovering():
                    reader.declare(own_arguments(owner))
            if record.is_a("Op"):
                reader.declare(list_entries(record, "results", "outs"), results=True)
        return reader

    def _constrained(self, reader: SignatureReader, op: Record) -> _Signature:
        with self._findings.all_or_nothing():
            declared, verifier = reader.constrained(), reader.verifier(op)
        reader.scope.finish(self._findings)
        return _Signature(reader, declared, verifier)

    def _op(self, record: Record, dialect_name: str) -> Op:
        definition, mnemonic = definition_of(record), _dotted_name(record, "mnemonic")
        superclass, findings = self._superclass(record), self._findings
        written = _as_written(record)
        known = self._signatures.get(written)
        reader = known.reader if known else self._declared(record)
        scope = reader.scope
        with findings.all_or_nothing():
            traits = read_traits(
                record, superclasses_of(record), scope.declared, findings
            )
            known = known or self._constrained(reader, record)
        self._signatures[written] = known
        _, declared, verifier = known
        operands = tuple(each for each in declared if each.role is not Role.RESULT)
        results = tuple(declared[len(operands) :])
        explicit: bool | None = None
        if not record.is_a("DeducedWherePossible"):
            explicit = bool(record.integer("defaultBuilderHasExplicitResultType"))
        alike = (
            explicit,
            *((o.bare, o.constraint, o.outline, repr(o.default)) for o in declared),
            *verifier,
        )
        plan = self._plans.get(alike) or self._plans.setdefault(
            alike,
            plan_checks(
                operands, results, verifier, scope.sorts, explicit_result=explicit
            ),
        )
        callee = callee_of(record, operands, results, verifier, scope.sorts)
        if callee.untyped:  # `(...)` has no parameters to mark.
            on_results = {
                r.name: traits.values[r.name]
                for r in results
                if r.name in traits.values
            }
            traits = traits._replace(values=on_results)
        _check_pointer_traits(traits, declared, scope)
        check_sizes(record, operands, callee, scope.sorts)
        return Op(
            definition=definition,
            name=f"{dialect_name}.{mnemonic}",
            mnemonic=mnemonic,
            method=names.method_name(mnemonic),
            hook=names.hook_name(mnemonic),
            superclass=superclass,
            operands=operands,
            results=results,
            verifier=tuple(verifier),
            explicit_result=len(plan.inputs)
            > sum(o.role is not Role.VARARGS for o in operands),
            plan=plan,
            callee=callee,
            traits=traits,
            captures=scope.captures,
        )


def _as_written(op: Record) -> object:
    """Equal for ops that have one signature from one place, as those of a class do."""
    values = (op.fields.get(name) for name in ("arguments", "results"))
    dags = [each for each in (*values, *op.values("verifier")) if isinstance(each, Dag)]
    places = [(each.span, each.arg_spans) for each in dags]
    fields = ("superclass", "arguments", "results", "verifier")
    return *map(op.fields.get, fields), *places


def members_of(dialect: Record, records: Records, class_name: str) -> list[Record]:
    return [
        r
        for r in records.derived_from(class_name)
        if r.fields.get("dialect") is dialect
    ]


def _dotted_name(record: Record, field: str) -> str:
    name = record.string(field)
    if not _DOTTED_NAME.fullmatch(name):
        span = record.field_span(field) if field != "mnemonic" else record.span
        hint = "use letters, digits, `_`, `$` and `-`, with dots between words"
        raise error(f'"{name}" is not a valid {field}', span, hint=hint)
    return name


def _module_name(dialect: Record, name: str) -> str:
    chosen = text_field(dialect, "pythonModule")
    if chosen and chosen != names.escaped(chosen):
        message = f'"{chosen}" is not the name of a Python module'
        raise error(message, dialect.field_span("pythonModule"))
    return chosen or names.escaped(name)


def _as_parameter(operand: Operand) -> Operand:
    attribute = operand.attribute
    if attribute and (
        not isinstance(attribute, NumberAttribute) or attribute.bounds[0] < 0
    ):
        raise error(
            "a type's attributes must be unsigned integers or enums", operand.span
        )
    return operand if attribute else operand._replace(role=Role.TYPE)


def _check_pointer_traits(
    traits: Traits, declared: Sequence[Operand], scope: Scope
) -> None:
    for operand in declared:
        for trait in POINTER_ATTRIBUTES.intersection(
            traits.values.get(operand.name, ())
        ):
            type_ = fixed_type(operand, scope.sorts)
            is_other_type = isinstance(type_, Shape) and type_.head != POINTER
            if is_other_type or operand.sort not in (Sort.TYPE, Sort.STRING):
                message = (
                    f"'${operand.name}' is not a pointer, so it cannot be `{trait}`"
                )
                raise error(message, operand.span)


def _check_names(dialect: Dialect, findings: Findings) -> None:
    classes, hooks = names.Namespace("Python name"), names.Namespace("visitor method")
    mnemonics, type_names = names.Namespace("mnemonic"), names.Namespace("name")
    methods, pass_names = names.Namespace("builder method"), names.Namespace("name")
    things: Iterable[EnumType | DialectType | OpClass | Op]
    things = (*dialect.enums, *dialect.types, *dialect.op_classes, *dialect.ops)
    for thing in (*things, *dialect.structs, *dialect.passes):
        record, python_name, _, _ = thing.definition
        with findings.recovering(record):
            classes.claim(python_name, record.name, record.span)
            if isinstance(thing, DialectType):
                type_names.claim(thing.name, record.name, record.span)
            if isinstance(thing, MetadataStruct):
                type_names.claim(f"!{thing.name}", record.name, record.span)
            if isinstance(thing, Pass):
                pass_names.claim(thing.name, record.name, record.span)
            if isinstance(thing, Op):
                mnemonics.claim(thing.mnemonic, record.name, record.span)
                methods.claim(thing.method, record.name, record.span)
                _check_shadowing(thing)
            if isinstance(thing, Op | OpClass):
                hooks.claim(thing.hook, record.name, record.span)
    for table in dialect.tables:
        record = table.definition.record
        with findings.recovering(record):
            for name in (table.definition.python_name, table.row_name):
                classes.claim(name, record.name, record.span)


def _check_shadowing(op: Op) -> None:
    """An operand is a variable in code that also names the op's class and enums."""
    used = [op.definition, *(o.enum.definition for o in op.operands if o.enum)]
    for definition in used:
        for operand in (*op.operands, *op.results):
            if operand.python_name == definition.python_name:
                note = Note("the class is here", definition.span)
                message = f"'${operand.name}' has the same Python name as a class that it needs"
                raise error(message, operand.span, notes=[note])

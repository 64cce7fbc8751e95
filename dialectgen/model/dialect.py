"""The model of a dialect: frozen, checked, and tied to its source."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, Protocol

from dialectgen.diagnostics import Diagnostic, Span
from dialectgen.model.attributes import Attribute, AttributeValue, EnumAttribute
from dialectgen.model.constraints.formulas import (
    TRUE,
    Formula,
)
from dialectgen.model.constraints.plans import NOWHERE, Clause, Plan
from dialectgen.model.constraints.terms import Sort, Var
from dialectgen.tablegen import Record, Records

if TYPE_CHECKING:
    from dialectgen.model.patterns.nodes import Pattern, Representation


class Definition(NamedTuple):
    """What every named thing has: its record, its Python name and its text."""

    record: Record
    python_name: str
    summary: str
    description: str

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def span(self) -> Span:
        return self.record.span


class Defined(Protocol):
    @property
    def definition(self) -> Definition: ...


def definitions_of(*groups: Iterable[Defined]) -> list[Definition]:
    return [each.definition for group in groups for each in group]


class EnumCase(NamedTuple):
    name: str
    python_name: str
    value: int
    summary: str
    span: Span


@dataclass(frozen=True, eq=False)
class EnumType:
    definition: Definition
    cases: tuple[EnumCase, ...]
    is_flags: bool

    def case_with(self, value: object) -> EnumCase | None:
        return next((case for case in self.cases if case.value == value), None)

    @property
    def all_bits(self) -> int:
        bits = 0
        for case in self.cases:
            bits |= case.value
        return bits


class Role(StrEnum):
    VALUE = "value"
    TYPE = "type"
    ATTRIBUTE = "attribute"
    VARARGS = "varargs"
    RESULT = "result"


class Operand(NamedTuple):
    """An operand or a result of an op, or a parameter of a type."""

    name: str
    python_name: str
    role: Role
    span: Span
    constraint: Formula = TRUE
    attribute: Attribute | None = None
    default: AttributeValue | None = None
    words: str = ""
    """The constraint as its predicate describes itself, if it does."""
    outline: Formula | None = None
    """The constraint with the predicates that it names left as they are."""

    @property
    def variable(self) -> Var:
        return _variable(self.name)

    @property
    def bare(self) -> "Operand":
        """Without its place, constraint and default: equal wherever it means the same."""
        return _bare(self.name, self.python_name, self.role, self.attribute)

    @property
    def sort(self) -> Sort:
        return self.attribute.sort if self.attribute else Sort.TYPE

    @property
    def enum(self) -> EnumType | None:
        return (
            self.attribute.enum if isinstance(self.attribute, EnumAttribute) else None
        )


_variable = lru_cache(maxsize=1024)(Var)


@lru_cache(maxsize=1024)
def _bare(
    name: str, python_name: str, role: Role, attribute: Attribute | None
) -> Operand:
    return Operand(name, python_name, role, NOWHERE, TRUE, attribute)


class DialectType(NamedTuple):
    definition: Definition
    name: str
    """In IR. Unless it is overridden, the dialect's, a dot and the mnemonic."""
    parameters: tuple[Operand, ...]
    """As declared."""
    plan: Plan
    sentinel: int = 0
    """If IR holds it as a named struct, the width of its first member."""

    @property
    def stored_parameters(self) -> list[Operand]:
        """As IR has them: the types before the numbers."""
        return sorted(self.parameters, key=lambda each: each.role is not Role.TYPE)


class MetadataStruct(NamedTuple):
    definition: Definition
    name: str
    """The metadata's name: the dialect's, a dot and the mnemonic."""
    fields: tuple[Operand, ...]
    nested: Mapping[str, "MetadataStruct"]
    """The struct of each field that is one, by the field's name."""
    plan: Plan
    """Checks the other fields."""

    def has_default(self, field: Operand) -> bool:
        inner = self.nested.get(field.name)
        if inner is None:
            return field.default is not None
        return all(map(inner.has_default, inner.fields))


class PassOption(NamedTuple):
    name: str
    """As a pipeline spells it."""
    python_name: str
    summary: str
    default: bool | int | str | EnumCase
    """Its type is the option's."""
    enum: EnumType | None
    span: Span

    @property
    def default_text(self) -> str:
        default = self.default
        return default.name if isinstance(default, EnumCase) else repr(default)


class Pass(NamedTuple):
    definition: Definition
    """Its `python_name` is the base class's."""
    name: str
    options: tuple[PassOption, ...]
    is_pipeline: bool


class OpClass(NamedTuple):
    definition: Definition
    hook: str
    superclass: "OpClass | None"
    operands: tuple[Operand, ...]
    """The inherited ones first."""


class Callee(NamedTuple):
    """How an op's declaration is named and typed."""

    result_suffix: bool = False
    """The name ends in `__` and the result's type."""
    untyped: bool = False
    """The parameters are `(...)`."""
    overloads: tuple[str, ...] = ()
    """The results and operands that each add `.type` to the name."""


class Traits(NamedTuple):
    """An op's LLVM attributes, as IR spells them."""

    function: tuple[str, ...]
    values: Mapping[str, tuple[str, ...]]
    """By the name of the operand or result."""
    commutative: bool = False
    """Its first two operands can change places. IR has no attribute for that."""

    @property
    def memory(self) -> str | None:
        return next((a for a in self.function if a.startswith("memory(")), None)


@dataclass(frozen=True, eq=False)
class Op:
    definition: Definition
    name: str
    """The callee's base name: the dialect's name, a dot and the mnemonic."""
    mnemonic: str
    method: str
    hook: str
    superclass: OpClass | None
    operands: tuple[Operand, ...]
    """The inherited ones first, and varargs last."""
    results: tuple[Operand, ...]
    verifier: tuple[Clause, ...]
    explicit_result: bool
    """If so, the plan's first input is the result type."""
    plan: Plan
    callee: Callee
    traits: Traits
    captures: Mapping[str, tuple[Span, ...]]
    """Where each variable that is no operand or result is written."""
    opcode: str = ""
    """Only of one of LLVM's instructions, in a pattern. An intrinsic's is "call"."""

    @property
    def fixed_operands(self) -> tuple[Operand, ...]:
        return tuple(o for o in self.operands if o.role is not Role.VARARGS)


Cell = bool | int | str


class Column(NamedTuple):
    name: str
    python_name: str
    default: Cell
    span: Span

    @property
    def type_name(self) -> str:
        return type(self.default).__name__


class Row(NamedTuple):
    op: Op | None
    cells: tuple[Cell, ...]


class Table(NamedTuple):
    """Fields of records, for passes to look up. Either every row has an op or none has."""

    definition: Definition
    row_name: str
    columns: tuple[Column, ...]
    rows: tuple[Row, ...]

    @property
    def is_of_ops(self) -> bool:
        return any(row.op for row in self.rows)

    def unusual(self, row: Row) -> list[tuple[Column, Cell]]:
        """The cells that differ from their column's default."""
        pairs = zip(self.columns, row.cells, strict=True)
        return [(column, cell) for column, cell in pairs if cell != column.default]


@dataclass(frozen=True, eq=False)
class Dialect:
    definition: Definition
    """Its `python_name` is the module's."""
    name: str
    enums: tuple[EnumType, ...]
    types: tuple[DialectType, ...]
    op_classes: tuple[OpClass, ...]
    """Each after its superclass."""
    ops: tuple[Op, ...]
    structs: tuple[MetadataStruct, ...]
    """Each after those that it holds."""
    patterns: tuple["Pattern", ...] = ()
    passes: tuple[Pass, ...] = ()
    meanings: tuple["Pattern", ...] = ()
    representations: tuple["Representation", ...] = ()
    tables: tuple[Table, ...] = ()

    @property
    def is_only_rules(self) -> bool:
        """Whether this stands for a file that has rules and no `Dialect` record."""
        return not self.definition.record.is_a("Dialect")

    @property
    def is_root_of_rules(self) -> bool:
        return self.is_only_rules and not self.definition.span.source.included_at

    @property
    def definitions(self) -> list[Definition]:
        """Its own, and those of all its members."""
        things = (self.enums, self.types, self.op_classes, self.ops, self.structs)
        return [self.definition, *definitions_of(*things, self.patterns, self.passes)]


class Model(NamedTuple):
    dialects: tuple[Dialect, ...]
    warnings: tuple[Diagnostic, ...]
    records: tuple[Records, ...]
    """One set for each root file."""

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(file for each in self.records for file in each.files))

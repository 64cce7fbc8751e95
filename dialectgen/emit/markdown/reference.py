"""What the Markdown template lays out. Every string here is safe Markdown."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from dialectgen.diagnostics import Span
from dialectgen.emit.ir_text import call_text
from dialectgen.emit.markdown.class_diagram import class_diagram
from dialectgen.emit.markdown.escaping import code, fenced, inline, prose
from dialectgen.emit.python.attributes import key_type
from dialectgen.emit.python.line_breaks import broken_call
from dialectgen.emit.python.passes import option_type
from dialectgen.emit.python.views import builder_parameters
from dialectgen.model.constraints.examples import Verifier, examples
from dialectgen.model.constraints.formulas import foreign_atoms
from dialectgen.model.constraints.words import operand_words, rule_words
from dialectgen.model.descriptions import ir_examples
from dialectgen.model.dialect import (
    Defined,
    Definition,
    Dialect,
    DialectType,
    EnumType,
    MetadataStruct,
    Op,
    OpClass,
    Operand,
    Pass,
)
from dialectgen.model.equations import definitions_in_words
from dialectgen.model.patterns.nodes import Pattern
from dialectgen.model.read.dags import in_full
from dialectgen.tablegen import Record

_EXAMPLES_TRIED = 8
_Thing = TypeVar("_Thing", bound=Defined)


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


class Entry(NamedTuple):
    """One heading, and what stands below it in this order."""

    title: str
    anchor: str
    summary: str
    paragraphs: Sequence[str]
    table: Table
    facts: Sequence[tuple[str, str]]
    listings: Sequence[str]


class Section(NamedTuple):
    title: str
    entries: Sequence[Entry]
    diagram: str = ""


_NO_TABLE = Table((), ())


class ReferenceView:
    def __init__(
        self, dialect: Dialect, link: Callable[[Span], str], verify: Verifier
    ) -> None:
        self._dialect, self._link, self._verify = dialect, link, verify
        self._module = dialect.definition.python_name
        self._meanings = definitions_in_words(dialect)

    @cached_property
    def overview(self) -> Entry:
        dialect = self._dialect
        own = {op.name for op in dialect.ops} | {f"!{t.name}" for t in dialect.types}
        for_others = (
            ("Representation" if name.startswith("!") else "Meaning", code(line))
            for name, lines in self._meanings.items()
            if name not in own
            for line in lines
        )
        facts = [("Module", code(self._module)), *for_others]
        return self._entry(dialect.name, dialect.definition, facts=facts)

    @cached_property
    def sections(self) -> list[Section]:
        dialect = self._dialect
        classes = [*map(self._op_class, dialect.op_classes)]
        sections = (
            Section("Ops", [*map(self._op, dialect.ops)]),
            Section("Op classes", classes, class_diagram(dialect)),
            Section("Types", [*map(self._type, dialect.types)]),
            Section("Enums", [*map(self._enum, dialect.enums)]),
            Section("Metadata", [*map(self._struct, dialect.structs)]),
            Section("Patterns", [*map(self._pattern, dialect.patterns)]),
            Section("Passes", [*map(self._pass, dialect.passes)]),
        )
        return [each for each in sections if each.entries]

    def entry_of(self, record: Record) -> Entry | None:
        """One entry, without the cost of the others."""
        dialect = self._dialect

        def made(
            make: Callable[[_Thing], Entry], things: Iterable[_Thing]
        ) -> Iterator[Entry]:
            return (make(each) for each in things if each.definition.record is record)

        entries = chain(
            made(self._op, dialect.ops),
            made(self._op_class, dialect.op_classes),
            made(self._type, dialect.types),
            made(self._enum, dialect.enums),
            made(self._struct, dialect.structs),
            made(self._pattern, dialect.patterns),
            made(self._pass, dialect.passes),
        )
        is_own = record is dialect.definition.record
        return self.overview if is_own else next(entries, None)

    def _entry(
        self,
        title: str,
        definition: Definition,
        table: Table = _NO_TABLE,
        facts: Iterable[tuple[str, str]] = (),
        listings: Sequence[str] = (),
    ) -> Entry:
        record, summary = definition.record, _sentence(definition.summary)
        source = ", from ".join(map(self._link, (record.span, *record.instantiated_at)))
        return Entry(
            code(title),
            _anchor(definition),
            inline(summary),
            [prose(text) for text in (summary, definition.description) if text],
            table,
            [(label, text) for label, text in (*facts, ("Source", source)) if text],
            listings,
        )

    def _op(self, op: Op) -> Entry:
        everything = (*op.operands, *op.results)
        formulas = [each.formula for each in op.verifier]
        rules = [("Requires", _words(rule_words(c, everything))) for c in op.verifier]
        formulas += [each.constraint for each in everything]
        unchecked = dict.fromkeys(a.name for f in formulas for a in foreign_atoms(f))
        traits = [
            *map(code, op.traits.function),
            *["commutative"] * op.traits.commutative,
        ]
        traits += (
            f"{code(' '.join(attributes))} on {code(name)}"
            for name, attributes in op.traits.values.items()
        )
        facts = [
            *rules,
            *(("Meaning", code(each)) for each in self._meanings.get(op.name, ())),
            ("Traits", ", ".join(traits) or "none"),
            ("Class", self._lineage(op)),
            ("Not checked in the example", ", ".join(map(code, unchecked))),
        ]
        method = f"{self._module}.Builder.{op.method}"
        signature = _signature(
            method, builder_parameters(op), op.definition.python_name
        )
        listings = [*self._example(op), signature]
        return self._entry(op.name, op.definition, _table(everything), facts, listings)

    def _example(self, op: Op) -> Iterator[str]:
        """A call that verifies, unless the description already shows one."""
        for text in ir_examples(op.definition.description, self._dialect.name):
            if f"@{op.name}" in text and self._verify(text) is None:
                return
        calls = (call_text(op, each) for each in islice(examples(op), _EXAMPLES_TRIED))
        valid = next((call for call in calls if self._verify(call) is None), None)
        yield fenced(valid, "llvm") if valid else "No example that verifies was found."

    def _lineage(self, thing: Op | OpClass) -> str:
        name = code(f"{self._module}.{thing.definition.python_name}")
        above = thing.superclass
        return f"{name}, derived from {_reference(above.definition)}" if above else name

    def _op_class(self, op_class: OpClass) -> Entry:
        definition = op_class.definition
        members: list[OpClass | Op] = [*self._dialect.op_classes, *self._dialect.ops]
        below = (
            _reference(each.definition)
            for each in members
            if each.superclass and each.superclass.definition.name == definition.name
        )
        facts = [("Class", self._lineage(op_class)), ("Subclasses", ", ".join(below))]
        table = _table(op_class.operands)
        return self._entry(definition.python_name, definition, table, facts)

    def _type(self, type_: DialectType) -> Entry:
        definition, parameters = type_.definition, type_.parameters
        declared = [f"{each.python_name}: {key_type(each)}" for each in parameters]
        signature = _signature(f"{self._module}.{definition.python_name}", declared)
        stored = type_.stored_parameters
        parts = ", ".join([f'"{type_.name}"', *(each.python_name for each in stored)])
        facts = [("In IR", code(f"target({parts})"))]
        if type_.sentinel:
            name = ".".join([type_.name, *(f"<{each.python_name}>" for each in stored)])
            members = [
                f"i{type_.sentinel}",
                *(f"i<{each.python_name}>" for each in stored),
            ]
            facts = [("In IR", code(f"%{name} = type {{ {', '.join(members)} }}"))]
        plain = self._meanings.get(f"!{type_.name}", ())
        facts += [("Representation", code(each)) for each in plain]
        return self._entry(
            type_.name, definition, _table(parameters), facts, [signature]
        )

    def _enum(self, enum: EnumType) -> Entry:
        rows = [
            (code(c.python_name), str(c.value), inline(c.summary)) for c in enum.cases
        ]
        table = Table(("Member", "Value", "Meaning"), rows)
        facts = [("Base", code("enum.IntFlag" if enum.is_flags else "enum.IntEnum"))]
        return self._entry(enum.definition.python_name, enum.definition, table, facts)

    def _struct(self, struct: MetadataStruct) -> Entry:
        table = _table(struct.fields)
        rows = [
            (row[0], "struct", _reference(inner.definition))
            if (inner := struct.nested.get(field.name))
            else row
            for field, row in zip(struct.fields, table.rows, strict=True)
        ]
        facts = [("Class", code(f"{self._module}.{struct.definition.python_name}"))]
        table = table._replace(rows=rows)
        return self._entry(f"!{struct.name}", struct.definition, table, facts)

    def _pattern(self, pattern: Pattern) -> Entry:
        record = pattern.definition.record
        lines = [
            f"match   {in_full(record.dag('source'))}",
            *(f"where   {in_full(each)}" for each in record.values("constraints")),
            f"rewrite {in_full(record.dag('result'))}",
        ]
        applier = code("canonicalize") if pattern.canonical else "your own passes"
        return self._entry(
            pattern.definition.python_name,
            pattern.definition,
            facts=[("Applied by", applier)],
            listings=[fenced("\n".join(lines), "text")],
        )

    def _pass(self, declared: Pass) -> Entry:
        rows = [
            (
                code(each.name),
                _reference(each.enum.definition) if each.enum else option_type(each),
                code(each.default_text),
                inline(each.summary),
            )
            for each in declared.options
        ]
        table = Table(("Option", "Type", "Default", "Meaning"), rows)
        base = code(f"{self._module}.{declared.definition.python_name}")
        return self._entry(declared.name, declared.definition, table, [("Base", base)])


def _table(operands: Sequence[Operand]) -> Table:
    rows = []
    for each in operands:
        words = _words(operand_words(each, operands))
        if each.enum:
            rest = words.removeprefix(_words(each.enum.definition.python_name))
            words = _reference(each.enum.definition) + rest
        rows.append((code(each.python_name), each.role.value, words))
    return Table(("Name", "Kind", "Constraint"), rows)


def _words(text: str) -> str:
    """Variables and operands read better as code."""
    return inline(re.sub(r"(?<!`)\$\w+|(?<=the type of )\w+", r"`\g<0>`", text))


def _sentence(summary: str) -> str:
    ending = "." if summary and summary[-1] not in ".!?" else ""
    return f"{summary[:1].upper()}{summary[1:]}{ending}"


def _anchor(definition: Definition) -> str:
    """Python names are unique in a module, where the anchors of headings are not."""
    return definition.python_name


def _reference(definition: Definition) -> str:
    return f"[{code(definition.python_name)}](#{_anchor(definition)})"


# What generated code takes from the runtime, a reader knows by its standard name.
_STANDARD = {"rt.Sequence": "Sequence", "rt.INF": "math.inf", "rt.NAN": "math.nan"}
_STRING_OR_RUNTIME_NAME = re.compile(r"""(["'])(?:\\.|.)*?\1|\brt\.\w+""")


def _signature(name: str, parameters: Sequence[str], returns: str = "") -> str:
    arrow = returns and f" -> {returns}"
    listed = _STRING_OR_RUNTIME_NAME.sub(
        lambda found: _STANDARD.get(found[0], found[0]), ", ".join(parameters)
    )
    return fenced(broken_call(f"{name}({listed})", arrow), "python")

"""Gives each dialect its patterns, which may name the ops of any other."""

from collections.abc import Iterator
from dataclasses import replace

from dialectgen.diagnostics import Span
from dialectgen.diagnostics.messages import error
from dialectgen.model import names
from dialectgen.model.dialect import Dialect, DialectType, EnumType, Op, OpClass
from dialectgen.model.findings import AlreadyReportedError, Findings
from dialectgen.model.patterns.build import PatternBuilder
from dialectgen.model.patterns.nodes import OpUse, Pattern
from dialectgen.model.patterns.source import is_op
from dialectgen.model.read.dialects import DialectBuilder
from dialectgen.tablegen import Record, Records


def with_patterns(
    dialect: Record, builder: DialectBuilder, records: Records, findings: Findings
) -> Dialect:
    def find_op(record: Record, span: Span) -> OpUse:
        owner = builder.build(record.record("dialect"))
        for op in owner.ops:
            if op.definition.record is record:
                return OpUse(op, owner.definition.python_name, span)
        raise AlreadyReportedError

    built, patterns = builder.build(dialect), []
    reader = PatternBuilder(builder.catalog, findings, find_op)
    for record in records.derived_from("DeclarativePattern"):
        with findings.recovering(record):
            if _owner(record, records) is dialect:
                patterns.append(reader.build(record))
    _check_names(built, patterns, findings)
    return replace(built, patterns=tuple(patterns))


def _owner(pattern: Record, records: Records) -> Record:
    """The dialect whose module holds a pattern. Which file is the root cannot change it."""
    place, source, matched = _place(pattern), pattern.dag("source"), None
    if is_op(source) and isinstance(source.operator, Record):
        matched = source.operator.record("dialect")
    dialects = records.derived_from("Dialect")
    if beside := [each for each in dialects if _place(each).source is place.source]:
        return matched if matched and matched in beside else beside[0]
    if matched and _place(matched).source in (at.source for at in _inclusions(place)):
        return matched
    raise error(
        "this pattern belongs to no dialect: its file defines none, and the file of the "
        "matched op's dialect does not include it",
        place,
        hint='give it a module of its own: `def Mine : Dialect { let name = "mine"; }`',
    )


def _place(record: Record) -> Span:
    """The `def`, or the outermost `defm`."""
    return (record.span, *record.instantiated_at)[-1]


def _inclusions(place: Span) -> Iterator[Span]:
    while place.source.included_at:
        place = place.source.included_at
        yield place


def _check_names(dialect: Dialect, patterns: list[Pattern], findings: Findings) -> None:
    """Functions and imported modules share the module's namespace with its classes."""
    things: tuple[EnumType | DialectType | OpClass | Op, ...]
    things = (*dialect.enums, *dialect.types, *dialect.op_classes, *dialect.ops)
    classes = {each.definition.python_name: each.definition for each in things}
    namespace, imported = (
        names.Namespace("Python name"),
        {dialect.definition.python_name},
    )
    for name, definition in classes.items():
        namespace.claim(name, definition.name, definition.span)
    for pattern in patterns:
        record, name, _, _ = pattern.definition
        with findings.recovering(record):
            namespace.claim(name, record.name, record.span)
            for _, module, span in pattern.uses:
                if module not in imported:
                    imported.add(module)
                    if module != names.class_name(module):
                        message = (
                            f"generated code cannot import a module named '{module}'"
                        )
                        raise error(
                            message, span, hint="set its dialect's `pythonModule`"
                        )
                    namespace.claim(module, f"module {module}", span)

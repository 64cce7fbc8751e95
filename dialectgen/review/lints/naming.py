"""Names that Python cannot keep, or that hide one another.

Two that would be the same in one Python scope are an error of the model.
"""

import sys
from collections.abc import Iterator, Sequence

from dialectgen.diagnostics import Note, Span
from dialectgen.model.dialect import (
    Definition,
    Dialect,
    EnumType,
    Model,
    Operand,
    PassOption,
    definitions_of,
)
from dialectgen.model.names import legal, snake_case
from dialectgen.model.read.dags import text_field
from dialectgen.review.lints.findings import Code, Finding
from dialectgen.tablegen import Record


def escaped_names(dialect: Dialect) -> Iterator[Finding]:
    for record, what, natural, actual, span in _names(dialect):
        if actual != legal(natural):
            is_reserved = actual == f"{legal(natural)}_"
            reason = "reserved" if is_reserved else "no public Python name"
            message = f"{what} is `{actual}` in Python, since `{natural}` is {reason}"
            yield Finding(Code.ESCAPED_NAME, record, message, span)


def _names(dialect: Dialect) -> Iterator[tuple[Record, str, str, str, Span]]:
    """What is named, the name that one would expect, and the one that it has."""
    record, module, _, _ = dialect.definition
    if not text_field(record, "pythonModule"):
        yield record, "the module of {}", dialect.name, module, record.span
    things = (dialect.types, dialect.op_classes, dialect.ops, dialect.structs)
    own_enums = (e for e in dialect.enums if e.definition.record.is_a("Enum"))
    for record, name, _, _ in definitions_of(*things, own_enums):
        yield record, "{}", record.name, name, record.span
    for op in dialect.ops:
        record, natural = op.definition.record, snake_case(op.mnemonic)
        yield record, "the builder method of {}", natural, op.method, record.span
    for enum in dialect.enums:
        for name, actual, _, _, span in enum.cases:
            yield enum.definition.record, f"case '{name}' of {{}}", name, actual, span
    owners: list[tuple[Definition, Sequence[Operand | PassOption]]] = [
        *((op.definition, (*op.operands, *op.results)) for op in dialect.ops),
        *((type_.definition, type_.parameters) for type_ in dialect.types),
        *((struct.definition, struct.fields) for struct in dialect.structs),
        *((pass_.definition, pass_.options) for pass_ in dialect.passes),
    ]
    for definition, operands in owners:
        for each in operands:
            what, natural = f"'{each.name}' of {{}}", snake_case(each.name)
            yield definition.record, what, natural, each.python_name, each.span


def collisions(model: Model) -> Iterator[Finding]:
    for dialect in model.dialects:
        record, module, _, _ = dialect.definition
        if module in {*sys.stdlib_module_names, "dialectgen", "llvmlite"}:
            message = (
                f"the module of {{}} has the name of the library module `{module}`"
            )
            yield Finding(
                Code.NAME_COLLISION, record, message, hint="set `pythonModule`"
            )
        for enum in dialect.enums:
            yield from _aliases(enum)


def _aliases(enum: EnumType) -> Iterator[Finding]:
    firsts = {case.value: case for case in reversed(enum.cases)}
    for case in enum.cases:
        if (first := firsts[case.value]) is not case:
            yield Finding(
                Code.NAME_COLLISION,
                enum.definition.record,
                f"case '{case.name}' of {{}} has the value of '{first.name}', so Python "
                "makes them one member",
                case.span,
                notes=(Note(f"'{first.name}' is here", first.span),),
            )

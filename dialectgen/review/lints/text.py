"""Summaries, descriptions, and the examples in them."""

from collections.abc import Iterator

from dialectgen.diagnostics import Diagnostic, Span
from dialectgen.model.constraints.examples import Verifier
from dialectgen.model.descriptions import ir_examples
from dialectgen.model.dialect import Definition, Dialect, definitions_of
from dialectgen.review.lints.findings import Code, Finding


def missing_text(dialect: Dialect) -> Iterator[Finding]:
    described = definitions_of(dialect.types, dialect.ops)
    others = definitions_of(dialect.structs, dialect.passes)
    for definition in (*described, *others):
        if not definition.summary:
            yield _missing(Code.MISSING_SUMMARY, definition, "summary", '"..."')
    for definition in described:
        if not definition.description:
            yield _missing(
                Code.MISSING_DESCRIPTION, definition, "description", "[{ ... }]"
            )


def _missing(code: Code, definition: Definition, field: str, value: str) -> Finding:
    hint = f"add `let {field} = {value};`"
    return Finding(code, definition.record, f"{{}} has no {field}", hint=hint)


def invalid_examples(dialect: Dialect, verify: Verifier) -> Iterator[Finding]:
    for definition in dialect.definitions:
        for example in ir_examples(definition.description, dialect.name):
            if fault := verify(example):
                yield Finding(
                    Code.INVALID_EXAMPLE,
                    definition.record,
                    "an example of {} does not verify",
                    _place(fault, example, definition),
                    fault.hint,
                    fault.message,
                )


def _place(fault: Diagnostic, example: str, definition: Definition) -> Span:
    """The faulty line, unless the description is computed."""
    field = definition.record.field_span("description")
    lines = example.split("\n")[: fault.span.line if fault.span else 1]
    line, text, start = "", field.source.text, field.start
    for each in filter(None, map(str.strip, lines)):
        line, start = each, text.find(each, start + len(line))
        if start < 0:
            return field
    return Span(field.source, start, start + len(line))

"""Verifies example IR against a model, without running any of the user's code."""

from functools import cache

from dialectgen.cli.loading import load_sources
from dialectgen.diagnostics import Diagnostic, DiagnosticError, Source
from dialectgen.emit.python.modules import emit_python
from dialectgen.model.constraints.examples import Verifier
from dialectgen.model.dialect import Model
from dialectgen.review.snippets import completed
from dialectgen.runtime import parse_module, verify


def example_verifier(model: Model) -> Verifier:
    @cache
    def load_once() -> None:
        load_sources(emit_python(model, user_predicates=False))

    @cache
    def first_fault(example: str) -> Diagnostic | None:
        load_once()
        module = completed(example)
        try:
            found = verify(parse_module(module.text))
        except DiagnosticError as failure:
            found = list(failure.diagnostics)
        if not found:
            return None
        fault = found[0]
        line = module.lines[fault.span.line - 1] if fault.span else 1
        return fault._replace(
            message=fault.message.replace(" (in @example)", ""),
            span=Source("<example>", example).line_span(line),
        )

    return first_fault

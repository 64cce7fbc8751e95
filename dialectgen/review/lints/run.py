"""Runs every lint over a model."""

from collections.abc import Collection, Iterator

from dialectgen.diagnostics import Diagnostic
from dialectgen.model.constraints.examples import Verifier
from dialectgen.model.dialect import Model
from dialectgen.model.ownership import Places
from dialectgen.review.lints import naming, operands, patterns, text, traits, unused
from dialectgen.review.lints.findings import Finding
from dialectgen.review.lints.grouping import grouped
from dialectgen.review.lints.switches import Switches


def lint(
    model: Model, verify: Verifier, disabled: Collection[str] = ()
) -> list[Diagnostic]:
    """The model's own warnings and the lints', in the order of the source."""
    places, switches = Places(model), Switches(model, disabled)
    findings = [
        each
        for each in _findings(model, places, verify)
        if places.is_users(places.origin(each.subject)) and switches.allow(each)
    ]
    found = [
        *switches.errors,
        *filter(switches.allow_warning, model.warnings),
        *grouped(findings, model, places),
    ]
    return sorted(
        found, key=lambda d: (d.span.source.path, d.span.start) if d.span else ("", 0)
    )


def _findings(model: Model, places: Places, verify: Verifier) -> Iterator[Finding]:
    for dialect in model.dialects:
        yield from text.missing_text(dialect)
        yield from text.invalid_examples(dialect, verify)
        for op in dialect.ops:
            yield from traits.missing_traits(op)
            yield from traits.contradictory_traits(op)
            yield from operands.unconstrained_operands(op)
        yield from patterns.useless_patterns(dialect)
        yield from naming.escaped_names(dialect)
    yield from operands.single_use_variables(model, places)
    yield from naming.collisions(model)
    yield from unused.unused_definitions(model, places)

"""Runs every lint over a model."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator

from dialectgen.diagnostics import Diagnostic
from dialectgen.model.constraints.examples import Verifier
from dialectgen.model.dialect import Model
from dialectgen.model.ownership import Places
from dialectgen.review.lints import naming, operands, patterns, text, traits, unused
from dialectgen.review.lints.findings import Finding
from dialectgen.review.lints.grouping import grouped
from dialectgen.review.lints.switches import Switches

_NUMBERING = re.compile(r"(?<=anonymous_)\d+")


def lint(
    model: Model,
    verify: Verifier,
    disabled: Collection[str] = (),
    known: Iterable[Hashable] = (),
) -> list[Diagnostic]:
    """The model's own warnings and the lints', in the order of the source.

    `known` is the `baseline` of an earlier version, whose warnings are left out.
    """
    places, switches, left = Places(model), Switches(model, disabled), Counter(known)

    def is_new(found: Finding | Diagnostic) -> bool:
        left[key := _identity(found)] -= 1
        return left[key] < 0

    findings = filter(is_new, _allowed(model, places, verify, switches))
    found = [
        *switches.errors,
        *filter(is_new, filter(switches.allow_warning, model.warnings)),
        *grouped(list(findings), model, places),
    ]
    return sorted(
        found, key=lambda d: (d.span.source.path, d.span.start) if d.span else ("", 0)
    )


def baseline(
    model: Model, verify: Verifier, disabled: Collection[str]
) -> list[Hashable]:
    switches = Switches(model, disabled)
    findings = _allowed(model, Places(model), verify, switches)
    warnings = filter(switches.allow_warning, model.warnings)
    return [*map(_identity, findings), *map(_identity, warnings)]


def _identity(found: Finding | Diagnostic) -> Hashable:
    """Holds no place, so that a warning that has only moved is not new."""
    if isinstance(found, Diagnostic):
        texts = [found.message, found.span.text if found.span else ""]
    else:
        texts = [found.message, found.reason or "", found.subject.name]
    return found.code, *(_NUMBERING.sub("", each) for each in texts)


def _allowed(
    model: Model, places: Places, verify: Verifier, switches: Switches
) -> Iterator[Finding]:
    for each in _findings(model, places, verify):
        if places.is_users(places.origin(each.subject)) and switches.allow(each):
            yield each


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

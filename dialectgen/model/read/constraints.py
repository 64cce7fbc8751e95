"""Reads the constraints on operands and in `verifier` lists."""

from collections.abc import Sequence
from typing import NamedTuple

from dialectgen.diagnostics import Span
from dialectgen.model.constraints.formulas import Formula, all_of
from dialectgen.model.dialect import Operand
from dialectgen.model.findings import Findings
from dialectgen.model.read.catalog import Catalog
from dialectgen.model.read.dags import Entry
from dialectgen.model.read.expansion import Context, Expansion
from dialectgen.model.read.predicates import NamedPredicates
from dialectgen.model.read.scope import Scope


class Reading(NamedTuple):
    formula: Formula
    outline: Formula | None
    """With the predicates that it names left as they are, if it names any."""


class ConstraintReader:
    """Reads constraints. Multiclasses repeat them a lot, so each is expanded only once."""

    def __init__(self, catalog: Catalog, findings: Findings) -> None:
        self._catalog = catalog
        self._findings = findings
        self._predicates = NamedPredicates(catalog)
        self._known: dict[object, tuple[Reading, Scope, Span]] = {}

    def on(self, operand: Operand, written: Sequence[Entry], scope: Scope) -> Reading:
        """What the constraints `written` all say of `operand`."""
        parts = [
            self._read(entry, operand, f"{operand.name}.{index}", scope)
            for index, entry in enumerate(written)
        ]
        formula = all_of(each.formula for each in parts)
        if all(each.outline is None for each in parts):
            return Reading(formula, None)
        return Reading(formula, all_of(each.outline or each.formula for each in parts))

    def verifier_entry(self, entry: Entry, index: int, scope: Scope) -> Reading:
        return self._read(entry, None, str(index), scope)

    def _read(
        self, entry: Entry, operand: Operand | None, label: str, scope: Scope
    ) -> Reading:
        key = (entry.value, entry.name, operand and operand.bare, label)
        known = self._known.get(key)
        if known is None or not scope.could_adopt(known[1]):
            child = scope.child(label)
            position = operand.variable if operand else None
            context = Context(captures=bool(operand), in_verifier=not operand)
            expansion = Expansion(self._catalog, child, self._findings)
            formula, outline = expansion.read(entry, position, context), None
            if any(map(self._predicates.get, expansion.expanded)):
                apart = scope.child(f"{label}'")
                outline = self._predicates.outline(entry, position, context, apart)
                child.sorts |= {v: s for v, s in apart.sorts.items() if v.is_temporary}
            known = self._known[key] = Reading(formula, outline), child, entry.span
        reading, child, span = known
        scope.adopt(child, None if span == entry.span else entry.span)
        return reading

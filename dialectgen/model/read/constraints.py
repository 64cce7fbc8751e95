"""Reads the constraints on operands and in `verifier` lists."""

from collections.abc import Sequence

from dialectgen.diagnostics import Span
from dialectgen.model.constraints.formulas import Formula, all_of
from dialectgen.model.dialect import Operand
from dialectgen.model.findings import Findings
from dialectgen.model.read.catalog import Catalog
from dialectgen.model.read.dags import Entry
from dialectgen.model.read.expansion import Context, Expansion
from dialectgen.model.read.scope import Scope


class ConstraintReader:
    """Reads constraints. Multiclasses repeat them a lot, so each is expanded only once."""

    def __init__(self, catalog: Catalog, findings: Findings) -> None:
        self._catalog = catalog
        self._findings = findings
        self._known: dict[object, tuple[Formula, Scope, Span]] = {}

    def on(self, operand: Operand, written: Sequence[Entry], scope: Scope) -> Formula:
        """What the constraints `written` all say of `operand`."""
        return all_of(
            self._read(entry, operand, f"{operand.name}.{index}", scope)
            for index, entry in enumerate(written)
        )

    def verifier_entry(self, entry: Entry, index: int, scope: Scope) -> Formula:
        return self._read(entry, None, str(index), scope)

    def _read(
        self, entry: Entry, operand: Operand | None, label: str, scope: Scope
    ) -> Formula:
        key = (entry.value, entry.name, operand and operand.bare, label)
        known = self._known.get(key)
        if known is None or not scope.could_adopt(known[1]):
            child = scope.child(label)
            expansion = Expansion(self._catalog, child, self._findings)
            if operand is None:
                formula = expansion.read(
                    entry, None, Context(captures=False, in_verifier=True)
                )
            else:
                formula = expansion.read(entry, operand.variable, Context())
            known = self._known[key] = formula, child, entry.span
        formula, child, span = known
        scope.adopt(child, None if span == entry.span else entry.span)
        return formula

"""Reads constraints again, with the predicates that they name left as they are."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from dialectgen.diagnostics import DiagnosticError, Span
from dialectgen.model.attributes import EnumAttribute
from dialectgen.model.constraints.formulas import Applied, Equal, Formula, Predicate
from dialectgen.model.constraints.terms import POINTER, Shape, Term, Var
from dialectgen.model.findings import AlreadyReportedError, Findings
from dialectgen.model.read.catalog import Catalog, Parameter
from dialectgen.model.read.dags import Entry, show, text_field
from dialectgen.model.read.expansion import Context, Deferred, Expansion, split_kind
from dialectgen.model.read.scope import Scope
from dialectgen.model.read.type_families import type_name
from dialectgen.tablegen import Record


class NamedPredicates:
    """Ask only about what has been expanded, which is when mistakes are reported."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._known: dict[Record, Predicate | None] = {}

    def get(self, record: Record) -> Predicate | None:
        """None for what reads better without its name, as `I32` does."""
        if record not in self._known:
            self._known[record] = None
            if record.is_a("TgPredicateMixin") or record.is_a("DialectType"):
                # It may make sense only with the arguments that it is given.
                with suppress(DiagnosticError, AlreadyReportedError):
                    predicate = self._read(record)
                    self._known[record] = None if _is_plain(predicate) else predicate
        return self._known[record]

    def outline(
        self, entry: Entry, position: Term | None, context: Context, scope: Scope
    ) -> Formula | None:
        try:
            return _Outline(self, scope).read(entry, position, context)
        except DiagnosticError:  # An argument may fit only where the body uses it.
            return None

    def _read(self, record: Record) -> Predicate:
        scope, parameters = Scope(), self.catalog.parameters(record)
        names = tuple(Var(each.name) for each in parameters)
        scope.sorts |= {Var(each.name): each.sort for each in parameters if each.sort}
        in_full = Expansion(self.catalog, scope, Findings())
        formula, outline = (
            reader.meaning(record, [*names], record.span, Context())
            for reader in (in_full, _Outline(self, scope))
        )
        is_type = record.is_a("DialectType")
        words = text_field(record, "words") if record.is_a("Described") else ""
        if is_type and not words:
            parts = ", ".join(f"${each.name}" for each in names[1:])
            words = f'a "{type_name(record)}"' + f" of {parts}" * bool(parts)
        sorts = tuple(scope.sorts.items())
        enums = tuple(self._enums(parameters))
        return Predicate(
            show(record), names, sorts, formula, outline, words, is_type, enums
        )

    def _enums(
        self, parameters: Iterable[Parameter]
    ) -> Iterator[tuple[Var, str, tuple[tuple[int, str], ...]]]:
        for parameter in parameters:
            kind, _ = split_kind(parameter.entry)
            if kind is not None and kind.is_a("Enum"):
                attribute = self.catalog.attribute(kind)
                assert isinstance(attribute, EnumAttribute)
                cases = tuple((c.value, c.python_name) for c in attribute.enum.cases)
                yield Var(parameter.name), attribute.words, cases


def _is_plain(predicate: Predicate) -> bool:
    if predicate.is_type:
        return isinstance(predicate.formula, Equal)
    constant = predicate.constant
    if predicate.words or constant is None:
        return predicate.name == "between"
    if not isinstance(constant, Shape):
        return True
    return not (constant.head.types or (constant.head == POINTER and constant.parts[0]))


class _Outline(Expansion):
    def __init__(self, predicates: NamedPredicates, scope: Scope) -> None:
        super().__init__(predicates.catalog, scope, Findings())
        self._predicates = predicates

    def _defers(self, predicate: Record, parameter: Parameter) -> bool:
        is_kept = self._predicates.get(predicate) is not None
        return not is_kept and super()._defers(predicate, parameter)

    def meaning(
        self,
        predicate: Record,
        arguments: list[Term | Deferred],
        span: Span,
        context: Context,
    ) -> Formula:
        named = self._predicates.get(predicate)
        if named is None:
            return super().meaning(predicate, arguments, span, context)
        return Applied(
            named, tuple(a for a in arguments if not isinstance(a, Deferred))
        )

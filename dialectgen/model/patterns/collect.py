"""Gives each dialect its patterns, which may name the ops of any other."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from dialectgen.diagnostics import Source, Span
from dialectgen.diagnostics.messages import error
from dialectgen.model import names
from dialectgen.model.dialect import (
    Definition,
    Dialect,
    DialectType,
    EnumType,
    Op,
    OpClass,
)
from dialectgen.model.findings import AlreadyReportedError, Findings
from dialectgen.model.patterns.build import PatternBuilder
from dialectgen.model.patterns.instructions import Instructions
from dialectgen.model.patterns.meanings import (
    check_acyclic,
    read_representation,
    represented_type,
)
from dialectgen.model.patterns.nodes import OpUse, Pattern, Representation
from dialectgen.model.read.dialects import DialectBuilder
from dialectgen.tablegen import Dag, Record, Records


class PatternCollector:
    """Reads the patterns, meanings and representations of one root file."""

    def __init__(
        self, builder: DialectBuilder, records: Records, findings: Findings
    ) -> None:
        self._builder = builder
        self._records = records
        self._findings = findings
        self._instructions = Instructions(records, builder.catalog, findings)
        self._ops: dict[Record, OpUse] = {}
        self._representations = self._read_representations()
        self._meanings: list[Pattern] = []

    def loose_patterns(self) -> list[Dialect]:
        """A module for each file without a dialect whose rules no other module takes."""
        files: dict[Source, Record] = {}
        for each, its in self._representations.items():
            if isinstance(its, Source):
                files.setdefault(its, each.definition.record)
        rules = map(
            self._records.derived_from, ("DeclarativePattern", "DeclaredMeaning")
        )
        for record in chain.from_iterable(rules):
            with self._findings.recovering(record):
                if isinstance(owner := self._owner(record), Source):
                    files.setdefault(owner, record)
        modules = []
        for source, first in files.items():
            name = names.escaped(Path(source.path).stem.strip("<>"))
            summary = "Rules from a file that defines no dialect"
            empty = Dialect(
                Definition(first, name, summary, ""), name, (), (), (), (), ()
            )
            modules.append(self.completed(empty, source))
        return modules

    def completed(self, dialect: Dialect, owner: Record | Source) -> Dialect:
        findings, representations = self._findings, list(self._representations)
        reader = PatternBuilder(
            self._builder.catalog, findings, self._find_op, representations
        )

        def read(class_name: str) -> tuple[Pattern, ...]:
            found = []
            for record in self._records.derived_from(class_name):
                with findings.recovering(record):
                    if self._owner(record) is owner:
                        found.append(reader.build(record))
            return tuple(found)

        patterns, meanings = read("DeclarativePattern"), read("DeclaredMeaning")
        self._meanings += meanings
        with findings.recovering():
            check_acyclic(self._meanings)
        _check_names(dialect, [*patterns, *meanings], findings)
        own = (each for each, its in self._representations.items() if its is owner)
        return replace(
            dialect, patterns=patterns, meanings=meanings, representations=tuple(own)
        )

    def _read_representations(self) -> dict[Representation, Record | Source]:
        """Each with its owner."""
        found, types = {}, names.Namespace("type")
        for record in self._records.derived_from("Representation"):
            if "represented" not in record.fields:  # The file's own class of that name.
                break
            with self._findings.recovering(record):
                type_ = represented_type(record)
                types.claim(type_.name, "Representation", record.span)
                read = read_representation(
                    record, self._builder.catalog, self._findings
                )
                found[read] = self._owner_beside(record, type_.record("dialect"))
        return found

    def _find_op(self, record: Record, span: Span) -> OpUse:
        if not record.is_a("Op"):
            return self._instructions.use(record, span)
        if record not in self._ops:
            owner = self._builder.build(record.record("dialect"))
            module = owner.definition.python_name
            self._ops |= {
                o.definition.record: OpUse(o, module, span) for o in owner.ops
            }
        if record not in self._ops:
            raise AlreadyReportedError
        return self._ops[record]._replace(span=span)

    def _owner(self, pattern: Record) -> Record | Source:
        """Whose module holds a pattern. Which file is the root cannot change it."""
        ops = (_first_op(pattern.dag(field)) for field in ("source", "result"))
        op = next(filter(None, ops), None)
        return self._owner_beside(pattern, op.record("dialect") if op else None)

    def _owner_beside(self, record: Record, named: Record | None) -> Record | Source:
        place, dialects = _place(record), self._records.derived_from("Dialect")
        # Without a dialect's op, the nearest including file that has a dialect will do.
        for at in (place, *(() if named else _inclusions(place))):
            if beside := [
                each for each in dialects if _place(each).source is at.source
            ]:
                return named if named and named in beside else beside[0]
        if named and _place(named).source in (at.source for at in _inclusions(place)):
            return named
        return place.source


def _first_op(dag: Dag) -> Record | None:
    """The outermost op of a dialect, among instructions."""
    pending, seen = deque([dag]), {id(dag)}
    while pending:
        dag = pending.popleft()
        if isinstance(dag.operator, Record) and dag.operator.is_a("Op"):
            return dag.operator
        inner = [a for a in dag.args if isinstance(a, Dag) and id(a) not in seen]
        seen.update(map(id, inner))
        pending += inner
    return None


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
            for _, module, span, _ in pattern.uses:
                if module and module not in imported:
                    imported.add(module)
                    if module != names.class_name(module):
                        message = (
                            f"generated code cannot import a module named '{module}'"
                        )
                        raise error(
                            message, span, hint="set its dialect's `pythonModule`"
                        )
                    namespace.claim(module, f"module {module}", span)

"""From .td files to the model of every dialect in them."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dialectgen import tablegen
from dialectgen.diagnostics import DiagnosticError, Note
from dialectgen.diagnostics.messages import error, has_errors
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.model.dialect import Dialect, Model
from dialectgen.model.findings import Findings
from dialectgen.model.names import Namespace
from dialectgen.model.read.dialects import DialectBuilder, members_of
from dialectgen.model.read.displaced import without_displaced
from dialectgen.tablegen import Record, Records

if TYPE_CHECKING:
    from dialectgen.model.patterns.collect import PatternCollector

_RULE_CLASSES = ("DeclarativePattern", "DeclaredMeaning", "Representation")
_RENAME_RULES = (
    "rules without a dialect get a module named after their file: "
    "rename it, or define a `Dialect` in it"
)
_MEMBER_CLASSES = ("DialectType", "OpClass", "Op", "MetadataStruct", "Pass")


class _Found(NamedTuple):
    """A dialect, as one root file has it."""

    dialect: Record
    records: Records
    members: frozenset[str]


def load_model(
    paths: Iterable[str | os.PathLike[str]],
    *,
    include_dirs: Sequence[str] = (),
    defines: Sequence[str] = (),
    only: Sequence[str] = (),
    read: Callable[[str], bytes] | None = None,
    stdin: bytes | None = None,
) -> Model:
    """Each path is a root of its own; `-` is `stdin`. `only` picks dialects by name."""
    findings, loaded = Findings(), []
    for path in paths:
        text = stdin if path == "-" else None
        with findings.recovering():
            records = tablegen.load(
                path if text is None else "<stdin>",
                include_dirs=include_dirs,
                defines=defines,
                text=text,
                read=read,
            )
            loaded.append(records)
    return build_model(loaded, only=only, findings=findings)


def build_model(
    loaded: Sequence[Records],
    *,
    only: Sequence[str] = (),
    findings: Findings | None = None,
) -> Model:
    """Raises DiagnosticError with every error, and every warning, if there is an error."""
    findings, loaded = findings or Findings(), list(map(without_displaced, loaded))
    complete = not has_errors(findings.diagnostics)
    found: dict[str, _Found] = {}
    for records in loaded:
        for diagnostic in records.diagnostics:
            findings.add(diagnostic)
        _check_owners(records, findings)
        for dialect in records.derived_from("Dialect"):
            with findings.recovering(dialect):
                _keep_fullest(found, dialect, records)
    for name in only:
        if name not in found and complete:
            known = f"the dialects are: {', '.join(found)}" if found else None
            hint = did_you_mean(name, found) or known
            findings.add(
                error(f"no dialect is named '{name}'", hint=hint).diagnostics[0]
            )
    builders: dict[int, DialectBuilder] = {}
    collectors: dict[int, PatternCollector | None] = {}

    def collector(records: Records) -> "PatternCollector | None":
        if id(records) not in builders:
            builder = builders[id(records)] = DialectBuilder(records, findings)
            collectors[id(records)] = _collector(builder, records, findings)
        return collectors[id(records)]

    dialects, modules = [], Namespace("module")
    for name, (record, records, _) in found.items():
        if name in only or not only:
            with findings.recovering(record):
                rules = collector(records)
                built = builders[id(records)].build(record)
                dialects.append(rules.completed(built, record) if rules else built)
    loose = {
        os.path.realpath(each.definition.span.source.path): each
        for records in loaded
        if _has_rules(records) and not only
        if (rules := collector(records))
        for each in rules.loose_patterns()
    }
    dialects += loose.values()
    for each in dialects:
        record, module, _, _ = each.definition
        with findings.recovering(record):
            # Some file systems do not tell cases apart.
            modules.claim(
                module.lower(),
                each.name,
                record.span,
                hint=_RENAME_RULES if each.is_only_rules else None,
            )
    _check_shared_namespaces(dialects, findings)
    for builder in builders.values():
        builder.check_unused_predicates()
    if has_errors(findings.diagnostics):
        raise DiagnosticError(*findings.diagnostics)
    return Model(tuple(dialects), findings.diagnostics, tuple(loaded))


def _has_rules(records: Records) -> bool:
    return any(map(records.derived_from, _RULE_CLASSES))


def _collector(
    builder: DialectBuilder, records: Records, findings: Findings
) -> "PatternCollector | None":
    """A file without patterns does not pay for importing their reader."""
    if not _has_rules(records):
        return None
    from dialectgen.model.patterns.collect import PatternCollector

    return PatternCollector(builder, records, findings)


def _check_shared_namespaces(dialects: Iterable[Dialect], findings: Findings) -> None:
    """Names hold dots, so `b.c` of dialect `a` is `c` of dialect `a.b`."""
    callees, types = Namespace("callee"), Namespace("type name")
    for dialect in dialects:
        for namespace, things in ((callees, dialect.ops), (types, dialect.types)):
            # A clash within one dialect has had its own message.
            for name, definition in {t.name: t.definition for t in things}.items():
                with findings.recovering(definition.record):
                    namespace.claim(name, definition.name, definition.span)


def _check_owners(records: Records, findings: Findings) -> None:
    """A def whose dialect is unset would otherwise vanish without a word."""
    for class_name in _MEMBER_CLASSES:
        for record in records.derived_from(class_name):
            if not isinstance(record.fields.get("dialect"), Record):
                with findings.recovering(record):
                    raise error(f"'{record.name}' belongs to no dialect", record.span)


def _keep_fullest(found: dict[str, _Found], dialect: Record, records: Records) -> None:
    """Several roots may include one dialect, and one of them may add to it."""
    name = dialect.string("name")
    members = (r.name for c in _MEMBER_CLASSES for r in members_of(dialect, records, c))
    new = _Found(dialect, records, frozenset(members))
    old = found.setdefault(name, new)
    if old is new:
        return
    note = Note("the other is here", old.dialect.span)
    if _identity(old.dialect) != _identity(dialect):
        raise error(f"two dialects are named '{name}'", dialect.span, notes=[note])
    if new.members > old.members:
        found[name] = new
    elif not new.members <= old.members:
        roots = f"{old.records.files[0]} and {records.files[0]}"
        hint = "give one root file that includes both"
        raise error(f"{roots} each add to dialect '{name}'", dialect.span, hint=hint)


def _identity(dialect: Record) -> tuple[str, str]:
    # The shipped defs can be reached both as a root and through the package.
    return dialect.name, Path(dialect.span.source.path).name

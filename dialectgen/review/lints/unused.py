"""Classes, enums and predicates that no root file uses."""

from collections.abc import Iterator

from dialectgen.model.dialect import Model
from dialectgen.model.ownership import Places
from dialectgen.review.lints.findings import Code, Finding
from dialectgen.tablegen import Dag, Record, Records, Value

# These say more about an attribute, and do not use it.
_ANNOTATIONS = ("AttrLlvmType", "EnumMembers")
_CONTENT = (
    "Dialect",
    "DialectType",
    "Op",
    "OpClass",
    "DeclarativePattern",
    "DeclaredMeaning",
)


def unused_definitions(model: Model, places: Places) -> Iterator[Finding]:
    """A file without ops is a library: it is judged only beside a root that includes it."""
    idle: dict[object, Finding] = {}
    used: set[object] = set()
    judged = set()
    for records in model.records:
        content = [r for name in _CONTENT for r in records.derived_from(name)]
        judged |= {places.file(places.origin(each)) for each in content}
        for finding, is_used in _candidates(records):
            span = places.origin(finding.subject)
            key = places.key(span), finding.subject.name
            if is_used:
                used.add(key)
            else:
                idle.setdefault(key, finding)
            if content and span.source.included_at and places.is_root(span):
                judged.add(places.file(span))
    for place, finding in idle.items():
        if place not in used and places.file(places.origin(finding.subject)) in judged:
            yield finding


def _candidates(records: Records) -> Iterator[tuple[Finding, bool]]:
    """Everything that could be unused, and whether it is used."""
    for each in records.classes.values():
        yield (
            Finding(Code.UNUSED_CLASS, each, "class {} is never used"),
            each.is_mentioned,
        )
    for each in records.multiclasses.values():
        message = "multiclass {} is never used"
        yield Finding(Code.UNUSED_CLASS, each, message), each.is_mentioned
    held = _held(records)
    for record in records.defs.values():
        is_named = record in held or record.name in records.mentioned_defs
        if record.is_anonymous or record.is_a("DialectType"):
            continue
        if record.is_a("OpClass"):
            message = "nothing derives from op class {}"
            yield Finding(Code.UNUSED_CLASS, record, message), record in held
        elif record.is_a("Enum") or (record.is_a("Attr") and _is_enum(record, records)):
            message = "enum {} is never used, so no module has it"
            yield Finding(Code.UNUSED_ENUM, record, message), record in held
        elif record.is_a("EnumCase"):
            yield Finding(Code.UNUSED_ENUM, record, "case {} is in no enum"), is_named
        elif record.is_a("Predicate"):
            message = "predicate {} is never used"
            yield Finding(Code.UNUSED_PREDICATE, record, message), is_named


def _is_enum(attr: Record, records: Records) -> bool:
    members = (each.record("attr") for each in records.derived_from("EnumMembers"))
    multiclass = records.multiclasses.get("AttrEnum")
    from_prelude = multiclass and multiclass.span.source is attr.span.source
    return bool(from_prelude and attr.instantiated_at) or attr in members


def _held(records: Records) -> set[Record]:
    """The defs in some def's fields."""
    pending: list[Value] = [
        value
        for record in records.defs.values()
        for field, value in record.fields.items()
        if field != "attr" or not any(map(record.is_a, _ANNOTATIONS))
    ]
    held, seen = set(), set()
    while pending:
        value = pending.pop()
        if isinstance(value, Record):
            held.add(value)
        elif isinstance(value, Dag | tuple) and id(value) not in seen:
            seen.add(id(value))
            pending += (
                (value.operator, *value.args) if isinstance(value, Dag) else value
            )
    return held

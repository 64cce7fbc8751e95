"""Leaves out each newer shipped op or pass that a user's file has a def of its own for."""

from dialectgen.tablegen import Record, Records
from dialectgen.tablegen.later_names import LATER_NAMES, SET_ASIDE, is_shipped

_NAME_FIELDS = {"Op": "mnemonic", "Pass": "name"}


def without_displaced(records: Records) -> Records:
    """A stored file may have added to a shipped dialect what we have added since."""
    gone: set[str] = set()
    for kind, field in _NAME_FIELDS.items():
        later, taken = [], set()
        for record in records.derived_from(kind):
            if _is_later(record):
                later.append(record)
            else:
                taken.add(_key(record, field))
        gone.update(
            record.name
            for record in later
            if record.name.endswith(SET_ASIDE) or _key(record, field) in taken
        )
    if not gone:
        return records
    return Records(
        {name: record for name, record in records.defs.items() if name not in gone},
        records.classes,
        records.files,
        records.diagnostics,
        mentioned_defs=records.mentioned_defs,
        multiclasses=records.multiclasses,
    )


def _is_later(record: Record) -> bool:
    name = record.name.removesuffix(SET_ASIDE)
    return name in LATER_NAMES and is_shipped(record.span.source)


def _key(record: Record, field: str) -> tuple[int, str]:
    """Names that differ only in dots and underscores give one Python name."""
    name = str(record.fields.get(field)).replace(".", "_").replace("-", "_")
    return id(record.fields.get("dialect")), name

"""Changes to enums."""

from collections.abc import Iterator

from dialectgen.emit.markdown.escaping import code
from dialectgen.model.dialect import Dialect, EnumCase, EnumType
from dialectgen.review.diff.changes import Change, Kind, field_place
from dialectgen.review.diff.matching import (
    Matches,
    compare_all,
    match,
    python_name,
    renamed,
)

_REMOVED = Change(
    Kind.PYTHON, "removed", "A module has only the enums that its dialect uses."
)


def match_enums(old: Dialect, new: Dialect) -> Matches[EnumType]:
    return match(
        old.enums,
        new.enums,
        python_name,
        lambda enum: frozenset(case.python_name for case in enum.cases),
    )


def match_cases(old: EnumType, new: EnumType) -> Matches[EnumCase]:
    return match(old.cases, new.cases, lambda c: c.python_name, lambda c: c.value)


def enum_changes(matches: Matches[EnumType], module: str) -> Iterator[Change]:
    return compare_all(
        "enum", matches, lambda e: f"{module}.{python_name(e)}", _REMOVED, _compare
    )


def _compare(old: EnumType, new: EnumType) -> Iterator[Change]:
    yield from renamed("class", python_name(old), python_name(new))
    if old.is_flags and not new.is_flags:
        consequence = "Stored unions of cases no longer verify."
        yield Change(Kind.IR, "no longer a `FlagEnum`", consequence)
    if old.is_flags != new.is_flags:
        base = "`IntFlag`" if new.is_flags else "`IntEnum`"
        consequence = "Its members combine and iterate in another way."
        yield Change(Kind.PYTHON, f"now an {base}", consequence)
    cases = match_cases(old, new)
    for a, b in cases.pairs:
        yield from (each._replace(span=b.span) for each in _case_changes(a, b))
    for case in cases.removed:
        yield _removal(case, new)._replace(span=field_place(new.definition, "cases"))
    for case in cases.added:
        message = f"case {code(case.python_name)} added"
        yield Change(Kind.COMPATIBLE, message, "", case.span)


def _case_changes(old: EnumCase, new: EnumCase) -> Iterator[Change]:
    name = code(new.python_name)
    yield from renamed("case", old.python_name, new.python_name, is_guess=True)
    if old.value != new.value:
        message = f"case {name} renumbered from {old.value} to {new.value}"
        consequence = "The stored number means another case, or none."
        yield Change(Kind.IR, message, consequence)
    if old.summary != new.summary:
        yield Change(Kind.COMPATIBLE, f"summary of {name} edited")


def _removal(case: EnumCase, enum: EnumType) -> Change:
    message = f"case {code(case.python_name)} removed"
    if enum.is_flags and not case.value & ~enum.all_bits:
        return Change(Kind.PYTHON, message, "Code that names it fails.")
    return Change(Kind.IR, message, "Stored IR, and Python code, can no longer use it.")

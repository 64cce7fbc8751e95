"""Changes to declared passes."""

from collections.abc import Iterator

from dialectgen.emit.markdown.escaping import code
from dialectgen.emit.python.passes import option_type
from dialectgen.model.dialect import Dialect, Pass, PassOption
from dialectgen.review.diff.changes import Change, Kind
from dialectgen.review.diff.matching import compare_all, match, python_name, renamed
from dialectgen.review.diff.signatures import Context

_REMOVED = Change(Kind.PYTHON, "removed", "Its base class is gone.")
_MUST_CHANGE = "Pipelines and code that name it must change."


def pass_changes(old: Dialect, new: Dialect, context: Context) -> Iterator[Change]:
    matches = match(old.passes, new.passes, python_name, lambda each: each.name)
    return compare_all(
        "pass",
        matches,
        lambda p: p.name,
        _REMOVED,
        lambda a, b: _compare(a, b, context),
    )


def _compare(old: Pass, new: Pass, context: Context) -> Iterator[Change]:
    yield from renamed("class", python_name(old), python_name(new))
    if old.name != new.name:
        message = f"name is {code(new.name)}, was {code(old.name)}"
        yield Change(Kind.PYTHON, message, _MUST_CHANGE)
    if old.is_pipeline != new.is_pipeline:
        message = "now a pipeline" if new.is_pipeline else "no longer a pipeline"
        yield Change(Kind.PYTHON, message, "Subclasses must define another method.")
    pairs, removed, added = match(old.options, new.options, lambda each: each.name)
    for option in removed:
        yield Change(Kind.PYTHON, f"option {code(option.name)} removed", _MUST_CHANGE)
    for before, after in pairs:
        changes = _option_changes(before, after, context)
        yield from (change._replace(span=after.span) for change in changes)
    for option in added:
        message = f"option {code(option.name)} added"
        yield Change(Kind.COMPATIBLE, message, "", option.span)


def _option_changes(
    old: PassOption, new: PassOption, context: Context
) -> Iterator[Change]:
    name = f"option {code(new.name)}"
    before, after = option_type(old), option_type(new)
    if context.enums.get(before, before) != after:
        message = f"{name} has the type {code(after)}, was {code(before)}"
        yield Change(Kind.PYTHON, message, _MUST_CHANGE)
    elif old.default_text != new.default_text:
        message = (
            f"{name} defaults to {code(new.default_text)}, was {code(old.default_text)}"
        )
        yield Change(Kind.PYTHON, message, "What leaves it out behaves differently.")
    if old.summary != new.summary:
        yield Change(Kind.COMPATIBLE, f"summary of {name} edited")

"""Changes under an `#ifdef` that is off, which comparing the models cannot see."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from dialectgen.diagnostics import Diagnostic, Severity
from dialectgen.emit.markdown.escaping import code
from dialectgen.tablegen.files import SHIPPED_DEFS
from dialectgen.tablegen.skipped_text import Skipped


def unseen_changes(
    old: Sequence[Skipped], new: Sequence[Skipped]
) -> Iterator[Diagnostic]:
    """A note for each macro, in Markdown."""
    before, after = ({(s.macro, s.words) for s in side} for side in (old, new))
    changed = [each for each in new if (each.macro, each.words) not in before]
    gone = [each for each in old if (each.macro, each.words) not in after]
    noted = set()
    for each in (*changed, *gone):
        if each.words and each.macro not in noted and not _is_prelude(each):
            noted.add(each.macro)
            option = (
                f"{'without' if each.is_defined else 'with'} {code(f'-D {each.macro}')}"
            )
            yield Diagnostic(
                f"Text that is read only {option} changed, and was not compared.",
                each.span if each in changed else None,
                Severity.NOTE,
            )


def _is_prelude(skipped: Skipped) -> bool:
    """It has not changed, though only one side may include it."""
    return (
        SHIPPED_DEFS.resolve() in Path(skipped.span.source.path).resolve().parents[1:]
    )

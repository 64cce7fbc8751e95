"""Whose file a definition is in, and when two root files have read the same text."""

from functools import cache
from pathlib import Path

from dialectgen.diagnostics import Source, Span
from dialectgen.model.dialect import Dialect, Model, definitions_of
from dialectgen.tablegen import Record, RecordClass
from dialectgen.tablegen.files import SHIPPED_DEFS


class Places:
    def __init__(self, model: Model) -> None:
        self._resolved = cache(lambda path: Path(path).resolve())
        self._shipped = SHIPPED_DEFS.resolve()
        self._roots = {self._resolved(each.files[0]) for each in model.records}
        self._folders = {Path.cwd().resolve(), *(root.parent for root in self._roots)}
        self._preludes = {
            self.file(each.classes["Dialect"].span)
            for each in model.records
            if "Dialect" in each.classes
        }

    def file(self, span: Span) -> Path:
        return self._resolved(span.source.path)

    def key(self, span: Span) -> tuple[Path, int]:
        """Equal for one place, however its file was reached."""
        return self.file(span), span.start

    def origin(self, subject: Record | RecordClass) -> Span:
        """Where a def was asked for: its outermost `defm`, or else its own name."""
        defms = subject.instantiated_at if isinstance(subject, Record) else ()
        return (subject.span, *defms)[-1]

    def is_root(self, span: Span) -> bool:
        return self.file(span) in self._roots

    def is_shipped(self, span: Span) -> bool:
        """Whether the file comes with dialectgen, unless those files are the roots."""
        return self.file(span).is_relative_to(self._shipped) and not any(
            root.is_relative_to(self._shipped) for root in self._roots
        )

    def is_users(self, span: Span) -> bool:
        """Whether the file is below a root's folder or the current one, and no prelude."""
        file = self.file(span)
        if file in self._preludes or file.parent == self._shipped / "dialectgen":
            return False
        is_near = any(map(file.is_relative_to, self._folders))
        return is_near and not self.is_shipped(span)


def home_of(dialect: Dialect) -> Source:
    """The innermost file that holds or includes the dialect with its types, ops and passes."""
    members = definitions_of(dialect.types, dialect.ops, dialect.passes)
    records = (each.record for each in members)
    sources = {(each.span, *each.instantiated_at)[-1].source for each in records}
    chains = [_includers(each) for each in sources]
    own = _includers(dialect.definition.span.source)
    return next(
        (each for each in own if all(each in chain for chain in chains)), own[0]
    )


def _includers(source: Source) -> list[Source]:
    """From the file itself to the root."""
    above = source.included_at
    return [source, *(_includers(above.source) if above else ())]

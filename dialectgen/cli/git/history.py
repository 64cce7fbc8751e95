"""The dialects that some root files defined at a revision, wherever they were then."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dialectgen.cli.config import nearest_config, project_config
from dialectgen.cli.git.repository import find_repository
from dialectgen.cli.git.revision import Revision
from dialectgen.cli.options import files_or_configured, load_files
from dialectgen.diagnostics import Diagnostic, DiagnosticError, Note, Severity
from dialectgen.diagnostics.messages import error
from dialectgen.model.dialect import Dialect, Model
from dialectgen.model.load import load_model


class Versions(NamedTuple):
    old: Model
    new: Model
    old_options: tuple[Sequence[str], Sequence[str]]
    """The include folders and the macros."""
    new_options: tuple[Sequence[str], Sequence[str]]
    read_old: Callable[[str], bytes] | None = None
    remarks: Sequence[Diagnostic] = ()


class _Earlier(NamedTuple):
    """A file that has changed or gone, loaded as a root of the revision."""

    file: str
    model: Model


class History:
    """`files` may be empty, for the configured ones. The revision has its own settings."""

    def __init__(
        self,
        name: str,
        files: Sequence[str],
        include_dirs: Sequence[str],
        defines: Sequence[str],
    ) -> None:
        self._named, self._roots = files, files_or_configured(files)
        self._revision = Revision(name, find_repository(Path(self._roots[0]).parent))
        self._options = include_dirs, defines
        now, then = project_config(), nearest_config(self._revision.read)
        then = then if then.source else now
        self._old_roots = files or then.files or self._roots
        self._include_dirs = _swapped(include_dirs, now.include_dirs, then.include_dirs)
        self._defines = _swapped(defines, now.defines, then.defines)

    def versions(self) -> Versions:
        earlier = list(filter(self._revision.has, self._old_roots))
        present = [f for f in self._roots if os.path.lexists(f) or f not in earlier]
        new = load_files(present, *self._options)
        name = self._revision.name
        for file in self._roots:
            if not self._revision.could_have(file):
                reason = f"git ignores it, or it is outside {self._revision.top}"
                raise error(f"cannot compare {file} with {name}: {reason}")
        old = self._load(earlier)
        fresh = [file for file in present if not self._revision.has(file)]
        remarks = [_note(f"{name} has no {file}") for file in fresh]
        include_dirs = list(self._include_dirs)
        for file, model, dialect in self._moved(old, new, fresh):
            include_dirs += (d for root in fresh for d in self._dirs_before(root, file))
            remarks.append(_note(f"{name} has dialect '{dialect.name}' in {file}"))
            old = Model((*old.dialects, dialect), (), (*old.records, *model.records))
        for file in self._gone_neighbours(old):
            old = self._with_gone_root(old, new, file) or old
        remarks += map(self._not_compared, self._gone_neighbours(old))
        then = (include_dirs, self._defines)
        return Versions(old, new, then, self._options, self._revision.read, remarks)

    def _load(self, files: Sequence[str], more_dirs: Sequence[str] = ()) -> Model:
        try:
            return load_model(
                files,
                include_dirs=[*self._include_dirs, *more_dirs],
                defines=self._defines,
                read=self._revision.read,
            )
        except DiagnosticError as failure:
            note = Note(f"this is the text that {self._revision.name} has")
            noted = (d._replace(notes=(*d.notes, note)) for d in failure.diagnostics)
            raise DiagnosticError(*noted) from None

    def _moved(
        self, old: Model, new: Model, fresh: Sequence[str]
    ) -> Iterator[tuple[str, Model, Dialect]]:
        """Goes by what files define, since git sees no move in one that changed much."""
        known = {key for dialect in old.dialects for key in _keys(dialect)}
        wanted = [each for each in new.dialects if known.isdisjoint(_keys(each))]
        if not wanted:
            return
        loaded, failures = self._candidates(wanted, fresh)
        found = [(*each, d) for each in loaded for d in each.model.dialects]
        found = [each for each in found if known.isdisjoint(_keys(each[2]))]
        # An include may hold a part of the dialect that its root completes.
        found.sort(key=lambda each: len(each[2].definitions))
        fullest = {each[2].name: each for each in found}.values()
        sought = {key for dialect in wanted for key in _keys(dialect)}
        same = [each for each in fullest if sought & _keys(each[2])]
        read = {os.path.normpath(f) for each in loaded for f in each.model.files}
        read.update(map(os.path.normpath, old.files))
        if unread := [failure for file, failure in failures if file not in read]:
            raise unread[0]
        yield from same
        if fresh and len(same) < len(wanted):  # Its name may have changed as well.
            yield from (e for e in fullest if e not in same and not Path(e[0]).exists())

    def _candidates(
        self, wanted: Sequence[Dialect], fresh: Sequence[str]
    ) -> tuple[list[_Earlier], list[tuple[str, DiagnosticError]]]:
        """Also gives the failures of those that may matter. A fragment fails by itself."""
        loaded, failures = [], []
        words = [f'"{each.name}"'.encode() for each in wanted]
        words += [each.definition.name.encode() for each in wanted]
        names = {Path(file).name for file in fresh}
        for file in filter(self._revision.has, self._revision.changed_files(".td")):
            text = self._revision.read(file)
            mentions = any(word in text for word in words)
            if mentions or not Path(file).exists():
                more = [d for root in fresh for d in self._dirs_before(root, file)]
                try:
                    loaded.append(_Earlier(file, self._load([file], more)))
                except DiagnosticError as failure:
                    is_named = any(word in text for word in words[: len(wanted)])
                    if is_named or Path(file).name in names:
                        failures.append((file, failure))
        if fresh:
            loaded += self._under_other_suffixes(words)
        return loaded, failures

    def _under_other_suffixes(self, words: Sequence[bytes]) -> Iterator[_Earlier]:
        """A root need not end in `.td`. A file that does not load was something else."""
        for file in self._revision.changed_files(""):
            if not file.endswith(".td") and not os.path.lexists(file):
                with suppress(DiagnosticError, OSError):
                    text = self._revision.read(file)
                    if any(word in text for word in words):
                        yield _Earlier(file, self._load([file]))

    def _dirs_before(self, new: str, old: str) -> list[str]:
        """Where the include folders were, if they moved along with a root."""
        after, before = Path(new).absolute().parent, Path(old).absolute().parent
        while after.name and after.name == before.name:
            after, before = after.parent, before.parent
        folders = (Path(each).absolute() for each in self._include_dirs)
        return [
            os.path.relpath(before / each.relative_to(after))
            for each in folders
            if each.is_relative_to(after)
        ]

    def _gone_neighbours(self, old: Model) -> Iterator[str]:
        """A shell's `*.td` does not list a file that was deleted."""
        folders = {Path(os.path.relpath(root)).parent for root in self._roots}
        read = set(map(os.path.relpath, old.files))
        for file in self._revision.changed_files(".td"):
            if Path(file).parent in folders and not (
                file in read or Path(file).exists()
            ):
                yield file

    def _with_gone_root(self, old: Model, new: Model, file: str) -> Model | None:
        """If the files that were named reach all that is left in its folder, as `*.td` does."""
        read = {Path(os.path.relpath(each)) for each in new.files}
        left = set(Path(file).parent.glob("[!.]*.td"))
        if self._named and left <= read:
            with suppress(DiagnosticError):  # A fragment fails by itself.
                model = self._load([file])
                known = {key for dialect in old.dialects for key in _keys(dialect)}
                gone = (d for d in model.dialects if known.isdisjoint(_keys(d)))
                return Model((*old.dialects, *gone), (), (*old.records, *model.records))
        return None

    def _not_compared(self, file: str) -> Diagnostic:
        return Diagnostic(
            f"{file} is gone since {self._revision.name}, and was not compared",
            severity=Severity.WARNING,
            hint="name it too, or list the root files in [tool.dialectgen]",
        )


def _keys(dialect: Dialect) -> set[str]:
    return {f"name {dialect.name}", f"def {dialect.definition.name}"}


def _swapped(
    given: Sequence[str], now: Sequence[str], then: Sequence[str]
) -> list[str]:
    """`given` is the command line's options, and then today's settings."""
    return [*given[: len(given) - len(now)], *then]


def _note(message: str) -> Diagnostic:
    return Diagnostic(message, severity=Severity.NOTE)

"""The files as the editor has them, and the project that each belongs to."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dialectgen.diagnostics import DiagnosticError, Source
from dialectgen.lsp.evaluation import Evaluation, Project
from dialectgen.lsp.names import Names
from dialectgen.lsp.outline import Outline, Scope
from dialectgen.tablegen.files import make_source, read_regular_file
from dialectgen.tablegen.roots import (
    IncludeGraph,
    included_names,
    neighbours,
    tablegen_files,
)

_KEPT_EVALUATIONS = 32


class Settings(NamedTuple):
    """From the command line and the pyproject.toml nearest to a file."""

    files: Sequence[str] = ()
    include_dirs: Sequence[str] = ()
    defines: Sequence[str] = ()
    disable: Sequence[str] = ()


class Workspace:
    """Files are known by their real paths."""

    def __init__(self, settings_for: Callable[[Path], Settings]) -> None:
        self.folders: list[Path] = []
        self.buffers: dict[Path, bytes] = {}
        self.settings_for = settings_for
        self._outlines: dict[Path, tuple[bytes, Outline]] = {}
        self._evaluations: dict[Project, Evaluation] = {}
        self._projects: dict[Path, Project] = {}
        self._graphs: dict[tuple[tuple[str, ...], bool], IncludeGraph] = {}

    def edit(self, path: Path, text: str) -> None:
        old, new = self.buffers.get(path), text.encode(errors="replace")
        self.buffers[path] = new
        if old is None or included_names(old) != included_names(new):
            self.forget_projects()

    def close(self, path: Path) -> None:
        self.buffers.pop(path, None)
        self.forget_projects()

    def with_edits(self, edited: Mapping[Path, bytes]) -> "Workspace":
        """A copy, for edits that change no `include`."""
        other = Workspace(self.settings_for)
        other.folders, other.buffers = self.folders, {**self.buffers, **edited}
        other._outlines, other._projects = dict(self._outlines), dict(self._projects)
        other._graphs = dict(self._graphs)
        return other

    def forget_projects(self) -> None:
        self._projects.clear()
        self._graphs.clear()

    def read(self, path: str) -> bytes:
        buffer = self.buffers.get(Path(path).resolve())
        return read_regular_file(path) if buffer is None else buffer

    def outline(self, path: Path) -> Outline:
        """That of an empty file, if it cannot be read."""
        with suppress(OSError, DiagnosticError):
            data = self.read(str(path))
            if path not in self._outlines or self._outlines[path][0] != data:
                self._outlines[path] = data, Outline(make_source(str(path), data, None))
            return self._outlines[path][1]
        return Outline(Source(str(path), ""))

    def files(self, near: Path | None = None) -> list[Path]:
        """Those in the workspace's folders or, for a file outside them, its neighbours."""
        if near is None or any(map(near.is_relative_to, self.folders)):
            found = [file for folder in self.folders for file in tablegen_files(folder)]
        else:
            found = neighbours(near)
        return list(dict.fromkeys([*map(Path.resolve, found), *self.buffers]))

    def files_with(self, text: str, near: Path) -> Iterator[Path]:
        """Where a name of `near` might be used."""
        for path in dict.fromkeys([*self.closure(near), *self.files(near)]):
            with suppress(OSError):
                data = self.read(str(path))
                if text.encode() in data or b"\0" in data[:4]:  # Or it is UTF-16.
                    yield path

    def graph(self, path: Path) -> IncludeGraph:
        settings = self._settings(path)
        folders, guesses = tuple(settings.include_dirs), not settings.files
        if (folders, guesses) not in self._graphs:
            graph = IncludeGraph(folders, self.read, guesses_folders=guesses)
            self._graphs[folders, guesses] = graph
        return self._graphs[folders, guesses]

    def _settings(self, path: Path) -> Settings:
        try:
            return self.settings_for(path.parent)
        except DiagnosticError:  # The diagnostics report it.
            return Settings()

    def project(self, path: Path) -> Project:
        if path not in self._projects:
            self._projects[path] = self._find_project(path)
        return self._projects[path]

    def _find_project(self, path: Path) -> Project:
        settings, graph = self._settings(path), self.graph(path)
        configured = [Path(each).resolve() for each in settings.files]
        above = [path] if path in configured else graph.roots_of(path, configured)
        if above:
            root, roots, is_whole = above[0], configured, True
        else:
            above = graph.roots_of(path, self.files(path))
            root = above[0] if above else path
            roots, is_whole = [root], len(above) <= 1
        return Project(
            root,
            tuple(roots),
            tuple(graph.include_dirs(roots)),
            tuple(settings.defines),
            tuple(settings.disable),
            is_whole,
        )

    def closure(self, path: Path) -> list[Path]:
        """The root of `path`, and all that it includes."""
        return list(self.graph(path).closure(self.project(path).root))

    def evaluation(self, project: Project) -> Evaluation:
        known = self._evaluations.pop(project, None)
        if known is None or not known.is_current(self.read):
            known = Evaluation(project, self.read)
        self._evaluations[project] = known
        if len(self._evaluations) > _KEPT_EVALUATIONS:
            del self._evaluations[next(iter(self._evaluations))]
        return known

    def names(self, path: Path) -> Names:
        def computed(name: str) -> Scope | None:
            record = self.evaluation(self.project(path)).records.defs.get(name)
            if record is None:
                return None
            outline = self.outline(Path(record.span.source.path).resolve())
            return outline.scope_at(record.span.start).record

        return Names([self.outline(each) for each in self.closure(path)], computed)

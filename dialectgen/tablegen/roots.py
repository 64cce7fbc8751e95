"""Which files include which, so that a fragment can find the root that it belongs to."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

from dialectgen.diagnostics import DiagnosticError
from dialectgen.diagnostics.decoding import plain_text
from dialectgen.tablegen.files import include_candidates, read_regular_file
from dialectgen.tablegen.loader import load

_MOST_FOLDERS = 20_000
_FOREIGN_FOLDERS = ("node_modules", "site-packages")
# Comments, strings and code are matched only to be stepped over.
_INCLUDE = re.compile(
    r"""include\s*"([^"\n]*)" | //[^\n]* | "(?:[^"\\\n]|\\.)*"?
    | /\*.*?(?:\*/|\Z) | \[\{.*?(?:\}\]|\Z)""",
    re.VERBOSE | re.DOTALL,
)


@lru_cache(maxsize=4096)
def included_names(data: bytes) -> list[str]:
    return list(filter(None, _INCLUDE.findall(plain_text(data))))


def tablegen_files(folder: Path) -> Iterator[Path]:
    """The .td files under `folder`, apart from hidden folders and installed packages."""
    for parent, folders, files in islice(os.walk(folder), _MOST_FOLDERS):
        folders[:] = sorted(
            each for each in folders if each[0] != "." and each not in _FOREIGN_FOLDERS
        )
        yield from (
            Path(parent, each) for each in sorted(files) if each.endswith(".td")
        )


def neighbours(file: Path) -> list[Path]:
    """Where a root for `file` may be, when nobody has named a workspace."""
    above = file.absolute().parents
    marks = (".git", "pyproject.toml")
    project = next((f for f in above if any((f / m).exists() for m in marks)), above[0])
    nearby = (each for folder in above[1:3] for each in sorted(folder.glob("*.td")))
    return [*tablegen_files(project), *(nearby if project == above[0] else ())]


class IncludeGraph:
    """Files are known by their real paths. Both sides of an `#ifdef` count.

    With `guesses_folders`, an include that is not found is looked for from each folder
    above its file, which is how LLVM's and MLIR's files name each other.
    """

    def __init__(
        self,
        include_dirs: Sequence[str],
        read: Callable[[str], bytes] = read_regular_file,
        *,
        guesses_folders: bool = False,
    ) -> None:
        self._include_dirs = [Path(folder) for folder in include_dirs]
        self._read, self._guesses_folders = read, guesses_folders
        self._edges: dict[Path, dict[str, Path]] = {}
        self._guessed: dict[Path, list[Path]] = {}

    def includes(self, file: Path) -> dict[str, Path]:
        """The files that `file` includes, by the names that it gives them."""
        if file not in self._edges:
            names = included_names(self._content(file) or b"")
            found = {name: self._find(name, file) for name in names}
            self._edges[file] = {name: path for name, path in found.items() if path}
        return self._edges[file]

    def closure(self, root: Path) -> dict[Path, int]:
        """`root` and all that it includes, each with its distance."""
        distances, pending = {root: 0}, [root]
        for file in pending:
            for included in self.includes(file).values():
                if included not in distances:
                    distances[included] = distances[file] + 1
                    pending.append(included)
        return distances

    def include_dirs(self, roots: Iterable[Path]) -> list[str]:
        """The given folders, then those that were guessed for these roots."""
        files = (file for root in roots for file in self.closure(root))
        guessed = (folder for file in files for folder in self._guessed.get(file, ()))
        return list(map(str, dict.fromkeys((*self._include_dirs, *guessed))))

    def roots_of(self, file: Path, candidates: Iterable[Path]) -> list[Path]:
        """The outermost candidates that include `file`, the nearest and smallest first."""
        closures = {each: self.closure(each) for each in map(Path.resolve, candidates)}
        above = {
            r: files for r, files in closures.items() if file in files and r != file
        }
        inner = {each for files in above.values() for each, far in files.items() if far}
        roots = above.keys() - inner
        return sorted(roots, key=lambda r: (above[r][file], len(above[r]), r))

    def _content(self, file: Path) -> bytes | None:
        try:
            return self._read(str(file))
        except (OSError, ValueError):
            return None

    def _find(self, name: str, file: Path) -> Path | None:
        for path in include_candidates(name, file, self._include_dirs):
            if self._content(path) is not None:
                return path.resolve()
        for above in file.parents if self._guesses_folders else ():
            for folder in (above, above / "include"):
                if self._content(folder / name) is not None:
                    self._guessed.setdefault(file, []).append(folder)
                    return (folder / name).resolve()
        return None


def with_roots(
    files: Iterable[str], roots_of: Callable[[Path], Sequence[Path]]
) -> tuple[str, ...]:
    """`files`, with each that has roots replaced by them."""
    found: dict[str, None] = {}
    for file in files:
        roots = (
            roots_of(Path(file).resolve())
            if file != "-" and Path(file).is_file()
            else []
        )
        found |= dict.fromkeys([*map(os.path.relpath, roots)] or [file])
    return tuple(found)


def nearby_root(
    file: Path, include_dirs: Sequence[str], defines: Sequence[str]
) -> list[Path]:
    """The nearest root, if there is one and `file` alone fails or defines no dialect."""
    with suppress(DiagnosticError):
        if load(file, include_dirs=include_dirs, defines=defines).derived_from(
            "Dialect"
        ):
            return []
    return IncludeGraph(include_dirs).roots_of(file, neighbours(file))[:1]

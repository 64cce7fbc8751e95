"""Reads files as a git revision has them, without touching the working tree."""

from __future__ import annotations

import errno
import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

from dialectgen.cli.git.repository import Repository, find_repository
from dialectgen.diagnostics.messages import error
from dialectgen.tablegen.files import SHIPPED_DEFS, read_regular_file

_FOLDER, _LINK, _SUBMODULE = "040000", "120000", "160000"
_MOST_LINKS = 40


class _Entry(NamedTuple):
    mode: str
    object: str


class _Place(NamedTuple):
    """Where a path leads, after the revision's links."""

    revision: Revision
    path: Path
    blob: str | None = None


class Revision:
    """A commit. Only its trees say that a file is missing, so a lost object is an error."""

    def __init__(self, name: str, repository: Repository) -> None:
        self.name = name
        self.top = repository.top
        self._git = repository
        self._commit = repository.commit(name)
        self._entries = cache(self._list)
        self._content = cache(self._check_out)
        self._submodule = cache(self._open_submodule)

    def has(self, path: str) -> bool:
        return self._follow(self._absolute(path)).blob is not None

    def could_have(self, path: str) -> bool:
        """False for what git does not keep: an ignored file, or one that lies outside."""
        revision, target, blob = self._follow(self._absolute(path))
        return blob is not None or revision._keeps(target)

    def read(self, path: str) -> bytes:
        """What git does not keep, such as an installed library, is read as it is now."""
        revision, target, blob = self._follow(self._absolute(path))
        if blob:
            return revision._content(blob, target)
        if revision._keeps(target):
            raise FileNotFoundError(errno.ENOENT, "the revision does not have it")
        return read_regular_file(str(target))

    def changed_files(self, suffix: str) -> list[str]:
        """The revision's files that may differ now, or are gone, from the current folder."""
        options = ("--name-only", "-z", "--diff-filter=a", self._commit)
        listing = self._git.run("diff-index", *options, "--", f"*{suffix}")
        names = os.fsdecode(listing).split("\0")[:-1]
        return [os.path.relpath(self.top / name) for name in names]

    def _absolute(self, path: str | Path) -> Path:
        """Links inside are the revision's business, but one may lead into the repository."""
        parts = (Path.cwd() / path).parts
        for count in range(1, len(parts) + 1):
            start = Path(os.path.realpath(Path(*parts[:count])))
            if start.is_relative_to(self.top):
                return start.joinpath(*parts[count:])
        return Path(*parts)

    def _follow(self, path: Path, links: int = 0) -> _Place:
        if links > _MOST_LINKS:
            raise error(f"{path} is a loop of links in {self.name}")
        if not path.is_relative_to(self.top):
            return _Place(self, path)
        here, entry = self.top, _Entry(_FOLDER, self._commit)
        parts = list(path.relative_to(self.top).parts)
        while parts and entry.mode == _FOLDER:
            name = parts.pop(0)
            if name == "..":
                return self._follow(self._absolute(here.parent.joinpath(*parts)), links)
            here /= name
            entry = self._entries(entry.object).get(name, _Entry("", ""))
        if entry.mode == _LINK:
            target = os.fsdecode(self._git.run("cat-file", "blob", entry.object))
            onward = self._absolute(here.parent.joinpath(target, *parts))
            return self._follow(onward, links + 1)
        if entry.mode == _SUBMODULE and (inner := self._submodule(here, entry.object)):
            place = inner._follow(here.joinpath(*parts), links)
            if place.path.is_relative_to(here):
                return place
            return self._follow(self._absolute(place.path), links + 1)
        if ".." in parts and (plain := Path(os.path.realpath(path))) != path:
            return self._follow(plain, links + 1)
        is_file = entry.mode.startswith("100") and not parts
        return _Place(self, here.joinpath(*parts), entry.object if is_file else None)

    def _list(self, tree: str) -> dict[str, _Entry]:
        lines = os.fsdecode(self._git.run("ls-tree", "-z", tree)).split("\0")[:-1]
        fields = (line.partition("\t") for line in lines)
        return {name: _Entry(*about.split()[::2]) for about, _, name in fields}

    def _check_out(self, blob: str, path: Path) -> bytes:
        inside = path.relative_to(self.top).as_posix()
        return self._git.run("cat-file", "--filters", f"--path={inside}", blob)

    def _open_submodule(self, folder: Path, commit: str) -> Revision | None:
        """None if it is not checked out and has not moved, so neither version reads it."""
        if (folder / ".git").exists():
            return Revision(commit, find_repository(folder))
        inside = folder.relative_to(self.top).as_posix()
        if commit.encode() in self._git.run("ls-files", "-s", f":(literal){inside}"):
            return None
        hint = "check it out, or leave it out of the include folders"
        raise error(f"cannot read the submodule {inside} of {self.name}", hint=hint)

    def _keeps(self, path: Path) -> bool:
        if not path.is_relative_to(self.top) or self._is_installed(path):
            return False
        # Git answers for no path that goes on past a link.
        inside = (p for p in reversed(path.parents) if self.top in p.parents)
        path = next(filter(Path.is_symlink, inside), path)
        if path.is_symlink() and self.top not in Path(os.path.realpath(path)).parents:
            return False
        name = f"./{path.relative_to(self.top).as_posix()}"
        return self._git.ask("check-ignore", "--no-index", "--", name) is None

    def _is_installed(self, path: Path) -> bool:
        """Whether it is a shipped file, and this is not the repository that ships it."""
        shipped = SHIPPED_DEFS.resolve()
        if not Path(os.path.realpath(path)).is_relative_to(shipped):
            return False
        return not self.has(str(shipped / "dialectgen/Dialect.td"))

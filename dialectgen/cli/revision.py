"""Reads files as a git revision has them, without touching the working tree."""

import errno
import os
import subprocess
from pathlib import Path

from dialectgen.diagnostics.messages import error
from dialectgen.tablegen.files import SHIPPED_DEFS, read_regular_file


class Revision:
    """A commit of the repository that holds `folder`."""

    def __init__(self, name: str, folder: Path) -> None:
        self._top = folder = next(p for p in (folder, *folder.parents) if p.is_dir())
        top = self._git("rev-parse", "--show-toplevel")
        if top is None:
            hint = "compare two files instead: dialectgen diff OLD.td NEW.td"
            raise error(f"{folder.resolve()} is in no git repository", hint=hint)
        self._top = Path(os.fsdecode(top.removesuffix(b"\n")))
        commit = self._git("rev-parse", "--verify", "--end-of-options", name)
        commit = commit and self._git(
            "rev-parse", "--verify", f"{commit.decode().strip()}^{{commit}}"
        )
        if commit is None:
            hint = "a shallow clone may need `git fetch` first"
            raise error(f"{self._top} has no revision '{name}'", hint=hint)
        self._commit = commit.decode().strip()

    def has(self, path: str) -> bool:
        return self._committed(path) is not None

    def read(self, path: str) -> bytes:
        """What git does not keep, such as an installed library, is read as it is now."""
        if (content := self._committed(path)) is not None:
            return content
        inside = self._inside(path)
        if inside is None or self._is_installed(path) or self._is_ignored(inside):
            return read_regular_file(path)
        raise FileNotFoundError(errno.ENOENT, "the revision does not have it")

    def _inside(self, path: str | Path) -> Path | None:
        """Links are left for git to follow, unless one leads into the repository."""
        spellings = (Path(os.path.normpath(Path.cwd() / path)), Path(path).resolve())
        found = (p for p in spellings if p.is_relative_to(self._top))
        return next((each.relative_to(self._top) for each in found), None)

    def _committed(self, path: str) -> bytes | None:
        if (inside := self._inside(path)) is None:
            return None
        request = os.fsencode(f"{self._commit}:{inside.as_posix()}\n")
        reply = self._git("cat-file", "--batch", "--follow-symlinks", stdin=request)
        header, _, content = (reply or b"").partition(b"\n")
        match header.split():
            case [_, b"blob", size]:
                return content[: int(size)]
            case [b"symlink", size]:  # It leads out of the repository.
                target = os.fsdecode(content[: int(size)])
                return read_regular_file(str(self._top / target))
        submodule = self._submodule(inside)
        return submodule._committed(path) if submodule else None

    def _is_ignored(self, inside: Path) -> bool:
        return self._git("check-ignore", "--", str(inside)) is not None

    def _is_installed(self, path: str) -> bool:
        """Whether it is a shipped file, and this is not the repository that ships it."""
        shipped = SHIPPED_DEFS.resolve()
        if not Path(path).resolve().is_relative_to(shipped):
            return False
        return not self._git("ls-tree", self._commit, "--", str(shipped))

    def _submodule(self, inside: Path) -> "Revision | None":
        for folder in reversed(inside.parents[:-1]):
            if (self._top / folder / ".git").exists():
                entry = self._git("ls-tree", self._commit, "--", folder.as_posix())
                if entry and entry.split()[1] == b"commit":
                    return Revision(entry.split()[2].decode(), self._top / folder)
        return None

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes | None:
        """Its output, or None if it fails."""
        try:
            run = subprocess.run(
                ["git", "-C", self._top, *arguments],
                input=stdin,
                capture_output=True,
                check=False,
            )
        except FileNotFoundError:
            raise error("--against needs git on PATH") from None
        return None if run.returncode else run.stdout

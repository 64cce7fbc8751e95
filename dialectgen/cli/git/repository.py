"""Finding a repository, and running git in it."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from dialectgen.diagnostics import DiagnosticError, Note
from dialectgen.diagnostics.messages import error

# A hook inherits these. They describe the hook's repository, from the hook's folder.
_LOCATIONS = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
)
_IGNORED = (
    "GIT_PREFIX",
    "GIT_IMPLICIT_WORK_TREE",
    *(f"GIT_{kind}_PATHSPECS" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")),
)
_Run = subprocess.CompletedProcess[bytes]


class Repository(NamedTuple):
    top: Path
    variables: Mapping[str, str]
    """What git needs to be told, if it cannot find the repository from `top`."""

    def run(self, *arguments: str) -> bytes:
        output = self.ask(*arguments)
        if output is None:
            raise error(f"`git {' '.join(arguments)}` failed in {self.top}")
        return output

    def ask(self, *arguments: str) -> bytes | None:
        """For a command whose status 1 means no, which gives None."""
        run = _git(self.top, self.variables, *arguments)
        # After a filter fails, git complains, gives the unfiltered text and exits with 0.
        if run.returncode not in (0, 1) or b"\nerror: " in b"\n" + run.stderr:
            raise _failure(f"`git {' '.join(arguments)}` failed in {self.top}", run)
        return None if run.returncode else run.stdout

    def commit(self, name: str) -> str:
        found = os.fsencode(name)
        for suffix in ("", "^{commit}"):
            wanted = os.fsdecode(found).strip() + suffix
            options = ("rev-parse", "--verify", "--quiet", "--end-of-options", wanted)
            run = _git(self.top, self.variables, *options)
            if run.returncode:
                hint = "a shallow clone may need `git fetch` first"
                raise _failure(f"{self.top} has no revision '{name}'", run, hint)
            found = run.stdout
        return found.decode().strip()


def find_repository(folder: Path) -> Repository:
    """The one that holds `folder`, which need not exist any more."""
    folder = next(each for each in (folder, *folder.parents) if each.is_dir())
    run = _git(folder, {}, "rev-parse", "--show-toplevel")
    found = None if run.returncode else Repository(_path(run), {})
    named = _named_repository() if found is None else None
    if named and folder.resolve().is_relative_to(named.top):
        found = named
    if found:
        return found
    if b"not a git repository (or any" in run.stderr:
        hint = "compare two files instead: dialectgen diff OLD.td NEW.td"
        raise error(f"{folder.resolve()} is in no git repository", hint=hint)
    raise _failure(f"git cannot open the repository of {folder.resolve()}", run)


def _named_repository() -> Repository | None:
    """One whose work tree has no `.git`, so that only the variables lead to it."""
    given = {
        n: str(Path(os.environ[n]).absolute()) for n in _LOCATIONS if n in os.environ
    }
    run = _git(Path(), given, "rev-parse", "--show-toplevel")
    if run.returncode or not given:
        return None
    return Repository(_path(run), {**given, "GIT_WORK_TREE": str(_path(run))})


def _git(folder: Path, variables: Mapping[str, str], *arguments: str) -> _Run:
    kept = {k: v for k, v in os.environ.items() if k not in (*_LOCATIONS, *_IGNORED)}
    try:
        return subprocess.run(
            ["git", "-C", folder, *arguments],
            env={**kept, **variables, "LANGUAGE": "en", "GIT_OPTIONAL_LOCKS": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except FileNotFoundError:
        raise error("reading a revision needs git on PATH") from None


def _path(run: _Run) -> Path:
    return Path(os.fsdecode(run.stdout.removesuffix(b"\n")))


def _failure(message: str, run: _Run, hint: str | None = None) -> DiagnosticError:
    lines = filter(None, map(str.strip, os.fsdecode(run.stderr).split("\n")))
    return error(message, hint=hint, notes=[Note(f"git: {line}") for line in lines])

"""Writes a set of generated files: all of them or none, and never over a user's own."""

import difflib
import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from dialectgen.cli.output import replace_files
from dialectgen.diagnostics import Diagnostic, DiagnosticError, Source
from dialectgen.diagnostics.messages import error
from dialectgen.emit.python.modules import MARKER


def deliver(
    files: Mapping[str, str],
    output: str,
    *,
    check: bool = False,
    also: Mapping[Path, str] | None = None,
) -> None:
    """Puts `files` in the folder `output`, or prints them for `-`.

    `check` only compares. `also` are files without a marker that the user named.
    """
    if output == "-":
        sys.stdout.buffer.write("".join(files.values()).encode())
        return
    folder = Path(output)
    if folder.exists() and not folder.is_dir():
        raise error(
            f"{folder} is not a folder", hint="-o names the folder to write into"
        )
    wanted = {folder / name: text for name, text in files.items()}
    stale = {path: text for path, text in wanted.items() if _text(path) != text}
    if check:
        _fail_if_stale(stale)
        return
    if foreign := [_refusal(path) for path in stale if not _is_ours(path)]:
        raise DiagnosticError(*foreign)
    _replace_all(
        stale | {p: text for p, text in (also or {}).items() if _text(p) != text}
    )


def _text(path: Path) -> str | None:
    """What the file holds, whichever line ends a checkout has given it."""
    return path.read_text("utf-8-sig", errors="replace") if path.is_file() else None


def _is_ours(path: Path) -> bool:
    first_line = (_text(path) or "").partition("\n")[0]
    return not os.path.lexists(path) or MARKER in first_line


def _refusal(path: Path) -> Diagnostic:
    return Diagnostic(
        "dialectgen did not generate this file, and will not overwrite it",
        Source(str(path), _text(path) or "").line_span(1),
        hint="move it away, or choose another folder",
    )


def _fail_if_stale(stale: Mapping[Path, str]) -> None:
    for path, text in stale.items():
        old, new = (_text(path) or "").splitlines(), text.splitlines()
        lines = difflib.unified_diff(old, new, str(path), str(path), lineterm="")
        sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
    sys.stdout.flush()
    if stale:
        hint = "run the same command without --check"
        states = {path: "stale" if path.exists() else "missing" for path in stale}
        raise DiagnosticError(
            *(Diagnostic(f"{p} is {s}", hint=hint) for p, s in states.items())
        )


def _replace_all(files: Mapping[Path, str]) -> None:
    for path in files:
        if path.exists() and not path.is_file():
            raise error(f"{path} is not a regular file")
        path.resolve().parent.mkdir(parents=True, exist_ok=True)
    replace_files({p: t.encode(errors="surrogateescape") for p, t in files.items()})


def depfile_text(targets: Iterable[Path], sources: Iterable[str]) -> str:
    """A rule in the syntax that Make and Ninja share."""

    def escaped(path: Path | str) -> str:
        return str(path).replace("$", "$$").replace("#", r"\#").replace(" ", r"\ ")

    needs = "".join(f" \\\n  {escaped(source)}" for source in sources)
    return f"{' '.join(map(escaped, targets))}:{needs}\n"

"""Writes a set of generated files: all of them or none, and never over a user's own."""

import os
from collections.abc import Mapping
from pathlib import Path

from dialectgen.cli.output import real_path, replace_files, write_output
from dialectgen.diagnostics import Diagnostic, DiagnosticError, Source
from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.render import inert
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
        if check:
            raise error("--check needs -o to be a folder")
        write_output(output, "".join(files.values()))
        return
    folder = Path(output)
    if real_path(folder).exists() and not folder.is_dir():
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
    from dialectgen.cli.line_diffs import unified_diff  # Only `--check` needs it.

    for path, text in stale.items():
        lines = unified_diff(
            (_text(path) or "").splitlines(), text.splitlines(), str(path)
        )
        write_output("-", inert("".join(f"{line}\n" for line in lines)))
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
        real_path(path).parent.mkdir(parents=True, exist_ok=True)
    replace_files({p: t.encode(errors="surrogateescape") for p, t in files.items()})

"""Finding, reading and decoding source files."""

import errno
import os
import re
import stat
from collections.abc import Callable, Iterable
from pathlib import Path

from dialectgen.diagnostics import Source, Span
from dialectgen.diagnostics.decoding import plain_text
from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.tablegen import limits

SHIPPED_DEFS = Path(__file__).parents[1] / "defs"

_STRAY_BYTE = re.compile("[\udc80-\udcff]")


def _as_windows_1252(stray: re.Match[str]) -> str:
    """What a byte that is not UTF-8 most likely means. Latin-1's letters are the same."""
    byte = ord(stray[0]) - 0xDC00
    return bytes([byte]).decode("cp1252", "ignore") or chr(byte)


def check_size(path: str, data: str | bytes, included_at: Span | None = None) -> None:
    if len(data) > limits.FILE_SIZE.most:
        (found,) = limits.FILE_SIZE.exceeded(included_at).diagnostics
        raise limits.LimitError(found._replace(message=f"{path}: {found.message}"))


def make_source(path: str, data: str | bytes, included_at: Span | None) -> Source:
    check_size(path, data, included_at)
    text = plain_text(data)
    if not text.isascii():
        text = _STRAY_BYTE.sub(_as_windows_1252, text)
    return Source(path, text, included_at)


def _read_any_file(path: str) -> bytes:
    with Path(path).open("rb") as file:
        return file.read(limits.FILE_SIZE.most + 1)


def read_regular_file(path: str) -> bytes:
    """Opening a pipe or reading a device could wait for ever."""
    mode = Path(path).stat().st_mode
    if not stat.S_ISREG(mode):
        kind = "a directory" if stat.S_ISDIR(mode) else "not a regular file"
        raise OSError(errno.EINVAL, f"it is {kind}")
    return _read_any_file(path)


def include_candidates(name: str, file: Path, folders: Iterable[Path]) -> list[Path]:
    """Where `file` looks for `include "name"`, in order."""
    searched = [*folders, file.parent, SHIPPED_DEFS, Path()]
    return list(dict.fromkeys(folder / name for folder in searched))


def similar_file(missing: list[Path]) -> str | None:
    """A hint that names a file beside one of `missing`, which all have one name."""
    try:
        names = [other.name for path in missing for other in path.parent.glob("*.td")]
    except (OSError, ValueError):
        return None
    return did_you_mean(missing[0].name, names)


def _reason(failure: OSError | ValueError) -> str:
    return getattr(failure, "strerror", None) or str(failure)


class Files:
    """The files of one load."""

    def __init__(
        self,
        include_dirs: Iterable[str | os.PathLike[str]],
        read: Callable[[str], bytes] | None,
    ) -> None:
        self._include_dirs = [Path(folder) for folder in include_dirs]
        self._read = read
        self._includes = 0
        self.paths: dict[str, None] = {}
        self.characters = 0

    def root(self, path: str, text: str | bytes | None) -> Source:
        if text is None:
            try:
                text = (self._read or _read_any_file)(path)
            except (OSError, ValueError) as failure:
                message = f"cannot read '{path}': {_reason(failure)}"
                raise error(message, hint=self._similar([Path(path)])) from None
        return self._opened(path, text, None)

    def include(self, name: str, at: Span) -> Source:
        self._includes += 1
        if self._includes > limits.INCLUDE_COUNT.most:
            raise limits.INCLUDE_COUNT.exceeded(at)
        candidates = include_candidates(name, Path(at.source.path), self._include_dirs)
        obstacle = None
        for path in map(str, candidates):
            try:
                data = (self._read or read_regular_file)(path)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except (OSError, ValueError) as failure:
                # A caller's `read` may raise any OSError for a missing file.
                if not self._read:
                    obstacle = (
                        obstacle or f"cannot include '{path}': {_reason(failure)}"
                    )
                continue
            return self._opened(path, data, at)
        if obstacle:
            raise error(obstacle, at)
        hint = self._similar(candidates) or "name the folder that holds it with -I"
        raise error(f"cannot find the include file '{name}'", at, hint=hint)

    def _opened(self, path: str, data: str | bytes, at: Span | None) -> Source:
        source = make_source(path, data, at)
        self.paths[path] = None
        self.characters += len(source.text)
        if self.characters > limits.INPUT_SIZE.most:
            raise limits.INPUT_SIZE.exceeded(at)
        return source

    def _similar(self, missing: list[Path]) -> str | None:
        return None if self._read else similar_file(missing)

"""Standard streams that never lose data in silence, however they were set up."""

import errno
import io
import os
import select
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer, WriteableBuffer

_NAMES = ("standard input", "standard output", "standard error")


class _Descriptor(io.RawIOBase):
    """Waits where Python's own would stop short, and names itself in an error."""

    def __init__(self, number: int) -> None:
        self._number = number
        self.name = _NAMES[number]
        self.has_failed = False

    def fileno(self) -> int:
        return self._number

    def isatty(self) -> bool:
        return os.isatty(self._number)

    def readable(self) -> bool:
        return self._number == 0

    def writable(self) -> bool:
        return self._number != 0

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        while True:
            try:
                data = os.read(self._number, len(view))
            except BlockingIOError:
                select.select([self], [], [])
            except OSError as failure:
                raise OSError(failure.errno, failure.strerror, self.name) from None
            else:
                view[: len(data)] = data
                return len(data)

    def write(self, data: "ReadableBuffer") -> int:
        """A failure is raised once. That of standard error has nowhere to be told."""
        while not self.has_failed:
            try:
                return os.write(self._number, data)
            except BlockingIOError:
                select.select([], [self], [])
            except OSError as failure:
                self.has_failed = True
                if self._number == 1:
                    raise OSError(failure.errno, failure.strerror, self.name) from None
        return len(memoryview(data))


def _reopened(raw: _Descriptor, old: TextIO | None) -> TextIO:
    number = raw.fileno()
    if old is None:
        # It was closed. No file may take its number, and only messages may be dropped.
        mode = os.O_RDONLY if number == 1 else os.O_WRONLY
        os.dup2(os.open(os.devnull, mode), number)
        os.set_inheritable(number, True)
    if number == 0:
        return io.TextIOWrapper(io.BufferedReader(raw), old.encoding if old else None)
    is_eager = getattr(old, "write_through", False) or number == 2 or raw.isatty()
    return io.TextIOWrapper(
        io.BufferedWriter(raw),
        old.encoding if old else None,
        "backslashreplace",
        line_buffering=is_eager,
    )


@contextmanager
def checked_streams() -> Iterator[None]:
    """Replaces the process's own streams, and makes lost output fail the command."""
    raws = [_Descriptor(number) for number in range(len(_NAMES))]
    for raw, name in zip(raws, ("stdin", "stdout", "stderr"), strict=True):
        if (old := getattr(sys, name)) is getattr(sys, f"__{name}__"):
            setattr(sys, name, _reopened(raw, old))
    try:
        yield
    except SystemExit as ending:
        if ending.code or not _loses_output(raws):
            raise
        sys.exit(1)
    finally:
        _flush()


def _loses_output(raws: list[_Descriptor]) -> bool:
    _flush()
    return any(raw.has_failed for raw in raws)


def _flush() -> None:
    sys.stderr.flush()
    try:
        sys.stdout.flush()
    except OSError as failure:
        if failure.errno != errno.EPIPE:  # A reader such as `head` has had enough.
            raise

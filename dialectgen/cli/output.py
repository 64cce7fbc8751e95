"""Writing a result whole or not at all."""

import os
import shutil
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_STANDARD_OUTPUT = ("-", "/dev/stdout", "/dev/fd/1")


def write_output(
    destination: str | os.PathLike[str], content: str | bytes, executable: bool = False
) -> None:
    """Writes to a file, or to standard output for `-`. A failure leaves the old file."""
    data = (
        content.encode(errors="surrogateescape")
        if isinstance(content, str)
        else content
    )
    if os.fspath(destination) in _STANDARD_OUTPUT:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
        return
    path = Path(destination)
    if path.exists() and not path.is_file():
        with _naming(path):
            path.write_bytes(data)  # A device or a pipe must not be replaced.
    else:
        replace_files({path: data}, executable=executable)


def real_path(path: str | Path) -> Path:
    """Like `resolve`, but a loop of links is an OSError in every version of Python."""
    with suppress(FileNotFoundError):
        Path(path).stat()
    return Path(os.path.realpath(path))


def replace_files(files: Mapping[Path, bytes], *, executable: bool = False) -> None:
    """Every file is written beside its place before any is moved into it."""
    with _signals_deferred(), ExitStack() as cleanup:
        moves = []
        for path, data in files.items():
            with _naming(path):
                target = real_path(path)
                draft = _beside(target, cleanup)
                draft.touch(0o777 if executable else 0o666, exist_ok=False)
                draft.write_bytes(data)
                if target.exists() and not executable:
                    shutil.copymode(target, draft)
                moves.append((draft, target))
        with ExitStack() as undo:
            for path, (draft, target) in zip(files, moves, strict=True):
                with _naming(path):
                    old = _spare(target, cleanup) if len(moves) > 1 else None
                    draft.replace(target)
                undo.callback(_restore, target, old)
            undo.pop_all()


def _beside(target: Path, cleanup: ExitStack) -> Path:
    path = target.with_name(f".dialectgen-{os.urandom(8).hex()}")
    cleanup.callback(_discard, path)
    return path


def _discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _spare(target: Path, cleanup: ExitStack) -> Path | None:
    return (
        Path(shutil.copy2(target, _beside(target, cleanup)))
        if target.exists()
        else None
    )


def _restore(target: Path, old: Path | None) -> None:
    if old:
        old.replace(target)
    else:
        target.unlink()


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as failure:
        raise OSError(failure.errno, failure.strerror, str(path)) from None


@contextmanager
def _signals_deferred() -> Iterator[None]:
    """A signal that would end the process takes effect afterwards."""
    received: list[int] = []
    try:
        with ExitStack() as handlers:
            for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"):
                # Windows lacks some, and only the main thread can set a handler.
                with suppress(AttributeError, ValueError):
                    number = getattr(signal, name)
                    old = signal.signal(number, lambda n, _: received.append(n))
                    handlers.callback(signal.signal, number, old)
            yield
    finally:
        for number in received:
            signal.raise_signal(number)

"""Writing a result whole or not at all."""

import os
import secrets
import shutil
import sys
from pathlib import Path


def write_output(
    destination: str | os.PathLike[str], content: str | bytes, executable: bool = False
) -> None:
    """Writes to a file, or to standard output for `-`. A failure leaves the old file."""
    data = (
        content.encode(errors="surrogateescape")
        if isinstance(content, str)
        else content
    )
    if os.fspath(destination) == "-":
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
        return
    path = Path(destination)
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # A device or a pipe must not be replaced.
        else:
            _replace(path.resolve(), data, executable)
    except OSError as failure:
        raise OSError(failure.errno, failure.strerror, str(path)) from None


def _replace(path: Path, data: bytes, executable: bool) -> None:
    draft = path.with_name(f".dialectgen-{secrets.token_hex(8)}")
    try:
        draft.touch(0o777 if executable else 0o666, exist_ok=False)
        draft.write_bytes(data)
        if path.exists() and not executable:
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

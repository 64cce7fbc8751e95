"""Writing a result whole or not at all."""

import os
import shutil
import sys
from collections.abc import Mapping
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
    if path.exists() and not path.is_file():
        path.write_bytes(data)  # A device or a pipe must not be replaced.
    else:
        replace_files({path: data}, executable=executable)


def replace_files(files: Mapping[Path, bytes], *, executable: bool = False) -> None:
    """Every file is written beside its place before any is moved into it."""
    drafts: dict[Path, Path] = {}
    try:
        for path, data in files.items():
            target = path.resolve()
            draft = target.with_name(f".dialectgen-{os.urandom(8).hex()}")
            draft.touch(0o777 if executable else 0o666, exist_ok=False)
            drafts[draft] = target
            draft.write_bytes(data)
            if target.exists() and not executable:
                shutil.copymode(target, draft)
        for draft, target in drafts.items():
            draft.replace(target)
    except OSError as failure:
        raise OSError(failure.errno, failure.strerror, str(path)) from None
    finally:
        for draft in drafts:
            draft.unlink(missing_ok=True)

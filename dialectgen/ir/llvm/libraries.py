"""The libraries that loaded code may call, in the child or in the user's process."""

import ctypes
from contextlib import suppress


def process_libraries() -> ctypes.CDLL:
    """All that this process has loaded, with the routines that compilers call."""
    # Linux keeps those such as __powidf2 outside the C library.
    with suppress(OSError):
        ctypes.CDLL("libgcc_s.so.1", ctypes.RTLD_GLOBAL)
    return ctypes.CDLL(None)


def missing_here(names: list[str]) -> list[str]:
    """The names that no library of this process defines."""
    libraries = process_libraries()
    return [name for name in names if not _defines(libraries, name)]


def _defines(libraries: ctypes.CDLL, name: str) -> bool:
    try:
        libraries[name]
    except AttributeError:
        return False
    return True

"""Keeping Python's garbage collector from walking a large module again and again."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_NEVER = 2**31 - 1


@contextmanager
def without_full_collections() -> Iterator[None]:
    """Short-lived garbage is still collected, so a long rewrite does not pile it up."""
    young, middle, old = gc.get_threshold()
    gc.set_threshold(young, middle, _NEVER)
    try:
        yield
    finally:
        if old != _NEVER:  # Otherwise an outer call, or another thread's, restores it.
            gc.set_threshold(young, middle, old)

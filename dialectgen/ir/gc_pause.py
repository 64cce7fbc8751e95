"""Keeps Python's cycle collector from slowing work on a whole module."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_NEVER = 2**31 - 1
_YOUNG = 100_000  # Most of what a pass makes lives on, and each collection visits it.


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many objects and no garbage. Collections would scan them often."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def without_full_collections() -> Iterator[None]:
    """Short-lived garbage is still collected, so a long rewrite does not pile it up."""
    young, middle, old = gc.get_threshold()
    gc.set_threshold(young and max(young, _YOUNG), middle, _NEVER)
    try:
        yield
    finally:
        if old != _NEVER:  # Otherwise an outer call, or another thread's, restores it.
            gc.set_threshold(young, middle, old)

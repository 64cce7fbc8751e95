"""Lets `isinstance` and `match` see a finer class in one of llvmlite's values."""

from collections.abc import Callable
from functools import cache

from llvmlite import ir


@cache
def _combined(own: type, finer: type) -> type:
    if issubclass(finer, own):
        return finer
    # The value's own class comes first, since it may print more than llvmlite's.
    return Recogniser(finer.__name__, (own, finer), {"__module__": finer.__module__})


class Recogniser(type):
    """A class that gives itself to each value that its `_recognises` accepts.

    A class without fields has nothing to give, and leaves the value as it is.
    """

    _recognises: Callable[[ir.Value], bool]
    _class_for: Callable[[ir.Value], type]

    def __instancecheck__(cls, value: object) -> bool:
        if issubclass(type(value), cls):
            return True
        if not isinstance(value, ir.Value) or not cls._recognises(value):
            return False
        if getattr(cls, "__match_args__", ()):
            own: type = type(value)
            value.__class__ = _combined(own, cls._class_for(value))
        return True

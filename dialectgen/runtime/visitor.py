"""The base class of every dialect's visitor."""

from collections.abc import Callable
from enum import Enum
from typing import TypeVar

from dialectgen.runtime.op import Op

_Method = TypeVar("_Method")


class Walk(Enum):
    """What a handler may return. None means CONTINUE."""

    CONTINUE = "run the instruction's other handlers"
    STOP = "skip the instruction's other handlers"
    INTERRUPT = "end the whole walk"


def hook(op_class: type[Op]) -> Callable[[_Method], _Method]:
    """Marks a generated method whose overrides handle `op_class`."""

    def mark(method: _Method) -> _Method:
        vars(method)["_hook_for"] = op_class
        return method

    return mark


class Visitor:
    """Calls a method for each op that it meets."""

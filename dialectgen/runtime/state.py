"""State that belongs to a module and lives as long as it does."""

from collections.abc import Callable
from typing import TypeVar

from llvmlite import ir

_State = TypeVar("_State")


def module_state(module: ir.Module, make: Callable[[ir.Module], _State]) -> _State:
    """The module's one `make(module)`, made on first request. `make` is usually a class."""
    # Kept on the module: a weak dictionary would never free state that refers back to it.
    states: dict[object, _State] = vars(module).setdefault("_dialectgen_state", {})
    if make not in states:
        states[make] = make(module)
    return states[make]

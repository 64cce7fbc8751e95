"""State that belongs to a module and lives as long as it does."""

from collections.abc import Callable
from typing import TypeVar

from llvmlite import ir

from dialectgen.runtime.errors import describe_argument

_State = TypeVar("_State")

_STATES = "_dialectgen_state"


class ModuleCache(dict[tuple[object, ...], _State]):
    """State that only saves time, and that a copy of the module starts without."""

    def __init__(self, module: ir.Module | None = None) -> None:
        super().__init__()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(self), ()


def module_state(module: ir.Module, make: Callable[[ir.Module], _State]) -> _State:
    """The module's one `make(module)`, made on first request. `make` is usually a class."""
    # Kept on the module: a weak dictionary would never free state that refers back to it.
    states: dict[object, _State] | None = getattr(module, _STATES, None)
    if states is None:
        if not isinstance(module, ir.Module):
            raise TypeError(f"expected a module, got {describe_argument(module)}")
        states = vars(module)[_STATES] = {}
    if make not in states:
        states[make] = make(module)
    return states[make]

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


def replace_contents(module: ir.Module, new: ir.Module) -> None:
    """Makes `module` hold all that `new` does. It keeps its state, but for its caches."""
    states: dict[object, object] = getattr(module, _STATES, {})
    kept = {
        k: state for k, state in states.items() if not isinstance(state, ModuleCache)
    }
    # One dictionary for both, so that whatever still refers to `new` sees the same.
    module.__class__, module.__dict__ = new.__class__, new.__dict__
    vars(module).setdefault(_STATES, {}).update(kept)
    for value in module.global_values:
        value.parent = module

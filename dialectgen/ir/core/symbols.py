"""A module's table of globals."""

from llvmlite import ir


def remove_global(value: ir.GlobalValue) -> None:
    """Takes an unused function or variable out of its module, and frees its name."""
    module = value.parent
    del module.globals[value.name]
    module.scope._useset.discard(value.name)

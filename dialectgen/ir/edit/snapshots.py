"""Putting functions and globals back as they were, after an edit that failed half way."""

from __future__ import annotations

from collections.abc import Iterable

from llvmlite import ir

from dialectgen.ir.core.copying import values_in
from dialectgen.ir.core.symbols import remove_global
from dialectgen.ir.edit.blocks import retrack
from dialectgen.ir.edit.cloning import copied
from dialectgen.ir.edit.slots import forget_text


class Snapshot:
    """Saved values keep their identity. Globals that are added meanwhile go again."""

    def __init__(self, module: ir.Module) -> None:
        self._module = module
        self._globals = set(module.global_values)
        self._saved: dict[ir.Value, tuple[type[ir.Value], dict[str, object]]] = {}

    def save(self, value: ir.GlobalValue) -> None:
        if value in self._saved:
            return
        if isinstance(value, ir.Function):
            self._save([value.return_value, *values_in(value)])
        self._save([value])

    def _save(self, values: Iterable[ir.Value]) -> None:
        for value in values:
            members = {key: copied(item) for key, item in vars(value).items()}
            self._saved[value] = type(value), members

    def restore(self) -> None:
        for value, (kind, members) in self._saved.items():
            value.__class__ = kind
            vars(value).clear()
            vars(value).update(members)
            forget_text(value)
        for value in self._saved:
            if isinstance(value, ir.Function):
                retrack(value)
        for value in set(self._module.global_values) - self._globals:
            remove_global(value)

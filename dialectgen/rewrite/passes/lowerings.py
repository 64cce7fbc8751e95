"""The passes that lower each dialect, so that compiling needs none named."""

from collections.abc import Iterable
from typing import NamedTuple

from llvmlite import ir

from dialectgen.diagnostics import Diagnostic
from dialectgen.ir.analysis.target_types import target_types_in
from dialectgen.rewrite.edit.declarations import remove_unused_declarations
from dialectgen.rewrite.passes.base import Pass
from dialectgen.rewrite.passes.manager import PassManager
from dialectgen.runtime.ops.op import Dialect, op_class_of, spec_of

Passes = str | Iterable[Pass | str]


class _Key(NamedTuple):
    dialect: str
    target: str | None
    fallback: bool


_lowerings: dict[_Key, list[Pass | str]] = {}


def as_list(passes: Passes) -> list[Pass | str]:
    listed: list[Pass | str] = (
        [passes] if isinstance(passes, str | Pass) else list(passes)
    )
    for each in listed:
        if not isinstance(each, Pass | str):
            problem = "expected a Pass object or a pipeline's text"
            raise TypeError(f"{problem}, got {each!r}")
    return listed


def register_lowering(
    dialect: Dialect | str,
    passes: Passes,
    *,
    target: str | None = None,
    fallback: bool = False,
) -> None:
    """Has `passes` run whenever a module with the dialect's ops or types is compiled.

    A lowering for one `target` is preferred to one for all. A `fallback` runs only on what
    every other lowering has left. Registering again replaces the earlier passes.
    """
    if not isinstance(dialect, Dialect | str):
        raise TypeError(f"expected a module's DIALECT or its name, got {dialect!r}")
    key = _Key(dialect if isinstance(dialect, str) else dialect.name, target, fallback)
    listed = as_list(passes)
    _lowerings.pop(key, None)
    _lowerings[key] = listed


def lower_dialects(module: ir.Module, target: str | None = None) -> list[Diagnostic]:
    """Runs the lowerings that the module's ops and types call for, and returns their warnings.

    One may make another dialect's ops, so this goes on until none has anything new to do.
    """
    warnings: list[Diagnostic] = []
    tried: set[tuple[_Key, frozenset[str]]] = set()
    while step := next((s for s in _steps(module, target) if s not in tried), None):
        tried.add(step)
        warnings += PassManager(_lowerings[step[0]]).run(module)
        remove_unused_declarations(module)
    return warnings


def _steps(module: ir.Module, target: str | None) -> list[tuple[_Key, frozenset[str]]]:
    """The lowerings that apply, each with the callees and types that it would meet.

    The latest comes first, since a dialect is imported after those that it lowers to.
    """
    found = _by_dialect(module) if _lowerings else {}
    keys = [
        key
        for key in reversed(_lowerings)
        if key.dialect in found
        if key.target == target
        or (key.target is None and key._replace(target=target) not in _lowerings)
    ]
    keys.sort(key=lambda key: key.fallback)
    return [(key, frozenset(found[key.dialect])) for key in keys]


def _by_dialect(module: ir.Module) -> dict[str, set[str]]:
    """Each dialect's callees and types. A module may only pass a type around."""
    found: dict[str, set[str]] = {}
    for function in module.functions:
        if op_class := op_class_of(function):
            found.setdefault(spec_of(op_class).dialect.name, set()).add(function.name)
    types = {type_ for f in module.functions for type_, _ in target_types_in(f)}
    for name in {key.dialect for key in _lowerings}:
        if own := {str(t) for t in types if t.target_name.startswith(f"{name}.")}:
            found.setdefault(name, set()).update(own)
    return found

"""Rewrite patterns: which instructions each is for, and which a dialect counts canonical."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterable
from functools import partial
from types import UnionType
from typing import Never, TypeVar, Union, cast, get_args, get_origin
from weakref import WeakKeyDictionary

from llvmlite import ir

from dialectgen.rewrite.edit.rewriter import Rewriter
from dialectgen.runtime.ops.op import Dialect, active_dialects
from dialectgen.runtime.ops.registry import PLAIN_CALLS, adopt

Pattern = Callable[[Never, Rewriter], ir.Value | None]
"""A function of an instruction, whose annotation selects it, and a rewriter."""

Applicable = Callable[[ir.Instruction, Rewriter], ir.Value | None]
"""A pattern, for an instruction that it is known to select."""

_Pattern = TypeVar("_Pattern", bound=Pattern)
_Roots = tuple[type[ir.Instruction], ...]


def pattern_name(pattern: Pattern) -> str:
    if isinstance(pattern, partial):
        return pattern_name(pattern.func)
    return getattr(pattern, "__name__", type(pattern).__name__)


def roots_of(pattern: Pattern) -> _Roots:
    """The classes in the annotation of the pattern's first parameter."""
    if not callable(pattern):
        raise TypeError(f"a pattern must be a function, got {pattern!r}")
    name = pattern_name(pattern)
    first = next(iter(inspect.signature(pattern).parameters.values()), None)
    if first is None or first.annotation is first.empty:
        raise TypeError(
            f"pattern {name} must annotate its first parameter with the op that it "
            f"rewrites, as in `def {name}(op: MixOp, rw: Rewriter)`"
        )
    annotation = first.annotation
    while isinstance(annotation, str):
        annotation = _evaluated(annotation, pattern)
    is_union = get_origin(annotation) in (Union, UnionType)
    roots = get_args(annotation) if is_union else (annotation,)
    for root in roots:
        if not isinstance(root, type) or not issubclass(root, ir.Instruction):
            raise TypeError(
                f"pattern {name} is for {root!r}, which is not an instruction"
            )
    return roots


def _evaluated(annotation: str, pattern: Pattern) -> object:
    """Only this annotation: the others may name what is imported for type checkers."""
    function: Callable[..., object] = pattern
    while isinstance(function, partial):
        function = function.func
    function = inspect.unwrap(function)
    if inspect.ismethod(function):
        function = inspect.unwrap(function.__func__)
    if inspect.isfunction(function):
        names = {**function.__globals__, **inspect.getclosurevars(function).nonlocals}
    else:
        names = vars(sys.modules[type(function).__module__])
    try:
        return eval(annotation, names)
    except (NameError, AttributeError) as failure:
        problem = f"cannot resolve the annotation of pattern {pattern_name(pattern)}"
        raise TypeError(f"{problem}: {failure}") from None


class PatternIndex:
    """Finds the patterns for an instruction, in the order in which they were given."""

    def __init__(self, patterns: Iterable[Pattern]) -> None:
        self._patterns = [(cast(Applicable, p), roots_of(p)) for p in patterns]
        self._by_kind: dict[tuple[type, str], list[Applicable]] = {}

    def patterns_for(self, instruction: ir.Instruction) -> list[Applicable]:
        found = self._by_kind.get((type(instruction), instruction.opname))
        if found is None:
            adopt(instruction)
            found = [p for p, roots in self._patterns if isinstance(instruction, roots)]
            # Both steps can change the instruction's class, and must see the next one of
            # the old class too. A plain call may be any op.
            if type(instruction) not in PLAIN_CALLS:
                self._by_kind[type(instruction), instruction.opname] = found
        return found


_canonical: WeakKeyDictionary[Dialect, list[Pattern]] = WeakKeyDictionary()


def canonicalization(dialect: Dialect) -> Callable[[_Pattern], _Pattern]:
    """Adds a pattern to those that `canonicalize` applies while `dialect` is active."""
    if not isinstance(dialect, Dialect):
        raise TypeError("expected a dialect, as in `@canonicalization(demo.DIALECT)`")

    def attach(pattern: _Pattern) -> _Pattern:
        _canonical.setdefault(dialect, []).append(pattern)
        return pattern

    return attach


def canonical_patterns() -> list[Pattern]:
    return [
        each for dialect in active_dialects() for each in _canonical.get(dialect, ())
    ]

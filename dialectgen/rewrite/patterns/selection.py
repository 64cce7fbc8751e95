"""Rewrite patterns: which instructions each is for, and which a dialect counts canonical."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterable
from functools import partial
from types import UnionType
from typing import Never, TypeVar, Union, cast, get_args, get_origin

from llvmlite import ir

from dialectgen.rewrite.edit.rewriter import Rewriter
from dialectgen.rewrite.patterns import trace
from dialectgen.rewrite.patterns.released import Applicable, guarded
from dialectgen.rewrite.patterns.shapes import ShapeTree, name_of, root_name
from dialectgen.rewrite.patterns.trace import pattern_name as pattern_name  # noqa: PLC0414
from dialectgen.runtime.ops.op import Dialect
from dialectgen.runtime.ops.registry import PLAIN_CALLS, adopt
from dialectgen.runtime.patterns.matching import shape_of
from dialectgen.runtime.patterns.meanings import ByDialect

Pattern = Callable[[Never, Rewriter], ir.Value | None]
"""A function of an instruction, whose annotation selects it, and a rewriter."""

_Pattern = TypeVar("_Pattern", bound=Pattern)
_Roots = tuple[type[ir.Instruction], ...]

# So many generated patterns are tried sooner than looked up.
_FEW = 3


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
    """Finds the patterns for an instruction, in the order in which they were given.

    It may leave out those of another shape. `has_rewritten` tells a trace that the pattern
    which was just given an instruction has edited.
    """

    def __init__(
        self,
        patterns: Iterable[Pattern],
        has_rewritten: Callable[[ir.Instruction], bool] = lambda _: False,
    ) -> None:
        watcher = trace.active.get()
        self._exhaustive = bool(watcher and watcher._report)
        self._patterns: list[Applicable] = []
        self._annotated: list[tuple[int, _Roots]] = []
        self._shaped: dict[str, list[int]] = {}
        self._tree = ShapeTree()
        self.settled: dict[tuple[type, str], list[Applicable] | None] = {}
        """What `patterns_for` gives, where the class and the `opname` decide that."""
        self._beside_tree: dict[tuple[type, str], list[int]] = {}
        for number, given in enumerate(patterns):
            pattern = cast(Applicable, given)
            if shape := shape_of(pattern):
                self._shaped.setdefault(root_name(shape), []).append(number)
                self._tree.add(shape, number)
            else:
                self._annotated.append((number, roots_of(pattern)))
                pattern = guarded(pattern)
            self._patterns.append(
                watcher._watched(pattern, has_rewritten) if watcher else pattern
            )

    def patterns_for(self, instruction: ir.Instruction) -> list[Applicable] | None:
        """None if there are none, whatever its operands become."""
        kind = type(instruction), instruction.opname
        if kind in self.settled:
            return self.settled[kind]
        annotated = self._beside_tree.get(kind)
        if annotated is None:
            adopt(instruction)
            annotated = [n for n, of in self._annotated if isinstance(instruction, of)]
            shaped = self._shaped.get(name_of(instruction), ())
            # Both steps can change the instruction's class, and must see the next one of
            # the old class too. A plain call may be any op or intrinsic.
            is_settled = type(instruction) not in PLAIN_CALLS
            kind = type(instruction), instruction.opname
            if len(shaped) <= _FEW or self._exhaustive:
                found = self._numbered([*annotated, *shaped]) or None
                if is_settled:
                    self.settled[kind] = found
                return found
            if is_settled:
                self._beside_tree[kind] = annotated
        return self._numbered([*annotated, *self._tree.find(instruction)])

    def _numbered(self, numbers: list[int]) -> list[Applicable]:
        return [self._patterns[number] for number in sorted(numbers)]


_canonical: ByDialect[Pattern] = ByDialect()


def canonicalization(dialect: Dialect) -> Callable[[_Pattern], _Pattern]:
    """Adds a pattern to those that `canonicalize` applies while `dialect` is active."""
    if not isinstance(dialect, Dialect):
        raise TypeError("expected a dialect, as in `@canonicalization(demo.DIALECT)`")

    def attach(pattern: _Pattern) -> _Pattern:
        _canonical(dialect)(pattern)
        return pattern

    return attach


def canonical_patterns() -> list[Pattern]:
    return _canonical.active()

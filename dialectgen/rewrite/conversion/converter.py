"""Dialect conversion: a rule for types, and patterns for the ops that have them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Never, TypeAlias, cast

from llvmlite import ir

from dialectgen.ir.edit.blocks import is_placed
from dialectgen.ir.edit.building import same_type
from dialectgen.ir.gc_pause import without_full_collections
from dialectgen.rewrite.conversion.conversion import Conversion
from dialectgen.rewrite.conversion.legality import Illegal, Legality
from dialectgen.rewrite.conversion.obstacles import ObstacleError
from dialectgen.rewrite.conversion.type_map import TypeMap, TypeRule
from dialectgen.rewrite.conversion.values import StandIn, Values, pack
from dialectgen.rewrite.edit.instructions import unlink
from dialectgen.rewrite.edit.rewriter import Rewriter
from dialectgen.rewrite.patterns.selection import Pattern, PatternIndex, pattern_name


class Converter(Rewriter):
    """The rewriter that `apply_conversion` gives its patterns.

    The old instructions keep their operands and types until their function is done.
    """

    _values: Values
    _op: ir.Instruction

    def __init__(self, types: TypeMap) -> None:
        super().__init__()
        self._types = types

    def converted(self, value: ir.Value) -> ir.Value:
        """The one value that an operand has become."""
        parts = self.parts(value)
        if len(parts) != 1:
            message = f"{value.type} becomes {len(parts)} values, and not one"
            raise ObstacleError(self._op, message, "use rw.parts(operand)")
        return parts[0]

    def parts(self, value: ir.Value) -> tuple[ir.Value, ...]:
        """The values that an operand has become."""
        return self._values.parts(value, self._op)

    def converted_type(self, type_: ir.Type) -> ir.Type:
        """What a type becomes. Several types make a struct, as they do in memory."""
        return self._types.whole(type_)

    def replace(
        self, op: ir.Instruction, *values: ir.Value, check_types: bool = True
    ) -> None:
        """Says what an old instruction becomes. It is erased when its function is done."""
        if op not in self._values.originals:
            super().replace(op, *values, check_types=check_types)
            return
        wanted = () if isinstance(op.type, ir.VoidType) else self._types.parts(op.type)
        match wanted:
            case [ir.LiteralStructType() as struct] if _are(values, struct.elements):
                values = (pack(self, struct, values),)  # An op with several results.
        if not _are(values, wanted):
            got = ", ".join(str(getattr(each, "type", repr(each))) for each in values)
            message = f"expected ({', '.join(map(str, wanted))}), got ({got})"
            raise ObstacleError(op, message)
        self._values.replaced[op] = values
        if isinstance(op, ir.Terminator):
            unlink(op)  # Its successor is in place, and must end the block.

    @contextmanager
    def after(self, value: ir.Instruction | ir.Argument) -> Iterator[None]:
        with super().after(value.original if isinstance(value, StandIn) else value):
            yield

    def _offer(self, index: PatternIndex, op: ir.Instruction, values: Values) -> None:
        self._op, self._values = op, values
        for pattern in index.patterns_for(op) or ():
            self.position_before(op)
            try:
                result: ir.Value | Sequence[ir.Value] | None = pattern(op, self)
                if result is not None and result is not op:
                    self.replace(
                        op, *(result if isinstance(result, Sequence) else [result])
                    )
            except ObstacleError as obstacle:
                obstacle.message = (
                    f"pattern {pattern_name(pattern)}: {obstacle.message}"
                )
                raise
            if self._has_replaced(op):
                return

    def _has_replaced(self, op: ir.Instruction) -> bool:
        return op in self._values.replaced or not is_placed(op)


def _are(values: Sequence[object], types: Sequence[ir.Type]) -> bool:
    return len(values) == len(types) and all(
        isinstance(value, ir.Value) and same_type(value.type, type_)
        for value, type_ in zip(values, types, strict=True)
    )


ConversionPattern: TypeAlias = Callable[
    [Never, Converter], ir.Value | Sequence[ir.Value] | None
]
"""A function of an instruction, whose annotation selects it, and a converter."""


@without_full_collections()
def apply_conversion(
    scope: ir.Module | ir.Function,
    types: TypeRule,
    patterns: Iterable[ConversionPattern] = (),
    *,
    illegal: Illegal = (),
) -> None:
    """Gives each value the types that `types` returns for its own, with the patterns' help.

    Each instruction is offered to the patterns once. What none replaces takes the new
    types, if it can. If it cannot, or is `illegal`, that is an error and nothing changes.
    """
    conversion, legality = Conversion(scope, types), Legality(illegal)
    rw = Converter(conversion.types)
    index = PatternIndex(cast("Iterable[Pattern]", patterns), rw._has_replaced)
    conversion.run(
        lambda instruction: bool(index.patterns_for(instruction)),
        lambda op, values: rw._offer(index, op, values),
        lambda: legality.check(scope),
    )

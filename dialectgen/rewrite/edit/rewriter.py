"""The rewriter."""

from __future__ import annotations

from collections.abc import Callable

from llvmlite import ir

from dialectgen.rewrite.conversion.retyping import TypeConversion, set_type
from dialectgen.rewrite.edit.structured import StructuredBuilder


class Rewriter(StructuredBuilder):
    """An `IRBuilder` that also edits, in time that does not grow with the function."""

    def retype(self, value: ir.Instruction | ir.Argument, type_: ir.Type) -> None:
        """Changes one value's type, unchecked. Its poison, undef and zero operands follow."""
        set_type(value, type_)

    def convert_types(
        self,
        scope: ir.Function | ir.Module,
        convert: Callable[[ir.Type], ir.Type | None],
    ) -> None:
        """Gives every value in `scope` the type that `convert` returns, unless None.

        Signatures change in place, and ops are declared anew. If an op or a call cannot
        take the new types, nothing changes.
        """
        TypeConversion(scope, convert).apply()

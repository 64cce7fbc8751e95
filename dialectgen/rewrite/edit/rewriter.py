"""The rewriter."""

from __future__ import annotations

from llvmlite import ir

from dialectgen.rewrite.conversion.conversion import Conversion
from dialectgen.rewrite.conversion.retyping import set_type
from dialectgen.rewrite.conversion.type_map import TypeRule
from dialectgen.rewrite.edit.structured import StructuredBuilder


class Rewriter(StructuredBuilder):
    """An `IRBuilder` that also edits, in time that does not grow with the function."""

    def retype(self, value: ir.Instruction | ir.Argument, type_: ir.Type) -> None:
        """Changes one value's type, unchecked. Its poison, undef and zero operands follow."""
        set_type(value, type_)

    def convert_types(
        self,
        scope: ir.Function | ir.Module,
        convert: TypeRule,
    ) -> None:
        """Gives every value in `scope` the type that `convert` returns, unless None.

        This is `apply_conversion` without patterns. If it fails, nothing changes.
        """
        Conversion(scope, convert).run()

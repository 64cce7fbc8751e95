"""The rewriter."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from llvmlite import ir

from dialectgen.rewrite.conversion.conversion import Conversion
from dialectgen.rewrite.conversion.retyping import set_type
from dialectgen.rewrite.conversion.type_map import TypeRule
from dialectgen.rewrite.edit.globals import GlobalEditor, require_global
from dialectgen.rewrite.edit.inlining import inline_call
from dialectgen.rewrite.edit.instructions import require_placed
from dialectgen.rewrite.edit.signatures import SignatureChange


class Rewriter(GlobalEditor):
    """An `IRBuilder` that also edits, in time that does not grow with the function."""

    def change_signature(
        self,
        function: ir.Function,
        parameters: Sequence[ir.Argument | ir.Type],
        *,
        result: ir.Type | None = None,
        arguments: Callable[[ir.CallInstr], Sequence[ir.Value]] | None = None,
        returned: Callable[[ir.Ret], ir.Value | None] | None = None,
        received: Callable[[ir.CallInstr], ir.Value] | None = None,
        escapes: bool = False,
    ) -> list[ir.Argument]:
        """Changes a function and its calls in place, and returns the new arguments.

        `parameters` holds the arguments that stay, and a type for each new one. The
        callbacks run with this rewriter in place: `arguments` gives the new parameters'
        values before each call, `returned` the new result before each `ret`, and
        `received` the old result after each call whose result is used.
        """
        require_global(function, "change", ir.Function)
        result = function.ftype.return_type if result is None else result
        return SignatureChange(
            self,
            function,
            list(parameters),
            result,
            arguments,
            returned,
            received,
            escapes,
        ).apply()

    def inline(self, call: ir.CallInstr) -> None:
        """Replaces a direct call or `invoke` with a copy of its callee's body."""
        require_placed(call, "inline")
        block, last = call.parent, call.parent.instructions[-1]
        inline_call(call)
        self._follow_end(block, last.parent)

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

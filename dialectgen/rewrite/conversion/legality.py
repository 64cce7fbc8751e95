"""Checking that a conversion has left nothing behind."""

from collections.abc import Iterable

from llvmlite import ir

from dialectgen.diagnostics import Diagnostic, DiagnosticError
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.ir.edit.blocks import defined_functions, instructions_in
from dialectgen.rewrite.errors import diagnostic_at
from dialectgen.runtime.ops.op import Dialect, Op, active_dialects, spec_of
from dialectgen.runtime.ops.registry import adopt

Illegal = Iterable[Dialect | str | type[ir.Instruction]]


class Legality:
    """Dialects, or their names, and classes of instruction that must not remain."""

    def __init__(self, illegal: Illegal) -> None:
        given = (
            [illegal] if isinstance(illegal, Dialect | str | type) else list(illegal)
        )
        self._dialects = {_name(each) for each in given if not isinstance(each, type)}
        self._classes = tuple(each for each in given if isinstance(each, type))

    def check(self, scope: ir.Module | ir.Function) -> None:
        if not self._dialects and not self._classes:
            return
        found = [
            diagnostic
            for function in defined_functions(scope)
            for instruction in instructions_in(function)
            if self._classes or instruction.opname == "call"
            if (diagnostic := self._objection(adopt(instruction)))
        ]
        if found:
            raise DiagnosticError(*found)

    def _objection(self, instruction: ir.Instruction) -> Diagnostic | None:
        name, dialect = instruction.opname, None
        if isinstance(instruction, Op):
            name, dialect = spec_of(instruction).name, spec_of(instruction).dialect.name
        if dialect in self._dialects:
            reason = f"the dialect '{dialect}' is illegal here"
        elif isinstance(instruction, self._classes):
            reason = "it is illegal here"
        else:
            return None
        return diagnostic_at(instruction, f"{name} was not converted, and {reason}")


def _name(dialect: Dialect | str) -> str:
    if isinstance(dialect, Dialect):
        return dialect.name
    if not isinstance(dialect, str):
        raise TypeError(f"expected a DIALECT, its name or an op class, got {dialect!r}")
    names = [each.name for each in active_dialects()]
    if dialect not in names:
        hint = did_you_mean(dialect, names) or "import it first"
        raise ValueError(f"no dialect is named '{dialect}'; {hint}")
    return dialect


def check_legal(scope: ir.Module | ir.Function, illegal: Illegal) -> None:
    """Raises DiagnosticError with the place of every illegal op."""
    Legality(illegal).check(scope)

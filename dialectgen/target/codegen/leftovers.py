"""Ops that nothing lowered, which LLVM would compile as calls of external functions."""

from llvmlite import ir

from dialectgen.diagnostics import Diagnostic, DiagnosticError, Severity
from dialectgen.runtime.ops.op import active_dialects, op_class_of, spec_of
from dialectgen.target.codegen.machine_code import (
    LOWERING_HINT,
    at_first_use,
    used_declarations,
)
from dialectgen.target.machines.targets import Target


def refuse_ops(module: ir.Module, target: Target) -> None:
    """Refuses any use of an op, or of another name of a loaded dialect."""
    prefixes = tuple(f"{dialect.name}." for dialect in active_dialects())
    found = []
    for function in _external_functions(module):
        if op_class := op_class_of(function):
            message = f"{spec_of(op_class).name} has no lowering for {target.name}"
            found.append(
                at_first_use(
                    module, function.name, Diagnostic(message, hint=LOWERING_HINT)
                )
            )
        elif function.name.startswith(prefixes):
            message = f"@{function.name} is no op of its dialect, so nothing lowers it"
            found.append(at_first_use(module, function.name, Diagnostic(message)))
    if found:
        raise DiagnosticError(*found)


def suspected_ops(module: ir.Module) -> list[Diagnostic]:
    """Warnings about callees that no C source could define."""
    return [
        at_first_use(
            module,
            function.name,
            Diagnostic(
                f"@{function.name} looks like an op, and is compiled as an external call",
                severity=Severity.WARNING,
                hint="load its dialect and its lowering with --load",
                code="unlowered-op",
            ),
        )
        for function in _external_functions(module)
        if "." in function.name
    ]


def _external_functions(module: ir.Module) -> list[ir.Function]:
    used = (module.globals[name] for name in used_declarations(module, weak=True))
    return [each for each in used if isinstance(each, ir.Function)]

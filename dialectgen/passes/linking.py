"""What lowered code needs from the program around it: symbols, and a guarded stack."""

from llvmlite import ir

from dialectgen.diagnostics import Diagnostic, DiagnosticError
from dialectgen.ir import (
    add_attributes,
    source_span,
    string_attribute,
    string_attribute_value,
)
from dialectgen.ir.core.calls import add_function
from dialectgen.ir.core.locations import source_notes

# One page. A thread's guard is 16 KiB on macOS, and 8 KiB with musl.
_PROBE_BYTES = 4096


def probe_stack(function: ir.Function) -> None:
    """Without probes, a large buffer could step over the guard of a small stack."""
    wanted = {"probe-stack": "inline-asm", "stack-probe-size": str(_PROBE_BYTES)}
    for key, value in wanted.items():
        if string_attribute_value(function, key) is None:
            add_attributes(function, string_attribute(key, value))


def external_routine(
    module: ir.Module, signature: ir.FunctionType, name: str
) -> ir.Function:
    """The declaration of a routine that is linked in later."""
    found = module.globals.get(name)
    if found is None:
        return add_function(module, signature, name)
    if (
        isinstance(found, ir.Function)
        and found.is_declaration
        and found.ftype == signature
    ):
        return found
    raise DiagnosticError(name_is_taken(found))


def name_is_taken(value: ir.GlobalValue) -> Diagnostic:
    message = f"@{value.name} has a name that the code added to this module needs"
    return Diagnostic(
        message, source_span(value), notes=source_notes(value), hint="rename it"
    )

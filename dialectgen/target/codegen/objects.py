"""What systems expect of code that is linked into other people's programs."""

from llvmlite import ir

from dialectgen.ir import add_attributes, string_attribute, string_attribute_value
from dialectgen.ir.edit.blocks import defined_functions, instructions_in
from dialectgen.passes.sme.attributes import STREAMING_BODY, STREAMING_INTERFACE
from dialectgen.target.codegen.machine_code import calls_in
from dialectgen.target.machines.targets import Target

_LANDING_PADS = "branch-target-enforcement"
_LEAST = 8  # How LLVM merges a module flag: the least value wins.
_I32 = ir.IntType(32)


def follow_conventions(module: ir.Module, target: Target) -> None:
    """Asks for unwind tables and, on AArch64 Linux, for the landing pads of BTI."""
    for function in defined_functions(module):
        if not _switches_mode(function):
            if not any(each.startswith("uwtable") for each in function.attributes):
                add_attributes(function, "uwtable")
        elif string_attribute_value(function, "frame-pointer") is None:
            add_attributes(function, string_attribute("frame-pointer", "all"))
    if target.is_aarch64 and not target.is_apple and _can_mark(module):
        for function in defined_functions(module):
            add_attributes(function, string_attribute(_LANDING_PADS))
        # One object without this note turns BTI off for the whole program.
        module.add_named_metadata(
            "llvm.module.flags", [_I32(_LEAST), _LANDING_PADS, _I32(1)]
        )


def _switches_mode(function: ir.Function) -> bool:
    """Its table would need the vector length, which costs each call a trap into Linux."""
    if STREAMING_BODY in function.attributes:
        return True
    streams = STREAMING_INTERFACE in function.attributes
    return any(
        (STREAMING_INTERFACE in callee.attributes) != streams
        for _, callee in calls_in(function)
        if not callee.name.startswith("llvm.")
    )


def _can_mark(module: ir.Module) -> bool:
    """Not if the module has chosen for itself, or has assembly, which may lack pads."""
    flags = module.namedmetadata.get("llvm.module.flags")
    if flags and any(_LANDING_PADS in str(each) for each in flags.operands):
        return False
    return not getattr(module, "inline_assembly", ()) and not any(
        isinstance(each, ir.CallInstr) and isinstance(each.callee, ir.InlineAsm)
        for function in defined_functions(module)
        for each in instructions_in(function)
    )

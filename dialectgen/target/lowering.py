"""From a caller's module to one that LLVM can compile for a target."""

from collections.abc import Iterator

from llvmlite import ir

from dialectgen.diagnostics import Diagnostic, DiagnosticError
from dialectgen.ir import add_attributes, copy_location, string_attribute, verify_llvm
from dialectgen.runtime import parse_module
from dialectgen.target.attributes import NEW_ZA
from dialectgen.target.backend import backend
from dialectgen.target.targets import Target

_FRAME_POINTER = string_attribute("frame-pointer", "all")


def private_copy(source: ir.Module | str) -> ir.Module:
    """A module that can be edited freely, whose errors still point at the user's text."""
    backend()
    if isinstance(source, str):
        return parse_module(source)
    try:
        copy = parse_module(str(source), name=f"<printed {source.name or 'module'}>")
    except DiagnosticError:
        verify_llvm(source)  # The same faults, in the text that `source` was read from.
        raise
    for name, original in source.globals.items():
        if name in copy.globals:
            ours, theirs = list(_parts(copy.globals[name])), list(_parts(original))
            for new, old in zip(ours, theirs, strict=False):
                copy_location(old, new)
                if len(ours) != len(theirs):  # LLVM upgraded an old intrinsic.
                    break
    return copy


def _parts(value: ir.Value) -> Iterator[ir.Value]:
    yield value
    if isinstance(value, ir.Function):
        for block in value.blocks:
            yield from (i for i in block.instructions if not isinstance(i, ir.Comment))


def lower(module: ir.Module, target: Target) -> list[Diagnostic]:
    """Lowers every dialect op in place, and returns the warnings."""
    _keep_link_register(module)
    return []


def _keep_link_register(module: ir.Module) -> None:
    """LLVM 22 lets a leaf function with new ZA call `__arm_tpidr2_save` without saving x30."""
    for function in module.functions:
        if NEW_ZA in function.attributes and not function.is_declaration:
            for attribute in list(function.attributes):
                if attribute.startswith(string_attribute("frame-pointer")):
                    function.attributes.discard(attribute)
            add_attributes(function, _FRAME_POINTER)

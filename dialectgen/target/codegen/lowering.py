"""From a caller's module to one that LLVM can compile for a target."""

from collections.abc import Callable, Iterator

from llvmlite import ir

from dialectgen.diagnostics import Diagnostic, DiagnosticError
from dialectgen.ir import (
    add_attributes,
    copy_location,
    string_attribute,
    string_attribute_value,
    verify_llvm,
)
from dialectgen.ir.core.modules import module_text
from dialectgen.ir.edit.blocks import defined_functions
from dialectgen.ir.llvm.workarounds import KEEP_LINK_REGISTER
from dialectgen.passes.linking import probe_stack
from dialectgen.passes.sme.attributes import NEW_ZA
from dialectgen.rewrite import PassManager
from dialectgen.rewrite.passes.lowerings import Passes, as_list, lower_dialects
from dialectgen.rewrite.passes.manager import verify_ops
from dialectgen.runtime import parse_module
from dialectgen.runtime.ops.op import op_class_of
from dialectgen.target.codegen.checks import check_module
from dialectgen.target.codegen.leftovers import refuse_ops
from dialectgen.target.machines.attributes import for_function
from dialectgen.target.machines.targets import Target

OnWarning = Callable[[Diagnostic], object]


def private_copy(source: ir.Module | str) -> ir.Module:
    """A module that can be edited freely, whose errors still point at the user's text."""
    if isinstance(source, str):
        return parse_module(source)
    try:
        copy = parse_module(
            module_text(source), name=f"<printed {source.name or 'module'}>"
        )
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


def lower(
    module: ir.Module, target: Target, on_warning: OnWarning | None, passes: Passes = ()
) -> None:
    """Readies a module for a target, in place."""
    target.prepare(module)
    lower_ops(module, target, on_warning, passes)


def lower_ops(
    module: ir.Module, target: Target, on_warning: OnWarning | None, passes: Passes
) -> None:
    """Lowers every dialect op in place, and checks that LLVM can compile the result.

    `passes` come first, then what dialects have registered, then the target's pipeline.
    A module that has only intrinsics is taken as written: a missing attribute may mean
    that ZA was to be shared, so guessing one could give wrong answers.
    """

    def tell(warnings: list[Diagnostic]) -> None:
        if on_warning:
            for warning in warnings:
                on_warning(warning)

    verify_ops(module)
    if listed := as_list(passes):
        tell(PassManager(listed).run(module))
    tell(lower_dialects(module, target.name))
    if has_ops(module):
        tell(PassManager(target.pipeline(), verify=False).run(module))
    refuse_ops(module, target)
    for function in defined_functions(module):
        if target.engines:
            _mend_attributes(function, target)
    check_module(module, target)


def has_ops(module: ir.Module) -> bool:
    callees = (each for each in module.functions if not each.name.startswith("llvm."))
    return any(map(op_class_of, callees))


def _mend_attributes(function: ir.Function, target: Target) -> None:
    if NEW_ZA in function.attributes:
        add_attributes(function, KEEP_LINK_REGISTER)
    # Spills and arguments make large frames too, and a small frame gets no probe.
    probe_stack(function)
    # A function's own features would replace the target's.
    if string_attribute_value(function, "target-features") is not None:
        features = for_function(target, function).features
        add_attributes(function, string_attribute("target-features", features))

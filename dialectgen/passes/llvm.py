"""LLVM's own passes, as one of ours."""

from llvmlite import ir

from dialectgen.diagnostics import Diagnostic, Severity
from dialectgen.diagnostics.messages import error
from dialectgen.dialects.passes import LlvmBase
from dialectgen.ir import add_attributes, copy_location, format_module
from dialectgen.ir.edit.blocks import instructions_in
from dialectgen.ir.llvm.backend import Machine, host_machine, run_passes
from dialectgen.ir.llvm.pipelines import parse_steps
from dialectgen.ir.llvm.process import LlvmError
from dialectgen.rewrite import register_pass
from dialectgen.rewrite.passes.base import warnings_of
from dialectgen.runtime import parse_module
from dialectgen.runtime.ops.op import op_class_of
from dialectgen.runtime.state import replace_contents

# Merging two calls would turn an op's attributes into phis.
_NO_MERGE = "nomerge"
_NO_TRIPLE = ("", "unknown-unknown-unknown")


@register_pass
class Llvm(LlvmBase):
    """The module stays the same object, and everything in it is replaced."""

    def __init__(self, *, passes: str | None = None, **options: str) -> None:
        """The generated option is `passes_`, since pipelines have a method `passes`."""
        super().__init__(**options)
        if passes is not None:
            self.passes_ = passes

    def run(self, module: ir.Module) -> None:
        steps = parse_steps(self.passes_)
        guarded = [f for f in module.functions if _needs_guard(f)]
        for function in guarded:
            add_attributes(function, _NO_MERGE)
        try:
            text = self._optimised(module, steps)
        finally:
            _unguard(module, guarded)
        new = parse_module(
            text, name=f"<{module.name or 'module'} after LLVM's passes>"
        )
        new.name = module.name
        _unguard(new, guarded)
        _carry_locations(module, new)
        replace_contents(module, new)

    def _optimised(self, module: ir.Module, steps: list[str | int]) -> str:
        triple = host_machine().triple if module.triple in _NO_TRIPLE else module.triple
        # Passes derive names from ours, such as `.5`, which only a body that was read has.
        text = format_module(module)
        try:
            text, said = run_passes(text, Machine(triple), steps)
        except LlvmError as failure:
            reason = str(failure).strip() or "it crashed"
            raise error(f"LLVM cannot run '{self.passes_}': {reason}") from None
        if said:
            warnings_of(self).append(Diagnostic(said, severity=Severity.NOTE))
        return text


def _needs_guard(function: ir.Function) -> bool:
    """LLVM knows which operands of its own intrinsics must stay constant."""
    return (
        op_class_of(function) is not None
        and not function.name.startswith("llvm.")
        and _NO_MERGE not in function.attributes
    )


def _unguard(module: ir.Module, guarded: list[ir.Function]) -> None:
    for each in guarded:
        if isinstance(function := module.globals.get(each.name), ir.Function):
            function.attributes.discard(_NO_MERGE)


def _carry_locations(old: ir.Module, new: ir.Module) -> None:
    """Messages go on pointing at the user's text, for what can still be told apart."""
    for name, value in new.globals.items():
        before = old.globals.get(name)
        if before is not None:
            copy_location(before, value)
        if isinstance(before, ir.Function) and isinstance(value, ir.Function):
            known = _distinct_instructions(before)
            for key, instruction in _distinct_instructions(value).items():
                if key in known:
                    copy_location(known[key], instruction)


def _distinct_instructions(function: ir.Function) -> dict[str, ir.Instruction]:
    """Those with a name that the user gave, and those that alone call their callee."""
    found: dict[str, list[ir.Instruction]] = {}
    for each in instructions_in(function):
        if not each.name.startswith("."):
            found.setdefault(f"%{each.name}", []).append(each)
        if isinstance(each, ir.CallInstr) and isinstance(each.callee, ir.Function):
            found.setdefault(f"@{each.callee.name}", []).append(each)
    return {key: same[0] for key, same in found.items() if len(same) == 1}

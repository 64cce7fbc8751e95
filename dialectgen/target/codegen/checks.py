"""What would abort LLVM, or compile and then trap, found while its place is still known.

Intrinsics are told by their names here, because most of LLVM's are in no dialect.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from llvmlite import ir

from dialectgen.diagnostics import Diagnostic, DiagnosticError
from dialectgen.ir.edit.blocks import defined_functions, instructions_in
from dialectgen.ir.edit.operands import operands_of
from dialectgen.ir.llvm.workarounds import swaps_operands
from dialectgen.passes.sme.attributes import has_shared_za, has_za, is_streaming
from dialectgen.passes.sme.facts import intrinsic_needs
from dialectgen.rewrite.errors import diagnostic_at
from dialectgen.runtime import Op
from dialectgen.runtime.ops.op import spec_of
from dialectgen.runtime.ops.registry import adopt, direct_callee
from dialectgen.target.codegen.machine_code import calls_in
from dialectgen.target.machines.attributes import for_function
from dialectgen.target.machines.targets import Target

_SME, _SVE, _AARCH64 = "llvm.aarch64.sme.", "llvm.aarch64.sve.", "llvm.aarch64."
_NOT_WHILE_STREAMING = re.compile(
    r"llvm\.(masked\.(gather|scatter)\.nxv"
    r"|aarch64\.neon\..*\.v\d"
    r"|aarch64\.sve\..*\b(gather|scatter|ldff1|ldnf1|compact|histcnt)\b)"
)
_ADD = (
    'add "aarch64_{}" or "aarch64_{}" to the function, or run the pass enable-streaming'
)
_STREAMING_HINT = _ADD.format("pstate_sm_body", "pstate_sm_enabled")
_ZA_HINT = _ADD.format("new_za", "inout_za")
_ASSEMBLY = (
    "cannot be compiled: llvmlite has an assembler only for the machine it runs on"
)


class _Fault(NamedTuple):
    message: str
    hint: str | None = None


def check_module(module: ir.Module, target: Target) -> None:
    """Raises DiagnosticError, with the first place of each fault in each function."""
    found = [
        diagnostic
        for function in defined_functions(module)
        for diagnostic in _check_function(function, for_function(target, function))
    ]
    if any(getattr(module, "inline_assembly", ())) and not target.has_assembler:
        found.append(Diagnostic(f"the module's assembly {_ASSEMBLY}"))
    if found:
        raise DiagnosticError(*found)


def check_portable(module: ir.Module) -> None:
    """Refuses the Arm intrinsics that emulation has left."""
    first_calls = {
        callee.name: call
        for function in module.functions
        for call, callee in reversed(list(calls_in(function)))
        if callee.name.startswith(_AARCH64)
    }
    if first_calls:
        raise DiagnosticError(
            *(
                diagnostic_at(call, f"the host engine lacks @{name}", hint="use qemu")
                for name, call in first_calls.items()
            )
        )


def _check_function(function: ir.Function, target: Target) -> Iterator[Diagnostic]:
    if (is_streaming(function) or has_za(function)) and not target.has("sme"):
        message = (
            f"@{function.name} uses streaming mode or ZA, and {_lacks(target, 'sme')}"
        )
        yield diagnostic_at(function, message)
        return
    has_vectors = target.has("sve") or is_streaming(function)
    seen: set[str] = set()
    callees: set[object] = set()
    for instruction in instructions_in(function):
        if has_vectors:  # Then only calls can be wrong, and those of one callee alike.
            if (
                not isinstance(instruction, ir.CallInstr)
                or instruction.callee in callees
            ):
                continue
            callees.add(instruction.callee)
        faults = list(_call_faults(adopt(instruction), function, target))
        if not faults and not has_vectors and _needs_vector_length(instruction):
            faults.append(_no_vectors(function, target))
        for message, hint in faults:
            if (hint or message) not in seen:
                seen.add(hint or message)
                yield diagnostic_at(instruction, message, hint=hint)


def _lacks(target: Target, feature: str) -> str:
    if f"-{feature}" in target.features.split(","):
        return f"the feature -{feature} turns {feature.upper()} off"
    return f"{target.name} has no {feature.upper()}"


def _no_vectors(function: ir.Function, target: Target) -> _Fault:
    if not target.has("sme"):
        return _Fault(f"{target.name} has no scalable vectors")
    message = f"scalable vectors need streaming mode, and @{function.name} is not in it"
    return _Fault(message, _STREAMING_HINT)


def _needs_vector_length(instruction: ir.Instruction) -> bool:
    callee = direct_callee(instruction)
    if callee and callee.name.startswith(("llvm.vscale.", _SVE)):
        return True
    types = [instruction.type, *(each.type for each in operands_of(instruction))]
    types += (
        getattr(instruction, name, "") for name in ("allocated_type", "source_etype")
    )
    return any(
        "<vscale x" in str(each) or "aarch64.svcount" in str(each) for each in types
    )


def _call_faults(
    call: ir.Instruction, function: ir.Function, target: Target
) -> Iterator[_Fault]:
    if not isinstance(call, ir.CallInstr):
        return
    callee = call.callee
    if isinstance(callee, ir.InlineAsm):
        if callee.asm.strip() and not target.has_assembler:
            yield _Fault(f"inline assembly {_ASSEMBLY}")
    elif not isinstance(callee, ir.Function):
        return
    elif callee.name.startswith("llvm."):
        yield from _intrinsic_faults(callee.name, function, target)
    elif isinstance(call, Op):
        yield _Fault(f"{spec_of(call).name} has no lowering for {target.name}")
    elif has_shared_za(callee) and not has_za(function):
        message = (
            f"@{callee.name} shares its caller's ZA, and @{function.name} has none"
        )
        yield _Fault(message, _ZA_HINT)


def _intrinsic_faults(
    name: str, function: ir.Function, target: Target
) -> Iterator[_Fault]:
    if target.is_foreign(name):
        yield _Fault(f"@{name} is not an intrinsic of {target.name}")
    elif name.startswith(_SME):
        yield from _sme_faults(name, function, target)
    elif swaps_operands(name, target.has):
        yield _Fault(
            f"with b16b16, LLVM 22 swaps the operands of @{name}",
            "leave that feature out; for an outer product, add +sme-f16f16 as well",
        )
    elif is_streaming(function):
        if intrinsic_needs(name).sme2 and not target.has("sme2"):
            yield _needs_sme2(name, target)
        if _NOT_WHILE_STREAMING.match(name) and not target.has("sme-fa64"):
            yield _Fault(f"@{name} is illegal in streaming mode")


def _needs_sme2(name: str, target: Target) -> _Fault:
    message = f"@{name} needs SME2, and {_lacks(target, 'sme2')}"
    return _Fault(message, "compile for sme2 or apple-m4")


def _sme_faults(name: str, function: ir.Function, target: Target) -> Iterator[_Fault]:
    if not target.has("sme"):
        yield _Fault(f"@{name} needs SME, and {_lacks(target, 'sme')}")
        return
    needs = intrinsic_needs(name)
    if needs.feature and not target.has(needs.feature):
        yield _Fault(f"@{name} needs +{needs.feature}, which the target lacks")
    if needs.sme2 and not target.has("sme2"):
        yield _needs_sme2(name, target)
    if needs.streaming and not is_streaming(function):
        message = f"@{name} needs streaming mode, and @{function.name} is not in it"
        yield _Fault(message, _STREAMING_HINT)
    if needs.za and not has_za(function):
        yield _Fault(f"@{name} needs ZA, and @{function.name} has none", _ZA_HINT)

"""Marks the functions that need streaming mode or the ZA array.

SME's instructions run only in streaming mode, which has its own vector length, and most
need ZA switched on. LLVM makes both switches from function attributes.
"""

import re
from collections.abc import Iterator
from functools import cache

from llvmlite import ir

from dialectgen.dialects import (
    llvm_aarch64_layers,
    llvm_aarch64_sme,
    llvm_intrinsics,
    sme,
)
from dialectgen.dialects.passes import EnableStreamingBase, StreamingMode, ZaMode
from dialectgen.ir import (
    ScalableVectorType,
    TargetType,
    add_attributes,
    string_attribute,
)
from dialectgen.ir.edit.blocks import defined_functions, instructions_in
from dialectgen.ir.edit.operands import operands_of
from dialectgen.ir.llvm.workarounds import KEEP_LINK_REGISTER
from dialectgen.kernels.sharing import SME_KERNEL
from dialectgen.passes.sme import attributes
from dialectgen.passes.sme.facts import Needs, needs
from dialectgen.passes.sme.tiles import is_tile
from dialectgen.rewrite import error_at, register_pass
from dialectgen.runtime import OpSet

_OPS = OpSet(
    [
        sme.DIALECT,
        llvm_aarch64_sme.DIALECT,
        llvm_aarch64_layers.DIALECT,
        llvm_intrinsics.DIALECT,
    ]
)
_REFERENCE = re.compile(r'@(?:"[^"]*"|[-\w.$]+)')
_COUNTER = TargetType("aarch64.svcount")


@register_pass
class EnableStreaming(EnableStreamingBase):
    def run(self, module: ir.Module) -> None:
        functions = defined_functions(module)
        self._addresses_taken = cache(lambda: _addresses_taken(module))
        for function in functions:
            if SME_KERNEL in function.attributes:
                add_attributes(
                    function, attributes.STREAMING_INTERFACE, attributes.INOUT_ZA
                )
            if self.everywhere or _needs_streaming(function):
                self._enable_streaming(function)
            wants = set(map(_needs, _samples(function)))
            if self.everywhere or any(need.za for need in wants):
                self._enable_za(function)
            if any(need.zt0 for need in wants) and not attributes.has_zt0(function):
                add_attributes(function, attributes.NEW_ZT0)
        for function in functions:
            _own_za_for_callees(function)
        for function in functions:
            _harden(function)

    def _enable_streaming(self, function: ir.Function) -> None:
        if attributes.is_streaming(function):
            return
        # Vectors cannot cross a switch of mode, which may change their length.
        signature = (function.ftype.return_type, *function.ftype.args)
        takes_vectors = any(map(_is_scalable, signature))
        if attributes.COMPATIBLE_INTERFACE in function.attributes:
            # Plain vector code is valid in either mode, as the attribute promises.
            if any(_needs(each).streaming for each in instructions_in(function)):
                add_attributes(function, attributes.STREAMING_BODY)
        elif takes_vectors or self.mode is StreamingMode.STREAMING:
            self._change_interface(function, attributes.STREAMING_INTERFACE)
        else:
            add_attributes(function, attributes.STREAMING_BODY)
            if self.mode is StreamingMode.COMPATIBLE:
                add_attributes(function, attributes.COMPATIBLE_INTERFACE)

    def _enable_za(self, function: ir.Function) -> None:
        promises = (attributes.PRESERVES_ZA, attributes.AGNOSTIC_ZA)
        broken = next((each for each in promises if each in function.attributes), None)
        tile = next(filter(_makes_tile, instructions_in(function)), None)
        if broken and tile:
            raise error_at(
                tile,
                f"@{function.name} makes a tile, but is marked {broken}",
                hint="remove the attribute: tiles overwrite ZA",
            )
        if broken or attributes.has_za(function):
            return
        if self.za is ZaMode.SHARED:
            self._change_interface(function, attributes.INOUT_ZA)
        else:
            add_attributes(function, attributes.NEW_ZA)

    def _change_interface(self, function: ir.Function, attribute: str) -> None:
        """Direct calls follow their callee's attributes. One through a pointer cannot."""
        user = self._addresses_taken().get(f"@{function.name}")
        if user is not None:
            raise error_at(
                user,
                f"@{function.name} cannot become {attribute}: its address is taken",
                hint="write the attribute on the function, and on each call to it",
            )
        add_attributes(function, attribute)


def _samples(function: ir.Function) -> list[ir.Instruction]:
    """One instruction of each kind that may differ in what it needs."""
    found: dict[object, ir.Instruction] = {}
    for each in instructions_in(function):
        if isinstance(each, ir.CallInstr):
            found[each if vars(each).get("attributes") else each.callee] = each
        else:
            found[each.opname, isinstance(each.type, TargetType) and is_tile(each)] = (
                each
            )
    return list(found.values())


def _needs(instruction: ir.Instruction) -> Needs:
    if attributes.call_has(instruction, SME_KERNEL):
        return Needs(streaming=True, za=True)
    return needs(instruction)


def _makes_tile(instruction: ir.Instruction) -> bool:
    return is_tile(instruction) or attributes.call_has(instruction, SME_KERNEL)


def _needs_streaming(function: ir.Function) -> bool:
    """Scalable vectors count, because a CPU with SME may have them in no other mode."""
    return any(
        _needs(each).streaming
        or isinstance(each, llvm_intrinsics.VscaleOp)
        or any(map(_is_scalable, _types_in(each)))
        for each in instructions_in(function)
    )


def _types_in(instruction: ir.Instruction) -> Iterator[ir.Type]:
    yield from (value.type for value in (instruction, *operands_of(instruction)))
    if isinstance(instruction, ir.AllocaInstr):
        yield instruction.allocated_type
    elif isinstance(instruction, ir.GEPInstr) and instruction.source_etype:
        yield instruction.source_etype


def _is_scalable(type_: ir.Type) -> bool:
    if isinstance(type_, ir.BaseStructType):
        return any(map(_is_scalable, type_.elements or ()))
    if isinstance(type_, ir.ArrayType):
        return _is_scalable(type_.element)
    return isinstance(type_, ScalableVectorType) or type_ == _COUNTER


def _addresses_taken(module: ir.Module) -> dict[str, ir.Value]:
    """For each global that is used other than as a callee, by its reference, one such user."""
    users: dict[str, ir.Value] = {}
    for variable in module.global_values:
        if isinstance(variable, ir.GlobalVariable) and variable.initializer is not None:
            mentioned = _REFERENCE.findall(variable.initializer.get_reference())
            users |= dict.fromkeys(
                (name.replace('"', "") for name in mentioned), variable
            )
    for function in defined_functions(module):
        for user in instructions_in(function):
            passed = user.args if isinstance(user, ir.CallInstr) else operands_of(user)
            users |= {f"@{v.name}": user for v in passed if isinstance(v, ir.Function)}
    return users


def _own_za_for_callees(function: ir.Function) -> None:
    if attributes.has_za(function):
        return
    call = next(filter(attributes.shares_za, instructions_in(function)), None)
    if call is None:
        return
    if attributes.AGNOSTIC_ZA in function.attributes:
        raise error_at(
            call,
            f"this call shares ZA, but @{function.name} is marked {attributes.AGNOSTIC_ZA}",
        )
    add_attributes(function, attributes.NEW_ZA)


def _harden(function: ir.Function) -> None:
    """Steers LLVM away from a miscompile, and from support routines."""
    if any(
        new in function.attributes for new in (attributes.NEW_ZA, attributes.NEW_ZT0)
    ):
        add_attributes(function, KEEP_LINK_REGISTER)
    if attributes.is_streaming(function):
        # A loop that became memset would call __arm_sc_memset, which few libraries have.
        add_attributes(function, string_attribute("no-builtins"))
        # Unwind tables for a switch of mode call __arm_get_current_vg.
        if not any(map(_may_unwind, _samples(function))):
            add_attributes(function, "nounwind")


def _may_unwind(instruction: ir.Instruction) -> bool:
    if isinstance(instruction, ir.CallInstr):
        return not (instruction in _OPS or attributes.call_has(instruction, "nounwind"))
    return instruction.opname == "resume"

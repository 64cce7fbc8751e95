"""Changing the parameters of a function, and the arguments of a call, in place."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from llvmlite import ir

from dialectgen.ir.core.calls import Call, Invoke
from dialectgen.ir.edit.building import same_type
from dialectgen.ir.edit.operands import set_operands
from dialectgen.ir.edit.slots import forget_text

Places = Mapping[int, int]
"""The new number of each parameter that stays."""


def set_signature(function: ir.Function, signature: ir.FunctionType) -> None:
    """Leaves `function.args` to the caller."""
    function.ftype = signature
    function.return_value.type = signature.return_type
    if hasattr(function.type, "pointee"):
        function.type = signature.as_pointer(function.type.addrspace)
        for value in function.module.global_values:
            if isinstance(value, ir.GlobalVariable) and value.initializer is function:
                value.value_type = function.type  # llvmlite compares the two.


def set_call(
    call: ir.CallInstr,
    callee: ir.Value,
    arguments: Sequence[ir.Value],
    signature: ir.FunctionType,
) -> None:
    """`signature` is the call's new type. Its own `type` is left to the caller."""
    is_direct = isinstance(callee, ir.Function) and same_type(callee.ftype, signature)
    pin_signature(call, None if is_direct else signature)
    set_operands(call, [callee, *arguments])


def pin_signature(call: ir.CallInstr, signature: ir.FunctionType | None) -> None:
    """With None, the call has its callee's type, whatever that becomes."""
    if not isinstance(call, Call):
        call.__class__ = Invoke if isinstance(call, ir.InvokeInstr) else Call
    vars(call)["_signature"] = signature
    forget_text(call)


def renumber(holder: ir.Function | ir.CallInstr, places: Places) -> None:
    """Mends or drops what names parameters by their numbers."""
    attributes = holder.attributes
    for attribute in [each for each in attributes if each.startswith("allocsize(")]:
        attributes.discard(attribute)
        numbers = [places.get(int(each)) for each in re.findall(r"\d+", attribute)]
        if None not in numbers:
            set.add(attributes, f"allocsize({','.join(map(str, numbers))})")
    holder.metadata.pop("callback", None)


def drop_argument_memory(holder: ir.Function | ir.CallInstr) -> None:
    """What was reached through a pointer argument no longer is."""
    attributes = holder.attributes
    attributes.difference_update([each for each in attributes if _ARGMEM.match(each)])


_ARGMEM = re.compile(r"memory\(.*argmem|(inaccessiblemem_or_)?argmemonly")

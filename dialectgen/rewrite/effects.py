"""What an instruction may do besides giving a value, by its opcode and its attributes."""

import re
from collections.abc import Iterable
from enum import Flag, auto
from functools import lru_cache

from llvmlite import ir

from dialectgen.ir.core.calls import has_bundles
from dialectgen.ir.core.opcodes import BINARY
from dialectgen.ir.edit.blocks import track
from dialectgen.ir.edit.slots import is_debug_use
from dialectgen.runtime.ops.callees import INTRINSIC_PREFIX
from dialectgen.runtime.ops.op import Op, spec_of


class Effects(Flag):
    NONE = 0
    READS = auto()
    WRITES = auto()
    MAY_NOT_RETURN = auto()
    """It may throw, loop for ever or end the program."""
    CONVERGENT = auto()
    DISTINCT = auto()
    """Two of them are not one: each allocates, or its author asked to keep them apart."""


_ANY = Effects.READS | Effects.WRITES | Effects.MAY_NOT_RETURN
_PURE = (
    BINARY
    | {"fneg", "freeze", "icmp", "fcmp", "phi", "select", "getelementptr"}
    | {
        "extractelement",
        "insertelement",
        "shufflevector",
        "extractvalue",
        "insertvalue",
    }
)
_BY_COPY = ("byval", "inalloca", "preallocated")
_KEPT_APART = ("nomerge", "allockind", "allocsize")
_OLD_MEMORY = {"readnone": "memory(none)", "readonly": "memory(read)"}


def effects_of(instruction: ir.Instruction) -> Effects:
    opname = instruction.opname
    if opname in _PURE or isinstance(instruction, ir.CastInstr):
        return Effects.NONE
    if opname == "call" and isinstance(instruction, ir.CallInstr):
        return _call_effects(instruction)
    if opname == "load" and not getattr(instruction, "volatile", False):
        return Effects.READS
    return Effects.DISTINCT if opname == "alloca" else _ANY


def _call_effects(call: ir.CallInstr) -> Effects:
    callee, own = call.operands[0], frozenset(vars(call).get("attributes", ()))
    if getattr(callee, "side_effect", False) or is_debug_use(call):
        return _ANY
    if has_bundles(call) or call.tail == "musttail":
        return _ANY
    attributes = own.union(_callee_attributes(call))
    effects = _attribute_effects(attributes)
    if any(map(_copies_argument, vars(call).get("arg_attributes", {}).values())):
        effects |= Effects.READS
    return effects | Effects.DISTINCT if _returns_fresh_memory(call) else effects


def _callee_attributes(call: ir.CallInstr) -> Iterable[str]:
    callee = call.operands[0]
    declared = callee.attributes if isinstance(callee, ir.Function) else ()
    if not isinstance(call, Op):
        return declared
    # A declaration that was written by hand may leave out an op's traits. No op is
    # invoked, so one that has no `NoUnwind` still does not throw.
    spec = spec_of(call)
    implied = () if spec.name.startswith(INTRINSIC_PREFIX) else ("nounwind",)
    return (*declared, *spec.attributes, *implied)


def _copies_argument(attributes: Iterable[str]) -> bool:
    """The caller makes the copy, so the callee's `memory(...)` does not cover it."""
    return any(each.startswith(_BY_COPY) for each in attributes)


def _returns_fresh_memory(call: ir.CallInstr) -> bool:
    if not isinstance(call.type, ir.PointerType):
        return False
    callee = call.operands[0]
    declared = callee.return_value.attributes if isinstance(callee, ir.Function) else ()
    return "noalias" in (*declared, *(call.cconv or "").split())


@lru_cache(maxsize=1024)
def _attribute_effects(attributes: frozenset[str]) -> Effects:
    """Each attribute, of the call or of its callee, is a promise that rules some out."""
    if "returns_twice" in attributes:
        return _ANY
    effects = _ANY
    for attribute in attributes:
        attribute = _OLD_MEMORY.get(attribute, attribute)
        if attribute.startswith(_KEPT_APART):
            effects |= Effects.DISTINCT
        elif attribute.startswith("memory("):
            accesses = " ".join(re.findall(r"(\w+)\s*[,)]", attribute))
            if "read" not in accesses:
                effects &= ~Effects.READS
            if "write" not in accesses:
                effects &= ~Effects.WRITES
    if attributes >= {"willreturn", "nounwind"}:
        effects &= ~Effects.MAY_NOT_RETURN
    return effects | Effects.CONVERGENT if "convergent" in attributes else effects


_HARMLESS = frozenset(
    Effects(bits)
    for bits in range(1 << len(Effects))
    if not Effects(bits) & (Effects.WRITES | Effects.MAY_NOT_RETURN)
)


def is_removable(instruction: ir.Instruction) -> bool:
    """Whether the instruction's value is all that would be missed."""
    return instruction.opname in _PURE or effects_of(instruction) in _HARMLESS


def is_dead(instruction: ir.Instruction) -> bool:
    """Whether nothing uses the instruction, and it returns without writing to memory."""
    uses = track(instruction.parent.parent)
    return not uses.is_used(instruction) and is_removable(instruction)

"""What an instruction may do besides giving a value, by its opcode and its attributes."""

import re
from enum import Flag, auto
from functools import lru_cache

from llvmlite import ir

from dialectgen.ir.core.opcodes import BINARY, CASTS
from dialectgen.ir.edit.blocks import track
from dialectgen.ir.edit.slots import is_debug_use
from dialectgen.runtime.ops.op import Op, spec_of


class Effects(Flag):
    NONE = 0
    READS = auto()
    WRITES = auto()
    MAY_NOT_RETURN = auto()
    CONVERGENT = auto()
    ALLOCATES = auto()


_ANY = Effects.READS | Effects.WRITES | Effects.MAY_NOT_RETURN
_PURE = (
    BINARY
    | CASTS
    | {"fneg", "freeze", "icmp", "fcmp", "phi", "select", "getelementptr"}
    | {
        "extractelement",
        "insertelement",
        "shufflevector",
        "extractvalue",
        "insertvalue",
    }
)
_OLD_MEMORY = {"readnone": "memory(none)", "readonly": "memory(read)"}


def effects_of(instruction: ir.Instruction) -> Effects:
    opname = instruction.opname
    if opname in _PURE:
        return Effects.NONE
    if opname == "call" and isinstance(instruction, ir.CallInstr):
        return _call_effects(instruction)
    if opname == "load" and not getattr(instruction, "volatile", False):
        return Effects.READS
    return Effects.ALLOCATES if opname == "alloca" else _ANY


def _call_effects(call: ir.CallInstr) -> Effects:
    callee, own = call.operands[0], frozenset(vars(call).get("attributes", ()))
    if getattr(callee, "side_effect", False) or is_debug_use(call):
        return _ANY
    if getattr(call, "extra_operands", ()) or call.tail == "musttail":
        return _ANY
    declared = callee.attributes if isinstance(callee, ir.Function) else ()
    # A declaration that was written by hand may leave out an op's traits.
    traits = spec_of(call).attributes if isinstance(call, Op) else ()
    return _attribute_effects(own.union(declared, traits))


@lru_cache(maxsize=1024)
def _attribute_effects(attributes: frozenset[str]) -> Effects:
    """Each attribute, of the call or of its callee, is a promise that rules some out."""
    effects = _ANY
    for attribute in attributes:
        attribute = _OLD_MEMORY.get(attribute, attribute)
        if attribute.startswith("memory("):
            accesses = " ".join(re.findall(r"(\w+)\s*[,)]", attribute))
            if "read" not in accesses:
                effects &= ~Effects.READS
            if "write" not in accesses:
                effects &= ~Effects.WRITES
    if "willreturn" in attributes:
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

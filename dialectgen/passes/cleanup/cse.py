"""Common subexpression elimination."""

from collections.abc import Hashable

from llvmlite import ir

from dialectgen.dialects.passes import CseBase
from dialectgen.ir import TokenType
from dialectgen.ir.analysis.cfg import Dominators, predecessor_map
from dialectgen.ir.core.constants import string_value
from dialectgen.ir.edit.blocks import defined_functions
from dialectgen.ir.edit.operands import operands_of
from dialectgen.ir.edit.slots import is_debug_use
from dialectgen.rewrite import Rewriter, register_pass
from dialectgen.rewrite.effects import Effects, effects_of
from dialectgen.rewrite.value_keys import type_key, value_key
from dialectgen.runtime.ops.kinds import STRING
from dialectgen.runtime.ops.op import Op, spec_of

_COMMUTATIVE = frozenset({"add", "mul", "and", "or", "xor", "fadd", "fmul"})
_UNIQUE = Effects.WRITES | Effects.DISTINCT


@register_pass
class Cse(CseBase):
    def run(self, module: ir.Module) -> None:
        for function in defined_functions(module):
            _merge_duplicates(function)


def _merge_duplicates(function: ir.Function) -> None:
    rw, dominators = Rewriter(), Dominators(function)
    predecessors = predecessor_map(function)
    # In this order, an entry that stops dominating never does again.
    available: dict[Hashable, ir.Instruction] = {}
    # The state of memory is named by the last write, or by the last meeting of paths.
    memory_after: dict[ir.Block, ir.Value] = {}
    is_coroutine = "presplitcoroutine" in function.attributes
    for block in dominators.preorder():
        sources = predecessors[block]
        memory = memory_after[sources[0]] if len(sources) == 1 else block
        for instruction in list(block.instructions):
            effects = effects_of(instruction)
            if effects & _UNIQUE or isinstance(
                instruction.type, ir.VoidType | TokenType
            ):
                if Effects.WRITES in effects and _touches_memory(instruction):
                    memory = instruction
                continue
            # After a suspend, a call may run on another thread, and give another value.
            if is_coroutine and isinstance(instruction, ir.CallInstr):
                continue
            # Other threads reach a convergent op in another block.
            is_local = Effects.CONVERGENT in effects or instruction.opname == "phi"
            state = memory if Effects.READS in effects else None
            key = _computation(instruction), state, block if is_local else None
            earlier = available.get(key)
            if earlier is not None and dominators.dominates(earlier.parent, block):
                rw.replace(instruction, earlier)
            else:
                available[key] = instruction
        memory_after[block] = memory


def _touches_memory(instruction: ir.Instruction) -> bool:
    is_inert = instruction.opname in ("br", "switch", ";")
    return not is_inert and not is_debug_use(instruction)


def _computation(instruction: ir.Instruction) -> Hashable:
    """Equal for instructions that compute the same from the same state of memory."""
    operands = [value_key(each) for each in operands_of(instruction)]
    if isinstance(instruction, Op):
        for field in spec_of(instruction).operands:
            if field.kind is STRING:  # Each op has its own copy of a string.
                text = string_value(instruction.args[field.index])
                operands[field.index + 1] = text or operands[field.index + 1]
    promises = instruction.metadata.items()
    return (
        instruction.opname,
        type_key(instruction.type),
        frozenset(operands) if instruction.opname in _COMMUTATIVE else tuple(operands),
        frozenset(instruction.flags),
        frozenset(promise for promise in promises if promise[0] != "dbg"),
        _details(instruction),
    )


def _details(instruction: ir.Instruction) -> Hashable:
    match instruction:
        case ir.CallInstr():
            arguments = instruction.arg_attributes.items()
            return (
                instruction.cconv or "",
                frozenset(instruction.fastmath | instruction.attributes),
                frozenset((index, frozenset(each)) for index, each in arguments),
            )
        case ir.CompareInstr():
            return instruction.op
        case ir.GEPInstr():
            return type_key(instruction.source_etype), instruction.inbounds
        case ir.ExtractValue() | ir.InsertValue():
            return tuple(instruction.indices)
    return None

"""Canonicalization."""

from llvmlite import ir

from dialectgen.dialects.passes import CanonicalizeBase
from dialectgen.ir import Poison, TokenType
from dialectgen.ir.analysis.cfg import reverse_post_order
from dialectgen.ir.edit.blocks import defined_functions
from dialectgen.ir.edit.operands import operands_of
from dialectgen.passes.cleanup.folds import CORE_PATTERNS
from dialectgen.passes.cleanup.meanings import fold_meanings
from dialectgen.rewrite import (
    Pattern,
    Rewriter,
    apply_patterns,
    register_pass,
    remove_unused_declarations,
)
from dialectgen.rewrite.patterns.selection import canonical_patterns


@register_pass
class Canonicalize(CanonicalizeBase):
    def run(self, module: ir.Module) -> None:
        for function in defined_functions(module):
            _untie_unreachable_values(function)
        patterns: list[Pattern] = [*canonical_patterns(), *CORE_PATTERNS]
        fold_meanings(module)
        while apply_patterns(module, patterns) and fold_meanings(module):
            pass
        remove_unused_declarations(module)


def _untie_unreachable_values(function: ir.Function) -> None:
    """Unreachable values may use each other in a circle, which a fold would go round."""
    reachable = set(reverse_post_order(function))
    blocks = (each for each in function.blocks if each not in reachable)
    instructions = [each for block in blocks for each in block.instructions]
    later = set(filter(_may_be_poison, instructions))
    for instruction in instructions:
        for operand in later.intersection(
            each
            for each in operands_of(instruction)
            if isinstance(each, ir.Instruction)
        ):
            Rewriter().replace_operand(instruction, operand, Poison(operand.type))
        later.discard(instruction)


def _may_be_poison(value: ir.Instruction) -> bool:
    # LLVM wants to see the very slot where `swifterror` or a lifetime marker names one.
    return not isinstance(value.type, TokenType) and value.opname != "alloca"

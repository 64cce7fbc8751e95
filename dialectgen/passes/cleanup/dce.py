"""Dead code elimination."""

from llvmlite import ir

from dialectgen.dialects.passes import DceBase
from dialectgen.ir.edit.blocks import defined_functions, instructions_in
from dialectgen.ir.edit.operands import operands_of
from dialectgen.ir.edit.slots import is_debug_use
from dialectgen.rewrite import Rewriter, register_pass, remove_unused_declarations
from dialectgen.rewrite.effects import is_removable


@register_pass
class Dce(DceBase):
    def run(self, module: ir.Module) -> None:
        for function in defined_functions(module):
            Rewriter().erase(*_unneeded(function))
        remove_unused_declarations(module)


def _unneeded(function: ir.Function) -> list[ir.Instruction]:
    """Works back from the side effects, so that values in a dead cycle are found too."""
    instructions = [
        each for each in instructions_in(function) if not is_debug_use(each)
    ]
    pending = [each for each in instructions if not is_removable(each)]
    needed = set(pending)
    while pending:
        for operand in operands_of(pending.pop()):
            if isinstance(operand, ir.Instruction) and operand not in needed:
                needed.add(operand)
                pending.append(operand)
    return [each for each in instructions if each not in needed]

"""Removing the declarations that rewriting leaves unused."""

import re

from llvmlite import ir

from dialectgen.ir.core.symbols import remove_global
from dialectgen.ir.edit.blocks import instructions_in
from dialectgen.ir.edit.operands import operands_of
from dialectgen.runtime.ops.op import op_class_of

_GLOBAL_NAME = re.compile(r'@(?:"([^"]*)"|([-\w.$]+))')


def remove_unused_declarations(module: ir.Module) -> None:
    """Removes the declarations of ops that the module no longer has."""
    unused = {
        function.name: function
        for function in module.functions
        if function.is_declaration and op_class_of(function)
    }
    if not unused:
        return
    # Only their text says what constants and metadata refer to.
    texts = [str(node) for node in module.metadata]
    for value in module.global_values:
        if not isinstance(value, ir.Function):
            texts.append(str(value))
            continue
        for instruction in instructions_in(value):
            for operand in operands_of(instruction):
                if isinstance(operand, ir.Function):
                    unused.pop(operand.name, None)
                elif isinstance(operand, ir.Constant):
                    texts.append(operand.get_reference())
    for quoted, bare in _GLOBAL_NAME.findall("\n".join(texts)):
        unused.pop(quoted or bare, None)
    for function in unused.values():
        remove_global(function)

"""Removing the declarations that rewriting leaves unused."""

from llvmlite import ir

from dialectgen.ir.core.symbols import remove_global
from dialectgen.ir.core.unread import possible_users
from dialectgen.ir.edit.blocks import instructions_in
from dialectgen.ir.edit.operands import operands_of
from dialectgen.ir.edit.references import globals_in, held_by, holders
from dialectgen.runtime.ops.op import op_class_of


def remove_unused_declarations(module: ir.Module) -> None:
    """Removes the declarations of ops that the module no longer has."""
    unused = {
        function.name: function
        for function in module.functions
        if function.is_declaration and op_class_of(function)
    }
    if not unused:
        return
    values = [value for holder in holders(module) for value in held_by(holder)]
    for function in possible_users(module, lambda each: each.name in unused):
        for instruction in instructions_in(function):
            values += operands_of(instruction)
    for value in values:
        if not isinstance(value, ir.Instruction):
            for used in globals_in(value, module):
                unused.pop(used.name, None)
    for function in unused.values():
        remove_global(function)

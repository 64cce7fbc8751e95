"""Finding the declarations of ops, and removing those that rewriting leaves unused."""

from llvmlite import ir

from dialectgen.ir.core.symbols import remove_global
from dialectgen.ir.core.unread import possible_users
from dialectgen.ir.edit.blocks import instructions_in
from dialectgen.ir.edit.references import globals_in, held_by, holders
from dialectgen.ir.edit.slots import non_local_operands
from dialectgen.runtime import OpSet
from dialectgen.runtime.ops.op import op_class_of


def declarations_of(module: ir.Module, ops: OpSet) -> list[ir.Function]:
    """A pass whose ops are not even declared has no need to walk the module."""
    return [each for each in module.functions if each in ops]


def remove_unused_declarations(module: ir.Module) -> None:
    """Removes the declarations of ops that the module no longer has."""
    unused = {
        function.name: function
        for function in module.functions
        if function.is_declaration and op_class_of(function)
    }
    if not unused:
        return
    users = possible_users(module, lambda each: each.name in unused)
    instructions = [each for user in users for each in instructions_in(user)]
    for callee in {each.operands[0] for each in instructions if each.opname == "call"}:
        if isinstance(callee, ir.Function):
            unused.pop(callee.name, None)
    if not unused:
        return
    values = [value for holder in holders(module) for value in held_by(holder)]
    values += non_local_operands(instructions)
    for value in values:
        if isinstance(value, ir.Function):
            unused.pop(value.name, None)
        elif not isinstance(getattr(value, "constant", None), int):
            for used in globals_in(value, module):
                unused.pop(used.name, None)
    for function in unused.values():
        remove_global(function)

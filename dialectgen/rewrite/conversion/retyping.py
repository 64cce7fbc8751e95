"""Changing the type of one value, unchecked."""

from llvmlite import ir

from dialectgen.ir.edit.annotations import (
    drop_typed_annotations,
    fitting,
    keep_on_result,
    kept,
)
from dialectgen.ir.edit.building import same_type
from dialectgen.ir.edit.operands import map_operands
from dialectgen.ir.edit.signatures import set_signature
from dialectgen.ir.edit.slots import forget_text
from dialectgen.rewrite.conversion.constants import blank_like
from dialectgen.rewrite.edit.instructions import all_users


def set_type(value: ir.Instruction | ir.Argument, type_: ir.Type) -> None:
    old, value.type = value.type, type_

    def follow(operand: ir.Value) -> ir.Value:
        blank = blank_like(operand, type_) if same_type(operand.type, old) else None
        return blank or operand

    if isinstance(value, ir.Argument):
        function = value.parent
        result, var_arg = function.ftype.return_type, function.ftype.var_arg
        parameters = [argument.type for argument in function.args]
        set_signature(function, ir.FunctionType(result, parameters, var_arg))
    else:
        map_operands(value, follow)
    if not same_type(old, type_):
        _drop_annotations(value)
    for user in list(all_users(value)):
        map_operands(user, lambda operand: operand)


def _drop_annotations(value: ir.Instruction | ir.Argument) -> None:
    keeps = fitting(value.type)
    if isinstance(value, ir.Argument):
        value.attributes = kept(value.attributes, keeps)
    else:
        drop_typed_annotations(value)
        if isinstance(value, ir.CallInstr):
            keep_on_result(value, keeps)
    for user in all_users(value):
        if isinstance(user, ir.CallInstr):
            for number, own in user.arg_attributes.items():
                if user.args[number] is value:
                    user.arg_attributes[number] = kept(own, keeps)
            forget_text(user)

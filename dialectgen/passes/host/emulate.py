"""The pass that replaces Arm's intrinsics with loops over memory."""

from llvmlite import ir

from dialectgen.ir import string_attribute
from dialectgen.passes.host.groups import COUNTER, Groups
from dialectgen.passes.host.lanes import I16, Lanes
from dialectgen.passes.host.masks import NeutralIntrinsics
from dialectgen.passes.host.products import Products
from dialectgen.passes.host.za import Moves, Za
from dialectgen.rewrite import Pass, register_pass, remove_unused_declarations
from dialectgen.runtime import Visitor, combine, handles

_NEW_ZA = string_attribute("aarch64_new_za")
# Attributes that would mislead the code generator of another CPU.
_ARM_ATTRIBUTES = ('"aarch64_', '"target-cpu"', '"target-features"', '"tune-cpu"')


@register_pass
class EmulateSme(Pass):
    """The result still has scalable vectors, and suits every vector length."""

    name = "emulate-sme"
    summary = "replace SME and SVE intrinsics with loops, and keep ZA in memory"

    def run(self, module: ir.Module) -> None:
        lanes = Lanes(module)
        za = Za(lanes)
        functions = list(module.functions)
        visitor = combine(
            _CallAttributes(),
            Moves(lanes, za),
            Products(lanes, za),
            Groups(lanes),
            NeutralIntrinsics(lanes),
        )
        visitor.visit(module)
        for function in functions:
            if _NEW_ZA in function.attributes and not function.is_declaration:
                za.open(function)
            _drop_arm_attributes(function)
        remove_unused_declarations(module)
        lanes.rw.convert_types(module, lambda type_: I16 if type_ == COUNTER else None)


class _CallAttributes(Visitor):
    @handles(ir.CallInstr)
    def drop(self, call: ir.CallInstr) -> None:
        _drop_arm_attributes(call)


def _drop_arm_attributes(owner: ir.Function | ir.CallInstr) -> None:
    attributes = owner.attributes
    attributes.difference_update(
        [a for a in attributes if a.startswith(_ARM_ATTRIBUTES)]
    )

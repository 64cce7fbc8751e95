"""The pass that replaces Arm's intrinsics with loops over memory."""

from llvmlite import ir

from dialectgen.dialects.passes import EmulateSmeBase
from dialectgen.ir import add_attributes
from dialectgen.passes.host.groups import Groups
from dialectgen.passes.host.lanes import Lanes
from dialectgen.passes.host.masks import NeutralIntrinsics
from dialectgen.passes.host.outlining import Outliner
from dialectgen.passes.host.products import Products
from dialectgen.passes.host.table import Table
from dialectgen.passes.host.za import Moves, Za
from dialectgen.passes.sme.attributes import NEW_ZA, NEW_ZT0
from dialectgen.rewrite import register_pass, remove_unused_declarations
from dialectgen.runtime import Order, Visitor, combine, handles

# Attributes that would mislead the code generator of another CPU.
_ARM_ATTRIBUTES = ('"aarch64_', '"target-cpu"', '"target-features"', '"tune-cpu"')


@register_pass
class EmulateSme(EmulateSmeBase):
    """The result still has scalable vectors, and suits every vector length."""

    def run(self, module: ir.Module) -> None:
        lanes = Lanes(module)
        za, table = Za(lanes), Table(lanes)
        outliner = Outliner(lanes)
        for function in list(module.functions):
            if not function.is_declaration:
                # Meeting a vector before its uses saves a copy. The second walk is for
                # blocks that nothing reaches.
                outliner.visit(function, order=Order.REVERSE_POST_ORDER)
                combine(_CallAttributes(), outliner).visit(function)
                if NEW_ZA in function.attributes:
                    za.open(function)
                if NEW_ZT0 in function.attributes:
                    table.open(function)
            _drop_arm_attributes(function)
        lowerings = combine(
            Moves(lanes, za),
            Products(lanes, za),
            Groups(lanes),
            table,
            NeutralIntrinsics(lanes),
        )
        for routine in outliner.routines.values():
            lowerings.visit(routine)
        for function in (*outliner.callers, *outliner.routines.values()):
            _leave_unoptimised(function)
        lanes.erase_unused_values()
        remove_unused_declarations(module)


def _leave_unoptimised(function: ir.Function) -> None:
    """Run time is spent in the loops over lanes, and compile time in what calls them."""
    function.attributes.difference_update(
        ("alwaysinline", "minsize", "optsize", "optdebug")
    )
    add_attributes(function, "noinline", "optnone")


class _CallAttributes(Visitor):
    @handles(ir.CallInstr)
    def drop(self, call: ir.CallInstr) -> None:
        _drop_arm_attributes(call)


def _drop_arm_attributes(owner: ir.Function | ir.CallInstr) -> None:
    attributes = owner.attributes
    attributes.difference_update(
        [a for a in attributes if a.startswith(_ARM_ATTRIBUTES)]
    )

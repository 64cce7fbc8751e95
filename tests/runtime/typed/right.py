"""Correct use of generated code, which type checkers must accept as it is."""

from typing import assert_type

from llvmlite import ir

from dialectgen.ir import format_module
from dialectgen.runtime import OpMap, OpSet, Order, Walk, handles, module_state, verify
from generated import lab


class Totals:
    def __init__(self, module: ir.Module) -> None:
        self.rounds = 0


class Count(lab.Visitor):
    def visit_mix(self, op: lab.MixOp) -> None:
        module_state(op.module, Totals).rounds += op.rounds

    @handles(ir.LoadInstr, OpSet([lab.LaneOp, "add"]))
    def other(self, instruction: ir.Instruction) -> Walk:
        return Walk.STOP


def main() -> None:
    module, i32 = ir.Module(), ir.IntType(32)
    function = ir.Function(module, ir.FunctionType(ir.VoidType(), []), "f")
    builder = ir.IRBuilder(function.append_basic_block())
    ops, zero = (
        lab.Builder(builder),
        ir.Constant(ir.VectorType(ir.FloatType(), 4), None),
    )

    mix = ops.mix(zero, i32(1), rounds=2, name="mixed")
    mix.rounds += 3
    builder.fadd(mix, mix.result)
    assert_type(ops.round(layout=lab.Layout.Rows).layout, lab.Layout)
    assert_type(ops.log([mix, zero]).values, tuple[ir.Value, ...])
    assert_type(lab.BoxType(2, i32, lab.Layout.Rows).slots, int)
    assert_type(OpMap({lab.MixOp: 1.5}).get(mix), float | None)
    assert_type(OpSet([lab.MixOp]) | OpSet(["add"]), OpSet)
    assert mix in OpSet([lab.LaneOp]) and mix in OpMap({lab.MixOp: 1, "add": 2})
    match ops.first(mix):
        case lab.FirstOp(lab.MixOp(_, seed, rounds)):
            assert_type(seed, ir.Value)
            assert_type(rounds, int)
    builder.ret_void()
    lab.KernelInfo(label="k", element=ir.FloatType()).write(function)
    assert_type(lab.KernelInfo.read(function), lab.KernelInfo | None)

    Count().visit(module, order=Order.REVERSE_POST_ORDER)
    assert not verify(module)
    print(format_module(module))

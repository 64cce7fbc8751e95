"""Type checkers must reject each line that has a comment, and no other."""

from llvmlite import ir

from generated import lab


def mistakes(ops: lab.Builder, value: ir.Value, op: lab.MixOp) -> None:
    ops.mix("x", value, 2)  # a string as an operand
    ops.round(layout=1)  # an int for an enum
    ops.mix(value, value)  # a missing operand
    print(op.matrx)  # a misspelt accessor
    op.round = 3  # a misspelt setter
    op.result = value  # a read-only property
    op.seed = 3  # an int as an operand
    ops.mix(value, value, value)  # a value as an attribute
    ops.size(value)  # a value as a type
    lab.Tiling(layout=1)  # an int for an enum, in a struct
    lab.KernelInfo(label="k")  # a missing field
    ops.mixx(value, value, 2)  # a misspelt builder
    ops.round().layout = 0  # an int for an enum, in a setter


class Mistaken(lab.Visitor):
    def visit_mix(self, op: lab.MarkOp) -> None: ...  # another op's class

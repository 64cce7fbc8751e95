"""Stands for a user's program. Never edit it."""

import stored
from llvmlite import ir

from dialectgen.ir import format_module
from dialectgen.rewrite import PassManager
from dialectgen.runtime import OperandError, parse_module, verify
from dialectgen.target import Jit

I32, F32 = ir.IntType(32), ir.FloatType()
function = ir.Function(ir.Module(), ir.FunctionType(I32, [I32, I32]), "f")
x, y = function.args
builder = ir.IRBuilder(function.append_basic_block())
build = stored.Builder(builder)
least = builder.select(builder.icmp_unsigned("<", x, y), x, y)
half = build.mean(I32(0), builder.mul(least, I32(8)))
unit = build.wrap(build.mean(half, build.mean(I32(10), I32(30))))
builder.ret(build.unwrap(unit))
print(unit.type.bits, stored.COSTS[stored.MeanOp].cycles)
try:
    build.mean(F32(1), F32(2))
except OperandError as error:
    print("refused", error.op, error.operand)

builder.position_at_start(builder.block)
build.filter(F32(1), [0.25, 2])
module = parse_module(format_module(function.module))
unused = module.get_global("f").blocks[0].instructions[0]
print(unused.taps, unused.gain, verify(module))

PassManager("canonicalize").run(module)
print(*(each.opname for each in module.get_global("f").blocks[0].instructions))
print(Jit(module)["f"](7, 9))

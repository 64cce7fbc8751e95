"""Stands for a user's program. Never edit it."""

import stored
from llvmlite import ir

from dialectgen.ir import format_module, verify_llvm
from dialectgen.rewrite import PassManager, apply_patterns
from dialectgen.runtime import OperandError, parse_module, verify

I32 = ir.IntType(32)
parameters = [I32, ir.VectorType(ir.FloatType(), 4), ir.PointerType()]
function = ir.Function(ir.Module(), ir.FunctionType(I32, parameters), "f")
x, whole, to = function.args
builder = ir.IRBuilder(function.append_basic_block())
build = stored.Builder(builder)
shifted = build.shift(build.shift(x, 3), by=4)
halves = build.split(whole)
box = build.make(stored.BoxType(I32, 8), I32)
build.log("hello", stored.Access.Low | stored.Access.High, to, [box, x])
builder.ret(shifted)
stored.Plan(depth=2).write(function)
try:
    build.shift(x, 32)
except OperandError as error:
    print("refused", error.op, error.operand)

module = parse_module(format_module(function.module))


class Show(stored.Visitor):
    def visit_shift(self, op):
        print("shift", op.by, op.mode.name, isinstance(op, stored.Unary))

    def visit_log(self, op):
        print("log", op.text, int(op.access), op.values[0].type.size)


class Tidy(stored.TidyBase):
    def run(self, module):
        print("rounds", self.rounds)
        apply_patterns(module, stored.PATTERNS)


PassManager([Tidy(rounds=5)]).run(module)
Show().visit(module)
verify_llvm(module)
print(verify(module), halves.type, stored.Plan.read(module.get_global("f")))

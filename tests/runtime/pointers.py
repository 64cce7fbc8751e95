"""Prints ops on every kind of pointer. llvmlite reads its pointer mode once, on import."""

from pathlib import Path

from llvmlite import ir

from dialectgen.ir import format_module
from dialectgen.runtime import verify
from tests.support.dialects import import_model, model_of

lab = import_model(model_of(Path(__file__).with_name("lab.td").read_text()))["lab"]
i8, i32 = ir.IntType(8), ir.IntType(32)
pointers = [i32.as_pointer(), ir.PointerType(), i8.as_pointer(), i32.as_pointer(3)]
vectors = [ir.VectorType(pointer, 2) for pointer in pointers[:3]]
module = ir.Module()
function = ir.Function(module, ir.FunctionType(ir.VoidType(), pointers + vectors), "f")
builder = ir.IRBuilder(function.append_basic_block())
for argument in function.args[:4]:
    lab.Builder(builder).load(argument)
for argument in function.args[4:]:
    lab.Builder(builder).keep(argument)
builder.ret_void()
assert verify(module) == []
print(format_module(module))

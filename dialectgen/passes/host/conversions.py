"""The routines that LLVM calls on a CPU that cannot convert 16-bit floats itself."""

from llvmlite import ir

from dialectgen.ir import BFloatType
from dialectgen.passes.host.floats import F32, F64, from_double, to_double
from dialectgen.passes.host.lanes import storage
from dialectgen.rewrite import Rewriter

CONVERSIONS: dict[str, tuple[ir.Type, ir.Type]] = {
    "__extendhfsf2": (ir.HalfType(), F32),
    "__extendhfdf2": (ir.HalfType(), F64),
    "__truncsfhf2": (F32, ir.HalfType()),
    "__truncdfhf2": (F64, ir.HalfType()),
    "__truncsfbf2": (F32, BFloatType()),
    "__truncdfbf2": (F64, BFloatType()),
}


def conversion_routines() -> ir.Module:
    module = ir.Module()
    for name, (source, result) in CONVERSIONS.items():
        function = ir.Function(module, ir.FunctionType(result, [source]), name)
        rw = Rewriter(function.append_basic_block())
        (given,) = function.args
        exact = to_double(rw, source, rw.bitcast(given, storage(source)))
        rw.ret(rw.bitcast(from_double(rw, result, exact), result))
    return module

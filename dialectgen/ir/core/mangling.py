"""llvmlite's types as they are spelt in the names of overloaded functions."""

from llvmlite import ir

from dialectgen.ir.core.types import ScalableVectorType, TargetType
from dialectgen.mangling import spell


def mangle(type_: ir.Type) -> str:
    """LLVM's spelling of a type in a name. Raises ValueError for `token` and `label`."""
    match type_:
        case ir.IntType():
            return spell("integer", type_.width)
        case ir.VectorType():
            scalable = int(isinstance(type_, ScalableVectorType))
            return spell("vector", mangle(type_.element), type_.count, scalable)
        case ir.PointerType():
            return spell("pointer", type_.addrspace)
        case ir.ArrayType():
            return spell("array", mangle(type_.element), type_.count)
        case ir.LiteralStructType():
            return spell("struct", *map(mangle, type_.elements))
        case ir.IdentifiedStructType():
            # llvmlite gives every struct a name; a number stands for LLVM's lack of one.
            return spell("named struct", "" if type_.name.isdecimal() else type_.name)
        case ir.FunctionType():
            parts = map(mangle, (type_.return_type, *type_.args))
            return spell("function", *parts, "vararg" * type_.var_arg)
        case TargetType():
            parts = map(mangle, type_.types)
            return spell("target", type_.target_name, *parts, *type_.ints)
    return spell(str(type_))

"""Types as they are spelt in the names of overloaded functions."""

from llvmlite import ir

from dialectgen.ir.core.types import ScalableVectorType, TargetType

_KEYWORDS = {
    "half": "f16",
    "bfloat": "bf16",
    "float": "f32",
    "double": "f64",
    "x86_fp80": "f80",
    "fp128": "f128",
    "ppc_fp128": "ppcf128",
    "x86_amx": "x86amx",
    "void": "isVoid",
    "metadata": "Metadata",
}


def mangle(type_: ir.Type) -> str:
    """LLVM's spelling of a type in a name. Raises ValueError for `token` and `label`."""
    match type_:
        case ir.IntType():
            return f"i{type_.width}"
        case ScalableVectorType():
            return f"nxv{type_.count}{mangle(type_.element)}"
        case ir.VectorType():
            return f"v{type_.count}{mangle(type_.element)}"
        case ir.PointerType():
            return f"p{type_.addrspace}"
        case ir.ArrayType():
            return f"a{type_.count}{mangle(type_.element)}"
        case ir.LiteralStructType():
            return f"sl_{''.join(map(mangle, type_.elements))}s"
        case ir.IdentifiedStructType():
            # llvmlite gives every struct a name; a number stands for LLVM's lack of one.
            return "s_s" if type_.name.isdecimal() else f"s_{type_.name}s"
        case ir.FunctionType():
            parts = "".join(map(mangle, (type_.return_type, *type_.args)))
            return f"f_{parts}{'vararg' if type_.var_arg else ''}f"
        case TargetType():
            parameters = (*map(mangle, type_.types), *map(str, type_.ints))
            return f"t{'_'.join((type_.target_name, *parameters))}t"
    if str(type_) not in _KEYWORDS:
        raise ValueError(f"{type_} cannot be part of a name")
    return _KEYWORDS[str(type_)]

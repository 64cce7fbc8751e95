"""Inlines a user's scalar function so that it works on every lane of a vector."""

from collections.abc import Callable, Iterator

from llvmlite import ir

from dialectgen.ir.core.calls import add_function, call_type
from dialectgen.ir.core.constants import unsigned_value
from dialectgen.ir.core.mangling import mangle
from dialectgen.ir.edit.operands import operands_of
from dialectgen.ir.edit.references import globals_in
from dialectgen.ir.edit.slots import is_debug_use
from dialectgen.kernels.elements import BF16, F16, F32, F64, I1, I8, I16, I32, I64
from dialectgen.kernels.loops import Vectors
from dialectgen.rewrite import Rewriter, error_at
from dialectgen.runtime import OpMap, OpSet
from dialectgen.runtime.ops.registry import direct_callee

_LANE_TYPES = (I1, I8, I16, I32, I64, F16, BF16, F32, F64)
_LANE_BY_LANE = OpSet(
    [
        *("add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "icmp"),
        *(
            "fadd",
            "fsub",
            "fmul",
            "fdiv",
            "fneg",
            "fcmp",
            "select",
            "freeze",
            "bitcast",
        ),
        *("trunc", "zext", "sext", "fptrunc", "fpext", "fptosi", "fptoui"),
        *("sitofp", "uitofp"),
    ]
)
_ABS = OpSet(["llvm.abs"])
_DIVISIONS = OpSet(["sdiv", "udiv", "srem", "urem"])
# Those that are instructions on Arm, and overloaded on one type. Each gives its own name.
_INTRINSICS = OpMap(
    (f"llvm.{name}", f"llvm.{name}")
    for name in (
        *("fabs", "copysign", "sqrt", "fma", "fmuladd", "minnum", "maxnum", "minimum"),
        *(
            "maximum",
            "floor",
            "ceil",
            "trunc",
            "rint",
            "nearbyint",
            "round",
            "roundeven",
        ),
        *("abs", "smin", "smax", "umin", "umax"),
        *("sadd.sat", "ssub.sat", "uadd.sat", "usub.sat"),
    )
)
_MOST_INSTRUCTIONS = 500
_REPLACEABLE = ("weak", "linkonce")


def checked_scalar(
    user: ir.Instruction, function: ir.Value, takes: ir.Type, returns: ir.Type
) -> ir.Function:
    """Raises at the first thing that keeps `function` from running on vectors."""
    if not isinstance(function, ir.Function) or function.is_declaration:
        raise error_at(
            user, "an epilogue can apply only a function that this module defines"
        )
    if function.linkage in _REPLACEABLE:
        message = (
            f"@{function.name} is {function.linkage}, so the linker may replace it"
        )
        raise error_at(user, message, hint="an epilogue's function is inlined")
    wanted = ir.FunctionType(returns, [takes])
    if function.ftype != wanted:
        raise error_at(
            user, f"@{function.name} has type {function.ftype}, not {wanted}"
        )
    pending, total = [function], 0
    while pending:
        for each in _body(pending.pop()):
            total += 1
            if total > _MOST_INSTRUCTIONS:
                message = f"@{function.name} inlines to over {_MOST_INSTRUCTIONS} instructions"
                raise error_at(user, message)
            pending += filter(None, [_inlined_callee(each)])
    return function


def _body(function: ir.Function) -> Iterator[ir.Instruction]:
    """The instructions before the `ret`, each of which can be widened."""
    *body, last = function.entry_basic_block.instructions
    if not isinstance(last, ir.Ret):
        hint = "choose between values with select"
        raise error_at(last, "an epilogue's function cannot branch", hint=hint)
    for each in body:
        if is_debug_use(each):
            continue
        if fault := _fault(each):
            hint = "use arithmetic, comparisons, select, casts and loads of globals"
            if isinstance(each, ir.AllocaInstr):
                hint = """promote its variables first, with -p 'llvm{passes="sroa"}'"""
            raise error_at(each, f"an epilogue's function cannot {fault}", hint=hint)
        yield each


def _fault(each: ir.Instruction) -> str | None:
    if _reads_global(each):
        return None
    is_call = isinstance(each, ir.CallInstr)
    if is_call and each not in _INTRINSICS and not _inlined_callee(each):
        return "make this call, which has no form for vectors"
    if each in _DIVISIONS:
        # Lanes outside the matrix hold anything, and a division by zero can trap.
        divisor = operands_of(each)[-1]
        number = unsigned_value(divisor)
        assert isinstance(divisor.type, ir.IntType | ir.VectorType)
        if not number or number + 1 == 1 << getattr(divisor.type, "width", 0):
            return "divide an integer by anything but a constant other than 0 and -1"
    elif not is_call and each not in _LANE_BY_LANE:
        if isinstance(each, ir.LoadInstr):
            return "load anything but a number from a fixed place in a global"
        return f"have {'an' if each.opname[0] in 'aeiou' else 'a'} '{each.opname}'"
    inputs = each.args if isinstance(each, ir.CallInstr) else operands_of(each)
    odd = [value.type for value in (each, *inputs) if value.type not in _LANE_TYPES]
    return f"work on {odd[0]}" if odd else None


def _reads_global(each: ir.Instruction) -> bool:
    return (
        isinstance(each, ir.LoadInstr)
        and not getattr(each, "volatile", False)
        and each.type in _LANE_TYPES
        and any(globals_in(operands_of(each)[0], each.module))
    )


def _inlined_callee(each: ir.Instruction) -> ir.Function | None:
    callee = direct_callee(each)
    if callee is None or callee.is_declaration or callee.ftype.var_arg:
        return None
    if callee.linkage in _REPLACEABLE:
        return None
    assert isinstance(each, ir.CallInstr)
    return callee if callee.ftype == call_type(each) else None


class Vectorizer:
    """Emits checked functions where the rewriter stands. `widen` gives each lane type's vector."""

    def __init__(self, rw: Rewriter, widen: Callable[[ir.Type], ir.VectorType]) -> None:
        self._rw, self._widen = rw, widen

    def call(self, function: ir.Function, arguments: Vectors) -> ir.Value:
        vectors: dict[ir.Value, ir.Value] = dict(
            zip(function.args, arguments, strict=True)
        )

        def vector_of(scalar: ir.Value) -> ir.Value:
            return vectors[scalar] if scalar in vectors else self._splat(scalar)

        for each in _body(function):
            vectors[each] = self._widened(each, vector_of)
        return vector_of(operands_of(function.entry_basic_block.instructions[-1])[0])

    def _widened(
        self, each: ir.Instruction, vector_of: Callable[[ir.Value], ir.Value]
    ) -> ir.Value:
        rw, type_ = self._rw, self._widen(each.type)
        if _reads_global(each):
            return self._splat(rw.clone(each))
        if not isinstance(each, ir.CallInstr):
            copy = rw.clone(each, {old: vector_of(old) for old in operands_of(each)})
            rw.retype(copy, type_)
            return copy
        if callee := _inlined_callee(each):
            return self.call(callee, list(map(vector_of, each.args)))
        # `llvm.abs` also takes a flag, which stays as it is.
        count = 1 if each in _ABS else len(each.args)
        arguments = [*map(vector_of, each.args[:count]), *each.args[count:]]
        name = f"{_INTRINSICS[each]}.{mangle(type_)}"
        signature = ir.FunctionType(type_, [argument.type for argument in arguments])
        declared = rw.module.globals.get(name) or add_function(
            rw.module, signature, name
        )
        assert isinstance(declared, ir.Function)
        return rw.call(declared, arguments)

    def _splat(self, scalar: ir.Value) -> ir.Value:
        return self._rw.splat(scalar, self._widen(scalar.type))

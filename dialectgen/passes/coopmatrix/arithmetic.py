"""Work on the cells of one lane."""

from collections.abc import Callable

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics
from dialectgen.dialects.lgc_cooperative_matrix import Arithmetic
from dialectgen.ir import BFloatType
from dialectgen.kernels.elements import vector_type
from dialectgen.rewrite import Rewriter


def combine(rw: Rewriter, arithmetic: Arithmetic, a: ir.Value, b: ir.Value) -> ir.Value:
    return _OPERATIONS[arithmetic](rw, a, b)


def _smod(rw: Rewriter, a: ir.Value, b: ir.Value) -> ir.Value:
    rest, zero = rw.srem(a, b), ir.Constant(a.type, None)
    signs_differ = rw.icmp_signed("<", rw.xor(rest, b), zero)
    adjust = rw.and_(signs_differ, rw.icmp_signed("!=", rest, zero))
    return rw.select(adjust, rw.add(rest, b), rest)


def _frem(rw: Rewriter, a: ir.Value, b: ir.Value) -> ir.Value:
    """The back end has none for bfloat. A remainder is exact, so floats give the same."""
    type_ = vector_type(a)
    if type_.element != BFloatType():
        return rw.frem(a, b)
    floats = ir.VectorType(ir.FloatType(), type_.count)
    rest = rw.frem(rw.fpext(a, floats), rw.fpext(b, floats))
    # The upper halves. From an fptrunc, LLVM would make the narrow frem again.
    halves = rw.bitcast(rest, ir.VectorType(type_.element, 2 * type_.count))
    return rw.shuffle_vector(halves, None, [*range(1, 2 * type_.count, 2)])


def _fmod(rw: Rewriter, a: ir.Value, b: ir.Value) -> ir.Value:
    rest, zero = _frem(rw, a, b), ir.Constant(a.type, None)
    signs_differ = rw.xor(
        rw.fcmp_ordered("<", rest, zero), rw.fcmp_ordered("<", b, zero)
    )
    adjust = rw.and_(signs_differ, rw.fcmp_ordered("!=", rest, zero))
    return rw.select(adjust, rw.fadd(rest, b), rest)


_OPERATIONS: dict[Arithmetic, Callable[[Rewriter, ir.Value, ir.Value], ir.Value]] = {
    Arithmetic.IAdd: Rewriter.add,
    Arithmetic.FAdd: Rewriter.fadd,
    Arithmetic.ISub: Rewriter.sub,
    Arithmetic.FSub: Rewriter.fsub,
    Arithmetic.IMul: Rewriter.mul,
    Arithmetic.FMul: Rewriter.fmul,
    Arithmetic.UDiv: Rewriter.udiv,
    Arithmetic.SDiv: Rewriter.sdiv,
    Arithmetic.FDiv: Rewriter.fdiv,
    Arithmetic.UMod: Rewriter.urem,
    Arithmetic.SRem: Rewriter.srem,
    Arithmetic.SMod: _smod,
    Arithmetic.FRem: _frem,
    Arithmetic.FMod: _fmod,
}


def cast(rw: Rewriter, cells: ir.Value, cell: ir.Type, *, signed: bool) -> ir.Value:
    """Converts each cell to the type `cell`, as `convert` defines it."""
    source = vector_type(cells)
    target = ir.VectorType(cell, source.count)
    if source == target:
        return cells
    if isinstance(source.element, ir.IntType) and isinstance(cell, ir.IntType):
        widen = rw.sext if signed else rw.zext
        return (widen if cell.width > source.element.width else rw.trunc)(cells, target)
    floats = ir.VectorType(ir.FloatType(), source.count)
    if isinstance(source.element, ir.IntType):
        cells = (rw.sitofp if signed else rw.uitofp)(cells, floats)
    elif source != floats:
        cells = rw.fpext(cells, floats)
    if isinstance(cell, ir.IntType):
        # A plain fptosi makes poison of a cell out of range, and so of its whole word.
        intrinsics = llvm_intrinsics.Builder(rw)
        return (intrinsics.fptosi_sat if signed else intrinsics.fptoui_sat)(
            target, cells
        )
    return cells if target == floats else rw.fptrunc(cells, target)

"""What SME2's multi-vector arithmetic does to one lane. Each is a `LaneFunction`."""

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics
from dialectgen.ir import BFloatType
from dialectgen.passes.host import floats
from dialectgen.passes.host.floats import F32
from dialectgen.passes.host.lanes import I32, LaneFunction, byte_size
from dialectgen.rewrite import Rewriter


def add(rw: Rewriter, element: ir.Type, a: ir.Value, b: ir.Value) -> ir.Value:
    return rw.add(a, b)


def smin(rw: Rewriter, element: ir.Type, a: ir.Value, b: ir.Value) -> ir.Value:
    return llvm_intrinsics.Builder(rw).smin(a, b)


def smax(rw: Rewriter, element: ir.Type, a: ir.Value, b: ir.Value) -> ir.Value:
    return llvm_intrinsics.Builder(rw).smax(a, b)


def umin(rw: Rewriter, element: ir.Type, a: ir.Value, b: ir.Value) -> ir.Value:
    return llvm_intrinsics.Builder(rw).umin(a, b)


def umax(rw: Rewriter, element: ir.Type, a: ir.Value, b: ir.Value) -> ir.Value:
    return llvm_intrinsics.Builder(rw).umax(a, b)


def fmin(rw: Rewriter, element: ir.Type, a: ir.Value, b: ir.Value) -> ir.Value:
    return floats.extreme(rw, element, "<", a, b)


def fmax(rw: Rewriter, element: ir.Type, a: ir.Value, b: ir.Value) -> ir.Value:
    return floats.extreme(rw, element, ">", a, b)


def sclamp(
    rw: Rewriter, element: ir.Type, a: ir.Value, low: ir.Value, high: ir.Value
) -> ir.Value:
    return smin(rw, element, smax(rw, element, low, a), high)


def fclamp(
    rw: Rewriter, element: ir.Type, a: ir.Value, low: ir.Value, high: ir.Value
) -> ir.Value:
    raised = floats.extreme_number(rw, element, ">", low, a)
    return floats.extreme_number(rw, element, "<", raised, high)


def frintn(rw: Rewriter, element: ir.Type, a: ir.Value) -> ir.Value:
    return floats.round_even(rw, element, a)


def srshl(rw: Rewriter, element: ir.Type, a: ir.Value, b: ir.Value) -> ir.Value:
    return _rounding_shift(rw, element, rw.sext(a, _roomy(element)), b)


def urshl(rw: Rewriter, element: ir.Type, a: ir.Value, b: ir.Value) -> ir.Value:
    return _rounding_shift(rw, element, rw.zext(a, _roomy(element)), b)


def _roomy(element: ir.Type) -> ir.IntType:
    return ir.IntType(16 * byte_size(element))


def _rounding_shift(
    rw: Rewriter, element: ir.Type, value: ir.Value, amount: ir.Value
) -> ir.Value:
    """Shifts left by a signed amount. Past one more than the width, nothing changes."""
    intrinsics, wide = llvm_intrinsics.Builder(rw), _roomy(element)
    most, amount = wide(8 * byte_size(element) + 1), rw.sext(amount, wide)
    left = intrinsics.smin(intrinsics.smax(amount, wide(0)), most)
    right = intrinsics.smin(intrinsics.smax(rw.neg(amount), wide(0)), most)
    half = rw.lshr(rw.shl(wide(1), right), wide(1))
    return rw.trunc(rw.shl(rw.ashr(rw.add(value, half), right), left), element)


def fcvtzs(rw: Rewriter, element: ir.Type, a: ir.Value) -> ir.Value:
    return llvm_intrinsics.Builder(rw).fptosi_sat(I32, rw.bitcast(a, F32))


def fcvtzu(rw: Rewriter, element: ir.Type, a: ir.Value) -> ir.Value:
    return llvm_intrinsics.Builder(rw).fptoui_sat(I32, rw.bitcast(a, F32))


def scvtf(rw: Rewriter, element: ir.Type, a: ir.Value) -> ir.Value:
    return rw.sitofp(a, F32)


def ucvtf(rw: Rewriter, element: ir.Type, a: ir.Value) -> ir.Value:
    return rw.uitofp(a, F32)


def fcvt(rw: Rewriter, element: ir.Type, a: ir.Value) -> ir.Value:
    return floats.from_double(rw, ir.HalfType(), floats.to_double(rw, F32, a))


def bfcvt(rw: Rewriter, element: ir.Type, a: ir.Value) -> ir.Value:
    return floats.from_double(rw, BFloatType(), floats.to_double(rw, F32, a))


def _by_operation(*functions: LaneFunction) -> dict[str, LaneFunction]:
    """Each function has the name of the `operation` in its intrinsics' facts."""
    return {function.__name__: function for function in functions}


LANE_BY_LANE = _by_operation(
    *(add, smin, smax, umin, umax, fmin, fmax, srshl, urshl),
    *(fcvtzs, fcvtzu, scvtf, ucvtf, frintn, sclamp, fclamp),
)
NARROWING = _by_operation(fcvt, bfcvt)

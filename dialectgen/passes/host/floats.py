"""Arm's floating-point rules, on lanes that are held as integers.

Conversions to and from the 16-bit formats are spelt out, because CPUs without them would
call a compiler's support library.
"""

from typing import NamedTuple

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics
from dialectgen.passes.host.lanes import I16, I32, I64, storage
from dialectgen.rewrite import Rewriter

F32, F64 = ir.FloatType(), ir.DoubleType()


class Format(NamedTuple):
    bits: int
    fraction_bits: int

    @property
    def type(self) -> ir.IntType:
        return ir.IntType(self.bits)

    @property
    def sign(self) -> int:
        return 1 << self.bits - 1

    @property
    def infinity(self) -> int:
        return self.sign - (1 << self.fraction_bits)

    @property
    def quiet(self) -> int:
        return 1 << self.fraction_bits - 1

    @property
    def bias(self) -> int:
        return self.infinity >> self.fraction_bits + 1


_FORMATS = {
    "half": Format(16, 10),
    "bfloat": Format(16, 7),
    "float": Format(32, 23),
    "double": Format(64, 52),
}
_DOUBLE = _FORMATS["double"]


def format_of(element: ir.Type) -> Format:
    return _FORMATS[str(element)]


def negate(rw: Rewriter, element: ir.Type, lane: ir.Value) -> ir.Value:
    form = format_of(element)
    return rw.xor(lane, form.type(form.sign))


def _magnitude(rw: Rewriter, form: Format, lane: ir.Value) -> ir.Value:
    return rw.and_(lane, form.type(form.sign - 1))


def _is_nan(rw: Rewriter, form: Format, lane: ir.Value) -> ir.Value:
    return rw.icmp_unsigned(">", _magnitude(rw, form, lane), form.type(form.infinity))


def to_double(rw: Rewriter, element: ir.Type, lane: ir.Value) -> ir.Value:
    """The exact value of a lane."""
    form = format_of(element)
    if form.bits == 64:
        return rw.bitcast(lane, F64)
    if form.bits == 32:
        return rw.fpext(rw.bitcast(lane, F32), F64)
    # Moved into a double's fields, a number is off by the difference of the biases.
    size = rw.zext(_magnitude(rw, form, lane), I64)
    moved = rw.shl(size, I64(_DOUBLE.fraction_bits - form.fraction_bits))
    is_finite = rw.icmp_unsigned("<", size, I64(form.infinity))
    bits = rw.select(is_finite, moved, rw.or_(moved, I64(_DOUBLE.infinity)))
    sign = rw.shl(rw.zext(rw.and_(lane, I16(form.sign)), I64), I64(48))
    scale = F64(2.0 ** (_DOUBLE.bias - form.bias))
    return rw.fmul(rw.bitcast(rw.or_(bits, sign), F64), scale)


def from_double(rw: Rewriter, element: ir.Type, value: ir.Value) -> ir.Value:
    """The nearest lane, with ties to even. A NaN keeps its sign and leading payload."""
    form = format_of(element)
    if form.bits > 16:
        narrow = value if form.bits == 64 else rw.fptrunc(value, F32)
        return rw.bitcast(narrow, form.type)
    bits = rw.bitcast(value, I64)
    size = _magnitude(rw, _DOUBLE, bits)
    cut = _DOUBLE.fraction_bits - form.fraction_bits
    rebias = (_DOUBLE.bias - form.bias) << _DOUBLE.fraction_bits
    odd = rw.and_(rw.lshr(size, I64(cut)), I64(1))
    rounded = rw.add(rw.add(size, odd), I64((1 << cut - 1) - 1 - rebias))
    normal = llvm_intrinsics.Builder(rw).umin(
        rw.lshr(rounded, I64(cut)), I64(form.infinity)
    )
    # Adding a number whose last place is the least subnormal rounds to subnormals.
    anchor = F64(2.0 ** (1 - form.bias + cut))
    anchored = rw.bitcast(rw.fadd(rw.bitcast(size, F64), anchor), I64)
    is_tiny = rw.icmp_unsigned("<", size, I64(rebias + (1 << _DOUBLE.fraction_bits)))
    number = rw.select(is_tiny, anchored, normal)
    nan = rw.or_(rw.lshr(size, I64(cut)), I64(form.infinity | form.quiet))
    result = rw.trunc(rw.select(_is_nan(rw, _DOUBLE, bits), nan, number), I16)
    sign = rw.and_(rw.trunc(rw.lshr(bits, I64(48)), I16), I16(form.sign))
    return rw.or_(_magnitude(rw, form, result), sign)


def default_nan(rw: Rewriter, element: ir.Type, lane: ir.Value) -> ir.Value:
    """Arithmetic into ZA gives one NaN, whatever its operands were."""
    form = format_of(element)
    nan = form.type(form.infinity | form.quiet)
    return rw.select(_is_nan(rw, form, lane), nan, lane)


def _sum_to_odd(rw: Rewriter, a: ir.Value, b: ir.Value) -> ir.Value:
    """The sum of two doubles, with an odd last bit if it is inexact.

    Rounding that again to a narrower format is the same as rounding the exact sum.
    """
    total = rw.fadd(a, b)
    b_part = rw.fsub(total, a)
    lost = rw.fadd(rw.fsub(a, rw.fsub(total, b_part)), rw.fsub(b, b_part))
    bits = rw.bitcast(total, I64)
    overshot = rw.lshr(rw.xor(bits, rw.bitcast(lost, I64)), I64(63))
    odd = rw.or_(rw.sub(bits, overshot), I64(1))
    return rw.select(rw.fcmp_ordered("!=", lost, F64(0)), rw.bitcast(odd, F64), total)


def fused(
    rw: Rewriter, element: ir.Type, a: ir.Value, b: ir.Value, addend: ir.Value
) -> ir.Value:
    """`a * b + addend`, rounded once."""
    if format_of(element).bits > 16:
        operands = (rw.bitcast(lane, element) for lane in (a, b, addend))
        return rw.bitcast(llvm_intrinsics.Builder(rw).fma(*operands), storage(element))
    a, b, addend = (to_double(rw, element, lane) for lane in (a, b, addend))
    return from_double(rw, element, _sum_to_odd(rw, rw.fmul(a, b), addend))


def widen(rw: Rewriter, element: ir.Type, lane: ir.Value) -> ir.Value:
    """A 16-bit lane as a `float` lane."""
    return from_double(rw, F32, to_double(rw, element, lane))


def add(rw: Rewriter, element: ir.Type, a: ir.Value, b: ir.Value) -> ir.Value:
    total = rw.fadd(rw.bitcast(a, element), rw.bitcast(b, element))
    return rw.bitcast(total, storage(element))


def half_dot(
    rw: Rewriter, addend: ir.Value, lhs: list[ir.Value], rhs: list[ir.Value]
) -> ir.Value:
    """FMOPA from `half`, on widened lanes: rounds the dot product, then the sum."""
    exact = rw.fmul(rw.bitcast(lhs[1], F32), rw.bitcast(rhs[1], F32))
    return add(rw, F32, addend, fused(rw, F32, lhs[0], rhs[0], rw.bitcast(exact, I32)))


def bfloat_dot(
    rw: Rewriter, addend: ir.Value, lhs: list[ir.Value], rhs: list[ir.Value]
) -> ir.Value:
    """BFMOPA, on widened lanes: each step rounds to odd, and subnormals count as zero."""

    def operand(lane: ir.Value) -> ir.Value:
        return _to_odd_float(rw, to_double(rw, F32, lane))

    first, second = (
        _to_odd_float(rw, rw.fmul(operand(a), operand(b)))
        for a, b in zip(lhs, rhs, strict=True)
    )
    dot = _to_odd_float(rw, _sum_to_odd(rw, first, second))
    total = _to_odd_float(rw, _sum_to_odd(rw, operand(addend), dot))
    return from_double(rw, F32, total)


def _to_odd_float(rw: Rewriter, value: ir.Value) -> ir.Value:
    """A double, rounded to odd at a float's precision, with subnormals flushed."""
    single = format_of(F32)
    dropped = (1 << _DOUBLE.fraction_bits - single.fraction_bits) - 1
    bits = rw.bitcast(value, I64)
    sticky = rw.add(rw.and_(bits, I64(dropped)), I64(dropped))
    odd = rw.and_(rw.or_(bits, sticky), I64(~dropped))
    least_normal = (_DOUBLE.bias - single.bias + 1) << _DOUBLE.fraction_bits
    is_tiny = rw.icmp_unsigned("<", _magnitude(rw, _DOUBLE, bits), I64(least_normal))
    flushed = rw.select(is_tiny, rw.and_(bits, I64(_DOUBLE.sign)), odd)
    return rw.fpext(rw.fptrunc(rw.bitcast(flushed, F64), F32), F64)


def extreme(
    rw: Rewriter, element: ir.Type, order: str, a: ir.Value, b: ir.Value
) -> ir.Value:
    """FMIN for the order `<`, and FMAX for `>`: -0 is below +0, and a NaN wins."""
    form = format_of(element)

    def rank(lane: ir.Value) -> ir.Value:
        negative = rw.ashr(lane, form.type(form.bits - 1))
        return rw.xor(lane, _magnitude(rw, form, negative))

    def is_signalling(lane: ir.Value) -> ir.Value:
        quiet_bit = rw.and_(lane, form.type(form.quiet))
        is_clear = rw.icmp_unsigned("==", quiet_bit, form.type(0))
        return rw.and_(_is_nan(rw, form, lane), is_clear)

    result = rw.select(rw.icmp_signed(order, rank(a), rank(b)), a, b)
    for lane, wins in (
        (b, _is_nan(rw, form, b)),
        (a, _is_nan(rw, form, a)),
        (b, is_signalling(b)),
        (a, is_signalling(a)),
    ):
        result = rw.select(wins, rw.or_(lane, form.type(form.quiet)), result)
    return result


def extreme_number(
    rw: Rewriter, element: ir.Type, order: str, a: ir.Value, b: ir.Value
) -> ir.Value:
    """FMINNM and FMAXNM: as `extreme`, but a lone quiet NaN loses."""
    form = format_of(element)
    nan = form.type(form.infinity | form.quiet)
    loser = form.type(form.infinity | (form.sign if order == ">" else 0))
    a_is, b_is = (rw.icmp_unsigned("==", rw.and_(lane, nan), nan) for lane in (a, b))
    a = rw.select(rw.and_(a_is, rw.not_(b_is)), loser, a)
    b = rw.select(rw.and_(b_is, rw.not_(a_is)), loser, b)
    return extreme(rw, element, order, a, b)


def round_even(rw: Rewriter, element: ir.Type, lane: ir.Value) -> ir.Value:
    """From `whole` up there is no room for a fraction, so adding it rounds one away."""
    form = format_of(element)
    whole, size = element(2.0**form.fraction_bits), _magnitude(rw, form, lane)
    value = rw.bitcast(size, element)
    rounded = rw.bitcast(rw.fsub(rw.fadd(value, whole), whole), form.type)
    signed = rw.or_(rounded, rw.xor(lane, size))
    kept = rw.select(_is_nan(rw, form, lane), rw.or_(lane, form.type(form.quiet)), lane)
    return rw.select(rw.fcmp_ordered("<", value, whole), signed, kept)

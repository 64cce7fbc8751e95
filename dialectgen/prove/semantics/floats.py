"""One lane of each floating-point instruction and intrinsic, in the default environment."""

import math
from collections.abc import Sequence
from functools import partial

from dialectgen.prove.semantics.integers import LaneRule, result_width
from dialectgen.prove.semantics.runs import Operation, Run
from dialectgen.prove.semantics.values import Lane, NotModelledError, format_of
from dialectgen.prove.terms.bits import FALSE, TRUE, Bits, any_of, truth
from dialectgen.prove.terms.ieee import BFLOAT, QUAD, Float, Format

VALUE_FLAGS = ("nnan", "ninf", "nsz")
REWRITE_FLAGS = ("reassoc", "arcp", "contract", "afn")
"""These allow rewrites, and so have no meaning for one instruction alone."""


def excluded(op: Operation, format_: Format, bits: Bits) -> Bits:
    """Whether `nnan` or `ninf` makes poison of this operand or result."""
    found = FALSE
    if op.has("nnan").known != 0:
        found |= op.has("nnan") & format_.is_nan(bits)
    if op.has("ninf").known != 0:
        found |= op.has("ninf") & format_.is_infinite(bits)
    return found


def flagged(run: Run, op: Operation, format_: Format, lane: Lane) -> Lane:
    """A result under its instruction's fast-math flags."""
    lane = lane.poisoned_if(excluded(op, format_, lane.bits))
    if op.has("nsz").known != 0:
        lane = _any_sign(run, format_, lane, op.has("nsz") & format_.is_zero(lane.bits))
    return lane


def _any_sign(run: Run, format_: Format, lane: Lane, where: Bits) -> Lane:
    either = format_.with_sign(lane.bits, run.choose("sign", 1))
    return run.chosen(Lane(where.pick(either, lane.bits), lane.poison), where)


def aligned(fraction: Bits, width: int) -> Bits:
    """A NaN's payload keeps its high bits in another format."""
    if width <= fraction.width:
        return fraction.field(fraction.width - width, width)
    return Bits(width - fraction.width, 0).under(fraction)


def _some_nan(
    run: Run, format_: Format, source: Format, inputs: Sequence[Bits]
) -> Bits:
    """The preferred NaN, or an input's payload, quieted or not; with either sign."""
    width, quiet = format_.fraction_width, format_.quiet_bit
    wanted, is_allowed = run.choose("fraction", width), FALSE
    for each in inputs:
        payload = aligned(source.fraction(each), width)
        copies = wanted.equals(payload) | wanted.equals(payload | quiet)
        is_allowed |= source.is_nan(each) & copies
    fraction = (is_allowed & wanted.differs(0)).pick(wanted, quiet)
    return fraction.under(Bits(format_.exponent_width, -1)).under(run.choose("sign", 1))


def _result(
    run: Run, format_: Format, result: Float, source: Format, inputs: Sequence[Bits]
) -> Lane:
    bits = run.encodings.encode(
        format_, result, _some_nan(run, format_, source, inputs)
    )
    return run.chosen(Lane(bits), format_.is_nan(bits))


def _computable(format_: Format) -> Format:
    if format_ == BFLOAT:
        raise NotModelledError("arithmetic on bfloat")
    return format_


def _compute(
    name: str, rounding: str, run: Run, op: Operation, format_: Format, *inputs: Bits
) -> Lane:
    result = _computable(format_).compute(name, *inputs, rounding=rounding)
    return _result(run, format_, result, format_, inputs)


def _divide(run: Run, op: Operation, format_: Format, left: Bits, right: Bits) -> Lane:
    lane = _compute("div", "even", run, op, format_, left, right)
    if op.has("nsz").known == 0:
        return lane
    return _any_sign(run, format_, lane, op.has("nsz") & format_.is_zero(right))


def _remainder(
    run: Run, op: Operation, format_: Format, left: Bits, right: Bits
) -> Lane:
    if left.known is None or right.known is None or format_ == QUAD:
        raise NotModelledError("frem")  # Its circuit is too large to solve.
    dividend, divisor = format_.to_python(left.known), format_.to_python(right.known)
    nan = _some_nan(run, format_, format_, (left, right))
    if not math.isfinite(dividend) or math.isnan(divisor) or divisor == 0:
        return run.chosen(Lane(nan), TRUE)
    return Lane(Bits(format_.width, format_.from_python(math.fmod(dividend, divisor))))


def _multiply_add(run: Run, op: Operation, format_: Format, *inputs: Bits) -> Lane:
    fused = _compute("fma", "even", run, op, format_, *inputs)
    product = _compute("mul", "even", run, op, format_, *inputs[:2])
    apart = _compute("add", "even", run, op, format_, product.bits, inputs[2])
    bits = run.choose("way", 1).pick(fused.bits, apart.bits)
    lane = Lane(bits, fused.poison | apart.poison)
    return run.chosen(lane, fused.bits.differs(apart.bits))


def _copy_sign(
    run: Run, op: Operation, format_: Format, value: Bits, sign: Bits
) -> Lane:
    lane = Lane(format_.with_sign(value, sign.sign))
    if op.has("nsz").known == 0:
        return lane
    return _any_sign(run, format_, lane, op.has("nsz") & format_.is_zero(sign))


def _extreme(run: Run, op: Operation, format_: Format, left: Bits, right: Bits) -> Lane:
    family = op.name.removeprefix("llvm.")
    less = format_.less(left, right)
    best = less.pick(left, right) if family[:3] == "min" else less.pick(right, left)
    left_nan, right_nan = format_.is_nan(left), format_.is_nan(right)
    best = left_nan.pick(right, right_nan.pick(left, best))
    is_nan, is_open = left_nan & right_nan, FALSE
    if family[3:] == "imum":
        is_nan = left_nan | right_nan
    elif family[3:] == "num":
        # A signalling NaN gives a NaN, unless it is treated as a quiet one.
        is_open = format_.is_signalling(left) | format_.is_signalling(right)
        is_nan |= is_open & run.choose("way", 1)
    bits = is_nan.pick(_some_nan(run, format_, format_, (left, right)), best)
    return run.chosen(Lane(bits), is_nan | is_open)


def _compare(run: Run, op: Operation, format_: Format, left: Bits, right: Bits) -> Lane:
    if op.predicate in ("true", "false"):
        return Lane(truth(op.predicate == "true"))
    unordered = format_.is_nan(left) | format_.is_nan(right)
    if op.predicate in ("ord", "uno"):
        return Lane(unordered if op.predicate == "uno" else ~unordered)
    equal = left.equals(right) | (format_.is_zero(left) & format_.is_zero(right))
    less = format_.less(left, right) & ~equal
    holds = {
        "eq": equal,
        "ne": ~equal,
        "lt": less,
        "ge": ~less,
        "le": less | equal,
        "gt": ~(less | equal),
    }[op.predicate[1:]]
    return Lane(unordered | holds if op.predicate[0] == "u" else ~unordered & holds)


def in_classes(format_: Format, bits: Bits, mask: Bits) -> Bits:
    """`mask` has a bit for each class, as in `llvm.is.fpclass`."""
    exponent, zero = format_.exponent(bits), format_.is_zero(bits)
    normal = exponent.differs(0) & exponent.differs(-1)
    sizes = [zero, exponent.equals(0) & ~zero, normal, format_.is_infinite(bits)]
    classes = [
        format_.is_signalling(bits),
        format_.is_nan(bits) & format_.fraction(bits).sign,
        *(bits.sign & each for each in reversed(sizes)),
        *(~bits.sign & each for each in sizes),
    ]
    return any_of(mask.field(index, 1) & each for index, each in enumerate(classes))


def _convert(run: Run, op: Operation, source: Format, value: Bits) -> Lane:
    format_ = _computable(format_of(op.type))
    result = format_.from_float(_computable(source), value)
    return _result(run, format_, result, source, [value])


def from_integer(run: Run, op: Operation, value: Bits) -> Lane:
    format_ = _computable(format_of(op.type))
    result = format_.from_integer(value, op.name == "sitofp")
    bits = run.encodings.encode(format_, result, Bits(format_.width, -1))
    return Lane(bits, op.has("nneg") & value.sign)


def _to_integer(run: Run, op: Operation, format_: Format, value: Bits) -> Lane:
    width, places = result_width(op), format_.fraction_width
    room = max(width + places + 2, format_.exponent_width + 2)
    power = format_.exponent(value).resized(room) - format_.bias
    digits = format_.fraction(value).under(TRUE).resized(room)
    size = power.sign.pick(Bits(room, 0), (digits << power).shift_right(places))
    exact = value.sign.pick(-size, size)
    is_signed = "fptosi" in op.name
    result = exact.resized(width)
    fits = format_.exponent(value).differs(-1) & power.less(width, True)
    fits &= result.resized(room, is_signed).equals(exact)
    if not op.name.endswith(".sat"):
        return Lane(result, ~fits)
    least = Bits(width, is_signed << width - 1)
    bound = format_.is_nan(value).pick(Bits(width, 0), value.sign.pick(least, ~least))
    return Lane(fits.pick(result, bound))


_ROUNDINGS = {
    "floor": "down",
    "ceil": "up",
    "trunc": "zero",
    "round": "away",
    **dict.fromkeys(("roundeven", "rint", "nearbyint"), "even"),
}

RULES: dict[str, LaneRule] = {
    **{f"f{name}": partial(_compute, name, "even") for name in ("add", "sub", "mul")},
    "fdiv": _divide,
    "frem": _remainder,
    "fneg": lambda run, op, format_, value: Lane(format_.negated(value)),
    "fcmp": _compare,
    **dict.fromkeys(("fptrunc", "fpext"), _convert),
    **dict.fromkeys(
        ("fptosi", "fptoui", "llvm.fptosi.sat", "llvm.fptoui.sat"), _to_integer
    ),
    "llvm.fabs": lambda run, op, format_, value: Lane(format_.with_sign(value, FALSE)),
    "llvm.copysign": _copy_sign,
    **{f"llvm.{name}": partial(_compute, name, "even") for name in ("fma", "sqrt")},
    "llvm.fmuladd": _multiply_add,
    **{f"llvm.{n}": partial(_compute, "round", way) for n, way in _ROUNDINGS.items()},
    **{
        f"llvm.{end}{family}": _extreme
        for end in ("min", "max")
        for family in ("num", "imum", "imumnum")
    },
    "llvm.is.fpclass": lambda run, op, format_, *rest: Lane(in_classes(format_, *rest)),
}
"""Those whose first operand is a float. Each takes its format before the operands."""

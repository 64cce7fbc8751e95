"""The values of LLVM's constants."""

from collections.abc import Callable

from llvmlite import ir

from dialectgen.ir import Poison
from dialectgen.ir.core.constants import ConstantExpression, ExactConstant
from dialectgen.prove.semantics.floats import aligned
from dialectgen.prove.semantics.runs import Run
from dialectgen.prove.semantics.values import (
    Lane,
    NotModelledError,
    Value,
    filled,
    format_of,
    poison_value,
    width_of,
)
from dialectgen.prove.terms.bits import Bits
from dialectgen.prove.terms.ieee import DOUBLE


def constant_value(
    run: Run, constant: ir.Constant, member: Callable[[ir.Value], Value]
) -> Value:
    """`constant` comes from the reader. `member` gives the value of one of its members."""
    type_, held = constant.type, constant.constant
    if isinstance(constant, ConstantExpression):
        raise NotModelledError("a constant expression")
    if isinstance(constant, Poison):
        return poison_value(type_)
    if held is ir.Undefined:
        return undefined_value(run, type_)
    if held is None:
        return filled(type_)
    if isinstance(held, bytearray):
        return Value(type_, tuple(Lane(Bits(8, byte)) for byte in held))
    if isinstance(held, list):
        return Value(type_, tuple(lane for each in held for lane in member(each).lanes))
    return Value(type_, (Lane(_number(constant)),))


def undefined_value(run: Run, type_: ir.Type) -> Value:
    """`undef` may differ at each use, so it lies between one free value and poison."""
    lanes = []
    for run.lane, lane in enumerate(filled(type_).lanes):
        lanes.append(run.doubted(Lane(run.choose("value", lane.bits.width)), "undef"))
    return Value(type_, tuple(lanes))


def _number(constant: ir.Constant) -> Bits:
    width, held = width_of(constant.type), constant.constant
    if isinstance(constant.type, ir.IntType) and isinstance(held, int):
        return Bits(width, int(held))
    if isinstance(constant, ExactConstant):
        return _written(constant.type, constant.text)
    if isinstance(held, float):
        return Bits(width, format_of(constant.type).from_python(held))
    raise NotModelledError(f"the constant {constant}")


def _written(type_: ir.Type, text: str) -> Bits:
    """A NaN or an `fp128`, in hexadecimal."""
    format_ = format_of(type_)
    if text[2] in "HR":
        return Bits(16, int(text[3:], 16))
    if text[2] == "L":
        return Bits(128, int(text[19:] + text[3:19], 16))
    double = Bits(64, int(text, 16))
    fraction = aligned(DOUBLE.fraction(double), format_.fraction_width)
    return fraction.under(Bits(format_.exponent_width, -1)).under(double.sign)

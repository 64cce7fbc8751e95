"""Lowers the `fixed` dialect to LLVM's integers."""

import fixed
from llvmlite import ir

from dialectgen import intrinsics
from dialectgen.rewrite import (
    Converter,
    apply_conversion,
    register_lowering,
    register_pass,
    remove_unused_declarations,
)


def as_integer(type_: ir.Type) -> ir.Type | None:
    return ir.IntType(type_.bits) if isinstance(type_, fixed.QType) else None


def format_of(number: ir.Value) -> fixed.QType:
    assert isinstance(number.type, fixed.QType)
    return number.type


def lower_from_bits(op: fixed.FromBitsOp, rw: Converter) -> ir.Value:
    return op.raw


def lower_to_bits(op: fixed.ToBitsOp, rw: Converter) -> ir.Value:
    return rw.converted(op.number)


def lower_add(op: fixed.AddOp, rw: Converter) -> ir.Value:
    return intrinsics.Builder(rw).sadd_sat(rw.converted(op.lhs), rw.converted(op.rhs))


def lower_mul(op: fixed.MulOp, rw: Converter) -> ir.Value:
    wide = ir.IntType(op.type.bits)
    lhs, rhs = (rw.sext(rw.converted(each), wide) for each in (op.lhs, op.rhs))
    return rw.mul(lhs, rhs)


def lower_cast(op: fixed.CastOp, rw: Converter) -> ir.Value:
    old, new, llvm = format_of(op.number), op.type, intrinsics.Builder(rw)
    shift = new.fraction - old.fraction
    # Wide enough that nothing overflows before it is clamped.
    wide = ir.IntType(max(old.bits + max(shift, 0), new.bits))
    number = rw.sext(rw.converted(op.number), wide)
    number = rw.shl(number, wide(shift)) if shift > 0 else rw.ashr(number, wide(-shift))
    limit = 1 << (new.bits - 1)
    number = llvm.smax(llvm.smin(number, wide(limit - 1)), wide(-limit))
    return rw.trunc(number, ir.IntType(new.bits))


PATTERNS = lower_from_bits, lower_to_bits, lower_add, lower_mul, lower_cast


@register_pass
class LowerFixed(fixed.LowerFixedBase):
    def run(self, module: ir.Module) -> None:
        apply_conversion(module, as_integer, PATTERNS, illegal=[fixed.DIALECT])
        remove_unused_declarations(module)


register_lowering(fixed.DIALECT, "canonicalize,lower-fixed")

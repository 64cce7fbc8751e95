"""Builds the instructions and constants for which `IRBuilder` has no fitting method.

Generated code has checked the types.
"""

import math
from collections.abc import Sequence
from typing import TypeVar

from llvmlite import ir

from dialectgen.ir.core.attributes import add_attributes
from dialectgen.ir.core.calls import add_function
from dialectgen.ir.core.constants import ExactConstant, Poison
from dialectgen.ir.core.mangling import mangle
from dialectgen.ir.edit.building import Building
from dialectgen.mangling import Suffix
from dialectgen.runtime.checks.dry_runs import constant, type_of
from dialectgen.runtime.checks.shapes import bit_width, is_scalable, vector
from dialectgen.runtime.errors import MismatchError
from dialectgen.runtime.ops.constant_kinds import FloatKind
from dialectgen.runtime.ops.registry import adopt

_Instruction = TypeVar("_Instruction", bound=ir.Instruction)

_RELATIONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_PURE = ("memory(none)", "nounwind", "speculatable", "willreturn")


def splat(type_: ir.Type, literal: int | str) -> ir.Value:
    """An integer, the text of a floating-point number, "poison" or "null", in every lane."""
    if literal == "poison":
        return Poison(type_)
    if literal == "null":
        return ir.Constant(type_, None)
    if isinstance(type_, ir.VectorType):
        if literal == 0:
            return ir.Constant(type_, None)
        lane = splat(type_.element, literal)
        return ir.Constant(type_, lane if is_scalable(type_) else [lane] * type_.count)
    if isinstance(type_, ir.IntType):
        return constant(type_, int(literal))
    number = _as_double(literal)
    if bit_width(type_) > 64:
        return _wide_float(type_, number)
    try:
        return ir.Constant(type_, FloatKind(str(type_)).admit(number, ""))
    except MismatchError:
        return ir.Constant(type_, math.copysign(math.inf, number))


def _as_double(literal: int | str) -> float:
    try:
        return float(literal)
    except OverflowError:
        return math.inf if int(literal) > 0 else -math.inf


def _wide_float(type_: ir.Type, number: float) -> ir.Value:
    """These hold every double, and LLVM reads them only in hexadecimal."""
    if str(type_) == "ppc_fp128":
        bits = int(ir.DoubleType().format_constant(number), 16)
        return ExactConstant(type_, number, f"0xM{bits:016X}{0:016X}")
    fraction, exponent = math.frexp(abs(number))
    if math.isfinite(number):
        significand, exponent = int(fraction * 2**64), exponent + 16382 if number else 0
    else:
        significand, exponent = (3 if math.isnan(number) else 2) << 62, 0x7FFF
    head = (math.copysign(1, number) < 0) << 15 | exponent
    if bit_width(type_) == 80:
        return ExactConstant(type_, number, f"0xK{head:04X}{significand:016X}")
    high, low = divmod(head << 112 | significand % 2**63 << 49, 2**64)
    return ExactConstant(type_, number, f"0xL{low:016X}{high:016X}")


def flagged(instruction: _Instruction, *flags: str) -> _Instruction:
    if isinstance(instruction, ir.CallInstr):
        instruction.fastmath.update(flags)
    elif isinstance(instruction, ir.CastInstr):
        instruction.opname = " ".join([instruction.opname, *flags])
    else:
        instruction.flags = list(flags)
    return instruction


def icmp(rw: Building, predicate: str, lhs: ir.Value, rhs: ir.Value) -> ir.Instruction:
    compare = rw.icmp_signed if predicate[0] == "s" else rw.icmp_unsigned
    return compare(_RELATIONS[predicate[-2:]], lhs, rhs)


def cast(rw: Building, opcode: str, type_: ir.Type, value: ir.Value) -> ir.Instruction:
    """Also between equal types, where `IRBuilder` builds nothing."""
    made = rw.bitcast(value, ir.VoidType())
    assert isinstance(made, ir.CastInstr)
    made.opname, made.type = opcode, type_
    return made


def shuffle(
    rw: Building, lhs: ir.Value, rhs: ir.Value, mask: Sequence[int]
) -> ir.Instruction:
    if not is_scalable(lhs.type):
        return rw.shuffle_vector(lhs, rhs, [None if n < 0 else n for n in mask])
    type_ = vector(ir.IntType(32), len(mask), True)
    lanes = Poison(type_) if mask[0] < 0 else ir.Constant(type_, None)
    return rw.shuffle_vector(lhs, rhs, lanes)


def intrinsic(
    rw: Building,
    name: str,
    result: ir.Type,
    *arguments: ir.Value,
    overloads: Sequence[int] = (0,),
) -> ir.Instruction:
    """Calls a pure one. In `overloads`, 0 is the result and 1 the first argument."""
    types = [result, *map(type_of, arguments)]
    name = Suffix.TYPES.after(name, [mangle(types[index]) for index in overloads])
    callee = rw.module.globals.get(name)
    if callee is None:
        callee = add_function(rw.module, ir.FunctionType(result, types[1:]), name)
        add_attributes(callee, *_PURE)
    return adopt(rw.call(callee, arguments))

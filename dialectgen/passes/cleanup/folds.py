"""Patterns that simplify LLVM's own instructions, so that dialect patterns see constants."""

import operator
from collections.abc import Callable

from llvmlite import ir

from dialectgen.passes.cleanup.chains import fold_extraction, fold_phi
from dialectgen.rewrite import (
    Add,
    And,
    AShr,
    Binary,
    ConstInt,
    ICmp,
    LShr,
    Mul,
    Or,
    Pattern,
    Rewriter,
    SDiv,
    Select,
    SExt,
    Shl,
    SRem,
    Sub,
    Trunc,
    UDiv,
    URem,
    Xor,
    Zero,
    ZExt,
    same_value,
)

# Python may refuse to print an integer of over 640 digits.
_MOST_BITS = 2048
_RELATIONS: dict[str, Callable[[int, int], bool]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "lt": operator.lt,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
}


def _signed(constant: ConstInt) -> int:
    return -constant.value if constant.type.width == 1 else constant.value


def _wrapped(type_: ir.Type, number: int) -> ir.Constant | None:
    assert isinstance(type_, ir.IntType)
    if type_.width == 1:
        return ir.Constant(type_, bool(number & 1))
    half = 1 << (type_.width - 1)
    number = (number + half) % (2 * half) - half
    return ir.Constant(type_, number) if number.bit_length() <= _MOST_BITS else None


def _evaluate(op: Binary, lhs: ConstInt, rhs: ConstInt) -> int | None:
    """None where the result is undefined. An overflow's poison may become any number."""
    a, b = lhs.unsigned, rhs.unsigned
    match op:
        case Add():
            return a + b
        case Sub():
            return a - b
        case Mul():
            return a * b
        case And():
            return a & b
        case Or():
            return a | b
        case Xor():
            return a ^ b
        case Shl() if b < lhs.type.width:
            return a << b
        case LShr() if b < lhs.type.width:
            return a >> b
        case AShr() if b < lhs.type.width:
            return _signed(lhs) >> b
        case UDiv() if b:
            return a // b
        case URem() if b:
            return a % b
        case SDiv() | SRem() if b:
            a, b = _signed(lhs), _signed(rhs)
            quotient = abs(a) // abs(b) * (-1 if a * b < 0 else 1)
            return quotient if isinstance(op, SDiv) else a - quotient * b
    return None


def fold_arithmetic(op: Binary, rw: Rewriter) -> ir.Value | None:
    match op:
        case Binary(ConstInt() as lhs, ConstInt() as rhs):
            number = _evaluate(op, lhs, rhs)
            return None if number is None else _wrapped(op.type, number)
        case Add(x, Zero()) | Or(x, Zero()) | Xor(x, Zero()) | Sub(x, Zero()):
            return x
        case Add(Zero(), x) | Or(Zero(), x) | Xor(Zero(), x):
            return x
        case Shl(x, Zero()) | LShr(x, Zero()) | AShr(x, Zero()):
            return x
        case Mul(x, ConstInt(1)) | Mul(ConstInt(1), x) | UDiv(x, ConstInt(1)):
            return x
        case Mul(_, Zero() as zero) | And(_, Zero() as zero):
            return zero
        case Mul(Zero() as zero, _) | And(Zero() as zero, _):
            return zero
    return None


def fold_cast(op: Trunc | ZExt | SExt, rw: Rewriter) -> ir.Value | None:
    match op:
        case SExt(ConstInt() as constant):
            return _wrapped(op.type, _signed(constant))
        case Trunc(ConstInt() as constant) | ZExt(ConstInt() as constant):
            return _wrapped(op.type, constant.unsigned)
        case Trunc(ZExt(x) | SExt(x)) if x.type == op.type:
            return x
    return None


def fold_comparison(op: ICmp, rw: Rewriter) -> ir.Value | None:
    match op:
        case ICmp(predicate, ConstInt() as lhs, ConstInt() as rhs):
            read = _signed if predicate[0] == "s" else operator.attrgetter("unsigned")
            return _wrapped(op.type, _RELATIONS[predicate[-2:]](read(lhs), read(rhs)))
    return None


def fold_select(op: Select, rw: Rewriter) -> ir.Value | None:
    match op:
        case Select(ConstInt(chosen), lhs, rhs):
            return lhs if chosen else rhs
        case Select(_, lhs, rhs) if same_value(lhs, rhs):
            return lhs
    return None


CORE_PATTERNS: tuple[Pattern, ...] = (
    fold_arithmetic,
    fold_cast,
    fold_comparison,
    fold_select,
    fold_phi,
    fold_extraction,
)

"""Patterns that simplify LLVM's own instructions, so that dialect patterns see constants."""

import operator
from collections.abc import Callable

from llvmlite import ir

from dialectgen.rewrite import (
    Add,
    And,
    AShr,
    Binary,
    ConstInt,
    ExtractValue,
    ICmp,
    InsertValue,
    LShr,
    Mul,
    Or,
    Pattern,
    Phi,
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


def _wrapped(type_: ir.Type, number: int) -> ir.Constant:
    assert isinstance(type_, ir.IntType)
    if type_.width == 1:
        return ir.Constant(type_, bool(number & 1))
    half = 1 << (type_.width - 1)
    return ir.Constant(type_, (number + half) % (2 * half) - half)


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
        case Mul(_, Zero()) | Mul(Zero(), _) | And(_, Zero()) | And(Zero(), _):
            return ir.Constant(op.type, None)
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


def fold_phi(op: Phi, rw: Rewriter) -> ir.Value | None:
    others = (value for value, _ in op.incomings if value is not op)
    first = next(others, None)
    if first is None or not all(same_value(value, first) for value in others):
        return None
    # Only in unreachable code can the one value come from the phi's own block.
    is_own = isinstance(first, ir.Instruction) and first.parent is op.parent
    return None if is_own else first


def fold_extraction(op: ExtractValue, rw: Rewriter) -> ir.Value | None:
    match op:
        case ExtractValue(InsertValue(_, value, put), got) if list(put) == list(got):
            return value
        case ExtractValue(InsertValue(rest, _, put), got) if put[0] != got[0]:
            if rest is not op.aggregate:
                rw.replace_operand(op, op.aggregate, rest)
    return None


CORE_PATTERNS: tuple[Pattern, ...] = (
    fold_arithmetic,
    fold_cast,
    fold_comparison,
    fold_select,
    fold_phi,
    fold_extraction,
)

"""The folds of LLVM's own instructions: those of defs/folds.td, and what a `Pat` cannot say."""

from llvmlite import ir

from dialectgen.dialects import folds
from dialectgen.passes.cleanup.chains import fold_extraction, fold_phi
from dialectgen.rewrite import (
    AShr,
    Binary,
    ConstInt,
    LShr,
    Pattern,
    Rewriter,
    SDiv,
    Shl,
    SRem,
    UDiv,
    URem,
)
from dialectgen.runtime.checks.dry_runs import constant

# Printing a longer number takes time that grows with the square of its length.
_MOST_BITS = 4096


def _signed(number: ConstInt) -> int:
    return -number.value if number.type.width == 1 else number.value


def _evaluate(op: Binary, lhs: ConstInt, rhs: ConstInt) -> int | None:
    """None where the result is undefined. An overflow's poison may become any number."""
    a, b = lhs.unsigned, rhs.unsigned
    match op:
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


def fold_shift_or_division(
    op: Shl | LShr | AShr | UDiv | SDiv | URem | SRem, rw: Rewriter
) -> ir.Value | None:
    """These round, and a pattern's `div` is exact."""
    match op:
        case Binary(ConstInt() as lhs, ConstInt() as rhs):
            number = _evaluate(op, lhs, rhs)
            if number is not None and number.bit_length() <= _MOST_BITS:
                return constant(op.type, number)
    return None


CORE_PATTERNS: tuple[Pattern, ...] = (
    *folds.PATTERNS,
    fold_shift_or_division,
    fold_phi,
    fold_extraction,
)

"""Lowers `matrix.print` to calls of the printing routines that every engine supplies."""

from llvmlite import ir

from dialectgen.dialects import matrix
from dialectgen.dialects.passes import LowerMatrixPrintBase
from dialectgen.kernels.addressing import Size, View
from dialectgen.kernels.elements import I32, I64, bits
from dialectgen.passes.linking import external_routine
from dialectgen.rewrite import (
    Rewriter,
    apply_patterns,
    register_pass,
    remove_unused_declarations,
)

# The significant digits that tell any two numbers of each width apart.
_DIGITS = {16: 5, 32: 9, 64: 17}


@register_pass
class LowerMatrixPrint(LowerMatrixPrintBase):
    def run(self, module: ir.Module) -> None:
        apply_patterns(module, [_lower_print])
        remove_unused_declarations(module)


def _lower_print(op: matrix.PrintOp, rw: Rewriter) -> None:
    source = View(op.source, op.element, Size(rw, op.stride))
    with rw.for_range(0, op.rows, name="row") as rows:
        row = source.down(Size(rw, rows.index))
        with rw.for_range(0, op.columns, name="column") as columns:
            column = Size(rw, columns.index)
            with rw.if_(column > 0):
                _call(rw, "dialectgen_print_char", I32(ord(" ")))
            _print_number(rw, rw.load(row.right(column).pointer, typ=op.element))
        _call(rw, "dialectgen_print_char", I32(ord("\n")))
    rw.erase(op)


def _print_number(rw: Rewriter, number: ir.Value) -> None:
    if isinstance(number.type, ir.IntType):
        _call(rw, "dialectgen_print_signed", rw.sext(number, I64))
    else:
        digits = I32(_DIGITS[bits(number.type)])
        _call(rw, "dialectgen_print_float", rw.fpext(number, ir.DoubleType()), digits)


def _call(rw: Rewriter, name: str, *arguments: ir.Value) -> None:
    signature = ir.FunctionType(ir.VoidType(), [value.type for value in arguments])
    rw.call(external_routine(rw.module, signature, name), arguments)

"""Finds products that read packed weights otherwise than they were packed.

A packed buffer has no header, so at run time such a mistake only gives wrong numbers.
"""

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

from llvmlite import ir

from dialectgen.dialects import matrix
from dialectgen.ir.edit.blocks import defined_functions, instructions_in
from dialectgen.rewrite import ConstInt, Pass, error_at
from dialectgen.rewrite.edit.declarations import declarations_of
from dialectgen.runtime import OpSet

_Reader = matrix.LinearOp | matrix.Conv2DOp
_WeightsOp = _Reader | matrix.PackWeightsOp | matrix.WeightsSizeOp
_PACK = OpSet([matrix.PackWeightsOp])
_MATRIX_OPS = OpSet([matrix.DIALECT])
_SIGNED_WEIGHTS = (matrix.Signedness.Signed, matrix.Signedness.UnsignedSigned)
_HINT = "give the size query, the packing and the product the same operands"


class _Form(NamedTuple):
    """What a layout depends on. A size is None unless it is a constant."""

    factor: ir.Type
    format: matrix.WeightFormat
    is_signed: bool | None
    n: int | None
    k: int | None

    def differences(self, other: "_Form") -> list[str]:
        """The words for each of this one's fields that is known to differ."""
        words = (
            f"factor {self.factor}",
            f"format {self.format.name}",
            f"{'' if self.is_signed else 'un'}signed weights",
            f"n = {self.n}",
            f"k = {self.k}",
        )
        triples = zip(words, self, other, strict=True)
        return [text for text, a, b in triples if None not in (a, b) and a != b]


def check_packing(module: ir.Module, reporter: Pass) -> None:
    """An error where the buffer is sure to be wrong, and a warning where that is likely."""
    if not declarations_of(module, _PACK):
        return
    ops = [op for f in defined_functions(module) for op in instructions_in(f)]
    packs = [op for op in ops if isinstance(op, matrix.PackWeightsOp)]
    sizes = [op for op in ops if isinstance(op, matrix.WeightsSizeOp)]
    for reader, pack in _just_packed(module):
        if found := _mismatch(reader, [pack]):
            message = "this product has {}, but its weights were packed with {}"
            raise error_at(reader, message.format(*found), hint=_HINT)
    for reader in (op for op in ops if isinstance(op, _Reader)):
        if found := _mismatch(reader, packs):
            message = "this product has {}, but the module packs weights with {}"
            reporter.warn(reader, message.format(*found), hint=_HINT)
    for pack in packs:
        if found := _mismatch(pack, sizes):
            message = "these weights have {}, but the module asks for a size with {}"
            reporter.warn(pack, message.format(*found), hint=_HINT)


def _just_packed(module: ir.Module) -> Iterator[tuple[_Reader, matrix.PackWeightsOp]]:
    """Each product whose own block packed its weights, with nothing between that may write."""
    for block in (b for function in defined_functions(module) for b in function.blocks):
        last = None
        for each in block.instructions:
            if isinstance(each, matrix.PackWeightsOp):
                last = each
            elif last and isinstance(each, _Reader) and each.weights is last.packed:
                yield each, last
            elif (
                isinstance(each, ir.CallInstr | ir.StoreInstr)
                and each not in _MATRIX_OPS
            ):
                last = None


def _mismatch(op: _WeightsOp, others: Sequence[_WeightsOp]) -> tuple[str, str] | None:
    """How `op` differs from the nearest of `others`, if it differs from them all."""
    own = _form(op)
    forms = map(_form, others)
    nearest = min(forms, key=lambda form: len(own.differences(form)), default=own)
    ours, theirs = own.differences(nearest), nearest.differences(own)
    return (" and ".join(ours), " and ".join(theirs)) if ours else None


def _form(op: _WeightsOp) -> _Form:
    if isinstance(op, matrix.Conv2DOp):
        k = _product(op.window_height, op.window_width, op.channels)
        return _Form(
            op.factor, matrix.WeightFormat.Whole, True, _product(op.filters), k
        )
    # Signs change what is packed, and not its size.
    is_size = isinstance(op, matrix.WeightsSizeOp)
    is_signed = None if is_size else op.signedness in _SIGNED_WEIGHTS
    return _Form(op.factor, op.format, is_signed, _product(op.n), _product(op.k))


def _product(*sizes: ir.Value) -> int | None:
    known = [max(size.value, 0) for size in sizes if isinstance(size, ConstInt)]
    return prod(known) if len(known) == len(sizes) else None

"""What an instruction needs of the machine."""

from typing import NamedTuple

from llvmlite import ir

from dialectgen.dialects import llvm_aarch64_sme, sme
from dialectgen.passes.sme.tiles import is_tile
from dialectgen.runtime import Op, OpSet

_OPS = OpSet([sme.DIALECT])
_INTRINSICS = OpSet([llvm_aarch64_sme.DIALECT])
_SME2 = OpSet(
    [
        *(sme.SMopa2WayOp, sme.SMops2WayOp, sme.UMopa2WayOp, sme.UMops2WayOp),
        *(sme.MultiAllOp, sme.MultiMaskOp, sme.MultiLoadOp, sme.MultiStoreOp),
        *(sme.MultiInsertOp, sme.MultiExtractOp, sme.MultiUnary, sme.MultiBinary),
        *(sme.ZaReadOp, sme.ZaWriteOp, sme.ZaAddOp, sme.ZaMultiplyAdd),
    ]
)


class Needs(NamedTuple):
    """`lowering` is for the ops of the `sme` dialect, as against intrinsics."""

    za: bool = False
    sme2: bool = False
    lowering: bool = False

    @property
    def streaming(self) -> bool:
        return self.za or self.sme2


_NOTHING, _ZA = Needs(), Needs(za=True)
_by_class: dict[type[Op], Needs] = {}


def needs(instruction: ir.Instruction) -> Needs:
    if not isinstance(instruction, ir.CallInstr) or not isinstance(instruction, Op):
        return _ZA if is_tile(instruction) else _NOTHING
    op_class = type(instruction)
    if op_class not in _by_class:
        _by_class[op_class] = _op_needs(instruction)
    return _by_class[op_class]


def _op_needs(op: Op) -> Needs:
    if op in _OPS:
        return Needs(is_tile(op) or isinstance(op, sme.TileUse), op in _SME2, True)
    return Needs(za=op in _INTRINSICS and not isinstance(op, llvm_aarch64_sme.CntsdOp))

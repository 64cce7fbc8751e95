"""The intrinsics, grouped by what they have in common."""

from collections.abc import Container
from functools import partial
from itertools import count, takewhile
from typing import get_args

from llvmlite import ir

from dialectgen.dialects import llvm_aarch64_sme as sme
from dialectgen.dialects import llvm_aarch64_sve as sve
from dialectgen.passes.host import arithmetic
from dialectgen.passes.host.lanes import LaneFunction
from dialectgen.runtime import Op, OpMap, OpSet

SliceGroupRead = (
    sme.ReadHorVg2Op | sme.ReadHorVg4Op | sme.ReadVerVg2Op | sme.ReadVerVg4Op
)
SliceGroupWrite = (
    sme.WriteHorVg2Op | sme.WriteHorVg4Op | sme.WriteVerVg2Op | sme.WriteVerVg4Op
)
GroupRead = SliceGroupRead | sme.ReadVg1x2Op | sme.ReadVg1x4Op
GroupWrite = SliceGroupWrite | sme.WriteVg1x2Op | sme.WriteVg1x4Op
GroupSum = (
    sme.AddZa32Vg1x2Op | sme.AddZa32Vg1x4Op | sme.AddZa64Vg1x2Op | sme.AddZa64Vg1x4Op
)
FirstLanes = sve.WhileltC8Op | sve.WhileltC16Op | sve.WhileltC32Op | sve.WhileltC64Op

GROUP_READS = OpSet(get_args(GroupRead))
GROUP_WRITES = OpSet(get_args(GroupWrite))
GROUP_SUMS = OpSet(get_args(GroupSum))

# fmt: off
VERTICAL: Container[object] = OpSet([
    sme.Ld1bVertOp, sme.Ld1hVertOp, sme.Ld1wVertOp, sme.Ld1dVertOp, sme.Ld1qVertOp,
    sme.St1bVertOp, sme.St1hVertOp, sme.St1wVertOp, sme.St1dVertOp, sme.St1qVertOp,
    sme.ReadVertOp, sme.ReadqVertOp, sme.ReadVerVg2Op, sme.ReadVerVg4Op,
    sme.WriteVertOp, sme.WriteqVertOp, sme.WriteVerVg2Op, sme.WriteVerVg4Op,
])
QUADWORD: Container[object] = OpSet([
    sme.ReadqHorizOp, sme.ReadqVertOp, sme.WriteqHorizOp, sme.WriteqVertOp,
])

_FMLA = (
    sme.FmlaVg1x2Op, sme.FmlaVg1x4Op, sme.FmlaSingleVg1x2Op, sme.FmlaSingleVg1x4Op,
)
_FMLS = (
    sme.FmlsVg1x2Op, sme.FmlsVg1x4Op, sme.FmlsSingleVg1x2Op, sme.FmlsSingleVg1x4Op,
)
_FMLAL = (
    sme.FmlalVg2x2Op, sme.FmlalVg2x4Op, sme.FmlalSingleVg2x2Op, sme.FmlalSingleVg2x4Op,
)
_FMLSL = (
    sme.FmlslVg2x2Op, sme.FmlslVg2x4Op, sme.FmlslSingleVg2x2Op, sme.FmlslSingleVg2x4Op,
)
_SMLAL = (
    sme.SmlalVg2x2Op, sme.SmlalVg2x4Op, sme.SmlalSingleVg2x2Op, sme.SmlalSingleVg2x4Op,
)
_SMLSL = (
    sme.SmlslVg2x2Op, sme.SmlslVg2x4Op, sme.SmlslSingleVg2x2Op, sme.SmlslSingleVg2x4Op,
)
_UMLAL = (
    sme.UmlalVg2x2Op, sme.UmlalVg2x4Op, sme.UmlalSingleVg2x2Op, sme.UmlalSingleVg2x4Op,
)
_UMLSL = (
    sme.UmlslVg2x2Op, sme.UmlslVg2x4Op, sme.UmlslSingleVg2x2Op, sme.UmlslSingleVg2x4Op,
)
_SMLALL = (
    sme.SmlaZa32Vg4x2Op, sme.SmlaZa32Vg4x4Op, sme.SmlaZa32SingleVg4x2Op,
    sme.SmlaZa32SingleVg4x4Op,
)
_SMLSLL = (
    sme.SmlsZa32Vg4x2Op, sme.SmlsZa32Vg4x4Op, sme.SmlsZa32SingleVg4x2Op,
    sme.SmlsZa32SingleVg4x4Op,
)
_UMLALL = (
    sme.UmlaZa32Vg4x2Op, sme.UmlaZa32Vg4x4Op, sme.UmlaZa32SingleVg4x2Op,
    sme.UmlaZa32SingleVg4x4Op,
)
_UMLSLL = (
    sme.UmlsZa32Vg4x2Op, sme.UmlsZa32Vg4x4Op, sme.UmlsZa32SingleVg4x2Op,
    sme.UmlsZa32SingleVg4x4Op,
)
_LONG = (*_FMLAL, *_FMLSL, *_SMLAL, *_SMLSL, *_UMLAL, *_UMLSL)
_LONG_LONG = (*_SMLALL, *_SMLSLL, *_UMLALL, *_UMLSLL)
_UNSIGNED = (
    *_UMLAL, *_UMLSL, *_UMLALL, *_UMLSLL,
    sme.UmopaWideOp, sme.UmopsWideOp, sme.UmopaZa32Op, sme.UmopsZa32Op,
)

GROUP_PRODUCTS = OpSet([*_FMLA, *_FMLS, *_LONG, *_LONG_LONG])
TWO_WAY: Container[object] = OpSet([
    *_LONG, sme.MopaWideOp, sme.MopsWideOp, sme.SmopaZa32Op, sme.SmopsZa32Op,
    sme.UmopaZa32Op, sme.UmopsZa32Op,
])
FOUR_WAY: Container[object] = OpSet([
    *_LONG_LONG, sme.SmopaWideOp, sme.SmopsWideOp, sme.UmopaWideOp, sme.UmopsWideOp,
    sme.SumopaWideOp, sme.SumopsWideOp, sme.UsmopaWideOp, sme.UsmopsWideOp,
])
SUBTRACTING: Container[object] = OpSet([
    *_FMLS, *_FMLSL, *_SMLSL, *_UMLSL, *_SMLSLL, *_UMLSLL, sme.MopsOp, sme.MopsWideOp,
    sme.SmopsZa32Op, sme.UmopsZa32Op, sme.SmopsWideOp, sme.UmopsWideOp,
    sme.SumopsWideOp, sme.UsmopsWideOp,
])
UNSIGNED_LHS: Container[object] = OpSet([*_UNSIGNED, sme.UsmopaWideOp, sme.UsmopsWideOp])
UNSIGNED_RHS: Container[object] = OpSet([*_UNSIGNED, sme.SumopaWideOp, sme.SumopsWideOp])

# The size of the elements that a counter counts.
ALL_LANES: OpMap[int] = OpMap([
    (sve.PtrueC8Op, 1), (sve.PtrueC16Op, 2), (sve.PtrueC32Op, 4), (sve.PtrueC64Op, 8),
])
FIRST_LANES: OpMap[int] = OpMap([
    (sve.WhileltC8Op, 1), (sve.WhileltC16Op, 2),
    (sve.WhileltC32Op, 4), (sve.WhileltC64Op, 8),
])

_LANE_FUNCTIONS: dict[LaneFunction, list[type[Op]]] = {
    arithmetic.add: [sve.AddSingleX2Op, sve.AddSingleX4Op],
    arithmetic.smin: [sve.SminX2Op, sve.SminX4Op, sve.SminSingleX2Op, sve.SminSingleX4Op],
    arithmetic.smax: [sve.SmaxX2Op, sve.SmaxX4Op, sve.SmaxSingleX2Op, sve.SmaxSingleX4Op],
    arithmetic.umin: [sve.UminX2Op, sve.UminX4Op, sve.UminSingleX2Op, sve.UminSingleX4Op],
    arithmetic.umax: [sve.UmaxX2Op, sve.UmaxX4Op, sve.UmaxSingleX2Op, sve.UmaxSingleX4Op],
    arithmetic.fmin: [sve.FminX2Op, sve.FminX4Op, sve.FminSingleX2Op, sve.FminSingleX4Op],
    arithmetic.fmax: [sve.FmaxX2Op, sve.FmaxX4Op, sve.FmaxSingleX2Op, sve.FmaxSingleX4Op],
    arithmetic.srshl: [sve.SrshlX2Op, sve.SrshlX4Op, sve.SrshlSingleX2Op, sve.SrshlSingleX4Op],
    arithmetic.urshl: [sve.UrshlX2Op, sve.UrshlX4Op, sve.UrshlSingleX2Op, sve.UrshlSingleX4Op],
    arithmetic.fcvtzs: [sve.FcvtzsX2Op, sve.FcvtzsX4Op],
    arithmetic.fcvtzu: [sve.FcvtzuX2Op, sve.FcvtzuX4Op],
    arithmetic.scvtf: [sve.ScvtfX2Op, sve.ScvtfX4Op],
    arithmetic.ucvtf: [sve.UcvtfX2Op, sve.UcvtfX4Op],
}
# fmt: on

LANE_BY_LANE = OpMap(
    (op, function) for function, ops in _LANE_FUNCTIONS.items() for op in ops
)
NARROWING: OpMap[LaneFunction] = OpMap(
    [(sve.FcvtX2Op, arithmetic.fcvt), (sve.BfcvtX2Op, arithmetic.bfcvt)]
)


def named(op: Op, name: str) -> ir.Value:
    """An operand that ops without a common class have in common."""
    operand: ir.Value = getattr(op, name)
    return operand


def numbered(op: Op, prefix: str) -> list[ir.Value]:
    """The operands `prefix0`, `prefix1` and so on, however many the op has."""
    names = (f"{prefix}{number}" for number in count())
    return [named(op, name) for name in takewhile(partial(hasattr, op), names)]


def pairs(op: Op) -> list[tuple[ir.Value, ir.Value]]:
    """Each left operand with its right one, which in a `single` form they all share."""
    lhs = numbered(op, "lhs")
    rhs = numbered(op, "rhs") or [named(op, "rhs") for _ in lhs]
    return list(zip(lhs, rhs, strict=True))


def result_types(op: Op) -> list[ir.VectorType]:
    assert isinstance(op.type, ir.LiteralStructType)
    return [each for each in op.type.elements if isinstance(each, ir.VectorType)]

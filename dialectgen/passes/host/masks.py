"""LLVM's own intrinsics on scalable vectors, where it would unroll them lane by lane."""

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics
from dialectgen.ir import ScalableVectorType
from dialectgen.kernels.elements import vector_type
from dialectgen.passes.host import floats, operands
from dialectgen.passes.host.groups import interleave, part
from dialectgen.passes.host.lanes import (
    I8,
    I64,
    Lanes,
    Run,
    address,
    byte_size,
    each_lane,
    storage,
    write,
)
from dialectgen.rewrite import Rewriter
from dialectgen.runtime import Op, OpSet, handles

NEUTRAL_OPS = OpSet(
    [
        llvm_intrinsics.ActiveLaneMaskOp,
        llvm_intrinsics.Deinterleave4Op,
        llvm_intrinsics.FmaOp,
        llvm_intrinsics.Interleave2Op,
        llvm_intrinsics.Interleave4Op,
        llvm_intrinsics.MaskedLoadOp,
        llvm_intrinsics.MaskedStoreOp,
        llvm_intrinsics.VectorExtractOp,
        llvm_intrinsics.VectorInsertOp,
    ]
)


def is_worth_a_loop(op: Op) -> bool:
    """Whether all of the op's vectors are scalable, and lie in memory as their twins do."""
    types = [each.type for each in (op, *op.args)]
    vectors = [each for each in types if isinstance(each, ir.VectorType)]
    if isinstance(op, llvm_intrinsics.MaskedLoadOp | llvm_intrinsics.MaskedStoreOp):
        element = vectors[0].element
        if isinstance(element, ir.IntType) and element.width != 8 * byte_size(element):
            return False
    return bool(vectors) and all(isinstance(v, ScalableVectorType) for v in vectors)


class NeutralIntrinsics(llvm_intrinsics.Visitor):
    def __init__(self, lanes: Lanes) -> None:
        self._lanes, self._rw = lanes, lanes.rw

    @handles(llvm_intrinsics.ActiveLaneMaskOp)
    def active_lane_mask(self, op: llvm_intrinsics.ActiveLaneMaskOp) -> None:
        type_ = vector_type(op)

        def build(rw: Rewriter, mask: ir.Value, start: ir.Value, end: ir.Value) -> None:
            assert isinstance(start.type, ir.IntType)
            wide = ir.IntType(max(start.type.width, 64))
            count = rw.sub(llvm_intrinsics.Builder(rw).umax(end, start), start)
            with each_lane(rw, type_.count) as index:
                active = rw.icmp_unsigned(
                    "<", rw.zext(index, wide), rw.zext(count, wide)
                )
                write(rw, mask, index, rw.zext(active, I8))

        self._rw.position_before(op)
        twin = self._lanes.new_twin(type_)
        name = ("first_lanes", type_.count, op.start.type)
        self._lanes.call(name, build, twin, op.start, op.end)
        self._rw.replace(op, self._lanes.value(twin, type_))

    def visit_masked_load(self, op: llvm_intrinsics.MaskedLoadOp) -> None:
        self._rw.position_before(op)
        twin = self._lanes.copy_of(op.inactive)
        self._copy_active(vector_type(op), twin, op.address, op.mask)
        self._rw.replace(op, self._lanes.value(twin, vector_type(op)))

    def visit_masked_store(self, op: llvm_intrinsics.MaskedStoreOp) -> None:
        self._rw.position_before(op)
        twin = self._lanes.twin(op.vector)
        self._copy_active(vector_type(op.vector), op.address, twin, op.mask)
        self._rw.erase(op)

    def _copy_active(
        self, type_: ir.VectorType, target: ir.Value, source: ir.Value, mask: ir.Value
    ) -> None:
        lanes = self._lanes
        runs = lanes.dense(target, type_.element), lanes.dense(source, type_.element)
        lanes.copy(type_, *runs, Run(lanes.twin(mask), I64(1)))

    def visit_vector_extract(self, op: llvm_intrinsics.VectorExtractOp) -> None:
        lanes, rw, type_ = self._lanes, self._rw, vector_type(op)
        rw.position_before(op)
        source = part(rw, lanes.twin(op.vector), type_.element, op.index)
        twin = lanes.new_twin(type_)
        runs = lanes.dense(twin, type_.element), lanes.dense(source, type_.element)
        lanes.copy(type_, *runs)
        rw.replace(op, lanes.value(twin, type_))

    def visit_vector_insert(self, op: llvm_intrinsics.VectorInsertOp) -> None:
        lanes, rw, type_ = self._lanes, self._rw, vector_type(op.part)
        rw.position_before(op)
        twin = lanes.copy_of(op.vector)
        target = lanes.dense(part(rw, twin, type_.element, op.index), type_.element)
        lanes.copy(type_, target, lanes.dense(lanes.twin(op.part), type_.element))
        rw.replace(op, lanes.value(twin, vector_type(op)))

    @handles(llvm_intrinsics.Interleave2Op, llvm_intrinsics.Interleave4Op)
    def interleave(self, op: Op) -> None:
        self._rw.position_before(op)
        twin = interleave(self._lanes, operands.numbered(op, "vector"))
        self._rw.replace(op, self._lanes.value(twin, vector_type(op)))

    def visit_vector_deinterleave4(self, op: llvm_intrinsics.Deinterleave4Op) -> None:
        lanes, rw, types = self._lanes, self._rw, operands.result_types(op)
        rw.position_before(op)
        whole, results = lanes.twin(op.vector), []
        for number, type_ in enumerate(types):
            twin, lane = lanes.new_twin(type_), storage(type_.element)
            start = address(rw, whole, I64(number), lane)
            source = Run(start, I64(byte_size(lane) * len(types)))
            lanes.copy(type_, lanes.dense(twin, lane), source)
            results.append(lanes.value(twin, type_))
        rw.replace(op, *results)

    def visit_fma(self, op: llvm_intrinsics.FmaOp) -> None:
        self._rw.position_before(op)
        twin = self._lanes.new_twin(vector_type(op))
        self._lanes.map(floats.fused, twin, op.lhs, op.rhs, op.addend)
        self._rw.replace(op, self._lanes.value(twin, vector_type(op)))

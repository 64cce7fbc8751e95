"""The SVE intrinsics: groups of vectors, and the counters that govern them.

A counter's twin starts with an i16, which fits at any vector length: its low four bits
hold the size of an element, and the rest the number of bytes that are active.
"""

from collections.abc import Sequence

from llvmlite import ir

from dialectgen.dialects import llvm_aarch64_sve as sve
from dialectgen.ir import ScalableVectorType
from dialectgen.kernels.elements import vector_type
from dialectgen.passes.host import arithmetic, operands
from dialectgen.passes.host.lanes import (
    COUNTER,
    I8,
    I16,
    I64,
    Lanes,
    Run,
    address,
    byte_size,
    each_lane,
    storage,
    times,
    vscale_times,
    write,
)
from dialectgen.passes.host.za import require_lanes
from dialectgen.passes.sme.facts import FACTS
from dialectgen.rewrite import Rewriter
from dialectgen.runtime import Op, handles

_SIZE_BITS = 4
_ALL_BYTES = 4 * 256  # Four vectors of the greatest length.


def interleave(lanes: Lanes, vectors: Sequence[ir.Value]) -> ir.Value:
    """A twin that holds lane 0 of each vector, then lane 1, and so on."""
    type_, rw = vector_type(vectors[0]), lanes.rw
    lane = storage(type_.element)
    whole = lanes.new_twin(
        ScalableVectorType(type_.element, type_.count * len(vectors))
    )
    for number, vector in enumerate(vectors):
        source = lanes.dense(lanes.twin(vector), lane)
        start = address(rw, whole, I64(number), lane)
        lanes.copy(type_, Run(start, times(rw, source.step, len(vectors))), source)
    return whole


def part(rw: Rewriter, whole: ir.Value, element: ir.Type, first: int) -> ir.Value:
    """The address of lane `vscale * first`."""
    return address(rw, whole, vscale_times(rw, first), storage(element))


class Groups(sve.Visitor):
    def __init__(self, lanes: Lanes) -> None:
        self._lanes, self._rw = lanes, lanes.rw

    @handles(operands.doing("all"))
    def all_lanes(self, op: Op) -> None:
        counter = _ALL_BYTES << _SIZE_BITS | FACTS[op].lane_bytes
        self._rw.position_before(op)
        self._replace_counter(op, I16(counter))

    @handles(sve.FirstLanesCounter)
    def first_lanes(self, op: sve.FirstLanesCounter) -> None:
        rw, size = self._rw, FACTS[op].lane_bytes
        rw.position_before(op)
        any_active = rw.icmp_signed("<", op.start, op.end)
        wanted = rw.select(any_active, rw.sub(op.end, op.start), I64(0))
        # A counter that covers its own group covers a larger one too.
        capacity = vscale_times(rw, op.count * 16 // size)
        is_partial = rw.icmp_unsigned("<", wanted, capacity)
        active = rw.select(is_partial, times(rw, wanted, size), I64(_ALL_BYTES))
        counter = rw.trunc(times(rw, active, 1 << _SIZE_BITS, size), I16)
        self._replace_counter(op, counter)

    def _replace_counter(self, op: Op, code: ir.Value) -> None:
        twin = self._lanes.new_twin(COUNTER)
        self._rw.store(code, twin)
        self._rw.replace(op, self._lanes.value(twin, COUNTER))

    def _mask(self, counter: ir.Value, type_: ir.VectorType, number: int) -> Run:
        """The lanes that `counter` makes active in vector `number` of a group."""
        size = byte_size(type_.element)

        def build(
            rw: Rewriter, mask: ir.Value, code: ir.Value, first: ir.Value
        ) -> None:
            limit = rw.lshr(code, I64(_SIZE_BITS))
            misalignment = rw.and_(rw.sub(code, I64(1)), I64((1 << _SIZE_BITS) - 1))
            with each_lane(rw, type_.count) as index:
                offset = rw.add(first, times(rw, index, size))
                aligned = rw.icmp_unsigned("==", rw.and_(offset, misalignment), I64(0))
                active = rw.and_(aligned, rw.icmp_unsigned("<", offset, limit))
                write(rw, mask, index, rw.zext(active, I8))

        rw, mask = self._rw, self._lanes.new_twin(ScalableVectorType(I8, type_.count))
        code = rw.zext(rw.load(self._lanes.twin(counter), typ=I16), I64)
        first = vscale_times(rw, 16 * number)
        self._lanes.call(("counter_mask", size), build, mask, code, first)
        return Run(mask, I64(1))

    @handles(sve.Ld1PnX2Op, sve.Ld1PnX4Op)
    def load(self, op: sve.Ld1PnX2Op | sve.Ld1PnX4Op) -> None:
        lanes, rw = self._lanes, self._rw
        rw.position_before(op)
        vectors = []
        for number, type_ in enumerate(operands.result_types(op)):
            twin, element = lanes.copy_of(type_(None)), type_.element
            source = part(rw, op.address, element, number * type_.count)
            runs = lanes.dense(twin, element), lanes.dense(source, element)
            lanes.copy(type_, *runs, self._mask(op.mask, type_, number))
            vectors.append(lanes.value(twin, type_))
        rw.replace(op, *vectors)

    @handles(sve.St1PnX2Op, sve.St1PnX4Op)
    def store(self, op: sve.St1PnX2Op | sve.St1PnX4Op) -> None:
        lanes, rw = self._lanes, self._rw
        rw.position_before(op)
        type_ = vector_type(op.vector0)
        element = type_.element
        for number, vector in enumerate(operands.numbered(op, "vector")):
            target = part(rw, op.address, element, number * type_.count)
            runs = (
                lanes.dense(target, element),
                lanes.dense(lanes.twin(vector), element),
            )
            lanes.copy(type_, *runs, self._mask(op.mask, type_, number))
        rw.erase(op)

    def _zipped(self, op: Op, vectors: Sequence[ir.Value]) -> list[ir.Value]:
        lanes, type_ = self._lanes, vector_type(vectors[0])
        self._rw.position_before(op)
        require_lanes(lanes, type_, len(vectors))
        whole = interleave(lanes, vectors)
        return [
            lanes.value(part(self._rw, whole, type_.element, n * type_.count), type_)
            for n in range(len(vectors))
        ]

    def visit_zip1(self, op: sve.Zip1Op) -> None:
        self._rw.replace(op, self._zipped(op, [op.lhs, op.rhs])[0])

    def visit_zip2(self, op: sve.Zip2Op) -> None:
        self._rw.replace(op, self._zipped(op, [op.lhs, op.rhs])[1])

    @handles(sve.ZipX2Op, sve.ZipX4Op)
    def zip_group(self, op: Op) -> None:
        self._rw.replace(op, *self._zipped(op, operands.numbered(op, "vector")))

    @handles(operands.doing(*arithmetic.LANE_BY_LANE))
    def lane_by_lane(self, op: Op) -> None:
        lanes = self._lanes
        self._rw.position_before(op)
        inputs = operands.lane_inputs(op)
        results = []
        for type_, vectors in zip(operands.result_types(op), inputs, strict=True):
            twin = lanes.new_twin(type_)
            lanes.map(arithmetic.LANE_BY_LANE[FACTS[op].operation], twin, *vectors)
            results.append(lanes.value(twin, type_))
        self._rw.replace(op, *results)

    @handles(operands.doing(*arithmetic.NARROWING))
    def narrow(self, op: Op) -> None:
        lanes, type_ = self._lanes, vector_type(op)
        self._rw.position_before(op)
        twin = lanes.new_twin(type_)
        for number, vector in enumerate(operands.numbered(op, "vector")):
            half = part(self._rw, twin, type_.element, number * type_.count // 2)
            lanes.map(arithmetic.NARROWING[FACTS[op].operation], half, vector)
        self._rw.replace(op, lanes.value(twin, type_))

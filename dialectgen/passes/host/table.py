"""SME2's look-up table, the register ZT0, which is a global here."""

from llvmlite import ir

from dialectgen.dialects import llvm_aarch64_layers as layers
from dialectgen.passes.host import operands
from dialectgen.passes.host.groups import part
from dialectgen.passes.host.lanes import (
    I8,
    I32,
    I64,
    Lanes,
    byte_size,
    each_lane,
    read,
    storage,
    vscale_times,
    write,
)
from dialectgen.passes.host.za import shared_variable
from dialectgen.rewrite import Rewriter

_ENTRIES = ir.VectorType(I32, 16)


class Table(layers.Visitor):
    def __init__(self, lanes: Lanes) -> None:
        self._lanes, self._rw = lanes, lanes.rw

    @property
    def _entries(self) -> ir.Value:
        return shared_variable(self._lanes.module, _ENTRIES, "dialectgen.zt0")

    def open(self, function: ir.Function) -> None:
        """Gives the function a table of zeros, and its caller's back when it returns."""
        rw = self._rw
        rw.position_at_start(function.entry_basic_block)
        callers = rw.load(self._entries, typ=_ENTRIES)
        rw.store(_ENTRIES(None), self._entries)
        for block in function.blocks:
            if isinstance(block.terminator, ir.Ret):
                rw.position_before(block.terminator)
                rw.store(callers, self._entries)

    def visit_sme_ldr_zt(self, op: layers.LdrZtOp) -> None:
        rw = self._rw
        rw.position_before(op)
        rw.store(rw.load(op.address, typ=_ENTRIES, align=1), self._entries)
        rw.erase(op)

    def visit_sme_luti4_lane_zt_x2(self, op: layers.Luti4LaneZtX2Op) -> None:
        lanes, rw = self._lanes, self._rw
        rw.position_before(op)
        type_ = operands.result_types(op)[0]
        element, count = type_.element, type_.count

        def build(
            rw: Rewriter, pair: ir.Value, indices: ir.Value, first: ir.Value
        ) -> None:
            with each_lane(rw, 2 * count) as lane:
                nibble = rw.add(first, lane)
                byte = rw.zext(read(rw, indices, rw.lshr(nibble, I64(1)), I8), I64)
                shift = rw.shl(rw.and_(nibble, I64(1)), I64(2))
                index = rw.and_(rw.lshr(byte, shift), I64(15))
                entry = read(rw, self._entries, index, I32)
                write(rw, pair, lane, rw.trunc(entry, storage(element)))

        pair = lanes.new_twin(type(type_)(element, 2 * count))
        first = vscale_times(rw, op.segment % byte_size(element) * 2 * count)
        lanes.call(("look_up", element), build, pair, lanes.twin(op.indices), first)
        halves = (part(rw, pair, element, at) for at in (0, count))
        rw.replace(op, *(lanes.value(half, type_) for half in halves))

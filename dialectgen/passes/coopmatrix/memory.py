"""Loads and stores.

Strides may be negative and the caller promises nothing about bounds, so addresses are
computed in 64 bits, and carry neither `inbounds` nor a no-wrap flag.
"""

from llvmlite import ir

from dialectgen.dialects.lgc_cooperative_matrix import (
    Layout,
    LoadOp,
    MemoryAccess,
    Order,
    StoreOp,
)
from dialectgen.passes.coopmatrix.formats import SIDE, Format
from dialectgen.passes.coopmatrix.vectors import elements, vector_of
from dialectgen.passes.coopmatrix.wave import I32, ROW_LANES, Wave

I64 = ir.IntType(64)
CONSTANT_SPACE = 4


def address_space(op: LoadOp | StoreOp) -> int:
    assert isinstance(op.pointer.type, ir.PointerType)
    return op.pointer.type.addrspace


def load_cells(wave: Wave, op: LoadOp, format_: Format) -> ir.Value:
    whole = _is_one_access(op)
    parts = [
        wave.rw.load(
            address,
            typ=format_.cells if whole else format_.cell,
            align=format_.cell_bits // 8,
            volatile=MemoryAccess.Volatile in op.access,
            ordering=_ordering(op),
        )
        for address in _addresses(wave, op, format_)
    ]
    for part in parts:
        _hint(op, part)
    return parts[0] if whole else vector_of(wave.rw, parts)


def store_cells(wave: Wave, op: StoreOp, format_: Format, cells: ir.Value) -> None:
    parts = [cells] if _is_one_access(op) else elements(wave.rw, cells)
    _order_lanes(wave)
    for part, address in zip(parts, _addresses(wave, op, format_), strict=True):
        store = wave.rw.store(
            part,
            address,
            align=format_.cell_bits // 8,
            volatile=MemoryAccess.Volatile in op.access,
            ordering=_ordering(op),
        )
        _hint(op, store)
    _order_lanes(wave)


def _order_lanes(wave: Wave) -> None:
    """Keeps accesses on their side of a store. It costs no instruction.

    LLVM thinks of one lane. Without this it would move a load across a store to another
    address, although the neighbouring lane stores just there.
    """
    wave.rw.fence("acq_rel", "wavefront")


def _is_one_access(op: LoadOp | StoreOp) -> bool:
    """Whether a lane's cells are adjacent, and need not be atomic one by one."""
    adjacent = op.layout is Layout.Factor and op.order is Order.ColumnMajor
    return adjacent and _ordering(op) is None


def _ordering(op: LoadOp | StoreOp) -> str | None:
    """Constant memory is coherent anyway, and the back end has no atomics for it."""
    is_constant = address_space(op) == CONSTANT_SPACE
    return (
        "monotonic" if MemoryAccess.Coherent in op.access and not is_constant else None
    )


def _hint(op: LoadOp | StoreOp, access: ir.Instruction) -> None:
    if MemoryAccess.Temporal in op.access:
        access.set_metadata("nontemporal", access.module.add_metadata([I32(1)]))


def _addresses(wave: Wave, op: LoadOp | StoreOp, format_: Format) -> list[ir.Value]:
    """The address of each access that this lane makes."""
    rw = wave.rw

    def step(pointer: ir.Value, count: ir.Value, size: ir.Value) -> ir.Value:
        return rw.gep(pointer, [rw.mul(count, size)], source_etype=format_.cell)

    stride = rw.sext(op.stride, I64)
    down, across = (stride, I64(1)) if op.order is Order.RowMajor else (I64(1), stride)
    lane = rw.zext(wave.lane(), I64)
    first = step(op.pointer, rw.urem(lane, I64(ROW_LANES)), across)
    if op.layout is Layout.Accumulator:
        first = step(first, rw.udiv(lane, I64(ROW_LANES)), down)
    if _is_one_access(op):
        return [first]
    rows = range(0, SIDE, SIDE // format_.length)
    return [step(first, I64(row), down) if row else first for row in rows]

"""The ZA array in memory, and the moves to and from it.

ZA is a square of bytes, whose side is the vector length. Of the `n` tiles of `n`-byte
elements, tile `t` holds the rows `r` with `r % n == t`. A function with new ZA keeps one on
its stack, and a global points at the innermost, which is how callees share it.
"""

from collections.abc import Sequence
from functools import cached_property

from llvmlite import ir

from dialectgen.diagnostics import DiagnosticError
from dialectgen.dialects import llvm_aarch64_sme as sme
from dialectgen.dialects import llvm_intrinsics
from dialectgen.ir import ScalableVectorType
from dialectgen.kernels.elements import vector_type
from dialectgen.passes.host import operands
from dialectgen.passes.host.lanes import (
    I8,
    I64,
    POINTER,
    Lanes,
    Run,
    address,
    byte_size,
    times,
    vscale_times,
)
from dialectgen.passes.linking import name_is_taken
from dialectgen.passes.sme.facts import FACTS
from dialectgen.rewrite import Rewriter
from dialectgen.runtime import handles

_CURRENT = "dialectgen.za"
_WIDEST_TILES = 8  # `zero` names tiles of 64-bit elements.

_GroupAccess = sme.SliceGroupAccess | sme.VectorGroupAccess


def side_of(rw: Rewriter) -> ir.Value:
    return vscale_times(rw, 16)


def shared_variable(module: ir.Module, type_: ir.Type, name: str) -> ir.GlobalVariable:
    """A global that stands for a register, and that all modules of a program share."""
    variable = module.globals.get(name)
    if variable is None:
        variable = ir.GlobalVariable(module, type_, name)
        variable.initializer = ir.Constant(type_, None)
        variable.linkage = "linkonce_odr"
    if (
        not isinstance(variable, ir.GlobalVariable)
        or variable.linkage != "linkonce_odr"
    ):
        raise DiagnosticError(name_is_taken(variable))
    return variable


class Za:
    """Addresses in the current ZA."""

    def __init__(self, lanes: Lanes) -> None:
        self._lanes = lanes
        self._rw = lanes.rw

    @cached_property
    def _current(self) -> ir.GlobalVariable:
        return shared_variable(self._lanes.module, POINTER, _CURRENT)

    def open(self, function: ir.Function) -> None:
        """Gives the function a ZA of zeros, and its caller's back when it returns."""
        rw = self._rw
        rw.position_at_start(function.entry_basic_block)
        size = rw.mul(side_of(rw), side_of(rw))
        own = rw.alloca(I8, size, name="za")
        own.align = 64
        self._lanes.clear_bytes(own, size)
        callers = rw.load(self._current, typ=POINTER)
        rw.store(own, self._current)
        for block in function.blocks:
            if isinstance(block.terminator, ir.Ret):
                rw.position_before(block.terminator)
                rw.store(callers, self._current)

    def row(self, number: ir.Value) -> ir.Value:
        rw = self._rw
        base = rw.load(self._current, typ=POINTER)
        return address(rw, base, rw.mul(number, side_of(rw)), I8)

    def slice(self, tile: int, index: ir.Value, size: int, *, vertical: bool) -> Run:
        """A row or a column of a tile of `size`-byte elements. The index wraps around."""
        rw = self._rw
        wrapped = rw.urem(rw.zext(index, I64), vscale_times(rw, 16 // size))
        if not vertical:
            return Run(self.row(times(rw, wrapped, size, tile)), I64(size))
        start = address(rw, self.row(I64(tile)), times(rw, wrapped, size), I8)
        return Run(start, vscale_times(rw, 16 * size))

    def group(self, index: ir.Value, count: int, rows: int = 1) -> list[ir.Value]:
        """The first of the `rows` rows that each vector of a ZA vector group has."""
        rw = self._rw
        stride = vscale_times(rw, 16 // count)
        first = rw.and_(rw.urem(rw.zext(index, I64), stride), I64(-rows))
        return [self.row(rw.add(first, times(rw, stride, n))) for n in range(count)]


def require_lanes(lanes: Lanes, type_: ir.VectorType, least: int) -> None:
    """Traps where the vectors are too short, as the real instruction would."""
    if type_.count < least:

        def build(rw: Rewriter, count: ir.Value, needed: ir.Value) -> None:
            with rw.if_(rw.icmp_unsigned("<", count, needed)):
                llvm_intrinsics.Builder(rw).trap()

        count = vscale_times(lanes.rw, type_.count)
        lanes.call(["require_lanes"], build, count, I64(least))


def _full_vector(size: int) -> ScalableVectorType:
    return ScalableVectorType(ir.IntType(8 * size), 16 // size)


class Moves(sme.Visitor):
    """Lowers the intrinsics that load, store, read, write and clear ZA."""

    def __init__(self, lanes: Lanes, za: Za) -> None:
        self._lanes, self._rw, self._za = lanes, lanes.rw, za

    def visit_cntsd(self, op: sme.CntsdOp) -> None:
        self._rw.position_before(op)
        self._rw.replace(op, vscale_times(self._rw, 2))

    def visit_zero(self, op: sme.ZeroTilesOp) -> None:
        def build(rw: Rewriter, za: ir.Value, tiles: ir.Value) -> None:
            side = side_of(rw)
            with rw.for_range(0, side, name="row") as row:
                tile = rw.urem(row.index, I64(_WIDEST_TILES))
                is_named = rw.trunc(rw.lshr(tiles, tile), ir.IntType(1))
                with rw.if_(is_named), rw.for_range(0, side) as column:
                    offset = rw.add(rw.mul(row.index, side), column.index)
                    rw.store(I8(0), address(rw, za, offset, I8))

        self._rw.position_before(op)
        self._lanes.call(["zero"], build, self._za.row(I64(0)), I64(op.tiles))
        self._rw.erase(op)

    @handles(sme.SliceLoad, sme.SliceStore)
    def access_slice(self, op: sme.SliceLoad | sme.SliceStore) -> None:
        lanes = self._lanes
        self._rw.position_before(op)
        size = 16 // vector_type(op.mask).count
        type_, mask = _full_vector(size), Run(lanes.twin(op.mask), I64(1))
        vertical = FACTS[op].is_vertical
        inside = self._za.slice(op.tile, op.index, size, vertical=vertical)
        outside = Run(op.address, I64(size))
        if isinstance(op, sme.SliceStore):
            lanes.copy(type_, outside, inside, mask)
        else:
            lanes.copy(type_, inside, Run(lanes.twin(type_(None)), I64(0)))
            lanes.copy(type_, inside, outside, mask)
        self._rw.erase(op)

    @handles(sme.SliceRead, sme.SliceWrite)
    def move_slice(self, op: sme.SliceRead | sme.SliceWrite) -> None:
        lanes = self._lanes
        self._rw.position_before(op)
        lane_size = 16 // vector_type(op.mask).count
        size = FACTS[op].lane_bytes or lane_size
        mask = Run(lanes.twin(op.mask), I64(size // lane_size))
        vertical = FACTS[op].is_vertical
        inside = self._za.slice(op.tile, op.index, size, vertical=vertical)
        if isinstance(op, sme.SliceWrite):
            vector = Run(lanes.twin(op.vector), I64(size))
            lanes.copy(_full_vector(size), inside, vector, mask)
            self._rw.erase(op)
        else:
            twin = lanes.copy_of(op.inactive)
            lanes.copy(_full_vector(size), Run(twin, I64(size)), inside, mask)
            self._rw.replace(op, lanes.value(twin, vector_type(op)))

    @handles(operands.doing("read_slices", "read_group"))
    def read_group(self, op: _GroupAccess) -> None:
        lanes = self._lanes
        self._rw.position_before(op)
        types = operands.result_types(op)
        vectors = []
        for type_, source in zip(types, self._places(op, types), strict=True):
            twin = lanes.new_twin(type_)
            lanes.copy(type_, lanes.dense(twin, type_.element), source)
            vectors.append(lanes.value(twin, type_))
        self._rw.replace(op, *vectors)

    @handles(operands.doing("write_slices", "write_group"))
    def write_group(self, op: _GroupAccess) -> None:
        lanes = self._lanes
        self._rw.position_before(op)
        vectors = operands.numbered(op, "vector")
        types = list(map(vector_type, vectors))
        for vector, target in zip(vectors, self._places(op, types), strict=True):
            source = lanes.dense(lanes.twin(vector), types[0].element)
            lanes.copy(types[0], target, source)
        self._rw.erase(op)

    def _places(
        self,
        op: _GroupAccess,
        types: Sequence[ir.VectorType],
    ) -> list[Run]:
        rw, count, size = self._rw, len(types), byte_size(types[0].element)
        if isinstance(op, sme.VectorGroupAccess):
            return [Run(row, I64(size)) for row in self._za.group(op.index, count)]
        require_lanes(self._lanes, types[0], count)
        first, vertical = rw.zext(op.index, I64), FACTS[op].is_vertical
        indices = (rw.add(rw.and_(first, I64(-count)), I64(n)) for n in range(count))
        return [self._za.slice(op.tile, i, size, vertical=vertical) for i in indices]

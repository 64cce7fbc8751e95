"""Vectors in memory, and the loops that work on them.

A 2048-bit vector is slow to compile for a CPU with short registers, and a mask of 256 lanes
is slower still. So each vector that an intrinsic touches gets a twin on the stack, and the
intrinsic becomes a call of a routine that loops over twins. Most of the vectors are then
dead. A mask's twin has a byte for each lane.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics
from dialectgen.ir import ScalableVectorType, add_attributes
from dialectgen.ir.mangling import mangle
from dialectgen.rewrite import Rewriter

I1, I8, I16, I32, I64 = map(ir.IntType, (1, 8, 16, 32, 64))
POINTER = ir.PointerType()
_FLOAT_BYTES = {"half": 2, "bfloat": 2, "float": 4, "double": 8}


def vector_type(value: ir.Value) -> ir.VectorType:
    assert isinstance(value.type, ir.VectorType)
    return value.type


def byte_size(element: ir.Type) -> int:
    if isinstance(element, ir.IntType):
        return max(element.width // 8, 1)
    return _FLOAT_BYTES[str(element)]


def storage(element: ir.Type) -> ir.Type:
    """The type that carries a lane unchanged: no CPU quietens an integer's NaN."""
    if element == I1 or str(element) in _FLOAT_BYTES:
        return ir.IntType(8 * byte_size(element))
    return element


def vscale_times(rw: Rewriter, factor: int) -> ir.Value:
    return rw.mul(llvm_intrinsics.Builder(rw).vscale(I64), I64(factor))


def times(rw: Rewriter, value: ir.Value, factor: int, plus: int = 0) -> ir.Value:
    return rw.add(rw.mul(value, I64(factor)), I64(plus))


def address(rw: Rewriter, base: ir.Value, index: ir.Value, type_: ir.Type) -> ir.Value:
    return rw.gep(base, [index], source_etype=type_)


def read(rw: Rewriter, base: ir.Value, index: ir.Value, type_: ir.Type) -> ir.Value:
    return rw.load(address(rw, base, index, type_), typ=type_, align=1)


def write(rw: Rewriter, base: ir.Value, index: ir.Value, value: ir.Value) -> None:
    rw.store(value, address(rw, base, index, value.type), align=1)


def is_active(rw: Rewriter, mask: ir.Value, index: ir.Value) -> ir.Value:
    return rw.icmp_unsigned("!=", read(rw, mask, index, I8), I8(0))


@contextmanager
def each_lane(rw: Rewriter, count: int) -> Iterator[ir.Value]:
    """A loop over the `vscale * count` lanes of a vector."""
    with rw.for_range(0, vscale_times(rw, count), name="lane") as loop:
        yield loop.index


class Run(NamedTuple):
    """Lanes in memory that are `step` bytes apart."""

    start: ir.Value
    step: ir.Value


LaneFunction = Callable[..., ir.Value]
"""Takes a rewriter, the operands' element type, and one stored lane of each operand."""


class Lanes:
    """The twins and routines of one module. `rw` stands before the op being lowered."""

    def __init__(self, module: ir.Module) -> None:
        self.module = module
        self.rw = Rewriter()
        self._twins: dict[Hashable, ir.Value] = {}
        self._routines: dict[str, ir.Function] = {}

    def new_twin(self, type_: ir.VectorType) -> ir.Value:
        return self.rw.stack_slot(_stored(type_), align=16)

    def twin(self, vector: ir.Value) -> ir.Value:
        """The address of a copy of `vector`, which must not be written."""
        rw = self.rw
        is_constant = isinstance(vector, ir.Constant)
        key = (rw.block, str(vector)) if is_constant else vector
        if key not in self._twins:
            slot = self._twins[key] = self.new_twin(vector_type(vector))
            if isinstance(vector, ir.InvokeInstr):
                self._spill(vector, slot)
                return self._twins.pop(key)
            assert isinstance(slot, ir.Instruction)
            if is_constant:
                self._spill(vector, slot)
            else:
                with rw.after(vector if isinstance(vector, ir.Instruction) else slot):
                    self._spill(vector, slot)
        return self._twins[key]

    def copy_of(self, vector: ir.Value) -> ir.Value:
        """A new twin that starts out equal to `vector`."""
        slot, type_ = self.new_twin(vector_type(vector)), vector_type(vector)
        size = self.rw.ptrtoint(
            address(self.rw, POINTER(None), I64(1), _stored(type_)), I64
        )
        self.copy_bytes(slot, self.twin(vector), size)
        return slot

    def _spill(self, vector: ir.Value, slot: ir.Value) -> None:
        type_ = vector_type(vector)
        if type_.element == I1:
            vector = self.rw.zext(vector, _stored(type_))
        self.rw.store(vector, slot, align=16)

    def value(self, twin: ir.Value, type_: ir.VectorType) -> ir.Value:
        """The vector that a routine has just left in `twin`."""
        vector: ir.Value = self.rw.load(twin, typ=_stored(type_), align=1)
        if type_.element == I1:
            vector = self.rw.trunc(vector, type_)
        self._twins[vector] = twin
        return vector

    def call(
        self,
        name: Sequence[str | int | ir.Type],
        build: Callable[..., None],
        *arguments: ir.Value,
    ) -> None:
        """Calls the routine `name`, whose body `build(rw, *parameters)` makes if it is new."""
        words = (mangle(w) if isinstance(w, ir.Type) else str(w) for w in name)
        key = ".".join(("host", *words))
        if key not in self._routines:
            types = [
                POINTER if isinstance(each.type, ir.PointerType) else each.type
                for each in arguments
            ]
            signature = ir.FunctionType(ir.VoidType(), types)
            routine = ir.Function(
                self.module, signature, self.module.get_unique_name(key)
            )
            routine.linkage = "internal"
            add_attributes(routine, "noinline", "nounwind")
            inner = Rewriter(routine.append_basic_block())
            build(inner, *routine.args)
            inner.ret_void()
            self._routines[key] = routine
        self.rw.call(self._routines[key], arguments)

    def dense(self, start: ir.Value, element: ir.Type) -> Run:
        end = address(self.rw, POINTER(None), I64(1), storage(element))
        return Run(start, self.rw.ptrtoint(end, I64))

    def copy(
        self, type_: ir.VectorType, target: Run, source: Run, mask: Run | None = None
    ) -> None:
        """Copies the active lanes of a vector of `type_`, and touches no others."""
        lane = storage(type_.element)

        def build(rw: Rewriter, *fields: ir.Value) -> None:
            runs = list(map(Run, fields[::2], fields[1::2]))
            with each_lane(rw, type_.count) as index:
                to, from_, *masks = (
                    address(rw, start, rw.mul(index, step), I8) for start, step in runs
                )
                wanted = is_active(rw, masks[0], I64(0)) if masks else I1(1)
                with rw.if_(wanted):
                    rw.store(rw.load(from_, typ=lane, align=1), to, align=1)

        name = ("copy_active" if mask else "copy", type_.count, lane)
        self.call(name, build, *target, *source, *(mask or ()))

    def copy_bytes(self, target: ir.Value, source: ir.Value, size: ir.Value) -> None:
        def build(rw: Rewriter, to: ir.Value, from_: ir.Value, count: ir.Value) -> None:
            with rw.for_range(0, count) as loop:
                write(rw, to, loop.index, read(rw, from_, loop.index, I8))

        self.call(["copy_bytes"], build, target, source, size)

    def clear_bytes(self, target: ir.Value, size: ir.Value) -> None:
        def build(rw: Rewriter, to: ir.Value, count: ir.Value) -> None:
            with rw.for_range(0, count) as loop:
                write(rw, to, loop.index, I8(0))

        self.call(["clear_bytes"], build, target, size)

    def map(self, function: LaneFunction, target: ir.Value, *vectors: ir.Value) -> None:
        """Fills `target` with what `function` makes of each lane of the vectors."""
        type_ = vector_type(vectors[0])

        def build(rw: Rewriter, results: ir.Value, *twins: ir.Value) -> None:
            with each_lane(rw, type_.count) as index:
                lanes = (
                    read(rw, each, index, storage(type_.element)) for each in twins
                )
                write(rw, results, index, function(rw, type_.element, *lanes))

        self.call((function.__name__, type_), build, target, *map(self.twin, vectors))


def _stored(type_: ir.VectorType) -> ir.VectorType:
    return ScalableVectorType(I8, type_.count) if type_.element == I1 else type_

"""Vectors in memory, and the loops that work on them.

A 2048-bit vector is slow to compile for a CPU with short registers, and a mask of 256 lanes
is slower still. So each vector that an intrinsic touches gets a twin on the stack, and the
intrinsic becomes a call of a routine that loops over twins. Most of the vectors are then
dead. A mask's twin has a byte for each lane.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeGuard

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics
from dialectgen.ir import ScalableVectorType, TargetType, add_attributes
from dialectgen.ir.core.mangling import mangle
from dialectgen.ir.core.types import with_opaque_pointers
from dialectgen.kernels.elements import BF16, F16, F32, F64, byte_width, vector_type
from dialectgen.rewrite import Rewriter

I1, I8, I16, I32, I64 = map(ir.IntType, (1, 8, 16, 32, 64))
POINTER = ir.PointerType()
COUNTER = TargetType("aarch64.svcount")


def byte_size(element: ir.Type) -> int:
    if isinstance(element, ir.IntType):
        return 1 << ((element.width - 1) // 8).bit_length()
    if isinstance(element, ir.PointerType):
        return 8
    return byte_width(element)


def storage(element: ir.Type) -> ir.Type:
    """The type that carries a lane unchanged: no CPU quietens an integer's NaN."""
    if element in (I1, F16, BF16, F32, F64):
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


LaneFunction = (
    Callable[[Rewriter, ir.Type, ir.Value], ir.Value]
    | Callable[[Rewriter, ir.Type, ir.Value, ir.Value], ir.Value]
    | Callable[[Rewriter, ir.Type, ir.Value, ir.Value, ir.Value], ir.Value]
)
"""Takes a rewriter, the operands' element type, and one stored lane of each operand."""


class Lanes:
    """The twins and routines of one module. `rw` stands before the op being lowered."""

    def __init__(self, module: ir.Module) -> None:
        self.module = module
        self.rw = Rewriter()
        self._twins: dict[Hashable, ir.Value] = {}
        self._loaded: list[ir.Value] = []
        self._routines: dict[str, ir.Function] = {}

    def new_twin(self, type_: ir.Type) -> ir.Value:
        return self.rw.stack_slot(_stored(type_), align=16)

    def twin(self, vector: ir.Value) -> ir.Value:
        """The address of a copy of `vector`, which must not be written."""
        rw = self.rw
        key = (rw.function, str(vector)) if isinstance(vector, ir.Constant) else vector
        if key in self._twins:
            return self._twins[key]
        slot = self.new_twin(vector.type)
        if isinstance(vector, ir.InvokeInstr):  # Nothing can follow it in its block.
            self.spill(vector, slot)
            return slot
        assert isinstance(slot, ir.Instruction)
        with rw.after(vector if isinstance(vector, ir.Instruction) else slot):
            self.spill(vector, slot)
        return self._twins.setdefault(key, slot)

    def copy_of(self, vector: ir.Value) -> ir.Value:
        """A new twin that starts out equal to `vector`."""
        type_ = vector_type(vector)
        slot = self.new_twin(type_)
        runs = (self.dense(each, type_.element) for each in (slot, self.twin(vector)))
        self.copy(type_, *runs)
        return slot

    def spill(self, vector: ir.Value, twin: ir.Value) -> None:
        if _is_mask(vector.type):
            vector = self.rw.zext(vector, _stored(vector.type))
        self.rw.store(vector, twin, align=1)

    def value(self, twin: ir.Value, type_: ir.Type) -> ir.Value:
        """The vector that a routine has just left in `twin`."""
        vector: ir.Value = self.rw.load(twin, typ=_stored(type_), align=1)
        if _is_mask(type_):
            vector = self.rw.trunc(vector, type_)
        self._twins[vector] = twin
        self._loaded.append(vector)
        return vector

    def erase_unused_values(self) -> None:
        while self._loaded:
            self.rw.erase_if_dead(self._loaded.pop())

    def new_routine(self, name: str, parameters: Sequence[ir.Type]) -> ir.Function:
        types = list(map(with_opaque_pointers, parameters))
        signature = ir.FunctionType(ir.VoidType(), types)
        routine = ir.Function(self.module, signature, self.module.get_unique_name(name))
        routine.linkage = "internal"
        add_attributes(routine, "noinline", "nounwind")
        routine.append_basic_block()
        return routine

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
            routine = self.new_routine(key, [each.type for each in arguments])
            inner = Rewriter(routine.entry_basic_block)
            build(inner, *routine.args)
            inner.ret_void()
            self._routines[key] = routine
        self.rw.call(self._routines[key], arguments)

    def dense(self, start: ir.Value, element: ir.Type) -> Run:
        return Run(start, I64(byte_size(element)))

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


def has_twin(type_: ir.Type) -> bool:
    return isinstance(type_, ScalableVectorType) or type_ == COUNTER


def _is_mask(type_: ir.Type) -> TypeGuard[ir.VectorType]:
    return isinstance(type_, ir.VectorType) and type_.element == I1


def _stored(type_: ir.Type) -> ir.Type:
    return ScalableVectorType(I8, type_.count) if _is_mask(type_) else type_

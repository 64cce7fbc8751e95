"""Functions with loops and memory: one path, on known inputs."""

import re
from collections.abc import Iterable, Sequence

from llvmlite import ir

from dialectgen.prove.semantics.functions import Evaluator, Frame, is_replaceable
from dialectgen.prove.semantics.memory import (
    NUMBER,
    POISON,
    UNDEF,
    InconclusiveError,
    Layout,
    Memory,
    Object,
    UndefinedError,
    number_of,
)
from dialectgen.prove.semantics.runs import Operation, Run, immediate
from dialectgen.prove.semantics.values import NOTHING, Lane, NotModelledError, Value
from dialectgen.prove.terms.bits import TRUE, truth

# Promises about what a function does with a pointer. `before` is trusted to keep its own.
_PROMISES = re.compile(
    r"noalias|nofree|readonly|writeonly|readnone|(captures|initializes)\(.*"
)
_NUMBERED = re.compile(r"(align|dereferenceable|dereferenceable_or_null)[ (](\d+)\)?")
APART = frozenset({"tbaa", "tbaa.struct", "alias.scope", "noalias"})
"""Metadata which promises that two accesses do not overlap."""
_ADDRESS = ir.IntType(64)


class Stepper(Evaluator):
    """Raises UndefinedError and InconclusiveError."""

    trusted_metadata = APART | {"nontemporal", "llvm.access.group"}

    def __init__(
        self, run: Run, layout: Layout, objects: Sequence[Object], budget: int
    ) -> None:
        super().__init__(run)
        self.budget = budget
        self.memory = Memory(run, layout, objects)
        self.globals: dict[ir.GlobalVariable, Lane] = {}

    def exhausted(self) -> Exception:
        return InconclusiveError()

    def body(self, function: ir.Function, frame: Frame) -> Value:
        block = function.blocks[0]
        jump = self.block(block, {}, frame)
        while True:
            exits = [to for to, taken in self.exits(jump, frame) if taken.known]
            if self.run.undefined.known:
                raise UndefinedError
            if isinstance(jump, ir.Ret):
                return self.returned(jump, frame)
            self.run.results.clear()
            jump, block = self.block(exits[0], {block: TRUE}, frame), exits[0]

    def passed(self, value: Value, words: Iterable[str]) -> Value:
        if not isinstance(value.type, ir.PointerType):
            return super().passed(value, words)
        lane, others = value.lane, []
        for word in words:
            is_null = immediate(lane) == 0
            if word == "nonnull":
                lane = lane.poisoned_if(truth(is_null))
            elif not (found := _NUMBERED.fullmatch(word)):
                others += [] if _PROMISES.fullmatch(word) else [word]
            elif found[1] == "align":
                lane = lane.poisoned_if(truth(immediate(lane) % int(found[2]) != 0))
            elif not (is_null and found[1].endswith("null")):
                self.memory.region(lane, int(found[2]), writes=False)
        return super().passed(Value(value.type, (lane,)), others)

    def value(self, value: ir.Value, frame: Frame) -> Value:
        if not isinstance(value, ir.GlobalVariable):
            return super().value(value, frame)
        if value not in self.globals:
            self._initialise(value)
        return Value(value.type, (self.globals[value],))

    def _initialise(self, variable: ir.GlobalVariable) -> None:
        if variable.initializer is None or is_replaceable(variable):
            raise NotModelledError(f"the global @{variable.name}")
        initial = Object.uninitialised(self.memory.layout.size(variable.value_type))
        self.globals[variable] = pointer = self.memory.allocate(initial)
        if getattr(variable.initializer, "constant", 0) is None:
            initial.fill(NUMBER)
        else:
            self.memory.store(pointer, self.value(variable.initializer, {}), 1)
        initial.is_constant = variable.global_constant

    def instruction(self, instruction: ir.Instruction, frame: Frame) -> Value:
        if not isinstance(
            instruction, ir.AllocaInstr | ir.LoadInstr | ir.StoreInstr | ir.GEPInstr
        ):
            return super().instruction(instruction, frame)
        operands = [self.value(each, frame) for each in instruction.operands]
        if isinstance(instruction, ir.GEPInstr):
            return Value(instruction.type, (self._address(instruction, operands),))
        align = instruction.align or 1
        if isinstance(instruction, ir.LoadInstr):
            return self.memory.load(operands[0].lane, instruction.type, align)
        if isinstance(instruction, ir.StoreInstr):
            self.memory.store(operands[1].lane, operands[0], align)
            return NOTHING
        size = self.memory.layout.size(instruction.allocated_type)
        made = Object.uninitialised(size * (_count(operands[0]) if operands else 1))
        return Value(instruction.type, (self.memory.allocate(made),))

    def _address(self, instruction: ir.GEPInstr, operands: Sequence[Value]) -> Lane:
        layout, type_ = self.memory.layout, instruction.source_etype
        if type_ is None or not isinstance(instruction.type, ir.PointerType):
            raise NotModelledError("a vector of addresses")
        if layout.index_bits(instruction.type.addrspace) != 64:
            raise NotModelledError("an address of under 64 bits")
        steps: list[tuple[Lane, int]] = []
        for index in operands[1:]:
            if index.lane.bits.width > 64:
                raise NotModelledError(f"an index of type {index.type}")
            if steps and isinstance(type_, ir.BaseStructType) and type_.elements:
                member = immediate(index.lane)
                one = Lane(TRUE.resized(64))
                steps.append((one, layout.offset_of(type_, member)))
                type_ = type_.elements[member]
                continue
            if steps and isinstance(type_, ir.ArrayType | ir.VectorType):
                type_ = type_.element
            steps.append((index.lane, layout.size(type_)))
        flags = [*instruction.flags, *["inbounds"] * instruction.inbounds]
        return self.memory.offset(operands[0].lane, steps, flags)

    def apply(self, op: Operation, operands: Sequence[Value]) -> Value:
        if op.name in ("llvm.memcpy", "llvm.memmove", "llvm.memset"):
            self._transfer(
                op.name, operands[0].lane, operands[1].lane, _count(operands[2])
            )
            return NOTHING
        if op.name in ("llvm.lifetime.start", "llvm.lifetime.end"):
            self.memory.locate(operands[-1].lane)[0].fill(UNDEF)
            return NOTHING
        if op.name == "icmp" and isinstance(operands[0].type, ir.PointerType):
            objects = {number_of(each.lane) for each in operands} - {0}
            if len(objects) > 1 or op.predicate[0] == "s":
                raise InconclusiveError  # Where objects lie is up to the allocator.
            operands = [Value(_ADDRESS, each.lanes) for each in operands]
        return super().apply(op, operands)

    def _transfer(self, name: str, target: Lane, source: Lane, size: int) -> None:
        if size == 0:
            return
        written, to = self.memory.region(target, size, writes=True)
        if name == "llvm.memset":
            written.data[to] = bytes([immediate(source)]) * size
            written.kinds[to] = (
                bytes([POISON if source.poison.known else NUMBER]) * size
            )
            return
        read, part = self.memory.region(source, size, writes=False)
        if (
            name == "llvm.memcpy"
            and read is written
            and 0 < abs(to.start - part.start) < size
        ):
            raise UndefinedError
        written.data[to], written.kinds[to] = read.data[part], read.kinds[part]


def _count(value: Value) -> int:
    if value.lane.poison.known:
        raise UndefinedError
    return immediate(value.lane)

"""Reading the instructions that compute values or touch memory.

Each method starts after the opcode and stops before the attached metadata. None calls
llvmlite's constructors: LLVM has checked the operands, and llvmlite's checks are slow
and refuse some valid code.
"""

from typing import TypeVar

from llvmlite import ir

from dialectgen.ir.core import instructions
from dialectgen.ir.core.opcodes import FLAGS
from dialectgen.ir.core.spelling import unquoted
from dialectgen.ir.core.text_holes import hole
from dialectgen.ir.reader.types import BOOL, VOID
from dialectgen.ir.reader.values import ValueReader

_Instruction = TypeVar("_Instruction", bound=ir.Instruction)


class OperationReader(ValueReader):
    current_block: ir.Block
    # The token that names the instruction's result, or "".
    result: str

    def new(
        self,
        kind: type[_Instruction],
        type_: ir.Type,
        opname: str,
        operands: list[ir.Value],
        flags: list[str] | None = None,
    ) -> _Instruction:
        made = (
            self.scope.define(self.result, kind)
            if self.result
            else object.__new__(kind)
        )
        made.parent = self.current_block
        made.type = type_
        made._name = ""
        made.opname = opname
        made.operands = operands
        made.flags = flags or []
        made.metadata = {}
        return made

    def generic(
        self, type_: ir.Type, opname: str, layout: str, operands: list[ir.Value]
    ) -> ir.Instruction:
        made = self.new(instructions.GenericInstruction, type_, opname, operands)
        made.layout = layout
        return made

    def typed_values(self) -> list[ir.Value]:
        values = [self.typed_value()]
        while self.tokens[-1] == "," and self.tokens[-2] != "align" and self.more():
            values.append(self.typed_value())
        return values

    def _pair(self) -> list[ir.Value]:
        type_ = self.type()
        left = self.value(type_)
        self.tokens.pop()
        return [left, self.value(type_)]

    def binary(self, opcode: str) -> ir.Instruction:
        flags = self.run_of(FLAGS)
        operands = self._pair()
        return self.new(ir.Instruction, operands[0].type, opcode, operands, flags)

    def unary(self, opcode: str) -> ir.Instruction:
        flags = self.run_of(FLAGS)
        operand = self.typed_value()
        return self.new(ir.Instruction, operand.type, opcode, [operand], flags)

    def compare(self, opcode: str) -> ir.Instruction:
        flags = self.run_of(FLAGS)
        predicate = self.tokens.pop()
        operands = self._pair()
        kind: type[ir.CompareInstr] = ir.ICMPInstr if opcode == "icmp" else ir.FCMPInstr
        type_ = self.shaped_like(operands[0].type, BOOL)
        made = self.new(kind, type_, opcode, operands, flags)
        made.op = predicate
        return made

    def cast(self, opcode: str) -> ir.Instruction:
        # `CastInstr` prints no flags, but it does print its `opname`.
        opname = " ".join([opcode, *self.run_of(FLAGS)])
        operand = self.typed_value()
        self.expect("to")
        return self.new(ir.CastInstr, self.type(), opname, [operand])

    def select(self, opcode: str) -> ir.Instruction:
        flags = self.run_of(FLAGS)
        operands = self.typed_values()
        return self.new(ir.SelectInstr, operands[1].type, opcode, operands, flags)

    def phi(self, opcode: str) -> ir.Instruction:
        flags = self.run_of(FLAGS)
        made = self.new(ir.PhiInstr, self.type(), opcode, [], flags)
        made.incomings = []
        while self.accept("["):
            value = self.value(made.type)
            self.expect(",")
            made.incomings.append((value, self.scope.block(self.tokens.pop())))
            self.expect("]")
            self.more()
        return made

    def va_arg(self, opcode: str) -> ir.Instruction:
        operands: list[ir.Value] = []
        layout = f"va_arg {hole(operands, self.typed_value())}, {{type}}"
        self.expect(",")
        return self.generic(self.type(), opcode, layout, operands)

    def lanes(self, opcode: str) -> ir.Instruction:
        operands = self.typed_values()
        vector = operands[0].type
        assert isinstance(vector, ir.VectorType)
        if opcode == "extractelement":
            return self.new(ir.ExtractElement, vector.element, opcode, operands)
        if opcode == "insertelement":
            return self.new(ir.InsertElement, vector, opcode, operands)
        type_ = self.shaped_like(operands[2].type, vector.element)
        return self.new(ir.ShuffleVector, type_, opcode, operands)

    def extract_value(self, opcode: str) -> ir.Instruction:
        aggregate = self.typed_value()
        indices = self._indices()
        type_ = aggregate.type
        for index in indices:
            assert isinstance(type_, ir.ArrayType | ir.BaseStructType)
            assert type_.elements is not None
            type_ = type_.elements[index]
        made = self.new(ir.ExtractValue, type_, opcode, [aggregate])
        made.aggregate, made.indices = aggregate, indices
        return made

    def insert_value(self, opcode: str) -> ir.Instruction:
        aggregate = self.typed_value()
        self.expect(",")
        value = self.typed_value()
        made = self.new(ir.InsertValue, aggregate.type, opcode, [aggregate, value])
        made.aggregate, made.value, made.indices = aggregate, value, self._indices()
        return made

    def _indices(self) -> list[int]:
        indices = []
        while self.more():
            indices.append(int(self.tokens.pop()))
        return indices

    def address(self, opcode: str) -> ir.Instruction:
        inbounds = self.accept("inbounds")
        flags = self.run_of(FLAGS)
        element = self.type()
        self.expect(",")
        operands = self.typed_values()
        pointer, *indices = operands
        type_ = pointer.type
        for index in indices:
            if isinstance(type_, ir.PointerType):
                type_ = self.shaped_like(index.type, type_)
        kind = instructions.GetElementPointer if flags or not indices else ir.GEPInstr
        made = self.new(kind, type_, opcode, operands, flags)
        made.source_etype, made.inbounds = element, inbounds
        made.pointer, made.indices = pointer, indices
        return made

    def alloca(self, opcode: str) -> ir.Instruction:
        flags = self.run_of(("inalloca", "swifterror"))
        allocated = self.type()
        count = (
            self.typed_values() if self.tokens[-2] != "align" and self.more() else []
        )
        align = self._alignment()
        addrspace = int(self.option("addrspace") or 0) if self.more() else 0
        kind = instructions.Alloca if flags or addrspace else ir.AllocaInstr
        made = self.new(kind, self.pointer(addrspace), opcode, count, flags)
        made.allocated_type, made.align = allocated, align
        return made

    def load_or_store(self, opcode: str) -> ir.Instruction:
        atomic, volatile = self.accept("atomic"), self.accept("volatile")
        type_: ir.Type = VOID
        if opcode == "load":
            type_ = self.type()
            self.expect(",")
        operands = self.typed_values()
        syncscope = self._syncscope()
        plain, full = _ACCESSES[opcode, atomic]
        kind = full if volatile or syncscope is not None else plain
        made = self.new(kind, type_, f"{opcode} atomic" if atomic else opcode, operands)
        if isinstance(made, ir.LoadAtomicInstr | ir.StoreAtomicInstr):
            made.ordering = self.tokens.pop()
        if isinstance(made, instructions.MemoryAccess):
            made.volatile, made.syncscope = volatile, syncscope
        made.align = self._alignment()
        return made

    def atomic_update(self, opcode: str) -> ir.Instruction:
        volatile = self.accept("volatile")
        operation = self.tokens.pop()
        operands = self.typed_values()
        made = self.new(instructions.AtomicUpdate, operands[1].type, opcode, operands)
        made.volatile, made.operation, made.syncscope = (
            volatile,
            operation,
            self._syncscope(),
        )
        made.ordering, made.align = self.tokens.pop(), self._alignment()
        return made

    def compare_exchange(self, opcode: str) -> ir.Instruction:
        flags, volatile = self.run_of(("weak",)), self.accept("volatile")
        operands = self.typed_values()
        type_ = ir.LiteralStructType([operands[1].type, BOOL])
        made = self.new(instructions.CompareExchange, type_, opcode, operands, flags)
        made.volatile, made.syncscope = volatile, self._syncscope()
        made.ordering, made.failordering = self.tokens.pop(), self.tokens.pop()
        made.align = self._alignment()
        return made

    def fence(self, opcode: str) -> ir.Instruction:
        made = self.new(ir.Fence, VOID, opcode, [])
        scope = self.option("syncscope")
        made.targetscope = scope and scope[1:-1]  # llvmlite prints it without escaping.
        made.ordering = self.tokens.pop()
        return made

    def _syncscope(self) -> str | None:
        scope = self.option("syncscope")
        return scope and unquoted(scope)

    def _alignment(self) -> int:
        self.expect(",", "align")
        return int(self.tokens.pop())


_Access = type[ir.LoadInstr | ir.StoreInstr | ir.LoadAtomicInstr | ir.StoreAtomicInstr]
# llvmlite's class and ours, by opcode and whether it is atomic.
_ACCESSES: dict[tuple[str, bool], tuple[_Access, _Access]] = {
    ("load", False): (ir.LoadInstr, instructions.Load),
    ("load", True): (ir.LoadAtomicInstr, instructions.AtomicLoad),
    ("store", False): (ir.StoreInstr, instructions.Store),
    ("store", True): (ir.StoreAtomicInstr, instructions.AtomicStore),
}

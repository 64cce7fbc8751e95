"""Turns the optimised IR of an SME kernel into IR for this CPU that reports its accesses.

Branches, addresses and masks stay as they are. Arm's intrinsics give zeros and move no data,
which leaves so little to run that a kernel can be replayed at its true size.
"""

from enum import IntEnum

from llvmlite import binding, ir

from benchmarks.cache import cycles
from benchmarks.cache.cycles import VECTOR_BYTES, Work
from dialectgen.diagnostics.messages import error
from dialectgen.dialects import llvm_aarch64_sme, llvm_intrinsics
from dialectgen.ir import ScalableVectorType
from dialectgen.ir.edit.blocks import defined_functions, instructions_in
from dialectgen.passes.host import FixVectorLength
from dialectgen.passes.host.lanes import COUNTER, I16, I64
from dialectgen.passes.sme.facts import FACTS, INTRINSICS
from dialectgen.rewrite import Rewriter
from dialectgen.runtime import OpSet

VSCALE = VECTOR_BYTES // 16
DOUBLE = ir.DoubleType()

_ARM = OpSet(list(INTRINSICS))
_INTO_ZA = ("fmla", "imla", "fdot", "idot", "add_group")
_MOVES = ("zip", "zip1", "zip2", "look_up")
_COPIES = ("llvm.memcpy.", "llvm.memmove.")
_NO_ACCESS = ("llvm.lifetime.", "llvm.stackrestore", "llvm.assume", "llvm.ptrmask.")
_PARTS = (
    ir.ExtractValue,
    llvm_intrinsics.VectorExtractOp,
    llvm_intrinsics.VectorInsertOp,
)
_FREE = ("phi", "bitcast", "insertelement", "shufflevector", "freeze")


class Access(IntEnum):
    LOAD = 0
    STORE = 1
    PREFETCH = 2


def instrument(module: ir.Module) -> None:
    reporter = _Reporter(module)
    for function in defined_functions(module):
        reporter.rewrite(function)
    FixVectorLength(svl=8 * VECTOR_BYTES).run(module)
    module.triple, module.data_layout = binding.get_process_triple(), ""


def _lanes(type_: ir.VectorType) -> int:
    return type_.count * (VSCALE if isinstance(type_, ScalableVectorType) else 1)


def _is_data(type_: ir.Type) -> bool:
    return isinstance(type_, ScalableVectorType) and type_.element != ir.IntType(1)


def _is_pointer(value: ir.Value) -> bool:
    return isinstance(getattr(value.type, "element", value.type), ir.PointerType)


def _results(call: ir.CallInstr) -> list[ir.Type]:
    if isinstance(call.type, ir.LiteralStructType):
        return list(call.type.elements)
    return [] if isinstance(call.type, ir.VoidType) else [call.type]


class _Reporter:
    def __init__(self, module: ir.Module) -> None:
        def declare(name: str, *types: ir.Type) -> ir.Function:
            return ir.Function(module, ir.FunctionType(ir.VoidType(), types), name)

        self._rw = Rewriter()
        self._layout = binding.create_target_data(module.data_layout)
        self._access = declare("cache_access", I64, I64, I64)
        self._access_lanes = declare("cache_access_lanes", I64, I64, I64, I64)
        self._work = declare("cache_work", I64, DOUBLE, DOUBLE)

    def rewrite(self, function: ir.Function) -> None:
        rw, blocks = self._rw, [list(each.instructions) for each in function.blocks]
        # They name Arm's features, and deny the side effects that are about to be added.
        for owner in (function, *instructions_in(function)):
            if isinstance(owner, ir.Function | ir.CallInstr):
                owner.attributes.clear()
        rw.position_before(blocks[0][0])
        # A counter passes through here to become its number of active bytes, and back.
        self._counter = rw.alloca(COUNTER)
        for block in blocks:
            costs = [self._report(each) for each in block]
            work = Work(*map(sum, zip(*costs, strict=True)))
            if any(work):
                rw.position_before(block[-1])
                rw.call(self._work, [I64(work.products), *map(DOUBLE, work[1:])])

    def _report(self, instruction: ir.Instruction) -> Work:
        if instruction.opname in _FREE or isinstance(instruction, _PARTS):
            return Work()
        self._rw.position_before(instruction)
        match instruction:
            case ir.LoadInstr(operands=[address]):
                return self._whole(address, instruction.type, Access.LOAD)
            case ir.StoreInstr(operands=[value, address]):
                return self._whole(address, value.type, Access.STORE)
            case llvm_intrinsics.MaskedLoadOp():
                return self._masked(instruction, instruction.type, Access.LOAD)
            case llvm_intrinsics.MaskedStoreOp():
                return self._masked(instruction, instruction.vector.type, Access.STORE)
            case llvm_intrinsics.Interleave2Op() | llvm_intrinsics.Interleave4Op():
                # LLVM cannot select all of these for x86.
                self._rw.replace(instruction, instruction.type(None))
                return Work(arithmetic=cycles.MOVE * len(instruction.args))
            case llvm_intrinsics.Deinterleave4Op():
                results = _results(instruction)
                self._rw.replace(instruction, *(each(None) for each in results))
                return Work(arithmetic=cycles.MOVE * len(results))
            case llvm_aarch64_sme.CntsdOp():
                self._rw.replace(instruction, I64(VECTOR_BYTES // 8))
                return Work()
            case ir.CallInstr() if instruction in _ARM:
                return self._arm(instruction)
            case ir.CallInstr():
                self._other_call(instruction)
            case ir.AtomicRMW() | ir.CmpXchg():
                raise error("cannot replay atomic instructions")
        return Work(arithmetic=cycles.VECTOR_INTO_Z * _is_data(instruction.type))

    def _touch(self, address: ir.Value, size: ir.Value, access: Access) -> None:
        rw = self._rw
        start = rw.ptrtoint(address, I64)
        rw.call(self._access, [start, rw.zext(size, I64), I64(access.value)])

    def _touch_lanes(self, op: ir.CallInstr, lane_bytes: int, access: Access) -> None:
        rw, mask, lanes = self._rw, op.mask, _lanes(op.mask.type)
        if lanes * lane_bytes > VECTOR_BYTES:
            raise error(f"cannot replay a masked access of over {VECTOR_BYTES} bytes")
        fixed = ir.VectorType(mask.type.element, lanes)
        if isinstance(mask.type, ScalableVectorType):
            mask = llvm_intrinsics.Builder(rw).vector_extract(fixed, mask, 0)
        bits = rw.zext(rw.bitcast(mask, ir.IntType(lanes)), I64)
        start = rw.ptrtoint(op.address, I64)
        rw.call(self._access_lanes, [start, bits, I64(lane_bytes), I64(access.value)])

    def _size(self, type_: ir.Type) -> int:
        if isinstance(type_, ScalableVectorType):
            type_ = ir.VectorType(type_.element, _lanes(type_))
        return type_.get_abi_size(self._layout)

    def _whole(self, address: ir.Value, type_: ir.Type, access: Access) -> Work:
        size = self._size(type_)
        self._touch(address, I64(size), access)
        vectors = -(-size // VECTOR_BYTES) if _is_data(type_) else 0
        return Work(transfers=vectors * _transfer(1, access).transfers)

    def _masked(self, op: ir.CallInstr, type_: ir.VectorType, access: Access) -> Work:
        self._touch_lanes(op, self._size(type_.element), access)
        return _transfer(1, access)

    def _other_call(self, call: ir.CallInstr) -> None:
        """By name, since LLVM's optimiser adds intrinsics that have no class."""
        callee, name = call.callee, getattr(call.callee, "name", "inline assembly")
        if isinstance(callee, ir.Function) and not callee.is_declaration:
            return
        if name.startswith("llvm.prefetch."):
            self._touch(call.args[0], I64(1), Access.PREFETCH)
            self._rw.erase(call)
        elif name.startswith((*_COPIES, "llvm.memset.")):
            target, source, size, _ = call.args
            if name.startswith(_COPIES):
                self._touch(source, size, Access.LOAD)
            self._touch(target, size, Access.STORE)
        elif name.startswith("llvm.aarch64.") or (
            any(map(_is_pointer, call.args)) and not name.startswith(_NO_ACCESS)
        ):
            raise _unknown(name)

    def _arm(self, op: ir.CallInstr) -> Work:
        rw = self._rw
        if _results(op) == [COUNTER]:
            rw.store(self._active_bytes(op), self._counter)
            rw.replace(op, rw.load(self._counter, typ=COUNTER))
            return Work()
        if not all(map(_is_data, _results(op))):
            raise _unknown(op.callee.name)
        has_address = any(map(_is_pointer, op.args))
        work = self._arm_access(op) if has_address else _arithmetic(op)
        if results := _results(op):
            rw.replace(op, *(each(None) for each in results))
        else:
            rw.erase(op)
        return work

    def _active_bytes(self, op: ir.CallInstr) -> ir.Value:
        rw, facts, everything = self._rw, FACTS[op], I16(4 * VECTOR_BYTES)
        if facts.operation == "all":
            return everything
        if facts.operation != "mask":
            raise _unknown(op.callee.name)
        is_any = rw.icmp_signed("<", op.start, op.end)
        lanes = rw.select(is_any, rw.sub(op.end, op.start), I64(0))
        # A counter that covers its own group covers a larger one too.
        capacity = I64(op.count * VECTOR_BYTES // facts.lane_bytes)
        size = rw.mul(rw.trunc(lanes, I16), I16(facts.lane_bytes))
        return rw.select(rw.icmp_unsigned("<", lanes, capacity), size, everything)

    def _arm_access(self, op: ir.CallInstr) -> Work:
        rw, facts = self._rw, FACTS[op]
        stores = facts.operation in ("store_slice", "st1.pn")
        access = Access.STORE if stores else Access.LOAD
        match facts.operation:
            case "load_slice" | "store_slice":
                self._touch_lanes(op, facts.lane_bytes, access)
            case "ld1.pn" | "st1.pn":
                rw.store(op.mask, self._counter)
                active = rw.load(self._counter, typ=I16)
                whole = I16(facts.group_size * VECTOR_BYTES)
                size = llvm_intrinsics.Builder(rw).umin(active, whole)
                self._touch(op.address, size, access)
            case "load_table":
                self._touch(op.address, I64(64), access)
            case _:
                raise _unknown(op.callee.name)
        return _transfer(facts.group_size, access)


def _transfer(vectors: int, access: Access) -> Work:
    cost = cycles.store if access == Access.STORE else cycles.load
    return Work(transfers=cost(vectors))


def _arithmetic(op: ir.CallInstr) -> Work:
    facts = FACTS[op]
    if facts.operation in ("fmop", "imop"):
        return Work(
            1, cycles.WIDENING_PRODUCT if facts.widening > 1 else cycles.PRODUCT
        )
    if facts.operation in _INTO_ZA:
        return Work(arithmetic=cycles.VECTOR_INTO_ZA * facts.group_size)
    if facts.needs_za or facts.operation in _MOVES:
        return Work(arithmetic=cycles.MOVE)
    return Work(arithmetic=cycles.VECTOR_INTO_Z * len(_results(op)))


def _unknown(name: str) -> Exception:
    return error(f"cannot replay @{name}", hint="its effect on accesses is not known")

"""What llvmlite's builder gets wrong on scalable vectors and opaque pointers."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, cast

from llvmlite import ir

from dialectgen.ir.core.calls import next_number
from dialectgen.ir.core.constants import Poison
from dialectgen.ir.core.instructions import Alloca, AtomicLoad, AtomicStore, Load, Store
from dialectgen.ir.core.types import ScalableVectorType, with_opaque_pointers
from dialectgen.ir.edit.cursor import Cursor
from dialectgen.ir.edit.debug_info import ensure_location
from dialectgen.ir.edit.operands import set_operands

_I = TypeVar("_I", bound=ir.Instruction)
_I32 = ir.IntType(32)
_STACK_SPACE = re.compile(r"(?:^|-)A(\d+)")


def same_type(first: ir.Type, second: ir.Type) -> bool:
    """Whether LLVM sees one type. llvmlite tells `i32*` from `i8*`, and label from label."""
    if first is second or str(first) == str(second):
        return True
    return str(with_opaque_pointers(first)) == str(with_opaque_pointers(second))


def _shaped_like(model: ir.Type, element: ir.Type) -> ir.Type:
    if isinstance(model, ir.VectorType):
        return type(model)(element, model.count)
    return element


def _with_mask_type(comparison: _I) -> _I:
    comparison.type = _shaped_like(comparison.operands[0].type, ir.IntType(1))
    return comparison


def _pointee(pointer: ir.Value) -> ir.Type | None:
    if isinstance(pointer, ir.AllocaInstr):
        return pointer.allocated_type
    return pointer.value_type if isinstance(pointer, ir.GlobalVariable) else None


def _stand_in(value: ir.Value, expected: ir.Type) -> ir.Value:
    """Something that passes llvmlite's type check, if LLVM would take `value`."""
    fits = value.type != expected and same_type(value.type, expected)
    return Poison(expected) if fits else value


def _new(
    kind: type[_I],
    cursor: Cursor,
    type_: ir.Type,
    opname: str,
    operands: list[ir.Value],
    name: str,
) -> _I:
    """What llvmlite's constructors do for every instruction, without their chain of calls."""
    before = cursor._before
    block = cursor._block if before is None else before.parent
    made = object.__new__(kind)
    made.parent, made.type = block, type_
    made._name = block.scope.register(name, True) if name else next_number(block.scope)
    made.opname, made.operands = opname, operands
    made.flags, made.metadata = [], {}
    return made


def _binary(opname: str) -> Callable[..., ir.Instruction]:
    """llvmlite's method for the opcode, without the ten calls that it makes."""

    def build(
        self: Cursor, lhs: ir.Value, rhs: ir.Value, name: str = "", flags: Any = ()
    ) -> ir.Instruction:
        type_ = lhs.type
        if type_ is not rhs.type and type_ != rhs.type:
            problem = f"Operands must be the same type, got ({type_}, {rhs.type})"
            raise ValueError(problem)
        assert not isinstance(flags, str)
        made = _new(ir.Instruction, self, type_, opname, [lhs, rhs], name)
        made.flags += flags
        self._insert(made)
        return made

    return build


class Building(Cursor):
    """Builds right for every vector and pointer type."""

    if not TYPE_CHECKING:
        add, sub, mul, and_, or_ = map(_binary, ("add", "sub", "mul", "and", "or"))
        xor, shl, lshr, ashr = map(_binary, ("xor", "shl", "lshr", "ashr"))
        udiv, sdiv, urem, srem = map(_binary, ("udiv", "sdiv", "urem", "srem"))
        fadd, fsub, fmul, fdiv = map(_binary, ("fadd", "fsub", "fmul", "fdiv"))

    def icmp_signed(
        self, cmpop: str, lhs: ir.Value, rhs: ir.Value, name: str = ""
    ) -> ir.ICMPInstr:
        return _with_mask_type(super().icmp_signed(cmpop, lhs, rhs, name))

    def icmp_unsigned(
        self, cmpop: str, lhs: ir.Value, rhs: ir.Value, name: str = ""
    ) -> ir.ICMPInstr:
        return _with_mask_type(super().icmp_unsigned(cmpop, lhs, rhs, name))

    def fcmp_ordered(
        self, cmpop: str, lhs: ir.Value, rhs: ir.Value, name: str = "", flags: Any = ()
    ) -> ir.FCMPInstr:
        return _with_mask_type(super().fcmp_ordered(cmpop, lhs, rhs, name, flags))

    def fcmp_unordered(
        self, cmpop: str, lhs: ir.Value, rhs: ir.Value, name: str = "", flags: Any = ()
    ) -> ir.FCMPInstr:
        return _with_mask_type(super().fcmp_unordered(cmpop, lhs, rhs, name, flags))

    def not_(self, value: ir.Value, name: str = "") -> ir.Instruction:
        return self.xor(value, ir.Constant(value.type, -1), name)

    def freeze(self, value: ir.Value, name: str = "") -> ir.Instruction:
        frozen = ir.Instruction(self.block, value.type, "freeze", [value], name)
        self._insert(frozen)
        return frozen

    def splat(self, value: ir.Value, typ: ir.Type, name: str = "") -> ir.Value:
        """A fixed or scalable vector with `value` in every lane."""
        if not isinstance(typ, ir.VectorType) or not same_type(typ.element, value.type):
            raise TypeError(f"cannot splat {value.type} to {typ}")
        typ = _shaped_like(typ, value.type)
        if isinstance(value, ir.Constant):
            return ir.Constant(typ, value)
        first = self.insert_element(Poison(typ), value, ir.Constant(_I32, 0))
        zeros = ir.Constant(_shaped_like(typ, _I32), None)
        return self.shuffle_vector(first, Poison(typ), zeros, name)

    def shuffle_vector(
        self,
        vector1: ir.Value,
        vector2: ir.Value | None,
        mask: ir.Value | Sequence[int | None],
        name: str = "",
    ) -> ir.ShuffleVector:
        """The mask may also be a list of lanes. None is poison, there and as `vector2`."""
        source = vector1.type
        if not isinstance(vector2, ir.Value):
            vector2 = Poison(source)
        if not isinstance(source, ir.VectorType) or not same_type(source, vector2.type):
            raise TypeError(f"cannot shuffle {source} and {vector2.type}")
        mask = _checked_mask(mask, source)
        shuffle = object.__new__(ir.ShuffleVector)
        result, operands = _shaped_like(mask.type, source.element), [vector1, vector2]
        ir.Instruction.__init__(
            shuffle, self.block, result, "shufflevector", [*operands, mask], name
        )
        self._insert(shuffle)
        return shuffle

    def load(
        self,
        ptr: ir.Value,
        name: str = "",
        align: int | None = None,
        typ: ir.Type | None = None,
        *,
        volatile: bool = False,
        ordering: str | None = None,
    ) -> ir.LoadInstr:
        """An `ordering`, such as "monotonic", makes the load atomic."""
        _check_access(ptr, ordering, align)
        typ = _pointee(ptr) if typ is None else typ
        load: Any
        if ordering and align:
            load = AtomicLoad(self.block, ptr, ordering, align, name, typ)
        else:
            load = Load(self.block, ptr, name, typ)
        load.align, load.volatile = align, volatile
        self._insert(load)
        return cast(ir.LoadInstr, load)

    def store(
        self,
        value: ir.Value,
        ptr: ir.Value,
        align: int | None = None,
        *,
        volatile: bool = False,
        ordering: str | None = None,
    ) -> ir.StoreInstr:
        """An `ordering`, such as "monotonic", makes the store atomic."""
        _check_access(ptr, ordering, align)
        store: Any
        if ordering and align:
            store = AtomicStore(self.block, value, ptr, ordering, align)
        else:
            store = Store(self.block, value, ptr)
        store.align, store.volatile = align, volatile
        self._insert(store)
        return cast(ir.StoreInstr, store)

    def store_atomic(
        self, value: ir.Value, ptr: ir.Value, ordering: str, align: int
    ) -> ir.StoreAtomicInstr:
        return cast(
            ir.StoreAtomicInstr, self.store(value, ptr, align, ordering=ordering)
        )

    def gep(
        self,
        ptr: ir.Value,
        indices: Sequence[ir.Value],
        inbounds: bool = False,
        name: str = "",
        source_etype: ir.Type | None = None,
    ) -> ir.GEPInstr:
        type_ = ptr.type
        is_opaque = getattr(type_, "is_opaque", False)
        if source_etype is None and is_opaque:
            source_etype = _pointee(ptr)
        if source_etype is None:
            address = super().gep(ptr, indices, inbounds, name)
        else:
            type_ = type_ if is_opaque else with_opaque_pointers(type_)
            operands = [ptr, *indices]
            address = _new(ir.GEPInstr, self, type_, "getelementptr", operands, name)
            address.source_etype, address.pointer = source_etype, ptr
            address.indices, address.inbounds = operands[1:], inbounds
            self._insert(address)
        for index in indices:
            if isinstance(index.type, ir.VectorType):
                if not isinstance(address.type, ir.VectorType):
                    address.type = _shaped_like(index.type, address.type)
                break
        return address

    def extract_value(
        self, agg: ir.Value, idx: int | list[int] | tuple[int, ...], name: str = ""
    ) -> ir.ExtractValue:
        members = getattr(agg.type, "elements", None)
        if not (type(members) is tuple and type(idx) is int and idx < len(members)):
            return super().extract_value(agg, idx, name)
        member = _new(ir.ExtractValue, self, members[idx], "extractvalue", [agg], name)
        member.aggregate, member.indices = agg, [idx]
        self._insert(member)
        return member

    def select(
        self,
        cond: ir.Value,
        lhs: ir.Value,
        rhs: ir.Value,
        name: str = "",
        flags: Any = (),
    ) -> ir.SelectInstr:
        if not same_type(lhs.type, rhs.type):
            raise TypeError(f"cannot select between {lhs.type} and {rhs.type}")
        choice = super().select(cond, lhs, _stand_in(rhs, lhs.type), name, flags)
        if choice.operands[2] is not rhs:
            set_operands(choice, [cond, lhs, rhs])
        return choice

    def call(
        self, fn: Any, args: Iterable[ir.Value], *rest: Any, **options: Any
    ) -> ir.CallInstr:
        given, expected = list(args), fn.function_type.args
        if len(given) < len(expected):
            raise TypeError(f"expected {len(expected)} arguments, got {len(given)}")
        passed = [*map(_stand_in, given, expected), *given[len(expected) :]]
        call = super().call(fn, passed, *rest, **options)
        if any(a is not b for a, b in zip(given, passed, strict=True)):
            triples = zip(given, passed, call.operands[1:], strict=True)
            set_operands(call, [fn, *(c if a is b else a for a, b, c in triples)])
        ensure_location(call)
        return call

    def stack_slot(
        self,
        typ: ir.Type,
        count: int | None = None,
        align: int | None = None,
        name: str = "",
    ) -> ir.AllocaInstr:
        """An `alloca` at the start of the function, so that no loop repeats it."""
        with self._excursion():
            self.position_at_start(self.function.entry_basic_block)
            slot = self.alloca(typ, count, name)
        slot.type, slot.align = ir.PointerType(), align
        if space := _STACK_SPACE.search(str(self.module.data_layout)):
            slot.__class__, slot.type = Alloca, ir.PointerType(addrspace=int(space[1]))
        return slot


def _check_access(pointer: ir.Value, ordering: str | None, align: int | None) -> None:
    if not isinstance(pointer.type, ir.PointerType):
        raise TypeError(f"cannot load or store through {pointer.type}: not a pointer")
    if ordering and not align:
        raise ValueError("an atomic load or store needs an alignment")


def _checked_mask(
    mask: ir.Value | Sequence[int | None], source: ir.VectorType
) -> ir.Constant:
    if not isinstance(mask, ir.Value):
        lanes = [Poison(_I32) if lane is None else _I32(lane) for lane in mask]
        mask = ir.Constant(ir.VectorType(_I32, len(lanes)), lanes)
    if not isinstance(mask, ir.Constant) or mask.type != _shaped_like(mask.type, _I32):
        raise TypeError("a shuffle's mask must be a constant vector of i32")
    if type(mask.type) is not type(source):
        raise TypeError(f"a mask of {mask.type} cannot shuffle {source}")
    chosen = (
        mask.constant if isinstance(mask.constant, list | tuple) else [mask.constant]
    )
    limit = 1 if isinstance(source, ScalableVectorType) else 2 * source.count
    for lane in chosen:
        number = getattr(lane, "constant", None)
        if isinstance(number, int) and not 0 <= number < limit:
            raise IndexError(f"a shuffle of {source} cannot take lane {number}")
    return mask

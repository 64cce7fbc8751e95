"""Classes for LLVM's own instructions, to use in `match` and in a pattern's annotation.

Build the instructions with a `Rewriter` or an `IRBuilder`, as usual.
"""

from __future__ import annotations

from typing import ClassVar, Never, Self, overload

from llvmlite import ir

from dialectgen.ir.core.calls import Call, intrinsic_name
from dialectgen.ir.core.opcodes import BINARY, CASTS
from dialectgen.rewrite.patterns.constants import mask_lanes
from dialectgen.rewrite.patterns.value_classes import Recogniser
from dialectgen.runtime.ops.registry import adopt
from dialectgen.runtime.visiting.keys import opcode

_BY_OPCODE: dict[str, type] = {}


class _Operand:
    def __init__(self, index: int) -> None:
        self._index = index

    @overload
    def __get__(self, instruction: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instruction: ir.Instruction, owner: type) -> ir.Value: ...
    def __get__(
        self, instruction: ir.Instruction | None, owner: type
    ) -> Self | ir.Value:
        return self if instruction is None else adopt(instruction.operands[self._index])

    def __set__(self, instruction: ir.Instruction, value: Never) -> None:
        raise AttributeError("change this operand with Rewriter.replace_operand")


class _Core(ir.Instruction, metaclass=Recogniser):
    _opcodes: ClassVar[frozenset[str]]

    def __init_subclass__(cls, *, opname: str | None = None) -> None:
        if opname is not None:
            cls._opcodes = frozenset({opname})
            _BY_OPCODE[opname] = cls

    @classmethod
    def _recognises(cls, value: ir.Value) -> bool:
        return isinstance(value, ir.Instruction) and opcode(value) in cls._opcodes

    @staticmethod
    def _class_for(value: ir.Instruction) -> type:
        return _BY_OPCODE[opcode(value)]


class Binary(_Core):
    """Any arithmetic or bitwise instruction with two operands."""

    __match_args__ = ("lhs", "rhs")
    _opcodes = BINARY
    lhs = _Operand(0)
    rhs = _Operand(1)


class Cast(_Core, ir.CastInstr):
    """Any conversion. `type` is what it converts to."""

    __match_args__ = ("value",)
    _opcodes = CASTS
    value = _Operand(0)


class Add(Binary, opname="add"): ...


class Sub(Binary, opname="sub"): ...


class Mul(Binary, opname="mul"): ...


class UDiv(Binary, opname="udiv"): ...


class SDiv(Binary, opname="sdiv"): ...


class URem(Binary, opname="urem"): ...


class SRem(Binary, opname="srem"): ...


class Shl(Binary, opname="shl"): ...


class LShr(Binary, opname="lshr"): ...


class AShr(Binary, opname="ashr"): ...


class And(Binary, opname="and"): ...


class Or(Binary, opname="or"): ...


class Xor(Binary, opname="xor"): ...


class FAdd(Binary, opname="fadd"): ...


class FSub(Binary, opname="fsub"): ...


class FMul(Binary, opname="fmul"): ...


class FDiv(Binary, opname="fdiv"): ...


class FRem(Binary, opname="frem"): ...


class Trunc(Cast, opname="trunc"): ...


class ZExt(Cast, opname="zext"): ...


class SExt(Cast, opname="sext"): ...


class FPTrunc(Cast, opname="fptrunc"): ...


class FPExt(Cast, opname="fpext"): ...


class FPToUI(Cast, opname="fptoui"): ...


class FPToSI(Cast, opname="fptosi"): ...


class UIToFP(Cast, opname="uitofp"): ...


class SIToFP(Cast, opname="sitofp"): ...


class PtrToInt(Cast, opname="ptrtoint"): ...


class PtrToAddr(Cast, opname="ptrtoaddr"): ...


class IntToPtr(Cast, opname="inttoptr"): ...


class BitCast(Cast, opname="bitcast"): ...


class AddrSpaceCast(Cast, opname="addrspacecast"): ...


class FNeg(_Core, opname="fneg"):
    __match_args__ = ("value",)
    value = _Operand(0)


class Freeze(_Core, opname="freeze"):
    __match_args__ = ("value",)
    value = _Operand(0)


class _Compare(_Core, ir.CompareInstr):
    __match_args__ = ("predicate", "lhs", "rhs")
    _first_value = 1
    lhs = _Operand(0)
    rhs = _Operand(1)

    @property
    def predicate(self) -> str:
        """As LLVM spells it, such as "slt" or "oeq"."""
        return self.op


class ICmp(_Compare, ir.ICMPInstr, opname="icmp"): ...


class FCmp(_Compare, ir.FCMPInstr, opname="fcmp"): ...


class Select(_Core, ir.SelectInstr, opname="select"):
    __match_args__ = ("cond", "lhs", "rhs")


class Phi(_Core, ir.PhiInstr, opname="phi"):
    __match_args__ = ("incomings",)


class Load(_Core, ir.LoadInstr, opname="load"):
    """Any load, also a volatile or an atomic one."""

    __match_args__ = ("pointer",)
    pointer = _Operand(0)
    volatile = False
    ordering: str | None = None


class Store(_Core, ir.StoreInstr, opname="store"):
    """Any store, also a volatile or an atomic one."""

    __match_args__ = ("value", "pointer")
    value = _Operand(0)
    pointer = _Operand(1)
    volatile = False
    ordering: str | None = None


class GetElementPtr(_Core, ir.GEPInstr, opname="getelementptr"):
    __match_args__ = ("pointer", "indices")


class ExtractValue(_Core, ir.ExtractValue, opname="extractvalue"):
    __match_args__ = ("aggregate", "indices")


class InsertValue(_Core, ir.InsertValue, opname="insertvalue"):
    __match_args__ = ("aggregate", "value", "indices")


class ExtractElement(_Core, ir.ExtractElement, opname="extractelement"):
    __match_args__ = ("vector", "index")
    vector = _Operand(0)
    index = _Operand(1)


class InsertElement(_Core, ir.InsertElement, opname="insertelement"):
    __match_args__ = ("vector", "value", "index")
    vector = _Operand(0)
    value = _Operand(1)
    index = _Operand(2)


class ShuffleVector(_Core, ir.ShuffleVector, opname="shufflevector"):
    __match_args__ = ("lhs", "rhs", "mask")
    lhs = _Operand(0)
    rhs = _Operand(1)
    mask = _Operand(2)

    @property
    def lanes(self) -> tuple[int, ...]:
        """The mask as numbers, with -1 for poison."""
        return mask_lanes(self.mask)


class _IntrinsicType(type):
    def __instancecheck__(cls, value: object) -> bool:
        if not isinstance(value, ir.CallInstr) or not intrinsic_name(value):
            return False
        if type(adopt(value)) is ir.CallInstr:
            value.__class__ = Call
        return isinstance(value, Call)


class Intrinsic(Call, metaclass=_IntrinsicType):
    """A call of one: `Intrinsic("llvm.umin", x, y)`, with up to three of its arguments."""

    __match_args__ = ("_intrinsic", "_argument0", "_argument1", "_argument2")
    _first_value = 1
    _intrinsic: str
    _argument0: ir.Value
    _argument1: ir.Value
    _argument2: ir.Value

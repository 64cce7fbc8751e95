from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import ClassVar, TypeAlias

from ._utils import _HasMetadata
from .module import Module
from .types import FunctionType, PointerType, Type
from .values import (
    ArgumentAttributes,
    AttributeSet,
    Block,
    Constant,
    Function,
    NamedValue,
    Value,
)

_Flags: TypeAlias = list[str] | tuple[str, ...]
_Words: TypeAlias = str | Iterable[str]

TailMarkerOptions: frozenset[str]

class Instruction(NamedValue, _HasMetadata):
    parent: Block
    opname: str
    operands: Sequence[Value]
    flags: list[str]
    def __init__(
        self,
        parent: Block,
        typ: Type,
        opname: str,
        operands: Sequence[Value],
        name: str = "",
        flags: _Flags = (),
    ) -> None: ...
    @property
    def function(self) -> Function: ...
    @property
    def module(self) -> Module: ...
    def replace_usage(self, old: Value, new: Value) -> None: ...

class CallInstrAttributes(AttributeSet): ...
class FastMathFlags(AttributeSet): ...

class CallInstr(Instruction):
    cconv: str | None
    tail: str
    fastmath: FastMathFlags
    attributes: CallInstrAttributes
    arg_attributes: dict[int, ArgumentAttributes]
    def __init__(
        self,
        parent: Block,
        func: Value | InlineAsm,
        args: Iterable[Value],
        name: str = "",
        cconv: str | None = None,
        tail: bool | str | None = None,
        fastmath: _Words = (),
        attrs: _Words = (),
        arg_attrs: Mapping[int, _Words] | None = None,
    ) -> None: ...
    @property
    def args(self) -> Sequence[Value]: ...
    @property
    def called_function(self) -> Value | InlineAsm: ...
    @property
    def callee(self) -> Value | InlineAsm: ...
    @callee.setter
    def callee(self, newcallee: Value | InlineAsm) -> None: ...
    def replace_callee(self, newfunc: Value | InlineAsm) -> None: ...
    def _descr(self, buf: list[str], add_metadata: bool) -> None: ...

class InvokeInstr(CallInstr):
    normal_to: Block
    unwind_to: Block
    def __init__(
        self,
        parent: Block,
        func: Value | InlineAsm,
        args: Iterable[Value],
        normal_to: Block,
        unwind_to: Block,
        name: str = "",
        cconv: str | None = None,
        fastmath: _Words = (),
        attrs: _Words = (),
        arg_attrs: Mapping[int, _Words] | None = None,
    ) -> None: ...

class Terminator(Instruction):
    def __init__(
        self, parent: Block, opname: str, operands: Sequence[Value]
    ) -> None: ...

class PredictableInstr(Instruction):
    def set_weights(self, weights: Iterable[int]) -> None: ...

class Ret(Terminator):
    def __init__(
        self, parent: Block, opname: str, return_value: Value | None = None
    ) -> None: ...
    @property
    def return_value(self) -> Value | None: ...

class Branch(Terminator): ...

class ConditionalBranch(PredictableInstr, Terminator):
    def __init__(
        self, parent: Block, opname: str, operands: Sequence[Value]
    ) -> None: ...

class IndirectBranch(PredictableInstr, Terminator):
    destinations: list[Block]
    def __init__(self, parent: Block, opname: str, addr: Value) -> None: ...
    @property
    def address(self) -> Value: ...
    def add_destination(self, block: Block) -> None: ...

class SwitchInstr(PredictableInstr, Terminator):
    default: Block
    cases: list[tuple[Value, Block]]
    def __init__(
        self, parent: Block, opname: str, val: Value, default: Block
    ) -> None: ...
    @property
    def value(self) -> Value: ...
    def add_case(self, val: Value | int, block: Block) -> None: ...

class Resume(Terminator): ...

class SelectInstr(Instruction):
    def __init__(
        self,
        parent: Block,
        cond: Value,
        lhs: Value,
        rhs: Value,
        name: str = "",
        flags: _Flags = (),
    ) -> None: ...
    @property
    def cond(self) -> Value: ...
    @property
    def lhs(self) -> Value: ...
    @property
    def rhs(self) -> Value: ...

class CompareInstr(Instruction):
    OPNAME: ClassVar[str]
    VALID_OP: ClassVar[dict[str, str]]
    op: str
    def __init__(
        self,
        parent: Block,
        op: str,
        lhs: Value,
        rhs: Value,
        name: str = "",
        flags: _Flags = ...,
    ) -> None: ...

class ICMPInstr(CompareInstr):
    VALID_FLAG: ClassVar[Collection[str]]

class FCMPInstr(CompareInstr):
    VALID_FLAG: ClassVar[Collection[str]]

class CastInstr(Instruction):
    def __init__(
        self, parent: Block, op: str, val: Value, typ: Type, name: str = ""
    ) -> None: ...

class LoadInstr(Instruction):
    align: int | None
    def __init__(
        self, parent: Block, ptr: Value, name: str = "", typ: Type | None = None
    ) -> None: ...

class StoreInstr(Instruction):
    align: int | None
    def __init__(self, parent: Block, val: Value, ptr: Value) -> None: ...

class LoadAtomicInstr(Instruction):
    ordering: str
    align: int
    def __init__(
        self,
        parent: Block,
        ptr: Value,
        ordering: str,
        align: int,
        name: str = "",
        typ: Type | None = None,
    ) -> None: ...

class StoreAtomicInstr(Instruction):
    ordering: str
    align: int
    def __init__(
        self, parent: Block, val: Value, ptr: Value, ordering: str, align: int
    ) -> None: ...

class AllocaInstr(Instruction):
    type: PointerType
    allocated_type: Type
    align: int | None
    def __init__(
        self, parent: Block, typ: Type, count: Value | None, name: str
    ) -> None: ...

class GEPInstr(Instruction):
    source_etype: Type
    pointer: Value
    indices: Sequence[Value]
    inbounds: bool
    def __init__(
        self,
        parent: Block,
        ptr: Value,
        indices: Sequence[Value],
        inbounds: bool,
        name: str,
        source_etype: Type | None = None,
    ) -> None: ...

class PhiInstr(Instruction):
    incomings: list[tuple[Value, Block]]
    def __init__(
        self, parent: Block, typ: Type, name: str, flags: _Flags = ()
    ) -> None: ...
    def add_incoming(self, value: Value, block: Block) -> None: ...

class ExtractElement(Instruction):
    def __init__(
        self, parent: Block, vector: Value, index: Value, name: str = ""
    ) -> None: ...

class InsertElement(Instruction):
    def __init__(
        self, parent: Block, vector: Value, value: Value, index: Value, name: str = ""
    ) -> None: ...

class ShuffleVector(Instruction):
    def __init__(
        self, parent: Block, vector1: Value, vector2: Value, mask: Value, name: str = ""
    ) -> None: ...

class ExtractValue(Instruction):
    aggregate: Value
    indices: Sequence[int]
    def __init__(
        self, parent: Block, agg: Value, indices: Sequence[int], name: str = ""
    ) -> None: ...

class InsertValue(Instruction):
    aggregate: Value
    value: Value
    indices: Sequence[int]
    def __init__(
        self,
        parent: Block,
        agg: Value,
        elem: Value,
        indices: Sequence[int],
        name: str = "",
    ) -> None: ...

class Unreachable(Instruction):
    def __init__(self, parent: Block) -> None: ...

class InlineAsm:
    type: Type
    function_type: FunctionType
    asm: str
    constraint: str
    side_effect: bool
    def __init__(
        self, ftype: FunctionType, asm: str, constraint: str, side_effect: bool = False
    ) -> None: ...
    def descr(self, buf: list[str]) -> None: ...
    def get_reference(self) -> str: ...

class AtomicRMW(Instruction):
    operation: str
    ordering: str
    def __init__(
        self, parent: Block, op: str, ptr: Value, val: Value, ordering: str, name: str
    ) -> None: ...

class CmpXchg(Instruction):
    ordering: str
    failordering: str
    def __init__(
        self,
        parent: Block,
        ptr: Value,
        cmp: Value,
        val: Value,
        ordering: str,
        failordering: str,
        name: str,
    ) -> None: ...

class _LandingPadClause:
    value: Value
    def __init__(self, value: Value) -> None: ...

class CatchClause(_LandingPadClause):
    kind: ClassVar[str]

class FilterClause(_LandingPadClause):
    kind: ClassVar[str]
    def __init__(self, value: Constant) -> None: ...

class LandingPadInstr(Instruction):
    cleanup: bool
    clauses: list[CatchClause | FilterClause]
    def __init__(
        self, parent: Block, typ: Type, name: str = "", cleanup: bool = False
    ) -> None: ...
    def add_clause(self, clause: CatchClause | FilterClause) -> None: ...

class Fence(Instruction):
    VALID_FENCE_ORDERINGS: ClassVar[set[str]]
    ordering: str
    targetscope: str | None
    def __init__(
        self,
        parent: Block,
        ordering: str,
        targetscope: str | None = None,
        name: str = "",
    ) -> None: ...

class Comment(Instruction):
    text: str
    def __init__(self, parent: Block, text: str) -> None: ...

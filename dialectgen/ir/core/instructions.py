"""Instructions that say more than llvmlite's classes can print.

Each derives from the matching llvmlite class and keeps its operands where that class
does. Only the reader makes them, and only where the llvmlite class would lose something.
"""

from llvmlite import ir

from dialectgen.ir.core.constants import quoted
from dialectgen.ir.core.text_holes import fill, spaced, typed


class _Described(ir.Instruction):
    """Prints `_text()`, then the attached metadata."""

    def _text(self) -> str:
        raise NotImplementedError

    def descr(self, buf: list[str]) -> None:
        buf.append(self._text() + self._stringify_metadata(leading_comma=True))

    def __str__(self) -> str:
        return self._to_string()


class GenericInstruction(_Described):
    """An instruction that llvmlite has no class for, such as `va_arg` or `catchpad`.

    `operands` holds every value and block, and `layout` says where each is printed.
    """

    layout: str

    def _text(self) -> str:
        return fill(self.layout, self.operands, type=self.type)


class DebugRecord(GenericInstruction):
    """`#dbg_value` or its like. It describes the state before the next instruction."""

    is_debug_record = True

    def descr(self, buf: list[str]) -> None:
        buf.append(self._text())  # A record takes no attachments.


class MemoryAccess(_Described):
    """What loads, stores and atomic operations have in common."""

    volatile = False
    syncscope: str | None = None

    def _access(
        self, opening: str, operands: str, orderings: str, align: int | None
    ) -> str:
        volatile = "volatile" if self.volatile else ""
        scope = "" if self.syncscope is None else f"syncscope({quoted(self.syncscope)})"
        text = spaced(opening, volatile, operands, scope, orderings)
        return f"{text}, align {align}" if align else text

    def _operands(self) -> str:
        return ", ".join(map(typed, self.operands))


class Load(MemoryAccess, ir.LoadInstr):
    def _text(self) -> str:
        return self._access("load", f"{self.type}, {self._operands()}", "", self.align)


class AtomicLoad(MemoryAccess, ir.LoadAtomicInstr):
    def _text(self) -> str:
        operands = f"{self.type}, {self._operands()}"
        return self._access("load atomic", operands, self.ordering, self.align)


class Store(MemoryAccess, ir.StoreInstr):
    def _text(self) -> str:
        return self._access("store", self._operands(), "", self.align)


class AtomicStore(MemoryAccess, ir.StoreAtomicInstr):
    def _text(self) -> str:
        return self._access("store atomic", self._operands(), self.ordering, self.align)


class AtomicUpdate(MemoryAccess, ir.AtomicRMW):
    align: int | None = None

    def _text(self) -> str:
        operands = f"{self.operation} {self._operands()}"
        return self._access("atomicrmw", operands, self.ordering, self.align)


class CompareExchange(MemoryAccess, ir.CmpXchg):
    """`flags` may hold `weak`."""

    align: int | None = None

    def _text(self) -> str:
        opening = spaced("cmpxchg", *self.flags)
        orderings = f"{self.ordering} {self.failordering}"
        return self._access(opening, self._operands(), orderings, self.align)


class Alloca(_Described, ir.AllocaInstr):
    """`flags` may hold `inalloca` and `swifterror`; `type` gives the address space."""

    def _text(self) -> str:
        parts = [spaced("alloca", *self.flags, self.allocated_type)]
        parts += map(typed, self.operands)
        if self.align:
            parts.append(f"align {self.align}")
        if self.type.addrspace:
            parts.append(f"addrspace({self.type.addrspace})")
        return ", ".join(parts)


class GetElementPointer(_Described, ir.GEPInstr):
    """`flags` may hold `nusw` and `nuw`, and `indices` may be empty."""

    def _text(self) -> str:
        inbounds = "inbounds" if self.inbounds else ""
        opening = spaced("getelementptr", inbounds, *self.flags, self.source_etype)
        return ", ".join([opening, typed(self.pointer), *map(typed, self.indices)])


class _Annotated(ir.Instruction):
    """Adds the attached metadata, which the llvmlite class leaves out."""

    def descr(self, buf: list[str]) -> None:
        super().descr(buf)
        buf[-1] = buf[-1].rstrip() + self._stringify_metadata(leading_comma=True)


class AnnotatedExtractElement(_Annotated, ir.ExtractElement):
    pass


class AnnotatedInsertElement(_Annotated, ir.InsertElement):
    pass


class AnnotatedFence(_Annotated, ir.Fence):
    pass


class AnnotatedLandingPad(_Annotated, ir.LandingPadInstr):
    pass


class AnnotatedUnreachable(_Annotated, ir.Unreachable):
    pass


# The class to give an instruction that has metadata, if its own would not print it.
ANNOTATED: dict[type[ir.Instruction], type[ir.Instruction]] = {
    ir.ExtractElement: AnnotatedExtractElement,
    ir.InsertElement: AnnotatedInsertElement,
    ir.Fence: AnnotatedFence,
    ir.LandingPadInstr: AnnotatedLandingPad,
    ir.Unreachable: AnnotatedUnreachable,
}


class InlineAssembly(ir.InlineAsm):
    """`flags` may hold `alignstack`, `inteldialect` and `unwind`."""

    flags: tuple[str, ...] = ()

    def descr(self, buf: list[str]) -> None:
        side_effect = "sideeffect" if self.side_effect else ""
        strings = f'"{self.asm}", "{self.constraint}"'
        buf.append(spaced("asm", side_effect, *self.flags, strings))

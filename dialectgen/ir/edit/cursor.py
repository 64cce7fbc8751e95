"""An `IRBuilder` that remembers an instruction as its position, and not a number."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from llvmlite import ir

from dialectgen.ir.analysis.cfg import leading
from dialectgen.ir.core.instructions import ANNOTATED
from dialectgen.ir.core.locations import ORIGIN
from dialectgen.ir.edit.blocks import (
    SUCCESSOR,
    Instructions,
    block_chain,
    instruction_chain,
)
from dialectgen.ir.edit.funclets import has_funclets, name_funclet

_I = TypeVar("_I", bound=ir.Instruction)
_DEOPTIMIZE = "llvm.experimental.deoptimize"
_PINNED_TO_START = frozenset({"phi", "landingpad", "catchpad", "cleanuppad"})
# Not everything can stand just before these.
_DELICATE = _PINNED_TO_START | {"catchswitch", "ret", "ret void"}


def is_last_call(instruction: ir.Instruction) -> bool:
    """Whether the instruction is a call that its function's `ret` must follow."""
    return isinstance(instruction, ir.CallInstr) and (
        instruction.tail == "musttail"
        or getattr(instruction.callee, "name", "").startswith(_DEOPTIMIZE)
    )


class Cursor(ir.IRBuilder):
    """Moves and inserts in constant time. New instructions get the position's location."""

    def __init__(self, block: ir.Block | None = None) -> None:
        if block is not None and not isinstance(block, ir.Block):
            got = type(block).__name__
            raise TypeError(
                f"expected a Block or nothing, got {got}; see position_before"
            )
        super().__init__(block)
        self._before: ir.Instruction | None = None
        self._origin: object = None

    @property
    def block(self) -> ir.Block:
        # A split can take the instruction that follows the position to another block.
        return self._block if self._before is None else self._before.parent

    @property
    def basic_block(self) -> ir.Block:
        return self.block

    def position_before(self, instr: ir.Instruction) -> None:
        block = instr.parent
        chain: object = block.instructions
        if type(chain) is not Instructions:
            chain = instruction_chain(block)
        if instr not in chain.following:
            raise ValueError(f"cannot position at an erased instruction: {instr}")
        self._block, self._before = block, instr
        self.debug_metadata = instr.metadata.get("dbg")
        self._origin = getattr(instr, ORIGIN, None)

    def position_after(self, instr: ir.Instruction) -> None:
        self.position_before(instr)
        self._before = instruction_chain(instr.parent).following[instr]

    def position_at_start(self, block: ir.Block) -> None:
        self._stand(block, instruction_chain(block).following[None])

    def position_at_end(self, block: ir.Block) -> None:
        self._stand(block, None)

    def _position_after_phis(self, block: ir.Block) -> None:
        body = (each for each in leading(block) if each.opname not in _PINNED_TO_START)
        self._stand(block, next(body, None))

    def _stand(self, block: ir.Block, before: ir.Instruction | None) -> None:
        # LLVM refuses a debug location that belongs to another function.
        if self._block is not None and self._block.parent is not block.parent:
            self.debug_metadata = self._origin = None
        self._block, self._before = block, before

    @contextmanager
    def _excursion(self) -> Iterator[None]:
        saved = self._block, self._before, self.debug_metadata, self._origin
        try:
            yield
        finally:
            self._block, self._before, self.debug_metadata, self._origin = saved

    @contextmanager
    def before(self, instruction: ir.Instruction) -> Iterator[None]:
        """Stands before `instruction` for the length of a `with` block."""
        with self._excursion():
            self.position_before(instruction)
            yield

    @contextmanager
    def after(self, value: ir.Instruction | ir.Argument) -> Iterator[None]:
        """Stands at the first place where `value` can be used, for a `with` block."""
        with self._excursion():
            if isinstance(value, ir.Argument):
                self.position_at_start(value.parent.entry_basic_block)
            elif value is value.parent.terminator:
                self._position_after_terminator(value)
            else:
                self.position_after(value)
                if isinstance(value, ir.PhiInstr):
                    self._position_after_phis(value.parent)
            yield

    def _position_after_terminator(self, terminator: ir.Instruction) -> None:
        raise ValueError(f"nothing can follow a terminator: {terminator}")

    @contextmanager
    def goto_block(self, block: ir.Block) -> Iterator[None]:
        """Stands before the block's terminator, or at its end, for a `with` block."""
        with self._excursion():
            self._stand(block, block.terminator)
            yield

    def goto_entry_block(self) -> AbstractContextManager[None]:
        return self.goto_block(self.function.entry_basic_block)

    def _next(self) -> ir.Instruction | None:
        """The instruction after the position, passing over any that were erased."""
        before = self._before
        while before is not None:
            self._block = before.parent
            if before in instruction_chain(before.parent).following:
                break
            before = getattr(before, SUCCESSOR, None)
        self._before = before
        return before

    def _place(self, instr: ir.Instruction) -> None:
        before = self._before
        block = self._block if before is None else before.parent
        chain = instruction_chain(block)
        if before not in chain.following:
            before = self._next()
            chain = instruction_chain(self.block)
        if before is not None and before.opname in _DELICATE:
            before = self._allowed_place(instr, before)
        elif instr.opname == "phi":
            before = self._place_among_phis(before)
        chain.link(instr, before)

    def _allowed_place(
        self, instr: ir.Instruction, before: ir.Instruction
    ) -> ir.Instruction | None:
        """Moves past the phis and the pad that must open the block."""
        if instr.opname == "phi":
            return self._place_among_phis(before)
        if before.opname in _PINNED_TO_START and instr.opname not in _PINNED_TO_START:
            self._position_after_phis(before.parent)
        following = self._before
        if following is not None and not isinstance(instr, ir.Terminator):
            previous = instruction_chain(self.block).preceding[following]
            if following.opname == "catchswitch" and instr.opname != "catchswitch":
                raise ValueError("only phis can stand before a catchswitch")
            if previous is not None and is_last_call(previous):
                raise ValueError(f"only a ret can follow this call: {previous}")
        return following

    def _place_among_phis(self, before: ir.Instruction | None) -> ir.Instruction | None:
        previous = instruction_chain(self.block).preceding[before]
        if previous is None or previous.opname == "phi":
            return before
        return next(each for each in leading(self.block) if each.opname != "phi")

    def _insert(self, instr: ir.Instruction) -> None:
        if self.debug_metadata is not None:
            instr.metadata.setdefault("dbg", self.debug_metadata)
            instr.__class__ = ANNOTATED.get(type(instr), type(instr))
        if self._origin is not None:
            setattr(instr, ORIGIN, self._origin)
        if isinstance(instr, ir.CallInstr) and has_funclets(instr.parent.parent):
            name_funclet(instr, self.block)
        before = self._before
        if instr.opname != "phi" and (before is None or before.opname not in _DELICATE):
            block = self._block if before is None else before.parent
            chain: object = block.instructions
            if type(chain) is Instructions and before in chain.following:
                chain.link(instr, before)  # The usual case of `_place`.
                return
        self._place(instr)

    def _set_terminator(self, term: _I) -> _I:
        """A new terminator may go just before the old one, which is then to be erased."""
        before = self._next()
        if before is not self.block.terminator:
            raise ValueError(
                f"a terminator must end its block, and %{self.block.name} "
                + ("goes on after this position" if before else "already has one")
            )
        self._insert(term)
        self.block.terminator = term
        return term

    def _add(self, instruction: ir.Instruction, *, ends_block: bool) -> None:
        """Inserts an instruction that was not built here."""
        if ends_block:
            self._set_terminator(instruction)
        else:
            self._insert(instruction)

    def _follow_end(self, old: ir.Block, new: ir.Block) -> None:
        """A position at the end of `old` becomes one at the end of `new`."""
        if self._before is None and self._block is old:
            self._block = new

    def _block_after(self, block: ir.Block, name: str) -> ir.Block:
        blocks, new = block_chain(block.parent), ir.Block(block.parent, name)
        blocks.link(new, blocks.following[block])
        return new

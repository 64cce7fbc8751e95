"""The rewriter's edits of blocks and edges."""

from __future__ import annotations

from collections.abc import Container, Sequence
from itertools import pairwise

from llvmlite import ir

from dialectgen.ir.analysis.cfg import leading, phis, successors
from dialectgen.ir.edit.blocks import block_chain, instruction_chain, track
from dialectgen.ir.edit.cursor import is_last_call
from dialectgen.ir.edit.operands import exchange_operand, operands_of
from dialectgen.ir.edit.references import holders_of, mentions
from dialectgen.ir.edit.uses import watch
from dialectgen.rewrite.edit.instructions import (
    Editor,
    all_users,
    discard,
    require_unused,
)
from dialectgen.rewrite.errors import refusal

_PADS = frozenset({"landingpad", "catchpad", "cleanuppad", "catchswitch"})
_ENTRY_INTRINSICS = "llvm.localescape", "llvm.experimental.convergence.entry"
# Each instruction names its block, so a split costs as much as what follows it. Cutting
# a long block to pieces once keeps splitting it at every op linear.
_LONGEST_TAIL = 512
_PIECE = 64


class GraphEditor(Editor):
    """Splits and erases blocks."""

    def predecessors(self, block: ir.Block) -> list[ir.Block]:
        """The blocks that branch to `block`, each once."""
        users = all_users(block)
        return [user.parent for user in users if user is user.parent.terminator]

    def split_block(self, instruction: ir.Instruction, name: str = "") -> ir.Block:
        """Moves `instruction` and all after it to a new block, which the old one enters.

        When a block that came from a split is split again with more than 512
        instructions to move, they become a run of short blocks. The first is returned.
        """
        with self.before(instruction):
            head = self.block
            tail = self._cut(name)
            self.branch(tail[0])
        self._follow_end(head, tail[-1])
        return tail[0]

    def _cut(self, name: str) -> list[ir.Block]:
        """Moves what follows the position to new blocks, and leaves this one open."""
        first, head = self._next(), self.block
        if first is None and head.terminator is not None:
            raise refusal(head, f"cannot split %{head.name} after its terminator")
        if first is not None and (first.opname == "phi" or first.opname in _PADS):
            raise refusal(first, f"cannot split a block before its {first.opname}")
        chain = instruction_chain(head)
        if (call := chain.preceding[first]) is not None and is_last_call(call):
            raise refusal(call, "cannot split a block between this call and its ret")
        moving = list(chain.onward(first))
        if head is head.parent.blocks[0]:
            for call in filter(_belongs_to_entry, moving):
                raise refusal(call, "cannot split the entry block before this call")
        pieces = [moving]
        if chain.was_split and len(moving) > _LONGEST_TAIL:
            pieces = _pieces(moving)
        terminator, head.terminator = head.terminator, None
        blocks = [head]
        for piece in pieces:
            blocks.append(self._block_after(blocks[-1], name or "split"))
            chain.hand_over(piece, blocks[-1])
        for block, following in pairwise(blocks[1:]):
            self.position_at_end(block)
            self.branch(following)
        last = blocks[-1]
        last.terminator = terminator
        for user in list(all_users(head)):
            if isinstance(user, ir.PhiInstr):
                exchange_operand(user, head, last, track(head.parent))
        self.position_at_end(head)
        return blocks[1:]

    def _position_after_terminator(self, terminator: ir.Instruction) -> None:
        """An `invoke` has its value only on the way to its normal destination."""
        if not isinstance(terminator, ir.InvokeInstr):
            super()._position_after_terminator(terminator)
            return
        block = terminator.normal_to
        if phis(block) or len(self.predecessors(block)) > 1:
            block = self.split_edge(terminator.parent, block)
        self.position_before(terminator)
        self.position_at_start(block)

    def split_edge(
        self, source: ir.Block, target: ir.Block, name: str = ""
    ) -> ir.Block:
        """Puts a new block on the way from `source` to `target`, and returns it."""
        jump, uses = source.terminator, track(source.parent)
        if jump is None or jump not in all_users(target):
            raise refusal(source, f"%{source.name} does not branch to %{target.name}")
        entered = next((i for i in leading(target) if i.opname != "phi"), None)
        if jump.opname == "indirectbr" or (entered and entered.opname in _PADS):
            raise refusal(jump, "cannot split an indirect or an unwinding edge")
        middle = self._block_after(source, name or "edge")
        exchange_operand(jump, target, middle, uses)
        for phi in phis(target):
            exchange_operand(phi, source, middle, uses)
            _keep_one_entry(phi, middle)
        with self.before(jump):
            self.position_at_end(middle)
            self.branch(target)
        return middle

    def erase_blocks(self, *blocks: ir.Block) -> None:
        """Erases blocks that no other block enters or uses. Phis lose their entries."""
        gone = dict.fromkeys(blocks)
        leaving = {each: None for block in gone for each in block.instructions}
        targets = {each: None for block in gone for each in successors(block)}
        entries = {
            phi: [pair for pair in phi.incomings if pair[1] not in gone]
            for target in targets
            if target not in gone
            for phi in phis(target)
        }
        for block in gone:
            if block not in block_chain(block.parent):
                raise refusal(block, "cannot erase a block that was erased")
            if getattr(block, "is_address_taken", False):
                _require_unaddressed(block, leaving)
            if block is block.parent.blocks[0]:
                self._require_new_entry(block.parent, gone)
        require_unused([*gone, *leaving], leaving | entries)
        for phi, pairs in entries.items():
            if any(value in leaving for value, _ in pairs):
                raise refusal(
                    phi, "cannot erase a block whose value this phi still uses"
                )
        for phi, pairs in entries.items():
            phi.incomings[:] = pairs
        discard(leaving)
        for block in gone:
            block_chain(block.parent).unlink(block)

    def _require_new_entry(
        self, function: ir.Function, gone: Container[ir.Block]
    ) -> None:
        entry = next((each for each in function.blocks if each not in gone), None)
        if entry and any(each not in gone for each in self.predecessors(entry)):
            message = f"cannot make %{entry.name} the entry block: others branch to it"
            raise refusal(entry, message)


def _belongs_to_entry(instruction: ir.Instruction) -> bool:
    callee = instruction.operands[0] if instruction.opname == "call" else None
    return isinstance(callee, ir.Function) and callee.name in _ENTRY_INTRINSICS


def _require_unaddressed(block: ir.Block, leaving: Container[ir.Instruction]) -> None:
    staying = (user for user in all_users(block.parent) if user not in leaving)
    operands = (operand for user in staying for operand in operands_of(user))
    if holders_of(block) or any(mentions(each, block) for each in operands):
        raise refusal(block, f"cannot erase %{block.name}: its address is taken")


def _pieces(instructions: Sequence[ir.Instruction]) -> list[list[ir.Instruction]]:
    """The last is the longest, so that a `musttail` call stays beside its `ret`."""
    starts = range(0, len(instructions) - _PIECE, _PIECE)
    ends = [*starts[1:], len(instructions)]
    return [list(instructions[a:b]) for a, b in zip(starts, ends, strict=True)]


def _keep_one_entry(phi: ir.PhiInstr, block: ir.Block) -> None:
    """A phi has an entry for each edge, and several edges have become one."""
    incomings = watch(phi)
    assert incomings is not None
    for index in sorted(incomings.places_of(block))[:0:-1]:
        del incomings[index]

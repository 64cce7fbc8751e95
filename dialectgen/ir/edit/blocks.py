"""Tracked functions: their lists of blocks and instructions are chains that feed use lists."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Any, cast

from llvmlite import ir

from dialectgen.ir.analysis.cfg import reverse_post_order
from dialectgen.ir.core.copying import Flattened, values_in
from dialectgen.ir.core.modules import ReadModule
from dialectgen.ir.edit.chain import Chain
from dialectgen.ir.edit.uses import Uses, known_uses

_INSTRUCTIONS = attrgetter("instructions")
SUCCESSOR = "_stood_before"
"""Where a removed instruction notes its place, for builders positioned before it."""


class Instructions(Chain[ir.Instruction]):
    __slots__ = ("block", "is_attached", "uses", "was_split")

    def __init__(
        self, block: ir.Block, items: Iterable[ir.Instruction], uses: Uses
    ) -> None:
        Chain.__init__(self, items)
        self.block = block
        self.uses = uses
        self.is_attached = True
        """Whether the block is in its function."""
        self.was_split = False

    def link(self, item: ir.Instruction, before: ir.Instruction | None) -> None:
        # `Chain.link`, written out: every new instruction comes through here.
        following, preceding = self.following, self.preceding
        if item in following:
            raise ValueError(f"{item!r} is in the list already")
        previous = preceding[item] = preceding[before]
        following[previous] = preceding[before] = item
        following[item], self._list = before, None
        item.parent = self.block
        if self.is_attached:
            self.uses.add(item)

    def unlink(self, item: ir.Instruction) -> ir.Instruction | None:
        successor = Chain.unlink(self, item)
        setattr(item, SUCCESSOR, successor)
        # Plain list edits may add an instruction to its new block first.
        owner = item.parent
        if (
            owner is self.block
            or owner.parent is not self.block.parent
            or not is_placed(item)
        ):
            self.uses.remove(item)
        return successor

    def hand_over(self, run: list[ir.Instruction], block: ir.Block) -> None:
        """Moves neighbours to an empty block of the same function. No use changes."""
        self.cut_out(run)
        for instruction in run:
            instruction.parent = block
        chain = Instructions(block, run, self.uses)
        chain.was_split = self.was_split = True
        block.instructions = cast("list[ir.Instruction]", chain)


class Blocks(Chain[ir.Block]):
    __slots__ = ("uses",)

    def __init__(self, items: Iterable[ir.Block], uses: Uses) -> None:
        super().__init__(items)
        self.uses = uses

    def link(self, item: ir.Block, before: ir.Block | None) -> None:
        super().link(item, before)
        for instruction in _chained(item, self.uses):
            self.uses.add(instruction)
        if self.uses.journal:
            self.uses.journal.edited = True

    def unlink(self, item: ir.Block) -> ir.Block | None:
        chain = _chained(item, self.uses)
        chain.is_attached = False
        for instruction in chain:
            self.uses.remove(instruction)
        if self.uses.journal:
            self.uses.journal.edited = True
        return super().unlink(item)

    def __reduce__(self) -> tuple[Any, ...]:
        if not self or isinstance(self[0].module, ReadModule):
            return super().__reduce__()  # Such a module flattens all that is in it.
        return list, (Flattened(values_in(self[0].parent)),), None, iter(self)


def _chained(block: ir.Block, uses: Uses) -> Instructions:
    chain: object = block.instructions
    if type(chain) is not Instructions:
        chain = Instructions(block, block.instructions, uses)
        block.instructions = cast("list[ir.Instruction]", chain)
    chain.uses, chain.is_attached = uses, True
    return chain


def track(function: ir.Function) -> Uses:
    """The function's use lists. The first call takes time in proportion to its size."""
    blocks: object = function.blocks
    return blocks.uses if type(blocks) is Blocks else retrack(function)


def retrack(function: ir.Function) -> Uses:
    """Like `track`, but also finds the edits that went round the use lists."""
    uses = known_uses(function) or Uses(function)
    uses.forget()
    blocks = list(function.blocks)
    if type(cast(object, function.blocks)) is not Blocks:
        function.blocks = cast("list[ir.Block]", Blocks(blocks, uses))
    for block in blocks:
        _chained(block, uses)
    return uses


def instruction_chain(block: ir.Block) -> Instructions:
    chain: object = block.instructions
    if type(chain) is Instructions:
        return chain
    chain = _chained(block, retrack(block.parent))
    chain.is_attached = block in block.parent.blocks
    return chain


def block_chain(function: ir.Function) -> Blocks:
    track(function)
    return cast(Blocks, function.blocks)


def is_placed(instruction: ir.Instruction) -> bool:
    """Whether the instruction is still in a block. Takes constant time once tracked."""
    chain: object = instruction.parent.instructions
    if type(chain) is not Instructions:
        chain = instruction_chain(instruction.parent)
    return instruction in chain.following and chain.is_attached


def in_order(function: ir.Function) -> list[ir.Instruction]:
    """Definitions before their users, and unreachable code last."""
    blocks = dict.fromkeys([*reverse_post_order(function), *function.blocks])
    return [each for block in blocks for each in block.instructions]


def instructions_in(function: ir.Function) -> Iterator[ir.Instruction]:
    return itertools.chain.from_iterable(map(_INSTRUCTIONS, function.blocks))


def defined_functions(scope: ir.Module | ir.Function) -> list[ir.Function]:
    """The functions in `scope` that have a body."""
    if not isinstance(scope, ir.Module | ir.Function):
        got = type(scope).__name__
        raise TypeError(f"expected an llvmlite.ir Module or Function, got {got}")
    functions = scope.functions if isinstance(scope, ir.Module) else [scope]
    return [function for function in functions if not function.is_declaration]

"""Tracked functions: their lists of blocks and instructions are chains that feed use lists."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import cast

from llvmlite import ir

from dialectgen.ir.chain import Chain
from dialectgen.ir.uses import Uses, known_uses, watch

SUCCESSOR = "_stood_before"
"""Where a removed instruction notes its place, for builders positioned before it."""


class Instructions(Chain[ir.Instruction]):
    __slots__ = ("uses", "was_split")

    def __init__(self, items: Iterable[ir.Instruction], uses: Uses) -> None:
        super().__init__(items)
        self.uses = uses
        self.was_split = False

    def _added(self, item: ir.Instruction) -> None:
        self.uses.add(item)

    def _removed(self, item: ir.Instruction, successor: ir.Instruction | None) -> None:
        setattr(item, SUCCESSOR, successor)
        self.uses.remove(item)

    def hand_over(self, run: list[ir.Instruction], block: ir.Block) -> None:
        """Moves neighbours to an empty block of the same function. No use changes."""
        self.cut_out(run)
        for instruction in run:
            instruction.parent = block
        chain = Instructions(run, self.uses)
        chain.was_split = self.was_split = True
        block.instructions = cast("list[ir.Instruction]", chain)


class Blocks(Chain[ir.Block]):
    __slots__ = ("uses",)

    def __init__(self, items: Iterable[ir.Block], uses: Uses) -> None:
        super().__init__(items)
        self.uses = uses

    def _added(self, item: ir.Block) -> None:
        for instruction in _chained(item, self.uses):
            self.uses.add(instruction)
        if self.uses.journal:
            self.uses.journal.edited = True

    def _removed(self, item: ir.Block, successor: ir.Block | None) -> None:
        for instruction in item.instructions:
            self.uses.remove(instruction)


def _chained(block: ir.Block, uses: Uses) -> Instructions:
    chain: object = block.instructions
    if not isinstance(chain, Instructions):
        chain = Instructions(block.instructions, uses)
        block.instructions = cast("list[ir.Instruction]", chain)
    chain.uses = uses
    return chain


def track(function: ir.Function) -> Uses:
    """The function's use lists. The first call takes time in proportion to its size."""
    blocks: object = function.blocks
    return blocks.uses if isinstance(blocks, Blocks) else retrack(function)


def retrack(function: ir.Function) -> Uses:
    """Like `track`, but also finds the edits that went round the use lists."""
    uses = known_uses(function) or Uses()
    uses.attach(function)
    if not isinstance(cast(object, function.blocks), Blocks):
        function.blocks = cast("list[ir.Block]", Blocks(function.blocks, uses))
    instructions = list(instructions_in(function))
    for block in function.blocks:
        _chained(block, uses)
    for instruction in instructions:
        if instruction.opname == "phi":
            watch(instruction)
    uses.restart(instructions)
    return uses


def instruction_chain(block: ir.Block) -> Instructions:
    chain: object = block.instructions
    if isinstance(chain, Instructions):
        return chain
    return _chained(block, retrack(block.parent))


def block_chain(function: ir.Function) -> Blocks:
    track(function)
    return cast(Blocks, function.blocks)


def is_placed(instruction: ir.Instruction) -> bool:
    """Whether the instruction is still in a block. Takes constant time once tracked."""
    block = instruction.parent
    return instruction in instruction_chain(block) and block in block.parent.blocks


def instructions_in(function: ir.Function) -> Iterator[ir.Instruction]:
    for block in function.blocks:
        yield from block.instructions


def defined_functions(scope: ir.Module | ir.Function) -> list[ir.Function]:
    """The functions in `scope` that have a body."""
    if not isinstance(scope, ir.Module | ir.Function):
        got = type(scope).__name__
        raise TypeError(f"expected an llvmlite.ir Module or Function, got {got}")
    functions = scope.functions if isinstance(scope, ir.Module) else [scope]
    return [function for function in functions if function.blocks]

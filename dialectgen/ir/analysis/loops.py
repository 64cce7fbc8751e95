"""Natural loops, as LLVM's `LoopInfo` finds them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property

from llvmlite import ir

from dialectgen.ir.analysis.cfg import Dominators, predecessor_map, successors


class NaturalLoop:
    """A header, and the blocks under it from which control can return to it."""

    def __init__(
        self, header: ir.Block, latches: list[ir.Block], entries: list[ir.Block]
    ) -> None:
        self.header = header
        self.latches = list(dict.fromkeys(latches))
        """The blocks of the loop that jump to the header."""
        self.parent: NaturalLoop | None = None
        self.children: list[NaturalLoop] = []
        self.depth = 1
        self._entries = entries
        self._own: list[ir.Block] = []

    def __repr__(self) -> str:
        return f"<NaturalLoop at %{self.header.name}, depth {self.depth}>"

    def __contains__(self, item: ir.Block | ir.Instruction) -> bool:
        block = item.parent if isinstance(item, ir.Instruction) else item
        return block in self._members

    @cached_property
    def _members(self) -> dict[ir.Block, None]:
        return dict.fromkeys(each for loop in _nested([self]) for each in loop._own)

    @property
    def blocks(self) -> list[ir.Block]:
        """The header, then the others, with those of inner loops."""
        return list(self._members)

    @property
    def exit_edges(self) -> list[tuple[ir.Block, ir.Block]]:
        """Each block of the loop with each of its successors outside."""
        edges = ((each, to) for each in self._members for to in successors(each))
        return [edge for edge in dict.fromkeys(edges) if edge[1] not in self._members]

    @property
    def preheader(self) -> ir.Block | None:
        """The only block that enters the loop, if it does nothing else at its end."""
        if len(self._entries) != 1:
            return None
        [block] = self._entries
        jump = block.terminator
        is_plain = jump is not None and jump.opname in ("br", "switch", "indirectbr")
        return block if is_plain and len(successors(block)) == 1 else None


def _nested(outermost: list[NaturalLoop]) -> Iterator[NaturalLoop]:
    pending = outermost[::-1]
    while pending:
        yield (loop := pending.pop())
        pending += reversed(loop.children)


class Loops:
    """The loops of a function as it is now. Iterating gives each before those inside it.

    A cycle that can be entered at several blocks is no loop, nor is an unreachable one.
    """

    def __init__(self, function: ir.Function) -> None:
        dominators = Dominators(function)
        order = dominators.preorder()
        self._innermost: dict[ir.Block, NaturalLoop] = {}
        self._enclosing: dict[NaturalLoop, NaturalLoop] = {}
        self._find(order, dominators, predecessor_map(function))
        self.outermost: list[NaturalLoop] = []
        for block in order:
            if loop := self._innermost.get(block):
                loop._own.append(block)
                if block is loop.header:
                    self._file(loop)

    def __iter__(self) -> Iterator[NaturalLoop]:
        return _nested(self.outermost)

    def innermost(self, block: ir.Block) -> NaturalLoop | None:
        return self._innermost.get(block)

    def depth(self, block: ir.Block) -> int:
        """How many loops the block is in."""
        loop = self._innermost.get(block)
        return loop.depth if loop else 0

    def _find(
        self,
        order: list[ir.Block],
        dominators: Dominators,
        predecessors: Mapping[ir.Block, list[ir.Block]],
    ) -> None:
        reachable = set(order)
        for header in reversed(order):  # Inner loops come first.
            latches, entries = [], []
            for source in predecessors[header]:
                if source in reachable and dominators.dominates(header, source):
                    latches.append(source)
                else:
                    entries.append(source)
            if latches:
                loop = self._innermost[header] = NaturalLoop(header, latches, entries)
                while latches:
                    if (block := latches.pop()) in reachable:
                        latches += self._take(block, loop, predecessors)

    def _take(
        self,
        block: ir.Block,
        loop: NaturalLoop,
        predecessors: Mapping[ir.Block, list[ir.Block]],
    ) -> list[ir.Block]:
        """Adds a block, or the whole loop that it is in. Returns what leads to that."""
        if block not in self._innermost:
            self._innermost[block] = loop
            return predecessors[block]
        inner, path = self._innermost[block], []
        while inner in self._enclosing:
            path.append(inner)
            inner = self._enclosing[inner]
        self._enclosing.update(dict.fromkeys(path, loop))
        if inner is loop:
            return []
        inner.parent = self._enclosing[inner] = loop
        return inner._entries

    def _file(self, loop: NaturalLoop) -> None:
        if loop.parent is None:
            self.outermost.append(loop)
        else:
            loop.parent.children.append(loop)
            loop.depth = loop.parent.depth + 1

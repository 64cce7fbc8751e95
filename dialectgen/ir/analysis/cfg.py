"""Control flow: edges, block orders and dominators."""

from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

from llvmlite import ir

from dialectgen.ir.edit.chain import Chain
from dialectgen.ir.edit.slots import operands_of


def successors(block: ir.Block) -> list[ir.Block]:
    """The target of each edge out of `block`; two edges to one block give it twice."""
    jump = block.terminator
    if jump is None:
        return []
    operands = jump.operands if jump.opname == "br" else operands_of(jump)
    return [each for each in operands if isinstance(each, ir.Block)]


def predecessor_map(function: ir.Function) -> dict[ir.Block, list[ir.Block]]:
    """For each block, the source of each edge into it."""
    predecessors: dict[ir.Block, list[ir.Block]] = {b: [] for b in function.blocks}
    for block in function.blocks:
        for successor in successors(block):
            predecessors.setdefault(successor, []).append(block)
    return predecessors


def leading(block: ir.Block) -> Iterable[ir.Instruction]:
    """The block's instructions, at a cost only for those that are taken."""
    chain: object = block.instructions
    if isinstance(chain, Chain):
        return chain.onward(chain.following[None])
    return block.instructions


def phis(block: ir.Block) -> list[ir.PhiInstr]:
    head = takewhile(lambda each: each.opname in ("phi", ";"), leading(block))
    return [each for each in head if isinstance(each, ir.PhiInstr)]


def _depth_first(
    root: ir.Block, edges: Callable[[ir.Block], Iterable[ir.Block]]
) -> Iterator[tuple[ir.Block, ir.Block | None]]:
    """Each block with its parent on entering it, and with None on leaving it."""
    seen = {root}
    path = [(root, iter(edges(root)))]
    yield root, root
    while path:
        block, remaining = path[-1]
        for child in remaining:
            if child not in seen:
                seen.add(child)
                path.append((child, iter(edges(child))))
                yield child, block
                break
        else:
            path.pop()
            yield block, None


def reverse_post_order(function: ir.Function) -> list[ir.Block]:
    """The reachable blocks, each before its successors except along a loop's back edge."""
    if not function.blocks:
        return []
    order, seen = [], set()
    # A block comes off the stack twice: to be entered, and to be left.
    pending = [(function.blocks[0], False)]
    while pending:
        block, is_left = pending.pop()
        if is_left:
            order.append(block)
        elif block not in seen:
            seen.add(block)
            pending.append((block, True))
            pending += [(each, False) for each in successors(block)]
    return order[::-1]


class Dominators:
    """The dominator tree of a function as it is now."""

    def __init__(self, function: ir.Function) -> None:
        self._parents = _immediate_dominators(function) if function.blocks else {}
        self._children: dict[ir.Block, list[ir.Block]] = {}
        for block, parent in self._parents.items():
            self._children.setdefault(parent, []).append(block)
        self._entered: dict[ir.Block, int] = {}
        self._left: dict[ir.Block, int] = {}
        walk = (
            _depth_first(function.blocks[0], self.children) if function.blocks else ()
        )
        for time, (block, entered_from) in enumerate(walk):
            (self._entered if entered_from else self._left)[block] = time

    def immediate(self, block: ir.Block) -> ir.Block | None:
        """None for the entry block and for unreachable ones."""
        return self._parents.get(block)

    def children(self, block: ir.Block) -> list[ir.Block]:
        return self._children.get(block, [])

    def dominates(self, first: ir.Block, second: ir.Block) -> bool:
        """As in LLVM, a block dominates itself and every unreachable block."""
        if second not in self._entered:
            return True
        if first not in self._entered:
            return False
        return self._entered[first] <= self._entered[second] < self._left[first]

    def preorder(self) -> list[ir.Block]:
        """The reachable blocks, each followed by all that it dominates."""
        return list(self._entered)


def _immediate_dominators(function: ir.Function) -> dict[ir.Block, ir.Block]:
    """Lengauer and Tarjan's algorithm, over the blocks' depth-first numbers."""
    walk = _depth_first(function.blocks[0], successors)
    tree = {block: parent for block, parent in walk if parent is not None}
    blocks = list(tree)
    number = {block: index for index, block in enumerate(blocks)}
    predecessors = predecessor_map(function)
    forest = _Forest(len(blocks))
    semi, dominator = forest.semi, [0] * len(blocks)
    buckets: dict[int, list[int]] = {}
    for node in range(len(blocks) - 1, 0, -1):
        for source in predecessors[blocks[node]]:
            if source in number:
                semi[node] = min(semi[node], semi[forest.least(number[source])])
        buckets.setdefault(semi[node], []).append(node)
        parent = forest.ancestor[node] = number[tree[blocks[node]]]
        for waiting in buckets.pop(parent, ()):
            least = forest.least(waiting)
            dominator[waiting] = least if semi[least] < semi[waiting] else parent
    for node in range(1, len(blocks)):
        if dominator[node] != semi[node]:
            dominator[node] = dominator[dominator[node]]
    return {blocks[node]: blocks[dominator[node]] for node in range(1, len(blocks))}


class _Forest:
    def __init__(self, size: int) -> None:
        self.semi = list(range(size))
        self.ancestor = [-1] * size
        self._best = list(range(size))

    def least(self, start: int) -> int:
        """The node with the least semidominator from `start` up to below its root."""
        ancestor, best, semi = self.ancestor, self._best, self.semi
        path, node = [], start
        while ancestor[node] >= 0 and ancestor[ancestor[node]] >= 0:
            path.append(node)
            node = ancestor[node]
        for node in reversed(path):
            above = ancestor[node]
            if semi[best[above]] < semi[best[node]]:
                best[node] = best[above]
            ancestor[node] = ancestor[above]
        return best[start]

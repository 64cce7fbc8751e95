"""Control flow: edges, block orders and dominators."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import TypeVar

from llvmlite import ir

from dialectgen.ir.analysis.arguments import require
from dialectgen.ir.edit.chain import Chain
from dialectgen.ir.edit.slots import operands_of

_Node = TypeVar("_Node")
# None is the root of every tree: it leads to the entry, or follows each exit.
_Edges = Mapping[ir.Block | None, Sequence[ir.Block]]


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
    root: _Node, edges: Callable[[_Node], Iterable[_Node]], seen: set[_Node]
) -> Iterator[tuple[_Node, _Node, bool]]:
    """Each unseen node and its parent, with True on entering it and False on leaving."""
    seen.add(root)
    path = [(root, root, iter(edges(root)))]
    yield root, root, True
    while path:
        node, parent, remaining = path[-1]
        for child in remaining:
            if child not in seen:
                seen.add(child)
                path.append((child, node, iter(edges(child))))
                yield child, node, True
                break
        else:
            path.pop()
            yield node, parent, False


def finishing_order(
    roots: Iterable[_Node], edges: Callable[[_Node], Iterable[_Node]], seen: set[_Node]
) -> list[_Node]:
    """The unseen nodes that the roots lead to, in post-order. They are then seen."""
    return [
        node
        for root in roots
        if root not in seen
        for node, _, is_entered in _depth_first(root, edges, seen)
        if not is_entered
    ]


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


class _Tree:
    """What dominators and post-dominators have in common."""

    _is_backward = False

    def __init__(self, edges: _Edges) -> None:
        self._parents = _immediate_dominators(edges)
        self._children: dict[ir.Block | None, list[ir.Block]] = {}
        for block, parent in self._parents.items():
            self._children.setdefault(parent, []).append(block)
        self._entered: dict[ir.Block, int] = {}
        self._left: dict[ir.Block, int] = {}
        self._places: dict[ir.Instruction, int] = {}
        for time, (node, _, is_entered) in enumerate(_from_root(self._children)):
            if node is not None:
                (self._entered if is_entered else self._left)[node] = time

    def immediate(self, block: ir.Block) -> ir.Block | None:
        """The block's parent in the tree, if it has one."""
        return self._parents.get(block)

    def children(self, block: ir.Block) -> list[ir.Block]:
        return list(self._children.get(block, ()))

    def preorder(self) -> list[ir.Block]:
        """The tree's blocks, each followed by all that are under it."""
        return list(self._entered)

    def dominates(
        self, first: ir.Block | ir.Instruction, second: ir.Block | ir.Instruction
    ) -> bool:
        """Everything dominates itself and, as in LLVM, all that is not in the tree.

        Beside a block, an instruction stands for its own block.
        """
        above = first if isinstance(first, ir.Block) else first.parent
        below = second if isinstance(second, ir.Block) else second.parent
        if below not in self._entered:
            return True
        if above not in self._entered:
            return False
        if (
            isinstance(first, ir.Block)
            or isinstance(second, ir.Block)
            or above is not below
        ):
            return self._entered[above] <= self._entered[below] < self._left[above]
        if first not in self._places or second not in self._places:
            self._places.update(
                (each, at) for at, each in enumerate(above.instructions)
            )
        distance = self._places[second] - self._places[first]
        return distance <= 0 if self._is_backward else distance >= 0


class Dominators(_Tree):
    """What lies on every path from the entry, in a function as it is now."""

    def __init__(self, function: ir.Function) -> None:
        require(function, ir.Function)
        edges = ((block, successors(block)) for block in function.blocks)
        super().__init__(dict([(None, function.blocks[:1]), *edges]))


class PostDominators(_Tree):
    """What lies on every path to an exit, in a function as it is now.

    `roots` are the exits: the blocks without successors, and one in each endless loop.
    """

    _is_backward = True

    def __init__(self, function: ir.Function) -> None:
        require(function, ir.Function)
        predecessors = predecessor_map(function)
        self.roots = _exits(function, predecessors)
        super().__init__(dict([(None, self.roots), *predecessors.items()]))


def _exits(
    function: ir.Function, predecessors: Mapping[ir.Block, list[ir.Block]]
) -> list[ir.Block]:
    """In an endless loop this takes the block that LLVM does: the last that a walk meets."""
    places = {block: place for place, block in enumerate(function.blocks)}

    def last_first(block: ir.Block) -> list[ir.Block]:
        return sorted(successors(block), key=places.__getitem__, reverse=True)

    exits = [block for block in function.blocks if not successors(block)]
    leads_out: set[ir.Block] = set()
    finishing_order(exits, predecessors.__getitem__, leads_out)
    chosen = []
    for block in function.blocks:
        if block not in leads_out:
            walk = _depth_first(block, last_first, set())
            chosen.append([each for each, _, is_entered in walk if is_entered][-1])
            finishing_order(chosen[-1:], predecessors.__getitem__, leads_out)
    # One that leads on to a later one is not needed.
    leads_on: set[ir.Block] = set()
    for block in reversed(chosen):
        if finishing_order([block], predecessors.__getitem__, leads_on):
            exits.append(block)
    return sorted(exits, key=places.__getitem__)


def _from_root(
    edges: _Edges,
) -> Iterator[tuple[ir.Block | None, ir.Block | None, bool]]:
    seen: set[ir.Block | None] = set()
    return _depth_first(None, lambda node: edges.get(node, ()), seen)


def _immediate_dominators(edges: _Edges) -> dict[ir.Block, ir.Block | None]:
    """Lengauer and Tarjan's algorithm, over the blocks' depth-first numbers."""
    tree = {
        node: parent for node, parent, is_entered in _from_root(edges) if is_entered
    }
    blocks = list(tree)
    number = {block: index for index, block in enumerate(blocks)}
    sources: list[list[int]] = [[] for _ in blocks]
    for index, block in enumerate(blocks):
        for target in edges.get(block, ()):
            sources[number[target]].append(index)
    forest = _Forest(len(blocks))
    semi, dominator = forest.semi, [0] * len(blocks)
    buckets: dict[int, list[int]] = {}
    for node in range(len(blocks) - 1, 0, -1):
        for source in sources[node]:
            semi[node] = min(semi[node], semi[forest.least(source)])
        buckets.setdefault(semi[node], []).append(node)
        parent = forest.ancestor[node] = number[tree[blocks[node]]]
        for waiting in buckets.pop(parent, ()):
            least = forest.least(waiting)
            dominator[waiting] = least if semi[least] < semi[waiting] else parent
    for node in range(1, len(blocks)):
        if dominator[node] != semi[node]:
            dominator[node] = dominator[dominator[node]]
    return {
        block: blocks[dominator[node]] for node, block in enumerate(blocks) if block
    }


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

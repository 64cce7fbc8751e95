"""Walking IR, and calling handlers for the instructions in it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from itertools import chain
from typing import ClassVar, NamedTuple

from llvmlite import ir

from dialectgen.ir.analysis.cfg import reverse_post_order
from dialectgen.ir.core.opcodes import OPCODES
from dialectgen.ir.core.unread import possible_callers
from dialectgen.ir.edit.blocks import is_placed, track
from dialectgen.ir.gc_pause import without_full_collections
from dialectgen.runtime.errors import describe_argument
from dialectgen.runtime.ops.registry import class_of, direct_callee, reclass, refresh
from dialectgen.runtime.visiting.handlers import Handler, find_handlers
from dialectgen.runtime.visiting.keys import Atom, Index, dialects_of

_UNKNOWN = object()


class Walk(Enum):
    """What a handler may return. None means CONTINUE."""

    CONTINUE = "run the instruction's other handlers"
    STOP = "skip the instruction's other handlers"
    INTERRUPT = "end the whole walk"


class Order(Enum):
    """The order in which a walk meets instructions."""

    BY_INSTRUCTION = "functions, blocks and instructions as they are laid out"
    BY_DECLARATION = "the calls of one callee together, callees as they are laid out"
    REVERSE_POST_ORDER = "reachable blocks, each after those that dominate it"


class Visitor:
    """Calls a method for each instruction that it has one for.

    A walk meets what was there when it began and is still there when its turn comes.
    """

    __handlers: ClassVar[list[Handler]] = []

    def __init_subclass__(cls, **options: object) -> None:
        super().__init_subclass__(**options)
        cls.__handlers = find_handlers(cls)

    def visit(
        self,
        target: ir.Module | ir.Function | ir.Instruction,
        *,
        order: Order = Order.BY_INSTRUCTION,
    ) -> Walk:
        """Returns INTERRUPT if a handler ended the walk, and otherwise CONTINUE."""
        if not isinstance(order, Order):
            raise TypeError(f"expected an Order, got {describe_argument(order)}")
        table = _Table(self._bound_handlers())
        with without_full_collections():
            work = table.select(_instructions(target, order, table))
            if order is Order.BY_DECLARATION and not table.has_opcodes:
                _group_by_callee(work)
            for instruction in _survivors(work):
                if table.run(instruction) is Walk.INTERRUPT:
                    return Walk.INTERRUPT
        return Walk.CONTINUE

    def _bound_handlers(self) -> Iterator[tuple[Handler, Callable[..., object]]]:
        for handler in self.__handlers:
            member = vars(handler.owner)[handler.name]
            bind = getattr(member, "__get__", None)
            yield handler, bind(self, type(self)) if bind else member


class _Combined(Visitor):
    def __init__(self, visitors: tuple[Visitor, ...]) -> None:
        self._visitors = visitors

    def _bound_handlers(self) -> Iterator[tuple[Handler, Callable[..., object]]]:
        for visitor in self._visitors:
            yield from visitor._bound_handlers()


def combine(*visitors: Visitor) -> Visitor:
    """One visitor with the handlers of all of these, in this order."""
    for visitor in visitors:
        if not isinstance(visitor, Visitor):
            raise TypeError(f"expected a Visitor, got {describe_argument(visitor)}")
    return _Combined(visitors)


class _Entry(NamedTuple):
    method: Callable[..., object]
    atom: Atom
    classes: tuple[type, ...]


class _Table:
    """The bound handlers of one walk, by what they handle."""

    def __init__(
        self, handlers: Iterable[tuple[Handler, Callable[..., object]]]
    ) -> None:
        by_name: dict[str, list[_Entry]] = {}
        for handler, method in handlers:
            for name, (atom, classes) in handler.targets().items():
                by_name.setdefault(name, []).append(_Entry(method, atom, classes))
        atoms = (entry.atom for entries in by_name.values() for entry in entries)
        self._index = Index(by_name, dialects_of(atoms))
        self._by_callee: dict[tuple[str, int], tuple[Sequence[_Entry], ir.Type]] = {}
        self.has_opcodes = not OPCODES.isdisjoint(by_name)

    def concerns(self, callee: ir.Function) -> bool:
        """Whether `select` would do anything with a call of it."""
        return bool(self._index.find(callee) or class_of(callee))

    def select(self, instructions: Iterable[ir.Instruction]) -> list[ir.Instruction]:
        """Those that have handlers. Every call takes its op class on the way."""
        selected: list[ir.Instruction] = []
        settled: dict[tuple[type, ir.Value], object] = {}
        for instruction in instructions:
            if isinstance(instruction, ir.CallInstr):
                kind = type(instruction), instruction.operands[0]
                if (found := settled.get(kind, _UNKNOWN)) is _UNKNOWN:
                    refresh(instruction)
                    found = self._index.find(instruction)
                    if type(instruction) is kind[0]:
                        settled[kind] = found
            elif self.has_opcodes:
                found = self._index.find(instruction)
            else:
                continue
            if found:
                selected.append(instruction)
        return selected

    def _entries(self, instruction: ir.Instruction) -> Sequence[_Entry]:
        """A handler may have given the call another callee, or that another name or type."""
        callee = direct_callee(instruction)
        if callee is None:
            return self._index.find(instruction) or ()
        key = callee.name, id(callee.ftype)
        if key not in self._by_callee:
            self._by_callee[key] = self._index.find(instruction) or (), callee.ftype
        return self._by_callee[key][0]

    def run(self, instruction: ir.Instruction) -> Walk:
        entries = self._entries(instruction)
        for turn, (method, atom, classes) in enumerate(entries):
            if turn and not _survives(instruction):
                break
            if not isinstance(atom, str):
                assert isinstance(instruction, ir.CallInstr)
                reclass(instruction, atom)
            elif not isinstance(instruction, classes):
                continue  # llvmlite has two classes for some opcodes, such as `br`.
            verdict = method(instruction)
            if verdict is not None and verdict is not Walk.CONTINUE:
                return _checked(verdict, method)
        return Walk.CONTINUE


def _survivors(work: list[ir.Instruction]) -> Iterator[ir.Instruction]:
    while work:
        missing = []
        for instruction in work:
            if _survives(instruction):
                yield instruction
            else:
                missing.append(instruction)
        work = _moved_by_hand(missing)


def _moved_by_hand(missing: list[ir.Instruction]) -> list[ir.Instruction]:
    """Those that are in another block than their `parent`, which this mends."""
    wanted, found = set(missing), set()
    for function in dict.fromkeys(each.function for each in missing):
        for block in function.blocks:
            for instruction in wanted.intersection(block.instructions):
                if instruction.parent is not block:
                    instruction.parent = block
                    found.add(instruction)
    return [each for each in missing if each in found]


def _survives(instruction: ir.Instruction) -> bool:
    function = instruction.parent.parent
    known = function.parent.globals
    # Renaming a function leaves it under its old key.
    is_kept = known.get(function.name) is function or function in known.values()
    return is_kept and is_placed(instruction)


def _checked(verdict: object, method: Callable[..., object]) -> Walk:
    if not isinstance(verdict, Walk):
        name = getattr(method, "__qualname__", "a handler")
        found = describe_argument(verdict)
        raise TypeError(f"{name} must return a Walk or None, and returned {found}")
    return verdict


def _instructions(
    target: object, order: Order, table: _Table
) -> Iterator[ir.Instruction]:
    return chain.from_iterable(_runs(target, order, table))


def _runs(
    target: object, order: Order, table: _Table
) -> Iterator[Iterable[ir.Instruction]]:
    if isinstance(target, ir.Instruction):
        track(target.function)
        yield [target]
        return
    for function in _functions(target, table):
        if function.is_declaration:
            continue
        track(function)
        in_layout = order is not Order.REVERSE_POST_ORDER
        for block in function.blocks if in_layout else reverse_post_order(function):
            yield block.instructions


def _functions(target: object, table: _Table) -> list[ir.Function]:
    if isinstance(target, ir.Module):
        return (
            target.functions
            if table.has_opcodes
            else possible_callers(target, table.concerns)
        )
    if isinstance(target, ir.Function):
        return [target]
    found = describe_argument(target)
    raise TypeError(f"expected a module, a function or an instruction, got {found}")


def _group_by_callee(calls: list[ir.Instruction]) -> None:
    if calls:
        places = {callee: at for at, callee in enumerate(calls[0].module.functions)}
        calls.sort(key=lambda call: places.get(direct_callee(call) or call.function, 0))

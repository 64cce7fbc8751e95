"""Which functions call which."""

from collections.abc import Iterator
from functools import cached_property

from llvmlite import ir

from dialectgen.ir.analysis.arguments import require
from dialectgen.ir.analysis.cfg import finishing_order


class CallGraph:
    """The calls and invokes of a module as it is now, ops and intrinsics included.

    A call of a pointer, of an alias or of assembly is indirect, and is no edge.
    """

    def __init__(self, module: ir.Module) -> None:
        require(module, ir.Module)
        self._to: dict[ir.Function, list[ir.CallInstr]] = {}
        self._callees: dict[ir.Function, dict[ir.Function, None]] = {}
        self._indirect: dict[ir.Function, list[ir.Instruction]] = {}
        for function in module.functions:
            self._to[function] = []
            self._callees[function], self._indirect[function] = {}, []
        for function in module.functions:
            for call in _calls_in(function):
                self._add(function, call)

    def _add(self, caller: ir.Function, call: ir.Instruction) -> None:
        if (
            isinstance(call, ir.CallInstr)
            and isinstance(callee := call.callee, ir.Function)
            and callee in self._to
        ):
            self._to[callee].append(call)
            self._callees[caller][callee] = None
        else:
            self._indirect[caller].append(call)

    def calls_to(self, function: ir.Function) -> list[ir.CallInstr]:
        return list(self._to[function])

    def callers(self, function: ir.Function) -> list[ir.Function]:
        return list(dict.fromkeys(call.function for call in self._to[function]))

    def callees(self, function: ir.Function) -> list[ir.Function]:
        return list(self._callees[function])

    def indirect_calls(self, function: ir.Function) -> list[ir.Instruction]:
        """The calls in `function` that name no function, and its `callbr`s."""
        return list(self._indirect[function])

    def reachable(self, *roots: ir.Function) -> list[ir.Function]:
        """The roots and all that they call, directly or through others."""
        return finishing_order(roots, self.callees, set())[::-1]

    def bottom_up(self) -> list[list[ir.Function]]:
        """The groups of functions that call each other, each after all that it calls."""
        return [list(group) for group in self._groups]

    def is_recursive(self, function: ir.Function) -> bool:
        """Whether direct calls lead from the function back to itself."""
        return function in self._callees[function] or function in self._in_cycles

    @cached_property
    def _groups(self) -> list[list[ir.Function]]:
        """Kosaraju's algorithm."""
        seen: set[ir.Function] = set()
        order = finishing_order(self._callees, self.callees, set())
        groups = (finishing_order([each], self.callers, seen) for each in order[::-1])
        return list(filter(None, groups))[::-1]

    @cached_property
    def _in_cycles(self) -> set[ir.Function]:
        return {each for group in self._groups if len(group) > 1 for each in group}


def _calls_in(function: ir.Function) -> Iterator[ir.Instruction]:
    for block in function.blocks:
        for instruction in block.instructions:
            if instruction.opname in ("call", "invoke", "callbr"):
                yield instruction

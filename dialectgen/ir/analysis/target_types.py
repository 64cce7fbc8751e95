"""Where a module uses `target(...)` types, which is what a dialect's types are."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from operator import attrgetter

from llvmlite import ir

from dialectgen.ir.core.types import TargetType


def target_types_in(function: ir.Function) -> Iterator[tuple[TargetType, ir.Value]]:
    """Each such type, with the function or the instruction that has it."""
    holds: dict[int, list[TargetType]] = {}
    for type_ in (function.ftype.return_type, *function.ftype.args):
        yield from ((each, function) for each in _within(type_, holds))
    for block in function.blocks:
        for instruction in block.instructions:
            for value in (instruction, *instruction.operands):
                yield from ((each, instruction) for each in _within(value.type, holds))


def result_types(instructions: Iterable[ir.Instruction]) -> Collection[ir.Type]:
    """Each object once. Types hash too slowly for a set."""
    types = list(map(attrgetter("type"), instructions))
    return dict(zip(map(id, types), types, strict=True)).values()


def has_target_type(module: ir.Module, name: str) -> bool:
    """Whether a global, a parameter or a result has `target(name, ...)` in its type."""
    types: list[ir.Type] = []
    for value in module.global_values:
        if isinstance(value, ir.Function):
            types += (value.ftype.return_type, *value.ftype.args)
            types += result_types(chain(*(b.instructions for b in value.blocks)))
        elif isinstance(value, ir.GlobalVariable):
            types.append(value.value_type)
    known: dict[int, list[TargetType]] = {}
    return any(t.target_name == name for each in types for t in _within(each, known))


def _within(type_: ir.Type, known: dict[int, list[TargetType]]) -> list[TargetType]:
    """`known` keeps structs that each hold two of the last from doubling the work."""
    if isinstance(type_, TargetType):
        return [type_]
    if isinstance(type_, ir.ArrayType):
        return _within(type_.element, known)
    if not isinstance(type_, ir.BaseStructType):
        return []
    if id(type_) not in known:
        inner = (each for m in type_.elements or () for each in _within(m, known))
        known[id(type_)] = list(dict.fromkeys(inner))
    return known[id(type_)]

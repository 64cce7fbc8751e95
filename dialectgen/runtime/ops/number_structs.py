"""Dialect types that IR holds as named structs, as llvm-dialects' `repr_struct` does."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypeGuard

from llvmlite import ir

from dialectgen.runtime.errors import MismatchError


class NumberStruct(ir.IdentifiedStructType):
    """`%name.1.0 = type { iSENTINEL, i1, {} }`: each number is a member's width."""

    def __init__(self, name: str, sentinel: int, ints: Iterable[int]) -> None:
        ints = list(map(int, ints))
        super().__init__(ir.global_context, ".".join([name, *map(str, ints)]))
        widths = (ir.IntType(n) if n else ir.LiteralStructType([]) for n in ints)
        self.set_body(ir.IntType(sentinel), *widths)
        self.context.identified_types.setdefault(self.name, self)


def is_number_struct(
    type_: object, name: str, sentinel: int, count: int
) -> TypeGuard[ir.IdentifiedStructType]:
    """LLVM adds a number to a name that is taken, so only the start of it counts."""
    return (
        isinstance(type_, ir.IdentifiedStructType)
        and f"{type_.name}.".startswith(f"{name}.")
        and type_.elements is not None
        and not type_.packed
        and len(type_.elements) == 1 + count
        and type_.elements[0] == ir.IntType(sentinel)
        and all(isinstance(m, ir.IntType) or str(m) == "{}" for m in type_.elements)
    )


def struct_numbers(type_: ir.IdentifiedStructType) -> tuple[int, ...]:
    members = (type_.elements or ())[1:]
    return tuple(each.width if isinstance(each, ir.IntType) else 0 for each in members)


def define_structs(module: ir.Module, types: Iterable[ir.Type]) -> None:
    """A module that was read has a context of its own, which must learn of new structs."""
    known = module.context.identified_types
    for struct in (found for each in types for found in _number_structs(each)):
        if known.setdefault(struct.name, struct).elements != struct.elements:
            found = known[struct.name].get_declaration()
            raise MismatchError(None, found, struct.get_declaration())


def _number_structs(type_: ir.Type) -> Iterator[NumberStruct]:
    if isinstance(type_, NumberStruct):
        yield type_
    elif isinstance(type_, ir.ArrayType):
        yield from _number_structs(type_.element)
    elif isinstance(type_, ir.LiteralStructType):
        for member in type_.elements:
            yield from _number_structs(member)

"""What each type becomes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import count
from typing import TypeAlias

from llvmlite import ir

from dialectgen.ir.edit.building import same_type
from dialectgen.runtime.ops.type_classes import type_class_of

TypeRule: TypeAlias = Callable[[ir.Type], ir.Type | Sequence[ir.Type] | None]
"""Gives the type, or the several types, that a type becomes. None keeps it."""

_NOT_VALUES = ir.VoidType | ir.LabelType | ir.MetaDataType
# In characters. Spelt out, structs that each hold two of the last would double each time.
_LONGEST_LITERAL = 1024


def members_of(type_: ir.Type) -> Sequence[ir.Type]:
    """The types of a struct's members, or an array's one type."""
    if isinstance(type_, ir.ArrayType):
        return [type_.element]
    return type_.elements or () if isinstance(type_, ir.BaseStructType) else ()


def _named_after(old: ir.IdentifiedStructType, body: ir.LiteralStructType) -> ir.Type:
    """One struct for equal bodies, so that functions converted one by one agree."""
    known = old.context.identified_types
    for name in (f"{old.name}.converted{number or ''}" for number in count()):
        if name not in known:
            new = old.context.get_identified_type(name, packed=body.packed)
            new.set_body(*body.elements)
        if not known[name].is_opaque and known[name].structure_repr() == str(body):
            break
    return known[name]


class TypeMap:
    """A value of a type becomes parts. Where only one value fits, they make a struct."""

    def __init__(self, rule: TypeRule) -> None:
        self._rule = rule
        self._known: dict[str, tuple[ir.Type, ...] | None] = {}

    def _new(self, type_: ir.Type) -> tuple[ir.Type, ...] | None:
        key = str(type_)
        if key not in self._known:
            parts = (type_,) if isinstance(type_, _NOT_VALUES) else self._ask(type_)
            is_kept = len(parts) == 1 and same_type(parts[0], type_)
            self._known[key] = None if is_kept else parts
        return self._known[key]

    def _ask(self, type_: ir.Type) -> tuple[ir.Type, ...]:
        answer = self._rule(type_)
        if answer is None:
            return (self._with_new_members(type_),)
        parts = tuple(answer) if isinstance(answer, Sequence) else (answer,)
        if any(not isinstance(p, ir.Type) or isinstance(p, _NOT_VALUES) for p in parts):
            raise TypeError(f"{type_} must become types of values, got {answer!r}")
        return parts

    def _with_new_members(self, type_: ir.Type) -> ir.Type:
        members = members_of(type_)
        # A dialect's type may be a struct, whose members only spell its parameters.
        if type_class_of(type_) or not any(map(self.changes, members)):
            return type_
        if isinstance(type_, ir.ArrayType):
            return ir.ArrayType(self.whole(type_.element), type_.count)
        assert isinstance(type_, ir.BaseStructType)
        literal = ir.LiteralStructType(list(map(self.whole, members)), type_.packed)
        is_long = len(str(literal)) > _LONGEST_LITERAL
        if is_long and isinstance(type_, ir.IdentifiedStructType):
            return _named_after(type_, literal)
        return literal

    def changes(self, type_: ir.Type) -> bool:
        return self._new(type_) is not None

    def splits(self, type_: ir.Type) -> bool:
        return len(self.parts(type_)) != 1

    def parts(self, type_: ir.Type) -> tuple[ir.Type, ...]:
        new = self._new(type_)
        return (type_,) if new is None else new

    def whole(self, type_: ir.Type) -> ir.Type:
        parts = self.parts(type_)
        return parts[0] if len(parts) == 1 else ir.LiteralStructType(parts)

    def signature(self, old: ir.FunctionType) -> ir.FunctionType:
        """`old` itself if nothing changes."""
        if not any(map(self.changes, (old.return_type, *old.args))):
            return old
        parameters = [part for each in old.args for part in self.parts(each)]
        return ir.FunctionType(self.whole(old.return_type), parameters, old.var_arg)

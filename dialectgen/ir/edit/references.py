"""The places outside instructions that name a value: constants, globals and metadata.

Constants are shared and cache their text, so an edit makes new ones.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from copy import copy

from llvmlite import ir

from dialectgen.ir.core.constants import ConstantExpression
from dialectgen.ir.core.metadata import InlineMetadata
from dialectgen.ir.core.modules import Alias
from dialectgen.ir.core.text_holes import literal
from dialectgen.ir.core.unread import possible_holders
from dialectgen.ir.edit.slots import (
    LOCAL,
    ROLES,
    Substitute,
    forget_reference,
    forget_text,
    operands_of,
)

_CONSTANT_FIELDS = "initializer", "prefix", "prologue"
Holder = ir.GlobalValue | ir.MDValue | ir.DIValue


def _members(value: object) -> Sequence[ir.Value]:
    if isinstance(value, ConstantExpression | InlineMetadata):
        return value.operands
    if not isinstance(value, ir.Constant):
        return ()
    held = value.constant
    if isinstance(held, ir.Value):
        return [held]
    return held if isinstance(held, list | tuple) else ()


def mentions(value: ir.Value, wanted: ir.Value) -> bool:
    """Whether `value` is `wanted`, or a constant that is made of it."""
    if value is wanted:
        return True
    if isinstance(value, ir.NamedValue) and not isinstance(value, InlineMetadata):
        return False  # Most operands are, and every edit of a global asks them all.
    if isinstance(value, ir.FormattedConstant):  # llvmlite's expressions are only text.
        return wanted.get_reference() in value.constant
    if isinstance(value, ir.BlockAddress):
        return wanted in (value.function, value.basic_block)
    return any(mentions(member, wanted) for member in _members(value))


def naming_operands(
    instructions: Iterable[ir.Instruction],
) -> Iterator[tuple[ir.Instruction, ir.Value]]:
    """Each with those of its operands that are a global or may hold one, which few are."""
    for instruction in instructions:
        for operand in operands_of(instruction):
            kind = type(operand)
            if ROLES[kind] is not LOCAL and (
                kind is not ir.Constant or type(vars(operand)["constant"]) is not int
            ):
                yield instruction, operand


def replaced_in(value: ir.Value, old: ir.Value, new: ir.Value) -> ir.Value:
    """`value` with `new` for `old` at any depth; the same object if it has no `old`.

    With `old` as `new`, the result is a constant that prints its members anew.
    """
    if value is old:
        return new
    if not mentions(value, old) or isinstance(value, ir.BlockAddress):
        return value
    if isinstance(value, ir.FormattedConstant):
        pieces = map(literal, value.constant.split(old.get_reference()))
        return ConstantExpression(value.type, "{0:name}".join(pieces), [new])
    members = [replaced_in(member, old, new) for member in _members(value)]
    rebuilt = copy(value)
    if isinstance(rebuilt, ConstantExpression | InlineMetadata):
        rebuilt.operands = members
    elif isinstance(rebuilt, ir.Constant):
        is_splat = isinstance(rebuilt.constant, ir.Value)
        rebuilt.constant = members[0] if is_splat else members
    forget_reference(rebuilt)
    return rebuilt


def holders(module: ir.Module) -> Iterator[Holder]:
    """The globals, and the nodes that may name one."""
    yield from module.global_values
    yield from (
        n for n in possible_holders(module) if isinstance(n, ir.MDValue | ir.DIValue)
    )


def held_by(holder: Holder) -> list[ir.Value]:
    """A node's operands, or the constants in a global's heading."""
    found: Sequence[object]
    if isinstance(holder, ir.Function):
        found = (
            getattr(holder, "prefix", None),
            getattr(holder, "prologue", None),
            holder.attributes.personality,
        )
        if not any(found):
            return []  # The usual case, and every edit of a global asks each function.
    elif isinstance(holder, ir.MDValue):
        found = holder.operands
    elif isinstance(holder, ir.DIValue):
        found = [value for _, value in holder.operands]
    elif isinstance(holder, Alias):
        found = [holder.target]
    else:
        found = [getattr(holder, "initializer", None)]
    return [each for each in found if isinstance(each, ir.Value)]


def holders_of(value: ir.GlobalValue | ir.Block) -> list[Holder]:
    module = value.module if isinstance(value, ir.Block) else value.parent
    return [
        holder
        for holder in holders(module)
        if (held := held_by(holder)) and any(mentions(each, value) for each in held)
    ]


def substitute_held(holder: Holder, substitute: Substitute) -> None:
    """Puts `substitute(value)` in the place of each of `held_by(holder)`."""
    if isinstance(holder, ir.GlobalValue):
        _substitute_heading(holder, substitute)
    else:
        # llvmlite finds its nodes by their operands.
        holder.parent._metadatacache.clear()
        if isinstance(holder, ir.MDValue):
            holder.operands = tuple(map(substitute, holder.operands))
        else:
            holder.operands = tuple(
                (
                    key,
                    _field(substitute(value)) if isinstance(value, ir.Value) else value,
                )
                for key, value in holder.operands
            )
    forget_text(holder)


def _field(value: ir.Value) -> ir.Value | None:
    is_null = isinstance(value, ir.Constant) and isinstance(value.type, ir.MetaDataType)
    return None if is_null else value


def _substitute_heading(holder: ir.GlobalValue, substitute: Substitute) -> None:
    if isinstance(holder, Alias):
        holder.target = substitute(holder.target)
    for field in _CONSTANT_FIELDS:
        if (value := getattr(holder, field, None)) is not None:
            setattr(holder, field, substitute(value))
    if isinstance(holder, ir.GlobalVariable) and holder.initializer is not None:
        holder.value_type = holder.initializer.type  # llvmlite compares typed pointers.
    if isinstance(holder, ir.Function) and holder.attributes.personality:
        holder.attributes._personality = substitute(holder.attributes.personality)


def globals_in(value: ir.Value, module: ir.Module) -> Iterator[ir.GlobalValue]:
    """The globals that `value` is or is made of."""
    if isinstance(value, ir.GlobalValue):
        yield value
        return
    if isinstance(value, ir.BlockAddress):
        yield value.function
    elif isinstance(value, ir.FormattedConstant):
        yield from (each for each in module.global_values if mentions(value, each))
    for member in _members(value):
        yield from globals_in(member, module)

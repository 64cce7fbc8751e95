"""Copying instructions."""

from typing import TypeVar

from llvmlite import ir

from dialectgen.ir.edit.chain import Chain
from dialectgen.ir.edit.slots import Substitute, forget_reference, substitute_operands

_I = TypeVar("_I", bound=ir.Instruction)


def copy_instruction(original: _I, block: ir.Block, substitute: Substitute) -> _I:
    """A copy that is named for `block` but not in it, and shares no mutable part."""
    clone = object.__new__(type(original))
    for field, value in vars(original).items():
        setattr(clone, field, copied(value))
    rehome(clone, block)
    substitute_operands(clone, substitute)
    return clone


def copied(value: object) -> object:
    """A member of a value, with containers of its own."""
    if isinstance(value, dict):
        return {key: copied(item) for key, item in value.items()}
    if isinstance(value, set):
        # The constructors of llvmlite's attribute sets refuse modern attributes.
        attributes = set.__new__(type(value))
        attributes.update(value)
        if type(value) is not set:
            vars(attributes).update(vars(value))
        return attributes
    return list(value) if isinstance(value, list | Chain) else value


def rehome(instruction: ir.Instruction, block: ir.Block) -> None:
    """Makes `block` the instruction's parent, under a name that is free there."""
    instruction.parent = block
    rename(instruction, stem(instruction))


def stem(value: ir.NamedValue) -> str:
    """The name for a copy: none if the value has only a number."""
    name = value.name
    return "" if name[1:].isdigit() and name[0] == "." else name


def rename(value: ir.NamedValue, name: str) -> None:
    """Renames a local value. Its users' cached text is left to the caller."""
    value.name = name
    forget_reference(value)

"""What cloning, inlining and renaming need of llvmlite's insides."""

from __future__ import annotations

from collections.abc import MutableMapping

from llvmlite import ir

from dialectgen.ir.core.attributes import OpenFunctionAttributes
from dialectgen.ir.core.calls import Invoke
from dialectgen.ir.core.modules import ReadFunction, ReadModule
from dialectgen.ir.edit.annotations import kept
from dialectgen.ir.edit.cloning import copy_instruction, rename, stem
from dialectgen.ir.edit.slots import Substitute, forget_reference, substitute_operands
from dialectgen.ir.edit.uses import uses_around

# A comdat is left out: the linker would drop the copy with the original.
_PROPERTIES = (
    *("type", "linkage", "dso_local", "visibility", "storage_class", "addrspace"),
    *("calling_convention", "unnamed_addr", "local_unnamed_addr"),
    *("section", "partition", "align", "gc", "prefix", "prologue"),
)


def copy_heading(original: ir.Function, name: str, nodes: Substitute) -> ir.Function:
    """A declaration like `original`, under a name that no global has."""
    original.module.scope._useset.discard(name)
    copy = ReadFunction(original.module, original.ftype, name)
    for field in _PROPERTIES:
        if hasattr(original, field):
            setattr(copy, field, getattr(original, field))
    copy.attributes = OpenFunctionAttributes(original.attributes)
    vars(copy.attributes).update(vars(original.attributes))
    copy.metadata = {kind: nodes(node) for kind, node in original.metadata.items()}
    olds, news = (
        (original.return_value, *original.args),
        (copy.return_value, *copy.args),
    )
    for old, new in zip(olds, news, strict=True):
        new.attributes = kept(old.attributes, lambda _: True)
        if stem(old):
            rename(new, old.name)
    return copy


def copy_blocks(
    original: ir.Function,
    target: ir.Function,
    mapping: MutableMapping[ir.Value, ir.Value],
    nodes: Substitute,
) -> list[ir.Block]:
    """Copies that are named for `target` but not yet in it. `mapping` gains them all."""
    blocks = []
    for block in original.blocks:
        mapping[block] = copy = ir.Block(target, stem(block))
        blocks.append(copy)
        for instruction in block.instructions:
            mapping[instruction] = new = copy_instruction(
                instruction, copy, lambda v: v
            )
            copy.instructions.append(new)
            if instruction is block.terminator:
                copy.terminator = new
    known = {id(old): new for old, new in mapping.items()}
    for block in blocks:
        for new in block.instructions:
            substitute_operands(new, lambda v: known.get(id(v)) or nodes(v))
            new.metadata = {kind: nodes(node) for kind, node in new.metadata.items()}
    return blocks


def rename_global(value: ir.GlobalValue, name: str) -> None:
    """Keeps its place among the globals. A comdat of its name is renamed with it."""
    module, old = value.parent, value.name
    entries = [
        (name if key == old else key, each) for key, each in module.globals.items()
    ]
    module.globals.clear()
    module.globals.update(entries)
    module.scope._useset.discard(old)
    module.scope._useset.add(name)
    value._name = name
    forget_reference(value)
    owns_comdat = getattr(value, "comdat", None) == old
    if isinstance(module, ReadModule) and owns_comdat and name not in module.comdats:
        module.comdats[name] = module.comdats.pop(old)
        for member in module.global_values:
            if getattr(member, "comdat", None) == old:
                vars(member)["comdat"] = name


def set_personality(function: ir.Function, personality: ir.Value) -> None:
    function.attributes._personality = personality


def turn_into_invoke(call: ir.CallInstr, normal: ir.Block, unwind: ir.Block) -> None:
    """For a call that is the last instruction of a block without a terminator."""
    uses = uses_around(call)
    assert uses is not None
    uses.remove(call)
    call.__class__ = Invoke
    vars(call).update(opname="invoke", normal_to=normal, unwind_to=unwind)
    call.parent.terminator = call
    uses.add(call)

"""Reading the ops in a module by their meanings.

Each call of an op becomes a call of a function that holds only that op, and those functions
are lowered. Lowering in place would also erase dead code and drop the calls' attributes,
and either could hide undefined behaviour.
"""

from typing import cast
from zlib import crc32

from llvmlite import ir

from dialectgen.ir import add_attributes, copy_location, string_attribute
from dialectgen.ir.core.calls import has_bundles
from dialectgen.ir.edit.blocks import defined_functions, instructions_in
from dialectgen.ir.edit.building import same_type
from dialectgen.passes.cleanup.meanings import plain_type
from dialectgen.prove.semantics.attributes import MEANING_OF, NO_MEANING, words_of
from dialectgen.rewrite import (
    BitCast,
    Pattern,
    Rewriter,
    apply_patterns,
    remove_unused_declarations,
)
from dialectgen.runtime import Op
from dialectgen.runtime.ops.op import spec_of
from dialectgen.runtime.patterns.meanings import meaning, representation
from dialectgen.target.codegen.lowering import private_copy


def plain_copy(module: ir.Module | str) -> ir.Module:
    """The module as the reader spells it, with its ops and types in plain LLVM."""
    copy = private_copy(module)
    meanings = cast(list[Pattern], meaning.active())
    ops = [each for body in defined_functions(copy) for each in _ops_in(body)]
    if not (meanings or representation.active()):
        return copy
    holders: dict[str, ir.Function] = {}
    for op in ops:
        if not has_bundles(op):
            _redirect(op, holders)
    for holder in holders.values():
        apply_patterns(holder, meanings)
        if left := _ops_in(holder):
            _mark_meaningless(holder, spec_of(left[0]).name)
    remove_unused_declarations(copy)
    if representation.active():
        Rewriter().convert_types(copy, plain_type)
        _drop_identity_casts(copy)
    return private_copy(copy)


def _drop_identity_casts(module: ir.Module) -> None:
    """Those that led to and from a representation. LLVM refuses them on a struct."""
    for each in [
        i for body in defined_functions(module) for i in instructions_in(body)
    ]:
        if isinstance(each, BitCast) and same_type(each.type, each.value.type):
            Rewriter().replace(each, each.value)


def _ops_in(function: ir.Function) -> list[Op]:
    """But for intrinsics, whose meaning is LLVM's."""
    ops = (each for each in instructions_in(function) if isinstance(each, Op))
    return [each for each in ops if not spec_of(each).name.startswith("llvm.")]


def _is_local(value: ir.Value) -> bool:
    return isinstance(value, ir.Instruction | ir.Argument)


def _redirect(op: Op, holders: dict[str, ir.Function]) -> None:
    arguments = (
        each.type if _is_local(each) else f"{each.type} {each.get_reference()}"
        for each in op.args
    )
    key = f"{op.callee.get_reference()}({', '.join(map(str, arguments))})"
    if key not in holders:
        holders[key] = _holder(op, key)
    rw = Rewriter()
    rw.position_before(op)
    call = rw.call(holders[key], op.args)
    call.cconv, call.attributes, call.fastmath = op.cconv, op.attributes, op.fastmath
    call.arg_attributes, call.metadata = op.arg_attributes, dict(op.metadata)
    copy_location(op, call)
    rw.replace(op, call)


def _holder(op: Op, key: str) -> ir.Function:
    """Named after what it holds, so that two modules agree."""
    callee, module = op.callee, op.module
    assert isinstance(callee, ir.Function)
    signature = ir.FunctionType(op.type, [each.type for each in op.args])
    name = module.get_unique_name(f"meaning.{crc32(key.encode(errors='replace')):08x}")
    holder = ir.Function(module, signature, name)
    holder.calling_convention = callee.calling_convention
    add_attributes(holder, string_attribute(MEANING_OF, spec_of(op).name))
    add_attributes(holder.return_value, *words_of(callee.return_value.attributes))
    for ours, theirs in zip(holder.args, callee.args, strict=False):
        add_attributes(ours, *(w for w in words_of(theirs.attributes) if w != "immarg"))
    rw = Rewriter(holder.append_basic_block())
    arguments = [
        new if _is_local(old) else old
        for old, new in zip(op.args, holder.args, strict=True)
    ]
    result = rw.call(callee, arguments)
    if isinstance(op.type, ir.VoidType):
        rw.ret_void()
    else:
        rw.ret(result)
    return holder


def _mark_meaningless(holder: ir.Function, name: str) -> None:
    """An op that is left would keep its types from being converted."""
    add_attributes(holder, string_attribute(NO_MEANING, name))
    rw = Rewriter()
    rw.erase(*instructions_in(holder))
    rw.position_at_end(holder.blocks[0])
    rw.unreachable()

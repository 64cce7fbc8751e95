"""Lowers ops by their meanings, and folds those whose operands are constant."""

from collections.abc import Iterator
from typing import cast

from llvmlite import ir

from dialectgen.dialects.passes import LowerMeaningsBase
from dialectgen.ir.analysis.cfg import reverse_post_order
from dialectgen.ir.core.calls import add_function
from dialectgen.ir.edit.blocks import defined_functions, instructions_in
from dialectgen.ir.edit.building import same_type
from dialectgen.ir.edit.operands import operands_of
from dialectgen.passes.llvm import Llvm
from dialectgen.rewrite import (
    BitCast,
    Number,
    Pattern,
    Rewriter,
    Undef,
    apply_patterns,
    error_at,
    register_pass,
    remove_unused_declarations,
)
from dialectgen.rewrite.effects import Effects, effects_of
from dialectgen.rewrite.patterns.shapes import root_name
from dialectgen.rewrite.patterns.trace import untraced
from dialectgen.runtime import Op
from dialectgen.runtime.ops.op import op_class_of, spec_of
from dialectgen.runtime.patterns.matching import shape_of
from dialectgen.runtime.patterns.meanings import meaning, representation


@register_pass
class LowerMeanings(LowerMeaningsBase):
    def run(self, module: ir.Module) -> None:
        _expand(module)
        for op in _ops_in(module):
            if any(_is_represented(each.type) for each in (op, *op.args)):
                message = f"no meaning applies to this {spec_of(op).name}"
                hint = (
                    "its type has a representation, so it needs a meaning or a lowering"
                )
                raise error_at(op, message, hint=hint)
        _represent_types(module)


def _expand(module: ir.Module) -> None:
    apply_patterns(module, cast(list[Pattern], meaning.active()))


def _ops_in(module: ir.Module) -> list[Op]:
    bodies = map(instructions_in, defined_functions(module))
    return [each for body in bodies for each in body if isinstance(each, Op)]


def plain_type(type_: ir.Type) -> ir.Type | None:
    found = (each(type_) for each in representation.active())
    return next((each for each in found if each is not None), None)


def _is_represented(type_: ir.Type) -> bool:
    if isinstance(type_, ir.LiteralStructType):
        return any(map(_is_represented, type_.elements))
    return plain_type(type_) is not None


def _represent_types(module: ir.Module) -> None:
    """A meaning goes between a type and its representation by `bitcast`, which now goes."""
    remove_unused_declarations(module)
    if representation.active():
        Rewriter().convert_types(module, plain_type)
        apply_patterns(module, [_drop_identity_cast])


def _drop_identity_cast(op: BitCast, rw: Rewriter) -> ir.Value | None:
    return op.value if same_type(op.type, op.value.type) else None


def fold_meanings(module: ir.Module) -> bool:
    """Replaces each op whose meaning LLVM can evaluate, and says if there was one.

    All are copied into one function, so LLVM is asked once however long a chain is.
    """
    names = {root_name(shape_of(each)) for each in meaning.active()}
    classes = ((f, op_class_of(f)) for f in module.functions) if names else ()
    callees = [f for f, op in classes if op and spec_of(op).name in names]
    bodies = defined_functions(module) if callees else ()
    closed = [each for body in bodies for each in _closed(body, set(callees))]
    wanted = _from_ops(closed)
    if not wanted:
        return False
    values = _evaluated(_scratch(module, closed, wanted))
    for index, value in values.items():
        Rewriter().replace(wanted[index], value)
    return bool(values)


def _closed(
    function: ir.Function, callees: set[ir.Function]
) -> Iterator[ir.Instruction]:
    """The pure instructions that depend on nothing but constants, in order."""
    known: set[ir.Instruction] = set()
    for block in reverse_post_order(function):
        for each in block.instructions:
            if isinstance(each, ir.CallInstr):
                is_pure, operands = each.callee in callees, list(each.args)
                is_pure &= len(operands) + 1 == len(operands_of(each))
            else:
                is_pure, operands = (
                    effects_of(each) is Effects.NONE,
                    [*operands_of(each)],
                )
                is_pure &= each.opname != "phi"
            if is_pure and all(_is_data(v) or _is_among(v, known) for v in operands):
                known.add(each)
                yield each


def _is_among(value: ir.Value, known: set[ir.Instruction]) -> bool:
    return isinstance(value, ir.Instruction) and value in known


def _is_data(value: ir.Value) -> bool:
    """A constant that names no global."""
    return isinstance(value, ir.Constant) and "@" not in value.get_reference()


def _from_ops(closed: list[ir.Instruction]) -> list[ir.Instruction]:
    """The ops and what depends on them, if a constant can have its type."""
    found: set[ir.Instruction] = set()
    for each in closed:
        is_fed = any(_is_among(operand, found) for operand in operands_of(each))
        if is_fed or isinstance(each, ir.CallInstr):
            found.add(each)
    return [each for each in closed if each in found and not _is_represented(each.type)]


def _scratch(
    module: ir.Module, closed: list[ir.Instruction], wanted: list[ir.Instruction]
) -> ir.Module:
    """One function, which passes the number and the value of each of `wanted` to another."""
    scratch, void = ir.Module(context=module.context), ir.VoidType()
    scratch.triple, scratch.data_layout = module.triple, module.data_layout
    keep = ir.Function(scratch, ir.FunctionType(void, [], var_arg=True), ".keep")
    function = ir.Function(scratch, ir.FunctionType(void, []), ".fold")
    rw = Rewriter(function.append_basic_block())
    copies: dict[ir.Value, ir.Value] = {}
    for each in closed:
        callee = each.callee if isinstance(each, ir.CallInstr) else None
        if isinstance(callee, ir.Function) and callee not in copies:
            copies[callee] = add_function(scratch, callee.function_type, callee.name)
        rw.clone(each, copies).metadata.clear()
    for index, each in enumerate(wanted):
        rw.call(keep, [ir.Constant(ir.IntType(64), index), copies[each]])
    rw.ret_void()
    return scratch


@untraced()
def _evaluated(scratch: ir.Module) -> dict[int, ir.Value]:
    _expand(scratch)
    (function,) = defined_functions(scratch)
    stuck: set[ir.Instruction] = set()
    for each in instructions_in(function):
        is_left = isinstance(each, Op) and not spec_of(each).name.startswith("llvm.")
        if is_left or any(_is_among(value, stuck) for value in operands_of(each)):
            stuck.add(each)
    Rewriter().erase(*stuck)
    _represent_types(scratch)
    Llvm(passes="sccp,instcombine").run(scratch)
    values = {}
    for each in instructions_in(next(iter(defined_functions(scratch)))):
        match each:
            case ir.CallInstr(type=ir.VoidType(), args=[Number(index), value]):
                if _is_defined(value):
                    values[index] = value
    return values


def _is_defined(value: ir.Value) -> bool:
    """An op whose result is poison stays, so that the mistake can still be seen."""
    if not isinstance(value, ir.Constant) or isinstance(value, Undef):
        return False
    held = value.constant
    return not isinstance(held, list | tuple) or all(map(_is_defined, held))

"""Lowers ops by their meanings, and folds those whose operands are constant."""

from collections.abc import Iterable, Iterator
from typing import cast

from llvmlite import ir

from dialectgen.dialects.passes import LowerMeaningsBase
from dialectgen.ir import add_attributes
from dialectgen.ir.analysis.cfg import reverse_post_order
from dialectgen.ir.core.calls import add_function
from dialectgen.ir.edit.blocks import defined_functions, instructions_in
from dialectgen.ir.edit.building import same_type
from dialectgen.ir.edit.operands import operands_of
from dialectgen.passes.llvm import Llvm
from dialectgen.rewrite import (
    BitCast,
    Freeze,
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

_DENORMAL_MODE = '"denormal-fp-math'
_I64 = ir.IntType(64)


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

    All of one floating-point mode are copied into one function, so LLVM is asked once
    however long a chain is.
    """
    names = {root_name(shape_of(each)) for each in meaning.active()}
    classes = ((f, op_class_of(f)) for f in module.functions) if names else ()
    callees = {f for f, op in classes if op and spec_of(op).name in names}
    by_mode: dict[frozenset[str], list[ir.Instruction]] = {}
    for body in defined_functions(module) if callees else ():
        mode = frozenset(a for a in body.attributes if a.startswith(_DENORMAL_MODE))
        by_mode.setdefault(mode, []).extend(_closed(body, callees))
    folded = [_fold(module, closed, mode) for mode, closed in by_mode.items()]
    return any(folded)


def _fold(module: ir.Module, closed: list[ir.Instruction], mode: Iterable[str]) -> bool:
    wanted = _from_ops(closed)
    if not wanted:
        return False
    values = _evaluated(_scratch(module, closed, wanted, mode))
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
    found = _downstream(closed, (i for i in closed if isinstance(i, ir.CallInstr)))
    return [each for each in closed if each in found and not _is_represented(each.type)]


def _downstream(
    ordered: Iterable[ir.Instruction], sources: Iterable[ir.Instruction]
) -> set[ir.Instruction]:
    """The sources and what depends on them."""
    found = set(sources)
    for each in ordered:
        if any(_is_among(operand, found) for operand in operands_of(each)):
            found.add(each)
    return found


def _scratch(
    module: ir.Module,
    closed: list[ir.Instruction],
    wanted: list[ir.Instruction],
    mode: Iterable[str],
) -> ir.Module:
    """One function, which passes the number and the value of each of `wanted` to another."""
    scratch, void = ir.Module(context=module.context), ir.VoidType()
    scratch.triple, scratch.data_layout = module.triple, module.data_layout
    keep = ir.Function(scratch, ir.FunctionType(void, [], var_arg=True), ".keep")
    function = ir.Function(scratch, ir.FunctionType(void, []), ".fold")
    add_attributes(function, *mode)
    rw = Rewriter(function.append_basic_block())
    copies: dict[ir.Value, ir.Value] = {}
    for each in closed:
        callee = each.callee if isinstance(each, ir.CallInstr) else None
        if isinstance(callee, ir.Function) and callee not in copies:
            copies[callee] = add_function(scratch, callee.function_type, callee.name)
        rw.clone(each, copies).metadata.clear()
    for index, each in enumerate(wanted):
        rw.call(keep, [_I64(index), copies[each]])
    rw.ret_void()
    return scratch


@untraced()
def _evaluated(scratch: ir.Module) -> dict[int, ir.Value]:
    _expand(scratch)
    (function,) = defined_functions(scratch)
    body = list(instructions_in(function))
    left = (
        each
        for each in body
        if isinstance(each, Op) and not spec_of(each).name.startswith("llvm.")
    )
    Rewriter().erase(*_downstream(body, left))
    _represent_types(scratch)
    # LLVM picks a number for a frozen poison. What stays unfolded could see another.
    freezes = [each for each in instructions_in(function) if isinstance(each, Freeze)]
    rw, probes = Rewriter(), dict(enumerate(freezes, -len(freezes)))
    for index, freeze in probes.items():
        rw.position_before(freeze)
        rw.call(scratch.globals[".keep"], [_I64(index), freeze.value])
    body = list(instructions_in(function))
    Llvm(passes="sccp,instcombine").run(scratch)
    results = _kept(instructions_in(*defined_functions(scratch)))
    values = {index: value for index, value in results if _is_defined(value)}
    unsure = _downstream(body, (probes[n] for n in probes if n not in values))
    chosen = {index for index, _ in _kept(unsure)}
    return {
        index: value
        for index, value in values.items()
        if index >= 0 and index not in chosen
    }


def _kept(instructions: Iterable[ir.Instruction]) -> Iterator[tuple[int, ir.Value]]:
    for each in instructions:
        match each:
            case ir.CallInstr(type=ir.VoidType(), args=[Number(index), value]):
                yield index, value


def _is_defined(value: ir.Value) -> bool:
    """An op whose result is poison stays, so that the mistake can still be seen."""
    if not isinstance(value, ir.Constant) or isinstance(value, Undef):
        return False
    held = value.constant
    return not isinstance(held, list | tuple) or all(map(_is_defined, held))

"""Converting a function's heading, and a call that no pattern has replaced."""

from __future__ import annotations

from collections.abc import Container, Sequence
from contextlib import suppress

from llvmlite import ir

from dialectgen.ir.core.attributes import add_attributes
from dialectgen.ir.core.calls import add_function, call_type
from dialectgen.ir.core.mangling import mangle
from dialectgen.ir.edit.annotations import (
    fitting,
    keep_on_result,
    kept,
    kind_of,
    memory_attributes,
)
from dialectgen.ir.edit.building import same_type
from dialectgen.ir.edit.operands import set_bundled
from dialectgen.ir.edit.signatures import (
    drop_argument_memory,
    renumber,
    set_call,
    set_signature,
)
from dialectgen.rewrite.conversion.obstacles import ObstacleError
from dialectgen.rewrite.conversion.type_map import TypeMap
from dialectgen.rewrite.conversion.validity import family
from dialectgen.rewrite.conversion.values import Values
from dialectgen.rewrite.edit.positions import constant_positions
from dialectgen.runtime.errors import MismatchError
from dialectgen.runtime.ops.callees import INTRINSIC_PREFIX
from dialectgen.runtime.ops.declarations import declare
from dialectgen.runtime.ops.op import Op, operand_keys, spec_of

NEEDS_PATTERN = "no pattern converted it"
_Attributes = ir.ArgumentAttributes


def _converted_attributes(
    types: TypeMap, old: _Attributes, type_: ir.Type, place: ir.Function | ir.CallInstr
) -> _Attributes:
    """For each part of a parameter or an argument."""
    if not types.changes(type_):
        new = kept(old, lambda _: True)
    elif types.splits(type_):
        new = kept(old, lambda kind: kind == "inreg" or kind[0] == '"')
    else:
        new = kept(old, fitting(types.whole(type_)))
    for attribute, memory in memory_attributes(old, type_, place.module):
        if attribute not in new:
            message = f"cannot convert a {type_} that is {kind_of(attribute)}"
            raise ObstacleError(place, message, "load it and pass the value first")
        if types.changes(memory):
            new.remove(attribute)
            new.add(f"{kind_of(attribute)}({types.whole(memory)})")
    return new


def _follow_parameters(
    types: TypeMap, holder: ir.Function | ir.CallInstr, old: Sequence[ir.Type]
) -> None:
    places, count = {}, 0
    for number, type_ in enumerate(old):
        if family(types.whole(type_)) == family(type_):
            places[number] = count
        elif isinstance(type_, ir.PointerType):
            drop_argument_memory(holder)
        count += len(types.parts(type_))
    if any(places.get(number) != number for number in range(len(old))):
        renumber(holder, places)


def convert_heading(function: ir.Function, types: TypeMap, values: Values) -> None:
    """An argument that stays keeps its old type until `values` is finished."""
    old, arguments = function.ftype, []
    for argument in function.args:
        attributes, parts = argument.attributes, [argument]
        if types.splits(argument.type):
            name = argument.name
            parts = [ir.Argument(function, t, name) for t in types.parts(argument.type)]
            values.replaced[argument] = tuple(parts)
        for part in parts:
            part.attributes = _converted_attributes(
                types, attributes, argument.type, function
            )
        arguments += parts
    function.args = tuple(arguments)
    if types.changes(old.return_type):
        result, keeps = function.return_value, fitting(types.whole(old.return_type))
        result.attributes = kept(result.attributes, keeps)
    _follow_parameters(types, function, old.args)
    set_signature(function, types.signature(old))


def convert_call(
    call: ir.CallInstr, types: TypeMap, values: Values, converted: Container[ir.Value]
) -> None:
    """`converted` holds the globals whose signatures follow."""
    old, callee, given = call_type(call), call.operands[0], list(call.args)
    new, fixed = types.signature(old), constant_positions(call)
    is_builtin = isinstance(call, Op) or _is_intrinsic(callee)
    if is_builtin and any(types.splits(each.type) for each in (call, *given)):
        message = f"cannot convert {_name(call)}: a value of it becomes several"
        raise ObstacleError(call, message, NEEDS_PATTERN)
    arguments, attributes = list[ir.Value](), {}
    for number, argument in enumerate(given):
        is_fixed = number + 1 in fixed
        for part in [argument] if is_fixed else values.parts(argument, call):
            if (own := call.arg_attributes.get(number)) is not None:
                attributes[len(arguments)] = (
                    own
                    if is_fixed
                    else _converted_attributes(types, own, argument.type, call)
                )
            arguments.append(part)
    if not (is_named := isinstance(callee, ir.GlobalValue | ir.InlineAsm)):
        callee = values.whole(callee, call)
    set_call(call, callee, arguments, new)
    _convert_bundles(call, values, types, is_builtin=_is_intrinsic(callee))
    call.arg_attributes = attributes
    if types.changes(call.type):
        keep_on_result(call, fitting(new.return_type))
    _follow_parameters(types, call, [each.type for each in given])
    if isinstance(call, Op):
        named = given[: len(spec_of(call).operands)]
        if new is not old or any(types.changes(each.type) for each in named):
            _redeclare_op(call, types)
    elif isinstance(callee, ir.Function) and is_builtin:
        _redeclare_intrinsic(call, callee, old, new.return_type)
    elif new is not old and is_named and callee not in converted:
        raise _not_converted(call)


def _convert_bundles(
    call: ir.CallInstr, values: Values, types: TypeMap, *, is_builtin: bool
) -> None:
    bundled = getattr(call, "extra_operands", ())
    if is_builtin and any(types.changes(each.type) for each in bundled):
        raise _not_converted(call)
    if bundled:
        set_bundled(call, [values.whole(each, call) for each in bundled])


def _name(call: ir.CallInstr) -> str:
    if isinstance(call, Op):
        return spec_of(call).name
    return f"a call to {call.callee.get_reference()}"


def _is_intrinsic(callee: object) -> bool:
    return isinstance(callee, ir.Function) and callee.name.startswith(INTRINSIC_PREFIX)


def _not_converted(call: ir.CallInstr) -> ObstacleError:
    message = f"cannot convert the types of {_name(call)}"
    return ObstacleError(call, message, "convert the whole module, or replace the call")


def _redeclare_op(op: Op, types: TypeMap) -> None:
    spec, wanted = spec_of(op), types.whole(op.type)
    try:
        keys = operand_keys(op)
        result = spec.result_type(keys, wanted)
        if spec.results and not same_type(result, wanted):
            raise MismatchError(", ".join(spec.results), wanted, "{}", result)
        callee = declare(spec, op.module, wanted, keys).callee
    except MismatchError as mismatch:
        message = f"cannot convert {mismatch.of(spec.name)}"
        raise ObstacleError(op, message, NEEDS_PATTERN) from None
    set_call(op, callee, op.args, callee.ftype)


def _redeclare_intrinsic(
    call: ir.CallInstr, callee: ir.Function, old: ir.FunctionType, result: ir.Type
) -> None:
    parameters = [each.type for each in call.args[: len(old.args)]]
    new = ir.FunctionType(result, parameters, old.var_arg)
    if not same_type(old, new):
        name = _renamed_overload(callee.name, old, new)
        found = call.module.globals.get(name)
        if found is None:
            found = add_function(call.module, new, name)
            add_attributes(found, *callee.attributes)
        if not isinstance(found, ir.Function) or not same_type(found.ftype, new):
            raise _not_converted(call)
        callee = found
    set_call(call, callee, call.args, new)


def _renamed_overload(name: str, old: ir.FunctionType, new: ir.FunctionType) -> str:
    """An intrinsic's name, with each `.type` spelt anew. Unchanged if that cannot do."""
    pairs = [(old.return_type, new.return_type), *zip(old.args, new.args, strict=True)]
    if isinstance(old.return_type, ir.LiteralStructType):
        members = getattr(new.return_type, "elements", ())
        pairs += zip(old.return_type, members, strict=False)
    spellings = {}
    for before, after in pairs:
        if any(family(before)) and family(before) != family(after):
            return name
        with suppress(ValueError):
            spellings[mangle(before)] = mangle(after)
    return ".".join(spellings.get(word, word) for word in name.split("."))

"""The base class of every dialect's builder."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from llvmlite import ir

from dialectgen.ir.calls import insert_call
from dialectgen.runtime.declarations import declare
from dialectgen.runtime.errors import MismatchError, describe_argument
from dialectgen.runtime.kinds import (
    TYPE,
    VALUE,
    admit_values,
    is_in_scope,
    require_in_scope,
)
from dialectgen.runtime.op import Op
from dialectgen.runtime.spec import Spec
from dialectgen.runtime.state import module_state

_Op = TypeVar("_Op", bound=Op)

_PLAN_LIMIT = 4096


class _Plan(NamedTuple):
    """How to call an op whose operands have been checked."""

    callee: ir.Function
    name: str
    signature: ir.FunctionType
    constants: tuple[tuple[int, ir.Value], ...]


class _Plans(dict[tuple[object, ...], _Plan]):
    """A module's plans, by all that an op's checks can see, so that each runs once."""

    def __init__(self, module: ir.Module) -> None:
        super().__init__()


class Builder:
    """Checks operands and inserts ops where an `IRBuilder` stands.

    It has no public members, so that any mnemonic can be a method.
    """

    def __init__(self, builder: ir.IRBuilder) -> None:
        if not isinstance(builder, ir.IRBuilder):
            raise TypeError(f"expected an IRBuilder, got {describe_argument(builder)}")
        self._builder = builder

    def _build(self, op_class: type[_Op], name: str, *given: object) -> _Op:
        """`given` is the explicit result type, if the op has one, then its operands."""
        spec, block = op_class._spec, self._builder.block
        if block is None:
            raise ValueError(f"{spec.name}: the IRBuilder is not positioned in a block")
        rest: Sequence[ir.Value] = ()
        try:
            if not isinstance(name, str):
                raise TYPE.refuse(name, "name", "a str")
            if spec.varargs:
                rest = admit_values(given[-1], spec.varargs, block.parent)
                given = given[:-1]
            plan = _plan(spec, given, block.parent)
        except MismatchError as mismatch:
            raise mismatch.of(spec.name) from None
        operands = [plan.callee, *given[spec.explicit_result :], *rest]
        for position, constant in plan.constants:
            operands[position] = constant
        return insert_call(self._builder, op_class, operands, name)


def _plan(spec: Spec, given: tuple[object, ...], function: ir.Function) -> _Plan:
    module = function.parent
    key = _fingerprint(spec, given, function) if spec.pure_checks else None
    if key is None:
        return _new_plan(spec, given, function)
    plans = module_state(module, _Plans)
    plan = plans.get(key)
    if plan is not None:
        callee, name, signature, _ = plan
        if module.globals.get(name) is callee and callee.ftype is signature:
            return plan
    if len(plans) >= _PLAN_LIMIT:
        plans.clear()
    plan = plans[key] = _new_plan(spec, given, function)
    return plan


def _fingerprint(
    spec: Spec, given: tuple[object, ...], function: ir.Function
) -> tuple[object, ...] | None:
    """Equal for arguments that the op takes alike. None if they need a closer look."""
    # Types hash slowly and badly, but they cache their text.
    key: list[object] = [spec]
    for item in given:
        if isinstance(item, ir.Value):
            if not is_in_scope(item, function):
                return None
            key.append(item.type.__str__())
        elif isinstance(item, int):
            key.append((type(item), item))
        elif isinstance(item, ir.Type):
            key.append((str(item),))
        else:
            return None
    return tuple(key)


def _new_plan(spec: Spec, given: tuple[object, ...], function: ir.Function) -> _Plan:
    result = None
    if spec.explicit_result:
        result, given = TYPE.admit(given[0], "result_type"), given[1:]
    keys, attributes = [], []
    for field, item in zip(spec.operands, given, strict=True):
        keys.append(field.kind.admit(item, field.name))
        if field.kind is VALUE:
            require_in_scope(item, field.name, function)
        else:
            attributes.append((field, item))
    module = function.parent
    callee = declare(spec, module, spec.result_type(keys, result), keys)
    # Nothing can fail from here on, so a refusal leaves the module as it was.
    constants = [(f.index + 1, f.kind.encode(item, module)) for f, item in attributes]
    return _Plan(callee, callee.name, callee.ftype, tuple(constants))

"""The base class of every dialect's builder."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias, TypeVar

from llvmlite import ir

from dialectgen.ir.core.calls import insert_call
from dialectgen.runtime.errors import MismatchError, describe_argument
from dialectgen.runtime.ops.declarations import Declaration, declare
from dialectgen.runtime.ops.kinds import (
    TYPE,
    VALUE,
    admit_values,
    is_in_scope,
    require_in_scope,
)
from dialectgen.runtime.ops.op import Op, Spec
from dialectgen.runtime.state import ModuleCache, module_state

_Op = TypeVar("_Op", bound=Op)

_MOST_PLANS = 256


# How to call an op whose operands have been checked: its callee, and the constants
# for its attributes, each with its place among the call's operands.
_Plan: TypeAlias = tuple[Declaration, list[tuple[int, ir.Value]]]


class _Overload:
    """An op with operands of certain types, and its plans by attribute values.

    The types are admitted once, and pure checks run once for the same attributes.
    """

    def __init__(
        self, spec: Spec, given: Sequence[object], function: ir.Function
    ) -> None:
        self._spec = spec
        self._result: ir.Type | None = None
        if spec.explicit_result:
            self._result, given = TYPE.admit(given[0], "result_type"), given[1:]
        self._keys = []
        for field, item in zip(spec.operands, given, strict=True):
            self._keys.append(field.kind.admit(item, field.name))
            if field.kind is VALUE:
                require_in_scope(item, field.name, function)
        self._latest: Declaration | None = None
        self.plans: dict[tuple[object, ...], _Plan] = {}

    def new_plan(self, given: Sequence[object], module: ir.Module) -> _Plan:
        spec, keys = self._spec, self._keys.copy()
        given = given[spec.explicit_result :]
        for field in spec.encoded:
            keys[field.index] = field.kind.admit(given[field.index], field.name)
        result, latest = spec.result_type(keys, self._result), self._latest
        if latest is None or latest.result is not result or not latest.is_in(module):
            latest = self._latest = declare(spec, module, result, keys)
        # Nothing can fail from here on, so a refusal leaves the module as it was.
        constants = []
        for field in spec.encoded:
            constant = field.kind.encode(given[field.index], module)
            constants.append((field.index + 1, constant))
        return latest, constants


class _Overloads(ModuleCache[_Overload]):
    """Those that a module has needed."""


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
            declaration, constants = _plan(spec, given, block.parent)
        except MismatchError as mismatch:
            raise mismatch.of(spec.name) from None
        operands = [declaration.callee, *given[spec.explicit_result :], *rest]
        for position, constant in constants:
            operands[position] = constant
        return insert_call(self._builder, op_class, operands, name)


def _plan(spec: Spec, given: Sequence[object], function: ir.Function) -> _Plan:
    module = function.parent
    # Types hash slowly and badly, but they cache their text.
    types: list[object] = [spec]
    numbers: list[object] = []
    for item in given:
        if isinstance(item, ir.Value) and is_in_scope(item, function):
            types.append(item.type.__str__())
        elif isinstance(item, int):
            types.append(int)
            numbers += (type(item), item)
        elif isinstance(item, ir.Type):
            types.append((str(item),))
        elif isinstance(item, float):
            types.append(float)
            numbers.append(item.hex())
        else:  # A string, which needs a new global each time; an array; or a mistake.
            return _Overload(spec, given, function).new_plan(given, module)
    overloads, by_types = module_state(module, _Overloads), tuple(types)
    overload = overloads.get(by_types)
    if overload is None:
        overload = overloads[by_types] = _Overload(spec, given, function)
    plans, by_numbers = overload.plans, tuple(numbers)
    plan = plans.get(by_numbers)
    if plan is None or not plan[0].is_in(module):
        plan = overload.new_plan(given, module)
        if spec.pure_checks and len(plans) < _MOST_PLANS:
            plans[by_numbers] = plan
    return plan

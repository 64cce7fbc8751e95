"""Finding or adding the declaration that an op calls."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from llvmlite import ir

from dialectgen.ir.core.attributes import add_attributes
from dialectgen.ir.core.calls import add_function
from dialectgen.ir.core.types import TokenType, with_opaque_pointers
from dialectgen.mangling import Suffix
from dialectgen.runtime.errors import MismatchError
from dialectgen.runtime.ops.callees import INTRINSIC_PREFIX
from dialectgen.runtime.ops.number_structs import define_structs
from dialectgen.runtime.ops.op import Spec
from dialectgen.runtime.ops.type_classes import adopt_type
from dialectgen.runtime.state import ModuleCache, module_state


class Declaration(NamedTuple):
    """A callee, and what it was like when an op chose it."""

    callee: ir.Function
    name: str
    signature: ir.FunctionType
    result: ir.Type

    def is_in(self, module: ir.Module) -> bool:
        """False once a pass has removed, renamed or retyped the callee."""
        callee = self.callee
        return (
            module.globals.get(self.name) is callee and callee.ftype is self.signature
        )


class _Declarations(ModuleCache[Declaration]):
    """The callees that a module's ops have needed, by op and overloaded types."""


def declare(
    spec: Spec, module: ir.Module, result: ir.Type, keys: Sequence[object]
) -> Declaration:
    """The module's declaration for these types, added if it is not there."""
    known = module_state(module, _Declarations)
    key = (spec, str(result), *[str(keys[index]) for index in spec.typed_operands])
    found = known.get(key)
    if found is None or not found.is_in(module):
        parameters = spec.parameter_types(keys)
        define_structs(module, (result, *parameters))
        callee = _find_or_add(spec, module, result, parameters)
        adopt_type(callee.ftype.return_type, spec.op_class)
        found = known[key] = Declaration(callee, callee.name, callee.ftype, result)
    return found


def _find_or_add(
    spec: Spec, module: ir.Module, result: ir.Type, parameters: Sequence[ir.Type]
) -> ir.Function:
    _refuse_intrinsic_types(spec, result, parameters)
    signature = spec.signature(result, parameters)
    name = first_name = spec.callee_name(result, parameters)
    if name != spec.name and name in spec.dialect.ops:
        raise MismatchError(None, f"@{name}", "a callee that is not another op's")
    numbers = count()
    while (taken := module.globals.get(name)) is not None:
        found = taken.ftype if isinstance(taken, ir.Function) else None
        if found and str(with_opaque_pointers(found)) == str(signature):
            assert isinstance(taken, ir.Function)
            return taken
        # Only a `__type` suffix can take a number and still name the op.
        if spec.suffix is not Suffix.RESULT:
            if isinstance(taken, ir.Function) and _can_call(
                spec, taken, result, parameters
            ):
                return taken
            expected = f"@{name} to be declared as {signature}"
            raise MismatchError(None, found or "a variable", expected)
        name = f"{first_name}_{next(numbers)}"
    return _add(spec, module, name, signature)


def _can_call(
    spec: Spec, callee: ir.Function, result: ir.Type, parameters: Sequence[ir.Type]
) -> bool:
    """Whether a declaration that was written by hand, with or without `...`, will do."""
    is_open = callee.ftype.var_arg
    fixed = parameters[: len(callee.ftype.args)] if is_open else parameters
    needed = ir.FunctionType(result, fixed, is_open or spec.varargs is not None)
    return str(with_opaque_pointers(callee.ftype)) == str(needed)


def _refuse_intrinsic_types(
    spec: Spec, result: ir.Type, parameters: Sequence[ir.Type]
) -> None:
    if spec.name.startswith(INTRINSIC_PREFIX):
        return
    names = (", ".join(spec.results), *(operand.name for operand in spec.operands))
    for name, type_ in zip(names, (result, *parameters), strict=True):
        if isinstance(type_, ir.MetaDataType | TokenType):
            raise MismatchError(name, type_, "a type that is not only for intrinsics")


def _add(
    spec: Spec, module: ir.Module, name: str, signature: ir.FunctionType
) -> ir.Function:
    callee = add_function(module, signature, name)
    add_attributes(callee, *spec.attributes)
    for operand, parameter in zip(spec.operands, callee.args, strict=False):
        add_attributes(parameter, *spec.value_attributes.get(operand.name, ()))
    for result in spec.results:
        add_attributes(callee.return_value, *spec.value_attributes.get(result, ()))
    return callee

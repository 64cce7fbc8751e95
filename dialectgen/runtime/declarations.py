"""Finding or adding the declaration that an op calls."""

from collections.abc import Sequence
from itertools import count

from llvmlite import ir

from dialectgen.ir.attributes import add_attributes
from dialectgen.ir.calls import add_function
from dialectgen.ir.types import TokenType, with_opaque_pointers
from dialectgen.runtime.callees import INTRINSIC_PREFIX, Suffix
from dialectgen.runtime.errors import MismatchError
from dialectgen.runtime.spec import Spec
from dialectgen.runtime.state import module_state


class _Declarations(dict[tuple[object, ...], tuple[str, ir.FunctionType, ir.Function]]):
    """The callees that a module's ops have needed, by op and overloaded types."""

    def __init__(self, module: ir.Module) -> None:
        super().__init__()


def declare(
    spec: Spec, module: ir.Module, result: ir.Type, keys: Sequence[object]
) -> ir.Function:
    """The module's declaration for these types, added if it is not there."""
    known = module_state(module, _Declarations)
    key = (spec, str(result), *[str(keys[index]) for index in spec.typed_operands])
    if key in known:
        name, signature, callee = known[key]
        if module.globals.get(name) is callee and callee.ftype is signature:
            return callee
    callee = _find_or_add(spec, module, result, spec.parameter_types(keys))
    known[key] = (callee.name, callee.ftype, callee)
    return callee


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
            expected = f"@{name} to be declared as {signature}"
            raise MismatchError(None, found or "a variable", expected)
        name = f"{first_name}_{next(numbers)}"
    return _add(spec, module, name, signature)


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

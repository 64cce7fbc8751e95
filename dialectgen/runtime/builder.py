"""The base class of every dialect's builder."""

from typing import TypeVar

from llvmlite import ir

from dialectgen.ir.calls import insert_call
from dialectgen.runtime.errors import MismatchError, describe_argument
from dialectgen.runtime.kinds import TYPE, admit_values
from dialectgen.runtime.op import Op

_Op = TypeVar("_Op", bound=Op)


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
        fields, module = spec.operands, block.parent.parent
        try:
            result = None
            if spec.explicit_result:
                result, given = TYPE.admit(given[0], "result_type"), given[1:]
            pairs = list(zip(fields, given, strict=False))
            keys = [field.kind.admit(value, field.name) for field, value in pairs]
            rest = admit_values(given[-1], spec.varargs) if spec.varargs else ()
            if not isinstance(name, str):
                raise TYPE.refuse(name, "name", "a str")
            callee = spec.declare(module, spec.result_type(keys, result), keys)
        except MismatchError as mismatch:
            raise mismatch.of(spec.name) from None
        # Nothing can fail from here on, so a refusal leaves the module as it was.
        arguments = [field.kind.encode(value, module) for field, value in pairs]
        arguments += rest
        return insert_call(self._builder, op_class, callee, arguments, name)

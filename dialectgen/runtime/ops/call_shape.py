"""What an op looks like as a call: its operands, its callee's name and its declaration."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Generic, TypeVar

from llvmlite import ir

from dialectgen.ir.core.calls import Call
from dialectgen.ir.core.mangling import mangle
from dialectgen.mangling import Suffix
from dialectgen.runtime.errors import MismatchError
from dialectgen.runtime.ops.fields import (
    Field,
    ReadOnlyOperand,
    Result,
    ResultPart,
    Varargs,
)
from dialectgen.runtime.ops.kinds import VALUE
from dialectgen.runtime.ops.registry import OpTable

_Op = TypeVar("_Op", bound=Call)


class CallShape(Generic[_Op]):
    """Assigning one in an op class adds that class to the dialect.

    `result_suffix` and `untyped` choose llvm-dialects' `name__type` and `(...)`.
    `overloads` names the results and operands that each add an intrinsic's `.type`.
    `attributes` go on the declaration, and `value_attributes` on its named parts.
    Without `pure_checks`, the checks call a user's code, so they run every time.
    """

    op_class: type[_Op]

    def __init__(
        self,
        dialect: OpTable[_Op],
        mnemonic: str,
        *,
        result_suffix: bool = False,
        untyped: bool = False,
        overloads: tuple[str, ...] = (),
        explicit_result: bool = False,
        pure_checks: bool = True,
        attributes: tuple[str, ...] = (),
        value_attributes: Mapping[str, tuple[str, ...]] | None = None,
    ) -> None:
        self.dialect = dialect
        self.name = f"{dialect.name}.{mnemonic}"
        self.untyped = untyped
        self.overloads = overloads
        self.explicit_result = explicit_result
        self.pure_checks = pure_checks
        self.attributes = attributes
        self.value_attributes = value_attributes or {}
        if overloads:
            self.suffix = Suffix.TYPES
        else:
            self.suffix = Suffix.RESULT if result_suffix else Suffix.NONE

    def __set_name__(self, owner: type[_Op], name: str) -> None:
        self.op_class = owner
        self.dialect.add(self.name, owner, self.suffix)

    @cached_property
    def _members(self) -> list[object]:
        classes = reversed(self.op_class.__mro__)
        return [member for cls in classes for member in vars(cls).values()]

    @cached_property
    def operands(self) -> tuple[ReadOnlyOperand[object], ...]:
        """The operands before any varargs, in order."""
        found = (m for m in self._members if isinstance(m, ReadOnlyOperand))
        return tuple(sorted(found, key=lambda operand: operand.index))

    @cached_property
    def varargs(self) -> str | None:
        """The name of the trailing operands, if the op takes any."""
        return next((m.name for m in self._members if isinstance(m, Varargs)), None)

    @cached_property
    def results(self) -> tuple[str, ...]:
        return tuple(
            m.name for m in self._members if isinstance(m, Result | ResultPart)
        )

    @cached_property
    def identity(self) -> tuple[str, ...]:
        """Equal for the same op from one dialect imported under two module names."""
        fields = (m for m in self._members if isinstance(m, Field))
        kinds = (operand.kind.signature for operand in self.operands)
        return (self.name, *(field.name for field in fields), *kinds, *self.results)

    @cached_property
    def typed_operands(self) -> tuple[int, ...]:
        """The indices of the operands whose keys decide their types."""
        return tuple(o.index for o in self.operands if o.kind.ir_type() is None)

    @cached_property
    def encoded(self) -> tuple[ReadOnlyOperand[object], ...]:
        """The attributes and the `type` operands."""
        return tuple(o for o in self.operands if o.kind is not VALUE)

    def parameter_types(self, keys: Sequence[object]) -> list[ir.Type]:
        """The types of the operands that have these keys."""
        pairs = zip(self.operands, keys, strict=True)
        return [operand.kind.type_for(key) for operand, key in pairs]

    def callee_name(self, result: ir.Type, parameters: Sequence[ir.Type]) -> str:
        if self.suffix is Suffix.NONE:
            return self.name
        if self.suffix is Suffix.RESULT:
            return self.suffix.after(self.name, [_spell(self.results[0], result)])
        types = {o.name: t for o, t in zip(self.operands, parameters, strict=True)}
        if len(self.results) > 1 and isinstance(result, ir.LiteralStructType):
            types.update(zip(self.results, result.elements, strict=True))
        else:
            types.update(dict.fromkeys(self.results, result))
        return self.suffix.after(
            self.name, [_spell(n, types[n]) for n in self.overloads]
        )

    def signature(
        self, result: ir.Type, parameters: Sequence[ir.Type]
    ) -> ir.FunctionType:
        if self.untyped:
            return ir.FunctionType(result, (), var_arg=True)
        return ir.FunctionType(result, parameters, var_arg=self.varargs is not None)


def _spell(name: str, type_: ir.Type) -> str:
    try:
        return mangle(type_)
    except ValueError:
        raise MismatchError(name, type_, "a type that a name can spell") from None

"""The base class of every op, with its description and its dialect."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar, Self, cast

from llvmlite import ir

from dialectgen.ir.core.calls import Call
from dialectgen.ir.core.types import with_opaque_pointers
from dialectgen.runtime.errors import MismatchError, describe_argument
from dialectgen.runtime.ops.call_shape import CallShape
from dialectgen.runtime.ops.registry import (
    PLAIN_CALLS,
    OpTable,
    active_tables,
    adopt,
    class_of,
    direct_callee,
    reclass,
)


class Dialect(OpTable["Op"]):
    """What a generated module's ops, patterns and lowerings belong to."""


class Spec(CallShape["Op"]):
    """An op's description."""

    dialect: Dialect

    def result_type(self, keys: Sequence[object], given: ir.Type | None) -> ir.Type:
        """Runs the op's checks on its operands' keys, and returns the result's type."""
        if self.explicit_result:
            return self.op_class._check(given, *keys)
        return self.op_class._check(*keys)


class _OpType(type):
    """Makes `isinstance` and `match` see an op in a plain call, or in another import."""

    _dialect: Dialect | None

    def __instancecheck__(cls, value: object) -> bool:
        if type(value) in PLAIN_CALLS and isinstance(value, ir.Value):
            adopt(value)
        own_class = type(value)
        if issubclass(own_class, cls):
            return True
        if cls._dialect is None or not isinstance(value, Call):
            return False
        spec: Spec | None = getattr(own_class, "_spec", None)
        if spec is None or spec.dialect is cls._dialect:
            return False
        twin = cls._dialect.ops.get(spec.name)
        if twin is None or not issubclass(twin, cls):
            return False
        if twin._spec.identity != spec.identity:
            return False
        # Its enums then come from the module that asked.
        value.__class__ = twin
        return True


class Op(Call, metaclass=_OpType):
    """A call that is an op of some dialect.

    Its public members are frozen: a new one would rename an operand of that name.
    """

    _dialect: ClassVar[Dialect | None] = None
    _spec: ClassVar[Spec]
    _check: ClassVar[Callable[..., ir.Type]]

    def __init_subclass__(cls, *, dialect: Dialect | None = None) -> None:
        if "_spec" in vars(cls):
            cls._dialect = cls._spec.dialect
        elif dialect is not None:
            cls._dialect = dialect

    @classmethod
    def cast(cls, value: ir.Value) -> Self:
        """`value` itself, as this class. Raises TypeError if it is another thing."""
        callee = direct_callee(value)
        if callee is not None and cls._dialect is not None:
            op_class = cls._dialect.op_class(callee)
            if op_class is not None and issubclass(op_class, cls):
                assert isinstance(value, ir.CallInstr)
                reclass(value, op_class)
        if not isinstance(value, cls):
            found = f"a call to @{callee.name}" if callee else describe_argument(value)
            raise TypeError(f"expected {cls.__name__}, got {found}")
        return value

    def verify(self) -> None:
        """Raises OperandError at the first thing that the op's definition forbids."""
        spec = self._spec
        try:
            keys = operand_keys(self)
            actual = with_opaque_pointers(self.type)
            expected = spec.result_type(keys, actual)
            # llvm-dialects lets an op without results return a value.
            if spec.results and expected != actual:
                raise MismatchError(", ".join(spec.results), actual, "{}", expected)
        except MismatchError as mismatch:
            raise mismatch.of(spec.name) from None


def operand_keys(op: Op) -> list[object]:
    """What constraints see of each operand. Raises MismatchError if one is malformed."""
    spec, arguments = op._spec, op.operands[1:]
    fields = spec.operands
    if len(arguments) != len(fields) and (
        len(arguments) < len(fields) or not spec.varargs
    ):
        at_least = "at least " if spec.varargs else ""
        plural = "" if len(fields) == 1 else "s"
        names = f" ({', '.join(field.name for field in fields)})" if fields else ""
        expected = f"{at_least}{len(fields)} operand{plural}{names}"
        raise MismatchError(None, len(arguments), expected)
    return [
        field.kind.key(argument, field.name)
        for field, argument in zip(fields, arguments, strict=False)
    ]


def spec_of(op: Op | type[Op]) -> Spec:
    return op._spec


def active_dialects() -> tuple[Dialect, ...]:
    return cast("tuple[Dialect, ...]", active_tables())


def op_class_of(
    callee: ir.Function, preferred: Iterable[Dialect] = ()
) -> type[Op] | None:
    """The op that `callee` declares, in a `preferred` dialect or in any active one."""
    return cast("type[Op] | None", class_of(callee, preferred))

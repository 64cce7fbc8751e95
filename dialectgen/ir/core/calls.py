"""Making calls quickly: the part of an op that needs llvmlite's insides."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from llvmlite import ir
from llvmlite.ir.instructions import FastMathFlags

from dialectgen.ir.core.attributes import OpenCallAttributes
from dialectgen.ir.core.text_holes import fill, spaced

_Call = TypeVar("_Call", bound="Call")

_INTRINSIC = re.compile(r"(llvm\..*?)(\.((nx)?v\d+)?([ip]|b?f|ppcf)\d+)*")


class _MadeOnFirstUse:
    """A member that few calls ever need, and that is slow to make for all of them."""

    def __init__(self, make: Callable[[], object]) -> None:
        self._make = make

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, call: object, owner: type | None = None) -> Any:
        if call is None:
            return self
        return vars(call).setdefault(self._name, self._make())


class Call(ir.CallInstr):
    """A `CallInstr` that `insert_call` can make, and whose text is never stale.

    It also prints what `CallInstr` cannot: operand bundles, and a callee that is no
    function of the call's type. Both are instance data, so they survive the change of
    class that makes a call an op.
    """

    extra_operands: Sequence[ir.Value] = ()
    # The layout of the operand bundles, whose values are `extra_operands`.
    _bundles = ""
    # The type of the call, if it is not the type of the callee.
    _signature: ir.FunctionType | None = None

    if not TYPE_CHECKING:
        opname = "call"
        tail = ""
        flags = _MadeOnFirstUse(list)
        arg_attributes = _MadeOnFirstUse(dict)
        fastmath = _MadeOnFirstUse(FastMathFlags)
        attributes = _MadeOnFirstUse(OpenCallAttributes)

        # The fields of `rewrite.Intrinsic`. A call keeps its class, which may be an op's.
        _intrinsic = property(lambda call: intrinsic_name(call))
        _argument0 = property(lambda call: call.operands[1])
        _argument1 = property(lambda call: call.operands[2])
        _argument2 = property(lambda call: call.operands[3])

    def __str__(self) -> str:
        return self._to_string()

    def _descr(self, buf: list[str], add_metadata: bool) -> None:
        buf.append(describe_call(self, fill(self._bundles, self.extra_operands)))
        if add_metadata:
            buf.append(self._stringify_metadata(leading_comma=True))


class Invoke(ir.InvokeInstr, Call):
    """An `InvokeInstr` that prints what `Call` does."""


def call_type(call: ir.CallInstr) -> ir.FunctionType:
    """The function type that a call is made with. Its callee may have another, or none."""
    signature: ir.FunctionType | None = getattr(call, "_signature", None)
    if signature is None:
        callee = call.callee
        assert isinstance(callee, ir.NamedValue | ir.InlineAsm)
        return callee.function_type
    fixed = call.args[: len(signature.args)] if signature.var_arg else call.args
    return ir.FunctionType(
        call.type, [value.type for value in fixed], signature.var_arg
    )


def intrinsic_name(call: ir.CallInstr) -> str | None:
    """The name of the intrinsic that is called, without the suffixes of numbers' types."""
    callee = call.operands[0]
    if call.opname != "call" or not isinstance(callee, ir.Function):
        return None
    found = _INTRINSIC.fullmatch(callee.name)
    return found[1] if found else None


def has_bundles(call: ir.CallInstr) -> bool:
    """A bundle may hold no values, so `extra_operands` does not tell."""
    return bool(getattr(call, "_bundles", ""))


def call_pointer(
    builder: ir.IRBuilder,
    signature: ir.FunctionType,
    pointer: ir.Value,
    arguments: Sequence[ir.Value],
    *,
    name: str = "",
) -> ir.CallInstr:
    """Calls through a `ptr`. `IRBuilder.call` can only call through a typed pointer."""
    if not isinstance(pointer.type, ir.PointerType):
        raise TypeError(f"cannot call a value of type {pointer.type}: not a pointer")
    given = tuple(value.type for value in arguments)
    if (given[: len(signature.args)] if signature.var_arg else given) != signature.args:
        raise TypeError(f"cannot call {signature} with ({', '.join(map(str, given))})")
    call = object.__new__(Call)
    operands = [pointer, *arguments]
    ir.Instruction.__init__(
        call, builder.block, signature.return_type, "call", operands, name
    )
    call.cconv, call._signature = None, signature
    builder._insert(call)
    return call


def describe_call(call: ir.CallInstr, bundles: str) -> str:
    """The text of a call, from its tail marker to its operand bundles."""
    signature = call_type(call)
    # Asking a `Call` for these members would make them.
    members = vars(call)
    attributes = members.get("arg_attributes", {})
    arguments = [
        spaced(
            value.type, *attributes[index]._to_list(value.type), value.get_reference()
        )
        if index in attributes
        else f"{value.type} {value.get_reference()}"
        for index, value in enumerate(call.args)
    ]
    if call.tail == "musttail" and call.function.ftype.var_arg:
        arguments.append("...")
    return spaced(
        call.tail,
        call.opname,
        *sorted(members.get("fastmath", ())),
        call.cconv,
        signature if signature.var_arg else signature.return_type,
        f"{call.callee.get_reference()}({', '.join(arguments)})",
        *sorted(members.get("attributes", ())),
        bundles,
    )


def insert_call(
    builder: ir.IRBuilder, call_class: type[_Call], operands: list[Any], name: str
) -> _Call:
    """Inserts a call. `operands` is a function, then values that are known to suit it."""
    block, callee = builder._block, operands[0]
    assert block is not None
    call = object.__new__(call_class)
    call.parent = block
    call.type = callee.ftype.return_type
    call._name = block.scope.register(name, True) if name else next_number(block.scope)
    call.operands = operands
    call.metadata = {}
    call.cconv = callee.calling_convention
    builder._insert(call)
    return call


def next_number(scope: Any) -> str:
    """`scope.register("", True)` without its chain of calls."""
    scope._basenamemap[""] = number = scope._basenamemap[""] + 1
    name = f".{number}"
    if name in scope._useset:
        return str(scope.register("", True))
    scope._useset.add(name)
    return name


def add_function(
    module: ir.Module, signature: ir.FunctionType, name: str
) -> ir.Function:
    """Declares a function under a name that no global has, though one may have had it."""
    module.scope._useset.discard(name)
    return ir.Function(module, signature, name)

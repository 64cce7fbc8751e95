"""The meanings and the representations that the imported dialects have given."""

from collections.abc import Callable
from typing import Generic, Never, TypeVar
from weakref import WeakKeyDictionary

from llvmlite import ir

from dialectgen.runtime.ops.op import Dialect, active_dialects

_Function = TypeVar("_Function")


class ByDialect(Generic[_Function]):
    """Functions that hold while their dialect is active. Calling this gives a decorator."""

    def __init__(self) -> None:
        self._functions: WeakKeyDictionary[Dialect, list[_Function]] = (
            WeakKeyDictionary()
        )

    def __call__(self, dialect: Dialect) -> Callable[[_Function], _Function]:
        def attach(function: _Function) -> _Function:
            self._functions.setdefault(dialect, []).append(function)
            return function

        return attach

    def active(self) -> list[_Function]:
        groups = (self._functions.get(dialect, ()) for dialect in active_dialects())
        return [each for group in groups for each in group]


meaning: ByDialect[Callable[[Never, Never], ir.Value | None]] = ByDialect()
representation: ByDialect[Callable[[ir.Type], ir.Type | None]] = ByDialect()

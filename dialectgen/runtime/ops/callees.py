"""Reading the names of callees."""

import re
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from llvmlite import ir

from dialectgen.ir.core.mangling import mangle
from dialectgen.mangling import Suffix, are_plain_suffixes

_T = TypeVar("_T")

INTRINSIC_PREFIX = "llvm."

_CACHE_LIMIT = 1 << 14


class CalleeCache(Generic[_T]):
    """Remembers what follows from a callee's name and signature, and not its module."""

    def __init__(self, compute: Callable[[ir.Function], _T]) -> None:
        self._compute = compute
        self._known: dict[str, tuple[ir.FunctionType, _T]] = {}

    def get(self, callee: ir.Function) -> _T:
        known = self._known.get(callee.name)
        if known is None or known[0] is not callee.ftype:
            if len(self._known) >= _CACHE_LIMIT:
                self.clear()
            known = self._known[callee.name] = (callee.ftype, self._compute(callee))
        return known[1]

    def clear(self) -> None:
        self._known.clear()


def is_suffix(text: str, suffix: Suffix, callee: ir.Function) -> bool:
    """Whether `text`, the end of the callee's name, is a suffix of that style."""
    if suffix is Suffix.NONE:
        return not text
    if suffix is Suffix.RESULT:
        return text.startswith("__")
    if are_plain_suffixes(text):
        return True
    # A struct's or a target type's spelling can hold anything, so the only safe way to
    # tell it from the rest of a mnemonic is to find it in the callee's signature.
    for spelling in sorted(_spellings(callee.ftype), key=len, reverse=True):
        text = re.sub(rf"\.{re.escape(spelling)}(?=\.|$)", ".i1", text)
    return are_plain_suffixes(text)


def _spellings(signature: ir.FunctionType) -> Iterator[str]:
    result = signature.return_type
    parts = result.elements if isinstance(result, ir.LiteralStructType) else ()
    for type_ in (result, *parts, *signature.args):
        try:
            yield mangle(type_)
        except ValueError:
            continue


def _intrinsic_names(callee: ir.Function) -> tuple[str, ...]:
    name = callee.name
    if not name.startswith(INTRINSIC_PREFIX):
        return ()
    dots = [end for end in reversed(range(len(name))) if name[end] == "."]
    ends = (end for end in dots if is_suffix(name[end:], Suffix.TYPES, callee))
    return (name, *(name[:end] for end in ends))


# The intrinsics that a callee may be an overload of, longest name first.
intrinsic_names = CalleeCache(_intrinsic_names).get

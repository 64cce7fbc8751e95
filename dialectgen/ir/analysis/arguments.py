"""Telling a caller that an analysis is of a function and not of a module, or the reverse."""


def require(value: object, kind: type) -> None:
    if not isinstance(value, kind):
        got = type(value).__name__.removeprefix("Read")
        raise TypeError(f"expected an llvmlite.ir {kind.__name__}, got {got}")

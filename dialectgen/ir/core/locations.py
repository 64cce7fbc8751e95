"""Where in the user's text an instruction or a global came from."""

from collections.abc import Callable

from llvmlite import ir

from dialectgen.diagnostics import Span

# A value's origin is a `(locate, key)` pair under this name in its `__dict__`. Few spans
# are ever asked for, so the reader leaves finding them to `locate(key)`.
ORIGIN = "_origin"
Locate = Callable[[int], Span | None]


def source_span(value: ir.Value) -> Span | None:
    """The text that an instruction, block, function or other global was read from.

    None for a value that was built in Python, or read from bitcode.
    """
    origin: tuple[Locate, int] | None = getattr(value, ORIGIN, None)
    if origin is None:
        return None
    locate, key = origin
    return locate(key)


def copy_location(source: ir.Value, target: ir.Value) -> None:
    """Makes `source_span(target)` that of `source`, if it has one. Leaves `!dbg` alone."""
    origin = getattr(source, ORIGIN, None)
    if origin is not None:
        setattr(target, ORIGIN, origin)

"""Where in the user's text an instruction or a global came from."""

from collections.abc import Callable, Iterator
from itertools import islice

from llvmlite import ir

from dialectgen.diagnostics import Note, Span
from dialectgen.ir.core.spelling import with_safe_characters

_MOST_INLININGS = 4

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


def source_notes(value: ir.Value) -> tuple[Note, ...]:
    """For a message about `value`: where its debug info says that it was compiled from."""
    owner = value.parent if isinstance(value, ir.Argument | ir.Block) else value
    if not isinstance(owner, ir.Instruction | ir.GlobalValue):
        return ()
    return debug_notes(owner.metadata.get("dbg"), _fields)


def _fields(node: object) -> dict[str, object]:
    return dict(node.operands) if isinstance(node, ir.DIValue) else {}


def debug_notes(
    node: object, fields_of: Callable[[object], dict[str, object]]
) -> tuple[Note, ...]:
    """The place that a node names, and those that it was inlined at."""
    node = fields_of(node).get("var", node)
    notes: list[Note] = []
    for fields in islice(_chain(node, "inlinedAt", fields_of), 1 + _MOST_INLININGS):
        scopes = fields, *_chain(fields.get("scope"), "scope", fields_of)
        file = next((each["file"] for each in scopes if each.get("file")), None)
        name = fields_of(file).get("filename")
        if isinstance(name, bytes):
            name = name.decode(errors="replace")
        if name and fields.get("line"):  # Line 0 marks code that no line accounts for.
            place = filter(None, (name, fields["line"], fields.get("column")))
            verb = "inlined at" if notes else "compiled from"
            text = with_safe_characters(":".join(map(str, place))).replace("\n", "\\0A")
            notes.append(Note(f"{verb} {text}"))
    return tuple(notes)


def _chain(
    node: object, link: str, fields_of: Callable[[object], dict[str, object]]
) -> Iterator[dict[str, object]]:
    seen = set()  # Broken debug info can go round in a circle.
    while id(node) not in seen and (fields := fields_of(node)):
        seen.add(id(node))
        yield fields
        node = fields.get(link)

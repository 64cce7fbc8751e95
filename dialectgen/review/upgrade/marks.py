"""The comment that keeps a second upgrade from swapping operands back."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from zlib import crc32

from dialectgen.model.dialect import Op
from dialectgen.review.upgrade.constants import encoding

_LINE = re.compile(
    r"^; dialectgen upgraded (\S+) from (\w+) to (\w+)\r?\n?", re.MULTILINE
)


class Mark(NamedTuple):
    """Two results of `layout_key`."""

    old: str
    new: str


def layout_key(op: Op) -> str:
    """Differs between versions of an op whose stored calls mean different things."""
    layout = [(each.name, encoding(each)) for each in op.operands]
    described = ascii((op.definition.name, layout, tuple(op.callee)))
    return f"{crc32(described.encode()):08x}"


def read_marks(text: str) -> dict[str, Mark]:
    return {name: Mark(old, new) for name, old, new in _LINE.findall(text)}


def with_marks(text: str, marks: Mapping[str, Mark]) -> str:
    """A new one goes last, so that no line moves."""
    end = "\r\n" if "\r\n" in text else "\n"
    lines = {
        name: f"; dialectgen upgraded {name} from {old} to {new}{end}"
        for name, (old, new) in marks.items()
    }
    text = _LINE.sub(lambda line: lines.pop(line[1], line[0]), text)
    return (
        text + end * bool(lines and not text.endswith("\n")) + "".join(lines.values())
    )

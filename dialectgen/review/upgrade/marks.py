"""The comment that keeps a second upgrade from swapping operands back."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from zlib import crc32

from dialectgen.model.constraints.terms import llvm_text
from dialectgen.model.dialect import Op, Operand

_LINE = re.compile(
    r"^; dialectgen upgraded (\S+) from (\w+) to (\w+)\r?\n?", re.MULTILINE
)


class Mark(NamedTuple):
    """Two results of `layout_key`."""

    old: str
    new: str


def layout_key(op: Op) -> str:
    """Differs between versions of an op whose stored calls mean different things."""
    layout = [(each.name, _encoding(each)) for each in (*op.operands, *op.results)]
    described = ascii((op.definition.name, layout, tuple(op.callee)))
    return f"{crc32(described.encode()):08x}"


def _encoding(operand: Operand) -> object:
    if operand.attribute is None:
        return operand.role.value
    cases = operand.enum.cases if operand.enum else ()
    numbers = sorted((case.python_name, case.value) for case in cases)
    return llvm_text(operand.attribute.ir_type()), numbers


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

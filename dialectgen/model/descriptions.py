"""A description, split into prose and fenced code."""

import re
from collections.abc import Iterator
from itertools import takewhile
from textwrap import dedent
from typing import NamedTuple

_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})\s*(\S*).*")


class Block(NamedTuple):
    text: str
    language: str | None = None
    """None for prose, and empty for code that names no language."""


def blocks(description: str) -> Iterator[Block]:
    """A fence that is never closed ends with the description."""
    lines = iter(description.split("\n"))
    prose: list[str] = []
    for line in lines:
        if opening := _FENCE.fullmatch(line):
            yield Block("\n".join(prose))
            yield Block(_until_closed(lines, opening[1]), opening[2].lower())
            prose = []
        else:
            prose.append(line)
    yield Block("\n".join(prose))


def _until_closed(lines: Iterator[str], fence: str) -> str:
    closing = re.compile(rf"\s*{fence}+")
    return dedent("\n".join(takewhile(lambda x: not closing.fullmatch(x), lines)))


def ir_examples(description: str, dialect_name: str) -> Iterator[str]:
    """The `llvm` blocks, and the unmarked ones that call the dialect."""
    for text, language in blocks(description):
        is_call = "call " in text and f"@{dialect_name}." in text
        if language in ("llvm", "ll") or (language == "" and is_call):
            yield text

"""Lark's LALR parser for grammar.lark, kept in Lark's own cache between runs."""

import os
import sys
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import lark

from dialectgen.tablegen.syntax import reductions

_GRAMMAR = Path(__file__).with_name("grammar.lark")


def _cache_file(grammar: str) -> Path:
    """Lark's default is in the shared temporary folder, where anyone could plant a pickle."""
    home = os.environ.get("XDG_CACHE_HOME", "")
    folder = Path(home) if Path(home).is_absolute() else Path.home() / ".cache"
    versions = f"lark-{lark.__version__}.{sys.implementation.cache_tag}"
    return folder / "dialectgen" / f"{zlib.crc32(grammar.encode()):08x}.{versions}"


@cache
def lark_parser() -> lark.Lark:
    grammar = _GRAMMAR.read_text(encoding="utf-8")
    build = partial(
        lark.Lark,
        grammar,
        parser="lalr",
        lexer="basic",
        keep_all_tokens=True,
        transformer=reductions,
    )
    with suppress(OSError, RuntimeError):  # No home, or one that cannot be written.
        stored = _cache_file(grammar)
        if stored.is_file():
            return build(cache=str(stored))
        stored.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Lark writes in place, and a parallel build starts many of us at once.
        draft = stored.with_name(f"{stored.name}.{os.getpid()}")
        parser = build(cache=str(draft))
        with suppress(OSError):
            draft.replace(stored)
        return parser
    return build()


@cache
def terminal_names() -> Mapping[str, str]:
    """Lark's name for each keyword and mark."""
    return {each.pattern.value: each.name for each in lark_parser().terminals}

"""Reading IR with every op in its class."""

from os import PathLike

from llvmlite import ir

import dialectgen.ir
from dialectgen.ir.gc_pause import collector_paused
from dialectgen.runtime.ops.registry import adopt_module


def read_module(path: str | PathLike[str]) -> ir.Module:
    """Reads a file of LLVM text or bitcode. Ops of imported dialects take their classes."""
    with collector_paused():
        return adopt_module(dialectgen.ir.read_module(path))


def parse_module(content: str | bytes, *, name: str = "<string>") -> ir.Module:
    """Like `read_module`, for text or bitcode in memory. `name` appears in messages."""
    with collector_paused():
        return adopt_module(dialectgen.ir.parse_module(content, name=name))

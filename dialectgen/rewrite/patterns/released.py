"""Patterns in modules of ABI 1, which do not look at a call's bundles and attributes."""

import dis
from collections.abc import Callable
from functools import wraps

from llvmlite import ir

from dialectgen.rewrite.edit.rewriter import Rewriter
from dialectgen.runtime import abi
from dialectgen.runtime.ops.op import Op
from dialectgen.runtime.patterns.call_sites import are_plain

Applicable = Callable[[ir.Instruction, Rewriter], ir.Value | None]
"""A pattern, for an instruction that it is known to select."""


def guarded(pattern: Applicable) -> Applicable:
    """A pattern without a shape, made to leave such calls alone if it was generated."""
    module = getattr(pattern, "__globals__", {})
    if module.get("rt") is not abi or pattern not in module.get("PATTERNS", ()):
        return pattern
    depth = sum(each.opname == "MATCH_CLASS" for each in dis.get_instructions(pattern))

    @wraps(pattern)
    def careful(op: ir.Instruction, rw: Rewriter) -> ir.Value | None:
        level = {op} if isinstance(op, Op) else set()
        for _ in range(depth):
            if not are_plain(*level):
                return abi.declined("a call has a bundle or an attribute of its own")
            level = {
                each for call in level for each in call.args if isinstance(each, Op)
            }
        return pattern(op, rw)

    return careful

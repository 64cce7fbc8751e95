"""Canonicalization."""

from llvmlite import ir

from dialectgen.passes.folds import CORE_PATTERNS
from dialectgen.rewrite import (
    Pass,
    apply_patterns,
    register_pass,
    remove_unused_declarations,
)
from dialectgen.rewrite.patterns import canonical_patterns


@register_pass
class Canonicalize(Pass):
    name = "canonicalize"
    summary = "apply every dialect's patterns, fold constants and erase dead code"

    def run(self, module: ir.Module) -> None:
        apply_patterns(module, [*canonical_patterns(), *CORE_PATTERNS])
        remove_unused_declarations(module)

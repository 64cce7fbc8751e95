"""Canonicalization."""

from llvmlite import ir

from dialectgen.dialects.passes import CanonicalizeBase
from dialectgen.passes.cleanup.folds import CORE_PATTERNS
from dialectgen.rewrite import (
    apply_patterns,
    register_pass,
    remove_unused_declarations,
)
from dialectgen.rewrite.patterns.selection import canonical_patterns


@register_pass
class Canonicalize(CanonicalizeBase):
    def run(self, module: ir.Module) -> None:
        apply_patterns(module, [*canonical_patterns(), *CORE_PATTERNS])
        remove_unused_declarations(module)

"""The folds of LLVM's own instructions: those of defs/folds.td, and what a `Pat` cannot say."""

from dialectgen.dialects import folds
from dialectgen.passes.cleanup.chains import fold_extraction, fold_phi
from dialectgen.rewrite import Pattern

CORE_PATTERNS: tuple[Pattern, ...] = (*folds.PATTERNS, fold_phi, fold_extraction)

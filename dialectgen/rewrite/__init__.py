"""The rewriter, patterns and the pass manager."""

"""The rewriter: edits of values, instructions, blocks and functions."""

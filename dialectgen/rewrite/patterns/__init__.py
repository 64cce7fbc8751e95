"""Patterns: the classes that `match` sees in LLVM's values, and the driver that applies them."""

"""Reads LLVM text or bitcode into an editable llvmlite module.

LLVM parses, upgrades and verifies the input, and prints it. The classes here read that
print, which has one spelling for everything and no mistakes. Each builds on the last:
`Cursor`, `TypeReader`, `ValueReader`, `OperationReader`, `ControlReader`, `BodyReader`,
`GlobalReader`.
"""

from dialectgen.ir.reader.inputs import parse_module, read_module

__all__ = ["parse_module", "read_module"]

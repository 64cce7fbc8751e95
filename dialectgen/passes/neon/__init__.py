"""Lowers the `matrix` dialect for AArch64 cores without SME."""

from dialectgen.passes.neon.passes import LowerToNeon, MatrixToNeon

__all__ = ["LowerToNeon", "MatrixToNeon"]

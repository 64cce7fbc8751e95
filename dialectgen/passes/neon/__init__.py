"""Lowers the `matrix` dialect for AArch64 cores without SME."""

from dialectgen.passes.neon.passes import DotProducts, LowerToNeon, MatrixToNeon

__all__ = ["DotProducts", "LowerToNeon", "MatrixToNeon"]

"""Lowers cooperative matrices to AMDGPU intrinsics for gfx1100."""

from dialectgen.passes.coopmatrix.passes import (
    ExpandMulAdd,
    LowerCoopMatrix,
    LowerToAmdgpu,
)

__all__ = ["ExpandMulAdd", "LowerCoopMatrix", "LowerToAmdgpu"]

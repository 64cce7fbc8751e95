"""Passes that take the `sme` dialect to LLVM's intrinsics for Arm SME."""

from dialectgen.dialects.passes import StreamingMode, ZaMode
from dialectgen.passes.sme.allocation.allocate import AllocateTiles
from dialectgen.passes.sme.fusion import FuseOuterProducts
from dialectgen.passes.sme.intrinsics import SmeToIntrinsics
from dialectgen.passes.sme.loops import TilesToLoops
from dialectgen.passes.sme.pipeline import LowerToSme
from dialectgen.passes.sme.streaming import EnableStreaming

__all__ = [
    "AllocateTiles",
    "EnableStreaming",
    "FuseOuterProducts",
    "LowerToSme",
    "SmeToIntrinsics",
    "StreamingMode",
    "TilesToLoops",
    "ZaMode",
]

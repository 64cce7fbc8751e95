"""The shipped passes. Importing this package registers them."""

from dialectgen.dialects.passes import DotProducts
from dialectgen.passes.canonicalize import Canonicalize
from dialectgen.passes.coopmatrix import ExpandMulAdd, LowerCoopMatrix, LowerToAmdgpu
from dialectgen.passes.cse import Cse
from dialectgen.passes.dce import Dce
from dialectgen.passes.host import EmulateSme, FixVectorLength, LowerToHost
from dialectgen.passes.matrix import (
    LowerMatrixPrint,
    MatrixToSme,
    SplitVectors,
    TileMatmul,
)
from dialectgen.passes.neon import LowerToNeon, MatrixToNeon
from dialectgen.passes.sme import (
    AllocateTiles,
    EnableStreaming,
    FuseOuterProducts,
    LowerToSme,
    SmeToIntrinsics,
    StreamingMode,
    TilesToLoops,
    ZaMode,
)

__all__ = [
    "AllocateTiles",
    "Canonicalize",
    "Cse",
    "Dce",
    "DotProducts",
    "EmulateSme",
    "EnableStreaming",
    "ExpandMulAdd",
    "FixVectorLength",
    "FuseOuterProducts",
    "LowerCoopMatrix",
    "LowerMatrixPrint",
    "LowerToAmdgpu",
    "LowerToHost",
    "LowerToNeon",
    "LowerToSme",
    "MatrixToNeon",
    "MatrixToSme",
    "SmeToIntrinsics",
    "SplitVectors",
    "StreamingMode",
    "TileMatmul",
    "TilesToLoops",
    "ZaMode",
]

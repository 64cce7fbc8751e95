"""The shipped passes. Importing this package registers them."""

from dialectgen.dialects.passes import DotProducts
from dialectgen.passes.cleanup.canonicalize import Canonicalize
from dialectgen.passes.cleanup.cse import Cse
from dialectgen.passes.cleanup.dce import Dce
from dialectgen.passes.cleanup.meanings import LowerMeanings
from dialectgen.passes.coopmatrix import ExpandMulAdd, LowerCoopMatrix, LowerToAmdgpu
from dialectgen.passes.host import EmulateSme, FixVectorLength, LowerToHost
from dialectgen.passes.llvm import Llvm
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
    "Llvm",
    "LowerCoopMatrix",
    "LowerMatrixPrint",
    "LowerMeanings",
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

"""The shipped passes. Importing this package registers them."""

from dialectgen.passes.canonicalize import Canonicalize
from dialectgen.passes.coopmatrix import LowerToAmdgpu
from dialectgen.passes.cse import Cse
from dialectgen.passes.dce import Dce
from dialectgen.passes.host import LowerToHost
from dialectgen.passes.matrix import (
    LowerMatrixPrint,
    MatrixToSme,
    SplitVectors,
    TileMatmul,
)
from dialectgen.passes.neon import LowerToNeon
from dialectgen.passes.sme import LowerToSme

__all__ = [
    "Canonicalize",
    "Cse",
    "Dce",
    "LowerMatrixPrint",
    "LowerToAmdgpu",
    "LowerToHost",
    "LowerToNeon",
    "LowerToSme",
    "MatrixToSme",
    "SplitVectors",
    "TileMatmul",
]

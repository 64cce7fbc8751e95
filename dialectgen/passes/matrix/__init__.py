"""Lowering of the `matrix` dialect: the first passes of `lower-to-sme`."""

from dialectgen.passes.matrix.printing import LowerMatrixPrint
from dialectgen.passes.matrix.splitting import SplitVectors
from dialectgen.passes.matrix.tiling import TileMatmul
from dialectgen.passes.matrix.to_sme import MatrixToSme

__all__ = ["LowerMatrixPrint", "MatrixToSme", "SplitVectors", "TileMatmul"]

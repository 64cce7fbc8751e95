"""The whole way from matrix and SME ops to intrinsics."""

from collections.abc import Iterable

from dialectgen.passes.matrix import (
    LowerMatrixPrint,
    MatrixToSme,
    SplitVectors,
    TileMatmul,
)
from dialectgen.passes.sme.allocation import AllocateTiles
from dialectgen.passes.sme.fusion import FuseOuterProducts
from dialectgen.passes.sme.intrinsics import SmeToIntrinsics
from dialectgen.passes.sme.loops import TilesToLoops
from dialectgen.passes.sme.streaming import EnableStreaming, StreamingMode, ZaMode
from dialectgen.rewrite import Option, Pass, Pipeline, register_pass


@register_pass
class LowerToSme(Pipeline):
    name = "lower-to-sme"
    summary = "lower the matrix and sme dialects to LLVM's intrinsics for Arm SME"
    sme2 = Option(False, "the target has SME2")
    half_products = Option(False, "the target multiplies into half and bfloat tiles")
    mode = Option(StreamingMode.LOCALLY, "who switches to streaming mode")
    za = Option(ZaMode.NEW, "whose ZA a function uses")
    chart = Option(False, "draw each function's live ranges in a note")

    def passes(self) -> Iterable[Pass]:
        return [
            LowerMatrixPrint(),
            TileMatmul(multi_vector=self.sme2),
            SplitVectors(),
            MatrixToSme(sme2=self.sme2),
            FuseOuterProducts(sme2=self.sme2),
            TilesToLoops(half_products=self.half_products),
            EnableStreaming(mode=self.mode, za=self.za),
            AllocateTiles(chart=self.chart),
            SmeToIntrinsics(sme2=self.sme2, half_products=self.half_products),
        ]

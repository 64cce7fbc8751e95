"""The whole way from matrix and SME ops to intrinsics."""

from collections.abc import Iterable

from dialectgen.dialects.passes import LowerToSmeBase
from dialectgen.passes.matrix import (
    LowerMatrixPrint,
    MatrixToSme,
    SplitVectors,
    TileMatmul,
)
from dialectgen.passes.sme.allocation.allocate import AllocateTiles
from dialectgen.passes.sme.fusion import FuseOuterProducts
from dialectgen.passes.sme.intrinsics import SmeToIntrinsics
from dialectgen.passes.sme.loops import TilesToLoops
from dialectgen.passes.sme.streaming import EnableStreaming
from dialectgen.rewrite import Pass, register_pass
from dialectgen.rewrite.passes.manager import keeps_use_lists

keeps_use_lists(
    TileMatmul,
    SplitVectors,
    MatrixToSme,
    FuseOuterProducts,
    TilesToLoops,
    EnableStreaming,
    AllocateTiles,
)


@register_pass
class LowerToSme(LowerToSmeBase):
    def passes(self) -> Iterable[Pass]:
        return [
            LowerMatrixPrint(),
            TileMatmul(multi_vector=self.sme2, cache_kib=self.cache_kib),
            SplitVectors(),
            MatrixToSme(sme2=self.sme2),
            FuseOuterProducts(sme2=self.sme2),
            TilesToLoops(half_products=self.half_products),
            EnableStreaming(mode=self.mode, za=self.za),
            AllocateTiles(chart=self.chart),
            SmeToIntrinsics(sme2=self.sme2, half_products=self.half_products),
        ]

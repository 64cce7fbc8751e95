"""Lowering SME code to ordinary IR, which any CPU can run."""

from collections.abc import Iterable

from dialectgen.passes.host.emulate import EmulateSme
from dialectgen.passes.host.vector_length import FixVectorLength
from dialectgen.rewrite import Option, Pass, Pipeline, register_pass

__all__ = ["EmulateSme", "FixVectorLength", "LowerToHost"]


@register_pass
class LowerToHost(Pipeline):
    name = "lower-to-host"
    summary = "lower SME and SVE intrinsics to ordinary IR for one vector length"
    svl = Option(512, "the streaming vector length in bits")

    def passes(self) -> Iterable[Pass]:
        return [EmulateSme(), FixVectorLength(svl=self.svl)]

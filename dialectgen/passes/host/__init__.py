"""Lowering SME code to ordinary IR, which any CPU can run."""

from collections.abc import Iterable

from dialectgen.dialects.passes import LowerToHostBase
from dialectgen.passes.host.emulate import EmulateSme
from dialectgen.passes.host.vector_length import FixVectorLength
from dialectgen.rewrite import Pass, register_pass

__all__ = ["EmulateSme", "FixVectorLength", "LowerToHost"]


@register_pass
class LowerToHost(LowerToHostBase):
    def passes(self) -> Iterable[Pass]:
        return [EmulateSme(), FixVectorLength(svl=self.svl)]

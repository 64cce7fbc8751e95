"""AMD's RDNA 3."""

from typing import Self

from dialectgen.passes import LowerToAmdgpu
from dialectgen.rewrite import Pass
from dialectgen.target.machines.targets import Target


class Amdgpu(Target):
    def configured(self, wave: int) -> Self:
        return self.with_features(f"+wavefrontsize{wave}")

    def pipeline(self) -> list[Pass]:
        return [LowerToAmdgpu(wave=64 if self.has("wavefrontsize64") else 32)]


GFX1100 = Amdgpu("gfx1100", "amdgcn-amd-amdhsa", "gfx1100", "")

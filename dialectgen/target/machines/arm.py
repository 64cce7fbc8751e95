"""AArch64, with SME and without."""

import sys
from dataclasses import replace
from typing import Self

from dialectgen.ir.llvm.backend import Tuning
from dialectgen.passes import DotProducts, LowerToNeon, LowerToSme
from dialectgen.rewrite import Pass
from dialectgen.target.machines import cpu
from dialectgen.target.machines.targets import (
    AARCH64_LINUX,
    APPLE_SILICON,
    EngineName,
    Target,
)

_WIDE_TILES = ("sme-f64f64", "sme-i16i64")
# No +sve: an Apple M4 has SME without it, and LLVM would read the vector length too early.
# The last feature is tuning: one `addvl` in place of a `mov` and an `incb`.
_SME = "+sme,+sme-f64f64,+sme-i16i64,+disable-fast-inc-vl"


class _Arm(Target):
    engines = ("native", "host", "qemu")

    def tuning(self, level: int) -> Tuning:
        """Our kernels are unrolled and addressed better than LLVM would."""
        return Tuning(level, reduces_strength=False)

    def on(self, engine: EngineName) -> Self:
        if engine == "host":
            return self
        on_macos = engine == "native" and sys.platform == "darwin"
        return replace(self, triple=APPLE_SILICON if on_macos else AARCH64_LINUX)

    def needs(self) -> list[str]:
        return [each for each in cpu.FEATURES if self.has(each)]


class Sme(_Arm):
    def pipeline(self) -> list[Pass]:
        halves = self.has("sme-f16f16") and self.has("sme-b16b16")
        return [LowerToSme(sme2=self.has("sme2"), half_products=halves)]

    def on(self, engine: EngineName) -> Self:
        """Only some kernels need 64-bit tiles, so a CPU without them runs the rest."""
        present = cpu.features() if engine == "native" else _WIDE_TILES
        absent = [f"-{each}" for each in _WIDE_TILES if each not in present]
        return super().on(engine).with_features(*absent)

    def qemu_cpu(self) -> str:
        # The shortest ordinary vectors, and no NEON while streaming, expose mode mistakes.
        return "max,sve-default-vector-length=16,sme_fa64=off"


class Neon(_Arm):
    def pipeline(self) -> list[Pass]:
        if self.has("dotprod"):
            return [LowerToNeon(dot_products=DotProducts.ALWAYS)]
        choice = DotProducts.NEVER if self.lacks("dotprod") else DotProducts.DETECT
        return [LowerToNeon(dot_products=choice)]

    def on(self, engine: EngineName) -> Self:
        target = super().on(engine)
        if engine == "host":  # It has no NEON intrinsics.
            return target.with_features("-dotprod")
        if target.is_apple and not self.lacks("dotprod"):
            # Every Apple CPU has them, and macOS lets no program read the feature register.
            return target.with_features("+dotprod")
        return target

    def qemu_cpu(self) -> str:
        if self.has("sme"):
            return SME.qemu_cpu()
        return "cortex-a53" if self.lacks("dotprod") else "neoverse-n1"


SME = Sme("sme", AARCH64_LINUX, "generic", _SME)
SME2 = Sme("sme2", AARCH64_LINUX, "generic", f"{_SME},+sme2")
APPLE_M4 = Sme("apple-m4", APPLE_SILICON, "apple-m4", SME2.features)
NEON = Neon("neon", AARCH64_LINUX, "generic", "+neon")

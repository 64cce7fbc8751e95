"""The machines that we compile for."""

from typing import NamedTuple

from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean

AARCH64_LINUX = "aarch64-unknown-linux-gnu"
# No +sve: an Apple M4 has SME without it, and LLVM would read the vector length too early.
# The last feature is tuning: one `addvl` in place of a `mov` and an `incb`.
_SME = "+sme,+sme-f64f64,+sme-i16i64,+disable-fast-inc-vl"
_SME2 = f"{_SME},+sme2"
_TO_SME = "lower-to-sme{sme2={sme2} half-products={halves}}"
_TO_NEON = "lower-to-neon{dot-products={dot}}"


class Target(NamedTuple):
    """What LLVM needs to know of a machine, and the passes that lower dialects for it."""

    name: str
    triple: str
    cpu: str
    features: str
    pipeline: str = ""
    # Whether the pipeline unrolls, vectorises and addresses loops better than LLVM would.
    schedules_loops: bool = False

    @property
    def is_aarch64(self) -> bool:
        return self.triple.startswith(("aarch64", "arm64"))

    @property
    def is_apple(self) -> bool:
        return "-apple-" in self.triple

    def has(self, feature: str) -> bool:
        """Whether the last feature that bears on this one turns it on."""
        for each in reversed(self.features.split(",")):
            if each == f"-{feature}":
                return False
            if each.startswith(f"+{feature}"):  # +sve2 implies +sve, and so on.
                return True
        return False

    def lacks(self, feature: str) -> bool:
        """Whether the feature is turned off, rather than left unsaid."""
        return not self.has(feature) and f"-{feature}" in self.features.split(",")


TARGETS = {
    target.name: target
    for target in (
        Target("sme", AARCH64_LINUX, "generic", _SME, _TO_SME, True),
        Target("sme2", AARCH64_LINUX, "generic", _SME2, _TO_SME, True),
        Target(
            "apple-m4",
            "arm64-apple-macosx15.0.0",
            "apple-m4",
            _SME2,
            _TO_SME,
            True,
        ),
        Target("neon", AARCH64_LINUX, "generic", "+neon", _TO_NEON, True),
        Target(
            "gfx1100",
            "amdgcn-amd-amdhsa",
            "gfx1100",
            "+wavefrontsize{wave}",
            "lower-to-amdgpu{wave={wave}}",
        ),
    )
}


def find_target(name: str, *, wave: int = 32, features: str = "") -> Target:
    """The target of that name, for one wave size and with further LLVM features."""
    if name not in TARGETS:
        hint = did_you_mean(name, TARGETS) or f"choose from {', '.join(TARGETS)}"
        raise error(f"unknown target '{name}'", hint=hint)
    if wave not in (32, 64):
        raise error(f"a wave has 32 or 64 lanes, not {wave}")
    target = TARGETS[name]
    parts = (target.features.replace("{wave}", str(wave)), features.replace(" ", ""))
    target = target._replace(features=",".join(filter(None, parts)))
    options = {
        "{wave}": wave,
        "{dot}": _dot_products(target),
        "{sme2}": target.has("sme2"),
        "{halves}": target.has("sme-f16f16") and target.has("sme-b16b16"),
    }
    pipeline = target.pipeline
    for placeholder, value in options.items():
        pipeline = pipeline.replace(placeholder, str(value).lower())
    return target._replace(pipeline=pipeline)


def _dot_products(target: Target) -> str:
    if target.has("dotprod"):
        return "always"
    return "never" if target.lacks("dotprod") else "detect"

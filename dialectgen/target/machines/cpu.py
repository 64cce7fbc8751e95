"""Which of Arm's features this CPU has. LLVM's own answer leaves most of SME out."""

import platform
import subprocess
import sys
from functools import cache
from pathlib import Path

# By LLVM's name: the word in Linux's /proc/cpuinfo, and macOS's hw.optional.arm key.
FEATURES = {
    "sme": ("sme", "FEAT_SME"),
    "sme2": ("sme2", "FEAT_SME2"),
    "sme2p1": ("sme2p1", "FEAT_SME2p1"),
    "sme-f64f64": ("smef64f64", "FEAT_SME_F64F64"),
    "sme-i16i64": ("smei16i64", "FEAT_SME_I16I64"),
    "sme-f16f16": ("smef16f16", "FEAT_SME_F16F16"),
    "sme-b16b16": ("smeb16b16", "FEAT_SME_B16B16"),
    "sme-fa64": ("smefa64", "FEAT_SME_FA64"),
    "sve": ("sve", "FEAT_SVE"),
    "sve2": ("sve2", "FEAT_SVE2"),
    "dotprod": ("asimddp", "FEAT_DotProd"),
    "neon": ("asimd", "AdvSIMD"),
}


@cache
def features() -> frozenset[str]:
    if platform.machine() not in ("aarch64", "arm64"):
        return frozenset()
    if sys.platform == "darwin":
        command = ["/usr/sbin/sysctl", "hw.optional.arm"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        return features_in(done.stdout)
    info = Path("/proc/cpuinfo")
    return features_in(info.read_text() if info.exists() else "")


def features_in(report: str) -> frozenset[str]:
    """What either system's report names. Every AArch64 CPU that they run on has NEON."""
    words = set(report.split())
    found = (
        name
        for name, (linux, macos) in FEATURES.items()
        if linux in words or f".{macos}: 1" in report
    )
    return frozenset({"neon", *found})

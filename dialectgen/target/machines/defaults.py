"""Which engine and which target a program gets."""

import platform
import struct
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from dialectgen.diagnostics.messages import error
from dialectgen.target.link.elf import ObjectFile
from dialectgen.target.machines.targets import (
    AARCH64_LINUX,
    TARGETS,
    Target,
    find_target,
)
from dialectgen.target.run.engines import (
    AppleEngine,
    Build,
    Engine,
    HostEngine,
    StaticEngine,
)
from dialectgen.target.run.qemu import Qemu, find_qemu

EngineName = Literal["auto", "host", "qemu", "native"]
ENGINES: tuple[EngineName, ...] = ("auto", "host", "qemu", "native")
_APPLE_FEATURES = {
    "hw.optional.arm.FEAT_SME": "sme",
    "hw.optional.arm.FEAT_SME2": "sme2",
}


class Choice(NamedTuple):
    name: EngineName
    target: Target
    qemu: Qemu | None = None

    @property
    def _is_static(self) -> bool:
        return self.name != "host" and not self.target.is_apple

    def make(self, build: Build) -> Engine:
        if self._is_static:
            return StaticEngine(build, self.qemu)
        return HostEngine(build) if self.name == "host" else AppleEngine(build)

    def symbols_of(self, objects: Sequence[bytes]) -> set[str]:
        """What further objects define, if this engine can link them."""
        if objects and not self._is_static:
            raise error(f"the {self.name} engine cannot link objects", hint="use qemu")
        try:
            return {name for each in objects for name in ObjectFile(each).defined()}
        except (ValueError, IndexError, struct.error):
            raise error("an object is not a relocatable AArch64 ELF file") from None


@cache
def cpu_features() -> frozenset[str]:
    """Which of `neon`, `sme` and `sme2` this CPU has."""
    if platform.machine() not in ("aarch64", "arm64"):
        return frozenset()
    if sys.platform == "darwin":
        command = ["/usr/sbin/sysctl", "hw.optional.arm"]
        said = subprocess.run(
            command, capture_output=True, text=True, check=False
        ).stdout
        words = {name for key, name in _APPLE_FEATURES.items() if f"{key}: 1" in said}
    else:
        info = Path("/proc/cpuinfo")
        words = set(info.read_text().split()) if info.exists() else set()
    return frozenset(words & {"sme", "sme2"} | {"neon"})


def choose_engine(engine: EngineName, target: str | None, features: str) -> Choice:
    if engine not in ENGINES:
        raise error(
            f"unknown engine '{engine}'", hint=f"choose from {', '.join(ENGINES)}"
        )
    if target is not None and not find_target(target).is_aarch64:
        raise error(f"no engine runs code for {target}")
    if engine == "auto":
        engine = "native" if _lacking(target) is None else "host"
    if target == "neon" and engine == "host":  # It has no NEON intrinsics.
        features = f"{features},-dotprod".lstrip(",")
    elif target == "neon" and engine == "native" and sys.platform == "darwin":
        # Every Apple CPU has them, and macOS lets no program read the feature register.
        features = f"+dotprod,{features}".rstrip(",")
    if engine == "host":
        return Choice(engine, find_target(target or "sme2", features=features))
    if engine == "qemu":
        qemu = find_qemu()
        machine = find_target(
            target or ("sme2" if qemu.has_sme2 else "sme"), features=features
        )
        return Choice(engine, machine._replace(triple=AARCH64_LINUX), qemu)
    if feature := _lacking(target):
        raise error(
            f"the native engine needs a CPU with {feature.upper()}, and this one has none",
            hint="use the host or the qemu engine",
        )
    richest = "sme2" if "sme2" in cpu_features() else "sme"
    machine = find_target(target or richest, features=features)
    triple = TARGETS["apple-m4"].triple if sys.platform == "darwin" else AARCH64_LINUX
    return Choice(engine, machine._replace(triple=triple))


def _lacking(target: str | None) -> str | None:
    """A feature that the target needs and this CPU lacks."""
    machine = find_target(target or "sme")
    needed = [name for name in ("sme", "sme2") if machine.has(name)] or ["neon"]
    return next((name for name in needed if name not in cpu_features()), None)

"""The targets, by name."""

from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.ir.llvm.backend import require_posix
from dialectgen.target.machines.amdgpu import GFX1100
from dialectgen.target.machines.arm import APPLE_M4, NEON, SME, SME2
from dialectgen.target.machines.host import HOST
from dialectgen.target.machines.targets import Target

TARGETS = {each.name: each for each in (HOST, SME, SME2, APPLE_M4, NEON, GFX1100)}


def find_target(name: str, *, wave: int = 32, features: str = "") -> Target:
    """The target of that name, for one wave size and with further LLVM features."""
    require_posix()
    if name not in TARGETS:
        hint = did_you_mean(name, TARGETS) or f"choose from {', '.join(TARGETS)}"
        raise error(f"unknown target '{name}'", hint=hint)
    if wave not in (32, 64):
        raise error(f"a wave has 32 or 64 lanes, not {wave}")
    return TARGETS[name].configured(wave).with_features(features.replace(" ", ""))

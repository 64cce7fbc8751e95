"""What every target has. `catalog` lists the targets."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

from llvmlite import ir

from dialectgen.ir.llvm.backend import Machine, Tuning, data_layout, host_machine
from dialectgen.ir.llvm.workarounds import MACH_O_JIT_CODE_MODEL
from dialectgen.rewrite import Pass

AARCH64_LINUX = "aarch64-unknown-linux-gnu"
APPLE_SILICON = "arm64-apple-macosx15.0.0"
# How the names of a machine's own intrinsics begin, by the start of its triple.
_INTRINSICS = {
    "llvm.aarch64.": ("aarch64", "arm64"),
    "llvm.amdgcn.": ("amdgcn",),
    "llvm.x86.": ("x86_64",),
}

EngineName = Literal["auto", "host", "qemu", "native"]


@dataclass(frozen=True)
class Target(ABC):
    """A machine: what LLVM must know of it, how ops are lowered for it, and what runs it."""

    name: str
    triple: str
    cpu: str
    features: str
    code_model: str = "small"

    engines: ClassVar[tuple[EngineName, ...]] = ()

    @abstractmethod
    def pipeline(self) -> list[Pass]:
        """The passes that lower the shipped dialects."""

    def prepare(self, module: ir.Module) -> None:
        """Tells a module's passes about the machine, such as the sizes of its types."""
        module.triple, module.data_layout = self.triple, data_layout(self.triple)

    def tuning(self, level: int) -> Tuning:
        return Tuning(level)

    def configured(self, wave: int) -> Self:
        """This target, with what is known only once it is asked for."""
        return self

    def on(self, engine: EngineName) -> Self:
        """This target, as one of its engines runs it."""
        return self

    def needs(self) -> list[str]:
        """The features that a CPU must have to run this target's code."""
        return []

    def qemu_cpu(self) -> str:
        return "max"

    def with_features(self, *features: str) -> Self:
        """Of two mentions of a feature, the last counts."""
        listed = ",".join(filter(None, (self.features, *features)))
        return replace(self, features=listed)

    def for_jit(self) -> Self:
        """This target, for code that is loaded into a running process."""
        if self.is_apple and self.is_aarch64:
            return replace(self, code_model=MACH_O_JIT_CODE_MODEL)
        return self

    @property
    def machine(self) -> Machine:
        return Machine(self.triple, self.cpu, self.features, self.code_model)

    @property
    def is_aarch64(self) -> bool:
        return self.triple.startswith(("aarch64", "arm64"))

    @property
    def is_apple(self) -> bool:
        return "-apple-" in self.triple

    @property
    def links_statically(self) -> bool:
        """Whether we can make it an executable, which is also what QEMU runs."""
        return "qemu" in self.engines and self.triple == AARCH64_LINUX

    @property
    def has_assembler(self) -> bool:
        """llvmlite has one only for the machine that it runs on."""
        return _own_intrinsics(self.triple) == _own_intrinsics(host_machine().triple)

    def is_foreign(self, intrinsic: str) -> bool:
        """Whether an intrinsic belongs to another kind of machine."""
        own = _own_intrinsics(self.triple)
        return any(intrinsic.startswith(each) for each in _INTRINSICS if each != own)

    def has(self, feature: str) -> bool:
        """Whether the last feature that bears on this one turns it on."""
        for each in reversed(self.features.split(",")):
            if each == f"-{feature}" or (each == "-sme" and feature.startswith("sme")):
                return False
            if each.startswith(f"+{feature}"):  # +sve2 implies +sve, and so on.
                return True
        return False

    def lacks(self, feature: str) -> bool:
        """Whether the feature is turned off, rather than left unsaid."""
        return not self.has(feature) and f"-{feature}" in self.features.split(",")


def _own_intrinsics(triple: str) -> str | None:
    found = (each for each, starts in _INTRINSICS.items() if triple.startswith(starts))
    return next(found, None)

"""The CPU that this process runs on."""

from dataclasses import replace
from typing import Self

from llvmlite import ir

from dialectgen.ir.llvm.backend import Tuning, host_machine
from dialectgen.passes import DotProducts, LowerToNeon
from dialectgen.rewrite import Pass
from dialectgen.target.machines.attributes import record_target
from dialectgen.target.machines.targets import Target


class Host(Target):
    engines = ("native",)

    def configured(self, wave: int) -> Self:
        triple, cpu, features, _ = host_machine()
        return replace(self, triple=triple, cpu=cpu, features=features)

    def prepare(self, module: ir.Module) -> None:
        """With the CPU on record, the pass `llvm` vectorises for its full width."""
        super().prepare(module)
        record_target(module, self)

    def pipeline(self) -> list[Pass]:
        """Without dot products, NEON's kernels are ordinary IR on fixed vectors."""
        return [LowerToNeon(dot_products=DotProducts.NEVER)]

    def tuning(self, level: int) -> Tuning:
        return Tuning(level, unrolls=True)


HOST = Host("host", "", "", "")

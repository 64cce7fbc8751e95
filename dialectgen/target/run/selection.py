"""Which engine and which target a program gets."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from llvmlite import ir

from dialectgen.diagnostics.messages import error
from dialectgen.ir import source_span
from dialectgen.ir.core.locations import source_notes
from dialectgen.ir.edit.blocks import defined_functions
from dialectgen.target.link.elf import ObjectFile
from dialectgen.target.machines import cpu
from dialectgen.target.machines.arm import SME, SME2
from dialectgen.target.machines.attributes import for_function
from dialectgen.target.machines.catalog import find_target
from dialectgen.target.machines.targets import EngineName, Target
from dialectgen.target.run.engines import (
    Build,
    Engine,
    HostEngine,
    LoadedEngine,
    StaticEngine,
)
from dialectgen.target.run.qemu import Qemu, find_qemu

ENGINES: tuple[EngineName, ...] = ("auto", "host", "qemu", "native")
_ELSEWHERE = "use the host or the qemu engine"


class Choice(NamedTuple):
    name: EngineName
    target: Target
    qemu: Qemu | None = None

    @property
    def _is_static(self) -> bool:
        return self.name != "host" and self.target.links_statically

    def make(self, build: Build) -> Engine:
        if self._is_static:
            return StaticEngine(build, self.qemu)
        return HostEngine(build) if self.name == "host" else LoadedEngine(build)

    def check_features(self, module: ir.Module) -> None:
        """Refuses a function that asks for a feature which this CPU lacks."""
        for function in defined_functions(module):
            own = self._replace(target=for_function(self.target, function))
            # A kernel with dot products is called only after asking the CPU.
            if (feature := _lacking(own)) and feature != "dotprod":
                message = f"@{function.name} needs {feature}, which this CPU lacks"
                raise error(
                    message,
                    source_span(function),
                    notes=source_notes(function),
                    hint=_ELSEWHERE,
                )

    def symbols_of(self, objects: Sequence[bytes]) -> set[str]:
        """What further objects define, if this engine can link them."""
        if objects and not self._is_static:
            raise error(f"the {self.name} engine cannot link objects", hint="use qemu")
        try:
            return {name for each in objects for name in ObjectFile(each).defined()}
        except (ValueError, IndexError, struct.error):
            raise error("an object is not a relocatable AArch64 ELF file") from None


def choices(engine: EngineName, target: str | None, features: str) -> list[Choice]:
    """The ways to run a module, best first. Only `auto` gives more than one."""
    if engine not in ENGINES:
        hint = f"choose from {', '.join(ENGINES)}"
        raise error(f"unknown engine '{engine}'", hint=hint)
    offered = find_target(target or SME.name).engines
    if not offered:
        raise error(f"no engine runs code for {target}")
    if engine == "host" and engine not in offered:
        engine = "native"  # Code for this CPU leaves nothing to emulate.
    if engine == "auto":
        both = [_choice(name, target, features) for name in offered if name != "qemu"]
        return [each for each in both if not _lacking(each)]
    if engine not in offered:
        raise error(f"the {engine} engine does not run code for {target}")
    choice = _choice(engine, target, features)
    if feature := _lacking(choice):
        raise error(
            f"the native engine needs a CPU with {feature.upper()}, and this one has none",
            hint=_ELSEWHERE,
        )
    return [choice]


def _choice(engine: EngineName, target: str | None, features: str) -> Choice:
    qemu = find_qemu() if engine == "qemu" else None
    has_sme2 = qemu.has_sme2 if qemu else engine == "host" or "sme2" in cpu.features()
    richest = SME2 if has_sme2 else SME
    machine = find_target(target or richest.name, features=features)
    return Choice(engine, machine.on(engine), qemu)


def _lacking(choice: Choice) -> str | None:
    """A feature that the code needs and this CPU lacks, if it is to run on this CPU."""
    needed = choice.target.needs() if choice.name == "native" else []
    return next((name for name in needed if name not in cpu.features()), None)

"""The ways to run a lowered module: each starts processes that serve calls to it."""

import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from llvmlite import ir

from dialectgen.diagnostics.messages import error
from dialectgen.ir.llvm.backend import Tuning, missing_symbols, start_worker
from dialectgen.passes.host import EmulateSme, FixVectorLength
from dialectgen.target.codegen.checks import check_portable
from dialectgen.target.codegen.lowering import private_copy
from dialectgen.target.codegen.machine_code import generate_code
from dialectgen.target.link.entries import dispatcher
from dialectgen.target.link.imports import check_library_calls, settle_declarations
from dialectgen.target.link.support import (
    conversions_for,
    link_executable,
    loadable_objects,
    prints,
    refuse_constructors,
    routine_object,
)
from dialectgen.target.machines.catalog import find_target
from dialectgen.target.machines.host import HOST
from dialectgen.target.machines.targets import Target
from dialectgen.target.run.qemu import Qemu
from dialectgen.target.run.session import Files, Session

DEFAULT_SVL = _APPLE_SVL = 512


class Build(NamedTuple):
    """A lowered module, the functions to call in it, and how to compile it."""

    module: ir.Module
    functions: Sequence[ir.Function]
    target: Target
    level: int
    objects: Sequence[bytes]


class Engine(ABC):
    @abstractmethod
    def start(self, svl: int | None) -> Session:
        """A new process, with that streaming vector length or else the usual one."""

    def function_at(self, address: int) -> str | None:
        return None

    def close(self) -> None:
        return None


class StaticEngine(Engine):
    """Runs a static executable: under QEMU, or directly on AArch64 Linux."""

    def __init__(self, build: Build, qemu: Qemu | None) -> None:
        module, target = build.module, build.target
        code = generate_code(module, target, "obj", level=build.level)
        entry = generate_code(
            dispatcher(module, build.functions), target, "obj", level=0
        )
        objects = [code, *build.objects, entry]
        self.executable = link_executable(module, objects, "serve", "serve_linux")
        if qemu:
            qemu.check(target, self.executable)
        self._has_sme = target.has("sme")
        self._emulator = qemu.command(target) if qemu else []
        self._folder = tempfile.TemporaryDirectory(prefix="dialectgen-")
        self._path = Path(self._folder.name, "program")
        self._path.write_bytes(self.executable.content)
        self._path.chmod(0o700)

    def start(self, svl: int | None, *options: str) -> Session:
        def launch(files: Files) -> Callable[[], int]:
            process = subprocess.Popen(
                [*self._emulator, *options, self._path],
                stdin=files.channel,
                stdout=files.output,
                stderr=files.log,
                pass_fds=[files.arena],
            )

            def stop() -> int:
                process.kill()
                return process.wait()

            return stop

        session = Session(launch)
        session.greet(svl // 8 if svl and self._has_sme else 0)
        return session

    def function_at(self, address: int) -> str | None:
        extents = self.executable.functions.items()
        return next((name for name, extent in extents if address in extent), None)

    def close(self) -> None:
        self._folder.cleanup()


class JitEngine(Engine):
    """Loads code for this machine beside the C library, in a fork of LLVM's process."""

    def __init__(self, build: Build) -> None:
        settle_declarations(build.module, missing_symbols, "the C library")
        self._build = build
        self._objects: dict[int | None, list[bytes]] = {}

    @abstractmethod
    def _compile(self, svl: int | None) -> list[bytes]: ...

    @property
    def _routines(self) -> list[str]:
        return ["serve", "print"] if prints(self._build.module) else ["serve"]

    def start(self, svl: int | None) -> Session:
        if svl not in self._objects:
            objects = self._compile(svl)
            check_library_calls(self._build.module, objects, missing_symbols)
            self._objects[svl] = objects

        launch = partial(start_worker, self._objects[svl])
        return Session(launch, darwin=sys.platform == "darwin")


class HostEngine(JitEngine):
    """Runs SME code as ordinary IR, compiled for each vector length that is asked for."""

    def __init__(self, build: Build) -> None:
        super().__init__(build)
        modules = [build.module, dispatcher(build.module, build.functions)]
        for module in modules:
            EmulateSme().run(module)
        check_portable(build.module)
        self._texts = list(map(str, modules))
        self._unspoilt: list[ir.Module] | None = modules

    def _compile(self, svl: int | None) -> list[bytes]:
        module, entry = self._unspoilt or map(private_copy, self._texts)
        self._unspoilt = None
        for each in (module, entry):
            FixVectorLength(svl=svl or DEFAULT_SVL).run(each)
        # Unrolling the loops over lanes would cost more time than it saves.
        host, level = find_target(HOST.name).for_jit(), Tuning(self._build.level)
        code = generate_code(module, host, "obj", level=level, linked=[str(entry)])
        refuse_constructors(module, code)
        support = routine_object(module, host, *self._routines)
        return [code, support, *conversions_for(module, code, host)]


class LoadedEngine(JitEngine):
    """Runs the real instructions: of the target `host`, or on macOS."""

    def __init__(self, build: Build) -> None:
        super().__init__(build)
        module, functions, target, level, _ = build
        target = target.for_jit()
        entry = generate_code(dispatcher(module, functions), target, "obj", level=0)
        self._code = [*loadable_objects(module, target, level, *self._routines), entry]

    def _compile(self, svl: int | None) -> list[bytes]:
        if svl not in (None, _APPLE_SVL) and self._build.target.has("sme"):
            raise error(f"this CPU has no streaming vector length of {svl} bits")
        return self._code

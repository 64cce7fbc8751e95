"""The ways to run a lowered module: each starts processes that serve calls to it."""

import subprocess
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from llvmlite import ir

from dialectgen.target.codegen import generate_code
from dialectgen.target.entries import dispatcher
from dialectgen.target.qemu import Qemu
from dialectgen.target.session import Files, Session
from dialectgen.target.support import link_executable
from dialectgen.target.targets import Target


class Build(NamedTuple):
    """A lowered module, the functions to call in it, and how to compile it."""

    module: ir.Module
    functions: Sequence[ir.Function]
    target: Target
    level: int
    objects: Sequence[bytes]


class Engine(ABC):
    @abstractmethod
    def start(self, svl: int | None, output: int) -> Session:
        """A new process, whose standard output is the file with that number."""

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

    def start(self, svl: int | None, output: int, *options: str) -> Session:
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

        session = Session(launch, output)
        session.greet(svl // 8 if svl and self._has_sme else 0)
        return session

    def function_at(self, address: int) -> str | None:
        extents = self.executable.functions.items()
        return next((name for name, extent in extents if address in extent), None)

    def close(self) -> None:
        self._folder.cleanup()

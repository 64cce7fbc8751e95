"""LLVM's code generator and JIT, kept in a child process.

LLVM ends the process when it cannot select an instruction. A child turns that into a
message. It starts on first use, serves every later request, and ends with this process.
"""

import atexit
import os
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal, cast

from dialectgen.diagnostics.messages import error
from dialectgen.ir.llvm.process import script_command
from dialectgen.target.machines.targets import Target

_LIMIT_SECONDS = 600

Form = Literal["llvm", "asm", "obj"]


class BackendError(Exception):
    """LLVM gave up. The argument is what it said."""


class UnknownIntrinsicsError(Exception):
    """The arguments are names that begin with `llvm.` and mean nothing to LLVM."""


class Backend:
    """One child process."""

    def __init__(self) -> None:
        if sys.platform == "win32":
            raise error("compiling and running need Linux or macOS", hint="use WSL")
        server = Path(__file__).with_name("backend_server.py")
        self._lock = threading.RLock()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed in `close`)
        self._files, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                script_command(server),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
                env={**os.environ, "DIALECTGEN_FILES": str(theirs.fileno())},
            )

    def is_running(self) -> bool:
        return self._process.poll() is None

    def ask(self, service: str, *arguments: object) -> tuple[object, str]:
        """The result of a function of `backend_server`, and what LLVM wrote meanwhile."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        with self._lock:
            logged = self._log.tell()
            try:
                pickle.dump((service, arguments, _LIMIT_SECONDS), requests)
                requests.flush()
                succeeded, result = pickle.load(replies)
            except (EOFError, OSError, pickle.UnpicklingError):
                if self._process.wait() == -signal.SIGALRM:
                    limit = f"it ran past the limit of {_LIMIT_SECONDS} seconds"
                    raise BackendError(limit) from None
                raise BackendError(self._logged_since(logged) or "it crashed") from None
            except BaseException:
                self._process.kill()  # Or its late reply would answer the next request.
                self._process.wait()
                raise
            if not succeeded:
                raise BackendError(result)
            return result, self._logged_since(logged)

    def _logged_since(self, position: int) -> str:
        self._log.seek(position)
        return self._log.read().decode(errors="replace").strip()

    def start(self, objects: Sequence[bytes], files: Sequence[int]) -> int:
        """Runs `dialectgen_serve` of the objects in a new process.

        `files` become its standard input, output and error, and its arena.
        """
        with self._lock:
            socket.send_fds(self._files, [b"."], files)
            return cast(int, self.ask("start", list(objects))[0])

    def stop(self, process: int) -> int:
        """Ends a process that `start` made, and returns its exit status."""
        if self.is_running():
            with suppress(BackendError, ValueError):
                return cast(int, self.ask("stop", process)[0])
        return -signal.SIGKILL

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError), self._log, self._files, self._process:
            pass


# By process id, because a fork must not share its parent's pipes or lock.
_backends: dict[int, Backend] = {}


def backend() -> Backend:
    """The child that serves this process. Asking early lets it start in the meantime."""
    found = _backends.get(os.getpid())
    if found is None or not found.is_running():
        _close()
        found = _backends[os.getpid()] = Backend()
    return found


@atexit.register
def _close() -> None:
    if found := _backends.pop(os.getpid(), None):
        found.close()


def generate(
    texts: Sequence[str], target: Target, form: Form, *, level: int = 2
) -> bytes:
    """Links, optimises and compiles modules that LLVM's verifier accepts."""
    machine = target.triple, target.cpu, target.features
    scheduled = target.schedules_loops
    result, log = backend().ask(
        "generate", list(texts), machine, level, scheduled, form
    )
    unknown, code = cast(tuple[list[str], bytes], result)
    if unknown:
        raise UnknownIntrinsicsError(*unknown)
    if "is not a recognized" in log:  # LLVM would go on without the feature.
        raise BackendError(log)
    return code


@cache
def host_target() -> Target:
    """The machine that this process runs on."""
    machine = cast(tuple[str, str, str], backend().ask("describe_host")[0])
    return Target("host", *machine)


def missing_symbols(names: Sequence[str]) -> list[str]:
    """The names that code loaded by `Backend.start` would not find in the C library."""
    return cast(list[str], backend().ask("missing_symbols", list(names))[0])

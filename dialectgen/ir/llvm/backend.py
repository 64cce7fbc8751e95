"""LLVM's optimiser, code generator and loader, as requests to the child process."""

import signal
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Literal, NamedTuple, cast

from dialectgen.diagnostics.messages import error
from dialectgen.ir.llvm.process import Limits, LlvmError, ask

_LIMITS = Limits(seconds=600)

Form = Literal["llvm", "asm", "obj"]


class Machine(NamedTuple):
    triple: str
    cpu: str = ""
    features: str = ""
    code_model: str = "small"


class Tuning(NamedTuple):
    level: int
    unrolls: bool = False
    reduces_strength: bool = True


class UnknownIntrinsicsError(Exception):
    """The arguments are names that begin with `llvm.` and mean nothing to LLVM."""


def require_posix() -> None:
    if sys.platform == "win32":
        raise error("compiling and running need Linux or macOS", hint="use WSL")


@cache
def host_machine() -> Machine:
    """The machine that this process runs on."""
    return Machine(*cast(Machine, ask("codegen.describe_host", limits=_LIMITS).result))


@cache
def data_layout(triple: str) -> str:
    machine = tuple(Machine(triple))
    return cast(str, ask("codegen.data_layout", machine, limits=_LIMITS).result)


def generate(
    texts: Sequence[str], machine: Machine, tuning: Tuning, form: Form
) -> bytes:
    """Links, optimises and compiles modules. Raises LlvmError."""
    arguments = list(texts), tuple(machine), tuple(tuning), form
    result, log = ask("codegen.generate", *arguments, limits=_LIMITS)
    unknown, code = cast(tuple[list[str], bytes], result)
    if unknown:
        raise UnknownIntrinsicsError(*unknown)
    if "is not a recognized" in log:  # LLVM would go on without the feature.
        raise LlvmError(log)
    return code


def run_passes(
    text: str, machine: Machine, steps: Sequence[str | int]
) -> tuple[str, str]:
    """The module after the steps, and what they printed. Raises LlvmError."""
    arguments = text, tuple(machine), list(steps)
    result, log = ask("codegen.run_passes", *arguments, limits=_LIMITS)
    return cast(str, result), log


def missing_symbols(names: Sequence[str]) -> list[str]:
    """The names that a worker would not find in the C library."""
    reply = ask("workers.missing_symbols", list(names), limits=_LIMITS)
    return cast(list[str], reply.result)


def start_worker(objects: Sequence[bytes], files: Sequence[int]) -> Callable[[], int]:
    """Runs `dialectgen_serve` of the objects in a new process.

    `files` become its standard input, output and error, and its arena. The result ends
    the process, and gives its exit status as `subprocess` would.
    """
    leash, theirs = socket.socketpair()
    with theirs:
        sent = [*files, theirs.fileno()]
        ask("workers.start", list(objects), limits=_LIMITS, files=sent)

    def stop() -> int:
        with leash, suppress(OSError, ValueError):
            leash.shutdown(socket.SHUT_WR)
            return int(leash.recv(16))
        return -signal.SIGKILL

    return stop

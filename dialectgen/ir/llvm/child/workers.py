"""Processes that load compiled code beside the C library, and serve calls to it."""

import ctypes
import os
import signal
import socket
import struct
import sys
from collections.abc import Callable
from functools import cache

from llvmlite import binding

from dialectgen.ir.llvm.child.codegen import describe_host, target_machine
from dialectgen.ir.llvm.libraries import missing_here, process_libraries

_SYSTEM_CALLS = ("read", "write", "mmap", "mprotect", "munmap", "fflush", "_exit")
_FAULTS = ("SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGTRAP")
_SIGNAL_STACK_BYTES = 1 << 18


@cache
def _mailbox() -> socket.socket:
    return socket.socket(fileno=int(os.environ["DIALECTGEN_FILES"]))


def start(objects: list[bytes]) -> None:
    """Forks a worker and its keeper, on the five files that the parent has sent."""
    _, files, _, _ = socket.recv_fds(_mailbox(), 1, 5)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Nobody waits for a keeper.
    _fork(lambda: _keep(objects, files))
    for file in files:
        os.close(file)


def _fork(run: Callable[[], None]) -> int:
    process = os.fork()
    if process == 0:
        try:
            run()
            os._exit(0)
        finally:
            os._exit(1)
    return process


def _keep(objects: list[bytes], files: list[int]) -> None:
    """Ends the worker once the last file is closed, and replies with its exit status.

    So a worker outlives a crash of LLVM's process, and never outlives its user.
    """
    for number, file in enumerate(files):
        os.dup2(file, number)
    os.closerange(len(files), max(files) + 1)
    leash = len(files) - 1
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    worker = _fork(lambda: _work(objects, leash))
    os.closerange(0, leash)
    os.read(leash, 1)
    os.kill(worker, signal.SIGKILL)
    os.write(leash, b"%d" % os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1]))


def _work(objects: list[bytes], leash: int) -> None:
    os.close(leash)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    libc = process_libraries()
    for name in _SYSTEM_CALLS:
        address = ctypes.cast(libc[name], ctypes.c_void_p).value or 0
        binding.add_symbol(f"dialectgen_os_{name.lstrip('_')}", address)
    engine = binding.create_mcjit_compiler(
        binding.parse_assembly(""), target_machine(describe_host(), 0)
    )
    for content in objects:
        engine.add_object_file(binding.ObjectFileRef.from_data(content))
    engine.finalize_object()
    stack = ctypes.create_string_buffer(_SIGNAL_STACK_BYTES)
    _catch_faults(libc, engine.get_function_address("dialectgen_on_fault"), stack)
    serve = engine.get_function_address("dialectgen_serve")
    ctypes.CFUNCTYPE(None, ctypes.c_int)(serve)(leash - 1)  # The arena's number.


def _catch_faults(
    libc: ctypes.CDLL, handler: int, stack: ctypes.Array[ctypes.c_char]
) -> None:
    """Installs a handler with SA_SIGINFO and SA_ONSTACK, which `signal` cannot do."""
    start, size = ctypes.addressof(stack), len(stack)
    if sys.platform == "darwin":
        area = struct.pack("PNi4x", start, size, 0)
        action = struct.pack("PIi", handler, 0, 0x41)
    else:
        area = struct.pack("PiN", start, 0, size)
        action = struct.pack("P128xiP", handler, 0x08000004, 0)
    libc.sigaltstack(area, None)
    for name in _FAULTS:
        libc.sigaction(getattr(signal, name).value, action, None)


def missing_symbols(names: list[str]) -> list[str]:
    return missing_here(names)

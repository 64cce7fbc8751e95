"""The child process in which LLVM generates and loads code. See `backend`.

Run as a script. It imports nothing of ours, so that it starts quickly.
"""

import ctypes
import itertools
import os
import pickle
import re
import resource
import signal
import socket
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from llvmlite import binding

_UNKNOWN_INTRINSIC = re.compile(
    r'^; Unknown intrinsic\n(?:;.*\n)*declare [^@]*@"?([^"(]+)', re.MULTILINE
)
# The index of a slice is an SME intrinsic's last i32, unless that is an immediate.
_SME_DECLARATION = re.compile(
    r"^declare .*@(llvm\.aarch64\.sme\.(?!ldr|str)[\w.]+)\((?:.*, )?i32( immarg)?[,)]",
    re.MULTILINE,
)
_CONSTANT_SLICE = re.compile(
    r"^(?P<before>  .*call .*@(?P<name>llvm\.aarch64\.sme\.[\w.]+)\((?:.*, )?i32 )"
    r"(?P<index>[1-9]|1[0-5])(?P<after>(?!.*, i32 )[,)].*)",
    re.MULTILINE,
)
_SYSTEM_CALLS = ("read", "write", "mmap", "mprotect", "munmap", "fflush", "_exit")
_FAULTS = ("SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGTRAP")
_SIGNAL_STACK_BYTES = 1 << 18

_Machine = tuple[str, str, str]


def _target_machine(machine: _Machine, level: int) -> binding.TargetMachine:
    triple, cpu, features = machine
    return binding.Target.from_triple(triple).create_target_machine(
        cpu, features, opt=level, reloc="pic", codemodel="small"
    )


def describe_host() -> _Machine:
    try:
        features = binding.get_host_cpu_features().flatten()
    except RuntimeError:
        features = ""
    return binding.get_process_triple(), binding.get_host_cpu_name(), features


def generate(
    texts: list[str], machine: _Machine, level: int, scheduled: bool, form: str
) -> tuple[list[str], bytes]:
    """Links `texts`. Returns the unknown intrinsics or, if there are none, the code."""
    with (
        binding.create_context() as context,
        _target_machine(machine, level) as generator,
        binding.parse_assembly(texts[0], context) as module,
    ):
        module.triple, module.data_layout = machine[0], str(generator.target_data)
        for text in texts[1:]:
            module.link_in(binding.parse_assembly(text, context))
        module.verify()
        if unknown := _UNKNOWN_INTRINSIC.findall(str(module)):
            return unknown, b""
        _optimize(module, generator, level, scheduled)
        text = str(module)
        if form == "llvm":
            return [], text.encode()
        if (mended := _hide_constant_slices(text)) == text:
            return [], _emit(module, generator, form)
        with binding.parse_assembly(mended, context) as other:
            return [], _emit(other, generator, form)


def _emit(
    module: binding.ModuleRef, generator: binding.TargetMachine, form: str
) -> bytes:
    if form == "obj":
        return generator.emit_object(module)
    generator.set_asm_verbosity(True)
    return generator.emit_assembly(module).encode()


def _hide_constant_slices(text: str) -> str:
    """Makes each small constant index of a ZA slice the sum of an opaque zero and itself.

    LLVM 22.1 splits such an index into a register and an offset, but may leave the
    number 0 where the register belongs. The optimiser makes these constants too, so this
    must come after it.
    """
    indexed = {name for name, last in _SME_DECLARATION.findall(text) if not last}
    numbers = itertools.count()

    def hide(call: re.Match[str]) -> str:
        if call["name"] not in indexed:
            return call[0]
        new = f"%dialectgen.slice.{next(numbers)}"
        return (
            f"{new}.f = call float @llvm.arithmetic.fence.f32(float 0.0)\n"
            f"{new}.i = bitcast float {new}.f to i32\n"
            f"{new} = add i32 {new}.i, {call['index']}\n"
            f"{call['before']}{new}{call['after']}"
        )

    return _CONSTANT_SLICE.sub(hide, text) if indexed else text


def _optimize(
    module: binding.ModuleRef,
    generator: binding.TargetMachine,
    level: int,
    scheduled: bool,
) -> None:
    """Leaves the loops of `scheduled` code as the lowering shaped them."""
    binding.set_option("dialectgen", f"-disable-lsr={int(scheduled)}")
    with binding.create_pipeline_tuning_options(level) as tuning:
        tuning.loop_unrolling = tuning.loop_interleaving = False
        tuning.loop_vectorization = tuning.slp_vectorization = not scheduled
        with (
            binding.create_pass_builder(generator, tuning) as builder,
            builder.getModulePassManager() as manager,
        ):
            manager.run(module, builder)


def start(objects: list[bytes]) -> int:
    """Forks a process that runs the objects, on the four files that the parent sends."""
    _, files, _, _ = socket.recv_fds(_files, 1, 4)
    process = os.fork()
    if process == 0:
        try:
            _run(objects, files)
        finally:
            os._exit(1)
    for file in files:
        os.close(file)
    return process


def _run(objects: list[bytes], files: list[int]) -> NoReturn:
    for number, file in enumerate(files):
        os.dup2(file, number)
    os.closerange(len(files), max(files) + 1)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.alarm(0)
    libc = ctypes.CDLL(None)
    with suppress(OSError):  # For 128-bit division and the like.
        ctypes.CDLL("libgcc_s.so.1", ctypes.RTLD_GLOBAL)
    for name in _SYSTEM_CALLS:
        address = ctypes.cast(libc[name], ctypes.c_void_p).value or 0
        binding.add_symbol(f"dialectgen_os_{name.lstrip('_')}", address)
    engine = binding.create_mcjit_compiler(
        binding.parse_assembly(""), _target_machine(describe_host(), 0)
    )
    for content in objects:
        engine.add_object_file(binding.ObjectFileRef.from_data(content))
    engine.finalize_object()
    stack = ctypes.create_string_buffer(_SIGNAL_STACK_BYTES)
    _catch_faults(libc, engine.get_function_address("dialectgen_on_fault"), stack)
    ctypes.CFUNCTYPE(None, ctypes.c_int)(
        engine.get_function_address("dialectgen_serve")
    )(len(files) - 1)
    os._exit(0)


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


def stop(process: int) -> int:
    """Ends a process that `start` made. Returns its status, as `subprocess` would."""
    with suppress(ProcessLookupError):
        os.kill(process, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])


def missing_symbols(names: list[str]) -> list[str]:
    """The names that no library of this process defines."""
    libc = ctypes.CDLL(None)
    return [name for name in names if not hasattr(libc, name)]


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides when to stop.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    binding.initialize_native_asmparser()
    services: list[Callable[..., object]] = [
        describe_host,
        generate,
        start,
        stop,
        missing_symbols,
    ]
    by_name = {service.__name__: service for service in services}
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with suppress(EOFError, BrokenPipeError):
        while True:
            name, arguments, seconds = pickle.load(sys.stdin.buffer)
            signal.alarm(seconds)
            try:
                reply = True, by_name[name](*arguments)
            except RuntimeError as failure:
                reply = False, str(failure)
            signal.alarm(0)
            pickle.dump(reply, replies)
            replies.flush()


if __name__ == "__main__":
    _files = socket.socket(fileno=int(os.environ.pop("DIALECTGEN_FILES")))
    serve()

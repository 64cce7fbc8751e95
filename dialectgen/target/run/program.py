"""Calling the functions of a module from Python."""

import codecs
import signal
import sys
import tempfile
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self, TextIO

from llvmlite import ir

from dialectgen.diagnostics import Diagnostic, DiagnosticError, Note
from dialectgen.diagnostics.messages import error
from dialectgen.ir import source_span
from dialectgen.passes.host.vector_length import VECTOR_LENGTHS
from dialectgen.rewrite.passes.lowerings import Passes, as_list
from dialectgen.target.codegen.compiler import check_request
from dialectgen.target.codegen.lowering import OnWarning, lower, private_copy
from dialectgen.target.codegen.machine_code import generate_code
from dialectgen.target.link.entries import Callables
from dialectgen.target.machines.targets import EngineName
from dialectgen.target.run.arguments import Frame, Guard
from dialectgen.target.run.counting import (
    LOG_OPTIONS,
    InstructionCount,
    count_instructions,
)
from dialectgen.target.run.engines import DEFAULT_SVL, Build, Engine, StaticEngine
from dialectgen.target.run.selection import Choice, choices
from dialectgen.target.run.session import Exit, Fault, Session

_LENGTH_REFUSED = 125
# By name, because Windows lacks some, and must be able to import this.
_SIGNALS = {
    "SIGILL": "ran an illegal instruction",
    "SIGTRAP": "trapped",
    "SIGFPE": "raised an arithmetic exception",
    "SIGABRT": "aborted",
}


class ExecutionError(DiagnosticError):
    """A call that did not return. `exit_status` is set if the function called `exit`."""

    exit_status: int | None = None


class Program:
    """A module that is compiled once, and whose functions run in another process.

    `engine` is `host`, `qemu`, `native`, or `auto` for `native` where the CPU can run the
    module and otherwise `host`. `target` defaults to `sme2` if the engine has it, and to
    `sme` if not. `passes` run before any other lowering.
    `objects` are AArch64 ELF objects that define functions which the module declares.
    What the program prints goes to `stdout`, or else to `sys.stdout`.
    """

    def __init__(
        self,
        module: ir.Module | str,
        *,
        engine: EngineName = "auto",
        target: str | None = None,
        passes: Passes = (),
        opt_level: int = 2,
        features: str = "",
        objects: Sequence[bytes] = (),
        stdout: TextIO | None = None,
        on_warning: OnWarning | None = None,
    ) -> None:
        *preferred, last = choices(engine, target, features)
        check_request(last.target, "obj", opt_level)
        listed = as_list(passes)

        def load(choice: Choice, on_warning: OnWarning | None) -> None:
            provided = choice.symbols_of(objects)
            copy = private_copy(module)
            lower(copy, choice.target, on_warning, listed)
            choice.check_features(copy)
            self._callables = Callables(copy, provided)
            functions = self._callables.functions
            self._build = Build(copy, functions, choice.target, opt_level, objects)
            self._engine: Engine = choice.make(self._build)
            self._engine_name = choice.name

        for choice in preferred:
            with suppress(DiagnosticError):  # It may need more than this CPU has.
                warnings: list[Diagnostic] = []
                load(choice, warnings.append)
                break
        else:
            warnings = []
            load(last, on_warning)
        if on_warning:
            for warning in warnings:
                on_warning(warning)
        self._stdout = stdout
        self._decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")
        self._assembly: str | None = None
        self._lock = threading.Lock()
        self._sessions: dict[int | None, Session] = {}
        self._close = weakref.finalize(self, _release, self._sessions, self._engine)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the program's processes. Garbage collection does so too."""
        self._close()

    def call(
        self,
        function: str,
        /,
        *arguments: object,
        svl: int | None = None,
        guard: Guard = "after",
        timeout: float | None = None,
    ) -> int | float | None:
        """Calls a function with numbers, and NumPy arrays or None for its pointers.

        `svl` is the streaming vector length in bits: by default 512, or the CPU's own on
        the `native` engine. Each array lies right against a guard page, at the end that
        `guard` names, and is copied back afterwards. If the function faults, or runs
        longer than `timeout` seconds, ExecutionError is raised and no array has changed.
        """
        frame, svl = self._frame(function, arguments, guard), self._length(svl)
        with self._lock:
            if svl not in self._sessions:
                self._sessions[svl] = self._engine.start(svl)
            try:
                return self._run(self._sessions[svl], function, frame, svl, timeout)
            except BaseException:
                self._sessions.pop(svl).close()
                raise

    def count(
        self,
        function: str,
        /,
        *arguments: object,
        svl: int | None = None,
        guard: Guard = "after",
        timeout: float | None = None,
    ) -> InstructionCount:
        """Calls a function as `call` does, in a new QEMU, and counts its instructions."""
        frame, svl = self._frame(function, arguments, guard), self._length(svl)
        engine = self._engine
        if self._engine_name != "qemu" or not isinstance(engine, StaticEngine):
            raise error("only the qemu engine counts instructions")
        if self._assembly is None:
            module, _, target, level, _ = self._build
            self._assembly = generate_code(module, target, "asm", level=level).decode()
        with tempfile.TemporaryDirectory(prefix="dialectgen-") as folder:
            path = Path(folder, "log")
            session = engine.start(svl, *LOG_OPTIONS, "-D", str(path))
            try:
                self._run(session, function, frame, svl, timeout)
            finally:
                session.close()
            with path.open(errors="replace") as log:
                return count_instructions(
                    log, engine.executable, function, self._assembly
                )

    def _frame(self, name: str, arguments: Sequence[object], guard: Guard) -> Frame:
        if not self._close.alive:
            raise ValueError("the program is closed")
        return Frame(self._callables.find(name)[1], arguments, guard)

    def _length(self, svl: int | None) -> int | None:
        if svl is None:
            return None if self._engine_name == "native" else DEFAULT_SVL
        if svl not in VECTOR_LENGTHS:
            raise ValueError(f"svl must be one of {VECTOR_LENGTHS}, not {svl!r}")
        return svl

    def _write(self, printed: bytes) -> None:
        stream = self._stdout or sys.stdout
        stream.write(self._decoder.decode(printed))
        stream.flush()

    def _run(
        self,
        session: Session,
        name: str,
        frame: Frame,
        svl: int | None,
        timeout: float | None,
    ) -> int | float | None:
        try:
            outcome = session.call(
                self._callables.find(name)[0], frame, timeout, self._write
            )
        except TimeoutError:
            what = f"did not return within {timeout} seconds"
            raise self._failure(name, what) from None
        if isinstance(outcome, Fault):
            raise self._fault(name, frame, outcome)
        if isinstance(outcome, Exit):
            raise self._exit(name, svl, outcome)
        if (offset := frame.stray_write(session.arena)) is not None:
            raise self._failure(name, f"wrote to {frame.describe(offset)}")
        return frame.read(session.arena)

    def _failure(self, name: str, what: str, *notes: str) -> ExecutionError:
        span = source_span(self._callables.find(name)[1])
        return ExecutionError(
            Diagnostic(f"@{name} {what}", span, notes=tuple(map(Note, notes)))
        )

    def _fault(self, name: str, frame: Frame, fault: Fault) -> ExecutionError:
        inner = self._engine.function_at(fault.counter)
        notes = [f"in @{inner}"] if inner and inner != name else []
        if what := _SIGNALS.get(signal.Signals(fault.signal).name):
            return self._failure(name, what, *notes)
        place = frame.describe(fault.offset) or f"address {fault.address:#x}"
        return self._failure(name, f"faulted at {place}", *notes)

    def _exit(self, name: str, svl: int | None, end: Exit) -> DiagnosticError:
        if self._engine_name == "native" and end.status == _LENGTH_REFUSED:
            return error(f"this CPU has no streaming vector length of {svl} bits")
        notes = end.log.splitlines()
        if end.status < 0:
            cause = signal.strsignal(-end.status)
            return self._failure(name, f"was ended by a signal: {cause}", *notes)
        failure = self._failure(name, f"exited with status {end.status}", *notes)
        failure.exit_status = end.status
        return failure


def _release(sessions: dict[int | None, Session], engine: Engine) -> None:
    while sessions:
        sessions.popitem()[1].close()
    engine.close()

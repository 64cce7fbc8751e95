"""The one child process in which LLVM parses, verifies, optimises and generates code.

LLVM aborts or crashes on some input: corrupt bitcode, very deep nesting, an instruction
that it cannot select. A child turns all of that into a message. It starts on first use,
serves every later request, and ends when this process closes its input.

A request is a function of `child/` by name, its arguments and its limits. A reply is
whether it succeeded, and its result or LLVM's message. Both travel by `marshal`.
"""

import atexit
import marshal
import os
import re
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast

_BASE_SECONDS, _SECONDS_PER_MEGABYTE = 60, 10
_BASE_MEMORY, _MEMORY_PER_BYTE = 1 << 30, 400
# Empty packages stand in for ours, whose `__init__` would import all of `ir`.
_START = """
import os, sys, types
sys.path[:] = sys.argv[2:]
for name, path in ("dialectgen", os.path.dirname(sys.argv[1])), ("dialectgen.ir", sys.argv[1]):
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__path__ = [path]
from dialectgen.ir.llvm.child.server import serve
serve()
"""

Wants = Literal["verdict", "text", "numbered text"]


class Limits(NamedTuple):
    seconds: float
    memory: int | None = None


class Reply(NamedTuple):
    """A request's result, and what LLVM wrote meanwhile."""

    result: object
    log: str


class Verdict(NamedTuple):
    """What LLVM made of a module. `text` is its own print, if that was asked for."""

    failure: Literal["", "parse", "verify", "crash", "limit"]
    message: str
    text: str = ""


class LlvmError(Exception):
    """LLVM gave up. The argument is what it said, which may be nothing."""


class LimitError(LlvmError):
    """LLVM ran out of the time or the memory that a request allowed."""


class _Child:
    def __init__(self) -> None:
        with ExitStack() as owned:
            self._log = owned.enter_context(tempfile.TemporaryFile(buffering=0))
            self._mailbox, theirs = map(owned.enter_context, socket.socketpair())
            home = Path(__file__).parents[1]
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, home, *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                pass_fds=[] if sys.platform == "win32" else [theirs.fileno()],
                env={**os.environ, "DIALECTGEN_FILES": str(theirs.fileno())},
            )
            theirs.close()
            self._owned = owned.pop_all()

    def is_running(self) -> bool:
        return self._process.poll() is None

    def ask(
        self, request: tuple[Any, ...], limits: Limits, files: Sequence[int]
    ) -> Reply:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        logged = self._log.tell()
        try:
            if files:
                socket.send_fds(self._mailbox, [b"."], files)
            marshal.dump((*request, *limits), requests)
            requests.flush()
            succeeded, result = marshal.load(replies)
        except (EOFError, OSError):
            self._process.wait()
            raise _post_mortem(self._logged_since(logged), limits) from None
        if not succeeded:
            raise LlvmError(result)
        return Reply(result, self._logged_since(logged))

    def _logged_since(self, position: int) -> str:
        self._log.seek(position)
        return self._log.read().decode(errors="replace").strip()

    def stop(self) -> None:
        self._process.kill()
        with suppress(OSError), self._owned, self._process:
            pass


def _post_mortem(last_words: str, limits: Limits) -> LlvmError:
    if "Timeout (" in last_words:
        return LimitError(f"LLVM ran past the limit of {limits.seconds} seconds")
    if limits.memory and re.search("out of memory|bad_alloc|MemoryError", last_words):
        megabytes = limits.memory >> 20
        return LimitError(f"LLVM ran past the limit of {megabytes} MB of memory")
    # A failed assertion comes after a path and a C++ signature, which help nobody.
    return LlvmError(re.sub(r".*: (?=Assertion)", "", last_words))


class _Connection:
    """The child that serves this process."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._child: _Child | None = None

    def child(self) -> _Child:
        with self._lock:
            if self._child is None or not self._child.is_running():
                self.close()
                self._child = _Child()
            return self._child

    def ask(
        self, request: tuple[Any, ...], limits: Limits, files: Sequence[int]
    ) -> Reply:
        with self._lock:
            try:
                return self.child().ask(request, limits, files)
            except LlvmError:
                raise
            except BaseException:
                self.close()  # Or its late reply would answer the next request.
                raise

    def close(self) -> None:
        if self._child is not None:
            self._child.stop()
            self._child = None


# By process id, because a fork must not share its parent's pipes or lock.
_connections: dict[int, _Connection] = {}


def _connection() -> _Connection:
    return _connections.setdefault(os.getpid(), _Connection())


def start_llvm() -> None:
    """Lets the child start up while this process does something else."""
    _connection().child()


@atexit.register
def stop_llvm() -> None:
    """Ends the child. A later request starts another."""
    _connection().close()


def ask(
    service: str, *arguments: object, limits: Limits, files: Sequence[int] = ()
) -> Reply:
    """Calls a function of `child/`, such as `parsing.answer`. Raises LlvmError."""
    return _connection().ask((service, arguments), limits, files)


def ask_llvm(content: str | bytes, wants: Wants) -> Verdict:
    """Parses and verifies text, or bitcode if `content` is bytes."""
    limits = Limits(
        _BASE_SECONDS + _SECONDS_PER_MEGABYTE * (len(content) >> 20),
        _BASE_MEMORY + _MEMORY_PER_BYTE * len(content),
    )
    try:
        reply = ask("parsing.answer", content, wants, limits=limits)
    except LimitError as failure:
        return Verdict("limit", str(failure))
    except LlvmError as failure:
        said = str(failure).splitlines()
        return Verdict("crash", f"LLVM stopped: {said[-1]}" if said else "LLVM crashed")
    return Verdict(*cast(Verdict, reply.result))

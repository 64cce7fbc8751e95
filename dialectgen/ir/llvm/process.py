"""LLVM's parser and verifier, kept in a child process.

LLVM aborts or crashes on some bad input: corrupt bitcode, very deep nesting, an old
intrinsic with the wrong operands. A child turns all of that into a message. It starts on
first use, serves every later request, and ends when this process closes its input.
"""

import atexit
import marshal
import os
import re
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

_BASE_SECONDS, _SECONDS_PER_MEGABYTE = 60, 10
_BASE_MEMORY, _MEMORY_PER_BYTE = 1 << 30, 400
_START = (
    "import runpy, sys; sys.path[:] = sys.argv[2:];"
    "runpy.run_path(sys.argv[1], run_name='__main__')"
)

Wants = Literal["verdict", "text", "numbered text"]


class Verdict(NamedTuple):
    """What LLVM made of a module. `text` is its own print, if that was asked for."""

    failure: Literal["", "parse", "verify", "crash", "limit"]
    message: str
    text: str = ""


def script_command(script: Path) -> list[str]:
    """Runs a script in a new Python that finds modules where this one does."""
    return [sys.executable, "-P", "-c", _START, str(script), *map(str, sys.path)]


class _Child:
    def __init__(self) -> None:
        server = Path(__file__).with_name("server.py")
        self._log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 (closed in `stop`)
        self._process = subprocess.Popen(
            script_command(server),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
        )

    def is_running(self) -> bool:
        return self._process.poll() is None

    def ask(self, content: str | bytes, wants: Wants) -> Verdict:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        seconds = _BASE_SECONDS + _SECONDS_PER_MEGABYTE * (len(content) >> 20)
        memory = _BASE_MEMORY + _MEMORY_PER_BYTE * len(content)
        logged = self._log.tell()
        try:
            marshal.dump((content, wants, seconds, memory), requests)
            requests.flush()
            return Verdict(*marshal.load(replies))
        except (EOFError, OSError):
            self._process.wait()
            self._log.seek(logged)
            last_words = self._log.read().decode(errors="replace")
            return _post_mortem(last_words, seconds, memory)

    def stop(self) -> None:
        self._process.kill()
        with suppress(OSError), self._log, self._process:
            pass


def _post_mortem(last_words: str, seconds: int, memory: int) -> Verdict:
    if "Timeout (" in last_words:
        return Verdict("limit", f"LLVM ran past the limit of {seconds} seconds")
    if any(
        sign in last_words for sign in ("out of memory", "bad_alloc", "MemoryError")
    ):
        return Verdict(
            "limit", f"LLVM ran past the limit of {memory >> 20} MB of memory"
        )
    # A failed assertion comes after a path and a C++ signature, which help nobody.
    lines = re.sub(r".*: (?=Assertion)", "", last_words).strip().splitlines()
    return Verdict("crash", f"LLVM stopped: {lines[-1]}" if lines else "LLVM crashed")


class _Connection:
    """The child that serves this process."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._child: _Child | None = None

    def ask(self, content: str | bytes, wants: Wants) -> Verdict:
        with self._lock:
            if self._child is None or not self._child.is_running():
                self.close()
                self._child = _Child()
            try:
                return self._child.ask(content, wants)
            except BaseException:
                self.close()  # Or its late reply would answer the next request.
                raise

    def close(self) -> None:
        if self._child is not None:
            self._child.stop()
            self._child = None


# By process id, because a fork must not share its parent's pipes or lock.
_connections: dict[int, _Connection] = {}


def ask_llvm(content: str | bytes, wants: Wants) -> Verdict:
    """Parses and verifies text, or bitcode if `content` is bytes."""
    return _connections.setdefault(os.getpid(), _Connection()).ask(content, wants)


@atexit.register
def stop_llvm() -> None:
    """Ends the child. A later request starts another."""
    if connection := _connections.get(os.getpid()):
        connection.close()

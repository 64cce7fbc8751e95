"""A process that has loaded a program and serves calls to it.

The process runs `routines/serve.ll`, with a socket as its standard input. For each call
we fill the arena, a file that both sides map, and send four words: its size, the
function's number, and the offset and length of the table of ranges to protect. Five words
come back: a signal's number or 0, the arena's address, the faulting address as Linux and
as macOS report it, and the program counter.
"""

import mmap
import selectors
import signal
import socket
import struct
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from dialectgen.target.run.arguments import Frame

_REQUEST, _REPLY = struct.Struct("<4Q"), struct.Struct("<5Q")
_MOST_LOG_BYTES = 2000
_CHUNK_BYTES = 1 << 16


class Files(NamedTuple):
    """The file numbers that a serving process is given."""

    channel: int
    output: int
    log: int
    arena: int


# Starts a process. The result ends it, if it has not ended, and gives its exit status.
Launcher = Callable[[Files], Callable[[], int]]


class Fault(NamedTuple):
    """A signal that a call raised. `offset` is `address` less the arena's."""

    signal: int
    address: int
    offset: int
    counter: int


class Exit(NamedTuple):
    """The end of the process during a call, with a status as `subprocess` gives it."""

    status: int
    log: str


class Session:
    def __init__(self, launch: Launcher, *, darwin: bool = False) -> None:
        self._darwin = darwin
        self._channel, theirs = socket.socketpair()
        self._printed, output = socket.socketpair()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed in `close`)
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (closed in `close`)
        self._file.truncate(mmap.PAGESIZE)
        self.arena = mmap.mmap(self._file.fileno(), 0)
        self._stop: Callable[[], int] | None = None
        try:
            with theirs, output:
                log, arena = self._log.fileno(), self._file.fileno()
                self._stop = launch(Files(theirs.fileno(), output.fileno(), log, arena))
        except BaseException:
            self.close()
            raise

    def greet(self, vector_bytes: int) -> None:
        """Sends the first message that `routines/serve_linux.ll` expects."""
        with suppress(OSError):  # The first call finds out why the process ended.
            self._channel.sendall(struct.pack("<2I", self._file.fileno(), vector_bytes))

    def call(
        self,
        number: int,
        frame: Frame,
        timeout: float | None,
        write: Callable[[bytes], None],
    ) -> Fault | Exit | None:
        """Raises TimeoutError. After anything but None, the session is of no more use."""
        if frame.size > len(self.arena):
            self.arena.close()
            self._file.truncate(frame.size)
            self.arena = mmap.mmap(self._file.fileno(), 0)
        frame.write(self.arena)
        reply = b""
        with suppress(ConnectionError):
            request = frame.size, number, frame.table, len(frame.ranges)
            self._channel.sendall(_REQUEST.pack(*request))
        self._relay_output(timeout, write)
        with suppress(ConnectionError):
            reply = self._channel.recv(_REPLY.size)
        if len(reply) < _REPLY.size:
            status = self._end()
            self._log.seek(0)
            log = self._log.read(_MOST_LOG_BYTES).decode(errors="replace")
            return Exit(status, log.strip())
        raised, base, linux, darwin, counter = _REPLY.unpack(reply)
        address = darwin if self._darwin else linux
        return Fault(raised, address, address - base, counter) if raised else None

    def _relay_output(
        self, timeout: float | None, write: Callable[[bytes], None]
    ) -> None:
        """Passes on what the process prints, until its reply or its end is waiting."""
        deadline = None if timeout is None else time.monotonic() + timeout
        with selectors.PollSelector() as selector:
            selector.register(self._printed, selectors.EVENT_READ)
            selector.register(self._channel, selectors.EVENT_READ)
            while True:
                left = None if deadline is None else deadline - time.monotonic()
                ready = [key.fileobj for key, _ in selector.select(left)]
                if self._printed in ready:
                    if text := self._printed.recv(_CHUNK_BYTES):
                        write(text)
                    else:
                        selector.unregister(self._printed)
                elif ready:
                    return
                if left is not None and left <= 0:
                    raise TimeoutError

    def _end(self) -> int:
        stop, self._stop = self._stop, None
        return stop() if stop else -signal.SIGKILL

    def close(self) -> None:
        self._end()
        for each in (self._channel, self._printed, self.arena, self._file, self._log):
            each.close()

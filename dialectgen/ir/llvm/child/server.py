"""The loop that answers requests. `process` describes them."""

import faulthandler
import marshal
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

if sys.platform != "win32":
    import resource


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides when to stop.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    import_module("llvmlite.binding")  # While the parent prepares its first request.
    with suppress(EOFError, BrokenPipeError):
        while True:
            service, arguments, seconds, memory = marshal.load(sys.stdin.buffer)
            _limit_memory(memory)
            faulthandler.dump_traceback_later(seconds, exit=True)
            reply = _answer(service, arguments)
            faulthandler.cancel_dump_traceback_later()
            marshal.dump(reply, replies)
            replies.flush()


def _answer(service: str, arguments: tuple[object, ...]) -> tuple[bool, Any]:
    module, function = service.split(".")
    run = getattr(import_module(f"{__package__}.{module}"), function)
    try:
        return True, run(*arguments)
    except RuntimeError as failure:
        return False, str(failure)


if sys.platform == "win32":

    def _limit_memory(size: int | None) -> None:
        """Windows has no such limit."""

else:
    _INHERITED = resource.getrlimit(resource.RLIMIT_DATA)

    def _limit_memory(size: int | None) -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):  # A lower limit is in force already.
            limits = _INHERITED if size is None else (size, _INHERITED[1])
            resource.setrlimit(resource.RLIMIT_DATA, limits)

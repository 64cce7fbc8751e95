"""The child process in which LLVM parses, verifies and prints. See `process`.

Run as a script. It imports nothing of ours, so that it starts quickly.
"""

import faulthandler
import marshal
import os
import re
import signal
import sys
from contextlib import suppress

from llvmlite import binding

if sys.platform != "win32":
    import resource

_MADE_UP_NAME = re.compile(r"(\.\d+)+")
_METADATA_LINE = re.compile(r"^!.*%.*", re.MULTILINE)
_TYPE_DEFINITION = re.compile(r'^(%"[^"]*"|%\S+) = type ', re.MULTILINE)
_TYPE_NAME = re.compile(r'(%"[^"]*"|%[-\w.$]+)|"[^"]*"')
_ESCAPE = re.compile(rb"\\([0-9A-F]{2}|\\)")


def answer(content: str | bytes, wants: str) -> tuple[str, str, str]:
    """The stage that failed ("" if none), LLVM's message, and the module as LLVM prints it."""
    with binding.create_context() as context:
        try:
            if isinstance(content, bytes):
                module = binding.parse_bitcode(content, context)
            else:
                module = binding.parse_assembly(content, context)
        except (RuntimeError, UnicodeDecodeError) as failure:
            return "parse", _message(failure), ""
        with module:
            stage = message = ""
            try:
                module.verify()
            except (RuntimeError, UnicodeDecodeError) as failure:
                stage, message = "verify", _message(failure)
            if wants == "numbered text" and not stage:
                _drop_made_up_names(module)
            return stage, message, "" if wants == "verdict" else _printed(module)


def _drop_made_up_names(module: binding.ModuleRef) -> None:
    for value in (*module.global_variables, *module.functions):
        if value.linkage in (binding.Linkage.private, binding.Linkage.internal):
            _drop_made_up_name(value)
    for function in module.functions:
        for argument in function.arguments:
            _drop_made_up_name(argument)
        for block in function.blocks:
            _drop_made_up_name(block)
            for instruction in block.instructions:
                _drop_made_up_name(instruction)


def _drop_made_up_name(value: binding.ValueRef) -> None:
    with suppress(UnicodeDecodeError):
        if _MADE_UP_NAME.fullmatch(value.name):
            value.name = ""


def _message(failure: Exception) -> str:
    if isinstance(failure, UnicodeDecodeError):
        return failure.object.decode(errors="replace")
    return str(failure)


def _printed(module: binding.ModuleRef) -> str:
    """The module's text. LLVM leaves out structs that only attached metadata uses."""
    text = str(module)
    pending = _METADATA_LINE.findall(text)
    defined = {"", *_TYPE_DEFINITION.findall(text)} if pending else set()
    missing = []
    while pending:
        for name in _TYPE_NAME.findall(pending.pop()):
            if name not in defined:
                defined.add(name)
                with suppress(NameError, UnicodeDecodeError):
                    missing.append(f"{module.get_struct_type(_unquoted(name))}\n")
                    pending.append(missing[-1])
    return "".join(missing) + text


def _unquoted(name: str) -> str:
    def byte(escape: re.Match[bytes]) -> bytes:
        return b"\\" if escape[1] == b"\\" else bytes([int(escape[1], 16)])

    return _ESCAPE.sub(byte, name[1:].strip('"').encode()).decode()


def _limit_memory(size: int) -> None:
    if sys.platform != "win32":
        with suppress(ValueError, OSError):  # A lower limit is in force already.
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            _, hard = resource.getrlimit(resource.RLIMIT_DATA)
            resource.setrlimit(resource.RLIMIT_DATA, (size, hard))


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides when to stop.
    # The upgrade aborts on a broken module, and silently strips broken debug info.
    binding.set_option("dialectgen", "-disable-auto-upgrade-debug-info")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with suppress(EOFError, BrokenPipeError):
        while True:
            content, wants, seconds, memory = marshal.load(sys.stdin.buffer)
            _limit_memory(memory)
            faulthandler.dump_traceback_later(seconds, exit=True)
            reply = answer(content, wants)
            faulthandler.cancel_dump_traceback_later()
            marshal.dump(reply, replies)
            replies.flush()


if __name__ == "__main__":
    serve()

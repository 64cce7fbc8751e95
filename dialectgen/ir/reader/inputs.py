"""From a file or its contents to a module."""

import os
from pathlib import Path

from llvmlite import ir

from dialectgen.diagnostics import DiagnosticError, Source, Span
from dialectgen.diagnostics.decoding import plain_text
from dialectgen.diagnostics.messages import error
from dialectgen.ir.core.spelling import with_safe_characters
from dialectgen.ir.gc_pause import collector_paused
from dialectgen.ir.llvm.messages import diagnose
from dialectgen.ir.llvm.process import ask_llvm
from dialectgen.ir.reader.module import build_module

MOST_BYTES = 256 << 20
_BITCODE_MARKS = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")


def read_module(path: str | os.PathLike[str]) -> ir.Module:
    """Reads a file of LLVM text or bitcode. Raises DiagnosticError if it is not valid."""
    name = os.fspath(path)
    try:
        with Path(path).open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except (OSError, ValueError) as failure:
        reason = getattr(failure, "strerror", None) or failure
        raise error(f"cannot read {name}: {reason}") from None
    return parse_module(content, name=name)


def parse_module(content: str | bytes, *, name: str = "<string>") -> ir.Module:
    """Reads LLVM text, or the bytes of a text or bitcode file. Messages call it `name`."""
    if len(content) > MOST_BYTES:
        raise error(
            f"cannot read {name}: it is over the limit of {MOST_BYTES >> 20} MB"
        )
    if isinstance(content, bytes) and content.startswith(_BITCODE_MARKS):
        source = Source(name, "")
        verdict = ask_llvm(content, "text")
    else:
        source = _source(content, name)
        verdict = ask_llvm(with_safe_characters(source.text), "text")
    if verdict.failure:
        raise DiagnosticError(*diagnose(verdict, source))
    with collector_paused():
        return build_module(verdict.text, source)


def _source(content: str | bytes, name: str) -> Source:
    source = Source(name, plain_text(content))
    if (index := source.text.find("\0")) >= 0:
        message = "a NUL byte: this is neither LLVM text nor bitcode"
        raise error(message, Span(source, index, index + 1))
    return source

"""What `opt`, `compile` and `run` share: loading dialects, and reading the input."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

import click
from llvmlite import ir

from dialectgen.cli.loading import load, load_shipped
from dialectgen.cli.output import write_output
from dialectgen.cli.report import report
from dialectgen.diagnostics import DiagnosticError
from dialectgen.diagnostics.messages import has_errors
from dialectgen.runtime import parse_module, read_module, verify

__all__ = ["module_options", "write_output"]


def module_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds IN.ll and the options that name dialects; passes the verified `module`."""

    @click.argument("source", metavar="IN.ll")
    @click.option(
        "--load",
        "loads",
        metavar="MODULE",
        multiple=True,
        is_eager=True,
        help="Import dialects or passes: a module, a package, a .py file or a folder.",
    )
    @wraps(command)
    def reading(source: str, loads: tuple[str, ...], **options: Any) -> None:
        load_shipped()
        for name in loads:
            load(name)
        command(module=_read_verified(source), **options)

    return reading


def _read_verified(source: str) -> ir.Module:
    if source == "-":
        module = parse_module(sys.stdin.buffer.read(), name="<stdin>")
    else:
        module = read_module(source)
    found = verify(module)
    if has_errors(found):
        raise DiagnosticError(*found)
    report(found)
    return module

"""What `opt`, `compile`, `run` and `prove` share: loading dialects, and reading the input."""

import sys
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path

import click
from llvmlite import ir

from dialectgen.cli.discovery import load_configured, load_entry_points, make_importable
from dialectgen.cli.loading import (
    activate,
    load,
    load_shipped,
    load_sources,
    search_folder,
)
from dialectgen.cli.options import read_dialects, tablegen_options
from dialectgen.cli.report import report
from dialectgen.diagnostics import DiagnosticError
from dialectgen.diagnostics.messages import has_errors
from dialectgen.emit.python.modules import emit_python
from dialectgen.ir.reader.inputs import MOST_BYTES
from dialectgen.runtime import parse_module, read_module, verify


def dialect_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the arguments of `load_all`."""
    loads = click.option(
        "--load",
        "loads",
        metavar="MODULE",
        multiple=True,
        help="Import dialects or passes: a module, a package, a .py file or a folder.",
    )
    defs = click.option(
        "--defs",
        metavar="FILE.td",
        multiple=True,
        help="Load the dialects that a file defines, with no generation step.",
    )
    return loads(defs(tablegen_options(command)))


def module_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds IN.ll and the options that name dialects; passes the verified `module`.

    A command that is told to `keep_going` verifies it by itself.
    """

    @click.argument("source", metavar="IN.ll")
    @dialect_options
    @click.option(
        "--no-discover",
        is_flag=True,
        help="Leave out the project's and installed packages' dialects and passes.",
    )
    @wraps(command)
    def reading(
        source: str,
        loads: tuple[str, ...],
        defs: tuple[str, ...],
        include_dirs: tuple[str, ...],
        defines: tuple[str, ...],
        no_discover: bool,
        **options: object,
    ) -> None:
        if source == "-" and "-" in defs:
            raise click.UsageError("IN.ll and --defs cannot both be standard input")
        load_all(defs, include_dirs, defines, loads, discovers=not no_discover)
        read = _read if options.get("keep_going") else read_verified
        command(module=read(source), **options)

    return reading


def load_all(
    defs: Sequence[str],
    include_dirs: Sequence[str],
    defines: Sequence[str],
    loads: Sequence[str],
    *,
    user_predicates: bool = True,
    discovers: bool = False,
) -> None:
    """What comes later overrides what came before."""
    load_shipped()
    modules = {}
    if defs:
        model = read_dialects(defs, include_dirs, defines)
        search_folder(Path.cwd())  # A definition's predicates may be the user's Python.
        modules = load_sources(
            emit_python(model, user_predicates=user_predicates, meanings=True)
        )
    elif discovers:
        modules = load_configured(include_dirs, defines)
    make_importable(modules, as_output=not defs)
    if discovers:
        load_entry_points()
    for module in modules.values():
        activate(module)
    for name in loads:
        load(name)


def _read(source: str) -> ir.Module:
    if source == "-":
        return parse_module(sys.stdin.buffer.read(MOST_BYTES + 1), name="<stdin>")
    return read_module(source)


def read_verified(source: str) -> ir.Module:
    module = _read(source)
    found = verify(module)
    if has_errors(found):
        raise DiagnosticError(*found)
    report(found)
    return module

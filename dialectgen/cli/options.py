"""The options of every command that reads TableGen."""

import sys
from collections.abc import Callable, Sequence
from typing import ParamSpec

import click

from dialectgen.cli.config import project_config
from dialectgen.cli.report import report
from dialectgen.diagnostics.messages import error
from dialectgen.model.dialect import Model
from dialectgen.model.load import load_model
from dialectgen.tablegen import Records, load
from dialectgen.tablegen.limits import FILE_SIZE

_Parameters = ParamSpec("_Parameters")


check_option = click.option(
    "--check", is_flag=True, help="Write nothing; show a diff and exit 1 if stale."
)
dialect_option = click.option(
    "--dialect", "dialects", multiple=True, metavar="NAME", help="Only this dialect."
)


def tablegen_options(
    command: Callable[_Parameters, None],
) -> Callable[_Parameters, None]:
    """Adds `include_dirs` and `defines`, each followed by the project's own."""
    include = click.option(
        "-I",
        "include_dirs",
        multiple=True,
        metavar="DIR",
        help="Look for includes here first.",
        callback=lambda _, __, given: (*given, *project_config().include_dirs),
    )
    define = click.option(
        "-D",
        "defines",
        multiple=True,
        metavar="NAME",
        help="Define a preprocessor macro.",
        callback=lambda _, __, given: (*given, *project_config().defines),
    )
    return include(define(command))


def files_or_configured(files: Sequence[str]) -> Sequence[str]:
    files = files or project_config().files
    if not files:
        raise click.UsageError("give a .td file, or set `files` in [tool.dialectgen]")
    return files


def read_standard_input() -> bytes:
    """Stops just past the limit on a .td file, so that endless input is refused."""
    return sys.stdin.buffer.read(FILE_SIZE.most + 1)


def load_files(
    files: Sequence[str],
    include_dirs: Sequence[str],
    defines: Sequence[str],
    only: Sequence[str] = (),
) -> Model:
    """Loads files, or standard input for `-`."""
    stdin = read_standard_input() if "-" in files else None
    return load_model(
        files, include_dirs=include_dirs, defines=defines, only=only, stdin=stdin
    )


def read_model(
    files: Sequence[str],
    include_dirs: Sequence[str],
    defines: Sequence[str],
    only: Sequence[str] = (),
) -> Model:
    """Like `load_files`, and reports their warnings."""
    model = load_files(files, include_dirs, defines, only)
    disabled = project_config().disable
    report(each for each in model.warnings if each.code not in disabled)
    return model


def read_dialects(
    files: Sequence[str],
    include_dirs: Sequence[str],
    defines: Sequence[str],
    only: Sequence[str] = (),
) -> Model:
    """Like `read_model`, for a command that has nothing to do without a dialect."""
    model = read_model(files, include_dirs, defines, only)
    if not model.dialects:
        hint = 'add `def MyDialect : Dialect { let name = "my"; }`'
        raise error(f"no dialect is defined in {', '.join(files)}", hint=hint)
    return model


def read_records(
    file: str, include_dirs: Sequence[str], defines: Sequence[str]
) -> Records:
    """Loads a file, or standard input for `-`, and reports its warnings."""
    text = read_standard_input() if file == "-" else None
    name = file if text is None else "<stdin>"
    records = load(name, include_dirs=include_dirs, defines=defines, text=text)
    report(records.diagnostics)
    return records

"""Running `dialectgen` and FileCheck in this process."""

import gc
import sys
from contextlib import contextmanager

import click
from click.testing import CliRunner
from filecheck.matcher import Matcher
from filecheck.options import parse_argv_options

from dialectgen.cli.loading import load_shipped
from dialectgen.cli.main import main
from dialectgen.rewrite.passes import base as passes
from dialectgen.runtime.ops import registry
from dialectgen.testing.run_lines import Outcome


@contextmanager
def _isolated():
    """Undoes what a command does to the process, `--load` and `--defs` above all."""
    load_shipped()
    dialects, known_passes = registry.active_tables(), dict(passes.registry)
    argv, path, modules = sys.argv, list(sys.path), set(sys.modules)
    thresholds, finders = gc.get_threshold(), list(sys.meta_path)
    try:
        yield
    finally:
        added = tuple(folder for folder in sys.path if folder not in path)
        for name in set(sys.modules) - modules:
            file = getattr(sys.modules[name], "__file__", None) or ""
            if sys.modules[name].__name__.startswith("_loaded_") or (
                file.startswith(added) and not name.startswith("dialectgen")
            ):
                del sys.modules[name]
        sys.argv, sys.path[:], sys.meta_path[:] = argv, path, finders
        gc.set_threshold(*thresholds)
        passes.registry.clear()
        passes.registry.update(known_passes)
        registry._dialects.clear()
        for dialect in dialects:
            dialect.activate()


def _invoke(function, stdin):
    command = click.Command("test", callback=function)
    return CliRunner().invoke(command, input=stdin, catch_exceptions=False)


def dialectgen(*args, stdin=b""):
    """Gives click's result: `exit_code`, `stdout`, `stderr`, and both as `output`."""
    with _isolated():
        sys.argv = ["dialectgen", *map(str, args)]
        return _invoke(main, stdin)


def filecheck(*args, stdin=b""):
    def check():
        options = parse_argv_options(["FileCheck", *map(str, args)])
        sys.exit(Matcher.from_opts(options).run())

    return _invoke(check, stdin)


def _as_program(command):
    def program(arguments, data, merges):
        result = command(*arguments, stdin=data)
        output = result.output_bytes if merges else result.stdout_bytes
        return Outcome(result.exit_code, output, result.stderr_bytes)

    return program


# For RUN lines, which are much quicker without a process for each command.
IN_PROCESS = {
    "dialectgen": _as_program(dialectgen),
    "FileCheck": _as_program(filecheck),
}

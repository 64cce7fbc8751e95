"""The `dialectgen` command: picks a subcommand and turns bad input into exit status 1."""

import atexit
import gc
import sys
from importlib import import_module

import click

from dialectgen.cli.report import report
from dialectgen.cli.streams import checked_streams
from dialectgen.diagnostics import Diagnostic, DiagnosticError
from dialectgen.diagnostics.suggest import did_you_mean

# Each is `command` in the module of that name in `commands`, imported only when it runs, so that
# generating never loads llvmlite or a possibly broken generated module.
_COMMANDS = {
    "generate": "Write a Python module for each dialect (the default).",
    "new": "Make a package with a dialect, a pass, a test and CI settings.",
    "dump": "Print the dialect model, or the TableGen records, as JSON.",
    "intrinsics": "Write a Python module for LLVM intrinsics, from LLVM's records.",
    "check": "Report errors and lints in dialect definitions.",
    "fmt": "Format TableGen files.",
    "lsp": "Serve an editor as a language server.",
    "diff": "Say what a change to a dialect breaks.",
    "prove": "Prove that patterns, or changes to functions, are right.",
    "doc": "Write a Markdown reference for each dialect.",
    "opt": "Verify a module and run passes over it.",
    "compile": "Lower a module to LLVM IR, assembly, an object or an executable.",
    "run": "Compile a module and run its main function.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        command: click.Command = import_module(
            f"dialectgen.cli.commands.{cmd_name}"
        ).command
        return command

    def format_commands(
        self, ctx: click.Context, formatter: click.HelpFormatter
    ) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in {*_COMMANDS, *ctx.help_option_names, "--version"}:
            if args[0].isalpha() and (hint := did_you_mean(args[0], _COMMANDS)):
                ctx.fail(f"no such command '{args[0]}'; {hint}")
            args = ["generate", *args]
        return super().parse_args(ctx, args)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    options_metavar="FILE.td... -o DIR |",
)
@click.version_option(package_name="dialectgen")
def dialectgen() -> None:
    """Typed Python op classes, builders, verifiers and visitors from TableGen.

    Run `dialectgen COMMAND --help` for a command's options.
    """


def main() -> None:
    # A run builds large object graphs that live until it ends; collecting is wasted.
    gc.set_threshold(200_000, 20, 100)
    atexit.register(gc.freeze)
    try:
        with checked_streams():
            dialectgen(prog_name="dialectgen")
    except DiagnosticError as failure:
        report(failure.diagnostics)
        sys.exit(1)
    except OSError as failure:
        place = f"{failure.filename}: " if failure.filename else ""
        report([Diagnostic(f"{place}{failure.strerror or failure}")])
        sys.exit(1)

"""`dialectgen compile`: lower a module, and generate code for it."""

import sys

import click
from llvmlite import ir

from dialectgen.cli.ir_input import module_options
from dialectgen.cli.output import write_output
from dialectgen.cli.passes_option import parse_passes, passes_option
from dialectgen.cli.report import report
from dialectgen.cli.user_exceptions import reporting_failures
from dialectgen.diagnostics import Diagnostic
from dialectgen.ir.llvm.backend import require_posix
from dialectgen.ir.llvm.process import start_llvm
from dialectgen.target.codegen.compiler import EMITS, Emit, check_request, emit_lowered
from dialectgen.target.codegen.lowering import lower
from dialectgen.target.machines.catalog import TARGETS, find_target

level_option = click.option(
    "-O",
    "level",
    type=click.IntRange(0, 3),
    default=2,
    show_default=True,
    help="LLVM's optimisation level.",
)
features_option = click.option(
    "--features", default="", metavar="+A,+B", help="Further LLVM features."
)


def warn(warning: Diagnostic) -> None:
    report([warning])


class Compiling(click.Command):
    def invoke(self, ctx: click.Context) -> object:
        require_posix()
        start_llvm()
        return super().invoke(ctx)


@click.command(cls=Compiling)
@module_options
@click.option("--target", type=click.Choice(list(TARGETS)), required=True)
@click.option("--emit", type=click.Choice(EMITS), default="asm", show_default=True)
@click.option(
    "--wave",
    type=click.Choice([32, 64]),
    default=32,
    show_default=True,
    help="The lanes of a wave, for gfx1100.",
)
@passes_option
@level_option
@features_option
@click.option("-o", "output", metavar="OUT", default="-", help="Where to write.")
def command(
    module: ir.Module,
    target: str,
    emit: Emit,
    wave: int,
    pipelines: tuple[str, ...],
    level: int,
    features: str,
    output: str,
) -> None:
    """Lower a module to LLVM IR, assembly, an object, an executable or a C header.

    IN.ll is LLVM text or bitcode; `-` is standard input.
    """
    machine = find_target(target, wave=wave, features=features)
    check_request(machine, emit, level, "kernel" if output == "-" else output)
    if emit in ("obj", "exe") and output == "-" and sys.stdout.isatty():
        raise click.UsageError(f"--emit {emit} is not text: name a file with -o")
    passes = parse_passes(pipelines)
    with reporting_failures("a pass failed"):
        lower(module, machine, warn, passes)
    code = emit_lowered(module, machine, emit, level, warn)
    write_output(output, code, executable=emit == "exe")

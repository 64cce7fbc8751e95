"""`dialectgen compile`: lower a module, and generate code for it."""

import sys

import click
from llvmlite import ir

from dialectgen.cli.ir_input import module_options
from dialectgen.cli.output import write_output
from dialectgen.cli.report import report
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


class Compiling(click.Command):
    def invoke(self, ctx: click.Context) -> object:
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
@level_option
@features_option
@click.option("-o", "output", metavar="OUT", default="-", help="Where to write.")
def command(
    module: ir.Module,
    target: str,
    emit: Emit,
    wave: int,
    level: int,
    features: str,
    output: str,
) -> None:
    """Lower a module to LLVM IR, assembly, an object or a static Linux executable.

    IN.ll is LLVM text or bitcode; `-` is standard input.
    """
    machine = find_target(target, wave=wave, features=features)
    check_request(machine, emit, level, "kernel" if output == "-" else output)
    if emit in ("obj", "exe") and output == "-" and sys.stdout.isatty():
        raise click.UsageError(f"--emit {emit} is not text: name a file with -o")
    lower(module, machine, lambda warning: report([warning]))
    code = emit_lowered(module, machine, emit, level)
    write_output(output, code, executable=emit == "exe")

"""`dialectgen run`: compile a module, and run its `main`."""

import sys

import click
from llvmlite import ir

from dialectgen.cli.commands.compile import (
    Compiling,
    features_option,
    level_option,
    warn,
)
from dialectgen.cli.ir_input import module_options
from dialectgen.cli.passes_option import parse_passes, passes_option
from dialectgen.cli.user_exceptions import reporting_failures
from dialectgen.passes.host.vector_length import VECTOR_LENGTHS
from dialectgen.target import ExecutionError, Program
from dialectgen.target.link.entries import find_main
from dialectgen.target.machines.catalog import TARGETS
from dialectgen.target.machines.targets import EngineName
from dialectgen.target.run.selection import ENGINES


@click.command(cls=Compiling)
@module_options
@click.option(
    "--engine",
    type=click.Choice(ENGINES),
    default="auto",
    show_default=True,
    help="auto is native if this CPU can run the module, and otherwise host.",
)
@click.option(
    "--svl",
    type=click.Choice(VECTOR_LENGTHS),
    help="The streaming vector length in bits.  [default: 512, or the CPU's own]",
)
@click.option(
    "--target",
    type=click.Choice([name for name, each in TARGETS.items() if each.engines]),
    help="What to lower for.  [default: sme2 if the engine has it, or else sme]",
)
@passes_option
@level_option
@features_option
def command(
    module: ir.Module,
    engine: EngineName,
    svl: int | None,
    target: str | None,
    pipelines: tuple[str, ...],
    level: int,
    features: str,
) -> None:
    """Compile a module and run its main function, whose result is the exit status.

    IN.ll is LLVM text or bitcode; `-` is standard input.
    """
    passes = parse_passes(pipelines)
    # No arguments: a count of 0, and a list that holds only its closing null.
    arguments = (0, bytearray(8)) if find_main(module).args else ()
    with reporting_failures("a pass failed"):
        program = Program(
            module,
            engine=engine,
            target=target,
            passes=passes,
            opt_level=level,
            features=features,
            on_warning=warn,
        )
    with program:
        try:
            status = program.call("main", *arguments, svl=svl)
        except ExecutionError as failure:
            if failure.exit_status is None or failure.diagnostics[0].notes:
                raise
            status = failure.exit_status
    sys.exit(int(status or 0) % 256)

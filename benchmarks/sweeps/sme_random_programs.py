"""Checks many random programs over tile ops against a NumPy interpretation of the ops."""

import sys
from pathlib import Path

import click
from llvmlite import ir

from dialectgen.diagnostics import Diagnostic
from dialectgen.target import Program

sys.path.insert(0, str(Path(__file__).parents[2]))

from oracles.sme_kernels import VECTOR_LENGTHS
from oracles.sme_programs import build_program, check_program

BATCH = 10


@click.command(help=__doc__)
@click.option("--first", default=0, help="The first seed.")
@click.option("--count", default=500, help="How many programs.")
@click.option("--engine", type=click.Choice(["host", "qemu"]), default="qemu")
def main(first: int, count: int, engine: str) -> None:
    spills: list[Diagnostic] = []
    runs = 0
    for start in range(first, first + count, BATCH):
        seeds = range(start, min(start + BATCH, first + count))
        module = ir.Module()
        functions = {seed: build_program(module, seed) for seed in seeds}
        with Program(module, engine=engine, on_warning=spills.append) as program:
            for seed, function in functions.items():
                for run, svl in enumerate((128,) * 5 + (256, VECTOR_LENGTHS[seed % 5])):
                    check_program(program, function, svl=svl, seed=8 * seed + run)
                    runs += 1
    print(
        f"{count} programs, {len(spills)} spilled tiles, {runs} runs on {engine}: all agree"
    )


if __name__ == "__main__":
    main()

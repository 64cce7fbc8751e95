"""Checks matmuls of every element type against NumPy, between guard pages.

Each kernel runs at all five vector lengths, on sizes around the edges of tiles, unrolled
loops and blocks. Every such value of M, N and K occurs in each sample.
"""

import itertools
import sys
from pathlib import Path

import click
import numpy as np

from dialectgen.target import Program

sys.path.insert(0, str(Path(__file__).parents[2]))

from oracles import matmul_cases as cases


@click.command(help=__doc__)
@click.argument("kinds", nargs=-1, type=click.Choice(list(cases.KINDS)))
@click.option("--engine", type=click.Choice(["host", "qemu"]), default="qemu")
@click.option("--samples", default=1, help="How many samples of the sizes.")
@click.option("--seed", default=0)
def main(kinds: tuple[str, ...], engine: str, samples: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    kernels = itertools.product(kinds or cases.KINDS, ("sme", "sme2"), (False, True))
    for name, target, accumulate in kernels:
        kind, runs = cases.KINDS[name], 0
        module = cases.kernel_module(kind, accumulate=accumulate)
        with Program(module, engine=engine, target=target) as program:
            for svl in cases.VECTOR_LENGTHS:
                shapes = cases.block_shapes(kind, svl)
                for _ in range(samples):
                    shapes += cases.sample_shapes(rng, kind, svl)
                cases.check_shapes(
                    program, kind, shapes, rng, svl=svl, accumulate=accumulate
                )
                runs += len(shapes)
        product = "C += AB" if accumulate else "C = AB"
        print(f"{name}, {target}, {product}: {runs} runs on {engine} agree", flush=True)


if __name__ == "__main__":
    main()

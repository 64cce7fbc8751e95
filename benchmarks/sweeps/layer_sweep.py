"""Checks every form of layer against NumPy, on every target and at every vector length.

The shapes are empty, ragged and larger than a block, and lie against guard pages. With no
WORD, all forms run; otherwise those whose name has one of the words.
"""

import sys
from pathlib import Path

import click
import numpy as np

from dialectgen.target import Program

sys.path.insert(0, str(Path(__file__).parents[2]))

from oracles import layer_cases as cases
from oracles.matmul_cases import VECTOR_LENGTHS

# Each is a target, an engine and features.
MACHINES = {
    "sme": ("sme", "qemu", ""),
    "sme2": ("sme2", "qemu", ""),
    "emulated": ("sme2", "host", ""),
    "neon": ("neon", "qemu", ""),
    "widening": ("neon", "qemu", "-dotprod"),
    "host": ("host", "native", ""),
}


def sweep(layer: cases.Layer, machine: str, lengths: list[int], seed: int) -> int:
    target, engine, features = MACHINES[machine]
    rng, total = np.random.default_rng(seed), 0
    module = cases.layer_module(layer)
    with Program(module, target=target, engine=engine, features=features) as program:
        for svl in lengths if target.startswith("sme") else [None]:
            shapes = cases.ragged_shapes(layer, rng, svl or 128)
            if engine != "host":
                shapes += cases.large_shapes(layer, svl or 2048)
            cases.check_layer(program, layer, shapes, rng, svl)
            total += len(shapes)
    return total


@click.command(help=__doc__)
@click.argument("words", nargs=-1, metavar="[WORD]...")
@click.option("--machine", "machines", multiple=True, type=click.Choice(list(MACHINES)))
@click.option("--svl", "lengths", multiple=True, type=int, default=VECTOR_LENGTHS)
@click.option("--seed", default=0)
def main(words: list[str], machines: list[str], lengths: list[int], seed: int) -> None:
    total = failures = 0
    for layer in cases.LAYERS:
        if words and not any(word in str(layer) for word in words):
            continue
        for machine in machines or MACHINES:
            try:
                total += sweep(layer, machine, lengths, seed)
            except Exception as failure:  # noqa: BLE001
                print(f"{layer} on {machine}: {failure!r}"[:400], flush=True)
                failures += 1
    print(f"{total:,} cases agree with NumPy; {failures} kernels failed")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()

"""Checks every form of layer against NumPy, on every target and at every vector length.

The shapes are empty, ragged and larger than a block, and lie against guard pages. With no
WORD, all forms run; otherwise those whose name has one of the words.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from dialectgen.target import Program

sys.path.insert(0, str(Path(__file__).parents[2]))

from oracles import layer_cases as cases
from oracles.matmul_cases import VECTOR_LENGTHS, with_stack_probe


class Machine(NamedTuple):
    target: str
    engine: str = "qemu"
    features: str = ""
    passes: str = ""
    copies: int = 1


MACHINES = {
    "sme": Machine("sme"),
    "sme2": Machine("sme2"),
    "shared": Machine("sme2", copies=2),
    # So small a cache makes every product large, with many blocks and with prefetches.
    "small-cache": Machine("sme2", passes="lower-to-sme{sme2=true cache-kib=1}"),
    "emulated": Machine("sme2", "host"),
    "neon": Machine("neon"),
    "widening": Machine("neon", features="-dotprod"),
    "host": Machine("host", "native"),
}


def sweep(
    layer: cases.Layer, machine: Machine, lengths: list[int], seed: int
) -> tuple[int, int]:
    """The number of cases, and the most stack that one took."""
    rng, total, stack = np.random.default_rng(seed), 0, 0
    text = with_stack_probe(cases.layer_module(layer, machine.copies), "layer")
    is_emulated = machine.engine == "host"
    target, engine, features, passes, _ = machine
    with Program(
        text, target=target, engine=engine, features=features, passes=passes
    ) as program:
        for svl in lengths if machine.target.startswith("sme") else [None]:
            shapes = cases.ragged_shapes(layer, rng, svl or 128)
            if not is_emulated:
                shapes += cases.large_shapes(layer, svl or 2048)
            stack = max(stack, cases.check_layer(program, layer, shapes, rng, svl))
            total += len(shapes)
    # The emulation keeps its vectors on the stack as well.
    return total, 0 if is_emulated else stack


@click.command(help=__doc__)
@click.argument("words", nargs=-1, metavar="[WORD]...")
@click.option("--machine", "machines", multiple=True, type=click.Choice(list(MACHINES)))
@click.option("--svl", "lengths", multiple=True, type=int, default=VECTOR_LENGTHS)
@click.option("--seed", default=0)
def main(words: list[str], machines: list[str], lengths: list[int], seed: int) -> None:
    total = failures = deepest = 0
    for layer in cases.LAYERS:
        if words and not any(word in str(layer) for word in words):
            continue
        for machine in machines or MACHINES:
            try:
                count, stack = sweep(layer, MACHINES[machine], lengths, seed)
                assert stack <= cases.MOST_STACK, f"took {stack:,} bytes of stack"
                total, deepest = total + count, max(deepest, stack)
            except Exception as failure:  # noqa: BLE001
                print(f"{layer} on {machine}: {failure!r}"[:400], flush=True)
                failures += 1
    print(f"{total:,} cases agree with NumPy; {failures} kernels failed")
    print(f"The most stack that one took is {deepest:,} bytes")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()

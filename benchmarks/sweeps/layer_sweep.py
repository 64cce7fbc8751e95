"""Checks every form of layer against NumPy, on every target and at every vector length.

The shapes are empty, ragged and larger than a block, and lie against guard pages. With no
WORD, all forms run; otherwise those whose name has one of the words.

Sizes are given at run time. With --constants they are compiled in, a program for each shape.
"""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
from llvmlite import ir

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


def compiled(module: ir.Module, machine: Machine) -> Program:
    target, engine, features, passes, _ = machine
    has_layer = "layer" in module.globals
    text = with_stack_probe(module, "layer") if has_layer else str(module)
    return Program(text, target=target, engine=engine, features=features, passes=passes)


class Specializer(NamedTuple):
    """Stands for a layer's program, and compiles each call with its numbers as constants."""

    layer: cases.Layer
    machine: Machine
    rng: np.random.Generator

    def call(self, name: str, *arguments: Any, **options: Any) -> Any:
        # In half the calls a few stay variable, as a batch's rows often do.
        share = self.rng.choice([1, 0.8])
        numbers = {
            position: each
            for position, each in enumerate(arguments)
            if isinstance(each, int) and self.rng.random() < share
        }
        constants = "layer" if name == "stack_bytes" else name, numbers
        module = cases.layer_module(self.layer, self.machine.copies, constants)
        try:
            with compiled(module, self.machine) as program:
                return program.call(name, *arguments, **options)
        except Exception as failure:
            raise AssertionError(f"{constants}, {options}: {failure}") from failure


def shapes_for(
    layer: cases.Layer, machine: Machine, svl: int | None, rng: np.random.Generator
) -> list[Any]:
    shapes: list[Any] = cases.ragged_shapes(layer, rng, svl or 128)
    if machine.engine != "host":
        shapes += cases.large_shapes(layer, svl or 2048)
    return shapes


def sweep(
    layer: cases.Layer, machine: Machine, lengths: list[int], seed: int, constants: int
) -> tuple[int, int]:
    """The number of cases, and the most stack that one took."""
    rng = np.random.default_rng([seed, *f"{layer} {machine}".encode()])
    work = [
        (svl, shape)
        for svl in (lengths if machine.target.startswith("sme") else [None])
        for shape in shapes_for(layer, machine, svl, rng)
    ]
    if constants:
        work = [work[each] for each in rng.permutation(len(work))[:constants]]
    with (
        nullcontext(Specializer(layer, machine, rng))
        if constants
        else compiled(cases.layer_module(layer, machine.copies), machine)
    ) as program:
        stack = max(
            cases.check_layer(program, layer, [shape], rng, svl) for svl, shape in work
        )
    # The emulation keeps its vectors on the stack as well.
    return len(work), 0 if machine.engine == "host" else stack


@click.command(help=__doc__)
@click.argument("words", nargs=-1, metavar="[WORD]...")
@click.option("--machine", "machines", multiple=True, type=click.Choice(list(MACHINES)))
@click.option("--svl", "lengths", multiple=True, type=int, default=VECTOR_LENGTHS)
@click.option("--seed", default=0)
@click.option(
    "--constants",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Take N shapes for each form and machine, with constant sizes.",
)
def main(
    words: list[str], machines: list[str], lengths: list[int], seed: int, constants: int
) -> None:
    total = failures = deepest = 0
    for layer in cases.LAYERS:
        if words and not any(word in str(layer) for word in words):
            continue
        for machine in machines or MACHINES:
            try:
                count, stack = sweep(layer, MACHINES[machine], lengths, seed, constants)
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

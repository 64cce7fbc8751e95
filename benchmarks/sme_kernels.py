"""Counts the instructions that matmul kernels execute under QEMU, and times compiling one.

A count runs from the kernel's entry to its return, so it includes packing. It is not a
count of cycles. Every counted product is also checked against NumPy. Shapes are MxNxK,
and vectors have 512 bits unless a row says otherwise. With no SECTION, all run.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

import bar_chart
import click
import mlir_peer
import numpy as np
from processes import compare

from dialectgen.target import InstructionCount, Program, compile_module
from dialectgen.target.link.elf import ObjectFile

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from oracles import matmul_cases as cases  # noqa: E402

Shape = tuple[int, int, int]

EXAMPLE = ROOT / "examples/matmul.ll"
TARGETS = ("sme", "sme2")
TYPES = ("f32", "f64", "f16", "bf16", "i8", "i16")
SHAPES: Sequence[Shape] = list(cases.KLEIDIAI["sme"])
OTHER_SHAPES: Sequence[Shape] = (
    (4, 4, 4),
    (16, 16, 16),
    (33, 33, 33),
    (127, 129, 131),
    (1, 256, 256),
    (256, 1, 256),
    (1024, 1, 1024),
    (256, 256, 1),
    (16, 512, 512),
    (512, 16, 512),
    (200, 200, 7),
    (64, 64, 4096),
    (512, 512, 512),
)
# Counted once in the same way, and not by this script. Both compute C += AB.
RECORDED_MLIR = {
    "MLIR 22, its own test's schedule": (3_523_565, 28_183_957, 723_136),
    "MLIR 22, tuned by hand": (48_112, 276_424, 22_210),
}


@cache
def example(target: str) -> Program:
    return Program(EXAMPLE.read_text(), engine="qemu", target=target)


@cache
def strided(kind: str, target: str, accumulate: bool = False) -> Program:
    module = cases.kernel_module(cases.KINDS[kind], accumulate=accumulate)
    return Program(cases.with_callers(module), engine="qemu", target=target)


@cache
def mlir() -> Program:
    code = mlir_peer.compile_matmul()
    return Program(mlir_peer.DECLARATION, engine="qemu", objects=[code])


def checked_count(
    kind: str, shape: Shape, run: Callable[..., InstructionCount], accumulate: bool
) -> InstructionCount:
    a, b, c = cases.operands(np.random.default_rng(0), cases.KINDS[kind], shape)
    start = c.values.copy() if accumulate else np.zeros_like(c.values)
    count = run(a, b, c)
    if not cases.is_product(c.values, a.values, b.values, start):
        raise click.ClickException(f"the {kind} product for {name(shape)} is wrong")
    return count


@cache
def count_example(target: str, shape: Shape, svl: int = 512) -> InstructionCount:
    def run(*matrices: cases.Strided) -> InstructionCount:
        memory = (each.memory for each in matrices)
        return example(target).count("matmul_f32", *shape, *memory, svl=svl)

    return checked_count("f32", shape, run, accumulate=False)


def count_strided(
    kind: str, target: str, shape: Shape, accumulate: bool = False
) -> InstructionCount:
    def run(*matrices: cases.Strided) -> InstructionCount:
        arguments = (value for each in matrices for value in each.arguments)
        return strided(kind, target, accumulate).count("matmul", *shape, *arguments)

    return checked_count(kind, shape, run, accumulate)


@cache
def count_mlir(shape: Shape) -> int:
    def run(a: cases.Strided, *others: cases.Strided) -> InstructionCount:
        memory = (each.memory for each in (a, *others))
        return mlir().count("matmul", *shape, *memory, np.zeros_like(a.memory))

    return checked_count("f32", shape, run, accumulate=True).total


def products(count: InstructionCount) -> int:
    return sum(n for each, n in count.by_mnemonic.items() if each.endswith("mopa"))


def name(shape: Shape) -> str:
    return "x".join(map(str, shape))


def per_product(count: InstructionCount) -> str:
    """A single row or column takes no outer product."""
    each = f"{count.total / products(count):.2f}" if products(count) else "-"
    return f"{count.total:,} ({each})"


def row(label: str, cells: Iterable[object]) -> None:
    texts = (f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in cells)
    print(f"  {label:44}", *(f"{text:>18}" for text in texts), flush=True)


def peers() -> None:
    row("f32", map(name, SHAPES))
    row("outer products alone", (products(count_example("sme", s)) for s in SHAPES))
    for target in TARGETS:
        ours, theirs = totals(target), cases.KLEIDIAI[target]
        row(
            f"{target}: C = AB", (per_product(count_example(target, s)) for s in SHAPES)
        )
        row(f"{target}: KleidiAI 1.30, C = AB (recorded)", theirs.values())
        row(f"{target}: ratio", (f"{ours[s] / theirs[s]:.2f}x" for s in SHAPES))
    for target in TARGETS:
        counts = (count_strided("f32", target, s, accumulate=True) for s in SHAPES)
        row(f"{target}: C += AB", map(per_product, counts))
    if mlir_peer.is_installed():
        row("MLIR 22, mlir/matmul.mlir, C += AB", map(count_mlir, SHAPES))
    for label, recorded in RECORDED_MLIR.items():
        row(f"{label} (recorded)", recorded)


def totals(target: str) -> Mapping[Shape, int]:
    return {shape: count_example(target, shape).total for shape in SHAPES}


def shapes() -> None:
    has_mlir = mlir_peer.is_installed()
    row("f32", [*TARGETS, "MLIR, C += AB"])
    for shape in OTHER_SHAPES:
        ours = [per_product(count_example(target, shape)) for target in TARGETS]
        row(name(shape), [*ours, count_mlir(shape) if has_mlir else "-"])


def lengths() -> None:
    shape = SHAPES[0]
    row(f"f32, {name(shape)}", TARGETS)
    for svl in cases.VECTOR_LENGTHS:
        row(f"SVL {svl}", (per_product(count_example(t, shape, svl)) for t in TARGETS))


def types() -> None:
    row("With strides", [*map(name, SHAPES), "code bytes", "most stack bytes"])
    for kind in TYPES:
        for target in TARGETS:
            counts = [per_product(count_strided(kind, target, s)) for s in SHAPES]
            stack = max(
                cases.stack_bytes(strided(kind, target), cases.KINDS[kind], svl)
                for svl in cases.VECTOR_LENGTHS
            )
            module = cases.kernel_module(cases.KINDS[kind])
            size = code_bytes(compile_module(module, target=target, emit="obj"))
            row(f"{kind}, {target}", [*counts, size, stack])


def code_bytes(content: bytes) -> int:
    sections = ObjectFile(content).sections
    return sum(each.size for each in sections if each.name.startswith(".text"))


def compiling() -> None:
    """Whole processes, with their children, from source text to an object."""
    commands = {}
    if mlir_peer.is_installed():
        commands["mlir-opt, mlir-translate, llc"] = mlir_peer.COMMAND
    for target in TARGETS:
        commands[f"dialectgen compile --target {target}"] = [
            *(sys.executable, "-m", "dialectgen", "compile", str(EXAMPLE)),
            *("--target", target, "--emit", "obj", "-o", "-"),
        ]
    with tempfile.TemporaryDirectory() as bytecode:
        compare(commands, 5, bytecode)
    for label, command in commands.items():
        print(
            f"  {label:34} {code_bytes(subprocess.check_output(command)):,} bytes of code"
        )


def chart() -> str:
    def series(
        label: str, colour: str, counts: Mapping[Shape, int], bold: bool = False
    ) -> bar_chart.Series:
        values = {name(shape): counts[shape] for shape in SHAPES}
        return bar_chart.Series(label, colour, values, bold)

    floor = {shape: products(count_example("sme", shape)) for shape in SHAPES}
    # The recorded kernel is the better of MLIR's two tuned ones on every shape.
    tuned = dict(zip(SHAPES, RECORDED_MLIR["MLIR 22, tuned by hand"], strict=True))
    return bar_chart.draw(
        "Instructions executed by an f32 matmul, packing included (fewer is better)",
        [
            series("MLIR 22, tuned, SME", "#8c959f", tuned),
            series("KleidiAI 1.30, SME", "#d4a72c", cases.KLEIDIAI["sme"]),
            series("dialectgen, SME", "#0969da", totals("sme"), bold=True),
            series("KleidiAI 1.30, SME2", "#d4a72c", cases.KLEIDIAI["sme2"]),
            series("dialectgen, SME2", "#0969da", totals("sme2"), bold=True),
            series("outer products alone", "#d0d7de", floor),
        ],
        "M x N x K with 512-bit vectors, counted under QEMU; these are not cycles."
        " MLIR's kernel also reads C. Its counts and KleidiAI's were recorded separately.",
    )


SECTIONS = {each.__name__: each for each in (peers, shapes, lengths, types, compiling)}


@click.command(help=__doc__)
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)))
@click.option(
    "--chart",
    "chart_path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also draw the section 'peers' in this SVG file.",
)
def main(sections: tuple[str, ...], chart_path: Path | None) -> None:
    if not mlir_peer.is_installed():
        print("MLIR is left out: it needs mlir-22-tools and llvm-22.")
    print("In brackets: instructions for each outer product.")
    for section in sections or SECTIONS:
        print(f"\n{section}")
        SECTIONS[section]()
    if chart_path:
        chart_path.write_text(chart())


if __name__ == "__main__":
    main()

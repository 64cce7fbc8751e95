"""Replays a kernel's accesses through a simulated cache, and estimates its cycles.

A CALL is written as `matmul_f32(4096, 4096, 4096, a, b, c)`, which is the default. A name
stands for an array of up to 4 GiB. The last call is measured, and any others prepare for
it. Vectors have 512 bits. It needs Linux and clang-22.
"""

import ast
import sys
from pathlib import Path

import click

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT))

from benchmarks.cache import cycles  # noqa: E402
from benchmarks.cache.replay import Call, Geometry, Replay, Result  # noqa: E402
from dialectgen.diagnostics import DiagnosticError  # noqa: E402
from dialectgen.runtime import parse_module  # noqa: E402

MIB = 1 << 20


def parse_call(text: str) -> Call:
    try:
        match ast.parse(text, mode="eval").body:
            case ast.Call(func=ast.Name(id=name), args=nodes, keywords=[]):
                values = [getattr(n, "id", None) or ast.literal_eval(n) for n in nodes]
                return Call(name, values)
    except (SyntaxError, ValueError):
        pass
    raise click.BadParameter(f"'{text}' is not a call with numbers and names")


def row(label: str, *cells: str) -> None:
    print(f"  {label:32}", *(f"{each:>14}" for each in cells))


def report(result: Result) -> None:
    print("Counted")
    for access, count in result.accesses.items():
        row(access.name.lower(), f"{count:,}")
    row("outer product", f"{result.work.products:,}")
    print("Simulated traffic beyond the cache, in MiB")
    row("", "missed", "prefetched", "written back", "total")
    for name, traffic in (*result.by_array.items(), ("(all)", result.traffic)):
        row(name, *(f"{each / MIB:,.1f}" for each in (*traffic, sum(traffic))))
    row("prefetched and never used", "", f"{result.prefetched_in_vain / MIB:,.1f}")
    print("An estimate of cycles on an Apple M4, not a measurement")
    for label, value in {
        "arithmetic": result.work.arithmetic,
        "loads and stores, if all hit": result.work.transfers,
        "waiting for misses": cycles.memory(result.traffic.missed),
        "estimate": result.estimated_cycles,
    }.items():
        row(label, f"{value:,.0f}")


@click.command(help=__doc__)
@click.argument("calls", nargs=-1, metavar="[CALL]...")
@click.option(
    "--module",
    "path",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    default=ROOT / "examples/matmul.ll",
    help="LLVM text, lowered or not. The default is examples/matmul.ll.",
)
@click.option("--target", type=click.Choice(["sme", "sme2"]), default="sme2")
@click.option("--kib", type=click.IntRange(1), default=16384, help="The cache's size.")
@click.option("--ways", type=click.IntRange(1), default=16)
@click.option("--line", type=click.IntRange(1), default=128, help="Bytes in a line.")
@click.option(
    "--scattered/--contiguous", default=True, help="How pages lie in physical memory."
)
def main(
    calls: tuple[str, ...],
    path: Path,
    target: str,
    kib: int,
    ways: int,
    line: int,
    scattered: bool,
) -> None:
    calls = calls or ("matmul_f32(4096, 4096, 4096, a, b, c)",)
    parsed = list(map(parse_call, calls))
    try:
        geometry = Geometry(kib << 10, ways, line, scattered)
        module = parse_module(path.read_text("utf-8-sig"), name=str(path))
        result = Replay(module, target).run(parsed, geometry)
    except DiagnosticError as failure:
        sys.exit(str(failure))
    print(f"{calls[-1]} on {target}: {kib:,} KiB, {ways} ways, lines of {line} bytes")
    report(result)


if __name__ == "__main__":
    main()

"""Runs every command and pass on an input, and on one ten times its size. Needs llvm-22-dev.

It fails if CPU time or memory grows more than 15 times, or if a command or a pass has no row.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import click

sys.path.insert(0, str(Path(__file__).parents[2]))

import dialectgen.passes  # noqa: F401
from benchmarks.growth import inputs
from benchmarks.processes import measure
from dialectgen.cli.main import dialectgen as cli
from dialectgen.rewrite import Pipeline
from dialectgen.rewrite.passes.base import registry

MOST_GROWTH = 15
# These read no input that can grow, or have a benchmark of their own.
UNSIZED = {"new", "lsp"}


class Row(NamedTuple):
    make: Callable[[range], str]
    size: int
    command: str
    setup: str = "true"
    """A shell command that is not timed."""


def _definition_rows() -> Iterator[Row]:
    edit = "sed 's/I32:/I64:/g; s/le 64/le 32/' in > new"
    for make, size in (
        (inputs.ops, 200),
        (inputs.operands, 20),
        (inputs.enum_cases, 400),
        (inputs.types, 100),
        (inputs.dialects, 30),
        (inputs.patterns, 80),
    ):
        for command in ("generate in -o out", "doc in -o out", "check in", "dump in"):
            yield Row(make, size, command)
        yield Row(make, size, "fmt in")
        yield Row(make, size, "diff in new; [ $? = 1 ]", edit)
        stale = f"{edit}; dialectgen generate new -o out"
        yield Row(make, size, "generate in -o out --check; [ $? = 1 ]", stale)
    include = "-I $(llvm-config-22 --includedir)"
    yield Row(
        inputs.intrinsics, 500, f"intrinsics in {include} --prefix llvm.mine -o out"
    )


def _meaning_rows() -> Iterator[Row]:
    for command in ("generate in -o out", "check in", "prove in"):
        yield Row(inputs.rules, 100, command)
    setup = f"echo {shlex.quote(inputs.rules(range(1)))} > d.td"
    for name in ("lower-meanings", "canonicalize"):
        yield Row(
            inputs.calls_with_meaning, 1000, f"opt in --defs d.td -p {name}", setup
        )
    renamed = f"""{setup}; sed 's/"a"/"b"/' d.td > new.td"""
    upgrade = "diff d.td new.td --ir in --upgrade; grep -q @d.b in"
    yield Row(inputs.calls_with_meaning, 1000, upgrade, renamed)
    folded = "dialectgen opt in -p canonicalize -o out"
    yield Row(inputs.small_functions, 200, "prove --before in --after out", folded)
    yield Row(inputs.small_functions, 200, "opt in -p canonicalize --prove-each")


def _module_rows() -> Iterator[Row]:
    for make in (
        inputs.one_block,
        inputs.branches,
        inputs.one_switch,
        inputs.nested_loops,
        inputs.insertions,
        inputs.functions,
        inputs.lanes,
        inputs.unreachable_blocks,
    ):
        for name in ("canonicalize", "cse", "dce", "lower-to-sme"):
            yield Row(make, 1000, f"opt in -p {name}")
    yield Row(inputs.functions, 500, """opt in -p 'llvm{passes="sroa"}'""")
    yield Row(inputs.functions, 200, "compile in --target sme")
    yield Row(inputs.functions, 200, "run in --target host")
    yield Row(inputs.live_tiles, 400, "opt in -p allocate-tiles")
    yield Row(inputs.live_tiles, 100, "opt in -p lower-to-sme")


def _pipeline_rows() -> Iterator[Row]:
    """Each pass gets what the passes before it made."""
    for make, size, before, name in (
        (inputs.matmuls, 2, [], "lower-to-sme"),
        (inputs.matmuls, 2, ["lower-to-sme"], "lower-to-host"),
        (inputs.matmuls, 2, [], "lower-to-neon"),
        (inputs.cooperative_matrices, 30, [], "lower-to-amdgpu"),
    ):
        pipeline = registry[name]()
        assert isinstance(pipeline, Pipeline)
        steps = [each.name for each in pipeline.passes()]
        for earlier, step in [
            ([], name),
            *((steps[:i], s) for i, s in enumerate(steps)),
        ]:
            passes = "".join(f" -p {each}" for each in before + earlier)
            yield Row(
                make,
                size,
                f"opt ready -p {step}",
                f"dialectgen opt in{passes} -o ready",
            )


def _cost(row: Row, size: int, cache: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("in").write_text(row.make(range(size)))
        subprocess.run(["sh", "-c", row.setup], check=True, capture_output=True)
        script = f"ulimit -t 120; exec 2> log; dialectgen {row.command}"
        try:
            return measure(["sh", "-c", script], cache)
        except subprocess.CalledProcessError:
            print(Path("log").read_text()[:300], file=sys.stderr)
            return float("nan"), float("nan")


@click.command(help=__doc__)
@click.option("--only", default="", help="A regular expression that picks rows.")
def main(only: str) -> None:
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    rows = [*_definition_rows(), *_meaning_rows(), *_module_rows(), *_pipeline_rows()]
    words = {word for row in rows for word in re.findall(r"[\w-]+", row.command)}
    commands = cli.list_commands(click.Context(cli))
    faults = [f"no row: {each}" for each in {*commands, *registry} - words - UNSIZED]
    with tempfile.TemporaryDirectory() as cache:
        _cost(rows[0], 1, cache)
        for row in rows:
            name = f"{row.make.__name__}: {row.command.split(';')[0]}"
            if not re.search(only, name):
                continue
            small, large = _cost(row, row.size, cache), _cost(row, 10 * row.size, cache)
            time, memory = large[0] / small[0], large[1] / small[1]
            print(
                f"{name[:58]:58} {large[0]:6.1f} s {time:5.1f}x {large[1]:5.0f} MB {memory:4.1f}x"
            )
            if not max(time, memory) <= MOST_GROWTH:
                faults.append(name)
    print("\n".join(faults) or f"none grows more than {MOST_GROWTH} times")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()

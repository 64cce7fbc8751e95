"""Times the compilation of matmuls beside another checkout of dialectgen.

    git worktree add ../released 7966a48
    python benchmarks/compiling.py ../released

A module's time is the CPU time of a whole `dialectgen compile --emit obj`, with its LLVM child.
The passes' time is that of `lower-to-sme` alone, in a process that has run it once before.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from processes import measure

ROOT = Path(__file__).parents[1]
FACTORS = {"f32": "float", "f64": "double", "f16": "half", "bf16": "bfloat"}
FACTORS |= {"i8": "i8", "i16": "i16"}

TIME_PASSES = """
import sys, time
import dialectgen.passes
from dialectgen.rewrite import PassManager
from dialectgen.runtime import read_module

times = []
for module in [read_module(sys.argv[1]) for _ in range(4)]:
    start = time.process_time()
    PassManager(sys.argv[2], verify=False).run(module)
    times.append(time.process_time() - start)
print(min(times[1:]))
"""


class Matmul(NamedTuple):
    factor: str = "f32"
    accumulates: int = 0
    signedness: int = 0
    sizes: tuple[int | str, ...] = ("%m", "%n", "%k")

    def __str__(self) -> str:
        m, n, k = self.sizes
        return (
            f"  call void @matrix.matmul.{self.factor}({FACTORS[self.factor]} poison, "
            f"i64 {m}, i64 {n}, i64 {k}, ptr %a, i64 {k}, ptr %b, i64 {n}, ptr %c, i64 {n}, "
            f"i1 {self.accumulates}, i32 {self.signedness})\n"
        )


MODULES = {
    "equal": [Matmul()] * 12,
    "of constant sizes": [
        Matmul(sizes=(16 * n + 7, 24 * n + 8, 40 * n + 3)) for n in range(12)
    ],
    "of six types, with and without +=": [
        Matmul(factor, accumulates) for factor in FACTORS for accumulates in (0, 1)
    ],
    "of every type and signedness": [
        Matmul(factor, 0, signedness)
        for factor in FACTORS
        for signedness in range(4 if factor.startswith("i") else 1)
    ],
}


def module_text(functions: Sequence[Sequence[Matmul]]) -> str:
    declarations = (
        f"declare void @matrix.matmul.{factor}"
        f"({name}, i64, i64, i64, ptr, i64, ptr, i64, ptr, i64, i1, i32)\n"
        for factor, name in FACTORS.items()
    )
    definitions = (
        f"define void @f{number}(i64 %m, i64 %n, i64 %k, ptr %a, ptr %b, ptr %c) {{\n"
        f"{''.join(map(str, body))}  ret void\n}}\n"
        for number, body in enumerate(functions)
    )
    return "".join([*declarations, *definitions])


def python(checkout: Path) -> list[str]:
    return ["env", f"PYTHONPATH={checkout.resolve()}", sys.executable, "-P"]


def time_passes(source: Path, target: str, checkout: Path) -> float:
    pipeline = "lower-to-sme{sme2}" if target == "sme2" else "lower-to-sme"
    command = [*python(checkout), "-c", TIME_PASSES, str(source), pipeline]
    return float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def time_compile(source: Path, target: str, checkout: Path) -> float:
    command = [*python(checkout), "-m", "dialectgen", "compile", str(source)]
    command += ["--target", target, "--emit", "obj", "-o", os.devnull]
    return measure(command, str(source.with_name("bytecode")))[0]


def report(label: str, time: Callable[[Path], float], peer: Path, runs: int) -> None:
    samples = [(time(ROOT), time(peer)) for _ in range(runs)]
    ours, theirs = map(min, zip(*samples, strict=True))
    print(f"{label:64} {ours:6.3f} s {theirs:6.3f} s {ours / theirs:5.2f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, help="a checkout of another commit")
    parser.add_argument("--target", choices=["sme", "sme2"], default="sme2")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", default="", help="a part of a row's name")
    options = parser.parse_args()
    if not (options.peer / "dialectgen").is_dir():
        parser.error(f"{options.peer} is no checkout of dialectgen")
    rows = [
        (f"the passes of one {f}", time_passes, [[Matmul(f)]]) for f in ("f32", "i8")
    ]
    rows.append(("one f32", time_compile, [[Matmul()]]))
    for name, matmuls in MODULES.items():
        apart = [[each] for each in matmuls]
        rows.append((f"twelve {name}, in one function", time_compile, [matmuls]))
        rows.append((f"twelve {name}, in twelve", time_compile, apart))
    print(f"{'':64} {'ours':>8} {'peer':>8}")
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "matmuls.ll")
        for label, time, functions in rows:
            if options.only in label:
                source.write_text(module_text(functions))
                timer = partial(time, source, options.target)
                report(label, timer, options.peer, options.runs)


if __name__ == "__main__":
    main()

"""Times the TableGen front end against llvm-tblgen, and against itself as input grows.

Needs llvm-22 and llvm-22-dev. Times are CPU seconds: the least of several interleaved runs.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from processes import compare

from dialectgen.tablegen import load

LOAD = "import sys, dialectgen.tablegen as t; t.load(sys.argv[1], include_dirs=sys.argv[2:])"
OP = """
def Op{0} : Op<Big, "op{0}", [Memory<[]>, WillReturn]> {{
  let arguments = (ins (FixedVectorType $element, $count):$input, I32:$seed, AttrI32:$n);
  let results = (outs (eq $input):$result);
  let summary = "op number " # {0};
}}"""


def dialect(ops: int) -> str:
    header = 'include "llvm-dialects/Dialect/Dialect.td"\ndef Big : Dialect { let name = "big"; }'
    return header + "".join(map(OP.format, range(ops)))


def growth(runs: int) -> None:
    texts = {ops: dialect(ops) for ops in (1000, 10_000)}
    best = dict.fromkeys(texts, float("inf"))
    for _ in range(runs):
        for ops, text in texts.items():
            start = time.process_time()
            load("big.td", text=text)
            best[ops] = min(best[ops], time.process_time() - start)
    for ops, seconds in best.items():
        print(f"  {f'{ops:,} ops':34} {seconds:6.3f} s {seconds / best[1000]:5.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    root = subprocess.check_output(
        ["llvm-config-22", "--includedir"], text=True
    ).strip()
    path, python = str(Path(root, "llvm/IR/Intrinsics.td")), sys.executable
    with tempfile.TemporaryDirectory() as cache:
        print("Start-up")
        first_load = "import dialectgen.tablegen as t; t.load('a.td', text='def X;')"
        commands = {
            "import lark": [python, "-c", "import lark"],
            "import, and load one def": [python, "-c", first_load],
        }
        compare(commands, runs * 5, cache)
        print("Intrinsics.td")
        dump = [python, "-m", "dialectgen", "dump", path, "--records", "-I", root]
        commands = {
            "llvm-tblgen --dump-json": [
                "llvm-tblgen-22",
                "--dump-json",
                "-I",
                root,
                path,
            ],
            "dialectgen.tablegen.load": [python, "-c", LOAD, path, root],
            "dialectgen dump --records": dump,
        }
        compare(commands, runs, cache)
    print("A dialect ten times larger")
    growth(runs)


if __name__ == "__main__":
    main()

"""Rewriting two calls in a large module of `clang++ -O0 -g`, beside `opt -S` of it.

Whole processes are timed, each with the child in which LLVM runs. Memory is the peak of
the larger of the two. Needs clang++-22, libstdc++'s headers and opt-22.
"""

import argparse
import contextlib
import subprocess
import sys
import tempfile
from pathlib import Path

from processes import compare

PROGRAM = """
#include <map>
#include <regex>

extern "C" int twice(int) noexcept asm("bench.twice");

template <class C> int use(std::basic_string<C> text) {
  std::basic_regex<C> pattern(text);
  std::map<std::basic_string<C>, std::vector<C>> table;
  table[text].push_back(text[0]);
  return twice(std::regex_replace(text, pattern, text).size());
}
int both() { return use<char>("a") + use<wchar_t>(L"a"); }
"""
DIALECT = """
include "dialectgen/Dialect.td"
def Bench : Dialect { let name = "bench"; }
def TwiceOp : Op<Bench, "twice", []> {
  let arguments = (ins I32:$value);
  let results = (outs I32:$result);
}
"""
LOWERING = """
import bench
from dialectgen.ir import format_module
from dialectgen.rewrite import Pass, Rewriter, register_pass
from dialectgen.runtime import read_module

class Doubling(bench.Visitor):
    def visit_twice(self, op):
        rw = Rewriter()
        rw.position_before(op)
        rw.replace(op, rw.add(op.value, op.value, "doubled"))

@register_pass
class Lower(Pass):
    name = "lower"

    def run(self, module):
        Doubling().visit(module)

if __name__ == "__main__":
    module = read_module("in.ll")
    Doubling().visit(module)
    with open("script.ll", "w") as file:
        file.write(format_module(module))
"""


def prepare(dialectgen: list[str]) -> None:
    Path("bench.td").write_text(DIALECT)
    Path("lowering.py").write_text(LOWERING)
    subprocess.run([*dialectgen, "bench.td", "-o", "."], check=True)
    clang = ["clang++-22", "-xc++", "-O0", "-g", "-S", "-emit-llvm", "-", "-o", "in.ll"]
    subprocess.run(clang, input=PROGRAM, text=True, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--other", metavar="PYTHON", help="one with another dialectgen")
    options = parser.parse_args()
    dialectgen = [sys.executable, "-m", "dialectgen"]
    opt = [*dialectgen, "opt", "in.ll", "--load", "lowering.py", "-p", "lower"]
    commands = {
        "opt-22 -S": ["opt-22", "-S", "in.ll", "-o", "peer.ll"],
        "read, visit, format_module": [sys.executable, "lowering.py"],
        "dialectgen opt": [*opt, "-o", "command.ll"],
    }
    if options.other:
        commands["the script, on the other"] = [options.other, "other/lowering.py"]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        prepare(dialectgen)
        if options.other:
            generate = [options.other, "-m", "dialectgen", "bench.td", "-o", "other"]
            subprocess.run(generate, check=True)
            Path("other/lowering.py").write_text(
                LOWERING.replace("script.ll", "other.ll")
            )
        print(f"{Path('in.ll').stat().st_size / 1e6:.1f} MB of IR")
        compare(commands, options.runs, f"{folder}/cache")
        [result] = {each.read_text() for each in Path().glob("[sco]*.ll")}
        assert result.count("%doubled = add") == 2


if __name__ == "__main__":
    main()

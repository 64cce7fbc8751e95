"""Reading a chain of ops from text, beside xDSL parsing the same chain.

Times are CPU times. Ours include the child process in which LLVM parses, verifies and
prints the module first, and giving each call its op class; xDSL only parses.
Starting up is left out on both sides.
"""

import argparse
import gc
import resource
import time
from collections.abc import Callable, Iterator
from typing import ClassVar

from xdsl.context import Context
from xdsl.dialects import builtin, cf, func
from xdsl.irdl import (
    IRDLOperation,
    VarConstraint,
    base,
    irdl_op_definition,
    operand_def,
    prop_def,
    result_def,
)
from xdsl.parser import Parser

from dialectgen.dialects.lgc_cooperative_matrix import TransposeOp
from dialectgen.ir.llvm.process import stop_llvm
from dialectgen.runtime import parse_module


@irdl_op_definition
class PeerTransposeOp(IRDLOperation):
    name = "bench.transpose"
    T: ClassVar = VarConstraint("T", base(builtin.VectorType))

    matrix = operand_def(T)
    element = prop_def(builtin.IntegerAttr[builtin.I32])
    layout = prop_def(builtin.IntegerAttr[builtin.I32])
    result = result_def(T)

    assembly_format = "$matrix `,` $element `,` $layout attr-dict `:` type($matrix)"


def llvm_lines(count: int, block_size: int) -> Iterator[str]:
    vector, callee = "<8 x float>", "@lgc.cooperative.matrix.transpose.v8f32"
    yield f"declare {vector} {callee}({vector}, i32, i32)"
    yield f"define {vector} @chain({vector} %v0) {{"
    for i in range(count):
        if i and i % block_size == 0:
            yield f"  br label %b{i}\nb{i}:"
        arguments = f"{vector} %v{i}, i32 1, i32 {i % 2}"
        yield f"  %v{i + 1} = call {vector} {callee}({arguments})"
    yield f"  ret {vector} %v{count}\n}}"


def xdsl_lines(count: int, block_size: int) -> Iterator[str]:
    vector = "vector<8xf32>"
    yield f"func.func @chain(%v0: {vector}) -> {vector} {{"
    for i in range(count):
        if i and i % block_size == 0:
            yield f"  cf.br ^b{i}\n^b{i}:"
        yield f"  %v{i + 1} = bench.transpose %v{i}, 1, {i % 2} : {vector}"
    yield f"  func.return %v{count} : {vector}\n}}"


def cpu_seconds(read: Callable[[str], int], text: str, count: int) -> float:
    def used() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    gc.collect()
    start = used()
    found = read(text)
    stop_llvm()  # A child's time is only counted once it has ended.
    seconds = used() - start
    assert found >= count
    return seconds


def read_ours(text: str) -> int:
    [_, chain] = parse_module(text).functions
    assert type(chain.blocks[0].instructions[0]) is TransposeOp
    return sum(len(block.instructions) for block in chain.blocks)


def read_theirs(text: str) -> int:
    context = Context()
    for dialect in (builtin.Builtin, cf.Cf, func.Func):
        context.load_dialect(dialect)
    context.load_op(PeerTransposeOp)
    [chain] = Parser(context, text).parse_module().ops
    return sum(len(block.ops) for block in chain.regions[0].blocks)


def compare(title: str, count: int, block_size: int, repeats: int) -> None:
    cases = {
        "start": (read_ours, llvm_lines, 1),
        "tenth": (read_ours, llvm_lines, count // 10),
        "ours": (read_ours, llvm_lines, count),
        "theirs": (read_theirs, xdsl_lines, count),
    }
    times: dict[str, list[float]] = {name: [] for name in cases}
    for _ in range(repeats):
        for name, (read, lines, size) in cases.items():
            text = "\n".join(lines(size, block_size))
            times[name].append(cpu_seconds(read, text, size))
    start, tenth, ours, theirs = map(min, times.values())
    tenth, ours = tenth - start, ours - start
    print(f"{count:,} ops in {title}")
    print(
        f"  dialectgen {ours / count * 1e6:.1f} us an op, after {start:.2f} s to start"
    )
    print(f"  xDSL {theirs / count * 1e6:.1f} us an op: {theirs / ours:.1f}x")
    print(f"  ten times the ops take {ours / tenth:.1f}x the time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ops", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    compare("one block", options.ops, options.ops, options.repeats)
    compare("blocks of 4", options.ops, 4, options.repeats)


if __name__ == "__main__":
    main()

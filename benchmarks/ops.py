"""Building and verifying checked ops, beside xDSL doing the same.

Both sides chain one op that takes a fixed vector, an i32 and an integer attribute, and
returns the vector's type. xDSL checks nothing while it builds; dialectgen checks it all.
"""

import argparse
import gc
import time
from collections.abc import Callable
from types import ModuleType
from typing import ClassVar, TypeVar

from llvmlite import ir
from xdsl.dialects.builtin import I32, IntegerAttr, ModuleOp, VectorType, f32, i32
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import SSAValue
from xdsl.irdl import (
    IRDLOperation,
    VarConstraint,
    base,
    irdl_op_definition,
    operand_def,
    prop_def,
    result_def,
)

from dialectgen import tablegen
from dialectgen.emit.python.modules import emit_python
from dialectgen.model.load import build_model
from dialectgen.rewrite import Rewriter
from dialectgen.runtime import verify

_T = TypeVar("_T")

DEFINITION = """
include "dialectgen/Dialect.td"
def Bench : Dialect { let name = "bench"; }
def MixOp : Op<Bench, "mix.lanes", [Memory<[]>, WillReturn]> {
  let arguments = (ins (FixedVectorType any, any):$matrix, I32:$seed, AttrI32:$rounds);
  let results = (outs (eq $matrix):$result);
}
"""


@irdl_op_definition
class PeerMixOp(IRDLOperation):
    name = "bench.mix"
    T: ClassVar = VarConstraint("T", base(VectorType))

    matrix = operand_def(T)
    seed = operand_def(i32)
    rounds = prop_def(IntegerAttr[I32])
    result = result_def(T)

    def __init__(self, matrix: SSAValue, seed: SSAValue, rounds: int) -> None:
        super().__init__(
            operands=[matrix, seed],
            properties={"rounds": IntegerAttr(rounds, i32)},
            result_types=[matrix.type],
        )


def generate() -> ModuleType:
    model = build_model([tablegen.load("bench.td", text=DEFINITION)])
    [(name, source)] = emit_python(model).items()
    module = ModuleType("bench")
    exec(compile(source, name, "exec"), vars(module))  # noqa: S102
    return module


def build_peer(count: int, variety: int) -> ModuleOp:
    vector = VectorType(f32, [8])
    function = FuncOp("chain", ([vector, i32], [vector]))
    block = function.body.block
    value: SSAValue
    value, seed = function.args
    for index in range(count):
        op = PeerMixOp(value, seed, index % variety)
        block.add_op(op)
        value = op.result
    block.add_op(ReturnOp(value))
    return ModuleOp([function])


def build(dialect: ModuleType, count: int, variety: int) -> ir.Module:
    module, vector = ir.Module(), ir.VectorType(ir.FloatType(), 8)
    signature = ir.FunctionType(vector, [vector, ir.IntType(32)])
    function = ir.Function(module, signature, "chain")
    builder = ir.IRBuilder(function.append_basic_block())
    ops = dialect.Builder(builder)
    value, seed = function.args
    for index in range(count):
        value = ops.mix_lanes(value, seed, index % variety)
    builder.ret(value)
    return module


def timed(work: Callable[..., _T], *arguments: object) -> tuple[float, _T]:
    gc.collect()
    start = time.process_time()
    result = work(*arguments)
    return time.process_time() - start, result


def ours(dialect: ModuleType, count: int, variety: int) -> dict[str, float]:
    visited: list[ir.Value] = []

    def note(self: object, op: ir.Value) -> None:
        visited.append(op)

    def lower(self: object, op: ir.CallInstr) -> None:
        rewriter.position_before(op)
        rewriter.replace(op, rewriter.fneg(op.args[0]))

    rewriter = Rewriter()
    visitor, lowerer = (
        type("Handler", (dialect.Visitor,), {"visit_mix_lanes": method})()
        for method in (note, lower)
    )
    building, module = timed(build, dialect, count, variety)
    verifying, findings = timed(verify, module)
    visiting, _ = timed(visitor.visit, module)
    lowering, _ = timed(lowerer.visit, module)
    assert not findings and len(visited) == count and "call" not in str(module)
    return {
        "build": building,
        "verify": verifying,
        "visit": visiting,
        "lower": lowering,
    }


def theirs(count: int, variety: int) -> dict[str, float]:
    building, module = timed(build_peer, count, variety)
    verifying, _ = timed(module.verify)
    return {"build": building, "verify": verifying}


def best(runs: list[dict[str, float]], count: int) -> dict[str, float]:
    """The least microseconds for one op that each stage took."""
    return {stage: min(run[stage] for run in runs) / count * 1e6 for stage in runs[0]}


def compare(dialect: ModuleType, count: int, variety: int, repeats: int) -> None:
    pairs = [
        (ours(dialect, count, variety), theirs(count, variety)) for _ in range(repeats)
    ]
    mine, peer = (best(list(runs), count) for runs in zip(*pairs, strict=True))
    print(f"{count:,} ops, {variety:,} different attribute values")
    for stage in peer:
        ratio = peer[stage] / mine[stage]
        times = f"dialectgen {mine[stage]:5.1f} us, xDSL {peer[stage]:5.1f} us"
        print(f"  {stage:7}{times}: {ratio:.1f}x")


def growth(dialect: ModuleType, count: int, repeats: int) -> None:
    small, large = (
        best([ours(dialect, size, 8) for _ in range(repeats)], size)
        for size in (count // 16, count)
    )
    print(f"time for one op among {count:,} over that among {count // 16:,}")
    for stage in small:
        print(f"  {stage:7}{large[stage] / small[stage]:.2f} ({large[stage]:.1f} us)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ops", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    dialect = generate()
    compare(dialect, options.ops, 8, options.repeats)
    compare(dialect, options.ops, options.ops, options.repeats)
    growth(dialect, options.ops, options.repeats)


if __name__ == "__main__":
    main()

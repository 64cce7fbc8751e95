"""Rewriting every op to an `fadd`, beside xDSL, and how the time grows with the input.

Each side starts from a module that it has just built, so dialectgen's time includes
making use lists, which xDSL makes while it builds. `apply_patterns` runs to a fixed point
and erases dead code; xDSL gets its fastest walk, a single one that does neither.
"""

import argparse
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

from llvmlite import ir
from ops import PeerMixOp, generate, timed
from xdsl.dialects import arith, cf
from xdsl.dialects.builtin import ModuleOp, VectorType, f32, i32
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, SSAValue
from xdsl.pattern_rewriter import (
    PatternRewriter,
    PatternRewriteWalker,
    RewritePattern,
    op_type_rewrite_pattern,
)

from dialectgen.passes import Cse, Dce
from dialectgen.rewrite import PassManager, Rewriter, apply_patterns

SHAPES = {"one block": 0, "blocks of 4": 4}
Work = Callable[[ModuleType, ir.Module], object]


class PeerLowering(RewritePattern):
    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: PeerMixOp, rewriter: PatternRewriter) -> None:
        rewriter.replace(op, arith.AddfOp(op.matrix, op.matrix))


def peer_seconds(count: int, per_block: int) -> float:
    vector = VectorType(f32, [8])
    function = FuncOp("chain", ([vector, i32], [vector]))
    block = function.body.block
    value: SSAValue
    value, seed = function.args
    for index in range(count):
        if per_block and index % per_block == 0:
            function.body.add_block(following := Block())
            block.add_op(cf.BranchOp(following))
            block = following
        block.add_op(op := PeerMixOp(value, seed, index % 8))
        value = op.result
    block.add_op(ReturnOp(value))
    module = ModuleOp([function])
    walker = PatternRewriteWalker(PeerLowering(), apply_recursively=False)
    seconds, _ = timed(walker.rewrite_module, module)
    assert sum(isinstance(each, arith.AddfOp) for each in module.walk()) == count
    return seconds


def build(dialect: ModuleType, count: int, per_block: int) -> ir.Module:
    module, vector = ir.Module(), ir.VectorType(ir.FloatType(), 8)
    signature = ir.FunctionType(vector, [vector, ir.IntType(32)])
    function = ir.Function(module, signature, "chain")
    builder = ir.IRBuilder(function.append_basic_block())
    value, seed = function.args
    for index in range(count):
        if per_block and index % per_block == 0:
            builder.branch(following := function.append_basic_block())
            builder.position_at_end(following)
        value = dialect.Builder(builder).mix_lanes(value, seed, index % 8)
    builder.ret(value)
    return module


def with_patterns(dialect: ModuleType, module: ir.Module) -> None:
    def lower(op: Any, rw: Rewriter) -> ir.Value:
        return rw.fadd(op.matrix, op.matrix)

    lower.__annotations__["op"] = dialect.MixOp
    apply_patterns(module, [lower])


def _visit(dialect: ModuleType, module: ir.Module, lower: Callable[..., Any]) -> None:
    rw = Rewriter()

    def visit_mix_lanes(self: object, op: Any) -> None:
        rw.position_before(op)
        rw.replace(op, lower(op, rw))

    type("Lower", (dialect.Visitor,), {"visit_mix_lanes": visit_mix_lanes})().visit(
        module
    )


def _to_loop(op: Any, rw: Rewriter) -> ir.Value:
    with rw.for_range(0, op.seed, carried=[op.matrix]) as loop:
        loop.carry(rw.fadd(loop.carried[0], op.matrix))
    return loop.results[0]


with_visitor = partial(_visit, lower=lambda op, rw: rw.fadd(op.matrix, op.matrix))
with_loops = partial(_visit, lower=_to_loop)


def clean_up(dialect: ModuleType, module: ir.Module) -> None:
    PassManager([Cse(), Dce()], verify=False).run(module)


def seconds(dialect: ModuleType, work: Work, count: int, per_block: int) -> float:
    module = build(dialect, count, per_block)
    taken, _ = timed(work, dialect, module)
    blocks = module.functions[0].blocks
    added = sum(
        each.opname == "fadd" for block in blocks for each in block.instructions
    )
    assert added == (0 if work is clean_up else count)
    return taken


def compare(dialect: ModuleType, count: int, repeats: int) -> None:
    print(f"{count:,} ops, microseconds for each")
    for shape, per_block in SHAPES.items():
        runs = [
            (
                peer_seconds(count, per_block),
                seconds(dialect, with_patterns, count, per_block),
                seconds(dialect, with_visitor, count, per_block),
            )
            for _ in range(repeats)
        ]
        peer, *ours = (min(times) / count * 1e6 for times in zip(*runs, strict=True))
        for name, mine in zip(("apply_patterns", "visitor"), ours, strict=True):
            print(
                f"  {shape:12}{name:15}{mine:5.1f}, xDSL {peer:5.1f}: {peer / mine:.1f}x"
            )


def growth(dialect: ModuleType, count: int, repeats: int) -> None:
    print("time for ten times the ops")
    cases: list[tuple[str, Work, int]] = [
        ("apply_patterns", with_patterns, count),
        ("visitor", with_visitor, count),
        ("cse and dce", clean_up, count),
        ("a loop for each", with_loops, count // 5),
    ]
    for shape, per_block in SHAPES.items():
        for name, work, size in cases:
            runs = [
                [seconds(dialect, work, each, per_block) for each in (size // 10, size)]
                for _ in range(repeats)
            ]
            small, large = map(min, zip(*runs, strict=True))
            print(
                f"  {shape:12}{name:17}{large / small:4.1f}x ({size:,} in {large:.2f} s)"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ops", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    dialect = generate()
    compare(dialect, options.ops, options.repeats)
    growth(dialect, options.ops, options.repeats)


if __name__ == "__main__":
    main()

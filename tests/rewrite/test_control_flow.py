import random

import pytest

from dialectgen.ir.analysis.cfg import Dominators, reverse_post_order, successors
from dialectgen.ir.edit.blocks import Instructions
from dialectgen.rewrite import RewriteError, Rewriter
from tests.rewrite.support import (
    I1,
    I32,
    I64,
    checked_text,
    jit,
    read,
    start,
)


@pytest.mark.parametrize("step", [1, 3, -2])
def test_for_range_is_pythons_range(step):
    rw, a, b = start(I32, I32, I32)
    with rw.for_range(a, b, step, carried=[I32(0), I32(1)]) as loop:
        older, newer = loop.carried
        loop.carry(newer, rw.add(older, loop.index))
    rw.ret(rw.sub(*loop.results))

    def expected(first, stop):
        older, newer = 0, 1
        for index in range(first, stop, step):
            older, newer = newer, older + index
        return older - newer

    calls = [(0, 0), (0, 1), (-3, 7), (9, -4), (2, 8)]
    assert jit(rw.module, *calls) == [expected(*call) for call in calls]


def test_control_flow_in_the_middle_of_a_loop_that_branches_to_itself():
    module, v = read("""
    define i32 @f(i32 %n) {
    entry:
      br label %loop
    loop:
      %i = phi i32 [ 0, %entry ], [ %next, %loop ]
      %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
      %more = add i32 %sum, %i
      %next = add i32 %i, 1
      %again = icmp slt i32 %next, %n
      br i1 %again, label %loop, label %done
    done:
      ret i32 %more
    }""")
    rw = Rewriter()
    rw.position_before(v["more"])
    with rw.if_(rw.trunc(v["i"], I1)) as odd:
        with rw.do_while([v["i"]]) as loop:
            loop.carry(doubled := rw.add(*loop.carried * 2))
            loop.repeat_if(rw.icmp_signed("<", doubled, I32(10)))
        odd.carry(*loop.results)
        odd.otherwise()
        odd.carry(I32(1000))
    rw.replace_operand(v["more"], v["i"], *odd.results)
    checked_text(module)
    assert jit(module, (4,)) == [1000 + 16 + 1000 + 12]


def test_an_arm_may_return():
    rw, x = start(I32, I32)
    with rw.if_(rw.icmp_signed("<", x, I32(0)), [x]) as negative:
        rw.ret(I32(-1))
    with (
        rw.for_range(0, *negative.results) as loop,
        rw.if_then(rw.trunc(loop.index, I1)),
    ):
        rw.ret(I32(7))
    rw.ret(I32(0))
    assert jit(rw.module, (-5,), (1,), (2,)) == [-1, 0, 7]


def test_llvmlites_if_else_works_in_the_middle_of_a_block():
    rw, x = start(I32, I32)
    slot = rw.stack_slot(I32)
    loaded = rw.load(slot)
    rw.ret(loaded)
    rw.position_before(loaded)
    with rw.if_else(rw.trunc(x, I1), likely=True) as (then, otherwise):
        with otherwise:
            rw.store(I32(20), slot)
        with then:
            rw.store(I32(10), slot)
    assert "branch_weights" in checked_text(rw.module)
    assert jit(rw.module, (1,), (2,)) == [10, 20]


def test_misused_loops_say_so():
    rw, x, wide = start(I32, I32, I64)
    for bounds, message in [
        ((x, wide), "one integer type"),
        ((0, x, 0), "must not be zero"),
        ((x, 2**31), "does not fit"),
    ]:
        with (
            pytest.raises((TypeError, ValueError), match=message),
            rw.for_range(*bounds),
        ):
            pass
    with (
        pytest.raises(RewriteError, match=r"carry \(i32\), got \(i64\)"),
        rw.do_while([x]) as loop,
    ):
        loop.carry(wide)
    with pytest.raises(ValueError, match="repeat_if"), rw.do_while():
        pass
    with pytest.raises(TypeError, match="must be an i1"), rw.if_(x):
        pass


SWITCH = """
define i32 @f(i32 %x) {
entry:
  switch i32 %x, label %other [ i32 1, label %done  i32 2, label %done ]
other:
  %y = add i32 %x, 100
  br label %done
done:
  %r = phi i32 [ 7, %entry ], [ 7, %entry ], [ %y, %other ]
  ret i32 %r
}"""


def test_splitting_merges_parallel_edges():
    module, v = read(SWITCH)
    rw = Rewriter()
    middle = rw.split_edge(v["entry"], v["done"])
    assert set(rw.predecessors(v["done"])) == {middle, v["other"]}
    checked_text(module)
    assert jit(module, (1,), (2,), (3,)) == [7, 7, 103]
    with pytest.raises(RewriteError, match="before its phi"):
        rw.split_block(v["r"])
    with pytest.raises(RewriteError, match="does not branch"):
        rw.split_edge(v["done"], v["entry"])


def test_erasing_a_block_mends_phis():
    module, v = read(SWITCH)
    rw, switch = Rewriter(), v["entry"].terminator
    with pytest.raises(RewriteError, match="still in use"):
        rw.erase_blocks(v["other"])
    rw.replace_operand(switch, v["other"], v["done"])
    v["r"].add_incoming(I32(7), v["entry"])
    rw.erase_blocks(v["other"])
    assert "other" not in checked_text(module)


def test_splitting_a_long_block_at_every_instruction_moves_each_a_few_times(
    monkeypatch,
):
    rw, value = start(I32, I32)
    added = [value := rw.add(value, I32(1)) for _ in range(3000)]
    rw.ret(value)
    moved, hand_over = [], Instructions.hand_over
    monkeypatch.setattr(
        Instructions,
        "hand_over",
        lambda chain, run, block: (
            moved.append(len(run)) or hand_over(chain, run, block)
        ),
    )
    for instruction in added:
        assert rw.split_block(instruction).instructions[0] is instruction
    assert sum(moved) < 40 * len(added)
    assert jit(rw.module, (1,)) == [3001]


@pytest.mark.parametrize("seed", range(40))
def test_dominators_are_the_blocks_that_no_path_avoids(seed):
    pick = random.Random(seed)
    rw, x = start(I32, I32)
    blocks = [rw.block, *(rw.append_basic_block() for _ in range(pick.randint(1, 14)))]
    for block in blocks:
        rw.position_at_end(block)
        switch = rw.switch(x, pick.choice(blocks[1:]))
        for case in range(pick.randint(0, 2)):
            switch.add_case(case, pick.choice(blocks[1:]))

    def reachable(avoided):
        found, pending = set(), [blocks[0]]
        while pending:
            if (block := pending.pop()) is not avoided and block not in found:
                found.add(block)
                pending += successors(block)
        return found

    dominators, order = Dominators(rw.function), reverse_post_order(rw.function)
    assert set(order) == reachable(None) == set(dominators.preorder())
    for first in blocks:
        for second in blocks:
            assert dominators.dominates(first, second) == (
                second not in reachable(first)
            )
    for block in order[1:]:
        assert order.index(dominators.immediate(block)) < order.index(block)

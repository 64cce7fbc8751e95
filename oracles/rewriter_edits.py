"""Edits that use each method of the `Rewriter`, and must not change what a program does.

Each takes the rewriter, positioned before `target`, which is neither a phi nor a pad.
"""

from llvmlite import ir

from dialectgen.ir.analysis.cfg import reverse_post_order, successors
from dialectgen.ir.edit.operands import operands_of
from dialectgen.passes import Canonicalize, Cse, Dce
from dialectgen.rewrite.effects import Effects, effects_of

I1, I32 = ir.IntType(1), ir.IntType(32)


def _is_plain(target):
    return target is not target.parent.terminator and target.opname != "alloca"


def split(rw, target, pick):
    rw.split_block(target)


def split_an_edge(rw, target, pick):
    block = pick.choice([target.parent, *successors(target.parent)])
    if sources := rw.predecessors(block):
        rw.split_edge(pick.choice(sources), block)


def replace_with_clone(rw, target, pick):
    if target is not target.parent.terminator:
        rw.replace(target, rw.clone(target))


def run_in_both_arms(rw, target, pick):
    if _is_plain(target):
        count = int(not isinstance(target.type, ir.VoidType))
        with rw.if_(rw.trunc(rw.function.args[0], I1)) as branch:
            branch.carry(*[rw.clone(target)][:count])
            branch.otherwise()
            branch.carry(*[rw.clone(target)][:count])
        rw.replace(target, *branch.results)


def run_in_a_loop_once(rw, target, pick):
    if _is_plain(target) and isinstance(target.type, ir.VoidType):
        with rw.do_while() as loop:
            rw.clone(target)
            loop.repeat_if(I1(0))
        rw.erase(target)


def _reroute(rw, target, change):
    if target.type == I32 and _is_plain(target):
        users = rw.users(target)
        with rw.after(target):
            same = change()
        rw.replace_all_uses(target, same, where=users.__contains__)


def flip_twice(rw, target, pick):
    def flipped():
        with rw.for_range(0, 2, carried=[target]) as loop:
            loop.carry(rw.xor(*loop.carried, I32(pick.getrandbits(31))))
        return loop.results[0]

    _reroute(rw, target, flipped)


def spill(rw, target, pick):
    def reloaded():
        rw.store(target, slot := rw.stack_slot(I32))
        return rw.load(slot, typ=I32)

    _reroute(rw, target, reloaded)


def pass_through_a_vector(rw, target, pick):
    def extracted():
        lanes = rw.splat(rw.freeze(target), ir.VectorType(I32, 4))
        return rw.extract_element(rw.not_(rw.not_(lanes)), I32(pick.randrange(4)))

    _reroute(rw, target, extracted)


def freeze_an_operand(rw, target, pick):
    values = [each for each in operands_of(target) if isinstance(each, ir.Instruction)]
    if numbers := [each for each in values if each.type == I32]:
        operand = pick.choice(numbers)
        rw.replace_operand(target, operand, rw.freeze(operand))


def hoist(rw, target, pick):
    if effects_of(target) is Effects.NONE:
        earlier = target.parent.instructions[: target.parent.instructions.index(target)]
        for other in reversed(earlier):
            if other.opname in ("phi", "landingpad") or any(
                other is each for each in operands_of(target)
            ):
                break
            rw.position_before(other)
        rw.move(target)


def erase_if_dead(rw, target, pick):
    rw.erase_if_dead(target)


def erase_unreachable_blocks(rw, target, pick):
    reachable = set(reverse_post_order(target.function))
    rw.erase_blocks(*(each for each in target.function.blocks if each not in reachable))


def move_a_global(rw, target, pick):
    """A use that is missed goes on reading and writing the old variable."""
    module = target.module
    variables = [v for v in module.global_values if getattr(v, "initializer", None)]
    if variables:
        old = pick.choice(variables)
        new = ir.GlobalVariable(module, old.value_type, module.get_unique_name("moved"))
        new.initializer = old.initializer
        rw.replace_all_uses(old, new)


def widen_floats(rw, target, pick):
    """The programs' floats hold small whole numbers."""
    rw.convert_types(
        target.function, lambda t: ir.DoubleType() if t == ir.FloatType() else None
    )


def _callees(target):
    """Each direct call in the function of one that has a body, and that function."""
    body = [each for block in target.function.blocks for each in block.instructions]
    calls = [each for each in body if isinstance(each, ir.CallInstr)]
    return [(c, c.callee) for c in calls if getattr(c.callee, "blocks", None)]


def inline_a_call(rw, target, pick):
    if calls := _callees(target):
        rw.inline(pick.choice(calls)[0])


def replace_a_function(rw, target, pick):
    if calls := _callees(target):
        _, old = pick.choice(calls)
        name = old.name
        new = rw.clone_function(old, target.module.get_unique_name("copy"))
        rw.replace_all_uses(old, new)
        rw.erase_globals(old)
        rw.rename(new, name)


def reorder_parameters(rw, target, pick):
    if calls := _callees(target):
        _, callee = pick.choice(calls)
        parameters = pick.sample([*callee.args, I32], len(callee.args) + 1)
        rw.change_signature(callee, parameters, arguments=lambda call: [I32(7)])


def clean_up(rw, target, pick):
    pick.choice([Canonicalize, Cse, Dce])().run(target.module)


EDITS = [
    split,
    split_an_edge,
    replace_with_clone,
    run_in_both_arms,
    run_in_a_loop_once,
    flip_twice,
    spill,
    pass_through_a_vector,
    freeze_an_operand,
    hoist,
    erase_if_dead,
    erase_unreachable_blocks,
    move_a_global,
    widen_floats,
    inline_a_call,
    replace_a_function,
    reorder_parameters,
    clean_up,
]

"""Random programs, and random edits that must not change what they compute."""

import operator
import os
import random

import pytest
from llvmlite import ir

from dialectgen.ir import format_module
from dialectgen.rewrite import Rewriter, apply_patterns
from dialectgen.runtime import parse_module
from oracles.rewriter_edits import EDITS
from tests.rewrite.support import (
    I32,
    checked_text,
    demo,
    instructions,
    jit,
    lower_divmod,
    lower_mix,
    start,
)

CALLS = [(0, 0), (1, 2), (-7, 3), (2**31 - 1, -(2**31)), (12345, 678)]
MASK = 2**32 - 1
ARITHMETIC = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "xor": operator.xor,
    "and_": operator.and_,
    "or_": operator.or_,
}


class Program:
    """Builds a function, and beside each value a Python function that computes it.

    Those take a state: a dictionary of the values so far, and of the cells of memory.
    """

    def __init__(self, pick):
        self.pick = pick
        self.rw, *arguments = start(I32, I32, I32)
        self.cells = self.rw.stack_slot(I32, 4)
        for index in range(4):
            self.rw.store(I32(0), self.cell(I32(index)))
        self.arguments = arguments
        values = list(arguments)
        self.steps = self.statements(values, 12, depth=2)
        self.result = values[-1]
        for value in values[-6:-1]:
            self.steps.append(self.arithmetic("add", self.result, value, values))
            self.result = values[-1]
        self.rw.ret(self.result)

    def run(self, *arguments):
        state = dict.fromkeys(range(4), 0) | dict(
            zip(self.arguments, arguments, strict=True)
        )
        execute(self.steps, state)
        return (get(state, self.result) + 2**31) % 2**32 - 2**31

    def cell(self, index):
        return self.rw.gep(self.cells, [self.rw.and_(index, I32(3))], source_etype=I32)

    def operand(self, values):
        if self.pick.random() < 0.3:
            return I32(self.pick.choice([0, 1, -1, 7]))
        return self.pick.choice(values[-5:])

    def statements(self, values, count, depth):
        kinds = [self.computation] * 3 + [self.op, self.store, self.load]
        kinds += [self.loop, self.conditional] * (depth > 0)
        return [
            self.pick.choice(kinds)(
                self.operand(values), self.operand(values), values, depth
            )
            for _ in range(count)
        ]

    def arithmetic(self, name, a, b, values):
        values.append(made := getattr(self.rw, name)(a, b))
        return lambda s: s.update({made: ARITHMETIC[name](get(s, a), get(s, b))})

    def computation(self, a, b, values, depth):
        return self.arithmetic(self.pick.choice(list(ARITHMETIC)), a, b, values)

    def op(self, a, b, values, depth):
        ops, rounds = demo.Builder(self.rw), self.pick.randint(0, 3)
        divided = ops.divmod(ops.mix(a, b, rounds), I32(1000))
        values.append(made := divided.remainder(self.rw))
        return lambda s: s.update(
            {made: (get(s, a) + get(s, b) * rounds & MASK) % 1000}
        )

    def store(self, a, b, values, depth):
        self.rw.store(a, self.cell(b))
        return lambda s: s.update({get(s, b) & 3: get(s, a)})

    def load(self, a, b, values, depth):
        values.append(made := self.rw.load(self.cell(a), typ=I32))
        return lambda s: s.update({made: s[get(s, a) & 3]})

    def loop(self, a, b, values, depth):
        with self.rw.for_range(0, self.rw.and_(b, I32(3)), carried=[a]) as loop:
            inner = [*values, loop.index, *loop.carried]
            body = self.statements(inner, 4, depth - 1)
            loop.carry(inner[-1])
        values += loop.results

        def step(s):
            carried = get(s, a)
            for index in range(get(s, b) & 3):
                s.update({loop.index: index, loop.carried[0]: carried})
                execute(body, s)
                carried = get(s, inner[-1])
            s[loop.results[0]] = carried

        return step

    def conditional(self, a, b, values, depth):
        arms = []
        with self.rw.if_(self.rw.icmp_unsigned("<", a, b)) as branch:
            for end in (branch.otherwise, lambda: None):
                inner = list(values)
                arms.append((self.statements(inner, 3, depth - 1), inner[-1]))
                branch.carry(inner[-1])
                end()
        values += branch.results

        def step(s):
            body, result = arms[get(s, a) >= get(s, b)]
            execute(body, s)
            s[branch.results[0]] = get(s, result)

        return step


def get(state, value):
    return (value.constant if isinstance(value, ir.Constant) else state[value]) & MASK


def execute(steps, state):
    for step in steps:
        step(state)


def swap_operands(rw, target, pick):
    if isinstance(target, demo.MixOp) and target.rounds == 1:
        target.source, target.seed = target.seed, target.source


@pytest.mark.parametrize("seed", range(int(os.environ.get("DIALECTGEN_SEEDS", "25"))))
def test_random_edits_preserve_behaviour(seed):
    pick = random.Random(seed)
    program = Program(pick)
    module, rw = program.rw.module, Rewriter()
    expected = [program.run(*call) for call in CALLS]
    if seed % 2:
        module = parse_module(format_module(module))
    function = module.get_global("f")
    for _ in range(30):
        target = pick.choice([i for i in instructions(function) if i.opname != "phi"])
        rw.position_before(target)
        pick.choice([*EDITS, swap_operands])(rw, target, pick)
        if pick.random() < 0.1:
            checked_text(module)
    apply_patterns(module, [lower_mix, lower_divmod], illegal=[demo.DIALECT])
    checked_text(module)
    assert jit(module, *CALLS) == expected

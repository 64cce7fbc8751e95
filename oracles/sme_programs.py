"""Seeded random programs over tile ops, with every kind of control flow."""

import random

import numpy as np
from llvmlite import ir

from dialectgen.dialects import sme
from dialectgen.ir import add_attributes, string_attribute
from oracles.sme_kernels import (
    ELEMENTS,
    F32,
    F64,
    I8,
    I32,
    I64,
    I128,
    WIDENING,
    Kernel,
    assert_agrees,
    random_data,
    side,
    width,
)

_MAX_DEPTH = 3
_OUTPUTS = 12


def build_program(module, seed):
    """A function of an output, a source for each element type, and an i64 that steers it."""
    return _Generator(module, seed).finish()


def check_program(program, function, *, svl, seed):
    rng = np.random.default_rng(seed)
    output = np.zeros(_OUTPUTS * side(I8, svl) ** 2, np.uint8)
    sources = [random_data(rng, e, side(e, svl) * (side(e, svl) + 8)) for e in ELEMENTS]
    steering = int(rng.integers(1 << 16))
    assert_agrees(program, function, output, *sources, steering, svl=svl)


def _clobberer(module, attribute):
    """A function that fills all of ZA: its caller's, or its own."""
    if attribute not in module.globals:
        kernel = Kernel(module, attribute, pointers=2)
        kernel.store(kernel.load(kernel.args[1], I8), kernel.args[0])
        add_attributes(kernel.function, string_attribute(attribute), "noinline")
    return module.globals[attribute]


class _Generator(Kernel):
    def __init__(self, module, seed):
        super().__init__(module, f"random{seed}", 1 + len(ELEMENTS), 1)
        self.output, *sources, self.steering = self.args
        self.sources = dict(zip(ELEMENTS, sources, strict=True))
        self.rng = rng = random.Random(seed)
        kinds = rng.choice([[F32], [F32, I32, F64], [F64, I64, I128], ELEMENTS])
        self.elements = [rng.choice(kinds) for _ in range(rng.randint(2, 7))]
        self.tiles = [self.fresh(element) for element in self.elements]
        self.counters = []

    def finish(self):
        self.statements(self.rng.randint(4, 9), depth=0)
        for n, tile in enumerate(self.tiles):
            if n == 0 or self.rng.random() < 0.8:
                self.store(tile, self.slot(n))
        return self.function

    def statements(self, count, depth):
        simple = [self.product] * 3 + [self.move] * 2 + [self.exchange] * 2
        simple += [self.renew, self.choose, self.observe, self.insert, self.load_slice]
        for _ in range(count):
            roll = self.rng.random()
            if roll < 0.3 and depth < _MAX_DEPTH:
                self.rng.choice([self.branch, self.loop, self.tangle])(depth + 1)
            elif roll > 0.98:
                self.call()
            else:
                n = self.rng.randrange(len(self.tiles))
                self.rng.choice(simple)(n, self.elements[n])

    def slot(self, n):
        size = self.rw.mul(self.side(I8), self.side(I8))
        return self.rw.gep(self.output, [self.rw.mul(size, I64(n))], source_etype=I8)

    def scratch_slot(self):
        return self.slot(self.rng.randrange(len(self.tiles), _OUTPUTS))

    def alike(self, element):
        return self.rng.choice([n for n, e in enumerate(self.elements) if e == element])

    def layout(self):
        return self.rng.choice(list(sme.Layout))

    def count(self):
        return I64(self.rng.choice([0, 1, 2, 3, 5, 8, 17, 300]))

    def condition(self):
        number = self.steering
        if self.counters and self.rng.random() < 0.6:
            number = self.rw.add(number, self.rng.choice(self.counters))
        bit = self.rw.and_(number, I64(1 << self.rng.choice([0, 0, 1, 2, 3, 4])))
        return self.rw.icmp_signed("!=", bit, I64(0))

    def source(self, element):
        return self.at(self.sources[element], self.rng.randrange(8))

    def factor(self, element):
        return self.vector(self.source(element), element)

    def fresh(self, element):
        type_, roll = sme.TileType(element), self.rng.random()
        if roll < 0.35:
            return self.sme.zero(type_)
        base, stride = self.source(element), self.side(element)
        if roll < 0.8:
            return self.sme.tile_load(type_, base, stride, self.layout())
        padding = ir.Constant(element, self.rng.choice([0, 3]))
        corner = self.count(), self.count()
        return self.sme.tile_load_masked(base, stride, *corner, padding, self.layout())

    def renew(self, n, element):
        self.tiles[n] = self.fresh(element)

    def move(self, n, element):
        tile = self.tiles[self.alike(element)]
        self.tiles[n] = self.sme.copy_tile(tile) if self.rng.random() < 0.3 else tile

    def exchange(self, n, element):
        other = self.alike(element)
        self.tiles[n], self.tiles[other] = self.tiles[other], self.tiles[n]

    def choose(self, n, element):
        other = self.tiles[self.alike(element)]
        self.tiles[n] = self.rw.select(self.condition(), other, self.tiles[n])

    def observe(self, n, element):
        self.store(self.tiles[n], self.scratch_slot())

    def insert(self, n, element):
        index, other = I32(self.rng.randrange(20)), self.tiles[self.alike(element)]
        vector = self.sme.extract_tile_slice(
            other, I32(self.rng.randrange(20)), self.layout()
        )
        self.tiles[n] = self.sme.insert_tile_slice(
            self.tiles[n], index, vector, self.layout()
        )

    def load_slice(self, n, element):
        index, mask = I32(self.rng.randrange(20)), self.mask(element, self.count())
        tile, address = self.tiles[self.alike(element)], self.source(element)
        self.tiles[n] = self.sme.load_tile_slice(
            tile, index, address, mask, self.layout()
        )

    def product(self, n, element):
        tile = self.tiles[n if self.rng.random() < 0.7 else self.alike(element)]
        forms = [form for form in WIDENING if form[3] == element]
        if forms and self.rng.random() < 0.5:
            sign, ways, narrow, _ = self.rng.choice(forms)
            build = getattr(self.sme, f"{sign}mop{self.rng.choice('as')}_{ways}way")
            masks = [self.mask(narrow, self.count()) for _ in range(2)]
            self.tiles[n] = build(
                tile, self.factor(narrow), self.factor(narrow), *masks
            )
        elif width(element) < 16:
            kind = self.rng.choice(list(sme.CombiningKind))
            factors = self.factor(element), self.factor(element)
            self.tiles[n] = self.sme.outerproduct(tile, *factors, kind)

    def call(self):
        attribute = self.rng.choice(["aarch64_new_za", "aarch64_inout_za"])
        callee = _clobberer(self.function.module, attribute)
        self.rw.call(callee, [self.scratch_slot(), self.source(I8)])

    def body(self, depth, before, changing, entering):
        """Statements in which only the variables `changing` keep their new values."""
        self.resume(before, changing, entering)
        self.statements(self.rng.randint(0, 3), depth)
        return [self.tiles[n] for n in changing]

    def resume(self, before, changing, values):
        self.tiles = list(before)
        for n, value in zip(changing, values, strict=True):
            self.tiles[n] = value

    def enter(self):
        changing = [n for n in range(len(self.tiles)) if self.rng.random() < 0.7]
        return list(self.tiles), changing, [self.tiles[n] for n in changing]

    def branch(self, depth):
        before, changing, initial = self.enter()
        with self.rw.if_(self.condition(), carried=initial) as branch:
            branch.carry(*self.body(depth, before, changing, initial))
            if self.rng.random() < 0.5:
                branch.otherwise()
                branch.carry(*self.body(depth, before, changing, initial))
        self.resume(before, changing, branch.results)

    def loop(self, depth):
        before, changing, initial = self.enter()
        trips = self.rw.and_(self.rw.add(self.steering, self.count()), I64(3))
        with self.rw.for_range(0, trips, carried=initial) as loop:
            self.counters.append(loop.index)
            loop.carry(*self.body(depth, before, changing, loop.carried))
            self.counters.pop()
        self.resume(before, changing, loop.results)

    def tangle(self, depth):
        """Two blocks that switch to each other and themselves: an irreducible loop."""
        before, changing, initial = self.enter()
        rw = self.rw
        marker = rw.add(self.steering, I64(0))
        head, end = rw.block, rw.split_block(marker)
        rw.erase(head.terminator)
        nodes = [self.function.append_basic_block("node") for _ in range(2)]
        merges = {}
        for block in (*nodes, end):
            rw.position_at_start(block)
            merges[block] = [rw.phi(value.type) for value in (I64(0), *initial)]

        def leave(selector, targets, values):
            jump = rw.switch(selector, targets[0])
            for case, target in enumerate(targets[1:], start=1):
                jump.add_case(I64(case), target)
            for target in targets:
                for phi, value in zip(merges[target], values, strict=True):
                    phi.add_incoming(value, rw.block)

        rw.position_at_end(head)
        leave(
            rw.and_(self.steering, I64(3)), [end, *nodes, nodes[0]], [I64(1), *initial]
        )
        for node in nodes:
            rw.position_at_end(node)
            step, *entering = merges[node]
            leaving = self.body(depth, before, changing, entering)
            targets = [end, *self.rng.choices(nodes, k=self.rng.randint(1, 3))]
            leave(step, targets, [rw.add(step, I64(1)), *leaving])
        rw.position_after(marker)
        self.resume(before, changing, merges[end][1:])

"""Every op, for every element type, on each engine against the NumPy interpreter."""

import functools
import itertools
from typing import NamedTuple

import numpy as np
import pytest
from llvmlite import ir

from dialectgen.dialects import llvm_aarch64_layers, llvm_aarch64_sme, sme
from dialectgen.ir import Poison
from dialectgen.passes.sme import LowerToSme
from dialectgen.rewrite import PassManager
from dialectgen.runtime import Op, parse_module
from dialectgen.target import Program
from oracles.sme_kernels import (
    BF16,
    ELEMENTS,
    F16,
    F32,
    F64,
    I8,
    I16,
    I32,
    I64,
    I128,
    INTEGERS,
    LANE_ELEMENTS,
    WIDENING,
    Kernel,
    assert_agrees,
    group_of,
    random_data,
    side,
    vector_of,
)

LAYOUTS, KINDS, COUNTS = list(sme.Layout), list(sme.CombiningKind), (2, 4)
SUITES = {}


def suite(target="sme"):
    """Registers a generator of cases, which are compiled together."""
    return lambda build: SUITES.setdefault(build.__name__, (build, target))[0]


class Case(Kernel):
    """A kernel of an output, an input, and two counts of lanes."""

    def __init__(self, module, out_element, in_element, *name, min_svl=128):
        text = "_".join(str(getattr(part, "name", part)) for part in name)
        super().__init__(module, f"{text}_{in_element}_{out_element}", 2, 2)
        self.out, self.source, self.m, self.n = self.args
        self.elements, self.min_svl = (out_element, in_element), min_svl
        self.index = self.rw.trunc(self.m, I32)


@suite()
def whole_tiles(module):
    for element in ELEMENTS:
        type_ = sme.TileType(element)
        k = Case(module, element, element, "zero")
        kept = k.load(k.source, element) if element != I8 else None
        k.store(k.sme.zero(type_), k.out)
        if kept:
            k.store(kept, k.source)
        yield k
        for load, store in itertools.permutations(LAYOUTS):
            k = Case(module, element, element, "copy", load, store)
            stride = k.rw.add(k.side(element), I64(1))
            tile = k.sme.copy_tile(k.sme.tile_load(type_, k.source, stride, load))
            k.sme.tile_store(tile, k.out, stride, store)
            yield k


@suite()
def slices(module):
    for element, layout in itertools.product(ELEMENTS, LAYOUTS):
        k = Case(module, element, element, "slices", layout)
        tile, mask = k.load(k.out, element), k.mask(element, k.n)
        k.sme.store_tile_slice(tile, k.index, k.at(k.source, 2), mask, layout)
        k.rw.store(k.sme.extract_tile_slice(tile, k.index, layout), k.at(k.source, 3))
        tile = k.sme.insert_tile_slice(
            tile, I32(1), k.vector(k.source, element, 1), layout
        )
        k.store(k.sme.load_tile_slice(tile, k.index, k.source, mask, layout), k.out)
        yield k


@suite()
def products(module):
    for element in LANE_ELEMENTS:
        k = Case(module, element, element, "product")
        tile, masks = (
            k.load(k.out, element),
            (k.mask(element, k.m), k.mask(element, k.n)),
        )
        for kind in KINDS:
            lhs, rhs = (k.vector(k.source, element, 2 * kind + n) for n in (0, 1))
            tile = k.sme.outerproduct(tile, lhs, rhs, kind)
            tile = k.sme.outerproduct_masked(tile, rhs, lhs, *masks, kind)
        k.store(tile, k.out)
        yield k


@suite("sme2")
def widening_products(module):
    for sign, ways, narrow, wide in WIDENING:
        k = Case(module, wide, narrow, sign, ways)
        tile, masks = k.load(k.out, wide), (k.mask(narrow, k.m), k.mask(narrow, k.n))
        for skip, kind in ((0, "a"), (2, "s")):
            lhs, rhs = (k.vector(k.source, narrow, skip + n) for n in (0, 1))
            tile = getattr(k.sme, f"{sign}mop{kind}_{ways}way")(tile, lhs, rhs, *masks)
        k.store(tile, k.out)
        yield k


@suite("sme2")
def fused_products(module):
    for number, (sign, ways, narrow, wide) in enumerate(WIDENING):
        kind = KINDS[number % 2]
        k = Case(module, wide, narrow, "fused", sign, ways)
        extend = {"f": k.rw.fpext, "s": k.rw.sext, "u": k.rw.zext}
        tile, counts = k.load(k.out, wide), [k.mask(wide, k.m), k.mask(wide, k.n)]
        for step in range(ways + 1):
            narrows = (k.vector(k.source, narrow, step + n, wide) for n in (0, 1))
            factors = [
                extend[letter](vector, type(vector.type)(wide, vector.type.count))
                for letter, vector in zip((2 * sign)[:2], narrows, strict=True)
            ]
            masks = counts[::-1] if step % 2 and sign != "f" else counts
            tile = k.sme.outerproduct_masked(tile, *factors, *masks, kind)
        k.store(tile, k.out)
        yield k


@suite("sme2")
def group_moves(module):
    for element, count in itertools.product(LANE_ELEMENTS, COUNTS):
        group = group_of(element, count)
        least = 256 if side(element, 128) < count else 128
        k = Case(module, element, element, "move", count, min_svl=least)
        some = k.sme.multi_mask(group, k.m, k.rw.mul(k.n, I64(3)))
        every, tile = k.sme.multi_all(group), k.load(k.out, element)
        for layout, load, store in zip(
            LAYOUTS, (some, every), (every, some), strict=True
        ):
            address = k.at(k.source, 4 * layout)
            given = k.sme.multi_zip(k.sme.multi_load(group, address, load))
            taken = k.sme.multi_extract(tile, k.index, count, layout)
            k.sme.multi_store(taken, address, store)
            tile = k.sme.multi_insert(tile, k.rw.trunc(k.n, I32), given, layout)
        k.store(tile, k.out)
        yield k


@suite("sme2")
def group_arithmetic(module):
    families = [
        *itertools.product([("add", "smin", "smax", "umin", "umax")], INTEGERS),
        *itertools.product([("srshl", "urshl")], INTEGERS),
        *itertools.product([("fmin", "fmax")], (F16, F32, F64)),
    ]
    for (names, element), count in itertools.product(families, COUNTS):
        k = Case(module, element, element, names[0], count)
        lhs = k.group(k.out, element, count)
        operands = k.group(k.source, element, count), k.vector(k.source, element, 4)
        for n, (name, rhs) in enumerate(itertools.product(names, operands)):
            k.store_group(getattr(k.sme, f"multi_{name}")(lhs, rhs), k.at(k.out, 4 * n))
        yield k
    for count in COUNTS:
        # Any bits, so that there are NaNs and numbers out of range.
        k = Case(module, I32, I32, "convert", count)
        for n, name in enumerate(("fptosi", "fptoui", "sitofp", "uitofp")):
            source = k.group(k.source, F32 if name.startswith("fp") else I32, count)
            k.store_group(getattr(k.sme, f"multi_{name}")(source), k.at(k.out, 4 * n))
        yield k
    for element in (F16, BF16):
        k = Case(module, element, F32, "fptrunc")
        k.rw.store(
            k.sme.multi_fptrunc(vector_of(element), k.group(k.source, F32, 2)), k.out
        )
        yield k


@suite("sme2")
def vector_groups(module):
    for element in LANE_ELEMENTS:
        k = Case(module, element, element, "za_move")
        za = k.load(k.out, I8)
        for count in COUNTS:
            given = k.group(k.source, element, count)
            k.store_group(
                k.sme.za_read(given.type, za, k.index), k.at(k.source, 2 * count)
            )
            za = k.sme.za_write(za, k.rw.trunc(k.n, I32), given)
            if element in (I32, I64, F32, F64):
                za = k.sme.za_add(za, k.index, given)
        k.store(za, k.out)
        yield k
    forms = [("fmla", e, e) for e in (F32, F64)] + [
        ("fmlal", e, F32) for e in (F16, BF16)
    ]
    forms += [(f"{sign}mlal", e, I32) for sign in "su" for e in (I8, I16)]
    for name, narrow, wide in forms:
        k = Case(module, wide, narrow, name)
        build, za = getattr(k.sme, f"za_{name}"), k.load(k.out, I8)
        for count, kind in itertools.product(COUNTS, KINDS):
            lhs, rhs = (k.group(k.source, narrow, count, n + kind) for n in (0, 5))
            za = build(za, k.index, lhs, rhs, kind)
            za = build(
                za, k.rw.trunc(k.n, I32), lhs, k.vector(k.source, narrow, 9), kind
            )
        k.store(za, k.out)
        yield k


@suite("sme2")
def layer_ops(module):
    for element, layout in itertools.product((I32, I64), LAYOUTS):
        k = Case(module, element, element, "add_vector", layout)
        tile, vector = k.load(k.out, element), k.vector(k.source, element, 1)
        k.store(k.sme.add_vector(tile, vector, layout), k.out)
        yield k
    forms = [("f", F16, F32), ("f", BF16, F32)]
    for sign, narrow, wide in forms + [(s, I8, I32) for s in ("s", "u", "su", "us")]:
        k = Case(module, wide, narrow, sign, "dot")
        build, za = getattr(k.sme, f"za_{sign}dot"), k.load(k.out, I8)
        for count in COUNTS:
            lhs, rhs = k.group(k.source, narrow, count), k.vector(k.source, narrow, 9)
            za = build(za, k.index, lhs, rhs)
        k.store(za, k.out)
        yield k
    for (sign, element), count in itertools.product(
        [("s", I8), ("s", I32), ("s", I16), ("s", I64), ("f", F16), ("f", F32)], COUNTS
    ):
        k = Case(module, element, element, sign, "clamp", count)
        bounds = (k.vector(k.source, element, n) for n in (0, 1))
        group = k.group(k.out, element, count)
        group = getattr(k.sme, f"multi_{sign}clamp")(group, *bounds)
        if element == F32:
            quarters = [k.rw.extract_value(group, 0), vector_of(F32)(F32(0.25))]
            group = k.rw.insert_value(group, k.rw.fmul(*quarters), 0)
            group = k.sme.multi_roundeven(group)
        k.store_group(group, k.out)
        yield k
    for element in (I8, I16, I32):
        k = Case(module, element, I8, "look_up")
        k.sme.table_load(k.source)
        pair = k.sme.table_look_up(group_of(element, 2), k.vector(k.source, I8, 5))
        k.store_group(pair, k.out)
        yield k


PADDINGS = {"zero": 0, "seven": 7}


@suite()
def corners(module):
    for element, layout in itertools.product(ELEMENTS, LAYOUTS):
        for name, padding in PADDINGS.items():
            k = Case(module, element, element, "load", name, layout)
            padding += padding << 100 if element == I128 else 0
            corner = (k.source, k.n, k.m, k.n, ir.Constant(element, padding), layout)
            k.store(k.sme.tile_load_masked(*corner), k.out)
            yield k
        k = Case(module, element, element, "store", layout)
        k.sme.tile_store_masked(k.load(k.out, element), k.source, k.n, k.m, k.n, layout)
        yield k
    k = Case(module, F32, F32, "unspecified")
    tile = k.sme.tile_load_masked(k.source, k.n, k.m, k.n, Poison(F32))
    k.sme.tile_store_masked(tile, k.out, k.side(F32), k.m, k.n)
    k.sme.get_tile(tile.type)
    yield k


class Lowered(NamedTuple):
    cases: list
    text: str
    target: str
    op_classes: set


@functools.cache
def lowered(name):
    """A suite after `lower-to-sme`, with the classes of op that it had before and after."""
    build, target = SUITES[name]
    cases = list(build(ir.Module()))
    module = parse_module(str(cases[0].function.module))
    before = _op_classes(module)
    warnings = PassManager([LowerToSme(sme2=target == "sme2")], verify=False).run(
        module
    )
    assert not warnings
    return Lowered(cases, str(module), target, before | _op_classes(module))


def _op_classes(module):
    blocks = (block for function in module.functions for block in function.blocks)
    return {
        type(i) for block in blocks for i in block.instructions if isinstance(i, Op)
    }


def _arrays(rng, case, svl):
    vectors = max(svl // 8 + 2, 40)
    arrays = [
        random_data(rng, each, side(each, svl) * vectors) for each in case.elements
    ]
    if "rshl" in case.function.name:
        bits = 8 * arrays[1].itemsize
        arrays[1][:] = rng.integers(-bits - 2, bits + 2, len(arrays[1]))
    return arrays


def _lengths(engine):
    """The host engine compiles again for each length, so it gets only one."""
    return (256,) if engine == "host" else (128, 512)


@pytest.mark.parametrize("name", [name for name in SUITES if name != "corners"])
def test_ops_agree_with_numpy(name, engine):
    cases, text, target, _ = lowered(name)
    rng = np.random.default_rng(1)
    with Program(text, engine=engine, target=target) as program:
        for length, case in itertools.product(_lengths(engine), cases):
            svl = max(length, case.min_svl)
            n = side(case.elements[1], svl)
            for counts in ((0, n), (1, n - 1), (n - 1, 1), (n, n + 1), (n + 1, 0)):
                arrays = _arrays(rng, case, svl)
                assert_agrees(program, case.function, *arrays, *counts, svl=svl)


def test_masked_corners_touch_nothing_outside(engine):
    """The corner is a whole array, against a guard page."""
    cases, text, target, _ = lowered("corners")
    rng = np.random.default_rng(2)
    with Program(text, engine=engine, target=target) as program:
        for svl, case in itertools.product(_lengths(engine), cases):
            element = case.elements[0]
            n = side(element, svl)
            edges = (0, 1, n - 1, n, n + 1)
            sizes = [(-1, n), (n, -1), (1 - (1 << 32), 1), (1 << 32, 1)]
            sizes += [
                p for p in itertools.product(edges, edges) if svl < 512 or n - 1 in p
            ]
            for rows, columns in sizes:
                inside = rows > 0 and columns > 0
                count = (min(rows, n) - 1) * columns + min(columns, n) if inside else 0
                arrays = (
                    random_data(rng, element, n * n),
                    random_data(rng, element, count),
                )
                assert_agrees(program, case.function, *arrays, rows, columns, svl=svl)


def test_the_suites_reach_every_op_and_every_intrinsic():
    seen = set().union(*(lowered(name).op_classes for name in SUITES))
    defined = {
        *sme.DIALECT.ops.values(),
        *llvm_aarch64_sme.DIALECT.ops.values(),
        *llvm_aarch64_layers.DIALECT.ops.values(),
    }
    assert defined - seen == set()


def test_a_negative_stride_turns_a_tile_over(engine):
    k = Case(ir.Module(), F32, F32, "flip")
    n = k.side(F32)
    last = k.rw.gep(k.source, [k.rw.mul(n, k.rw.sub(n, I64(1)))], source_etype=F32)
    k.store(k.sme.tile_load(sme.TileType(F32), last, k.rw.neg(n)), k.out)
    with Program(k.function.module, engine=engine) as program:
        for svl in _lengths(engine):
            source = np.arange(side(F32, svl) ** 2, dtype="f4").reshape(
                side(F32, svl), -1
            )
            out = np.zeros_like(source)
            program.call(k.function.name, out, source, 0, 0, svl=svl, guard="before")
            np.testing.assert_array_equal(out, source[::-1])

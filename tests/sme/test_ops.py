"""Every op, for every element type, on each engine against the NumPy interpreter."""

import itertools

import numpy as np
import pytest
from llvmlite import ir

from dialectgen.dialects import llvm_aarch64_sme, sme
from dialectgen.ir import Poison
from dialectgen.passes.sme import LowerToSme
from dialectgen.rewrite import PassManager
from dialectgen.runtime import Op
from dialectgen.target import Program

from .kernels import (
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
    VECTOR_LENGTHS,
    WIDENING,
    Kernel,
    assert_agrees,
    group_of,
    random_data,
    side,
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
        for load, store in itertools.product(LAYOUTS, LAYOUTS):
            k = Case(module, element, element, "copy", load, store)
            stride = k.rw.add(k.side(element), I64(1))
            tile = k.sme.copy_tile(k.sme.tile_load(type_, k.source, stride, load))
            k.sme.tile_store(tile, k.out, stride, store)
            yield k


@suite()
def slices(module):
    for element, layout in itertools.product(ELEMENTS, LAYOUTS):
        k = Case(module, element, element, "load", layout)
        mask, tile = k.mask(element, k.n), k.load(k.out, element)
        k.store(k.sme.load_tile_slice(tile, k.index, k.source, mask, layout), k.out)
        yield k
        k = Case(module, element, element, "store", layout)
        tile = k.load(k.source, element)
        k.sme.store_tile_slice(tile, k.index, k.out, k.mask(element, k.n), layout)
        yield k
        k = Case(module, element, element, "move", layout)
        tile = k.load(k.out, element)
        vector = k.sme.extract_tile_slice(tile, k.index, layout)
        tile = k.sme.insert_tile_slice(
            tile, I32(1), k.vector(k.source, element), layout
        )
        k.rw.store(vector, k.source)
        k.store(tile, k.out)
        yield k


@suite()
def products(module):
    for element, kind in itertools.product(LANE_ELEMENTS, KINDS):
        k = Case(module, element, element, "product", kind)
        lhs, rhs = (k.vector(k.source, element, skip) for skip in (0, 1))
        masks = k.mask(element, k.m), k.mask(element, k.n)
        tile = k.sme.outerproduct(k.load(k.out, element), lhs, rhs, kind)
        k.store(k.sme.outerproduct_masked(tile, rhs, lhs, *masks, kind), k.out)
        yield k


@suite("sme2")
def widening_products(module):
    for (sign, ways, narrow, wide), kind in itertools.product(WIDENING, "as"):
        name = f"{sign}mop{kind}_{ways}way"
        k = Case(module, wide, narrow, name)
        lhs, rhs = (k.vector(k.source, narrow, skip) for skip in (0, 1))
        masks = k.mask(narrow, k.m), k.mask(narrow, k.n)
        k.store(getattr(k.sme, name)(k.load(k.out, wide), lhs, rhs, *masks), k.out)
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


def _min_svl(element, count):
    return 256 if side(element, 128) < count else 128


@suite("sme2")
def group_moves(module):
    for element, count in itertools.product(LANE_ELEMENTS, COUNTS):
        group, least = group_of(element, count), _min_svl(element, count)
        k = Case(module, element, element, "memory", count)
        some, every = (
            k.sme.multi_mask(group, k.m, k.rw.mul(k.n, I64(3))),
            k.sme.multi_all(group),
        )
        k.sme.multi_store(k.sme.multi_load(group, k.source, some), k.out, every)
        k.sme.multi_store(
            k.sme.multi_load(group, k.at(k.out, 4), every), k.source, some
        )
        yield k
        for layout in LAYOUTS:
            k = Case(module, element, element, "move", count, layout, min_svl=least)
            tile = k.load(k.out, element)
            taken = k.sme.multi_extract(tile, k.index, count, layout)
            given = k.sme.multi_zip(k.group(k.source, element, count))
            k.store(
                k.sme.multi_insert(tile, k.rw.trunc(k.n, I32), given, layout), k.out
            )
            k.store_group(taken, k.source)
            yield k


@suite("sme2")
def group_arithmetic(module):
    on_integers = ("add", "smin", "smax", "umin", "umax", "srshl", "urshl")
    pairs = [
        *itertools.product(on_integers, INTEGERS),
        *itertools.product(("fmin", "fmax"), (F16, F32, F64)),
    ]
    for (name, element), count in itertools.product(pairs, COUNTS):
        k = Case(module, element, element, name, count)
        build, lhs = getattr(k.sme, f"multi_{name}"), k.group(k.out, element, count)
        k.store_group(build(lhs, k.group(k.source, element, count)), k.out)
        k.store_group(build(lhs, k.vector(k.source, element)), k.at(k.out, 4))
        yield k
    for name, count in itertools.product(
        ("fptosi", "fptoui", "sitofp", "uitofp"), COUNTS
    ):
        # Any bits, so that there are NaNs and numbers out of range.
        k = Case(module, I32, I32, name, count)
        source = k.group(k.source, F32 if name.startswith("fp") else I32, count)
        k.store_group(getattr(k.sme, f"multi_{name}")(source), k.out)
        yield k
    for element in (F16, BF16):
        k = Case(module, element, F32, "fptrunc")
        narrow = group_of(element, 1).elements[0]
        k.rw.store(k.sme.multi_fptrunc(narrow, k.group(k.source, F32, 2)), k.out)
        yield k


@suite("sme2")
def vector_groups(module):
    for element, count in itertools.product(LANE_ELEMENTS, COUNTS):
        k = Case(module, element, element, "za_move", count)
        za, given = k.load(k.out, I8), k.group(k.source, element, count)
        taken = k.sme.za_read(group_of(element, count), za, k.index)
        za = k.sme.za_write(za, k.rw.trunc(k.n, I32), given)
        if element in (I32, I64, F32, F64):
            za = k.sme.za_add(za, k.index, given)
        k.store(za, k.out)
        k.store_group(taken, k.source)
        yield k
    forms = [("fmla", e, e) for e in (F32, F64)] + [
        ("fmlal", e, F32) for e in (F16, BF16)
    ]
    forms += [(f"{sign}mlal", e, I32) for sign in "su" for e in (I8, I16)]
    for (name, narrow, wide), count, kind in itertools.product(forms, COUNTS, KINDS):
        k = Case(module, wide, narrow, name, count, kind)
        build, lhs = getattr(k.sme, f"za_{name}"), k.group(k.source, narrow, count)
        za = build(
            k.load(k.out, I8), k.index, lhs, k.group(k.source, narrow, count, 4), kind
        )
        single = k.vector(k.source, narrow, 2)
        k.store(build(za, k.rw.trunc(k.n, I32), lhs, single, kind), k.out)
        yield k


def _arrays(rng, case, svl):
    arrays = [
        random_data(rng, element, side(element, svl) * (svl // 8 + 2))
        for element in case.elements
    ]
    if "rshl" in case.function.name:
        bits = 8 * arrays[1].itemsize
        arrays[1][:] = rng.integers(-bits - 2, bits + 2, len(arrays[1]))
    return arrays


@pytest.mark.parametrize("name", SUITES)
def test_ops_agree_with_numpy(name, engine):
    build, target = SUITES[name]
    module, rng = ir.Module(), np.random.default_rng(1)
    cases, warnings = list(build(module)), []
    with Program(
        module, engine=engine, target=target, on_warning=warnings.append
    ) as program:
        for svl, case in itertools.product((128, 512), cases):
            svl = max(svl, case.min_svl)
            n = side(case.elements[1], svl)
            for counts in ((0, n), (1, n - 1), (n - 1, 1), (n, n + 1), (n + 1, 0)):
                arrays = _arrays(rng, case, svl)
                assert_agrees(program, case.function, *arrays, *counts, svl=svl)
    assert not warnings


def _ops_in(module):
    blocks = (block for function in module.functions for block in function.blocks)
    return {
        type(i) for block in blocks for i in block.instructions if isinstance(i, Op)
    }


def test_the_suites_reach_every_op_and_every_intrinsic():
    seen = set()
    for build in (*(build for build, _ in SUITES.values()), _corner_kernels):
        module = ir.Module()
        list(build(module))
        seen |= _ops_in(module)
        PassManager([LowerToSme(sme2=True)], verify=False).run(module)
        seen |= _ops_in(module)
    defined = {*sme.DIALECT.ops.values(), *llvm_aarch64_sme.DIALECT.ops.values()}
    assert defined - seen == set()


PADDINGS = {"zero": 0, "seven": 7}


def _corner_kernels(module):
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


def test_masked_corners_touch_nothing_outside(engine):
    """The corner is a whole array, between guard pages."""
    module, rng = ir.Module(), np.random.default_rng(2)
    cases = list(_corner_kernels(module))
    with Program(module, engine=engine, target="sme") as program:
        for svl, case in itertools.product((128, 1024), cases):
            element = case.elements[0]
            n = side(element, svl)
            edges = (0, 1, n - 1, n, n + 1)
            sizes = [(-1, n), (n, -1), (-(1 << 32) + 1, 1), (1 << 32, 1)]
            sizes += (
                itertools.product(edges, edges)
                if svl == 128
                else zip(edges, edges[::-1], strict=True)
            )
            for rows, columns in sizes:
                inside = min(rows, n) > 0 and columns > 0
                count = (min(rows, n) - 1) * columns + min(columns, n) if inside else 0
                arrays = (
                    random_data(rng, element, n * n),
                    random_data(rng, element, count),
                )
                assert_agrees(program, case.function, *arrays, rows, columns, svl=svl)


def test_a_negative_stride_turns_a_tile_over(engine):
    k = Case(ir.Module(), F32, F32, "flip")
    n = k.side(F32)
    last = k.rw.gep(k.source, [k.rw.mul(n, k.rw.sub(n, I64(1)))], source_etype=F32)
    k.store(k.sme.tile_load(sme.TileType(F32), last, k.rw.neg(n)), k.out)
    with Program(k.function.module, engine=engine) as program:
        for svl in VECTOR_LENGTHS:
            source = np.arange(side(F32, svl) ** 2, dtype="f4").reshape(
                side(F32, svl), -1
            )
            out = np.zeros_like(source)
            program.call(k.function.name, out, source, 0, 0, svl=svl, guard="before")
            np.testing.assert_array_equal(out, source[::-1])

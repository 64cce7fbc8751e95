"""Every op, element type, layout and wave size, in the simulator, against NumPy."""

from functools import partial
from itertools import product

import numpy as np
import pytest
from llvmlite import ir

from dialectgen.dialects.lgc_cooperative_matrix import (
    Arithmetic,
    Builder,
    ElementType,
    Layout,
    MemoryAccess,
    Order,
)
from dialectgen.target import compile_module
from tests.coopmatrix.harness import (
    GLOBAL,
    I32,
    KINDS,
    Kind,
    assert_same,
    converted,
    define,
    simulators,
)
from tests.coopmatrix.simulator import Pointer

pytestmark = pytest.mark.parametrize("size", [32, 64])
every_kind = pytest.mark.parametrize("kind", KINDS, ids=str)
VOID = ir.VoidType()


@every_kind
def test_transpose(kind, size):
    module = ir.Module()
    define(module, "f", kind.vector, [kind.vector], lambda b, m: b.transpose(m, *kind))
    # Random bits include signalling NaNs, which must come through untouched.
    bits = np.random.default_rng(0).integers(
        0, 256, 256 * kind.dtype.itemsize, np.uint8
    )
    matrix = bits.view(kind.dtype).reshape(16, 16)
    for wave in simulators(module, size):
        result = kind.gather(wave.run("f", kind.spread(matrix, size)))
        assert result.tobytes() == matrix.T.tobytes()


def cell_offsets(order, stride):
    rows, columns = np.indices((16, 16))
    return (
        rows * stride + columns if order is Order.RowMajor else columns * stride + rows
    )


def define_accesses(module, kind, order, access=0, pointer=GLOBAL):
    """`load` and `store` take a stride; `load.back` and `store.back` always use -16."""

    def load(builder, pointer, stride=None):
        return builder.load(
            pointer, stride or I32(-16), order, *kind, MemoryAccess(access)
        )

    def store(builder, matrix, pointer, stride=None):
        place = (pointer, stride or I32(-16), order)
        builder.store(matrix, *place, *kind, MemoryAccess(access))

    for suffix, stride in (("", [I32]), (".back", [])):
        define(module, f"load{suffix}", kind.vector, [pointer, *stride], load)
        if pointer.addrspace != 4:
            define(
                module, f"store{suffix}", VOID, [kind.vector, pointer, *stride], store
            )


def check_accesses(wave, kind, order, stride, suffix=""):
    memory, matrix = kind.random(1, 1200), kind.random(2)
    cells = 601 + cell_offsets(order, stride)
    place = [Pointer(memory, 601)] + ([] if suffix else [stride])
    assert_same(kind.gather(wave.run(f"load{suffix}", *place)), memory[cells])
    if abs(stride) >= 16:
        expected = memory.copy()
        expected[cells] = matrix
        wave.run(f"store{suffix}", kind.spread(matrix, wave.size), *place)
        assert_same(memory, expected)


@every_kind
@pytest.mark.parametrize("order", Order, ids=lambda order: order.name)
def test_load_and_store(kind, order, size):
    module = ir.Module()
    define_accesses(module, kind, order)
    for wave in simulators(module, size):
        for stride in (16, 37, -16, -21, 0):
            check_accesses(wave, kind, order, stride)
        check_accesses(wave, kind, order, -16, ".back")


@pytest.mark.parametrize("order", Order, ids=lambda order: order.name)
def test_offsets_do_not_wrap_at_32_bits(order, size, tmp_path):
    kind, stride = Kind(ElementType.Int8, Layout.Factor), 2**28
    memory = np.memmap(tmp_path / "sparse", np.int8, "w+", shape=15 * stride + 16)
    matrix = memory[cell_offsets(order, stride)] = kind.random()
    module = ir.Module()
    define_accesses(module, kind, order)
    for wave in simulators(module, size):
        assert_same(kind.gather(wave.run("load", Pointer(memory), stride)), matrix)


def test_a_load_sees_what_other_lanes_stored(size):
    kind, module = Kind(ElementType.Int32, Layout.Accumulator), ir.Module()
    form = (I32(32), Order.RowMajor, *kind)
    function = ir.Function(module, ir.FunctionType(VOID, [GLOBAL]), "f")
    plain = ir.IRBuilder(function.append_basic_block())
    builder, (pointer,) = Builder(plain), function.args
    beside = plain.gep(pointer, [I32(1)], source_etype=I32)
    for _ in range(2):
        builder.store(builder.load(pointer, *form), beside, *form)
    plain.ret_void()
    for wave in simulators(module, size):
        memory = kind.random(shape=(16, 32))
        expected = memory.copy()
        for _ in range(2):
            expected[:, 1:17] = expected[:, :16].copy()
        wave.run("f", Pointer(memory))
        assert_same(memory, expected)


@pytest.mark.parametrize("order", Order, ids=lambda order: order.name)
@pytest.mark.parametrize("access", [1, 2, 4, 7])
def test_access_flags_reach_every_access(access, order, size):
    kind, module = Kind(ElementType.BFloat16, Layout.Factor), ir.Module()
    define_accesses(module, kind, order, access)
    flags = {name for bit, name in ((1, "volatile"), (2, "atomic")) if access & bit}
    for wave in simulators(module, size):
        check_accesses(wave, kind, order, -19)
        assert {made.flags for made in wave.accesses} == {frozenset(flags)}
    text = str(module)
    accesses = text.count(" = load ") + text.count("  store ")
    assert text.count("!nontemporal") == (accesses if access & 4 else 0)


@pytest.mark.parametrize(("space", "prefix"), [(0, "flat"), (3, "ds"), (4, "global")])
def test_other_address_spaces_compile(space, prefix, size):
    for element_type, access in ((ElementType.Int8, 0), (ElementType.BFloat16, 7)):
        kind, module = Kind(element_type, Layout.Factor), ir.Module()
        pointer = ir.PointerType(addrspace=space)
        define_accesses(module, kind, Order.ColumnMajor, access, pointer)
        assembly = compile_module(module, target="gfx1100", emit="asm", wave=size)
        assert f"\t{prefix}_load_" in assembly


@every_kind
def test_fill_length_and_times_scalar(kind, size):
    module, vector = ir.Module(), kind.vector
    define(module, "fill", vector, [kind.cell], lambda b, x: b.fill(x, *kind))
    define(module, "length", I32, [], lambda b: b.length(*kind))
    define(
        module,
        "times",
        vector,
        [vector, kind.cell],
        lambda b, m, x: b.times_scalar(m, x, *kind),
    )
    matrix, scalar = kind.random(), kind.random(1)[0, 0]
    for wave in simulators(module, size):
        assert_same(kind.gather(wave.run("fill", scalar)), np.full((16, 16), scalar))
        assert (wave.run("length") == kind.places(size)[0].shape[1]).all()
        scaled = wave.run("times", kind.spread(matrix, size), scalar)
        assert_same(kind.gather(scaled), matrix * scalar)


@every_kind
def test_extract_and_insert_with_an_index_for_each_lane(kind, size):
    module, vector = ir.Module(), kind.vector
    define(
        module, "get", kind.cell, [vector, I32], lambda b, *xs: b.extract(*xs, *kind)
    )
    parameters = [vector, kind.cell, I32]
    define(module, "set", vector, parameters, lambda b, *xs: b.insert(*xs, *kind))
    matrix, others = kind.random(), kind.random(1)
    lanes, (rows, columns) = np.arange(size, dtype=np.int32), kind.places(size)
    for wave, turn in product(simulators(module, size), range(3)):
        indices = (lanes % 16 * 3 + turn) % rows.shape[1]
        chosen = rows[lanes, indices], columns[lanes, indices]
        found = wave.run("get", kind.spread(matrix, size), indices)
        assert_same(found[:, 0].view(kind.dtype), matrix[chosen])
        expected = matrix.copy()
        expected[chosen] = others[chosen]
        changed = wave.run("set", kind.spread(matrix, size), others[chosen], indices)
        assert_same(kind.gather(changed), expected)


def unsigned(function):
    def apply(a, b):
        return function(*(x.view(f"u{x.itemsize}") for x in (a, b))).view(a.dtype)

    return apply


ARITHMETIC = {
    Arithmetic.IAdd: np.add,
    Arithmetic.ISub: np.subtract,
    Arithmetic.IMul: np.multiply,
    Arithmetic.UDiv: unsigned(np.floor_divide),
    Arithmetic.SDiv: lambda a, b: np.trunc(a / b.astype(float)).astype(a.dtype),
    Arithmetic.UMod: unsigned(np.mod),
    Arithmetic.SRem: np.fmod,
    Arithmetic.SMod: np.mod,
    Arithmetic.FAdd: np.add,
    Arithmetic.FSub: np.subtract,
    Arithmetic.FMul: np.multiply,
    Arithmetic.FDiv: np.divide,
    Arithmetic.FRem: np.fmod,
    Arithmetic.FMod: np.mod,
}


@every_kind
def test_binary(kind, size):
    def binary(arithmetic, builder, a, b):
        return builder.binary(arithmetic, a, b, *kind)

    module = ir.Module()
    chosen = [
        each for each in Arithmetic if each.name.startswith("F") != kind.is_integer
    ]
    for each in chosen:
        define(module, each.name, kind.vector, [kind.vector] * 2, partial(binary, each))
    a, b = kind.random(1), kind.random(2)
    b[(b == 0) | (b == -1)] = 3
    a[0, :4], b[0, :4] = [6, -6, 6, 0], [3, 3, -3, -3]
    for wave, each in product(simulators(module, size), chosen):
        result = wave.run(each.name, kind.spread(a, size), kind.spread(b, size))
        assert_same(kind.gather(result), ARITHMETIC[each](a, b))


@every_kind
def test_convert(kind, size):
    def convert(target, signed, builder, matrix):
        return builder.convert(matrix, *kind, *target, signed)

    cases = {
        f"{target}.{signed}": (target, signed)
        for target, signed in product(KINDS, (True, False))
        if signed or kind.is_integer or target.is_integer
    }
    module, matrix = ir.Module(), kind.random()
    for name, case in cases.items():
        define(module, name, case[0].vector, [kind.vector], partial(convert, *case))
    if not kind.is_integer:
        matrix[3, :6] = [np.nan, np.inf, -np.inf, 300, -300, 60000]
    for wave, (name, case) in product(simulators(module, size), cases.items()):
        result = case[0].gather(wave.run(name, kind.spread(matrix, size)))
        assert_same(result, converted(matrix, kind, *case))


def run_muladd(size, factor_type, accumulator_type, a, b, c, *options):
    factor = Kind(factor_type, Layout.Factor)
    sums, module = Kind(accumulator_type, Layout.Accumulator), ir.Module()
    define(
        module,
        "f",
        sums.vector,
        [factor.vector, factor.vector, sums.vector],
        lambda builder, *xs: builder.muladd(
            *xs, factor_type, accumulator_type, *options
        ),
    )
    operands = factor.spread(a, size), factor.spread(b, size), sums.spread(c, size)
    return [sums.gather(wave.run("f", *operands)) for wave in simulators(module, size)]


@pytest.mark.parametrize("factor", ["Float16", "BFloat16"])
@pytest.mark.parametrize("wide", [True, False])
def test_float_muladd(factor, wide, size):
    # Small whole numbers, whose sums are exact in any order and any of these types.
    a, b, c = np.random.default_rng(0).integers(-3, 4, (3, 16, 16))
    types = ElementType[factor], ElementType["Float32" if wide else factor]
    for result in run_muladd(size, *types, a, b, c):
        np.testing.assert_array_equal(result.astype(float), a @ b + c)


@pytest.mark.parametrize("options", list(product([True, False], repeat=3)), ids=str)
def test_integer_muladd(options, size):
    signed_a, signed_b, saturate = options
    a, b, c = np.random.default_rng(0).integers(0, 256, (3, 16, 16))
    a, b = a - 128 * signed_a, b - 128 * signed_b
    c[:4], c[4:8] = 2**31 - 1, -(2**31)
    exact = a @ b + c
    expected = exact.clip(-(2**31), 2**31 - 1) if saturate else exact
    for result in run_muladd(
        size, ElementType.Int8, ElementType.Int32, a, b, c, *options
    ):
        assert_same(result, expected.astype(np.int32))

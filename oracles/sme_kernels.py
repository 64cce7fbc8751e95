"""Builds small kernels over `sme` ops, and compares an engine with the interpreter."""

import numpy as np
from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics, sme
from dialectgen.ir import BFloatType, Poison, ScalableVectorType
from dialectgen.rewrite import Rewriter
from oracles.sme_interpreter import DTYPES, interpret

I1, I8, I16, I32, I64, I128 = (ir.IntType(bits) for bits in (1, 8, 16, 32, 64, 128))
F16, BF16, F32, F64 = ir.HalfType(), BFloatType(), ir.FloatType(), ir.DoubleType()
INTEGERS = (I8, I16, I32, I64)
LANE_ELEMENTS = (*INTEGERS, F16, BF16, F32, F64)
ELEMENTS = (*LANE_ELEMENTS, I128)
VECTOR_LENGTHS = (128, 256, 512, 1024, 2048)
PTR = ir.PointerType()

# Each widening op's name before `mopa` or `mops`, its ways, and its element types.
WIDENING = [
    *(("f", 2, narrow, F32) for narrow in (F16, BF16)),
    *((sign, 2, I16, I32) for sign in "su"),
    *(
        (s, 4, *types)
        for s in ("s", "u", "su", "us")
        for types in ((I8, I32), (I16, I64))
    ),
]


def width(element):
    return DTYPES[element].itemsize


def side(element, svl):
    return svl // 8 // width(element)


def vector_of(element, lanes_as=None):
    return ScalableVectorType(element, 16 // width(lanes_as or element))


def group_of(element, count):
    return ir.LiteralStructType([vector_of(element)] * count)


def random_data(rng, element, count):
    """Any bits for integers. Floats are small whole numbers, so that sums are exact."""
    if isinstance(element, ir.IntType):
        return np.frombuffer(rng.bytes(count * width(element)), DTYPES[element]).copy()
    return rng.integers(-4, 5, count).astype(DTYPES[element])


class Kernel:
    """A function under construction, of `pointers` pointers and `numbers` i64s."""

    def __init__(self, module, name, pointers, numbers=0):
        signature = ir.FunctionType(ir.VoidType(), [PTR] * pointers + [I64] * numbers)
        self.function = ir.Function(module, signature, name)
        self.args = self.function.args
        self.rw = Rewriter(self.function.append_basic_block("entry"))
        self.rw.position_before(self.rw.ret_void())
        self.sme = sme.Builder(self.rw)

    def side(self, element):
        return self.sme.streaming_vl(sme.TypeSize(width(element).bit_length() - 1))

    def at(self, pointer, vectors):
        """`pointer`, moved on by some streaming vectors."""
        offset = self.rw.mul(self.side(I8), I64(vectors))
        return self.rw.gep(pointer, [offset], source_etype=I8)

    def vector(self, pointer, element, skip=0, lanes_as=None):
        return self.rw.load(self.at(pointer, skip), typ=vector_of(element, lanes_as))

    def group(self, pointer, element, count, skip=0):
        group = Poison(group_of(element, count))
        for n in range(count):
            group = self.rw.insert_value(
                group, self.vector(pointer, element, skip + n), n
            )
        return group

    def store_group(self, group, pointer):
        for n in range(len(group.type)):
            self.rw.store(self.rw.extract_value(group, n), self.at(pointer, n))

    def mask(self, element, count):
        llvm = llvm_intrinsics.Builder(self.rw)
        return llvm.get_active_lane_mask(vector_of(I1, element), I64(0), count)

    def load(self, pointer, element):
        return self.sme.tile_load(sme.TileType(element), pointer, self.side(element))

    def store(self, tile, pointer):
        self.sme.tile_store(tile, pointer, self.side(tile.type.types[0]))


def assert_agrees(program, function, *arguments, svl, **options):
    """Runs `function` on an engine and in NumPy, and returns the arrays that it leaves."""
    actual, expected = (
        [each.copy() if isinstance(each, np.ndarray) else each for each in arguments]
        for _ in range(2)
    )
    interpret(function, *expected, svl=svl)
    as_bytes = [a.view(np.uint8) if isinstance(a, np.ndarray) else a for a in actual]
    program.call(function.name, *as_bytes, svl=svl, timeout=60, **options)
    numbers = [each for each in arguments if isinstance(each, int)]
    for index, (ours, theirs) in enumerate(zip(actual, expected, strict=True)):
        if isinstance(ours, np.ndarray):
            assert ours.tobytes() == theirs.tobytes(), (
                f"@{function.name}{numbers} at {svl} bits, array {index}:\n{ours}\n{theirs}"
            )
    return actual

"""Matmul kernels of every element type, and NumPy's opinion of what they compute.

The tests run a sample of these cases, and benchmarks/sweeps/matmul_sweep.py runs them all.
"""

from pathlib import Path
from string import Template
from typing import NamedTuple

import ml_dtypes
import numpy as np
from llvmlite import ir

from dialectgen.dialects import matrix
from dialectgen.ir import BFloatType

VECTOR_LENGTHS = (128, 256, 512, 1024, 2048)
I64, PTR = ir.IntType(64), ir.PointerType()

# Instructions that Arm KleidiAI 1.30 (commit 495f652) executes for f32 at SVL 512,
# packing included, by target and shape.
KLEIDIAI = {
    "sme": {(128, 128, 128): 36_369, (256, 256, 256): 215_409, (100, 75, 50): 14_442},
    "sme2": {(128, 128, 128): 27_090, (256, 256, 256): 153_714, (100, 75, 50): 10_819},
}


class Kind(NamedTuple):
    name: str
    factor: ir.Type
    a: type
    b: type
    c: type
    signedness: matrix.Signedness = matrix.Signedness.Signed

    @property
    def ways(self):
        return np.dtype(self.c).itemsize // np.dtype(self.a).itemsize

    def side(self, svl):
        return svl // 8 // np.dtype(self.c).itemsize

    def k_block(self, svl):
        """The depth of a block of K, as docs/matrix.md gives it."""
        if self.ways == 1:
            return 2**20 // svl
        return self.ways * min(256, 2**18 // svl)


def _integer_kinds(width):
    signed, unsigned = np.dtype(f"int{width}").type, np.dtype(f"uint{width}").type
    total, sign = np.dtype(f"int{4 * width}").type, matrix.Signedness
    for prefix, a, b, signedness in (
        ("i", signed, signed, sign.Signed),
        ("u", unsigned, unsigned, sign.Unsigned),
        ("su", signed, unsigned, sign.SignedUnsigned),
        ("us", unsigned, signed, sign.UnsignedSigned),
    ):
        yield Kind(f"{prefix}{width}", ir.IntType(width), a, b, total, signedness)


KINDS = {
    kind.name: kind
    for kind in (
        Kind("f32", ir.FloatType(), np.float32, np.float32, np.float32),
        Kind("f64", ir.DoubleType(), np.float64, np.float64, np.float64),
        Kind("f16", ir.HalfType(), np.float16, np.float16, np.float32),
        Kind("bf16", BFloatType(), ml_dtypes.bfloat16, ml_dtypes.bfloat16, np.float32),
        *_integer_kinds(8),
        *_integer_kinds(16),
    )
}


def kernel_module(kind, *, accumulate=False):
    """Defines `matmul(m, n, k, a, a_stride, b, b_stride, c, c_stride)`."""
    module = ir.Module()
    signature = ir.FunctionType(ir.VoidType(), [I64] * 3 + [PTR, I64] * 3)
    function = ir.Function(module, signature, "matmul")
    builder = ir.IRBuilder(function.append_basic_block())
    matrix.Builder(builder).matmul(
        kind.factor, *function.args, accumulate, kind.signedness
    )
    builder.ret_void()
    return module


def with_stack_probe(module, kernel):
    """The text of a module, and of `stack_bytes`, which runs `kernel` with its own arguments."""
    types = module.get_global(kernel).ftype.args
    parameters = ", ".join(f"{type_} %p{n}" for n, type_ in enumerate(types))
    probe = Template(Path(__file__).with_name("stack_probe.ll.in").read_text())
    return f"{module}\n{probe.substitute(kernel=kernel, parameters=parameters)}"


def with_callers(module):
    """The text of a matmul's module, of its probe, and of matmul_callers.ll."""
    callers = Path(__file__).with_name("matmul_callers.ll").read_text()
    return f"{with_stack_probe(module, 'matmul')}\n{callers}"


def stack_bytes(program, kind, svl):
    """The most stack that the kernel takes, which it does when its blocks are full."""
    depth = kind.k_block(svl)
    shape = (
        2 * kind.side(svl),
        _past_n_block(kind, svl) if kind.ways > 1 else 2,
        depth,
    )
    a, b, c = operands(np.random.default_rng(0), kind, shape)
    arguments = (*shape, *a.arguments, *b.arguments, *c.arguments)
    return program.call("stack_bytes", *arguments, svl=svl)


def random_array(rng, dtype, shape):
    if np.issubdtype(dtype, np.integer):
        limits = np.iinfo(dtype)
        return rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)
    return rng.standard_normal(shape).astype(dtype)


class Strided:
    """A random matrix whose memory ends with its last element. Gaps hold NaN or -1."""

    def __init__(self, rng, dtype, rows, columns, gap=0):
        self.stride = columns + gap
        size = (rows - 1) * self.stride + columns if rows and columns else 0
        width = np.dtype(dtype).itemsize
        self.memory = np.full(size * width, 0xFF, np.uint8).view(dtype)
        self.values = np.lib.stride_tricks.as_strided(
            self.memory, (rows, columns), (self.stride * width, width)
        )
        self.values[...] = random_array(rng, dtype, (rows, columns))

    @property
    def arguments(self):
        return self.memory, self.stride

    def has_clean_gaps(self):
        gaps = np.arange(self.memory.size) % max(self.stride, 1) >= self.values.shape[1]
        return bool((self.memory[gaps].view(np.uint8) == 0xFF).all())


def operands(rng, kind, shape, gaps=(0, 0, 0)):
    m, n, k = shape
    return (
        Strided(rng, kind.a, m, k, gaps[0]),
        Strided(rng, kind.b, k, n, gaps[1]),
        Strided(rng, kind.c, m, n, gaps[2]),
    )


def check_matmul(program, a, b, c, *, accumulate=False, **options):
    """Runs the kernel between guard pages and compares C with NumPy's."""
    (m, k), n = a.values.shape, c.values.shape[1]
    start = c.values.copy() if accumulate else np.zeros_like(c.values)
    a.memory.flags.writeable = b.memory.flags.writeable = False
    program.call("matmul", m, n, k, *a.arguments, *b.arguments, *c.arguments, **options)
    case = f"{m}x{n}x{k}, strides {a.stride} {b.stride} {c.stride}, {options}"
    assert c.has_clean_gaps(), f"wrote between the rows of C: {case}"
    assert is_product(c.values, a.values, b.values, start), f"wrong product: {case}"


def is_product(c, a, b, start):
    x, y = a.astype(np.float64), b.astype(np.float64)
    if np.issubdtype(c.dtype, np.integer):
        # Doubles hold these sums exactly, and NumPy multiplies them much faster.
        return np.array_equal(c, start + (x @ y).astype(np.int64).astype(c.dtype))
    with np.errstate(invalid="ignore"):
        exact, scale = start + x @ y, abs(start) + abs(x) @ abs(y)
        finite = np.isfinite(exact)
        # Rounding errors of a sum grow with the root of its length.
        bound = 4 * np.finfo(c.dtype).eps * np.sqrt(a.shape[1] + 1) * scale
        close = (abs(c - exact) <= bound)[finite].all()
    return close and np.array_equal(c[~finite], exact[~finite], equal_nan=True)


def edge_sizes(unit, multiples):
    return sorted({0, 1} | {unit * n + d for n in multiples for d in (-1, 0, 1)})


def edge_shapes(kind, svl):
    """The values of M, N and K at which the schedule changes course."""
    side = kind.side(svl)
    depths = {
        2,
        3,
        *edge_sizes(side * kind.ways, (1, 3, 4)),
        *edge_sizes(kind.ways, (16, 21)),
    }
    return (
        edge_sizes(side, (1, 2, 3)),
        edge_sizes(side, (1, 2, 3, 4, 6)),
        sorted(depths),
    )


def sample_shapes(rng, kind, svl):
    """A few shapes that between them have every edge value of every size."""
    axes = edge_shapes(kind, svl)
    count = max(map(len, axes))
    columns = [rng.permutation(np.resize(axis, count)).tolist() for axis in axes]
    return list(zip(*columns, strict=True))


def block_shapes(kind, svl):
    """Shapes around the block of K, and for narrow factors past the block of N."""
    side, block = kind.side(svl), kind.k_block(svl)
    shapes = [(3, side + 1, block + over) for over in (-1, 0, 1)]
    shapes.append((side + 1, 2, 2 * block + 3))
    if kind.ways > 1:
        shapes.append((2, _past_n_block(kind, svl), block + 1))
    return shapes


def _past_n_block(kind, svl):
    """More columns of B than the buffer holds at the full depth."""
    return 312 * 1024 // (kind.k_block(svl) * np.dtype(kind.b).itemsize) + 1


def check_shapes(program, kind, shapes, rng, *, svl, accumulate):
    for shape in shapes:
        gaps = rng.choice([0, 0, 1, 5], 3).tolist()
        guard = "after" if rng.random() < 0.75 else "before"
        matrices = operands(rng, kind, shape, gaps)
        check_matmul(program, *matrices, accumulate=accumulate, svl=svl, guard=guard)

"""Layers of every form, and NumPy's opinion of what they compute.

Inputs are small whole numbers, so every order of summing gives the same result exactly.
The tests run a sample of these cases, and benchmarks/sweeps/layer_sweep.py runs them all.
"""

from typing import NamedTuple

import ml_dtypes
import numpy as np
from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics, matrix
from dialectgen.ir import BFloatType
from dialectgen.rewrite import Rewriter
from oracles.matmul_cases import KINDS, Strided

I32, I64, PTR = ir.IntType(32), ir.IntType(64), ir.PointerType()
TYPES = {
    "i1": ir.IntType(8),
    "i2": ir.IntType(16),
    "i4": I32,
    "i8": I64,
    "f2": ir.HalfType(),
    "bf": BFloatType(),
    "f4": ir.FloatType(),
    "f8": ir.DoubleType(),
}
DTYPES = {
    name: np.dtype(ml_dtypes.bfloat16 if name == "bf" else name) for name in TYPES
}
MOST_STACK = 384 * 1024
LOW, HIGH, ZERO_POINT = -20, 90, 3


class Layer(NamedTuple):
    """`steps` are those of `_build_step`, where a name in TYPES is a conversion."""

    op: str
    kind: str
    steps: tuple = ()
    transposed: str = ""
    nibbles: bool = False
    scales: tuple | None = None
    """A constant alpha and beta, in place of arguments."""

    def __str__(self):
        parts = [
            self.op,
            self.kind,
            *self.steps,
            self.transposed and f"t{self.transposed}",
        ]
        parts += [
            "nibbles" * self.nibbles,
            self.scales and "by{}and{}".format(*self.scales),
        ]
        return "-".join(filter(None, parts))

    @property
    def sum(self):
        return np.dtype(KINDS[self.kind].c).str[1:]

    def types(self):
        """The element type before each step, and after the last."""
        found = [self.sum]
        for step in self.steps:
            found.append(
                step if step in TYPES else "i1" if step == "requantize" else found[-1]
            )
        return found


class Window(NamedTuple):
    """Pairs are for rows and columns. Without `output`, both edges are padded alike."""

    image: tuple
    channels: int
    filters: int
    taps: tuple
    strides: tuple = (1, 1)
    padding: tuple | None = None
    output: tuple | None = None

    def completed(self):
        padding = self.padding or tuple(taps // 2 for taps in self.taps)
        axes = zip(self.image, self.taps, self.strides, padding, strict=True)
        output = tuple(max((size + 2 * p - t) // s + 1, 0) for size, t, s, p in axes)
        return self._replace(padding=padding, output=self.output or output)


LINEAR_F32 = Layer("linear", "f32", ("clamp",))
REQUANTIZED = Layer("linear", "i8", ("requantize",))
FOUR_BIT = Layer(
    "linear", "i8", ("f4", "times_rows", "times", "plus", "clamp"), nibbles=True
)
CONV_F32 = Layer("conv2d", "f32", ("clamp",))
LAYERS = [
    LINEAR_F32,
    REQUANTIZED,
    FOUR_BIT,
    CONV_F32,
    Layer("linear", "f32"),
    Layer("linear", "f64", ("apply", "f4"), transposed="b"),
    Layer("linear", "f16", ("plus_rows", "f2", "clamp")),
    Layer("linear", "bf16", ("bf",)),
    Layer("linear", "us8", nibbles=True, transposed="b"),
    Layer("linear", "us8", ("clamp", "i2")),
    Layer("linear", "su8", ("apply",)),
    Layer("linear", "u8", ("i8",)),
    Layer("linear", "i16", ("clamp", "f8")),
    Layer("conv2d", "f64", ("times_rows", "f4")),
    Layer("gemm", "f32", ("apply",)),
    Layer("gemm", "f32", ("times", "i4"), transposed="a"),
    Layer("gemm", "f64", transposed="b", scales=(-1, 1)),
    Layer("gemm", "f32", transposed="ab", scales=(1, 1)),
    Layer("gemm", "f32", ("clamp",), scales=(1, 1)),
    Layer("gemm", "f16", ("f2",), transposed="a", scales=(2, 0)),
    Layer("gemm", "i8", transposed="ab"),
    Layer("gemm", "f32", ("plus_rows", "times", "f2"), transposed="b"),
    Layer("gemm", "i8", ("plus_rows", "requantize"), transposed="b"),
    Layer("gemm", "su16", ("plus",), transposed="b"),
    Layer("batched", "f32", scales=(1, 0)),
    Layer("batched", "bf16", ("clamp",), transposed="b"),
]


# Instructions that Arm KleidiAI 1.30 (commit 495f652) executes at SVL 512 with its best kernel,
# for SME and for SME2. Packing the weights is not counted, nor the left factor's for 4 bits.
KLEIDIAI = [
    (LINEAR_F32, (128, 128, 128), 32_288, 23_009),
    (LINEAR_F32, (256, 256, 256), 200_172, 138_477),
    (LINEAR_F32, (49, 512, 256), 90_518, 60_967),
    (LINEAR_F32, (1, 512, 512), 44_333, 10_926),
    (REQUANTIZED, (256, 256, 256), 90_222, 55_022),
    (FOUR_BIT, (256, 256, 256), 119_353, 79_201),
    (FOUR_BIT, (1, 512, 512), 12_835, 6_025),
    (CONV_F32, Window((28, 28), 32, 32, (3, 3)), 255_125, 228_722),
]


def _define(module, name, returns, parameters):
    function = ir.Function(module, ir.FunctionType(returns, parameters), name)
    return Rewriter(function.append_basic_block()), list(function.args)


def _scalar_function(module, type_):
    """`x < 0 ? x / 4 : min(x * x, 1000)` for floats, and `max(x, 0) / 3` for integers."""
    rw, (x,) = _define(module, module.get_unique_name("scalar"), type_, [type_])
    llvm = llvm_intrinsics.Builder(rw)
    if isinstance(type_, ir.IntType):
        rw.ret(rw.sdiv(llvm.smax(x, type_(0)), type_(3)))
    else:
        squared = llvm.minimum(rw.fmul(x, x), type_(1000))
        rw.ret(
            rw.select(rw.fcmp_ordered("<", x, type_(0)), rw.fdiv(x, type_(4)), squared)
        )
    return rw.function


def _build_step(rw, epilogue, step, array):
    ops, type_ = matrix.Builder(rw), epilogue.type.element
    axis = matrix.Axis.Rows if step.endswith("_rows") else matrix.Axis.Columns
    if step in TYPES:
        return ops.epilogue_convert(epilogue, TYPES[step])
    if step == "clamp":
        return ops.epilogue_clamp(epilogue, type_(LOW), type_(HIGH))
    if step == "requantize":
        return ops.epilogue_requantize(
            epilogue, array, I32(ZERO_POINT), I32(LOW), I32(HIGH)
        )
    if step == "apply":
        return ops.epilogue_apply(epilogue, _scalar_function(rw.module, type_), type_)
    build = ops.epilogue_add if step.startswith("plus") else ops.epilogue_multiply
    return build(epilogue, array, axis)


def _run_step(values, step, array):
    if step in TYPES:
        return values.astype(DTYPES[step])
    if step == "clamp":
        return np.clip(values, LOW, HIGH).astype(values.dtype)
    if step == "requantize":
        return np.clip(
            np.rint(values.astype("f4") * array) + ZERO_POINT, LOW, HIGH
        ).astype("i1")
    if step == "apply" and values.dtype.kind == "i":
        return np.maximum(values, 0) // 3
    if step == "apply":
        return np.where(values < 0, values / 4, np.minimum(values * values, 1000))
    array = array[:, None] if step.endswith("_rows") else array
    return values + array if step.startswith("plus") else values * array


def layer_module(layer, copies=1, constants=None):
    """Defines `layer`, whose last arguments are an array for each step, and `size` and `pack`.

    With more `copies`, further functions do the same, so the products share a kernel.
    `constants` is a function's name and, by position, numbers that it uses in place of its
    arguments. Only that function is then defined, with its copies.
    """
    only, numbers = constants or (None, {})

    def define(name, returns, parameters):
        rw, given = _define(module, name, returns, parameters)
        for position, number in numbers.items():
            given[position] = parameters[position](number)
        return rw, given

    module, kind, total = ir.Module(), KINDS[layer.kind], TYPES[layer.sum]
    gemm = [I64] * 3 + [PTR, I64] * 3 + [total] * 2
    parameters = {
        "linear": [I64] * 3 + [PTR, I64, PTR, PTR, I64],
        "conv2d": [PTR, I64, I64, I64, PTR, *[I64] * 7, PTR, I64, I64],
        "gemm": gemm,
        "batched": gemm + [I64] * 4,
    }[layer.op]
    weights = kind.signedness, matrix.WeightFormat(int(layer.nibbles))
    options = "a" in layer.transposed, "b" in layer.transposed, kind.signedness
    for copy in range(copies if only in (None, "layer") else 0):
        name = f"layer{copy or ''}"
        rw, given = define(name, ir.VoidType(), parameters + [PTR] * len(layer.steps))
        ops, arrays, given = (
            matrix.Builder(rw),
            given[len(parameters) :],
            given[: len(parameters)],
        )
        epilogue = ops.epilogue(total)
        for step, array in zip(layer.steps, arrays, strict=True):
            epilogue = _build_step(rw, epilogue, step, array)
        if layer.scales:
            given[9:11] = map(total, layer.scales)
        if layer.op == "linear":
            ops.linear(kind.factor, *given, epilogue, *weights)
        elif layer.op == "conv2d":
            ops.conv2d(kind.factor, *given, epilogue)
        else:
            build = ops.gemm if layer.op == "gemm" else ops.gemm_batched
            build(kind.factor, *given[:11], epilogue, *given[11:], *options)
        rw.ret_void()
    has_weights = layer.op in ("linear", "conv2d")
    if has_weights and only in (None, "size"):
        rw, given = define("size", I64, [I64, I64])
        rw.ret(matrix.Builder(rw).weights_size(kind.factor, *given, *weights))
    if has_weights and only in (None, "pack"):
        rw, given = define("pack", ir.VoidType(), [I64, I64, PTR, I64, PTR, I32, PTR])
        matrix.Builder(rw).weights_pack(kind.factor, *given, options[1], *weights)
        rw.ret_void()
    return module


def _numbers(rng, dtype, shape, nibbles=False):
    dtype = np.dtype(dtype)
    if nibbles:
        return rng.integers(-8, 8, shape, dtype)
    if dtype.kind in "iu" and dtype.itemsize <= 2:
        limits = np.iinfo(dtype)
        return rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)
    return rng.integers(-3, 4, shape).astype(dtype)


def _matrix(rng, dtype, rows, columns, gap, transposed=False, nibbles=False):
    """A matrix in memory, and its values as the product sees them."""
    shape = (columns, rows) if transposed else (rows, columns)
    stored = Strided(rng, dtype, *shape, gap)
    stored.values[...] = _numbers(rng, dtype, shape, nibbles)
    return stored, (stored.values.T if transposed else stored.values).astype("f8")


class Call(NamedTuple):
    """The arguments of `layer`, the matrix that it writes, and what that should then hold."""

    arguments: list
    output: Strided
    expected: np.ndarray

    def check(self, case):
        assert self.output.has_clean_gaps(), f"wrote between the rows of C: {case}"
        assert np.array_equal(self.output.values, self.expected), (
            f"wrong result: {case}"
        )


def prepare(program, layer, shape, rng, gap=0, **options):
    """Packs the weights, if any. A shape is M, N and K, or else a `Window`."""
    if layer.op == "conv2d":
        arguments, output, sums = _convolution(program, layer, shape, rng, options)
    elif layer.op == "linear":
        arguments, output, sums = _linear(program, layer, shape, rng, gap, options)
    else:
        arguments, output, sums = _gemm(layer, shape, rng, gap)
    values = sums.astype("i8").astype(layer.sum)
    rows = shape[0] if layer.op == "batched" else len(values)
    for step, before in zip(layer.steps, layer.types(), strict=False):
        array = _numbers(
            rng, DTYPES[before], rows if "rows" in step else values.shape[1]
        )
        if step == "requantize":
            array = (2.0 ** rng.integers(-13, -7, len(array))).astype("f4")
        arguments.append(array)
        with np.errstate(over="ignore"):
            values = _run_step(values, step, array)
    return Call(arguments, output, values)


def _packed(program, layer, n, k, rng, options):
    """The buffer, the weights, the bias and the zero point."""
    kind, is_transposed = KINDS[layer.kind], "b" in layer.transposed
    stored, weights = _matrix(rng, kind.b, k, n, 1, is_transposed, layer.nibbles)
    bias = _numbers(rng, layer.sum, n) if rng.random() < 0.8 else None
    zero_point = int(rng.integers(-9, 9)) * (layer.sum[0] == "i")
    packed = np.full(program.call("size", n, k, **options), 0xFF, np.uint8).view(
        layer.sum
    )
    program.call("pack", n, k, *stored.arguments, bias, zero_point, packed, **options)
    packed.flags.writeable = False
    return packed, weights, 0 if bias is None else bias, zero_point


def _linear(program, layer, shape, rng, gap, options):
    m, n, k = shape
    packed, weights, bias, zero_point = _packed(program, layer, n, k, rng, options)
    stored, a = _matrix(rng, KINDS[layer.kind].a, m, k, gap)
    c = Strided(rng, DTYPES[layer.types()[-1]], m, n, gap)
    arguments = [*shape, *stored.arguments, packed, *c.arguments]
    return arguments, c, (a - zero_point) @ weights + bias


def _gemm(layer, shape, rng, gap):
    """A batch is three products, whose As and Cs are stacked and which share B."""
    (m, n, k), kind, count = shape, KINDS[layer.kind], 3 if layer.op == "batched" else 1
    alpha, beta = layer.scales or rng.integers(-2, 3, 2).tolist()
    left, a = _matrix(rng, kind.a, count * m, k, gap, "a" in layer.transposed)
    right, b = _matrix(rng, kind.b, k, n, gap, "b" in layer.transposed)
    c, old = _matrix(rng, DTYPES[layer.types()[-1]], count * m, n, gap)
    if beta == 0 and c.values.dtype.kind == "f":
        c.values[...] = np.nan
    arguments = [*shape, *left.arguments, *right.arguments, *c.arguments, alpha, beta]
    if layer.op == "batched":
        arguments += [count, m * left.stride, 0, m * c.stride]
    return arguments, c, alpha * (a @ b) + beta * old


def convolve(image, weights, window):
    """`weights` is indexed by the tap's row, its column, the channel and the filter."""
    window = window.completed()
    sums = np.zeros((*window.output, window.filters))
    for tap in np.ndindex(window.taps):
        axes = zip(window.output, window.strides, tap, window.padding, strict=True)
        ys, xs = (np.arange(count) * stride + t - p for count, stride, t, p in axes)
        down, across = (
            (ys >= 0) & (ys < window.image[0]),
            (xs >= 0) & (xs < window.image[1]),
        )
        sums[np.ix_(down, across)] += image[np.ix_(ys[down], xs[across])] @ weights[tap]
    return sums


def _convolution(program, layer, window, rng, options):
    window = window.completed()
    (taps_y, taps_x), channels, filters = window.taps, window.channels, window.filters
    k, pixels = taps_y * taps_x * channels, window.output[0] * window.output[1]
    packed, weights, bias, _ = _packed(program, layer, filters, k, rng, options)
    image = _numbers(rng, layer.sum, (*window.image, channels))
    c = Strided(rng, DTYPES[layer.types()[-1]], pixels, filters)
    arguments = [image, *image.shape, packed, *window.taps, filters, *window.strides]
    arguments += [*window.padding, c.memory, *window.output]
    sums = convolve(image, weights.reshape(taps_y, taps_x, channels, filters), window)
    return arguments, c, sums.reshape(pixels, filters) + bias


def check_layer(program, layer, shapes, rng, svl=None):
    """Runs each shape between guard pages. Returns the most stack that one took.

    The program's module must have a stack probe.
    """
    stack = 0
    for shape in shapes:
        options = {"guard": "after" if rng.random() < 0.7 else "before"}
        options |= {"svl": svl} if svl else {}
        call = prepare(
            program, layer, shape, rng, int(rng.choice([0, 0, 3])), **options
        )
        stack = max(stack, program.call("stack_bytes", *call.arguments, **options))
        call.check(f"{layer} at {shape}, {options}")
    return stack


def ragged_shapes(layer, rng, svl=128):
    """Small shapes, which between them have every size at which a kernel changes course."""
    kind = KINDS[layer.kind]
    side = kind.side(svl)
    if layer.op == "conv2d":
        return [random_window(rng, side) for _ in range(14)]
    rows = [
        0,
        1,
        1,
        2,
        2,
        3,
        side - 1,
        side,
        side + 1,
        side + 3,
        2 * side,
        2 * side + 2,
        3 * side + 3,
    ]
    columns = [0, 1, side - 1, side + 1, 2 * side, 2 * side + 1, 3 * side + 1, 4 * side]
    columns += [5 * side - 1, 11 * side, 12 * side + 1, 16 * side, 17 * side + 2]
    depths = [0, 1, 2, 3, 5, 15, 16, 17, 23, 37, 64, 67, 87]
    return list(
        zip(
            *(rng.permutation(axis).tolist() for axis in (rows, columns, depths)),
            strict=True,
        )
    )


def random_window(rng, side):
    def pair(*choices):
        return tuple(rng.choice(choices, 2).tolist())

    channels = int(rng.choice([0, 1, 3, 4, 9, 17, 33, 2 * side + 1]))
    filters = int(rng.choice([1, side + 1, 2 * side, 3 * side + 1, 5 * side]))
    window = Window(pair(0, 1, 2, 5, 7, 9, 13), channels, filters, pair(1, 3, 3, 5))
    if rng.random() < 0.5:
        return window
    return window._replace(
        taps=pair(0, 1, 2, 3, 4), strides=pair(1, 1, 2, 3), padding=pair(-1, 0, 1, 4),
        output=pair(1, 4, 6, 11) if rng.random() < 0.3 else None,
    )  # fmt: skip


def large_shapes(layer, svl=128):
    """Shapes with several blocks of each kind."""
    if layer.op == "conv2d":
        side = KINDS[layer.kind].side(svl)
        return [
            Window((30, 41), 5, 3, (3, 3)),
            Window((23, 25), 2 * side, 2 * side, (3, 3)),
            Window((18, 19), side + 4, 3 * side - 1, (3, 5)),
            Window((5, 6), 700, 5, (3, 3)),
            Window((3, 800), 33, 2, (3, 1)),
            Window((1, 700), 1, 1, (1, 301)),
            Window((25, 27), 40, 2, (5, 5), (2, 2)),
            Window((41, 60), 6, 2 * side, (3, 3), (2, 2)),
            Window((33, 35), 3, 5, (7, 7), (3, 2)),
            Window((24, 23), 70, 3, (3, 3), (1, 1), (0, 0)),
            Window((300, 2), 2, 1, (131, 1), (2, 1)),
            Window((12, 12), 45, 260, (1, 13), (1, 1), (0, 0), (12, 12)),
        ]
    kind = KINDS[layer.kind]
    deep = 2**20 // svl * kind.ways + 5
    return [
        (3, 5, deep),
        (131, 3, deep),
        (4, 261, deep),
        (1, 9, deep),
        (7, 1, deep),
        (5, 700, 300 * kind.ways),
    ]

"""What a product computes, whichever op asked for it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from llvmlite import ir

from dialectgen.dialects import matrix
from dialectgen.kernels import epilogue
from dialectgen.kernels.addressing import Size, View, both
from dialectgen.kernels.elements import I1, sum_type
from dialectgen.kernels.loops import counting
from dialectgen.rewrite import Rewriter

_NEVER = I1(0)

ProductOp = (
    matrix.MatmulOp
    | matrix.GemmOp
    | matrix.BatchedGemmOp
    | matrix.LinearOp
    | matrix.Conv2DOp
)


class Dense(NamedTuple):
    """A factor in memory. K runs along the rows of a plain A, and down a plain B."""

    view: View
    k_along_rows: bool


class Packed(NamedTuple):
    """A right factor and a bias, as `matrix.weights.pack` left them."""

    pointer: ir.Value
    format: matrix.WeightFormat


class Slide(NamedTuple):
    """How a window moves along one axis of an image."""

    size: Size
    taps: Size
    stride: Size
    padding: Size
    outputs: Size


class Window(NamedTuple):
    """A left factor with a row for each place of a window. `pixels` has a row for each pixel."""

    pixels: View
    y: Slide
    x: Slide

    @property
    def channels(self) -> Size:
        return self.pixels.stride


@dataclass(frozen=True)
class Problem:
    """`c` becomes what `stages` make of `left * right`, plus `c` if `accumulates`."""

    factor: ir.Type
    m: Size
    n: Size
    k: Size
    left: Dense | Window
    right: Dense | Packed
    c: View
    signedness: matrix.Signedness = matrix.Signedness.Signed
    accumulates: ir.Value = _NEVER
    """An `i1`, which is a constant unless products with and without it share a kernel."""
    stages: tuple[epilogue.Stage, ...] = ()

    @property
    def rw(self) -> Rewriter:
        return self.m.rw

    @property
    def sum(self) -> ir.Type:
        return sum_type(self.factor)

    def or_accumulates(self, condition: ir.Value) -> ir.Value:
        flag = self.accumulates
        if isinstance(flag, ir.Constant):
            return flag if flag.constant else condition
        return self.rw.or_(flag, condition)

    @property
    def needs_scratch(self) -> bool:
        """Whether C cannot hold unfinished sums."""
        reads_c = any(isinstance(s, epilogue.Scale) and s.reads_c for s in self.stages)
        return reads_c or self.c.element != self.sum

    @property
    def is_one_column(self) -> ir.Value | None:
        """Whether each sum is a dot product of contiguous vectors; None if it never is."""
        left, right = self.left, self.right
        if not (isinstance(left, Dense) and isinstance(right, Dense)):
            return None
        if not left.k_along_rows:
            return None
        if right.k_along_rows:
            return self.n.equals(1)
        return both(self.rw, self.n.equals(1), right.view.stride.equals(1))


@contextmanager
def each_problem(
    op: ProductOp, rw: Rewriter, accumulates: ir.Value | None = None
) -> Iterator[Problem]:
    """Emits what surrounds an op's products, and gives those that have rows and columns."""
    problem = _problem(op, rw)
    if accumulates is not None:
        problem = replace(problem, accumulates=accumulates)
    with rw.if_(problem.m.min(problem.n) > 0):
        if not isinstance(op, matrix.BatchedGemmOp):
            yield problem
            return
        with counting(Size(rw, 0), Size(rw, op.count), "batch") as index:
            a, b = problem.left, problem.right
            assert isinstance(a, Dense) and isinstance(b, Dense)
            yield replace(
                problem,
                left=a._replace(view=a.view.right(index * Size(rw, op.a_step))),
                right=b._replace(view=b.view.right(index * Size(rw, op.b_step))),
                c=problem.c.right(index * Size(rw, op.c_step)),
            )


def _problem(op: ProductOp, rw: Rewriter) -> Problem:
    if isinstance(op, matrix.Conv2DOp):
        return _convolution(op, rw)
    sizes = Size(rw, op.m), Size(rw, op.n), Size(rw, op.k).max(0)
    a = Dense(View(op.a, op.factor, Size(rw, op.a_stride)), k_along_rows=True)
    element = sum_type(op.factor) if isinstance(op, matrix.MatmulOp) else _output(op)
    c = View(op.c, element, Size(rw, op.c_stride))
    if isinstance(op, matrix.LinearOp):
        weights, stages = Packed(op.weights, op.format), epilogue.stages_of(op)
        return Problem(op.factor, *sizes, a, weights, c, op.signedness, stages=stages)
    b = Dense(View(op.b, op.factor, Size(rw, op.b_stride)), k_along_rows=False)
    if isinstance(op, matrix.MatmulOp):
        return Problem(
            op.factor, *sizes, a, b, c, op.signedness, I1(int(op.accumulate))
        )
    a, b = Dense(a.view, not op.transpose_a), Dense(b.view, op.transpose_b)
    scale, stages = epilogue.Scale(op.alpha, op.beta), epilogue.stages_of(op)
    # The sums can start from C only if it has their type.
    if scale.only_adds and (element == sum_type(op.factor) or not scale.reads_c):
        return Problem(
            op.factor, *sizes, a, b, c, op.signedness, I1(int(scale.reads_c)), stages
        )
    return Problem(op.factor, *sizes, a, b, c, op.signedness, stages=(scale, *stages))


def _convolution(op: matrix.Conv2DOp, rw: Rewriter) -> Problem:
    def count(value: ir.Value, least: int = 0) -> Size:
        return Size(rw, value).max(least)

    y = Slide(
        count(op.height),
        count(op.window_height),
        count(op.stride_y, 1),
        Size(rw, op.top),
        count(op.output_height),
    )
    x = Slide(
        width := count(op.width),
        count(op.window_width),
        count(op.stride_x, 1),
        Size(rw, op.left),
        width if op.output_width is op.width else count(op.output_width),
    )
    window = Window(View(op.image, op.factor, count(op.channels)), y, x)
    filters = Size(rw, op.filters)
    return Problem(
        op.factor,
        y.outputs * x.outputs,
        filters,
        y.taps * x.taps * window.channels,
        window,
        Packed(op.weights, matrix.WeightFormat.Whole),
        View(op.output, _output(op), filters),
        stages=epilogue.stages_of(op),
    )


def _output(op: epilogue.Finished) -> ir.Type:
    assert isinstance(op.epilogue.type, matrix.EpilogueType)
    return op.epilogue.type.element

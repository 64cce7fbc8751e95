"""What happens to finished sums on their way to C, for vectors of any kind.

A stage is bound to some columns once, where it loads what it needs of them. The step that
this gives then runs on the vectors of one or more rows, row after row.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle
from typing import NamedTuple, Protocol

from llvmlite import ir

from dialectgen.dialects import matrix
from dialectgen.ir.edit.blocks import defined_functions, instructions_in
from dialectgen.kernels.addressing import Size, advance
from dialectgen.kernels.arithmetic import Arithmetic, is_integer
from dialectgen.kernels.elements import F32, I8, vector_type
from dialectgen.kernels.loops import Vectors
from dialectgen.kernels.vectorize import Vectorizer, checked_scalar
from dialectgen.rewrite import Rewriter, Zero, error_at

Finished = matrix.GemmOp | matrix.BatchedGemmOp | matrix.LinearOp | matrix.Conv2DOp


class Lanes(Protocol):
    """Moves the lanes of one vector that lie inside the matrix."""

    def type_of(self, element: ir.Type) -> ir.VectorType: ...
    def load(self, pointer: ir.Value, element: ir.Type) -> ir.Value: ...
    def store(self, vector: ir.Value, pointer: ir.Value) -> None: ...


class Line(Protocol):
    """Moves some adjacent vectors of one row, as far as they lie inside the matrix."""

    wide: int

    def type_of(self, element: ir.Type) -> ir.VectorType: ...
    def load(self, pointer: ir.Value, element: ir.Type) -> Vectors: ...
    def store(self, vectors: Vectors, pointer: ir.Value) -> None: ...


class OneVector:
    wide = 1

    def __init__(self, lanes: Lanes) -> None:
        self._lanes = lanes

    def type_of(self, element: ir.Type) -> ir.VectorType:
        return self._lanes.type_of(element)

    def load(self, pointer: ir.Value, element: ir.Type) -> Vectors:
        return [self._lanes.load(pointer, element)]

    def store(self, vectors: Vectors, pointer: ir.Value) -> None:
        self._lanes.store(vectors[0], pointer)


@dataclass(frozen=True)
class Columns:
    """The columns of a line. `output` is the type of C's elements."""

    math: Arithmetic
    line: Line
    first: Size
    output: ir.Type

    def splat(self, scalar: ir.Value) -> ir.Value:
        return self.math.rw.splat(scalar, self.line.type_of(scalar.type))

    def load(self, array: ir.Value, element: ir.Type) -> Vectors:
        return self.line.load(advance(array, element, self.first), element)


class Rows:
    """Consecutive rows. What a stage loads for them serves all their vectors."""

    def __init__(self, number: Callable[[], Size]) -> None:
        self._number = number
        self._loaded: dict[tuple[ir.Value, ir.Type, int], ir.Value] = {}

    @cached_property
    def first(self) -> Size:
        return self._number()

    def load(self, array: ir.Value, element: ir.Type, row: int) -> ir.Value:
        if (array, element, row) not in self._loaded:
            address = advance(
                advance(array, element, self.first), element, Size(self.first.rw, row)
            )
            self._loaded[array, element, row] = self.first.rw.load(address, typ=element)
        return self._loaded[array, element, row]


class Place(NamedTuple):
    """Where the vectors of some rows go."""

    rows: Rows
    addresses: Vectors


Step = Callable[[Vectors, Place], Vectors]


class Stage(Protocol):
    def bind(self, columns: Columns) -> Step: ...


def bind_store(
    stages: Sequence[Stage], columns: Columns
) -> Callable[[Vectors, Place], None]:
    """A function that runs every stage and stores the results."""
    steps = [stage.bind(columns) for stage in stages]

    def store(vectors: Vectors, place: Place) -> None:
        for step in steps:
            vectors = step(vectors, place)
        line = columns.line
        for row, address in enumerate(place.addresses):
            line.store(vectors[row * line.wide : (row + 1) * line.wide], address)

    return store


@dataclass(frozen=True)
class Scale:
    """`alpha * sum + beta * c`"""

    alpha: ir.Value
    beta: ir.Value

    @property
    def reads_c(self) -> bool:
        return not isinstance(self.beta, Zero)

    @property
    def only_adds(self) -> bool:
        return _is_one(self.alpha) and (_is_one(self.beta) or not self.reads_c)

    def bind(self, columns: Columns) -> Step:
        math, rw, kind = columns.math, columns.math.rw, self.beta.type
        alpha, beta = columns.splat(self.alpha), columns.splat(self.beta)
        if not self.reads_c:
            return lambda vectors, _: [math.multiply(each, alpha) for each in vectors]

        def scaled(old: ir.Value) -> ir.Value:
            product, zeros = math.multiply(old, beta), ir.Constant(beta.type, None)
            if is_integer(beta):
                return product
            # Zero times a NaN that C happens to hold must be zero.
            return rw.select(rw.fcmp_ordered("==", beta, zeros), zeros, product)

        def step(vectors: Vectors, place: Place) -> Vectors:
            rows = (columns.line.load(at, columns.output) for at in place.addresses)
            old = math.convert([each for row in rows for each in row], kind)
            pairs = zip(vectors, old, strict=True)
            return [math.multiply_add(each, alpha, scaled(c)) for each, c in pairs]

        return step


def _is_one(value: ir.Value) -> bool:
    return isinstance(value, ir.Constant) and value.constant == 1


@dataclass(frozen=True)
class _Combine:
    op: matrix.EpilogueAddOp | matrix.EpilogueMultiplyOp

    def bind(self, columns: Columns) -> Step:
        op, math, element = self.op, columns.math, _element(self.op)
        combine = math.add if isinstance(op, matrix.EpilogueAddOp) else math.multiply
        if op.axis == matrix.Axis.Columns:
            values = columns.load(op.values, element)
            return lambda vectors, _: list(map(combine, vectors, cycle(values)))
        wide = columns.line.wide
        return lambda vectors, place: [
            combine(each, columns.splat(place.rows.load(op.values, element, n // wide)))
            for n, each in enumerate(vectors)
        ]


@dataclass(frozen=True)
class _Clamp:
    op: matrix.EpilogueClampOp

    def bind(self, columns: Columns) -> Step:
        low, high = columns.splat(self.op.low), columns.splat(self.op.high)
        return lambda vectors, _: columns.math.clamp(vectors, low, high)


@dataclass(frozen=True)
class _Convert:
    element: ir.Type

    def bind(self, columns: Columns) -> Step:
        return lambda vectors, _: columns.math.convert(vectors, self.element)


@dataclass(frozen=True)
class _Requantize:
    op: matrix.EpilogueRequantizeOp

    def bind(self, columns: Columns) -> Step:
        op, math, rw = self.op, columns.math, columns.math.rw
        scales, zero_point = columns.load(op.scales, F32), columns.splat(op.zero_point)
        # Clamping first, to whole numbers, gives the same and lets nothing overflow.
        low, high = (
            columns.splat(rw.sitofp(rw.sub(bound, op.zero_point), F32))
            for bound in (op.low, op.high)
        )

        def step(vectors: Vectors, _: Place) -> Vectors:
            scaled = list(map(math.multiply, math.convert(vectors, F32), cycle(scales)))
            return math.convert(math.quantize(scaled, low, high, zero_point), I8)

        return step


@dataclass(frozen=True)
class _Apply:
    scalar: ir.Function

    def bind(self, columns: Columns) -> Step:
        vectorizer = Vectorizer(columns.math.rw, columns.line.type_of)
        return lambda vectors, _: [vectorizer.call(self.scalar, [v]) for v in vectors]


@dataclass(frozen=True)
class ShiftRight:
    """Undoes a power of two that packing multiplied the weights by."""

    amount: int

    def bind(self, columns: Columns) -> Step:
        rw = columns.math.rw
        return lambda vectors, _: [
            rw.ashr(each, ir.Constant(vector_type(each), self.amount))
            for each in vectors
        ]


def chain_of(op: Finished) -> list[matrix.EpilogueOp | matrix.EpilogueStep]:
    """The ops of a product's epilogue, from its start."""
    steps: dict[matrix.EpilogueStep, None] = {}
    value = op.epilogue
    # Unreachable code can have a cycle.
    while isinstance(value, matrix.EpilogueStep) and value not in steps:
        steps[value] = None
        value = value.previous
    if not isinstance(value, matrix.EpilogueOp):
        raise error_at(
            op,
            "this product's epilogue is not a chain of ops from matrix.epilogue",
            hint="an epilogue cannot pass through memory, a call, a phi or a select",
        )
    return [value, *reversed(steps)]


def stages_of(op: Finished) -> tuple[Stage, ...]:
    return tuple(map(_stage, chain_of(op)[1:]))


def erase_epilogues(module: ir.Module) -> None:
    """Erases the epilogues' ops once their products are gone, and refuses any other use."""
    rw, parts = Rewriter(), matrix.EpilogueOp | matrix.EpilogueStep
    for function in defined_functions(module):
        ops = [each for each in instructions_in(function) if isinstance(each, parts)]
        for user in (user for op in ops for user in rw.users(op)):
            if not isinstance(user, parts):
                raise error_at(
                    user, "only a product or a further step can take an epilogue"
                )
        rw.erase(*ops)


def _stage(op: matrix.EpilogueOp | matrix.EpilogueStep) -> Stage:
    match op:
        case matrix.EpilogueAddOp() | matrix.EpilogueMultiplyOp():
            return _Combine(op)
        case matrix.EpilogueClampOp():
            return _Clamp(op)
        case matrix.EpilogueConvertOp():
            return _Convert(op.element)
        case matrix.EpilogueRequantizeOp():
            return _Requantize(op)
    assert isinstance(op, matrix.EpilogueApplyOp)
    return _Apply(checked_scalar(op, op.scalar, _element(op.previous), op.element))


def _element(epilogue: ir.Value) -> ir.Type:
    assert isinstance(epilogue.type, matrix.EpilogueType)
    return epilogue.type.element

"""The intrinsics that accumulate into ZA."""

from collections.abc import Sequence
from functools import reduce

from llvmlite import ir

from dialectgen.dialects import llvm_aarch64_layers as layers
from dialectgen.dialects import llvm_aarch64_sme as sme
from dialectgen.ir import BFloatType
from dialectgen.kernels.elements import vector_type
from dialectgen.passes.host import floats, operands
from dialectgen.passes.host.floats import F32
from dialectgen.passes.host.lanes import (
    I8,
    I64,
    Lanes,
    address,
    byte_size,
    each_lane,
    is_active,
    read,
    storage,
    times,
    vscale_times,
    write,
)
from dialectgen.passes.host.za import Za, side_of
from dialectgen.passes.sme.facts import FACTS
from dialectgen.rewrite import Rewriter
from dialectgen.runtime import Op, handles


class _Product:
    """The arithmetic of an op that multiplies lanes, and widens them `ways` times."""

    def __init__(self, op: Op, element: ir.Type) -> None:
        facts = FACTS[op]
        self.ways = facts.widening
        self.element = element
        self._is_float = not isinstance(element, ir.IntType)
        self._subtracts = facts.subtracts
        self._signed = (not facts.unsigned_lhs, not facts.unsigned_rhs)
        self._wide = F32 if self.ways > 1 else element
        self.size = byte_size(element) * self.ways
        self.accumulator = ir.IntType(8 * self.size)

    def factor(
        self, rw: Rewriter, lane: ir.Value, side: int, active: ir.Value | None = None
    ) -> ir.Value:
        """A lane of the left (0) or right (1) operand, as wide as the accumulator."""
        negates = self._subtracts and side == 0
        if self._is_float:
            lane = floats.negate(rw, self.element, lane) if negates else lane
            lane = floats.widen(rw, self.element, lane) if self.ways > 1 else lane
        else:
            lane = (rw.sext if self._signed[side] else rw.zext)(lane, self.accumulator)
            lane = rw.neg(lane) if negates else lane
        return rw.select(active, lane, self.accumulator(0)) if active else lane

    def accumulate(
        self, rw: Rewriter, total: ir.Value, lhs: list[ir.Value], rhs: list[ir.Value]
    ) -> ir.Value:
        if not self._is_float:
            return reduce(rw.add, map(rw.mul, lhs, rhs), total)
        if len(lhs) == 1:
            total = floats.fused(rw, self._wide, lhs[0], rhs[0], total)
        elif isinstance(self.element, BFloatType):
            total = floats.bfloat_dot(rw, total, lhs, rhs)
        else:
            total = floats.half_dot(rw, total, lhs, rhs)
        return floats.default_nan(rw, self._wide, total)


def _outer_product(
    rw: Rewriter, product: _Product, tile: ir.Value, twins: Sequence[ir.Value]
) -> None:
    """An element changes if any of its `ways` pairs of lanes is active on both sides."""
    ways, count = product.ways, 16 // product.size
    vectors, masks = twins[:2], twins[2:]

    def factors(side: int, index: ir.Value) -> tuple[list[ir.Value], list[ir.Value]]:
        places = [times(rw, index, ways, way) for way in range(ways)]
        active = [is_active(rw, masks[side], place) for place in places]
        lanes = (read(rw, vectors[side], p, storage(product.element)) for p in places)
        pairs = zip(lanes, active, strict=True)
        return [product.factor(rw, lane, side, on) for lane, on in pairs], active

    with each_lane(rw, count) as row:
        offset = rw.mul(row, vscale_times(rw, 16 * product.size))
        totals = address(rw, tile, offset, I8)
        lhs, lhs_active = factors(0, row)
        with each_lane(rw, count) as column:
            rhs, rhs_active = factors(1, column)
            changes = reduce(rw.or_, map(rw.and_, lhs_active, rhs_active))
            old = read(rw, totals, column, product.accumulator)
            new = product.accumulate(rw, old, lhs, rhs)
            write(rw, totals, column, rw.select(changes, new, old))


def _lane_products(
    rw: Rewriter, product: _Product, first_row: ir.Value, twins: Sequence[ir.Value]
) -> None:
    """Lane `ways * e + r` of the vectors goes to element `e` of row `r`."""
    with rw.for_range(0, product.ways, name="row") as row:
        totals = address(rw, first_row, rw.mul(row.index, side_of(rw)), I8)
        with each_lane(rw, 16 // product.size) as index:
            place = rw.add(times(rw, index, product.ways), row.index)
            lhs, rhs = (
                product.factor(
                    rw, read(rw, twin, place, storage(product.element)), side
                )
                for side, twin in enumerate(twins)
            )
            old = read(rw, totals, index, product.accumulator)
            write(rw, totals, index, product.accumulate(rw, old, [lhs], [rhs]))


def _lane_dots(
    rw: Rewriter, product: _Product, row: ir.Value, twins: Sequence[ir.Value]
) -> None:
    """Element `e` of the row gains the products of lanes `ways * e` and on."""
    with each_lane(rw, 16 // product.size) as index:
        places = [times(rw, index, product.ways, way) for way in range(product.ways)]
        lane = storage(product.element)
        lhs, rhs = (
            [product.factor(rw, read(rw, twin, at, lane), side) for at in places]
            for side, twin in enumerate(twins)
        )
        old = read(rw, row, index, product.accumulator)
        write(rw, row, index, product.accumulate(rw, old, lhs, rhs))


class Products(sme.Visitor):
    def __init__(self, lanes: Lanes, za: Za) -> None:
        self._lanes, self._rw, self._za = lanes, lanes.rw, za

    @handles(sme.TileProduct)
    def outer_product(self, op: sme.TileProduct) -> None:
        self._rw.position_before(op)
        product = _Product(op, vector_type(op.lhs).element)
        self._lanes.call(
            (type(op).__name__, product.element),
            lambda rw, tile, *twins: _outer_product(rw, product, tile, twins),
            self._za.row(I64(op.tile)),
            *map(self._lanes.twin, (op.lhs, op.rhs, op.lhs_mask, op.rhs_mask)),
        )
        self._rw.erase(op)

    @handles(operands.doing("fmla", "imla", "fdot", "idot"))
    def group_product(self, op: sme.VectorGroupAccess | layers.GroupDot) -> None:
        self._rw.position_before(op)
        pairs = operands.pairs(op)
        product = _Product(op, vector_type(pairs[0][0]).element)
        is_dot = isinstance(op, layers.GroupDot)
        multiply = _lane_dots if is_dot else _lane_products
        rows = self._za.group(op.index, len(pairs), 1 if is_dot else product.ways)
        for row, pair in zip(rows, pairs, strict=True):
            self._lanes.call(
                (type(op).__name__, product.element),
                lambda rw, first, *twins: multiply(rw, product, first, twins),
                row,
                *map(self._lanes.twin, pair),
            )
        self._rw.erase(op)

    @handles(layers.TileVectorSum)
    def vector_sum(self, op: layers.TileVectorSum) -> None:
        self._rw.position_before(op)
        type_, is_vertical = vector_type(op.vector), FACTS[op].is_vertical
        element = type_.element

        def build(rw: Rewriter, tile: ir.Value, *twins: ir.Value) -> None:
            vector, rows, columns = twins
            with each_lane(rw, type_.count) as i, each_lane(rw, type_.count) as j:
                offset = rw.mul(i, vscale_times(rw, 16 * byte_size(element)))
                row = address(rw, tile, offset, I8)
                with rw.if_(rw.and_(is_active(rw, rows, i), is_active(rw, columns, j))):
                    term = read(rw, vector, i if is_vertical else j, element)
                    write(rw, row, j, rw.add(read(rw, row, j, element), term))

        twins = map(self._lanes.twin, (op.vector, op.row_mask, op.column_mask))
        name = (type(op).__name__, element)
        self._lanes.call(name, build, self._za.row(I64(op.tile)), *twins)
        self._rw.erase(op)

    @handles(operands.doing("add_group"))
    def group_sum(self, op: sme.VectorGroupAccess) -> None:
        self._rw.position_before(op)
        vectors = operands.numbered(op, "vector")
        type_ = vector_type(vectors[0])
        element = type_.element

        def build(rw: Rewriter, totals: ir.Value, twin: ir.Value) -> None:
            with each_lane(rw, type_.count) as index:
                a, b = (read(rw, at, index, storage(element)) for at in (totals, twin))
                if isinstance(element, ir.IntType):
                    total: ir.Value = rw.add(a, b)
                else:
                    total = floats.default_nan(
                        rw, element, floats.add(rw, element, a, b)
                    )
                write(rw, totals, index, total)

        rows = self._za.group(op.index, len(vectors))
        for row, vector in zip(rows, vectors, strict=True):
            self._lanes.call(("sum", element), build, row, self._lanes.twin(vector))
        self._rw.erase(op)

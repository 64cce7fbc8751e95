"""The layout of packed weights, and the loops that make it.

The columns are cut into panels, and the last is padded with zeros. A panel is a row of biases,
and then a row for each step along K, which has `ways` adjacent weights for each column. So
one layout serves outer products, and a single row that is multiplied by whole panels.
"""

from collections.abc import Callable
from dataclasses import dataclass

from llvmlite import ir

from dialectgen.dialects import matrix
from dialectgen.kernels.addressing import Size, View, advance
from dialectgen.kernels.elements import I8, byte_width, sum_type
from dialectgen.kernels.loops import counting, when
from dialectgen.rewrite import Rewriter

_NIBBLE = 4


@dataclass(frozen=True)
class Layout:
    """`width`, the columns of a panel, is a power of two."""

    factor: ir.Type
    k: Size
    width: Size
    ways: int
    has_nibbles: bool
    nibble_gap: Size | int = 1
    """How many weights after the one in a byte's low half the one in its high half comes."""
    shift: int = 0
    """Biases are shifted left by this much, as the weights will be when they are unpacked."""

    @property
    def sum(self) -> ir.Type:
        return sum_type(self.factor)

    @property
    def steps(self) -> Size:
        return self.k.ceil_div(self.ways)

    def elements(self, columns: Size) -> Size:
        """How many factors some columns of a step take up."""
        return columns * self.ways // (2 if self.has_nibbles else 1)

    def bytes_before(self, column: Size) -> Size:
        """`column` is the first of a panel."""
        weights = self.elements(column) * self.steps * byte_width(self.factor)
        return weights + column * byte_width(self.sum)

    def biases(self, packed: ir.Value, column: Size) -> ir.Value:
        return advance(self._panel(packed, column), self.sum, column & (self.width - 1))

    def rows(self, packed: ir.Value, column: Size) -> View:
        """A row for each step, from `column` to the end of its panel."""
        first = advance(self._panel(packed, column), self.sum, self.width)
        view = View(first, self.factor, self.elements(self.width))
        return view.right(self.elements(column & (self.width - 1)))

    def _panel(self, packed: ir.Value, column: Size) -> ir.Value:
        return advance(packed, I8, self.bytes_before(column.round_down(self.width)))


# Takes the factor, N, K and the format.
LayoutRule = Callable[[ir.Type, Size, Size, matrix.WeightFormat], Layout]


def lower_weights(
    op: matrix.WeightsSizeOp | matrix.PackWeightsOp, rw: Rewriter, rule: LayoutRule
) -> None:
    n = Size(rw, op.n).max(0)
    layout = rule(op.factor, n, Size(rw, op.k).max(0), op.format)
    if isinstance(op, matrix.WeightsSizeOp):
        rw.replace(op, layout.bytes_before(n.round_up(layout.width)).value)
    else:
        _Packer(op, layout, n).emit()
        rw.erase(op)


class _Packer:
    """Weights are packed once, so this is a plain loop that suits every layout."""

    def __init__(self, op: matrix.PackWeightsOp, layout: Layout, n: Size) -> None:
        self.op, self.layout, self.n, self.rw = op, layout, n, n.rw
        self.source = View(op.source, op.factor, Size(n.rw, op.stride))

    def emit(self) -> None:
        op, layout, zero = self.op, self.layout, Size(self.rw, 0)
        with counting(zero, self.n, "panel", layout.width) as first:
            biases, rows = (
                layout.biases(op.packed, first),
                layout.rows(op.packed, first),
            )
            with counting(zero, layout.width, "bias") as column:
                bias = self._shifted(self._bias(first + column))
                self.rw.store(bias, advance(biases, layout.sum, column))
            with (
                counting(zero, layout.steps * layout.ways, "k") as k,
                counting(zero, layout.width, "column") as column,
            ):
                weight = self._weight(k, first + column)
                place = column * layout.ways + (k & (layout.ways - 1))
                self._store(weight, rows.down(k // layout.ways), place)
                if isinstance(op.factor, ir.IntType):
                    self._fold_zero_point(weight, advance(biases, layout.sum, column))

    def _bias(self, column: Size) -> ir.Value:
        rw, bias, element = self.rw, self.op.bias, self.layout.sum
        is_given = rw.icmp_unsigned("!=", bias, ir.Constant(bias.type, None))
        return self._load_if(
            rw.and_(is_given, column < self.n), advance(bias, element, column), element
        )

    def _weight(self, k: Size, column: Size) -> ir.Value:
        rw, (i, j) = self.rw, (column, k) if self.op.transposed else (k, column)
        exists = rw.and_(k < self.layout.k, column < self.n)
        return self._load_if(
            exists, self.source.down(i).right(j).pointer, self.op.factor
        )

    def _load_if(
        self, exists: ir.Value, address: ir.Value, element: ir.Type
    ) -> ir.Value:
        zero: ir.Value = ir.Constant(element, None)
        return when(self.rw, exists, zero, lambda _: self.rw.load(address, typ=element))

    def _store(self, weight: ir.Value, row: View, place: Size) -> None:
        rw, gap = self.rw, self.layout.nibble_gap
        if not self.layout.has_nibbles:
            rw.store(weight, row.right(place).pointer)
            return
        run = place // gap
        address = row.right(run // 2 * gap + place % gap).pointer
        # A byte's low half always comes first.
        with rw.if_((run & 1) > 0) as is_high:
            low = rw.load(address, typ=I8)
            rw.store(rw.or_(low, rw.shl(weight, I8(_NIBBLE))), address)
            is_high.otherwise()
            rw.store(rw.and_(weight, I8((1 << _NIBBLE) - 1)), address)

    def _fold_zero_point(self, weight: ir.Value, bias: ir.Value) -> None:
        """The sum of `(a - zero_point) * weight` is that of `a * weight`, less a constant."""
        rw, op, element = self.rw, self.op, self.layout.sum
        if self.layout.has_nibbles:
            weight = rw.ashr(rw.shl(weight, I8(_NIBBLE)), I8(_NIBBLE))
        signs = (matrix.Signedness.Signed, matrix.Signedness.UnsignedSigned)
        wide = (rw.sext if op.signedness in signs else rw.zext)(weight, element)
        excess = self._shifted(rw.mul(wide, rw.sext(op.zero_point, element)))
        rw.store(rw.sub(rw.load(bias, typ=element), excess), bias)

    def _shifted(self, total: ir.Value) -> ir.Value:
        shift = self.layout.shift
        return self.rw.shl(total, ir.Constant(total.type, shift)) if shift else total

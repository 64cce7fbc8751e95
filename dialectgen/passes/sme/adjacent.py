"""Moves the same row of four tiles with one of SME2's instructions.

Row `r` of tile `t`, of the `n` that fit, is row `r * n + t` of ZA. So the same row of four
neighbouring tiles is four consecutive slices of the tile of bytes, which is all of ZA.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from llvmlite import ir

from dialectgen.dialects import sme
from dialectgen.kernels.elements import I8, I32, group_type, row_type
from dialectgen.passes.sme.allocation.places import Place, allocated_place
from dialectgen.passes.sme.facts import Facts
from dialectgen.passes.sme.selection import Selector
from dialectgen.rewrite import Add, ConstInt, Rewriter

Move = sme.ExtractTileSliceOp | sme.InsertTileSliceOp

_GROUP = 4
# Narrower elements have too few tiles, and no vector holds wider ones.
_WIDTHS = (4, 8)


def adjacent_moves(traffic: Sequence[ir.Instruction]) -> Iterator[Sequence[Move]]:
    """Groups of moves with no other use of ZA between them, each in its tiles' order."""
    for row, ops in groupby(traffic, _row_of):
        moves = [op for op in ops if isinstance(op, Move)] if row else []
        for start in range(0, len(moves), _GROUP):
            group = moves[start : start + _GROUP]
            first = _place(group[0])
            wanted = [Place(first.number + n, first.width) for n in range(_GROUP)]
            if first.number % _GROUP == 0 and list(map(_place, group)) == wanted:
                yield group


def move_together(rw: Rewriter, group: Sequence[Move]) -> None:
    """Ops that give a tile are left in place, to say where it lies."""
    build = Selector(rw).build
    writes = [op for op in group if isinstance(op, sme.InsertTileSliceOp)]
    rw.position_before(group[-1] if writes else group[0])
    row = _za_row(rw, group[0].index, _place(group[0]))
    if writes:
        vectors = (rw.bitcast(op.vector, row_type(I8)) for op in writes)
        build(Facts("write_slices", _GROUP), 0, row, *vectors)
        return
    read = build(Facts("read_slices", _GROUP), group_type(I8, _GROUP), 0, row)
    rows = [
        rw.bitcast(rw.extract_value(read, n), op.type) for n, op in enumerate(group)
    ]
    for op, vector in zip(group, rows, strict=True):
        rw.replace(op, vector)


def _row_of(op: ir.Instruction) -> tuple[type[Move], int] | None:
    if not isinstance(op, Move) or op.layout != sme.Layout.Horizontal:
        return None
    return (type(op), id(op.index)) if _place(op).width in _WIDTHS else None


def _place(op: Move) -> Place:
    return allocated_place(op if isinstance(op, sme.InsertTileSliceOp) else op.tile)


def _za_row(rw: Rewriter, index: ir.Value, tile: Place) -> ir.Value:
    """A constant is added last, so that it folds into the instruction."""
    match index:
        case Add(base, ConstInt(offset)) if 0 <= offset < _GROUP:
            index, constant = base, offset * tile.width + tile.number
        case _:
            constant = tile.number
    return rw.add(rw.mul(index, I32(tile.width)), I32(constant))

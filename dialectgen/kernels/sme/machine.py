"""What every part of one SME kernel knows."""

from llvmlite import ir

from dialectgen.dialects import matrix, sme
from dialectgen.kernels.addressing import Size, vscale
from dialectgen.kernels.elements import (
    GRANULE_BYTES,
    byte_width,
    lanes,
    sum_type,
    ways,
)
from dialectgen.kernels.sme.rows import RowOffsets, first_lanes
from dialectgen.kernels.weights import Layout
from dialectgen.rewrite import Rewriter

GROUP = 4
"""The most vectors that one instruction moves, which is also a panel's width in tiles."""
BANDS = 2
"""The height of a strip, in tiles."""
FIRST_GROUP = 1
"""Of ZA's vector groups, which wrap around. Group 0 would take a register of its own."""


class Machine:
    """A *step* is what one outer product takes of K, and a *word* has the size of a sum."""

    def __init__(self, rw: Rewriter, factor: ir.Type, *, sme2: bool) -> None:
        self.rw, self.sme, self.sme2 = rw, sme.Builder(rw), sme2
        self.factor, self.sum, self.ways = factor, sum_type(factor), ways(factor)
        self.word_bytes = self.tiles = byte_width(self.sum)
        self.vscale = vscale(rw)
        self.side = self.vscale * lanes(self.sum)
        self.length = self.side * self.ways
        """The factors in a vector."""
        self.hidden_length = self.length.hidden()
        self.group_offsets = RowOffsets(self.hidden_length * GROUP, GROUP)
        """From a group of vectors to the next few."""
        self.every_factor = first_lanes(factor, self.hidden_length)
        """A full mask that stays in a register. LLVM would make a constant one on every trip."""

    def size(self, number: int) -> Size:
        return Size(self.rw, number)

    def vectors_in(self, size: int) -> Size:
        """How many vectors fit into `size` bytes."""
        return self.size(size // GRANULE_BYTES) // self.vscale


def weight_layout(
    factor: ir.Type, n: Size, k: Size, form: matrix.WeightFormat, *, sme2: bool
) -> Layout:
    """It asks for the vector length in a way that needs no streaming mode.

    SME2 looks nibbles up in their order. Without it, a byte holds a weight of each of two
    tiles, which one shift or one mask leaves 16 times too large.
    """
    word = byte_width(sum_type(factor))
    size = sme.TypeSize(word.bit_length() - 1)
    side = Size(n.rw, sme.Builder(n.rw).streaming_vl(size))
    has_nibbles, width = form == matrix.WeightFormat.Nibbles, side * GROUP
    if has_nibbles and not sme2:
        return Layout(factor, k, width, ways(factor), True, side * word, shift=4)
    # A lone panel is narrower, so that a load of four vectors takes several steps.
    for tiles in () if not sme2 else (2,) if has_nibbles else (2, 1):
        width = width.only_if(n > side * tiles, side * tiles)
    return Layout(factor, k, width, ways(factor), has_nibbles)

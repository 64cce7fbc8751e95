"""Asking where a lane is, and reading from other lanes."""

from collections.abc import Callable

from llvmlite import ir

from dialectgen.dialects import amdgcn
from dialectgen.ir import Poison
from dialectgen.rewrite import Rewriter

I32 = ir.IntType(32)
ROW_LANES = 16
_ROW_XMASK = 0x160
_ALL_ROWS = _ALL_BANKS = 0xF


class Wave:
    """Builds code at the rewriter's position, for a wave whose lanes are all active."""

    def __init__(self, rw: Rewriter, size: int) -> None:
        self.rw = rw
        self.size = size
        self.amdgcn = amdgcn.Builder(rw)

    @property
    def row_bits(self) -> range:
        """The bits of a lane's number that say which row of 16 lanes it is in."""
        return range(4, self.size.bit_length() - 1)

    def lane(self) -> ir.Value:
        """This lane's number."""
        below = self.amdgcn.mbcnt_lo(I32(-1), I32(0))
        return below if self.size == 32 else self.amdgcn.mbcnt_hi(I32(-1), below)

    def lanes_where(self, test: Callable[[int], object]) -> ir.Value:
        """True in the lanes whose number passes. A constant mask costs no vector work."""
        mask = sum(1 << lane for lane in range(self.size) if test(lane))
        return self.amdgcn.inverse_ballot(ir.IntType(self.size)(mask))

    def lanes_with_bit(self, bit: int) -> ir.Value:
        return self.lanes_where(lambda lane: lane >> bit & 1)

    def fetch(self, word: ir.Value, flip: int) -> ir.Value:
        """`word` as it is in the lane whose number is this one's xor `flip`."""
        if flip & 32:
            word = self.amdgcn.permlane64(word)
        within_row = flip % ROW_LANES
        if flip & 16:
            table = sum((at ^ within_row) << 4 * at for at in range(ROW_LANES))
            low, high = I32(table & 0xFFFFFFFF), I32(table >> 32)
            return self.amdgcn.permlanex16(word, word, low, high, False, False)
        if within_row:
            control = _ROW_XMASK + within_row
            return self.amdgcn.update_dpp(
                Poison(I32), word, control, _ALL_ROWS, _ALL_BANKS, True
            )
        return word

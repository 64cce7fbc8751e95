"""Moving cells between lanes.

A cell's place is a lane number and a byte address within the lane, and each bit of its row
or column is one bit of that place. So transposing swaps four pairs of bits, one at a time.
"""

from functools import cache

from llvmlite import ir

from dialectgen.dialects.lgc_cooperative_matrix import Layout
from dialectgen.kernels.elements import vector_type
from dialectgen.passes.coopmatrix.formats import Format
from dialectgen.passes.coopmatrix.vectors import elements, vector_of
from dialectgen.passes.coopmatrix.wave import I32, Wave


def transpose(wave: Wave, format_: Format, words: ir.Value) -> ir.Value:
    # The matrix row's bits, lowest first, are these lane bits and then address bits.
    lane_bits = wave.row_bits if format_.layout is Layout.Accumulator else range(0)
    first_address_bit = (format_.slot_bits // 8).bit_length() - 1
    parts = elements(wave.rw, words)
    for bit in range(4):
        if bit < len(lane_bits):
            parts = _swap_lane_bits(wave, parts, bit, lane_bits[bit])
        else:
            address_bit = first_address_bit + bit - len(lane_bits)
            parts = _swap_with_address_bit(wave, parts, bit, address_bit)
    return vector_of(wave.rw, parts)


def _swap_lane_bits(
    wave: Wave, words: list[ir.Value], low: int, high: int
) -> list[ir.Value]:
    differ = wave.lanes_where(lambda lane: (lane >> low ^ lane >> high) & 1)
    both = 1 << low | 1 << high
    return [wave.rw.select(differ, wave.fetch(word, both), word) for word in words]


def _swap_with_address_bit(
    wave: Wave, words: list[ir.Value], lane_bit: int, address_bit: int
) -> list[ir.Value]:
    """One instruction a word: LLVM folds the fetch into `v_perm_b32`, but not a select."""
    is_set = wave.lanes_with_bit(lane_bit)

    @cache
    def selector(if_set: int, if_clear: int) -> ir.Value:
        return wave.rw.select(is_set, I32(if_set), I32(if_clear))

    return [
        wave.amdgcn.perm(
            high=wave.fetch(words[index ^ (1 << address_bit) // 4], 1 << lane_bit),
            low=word,
            selector=selector(
                _byte_choices(index, address_bit, 1),
                _byte_choices(index, address_bit, 0),
            ),
        )
        for index, word in enumerate(words)
    ]


def _byte_choices(word_index: int, address_bit: int, lane_bit_value: int) -> int:
    """A byte stays if its two bits agree. Otherwise both flip, to find its replacement."""
    choices = bytearray()
    for address in range(4 * word_index, 4 * word_index + 4):
        stays = address >> address_bit & 1 == lane_bit_value
        choices.append(address % 4 if stays else 4 + (address ^ 1 << address_bit) % 4)
    return int.from_bytes(choices, "little")


def to_accumulator(wave: Wave, cells: ir.Value) -> ir.Value:
    """Each lane already has its whole column, and drops the cells that others keep."""
    for bit in wave.row_bits:
        count = vector_type(cells).count
        even = wave.rw.shuffle_vector(cells, None, [*range(0, count, 2)])
        odd = wave.rw.shuffle_vector(cells, None, [*range(1, count, 2)])
        cells = wave.rw.select(wave.lanes_with_bit(bit), odd, even)
    return cells


def to_factor(wave: Wave, cells: ir.Value, cell_bits: int) -> ir.Value:
    """The lanes that share a column pool their cells, which travel packed."""
    rw = wave.rw
    for bit in reversed(wave.row_bits):
        count = vector_type(cells).count
        words = rw.bitcast(cells, ir.VectorType(I32, count * cell_bits // 32))
        fetched = [wave.fetch(word, 1 << bit) for word in elements(rw, words)]
        others = rw.bitcast(vector_of(rw, fetched), cells.type)
        has_odd = wave.lanes_with_bit(bit)
        even, odd = rw.select(has_odd, others, cells), rw.select(has_odd, cells, others)
        in_turn = [row // 2 + row % 2 * count for row in range(2 * count)]
        cells = rw.shuffle_vector(even, odd, in_turn)
    return cells

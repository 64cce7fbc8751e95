"""What RDNA 3 does for each `llvm.amdgcn` intrinsic, with every lane active.

Each function takes the wave, then an array for each operand with a row for each lane and
the bits of one element in each column.
"""

import numpy as np

from tests.coopmatrix.llvm_text import FLOATS, RefusedError

WORD = np.uint64(0xFFFFFFFF)


def uniform(operand):
    """The value of an operand that the instruction reads from a scalar register."""
    if (operand != operand[0]).any():
        raise RefusedError("lanes disagree on a value that must be uniform")
    return int(operand[0, 0])


def _count_lower(wave, mask, base, first):
    counts = [
        (int(bits) & ((1 << min(max(lane - first, 0), 32)) - 1)).bit_count()
        for lane, bits in enumerate(mask[:, 0])
    ]
    return (base + np.array(counts, np.uint64)[:, None]) & WORD


def _inverse_ballot(wave, mask, bits):
    if bits != wave.size:
        raise RefusedError(f"a mask of {bits} bits in a wave of {wave.size}")
    return np.array([[uniform(mask) >> lane & 1] for lane in range(bits)], np.uint64)


def perm(wave, high, low, selector):
    data = (high << 32 | low).astype("<u8").view(np.uint8)
    signs = (data[:, 1::2] >> 7) * np.uint8(0xFF)
    zeros_and_ones = np.tile(np.uint8([0, 0xFF]), (wave.size, 1))
    choices = np.minimum(selector.astype("<u4").view(np.uint8), 13)
    picked = np.take_along_axis(np.hstack([data, signs, zeros_and_ones]), choices, 1)
    return picked.view("<u4").astype(np.uint64)


def update_dpp(wave, old, source, control, row_mask, bank_mask, bound_control):
    lane, control = np.arange(wave.size), uniform(control)
    if control <= 0xFF:  # quad_perm
        origin = lane & ~3 | control >> 2 * (lane & 3) & 3
    elif 0x160 <= control <= 0x16F:  # row_xmask
        origin = lane ^ control & 15
    else:
        raise RefusedError(f"DPP control {control:#x}")
    written = uniform(row_mask) >> lane // 16 & uniform(bank_mask) >> lane % 16 // 4 & 1
    return np.where(written[:, None], source[origin], old)


def permlanex16(wave, old, source, low, high, fetch_inactive, bound_control):
    selector = uniform(high) << 32 | uniform(low)
    origin = [
        (lane & ~15 ^ 16) + (selector >> 4 * (lane % 16) & 15)
        for lane in range(wave.size)
    ]
    return source[origin]


def permlane64(wave, source):
    if wave.size != 64:
        raise RefusedError("permlane64 in a wave of 32")
    return source[np.arange(64) ^ 32]


def _repeated(factor):
    """The first row of lanes. The hardware's result is undefined unless all rows agree."""
    rows = factor.reshape(-1, 16, factor.shape[1])
    if (rows != rows[0]).any():
        raise RefusedError("the rows of lanes hold different copies of a WMMA factor")
    return rows[0]


def _product(wave, a, b, registers):
    """A lane has a row of A and a column of B. D's rows go round the rows of lanes."""
    if registers * wave.size != 256:
        raise RefusedError(
            f"{registers} accumulator registers in a wave of {wave.size}"
        )
    product = _repeated(a) @ _repeated(b).T
    return product.reshape(registers, wave.size).T


def _floats(bits, name):
    return bits.astype(f"u{FLOATS[name].itemsize}").view(FLOATS[name]).astype(float)


def _wmma_f32(name):
    def wmma(wave, a, b, c):
        total = _product(wave, _floats(a, name), _floats(b, name), c.shape[1])
        total += _floats(c, "float")
        return total.astype(np.float32).view(np.uint32).astype(np.uint64)

    return wmma


def _wmma_16(name):
    def wmma(wave, a, b, c, high):
        half = slice(uniform(high), None, 2)
        total = _product(wave, _floats(a, name), _floats(b, name), c.shape[1] // 2)
        total += _floats(c[:, half], name)
        result = wave.noise(16, c.shape[1])  # Only the tied form keeps the other half.
        result[:, half] = total.astype(FLOATS[name]).view(np.uint16)
        return result

    return wmma


def wmma_iu8(wave, signed_a, a, signed_b, b, c, clamp):
    def bytes_of(words, signed):
        return words.astype("<u4").view("i1" if uniform(signed) else "u1").astype(int)

    total = _product(wave, bytes_of(a, signed_a), bytes_of(b, signed_b), c.shape[1])
    total += c.astype(np.int32)
    if uniform(clamp):
        total = total.clip(-(2**31), 2**31 - 1)
    return total.astype(np.uint64) & WORD


def _workgroup_id(axis):
    return lambda wave: np.full((wave.size, 1), wave.workgroup[axis], np.uint64)


INTRINSICS = {
    "mbcnt.lo": lambda wave, mask, base: _count_lower(wave, mask, base, 0),
    "mbcnt.hi": lambda wave, mask, base: _count_lower(wave, mask, base, 32),
    "inverse.ballot.i32": lambda wave, mask: _inverse_ballot(wave, mask, 32),
    "inverse.ballot.i64": lambda wave, mask: _inverse_ballot(wave, mask, 64),
    "perm": perm,
    "update.dpp.i32": update_dpp,
    "permlanex16.i32": permlanex16,
    "permlane64.i32": permlane64,
    "workgroup.id.x": _workgroup_id(0),
    "workgroup.id.y": _workgroup_id(1),
}
for words in (4, 8):
    INTRINSICS |= {
        f"wmma.f32.16x16x16.f16.v{words}f32.v16f16": _wmma_f32("half"),
        f"wmma.f32.16x16x16.bf16.v{words}f32.v16i16": _wmma_f32("bfloat"),
        f"wmma.f16.16x16x16.f16.v{2 * words}f16.v16f16": _wmma_16("half"),
        f"wmma.bf16.16x16x16.bf16.v{2 * words}i16.v16i16": _wmma_16("bfloat"),
        f"wmma.i32.16x16x16.iu8.v{words}i32.v4i32": wmma_iu8,
    }

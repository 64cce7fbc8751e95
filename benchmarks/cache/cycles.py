"""An estimate of cycles on an Apple M4, from figures that others measured.

The figures are those of tzakharko/m4-sme-exploration and tesch1/MTGEMM-A, with the middle
of a range where they give one. What they do not give is marked as assumed.
"""

from typing import NamedTuple

GIGAHERTZ = 3.9
VECTOR_BYTES = 64

PRODUCT = 1.0
WIDENING_PRODUCT = 2.0
VECTOR_INTO_ZA = 0.5
VECTOR_INTO_Z = 4.0  # Of `fmla` and `sdot`, and assumed of other arithmetic.
MOVE = 1.0  # Assumed.


def moving(size: float, gigabytes_a_second: float) -> float:
    return size * GIGAHERTZ / gigabytes_a_second


def load(vectors: int) -> float:
    """Two vectors are assumed to lie on the line between one and four."""
    one, four = moving(VECTOR_BYTES, 347.5), moving(4 * VECTOR_BYTES, 930)
    return one + (four - one) * (vectors - 1) / 3


def store(vectors: int) -> float:
    return moving(vectors * VECTOR_BYTES, 200)


def memory(size: int) -> float:
    return moving(size, 157)


class Work(NamedTuple):
    """Outer products, and the cycles of arithmetic and of transfers that hit the cache."""

    products: int = 0
    arithmetic: float = 0.0
    transfers: float = 0.0


def estimate(work: Work, missed_bytes: int, all_bytes: int) -> float:
    """A miss stalls the kernel. Prefetches and write-backs only take up the memory's time."""
    busy = max(work.arithmetic, work.transfers)
    return max(busy + memory(missed_bytes), memory(all_bytes))

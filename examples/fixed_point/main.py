"""Compiles a fixed-point filter for this CPU, and checks it against NumPy."""

from pathlib import Path

import lowering  # noqa: F401 - registers the pass `lower-fixed`
import numpy as np
from numpy.typing import NDArray

from dialectgen.runtime import read_module
from dialectgen.target import Jit

PASSES = 'canonicalize,lower-fixed,llvm{passes="default<O2>"}'
Samples = NDArray[np.int16]


def reference(x: Samples, h: Samples) -> Samples:
    count = len(x) - len(h) + 1
    total = np.zeros(count, np.int64)
    for k, weight in enumerate(h.astype(np.int64)):
        total = np.clip(total + x[k : k + count] * weight, -(2**31), 2**31 - 1)
    return np.array(np.clip(total >> 15, -(2**15), 2**15 - 1), np.int16)


def main() -> int:
    fir = Jit(read_module(Path(__file__).with_name("fir.ll")), passes=PASSES)["fir"]
    random = np.random.default_rng(0)
    x, h = (random.integers(-(2**15), 2**15, n, np.int16) for n in (100_000, 16))
    expected = reference(x, h)
    y = np.empty_like(expected)
    fir(len(y), len(h), x, h, y)
    wrong = np.count_nonzero(y != expected)
    print(f"{len(y)} samples, {wrong} of which differ from NumPy's")
    return 1 if wrong else 0


if __name__ == "__main__":
    raise SystemExit(main())

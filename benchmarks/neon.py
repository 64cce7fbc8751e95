"""Counts the instructions that NEON matmuls execute in QEMU, beside Clang's.

The peer is the plain triple loop with `restrict` pointers, in the best of its six orders,
at `-O3` with the same features. Every result is checked against NumPy. It exits 1 unless every
count is below Clang's, and f32 at 128x128x128 takes at most 1.5 instructions per `fmla`.
"""

import itertools
import shutil
import subprocess
import sys
from typing import NamedTuple

import numpy as np
from llvmlite import ir

from dialectgen.dialects import matrix
from dialectgen.target import InstructionCount, Program

CLANG = "clang-22"
MOST_PER_FMLA = 1.5
HEADLINE = (128, 128, 128)
SHAPES = (
    HEADLINE,
    (100, 75, 50),
    (127, 127, 127),
    (16, 16, 16),
    (1, 256, 256),
    (256, 1, 256),
)
ORDERS = ["".join(order) for order in itertools.permutations("ijk")]
BOUNDS = {"i": "m", "j": "n", "k": "depth"}
MULTIPLIES = ("fmla", "sdot", "udot", "smlal", "smlal2", "smull", "smull2")
I64, PTR = ir.IntType(64), ir.PointerType()

Shape = tuple[int, int, int]


class Case(NamedTuple):
    name: str
    factor: ir.Type
    c_types: tuple[str, str]
    dtypes: tuple[str, str]
    features: str = ""


F32 = Case("f32", ir.FloatType(), ("float", "float"), ("f4", "f4"))
I8 = Case("i8", ir.IntType(8), ("signed char", "int"), ("i1", "i4"))
I8_WIDENED = I8._replace(name="i8 -dotprod", features="-dotprod")


def ours(case: Case) -> Program:
    signature = ir.FunctionType(ir.VoidType(), [I64] * 3 + [PTR] * 3)
    function = ir.Function(ir.Module(), signature, "matmul")
    builder = ir.IRBuilder(function.append_basic_block())
    m, n, k, a, b, c = function.args
    matrix.Builder(builder).matmul(case.factor, m, n, k, a, k, b, n, c, n)
    builder.ret_void()
    return Program(
        function.module, engine="qemu", target="neon", features=case.features
    )


def triple_loop(case: Case, order: str, fixed: Shape | None) -> str:
    """It adds to a C that is already zero, so it is not charged for clearing C."""
    factor, total = case.c_types
    sizes = "m = {}, n = {}, depth = {};".format(*fixed) if fixed else ""
    loops = "".join(f"for (long {i} = 0; {i} < {BOUNDS[i]}; {i}++) " for i in order)
    return f"""
        void {order}(long m, long n, long depth, const {factor} *restrict a,
                     const {factor} *restrict b, {total} *restrict c) {{
          {sizes}
          {loops} c[i * n + j] += a[i * depth + k] * b[k * n + j];
        }}"""


def clang(case: Case, *flags: str, fixed: Shape | None = None) -> Program:
    command = [CLANG, "--target=aarch64-linux-gnu", "-O3", *flags]
    command += ["-march=armv8-a" if case.features else "-march=armv8.2-a+dotprod"]
    source = "".join(triple_loop(case, order, fixed) for order in ORDERS)
    code = subprocess.check_output(
        [*command, "-xc", "-c", "-", "-o", "-"], input=source.encode()
    )
    text = "".join(f"declare void @{o}(i64, i64, i64, ptr, ptr, ptr)\n" for o in ORDERS)
    return Program(
        text, engine="qemu", target="neon", features=case.features, objects=[code]
    )


def count(program: Program, name: str, case: Case, shape: Shape) -> InstructionCount:
    (m, n, k), (factor, total) = shape, case.dtypes
    rng = np.random.default_rng(0)
    # Small whole numbers, so that every order of summing gives the same floats.
    a, b = (rng.integers(-99, 99, size).astype(factor) for size in ((m, k), (k, n)))
    c = np.zeros((m, n), total)
    counted = program.count(name, m, n, k, a, b, c)
    if not np.array_equal(c, a.astype("f8") @ b):
        sys.exit(f"{name} is wrong for {case.name} at {shape}")
    return counted


def compare(
    case: Case, shape: Shape, own: InstructionCount, peer: Program, note: str = ""
) -> bool:
    """Prints one row, and says whether it meets the bounds."""
    totals = {order: count(peer, order, case, shape).total for order in ORDERS}
    best = min(totals, key=totals.__getitem__)
    each = own.total / sum(own.by_mnemonic.get(name, 0) for name in MULTIPLIES)
    print(
        f"{case.name:12} {'x'.join(map(str, shape)):12} {own.total:9,} {each:12.2f} "
        f"{totals[best]:10,} {best:>6} {own.total / totals[best]:6.2f}  {note}",
        flush=True,
    )
    is_lean = each <= MOST_PER_FMLA or (case, shape) != (F32, HEADLINE)
    return is_lean and own.total < totals[best]


def main() -> int:
    if shutil.which(CLANG) is None:
        sys.exit(f"needs {CLANG}: apt-get install {CLANG}")
    print("type         m x n x k         ours per multiply      Clang  order  ratio")
    met = True
    for case in (F32, I8, I8_WIDENED):
        with ours(case) as program, clang(case) as peer:
            counts = {shape: count(program, "matmul", case, shape) for shape in SHAPES}
            rows = {s: compare(case, s, counts[s], peer) for s in SHAPES}
        with clang(case, fixed=HEADLINE) as peer:
            fixed = compare(case, HEADLINE, counts[HEADLINE], peer, "constant sizes")
        met = met and fixed and all(rows.values())
        if case is F32:
            with clang(case, "-ffast-math") as peer:
                compare(case, HEADLINE, counts[HEADLINE], peer, "-ffast-math")
    return not met


if __name__ == "__main__":
    sys.exit(main())

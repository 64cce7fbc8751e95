"""A function for each overload of each intrinsic in defs/, found by asking its builder.

Each takes ZA, vectors and masks from memory, runs one intrinsic, and stores ZA and results.
"""

import inspect
import itertools
from typing import NamedTuple

import ml_dtypes
import numpy as np
from llvmlite import ir

from dialectgen.dialects import (
    llvm_aarch64_layers,
    llvm_aarch64_sme,
    llvm_aarch64_sve,
    llvm_intrinsics,
)
from dialectgen.ir import BFloatType, ScalableVectorType, add_attributes
from dialectgen.ir.core.mangling import mangle
from dialectgen.rewrite import Rewriter
from dialectgen.runtime import OperandError
from dialectgen.target import ExecutionError

I1, I8, I16, I32, I64 = map(ir.IntType, (1, 8, 16, 32, 64))
POINTER = ir.PointerType()
BYTES = {
    I8: 1,
    I16: 2,
    I32: 4,
    I64: 8,
    ir.HalfType(): 2,
    BFloatType(): 2,
    ir.FloatType(): 4,
    ir.DoubleType(): 8,
    ir.IntType(128): 16,
}
FLOATS = {
    "half": np.float16,
    "bfloat": ml_dtypes.bfloat16,
    "float": np.float32,
    "double": np.float64,
}
FEATURES = "+sme-f16f16,+sme-b16b16"
FLAVOURS = ("bits", "ordinary", "edges")
DIALECTS = (llvm_aarch64_sme, llvm_aarch64_layers, llvm_aarch64_sve, llvm_intrinsics)
PARAMETERS = {
    "za": POINTER,
    "vectors": POINTER,
    "masks": POINTER,
    "memory": POINTER,
    "results": POINTER,
    "index": I32,
    "start": I64,
    "end": I64,
}


class Case(NamedTuple):
    name: str
    op: type
    element: ir.Type


def full(element, registers=1):
    return ScalableVectorType(element, registers * 16 // BYTES[element])


def _define(module, name, parameters, *attributes):
    function = ir.Function(module, ir.FunctionType(ir.VoidType(), parameters), name)
    add_attributes(function, "nounwind", "noinline", *attributes)
    return Rewriter(function.append_basic_block())


def _za_transfer(module, name, method):
    attributes = '"aarch64_pstate_sm_enabled"', '"aarch64_inout_za"'
    rw = _define(module, name, [POINTER], *attributes)
    rw.function.linkage = "internal"
    side = rw.trunc(rw.mul(llvm_intrinsics.Builder(rw).vscale(I64), I64(16)), I32)
    with rw.for_range(0, side) as row:
        address = rw.gep(rw.function.args[0], [row.index], source_etype=full(I8))
        everything = ScalableVectorType(I1, 16)(I1(1))
        method(llvm_aarch64_sme.Builder(rw), everything, address, 0, row.index)
    rw.ret_void()
    return rw.function


class _Operands:
    """Makes an operand from its name."""

    def __init__(self, rw, element, method):
        self.rw, self.element, self.method = rw, element, method
        self.given = dict(zip(PARAMETERS, rw.function.args, strict=True))
        self.numbers = itertools.count()

    def _load(self, source, type_):
        offset = I64(next(self.numbers))
        address = self.rw.gep(self.given[source], [offset], source_etype=type_)
        return self.rw.load(address, typ=type_, align=1)

    def _mask(self):
        if "_pn_" in self.method:
            count = int(self.method[-1])
            # A 32-bit counter governs narrower and wider elements too.
            sve = llvm_aarch64_sve.Builder(self.rw)
            return sve.whilelt_c32(self.given["start"], self.given["end"], count)
        lanes = ScalableVectorType(I8, full(self.element).count)
        if lanes.count == 1:  # LLVM makes these only from wider ones.
            neutral, mask = llvm_intrinsics.Builder(self.rw), ScalableVectorType(I1, 1)
            return neutral.get_active_lane_mask(mask, I64(0), self.given["end"])
        return self.rw.trunc(
            self._load("masks", lanes), ScalableVectorType(I1, lanes.count)
        )

    def _result_type(self):
        vector = full(self.element)
        if self.method == "vscale":
            return I64
        if self.method == "get_active_lane_mask":
            return ScalableVectorType(I1, vector.count)
        if self.method.startswith("fpto"):
            return full(ir.IntType(8 * BYTES[self.element]))
        if self.method[-1].isdigit():
            return ir.LiteralStructType([vector] * int(self.method[-1]))
        return vector

    def make(self, name):
        is_part = self.method in ("vector_extract", "vector_insert")
        if name == "result_type":
            return self._result_type()
        if name == "index" and is_part:
            return full(self.element).count
        if name == "vector" and is_part:
            return self._load("vectors", full(self.element, 2))
        if self.method == "vector_deinterleave4":  # LLVM cannot make quarter vectors.
            return self._load("vectors", full(self.element, 4))
        if name in ("index", "start", "end"):
            return self.given[name]
        if name == "indices":
            return self._load("vectors", full(I8))
        if name.endswith("mask"):
            return self._mask()
        known = {
            "address": self.given["memory"],
            "tiles": 0b10010110,
            "count": 2,
            "tile": 15,
            "segment": 3,
        }
        if name == "table":
            llvm_aarch64_layers.Builder(self.rw).sme_ldr_zt(0, self.given["memory"])
            return 0
        return known.get(name) or self._load("vectors", full(self.element))


def _build(builder, method, operands):
    """The op with the last tile that it takes, or None if it refuses the element type."""
    for tile in (15, 7, 3, 1, 0) if "tile" in operands else [None]:
        try:
            return getattr(builder, method)(
                **operands | ({} if tile is None else {"tile": tile})
            )
        except OperandError:
            continue
    return None


def _store_results(rw, op, results):
    if isinstance(op.type, ir.VoidType):
        return
    if str(op.type) == 'target("aarch64.svcount")':
        ones = [full(I8)(I8(1))] * 4
        llvm_aarch64_sve.Builder(rw).st1_pn_x4(*ones, op, results)
        return
    values = [op]
    if isinstance(op.type, ir.LiteralStructType):
        values = [rw.extract_value(op, n) for n in range(len(op.type))]
    for number, value in enumerate(values):
        if getattr(value.type, "element", None) == I1:
            value = rw.zext(value, ScalableVectorType(I8, value.type.count))
        rw.store(
            value, rw.gep(results, [I64(number)], source_etype=value.type), align=1
        )


def _emit(rw, dialect, method, element):
    names = list(inspect.signature(getattr(dialect.Builder, method)).parameters)[1:]
    operands = _Operands(rw, element, method)
    made = {name: operands.make(name) for name in names if name != "name"}
    return _build(dialect.Builder(rw), method, made)


def _overloads(dialect, method):
    """An element type for each different callee."""
    found = {}
    for element, size in BYTES.items():
        if method == "fma" and str(element) == "bfloat":
            continue  # With FEATURES it is refused, since LLVM miscompiles it.
        if method in ("minimum", "maximum", "minnum", "maxnum"):
            continue  # The host runs them as they are, and LLVM does not say which NaN wins.
        if size < 16 or method[:4] in ("ld1q", "st1q"):
            rw = _define(ir.Module(), "trial", PARAMETERS.values())
            if op := _emit(rw, dialect, method, element):
                found.setdefault(op.callee.name, element)
    return list(found.values())


def build_cases(choose=list):
    """`choose` picks from each intrinsic's element types."""
    module, cases = ir.Module(), []
    load_za = _za_transfer(module, "load_za", llvm_aarch64_sme.Builder.ld1b_horiz)
    store_za = _za_transfer(module, "store_za", llvm_aarch64_sme.Builder.st1b_horiz)
    attributes = '"aarch64_pstate_sm_body"', '"aarch64_new_za"', '"aarch64_new_zt0"'
    for dialect in DIALECTS:
        for name, op_class in dialect.DIALECT.ops.items():
            method = name[len(dialect.DIALECT.name) + 1 :].replace(".", "_")
            for element in choose(_overloads(dialect, method)):
                case = Case(
                    f"{method}_{mangle(element)}_{len(cases)}", op_class, element
                )
                rw = _define(module, case.name, PARAMETERS.values(), *attributes)
                given = dict(zip(PARAMETERS, rw.function.args, strict=True))
                rw.call(load_za, [given["za"]])
                _store_results(
                    rw, _emit(rw, dialect, method, element), given["results"]
                )
                rw.call(store_za, [given["za"]])
                rw.ret_void()
                cases.append(case)
    return module, cases


def _numbers(random, flavour, element, size):
    """`size` bytes: any bits, numbers whose sums round, or the extremes of the type."""
    kind = FLOATS.get(str(element))
    count, bits = size // BYTES[element], 8 * BYTES[element]
    if flavour == "bits" or bits > 64:
        return random.integers(0, 256, size, np.uint8)
    if kind is None:
        small = random.integers(-bits - 3, bits + 3, count)
        edges = [0, 1, -1, bits, -bits, 2 ** (bits - 1) - 1, -(2 ** (bits - 1))]
        chosen = small if flavour == "ordinary" else random.choice(edges, count)
        return chosen.astype(f"i{bits // 8}").view(np.uint8)
    if flavour == "ordinary":
        scales = 2.0 ** random.integers(-4, 4, count)
        return (random.normal(size=count) * scales).astype(kind).view(np.uint8)
    info = ml_dtypes.finfo(kind)
    edges = [
        0,
        1,
        1 + float(info.eps),
        info.max,
        info.tiny,
        info.smallest_subnormal,
        np.inf,
    ]
    edges += [float(info.tiny) ** 0.5, info.eps, np.nan]
    signs = random.choice([-1.0, 1.0], count)
    lanes = np.copysign(random.choice(np.array(edges, float), count), signs)
    return lanes.astype(kind).view(np.uint8)


def random_arguments(random, flavour, case, svl):
    side, accumulator = svl // 8, case.element
    if str(accumulator) in FLOATS and any(
        word in case.name for word in ("wide", "l_", "dot")
    ):
        accumulator = ir.FloatType()
    masks = random.integers(0, 2, 8 * side, np.uint8)
    end = int(random.integers(-2, side))
    if case.name.startswith("ld1") and "vert" in case.name:
        # QEMU leaves a column's inactive last lanes stale, where they should be zero.
        masks[side // BYTES[case.element] - 1], end = 1, side
    return [
        _numbers(random, flavour, accumulator, side * side),
        _numbers(random, flavour, case.element, 8 * side),
        masks,
        random.integers(0, 256, 4 * side, np.uint8),
        np.zeros(8 * side, np.uint8),
        int(random.integers(0, 1000)),
        int(random.integers(-3, 3)),
        end,
    ]


def outcome(program, case, arguments, svl):
    """The bytes of all the arrays after a call, or None if it trapped."""
    arrays = [each.copy() for each in arguments[:5]]
    try:
        program.call(case.name, *arrays, *arguments[5:], svl=svl)
    except ExecutionError as failure:
        assert "trapped" in str(failure) or "illegal" in str(failure)
        return None
    if case.op is llvm_intrinsics.FmaOp:  # LLVM does not say which NaN this gives.
        results = arrays[-1].view(FLOATS[str(case.element)])
        with np.errstate(invalid="ignore"):
            results[np.isnan(results)] = np.nan
    return np.concatenate(arrays).tobytes()


def disagreements(host, qemu, cases, svl, rounds=1):
    random = np.random.default_rng(svl)
    for case in cases:
        for flavour in FLAVOURS * rounds:
            arguments = random_arguments(random, flavour, case, svl)
            expected = outcome(qemu, case, arguments, svl)
            if outcome(host, case, arguments, svl) != expected:
                yield case.name, flavour
                break
            if expected is None:
                break

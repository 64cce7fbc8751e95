"""Small mistakes, each beside the message that it gets."""

import pytest
from llvmlite import ir

from dialectgen.dialects import llvm_aarch64_sme, llvm_aarch64_sve, sme
from dialectgen.ir import Poison, TargetType
from dialectgen.runtime import OperandError
from oracles.sme_kernels import (
    BF16,
    F16,
    F32,
    F64,
    I1,
    I8,
    I16,
    I32,
    I64,
    I128,
    PTR,
    Kernel,
    group_of,
    vector_of,
)
from tests.support.commands import dialectgen

P, ROW, N = Poison(PTR), I32(0), I64(4)
COUNTER = Poison(TargetType("aarch64.svcount"))


def tile(element):
    return Poison(sme.TileType(element))


def vec(element, lanes_as=None):
    return Poison(vector_of(element, lanes_as))


def mask(element):
    return vec(I1, element)


def group(element, count=2):
    return Poison(group_of(element, count))


def factors(element):
    return vec(element), vec(element), mask(element), mask(element)


def masked_factors(element):
    return mask(element), mask(element), vec(element), vec(element)


ZA, SVE = llvm_aarch64_sme, llvm_aarch64_sve
REFUSED_OPERANDS = [
    (sme, "zero", [vector_of(F32)], "result"),
    (sme, "tile_load", [sme.TileType(F32), P, ROW], "stride"),
    (sme, "tile_load_masked", [P, N, N, N, P], "padding"),
    (sme, "tile_store", [vec(F32), P, N], "tile"),
    (sme, "load_tile_slice", [tile(F32), ROW, P, mask(I8)], "mask"),
    (sme, "store_tile_slice", [tile(I32), N, P, mask(I32)], "index"),
    (sme, "insert_tile_slice", [tile(I32), ROW, vec(F32)], "vector"),
    (
        sme,
        "insert_tile_slice",
        [tile(F32), ROW, Poison(ir.VectorType(F32, 4))],
        "vector",
    ),
    (sme, "outerproduct", [tile(F32), vec(F64), vec(F64)], "lhs"),
    (sme, "outerproduct", [tile(F16), vec(F16), vec(BF16)], "rhs"),
    (sme, "outerproduct", [tile(I128), vec(I128), vec(I128)], "tile"),
    (sme, "outerproduct_masked", [tile(F32), *factors(F32)[:3], mask(F64)], "rhs_mask"),
    (sme, "fmopa_2way", [tile(F64), *factors(F16)], "tile"),
    (sme, "fmopa_2way", [tile(F32), *factors(I16)], "lhs"),
    (sme, "smopa_2way", [tile(I32), *factors(I8)], "lhs"),
    (sme, "smopa_4way", [tile(I32), *factors(I16)], "lhs"),
    (sme, "usmops_4way", [tile(I64), *factors(I8)], "lhs"),
    (sme, "multi_load", [group_of(F32, 3), P, COUNTER], "result"),
    (sme, "multi_store", [group(F32), P, mask(F32)], "mask"),
    (sme, "multi_extract", [tile(F32), ROW, 3], "count"),
    (sme, "multi_insert", [tile(F32), ROW, group(I32)], "vectors"),
    (sme, "multi_add", [group(F32), group(F32)], "lhs"),
    (sme, "multi_smin", [group(I8), group(I8, 4)], "rhs"),
    (sme, "multi_fptosi", [group(F64)], "source"),
    (sme, "multi_fptrunc", [vector_of(F16), group(F32, 4)], "source"),
    (sme, "za_write", [tile(F32), ROW, group(F32)], "tile"),
    (sme, "za_add", [tile(I8), ROW, group(I8)], "vectors"),
    (sme, "za_fmlal", [tile(I8), ROW, group(F32), vec(F32)], "lhs"),
    (ZA, "zero", [256], "tiles"),
    (ZA, "ld1b_horiz", [mask(I8), P, 1, ROW], "tile"),
    (ZA, "ld1w_vert", [mask(I32), P, 4, ROW], "tile"),
    (ZA, "st1q_horiz", [mask(I128), P, 16, ROW], "tile"),
    (ZA, "st1d_horiz", [mask(I32), P, 0, ROW], "mask"),
    (ZA, "read_horiz", [vec(F16), mask(F16), 2, ROW], "tile"),
    (ZA, "write_vert", [0, ROW, mask(I8), vec(F32)], "mask"),
    (ZA, "mopa", [4, *masked_factors(F32)], "tile"),
    (ZA, "mopa", [0, *masked_factors(I32)], "lhs"),
    (ZA, "mopa_wide", [4, *masked_factors(F16)], "tile"),
    (ZA, "smopa_wide", [4, *masked_factors(I8)], "tile"),
    (ZA, "umops_wide", [8, *masked_factors(I16)], "tile"),
    (ZA, "write_hor_vg2", [8, ROW, vec(F64), vec(F64)], "tile"),
    (SVE, "whilelt_c32", [N, N, 3], "count"),
]


@pytest.mark.parametrize(("dialect", "method", "operands", "culprit"), REFUSED_OPERANDS)
def test_a_builder_names_the_wrong_operand(dialect, method, operands, culprit):
    kernel = Kernel(ir.Module(), "f", 0)
    before = str(kernel.function.module)
    with pytest.raises(
        OperandError, match=rf"^{dialect.DIALECT.name}\..*\b{culprit}\b"
    ):
        getattr(dialect.Builder(kernel.rw), method)(*operands)
    assert str(kernel.function.module) == before


def test_a_tile_has_only_the_hardware_s_elements():
    with pytest.raises(OperandError, match="element"):
        sme.TileType(I1)


PRELUDE = """
%tile = type target("sme.tile", float)
%ints = type target("sme.tile", i32)
%v = type <vscale x 4 x i32>
declare %tile @sme.zero.tsme.tile_f32t()
declare %tile @sme.tile_load.tsme.tile_f32t(ptr, i64, i32)
declare %ints @sme.outerproduct.tsme.tile_i32t(%ints, %v, %v, i32)
declare %ints @sme.insert_tile_slice.tsme.tile_i32t(%ints, i32, %v, i32)
declare %ints @sme.zero.tsme.tile_i32t()
declare {%v, %v} @sme.multi.zip.sl_nxv4i32nxv4i32s({%v, %v})
declare void @sme.tile_store.tsme.tile_f32t(%tile, ptr, i64, i32)
declare void @sme.tile_store.tsme.tile_i8t(%ints, ptr, i32)
declare void @sme.store_tile_slice.tsme.tile_f32t(%tile, i32, ptr, <vscale x 4 x i1>, i32)
declare void @shared() "aarch64_inout_za"
declare void @takes_tile(%tile)
!0 = !{i32 0}
!4 = !{i32 4}
!1 = !{i32 1}
"""
ZERO = "%t = call %tile @sme.zero.tsme.tile_f32t()"
LOAD = "%t = call %tile @sme.tile_load.tsme.tile_f32t(ptr null, i64 4, i32 0)"
STORE = "call void @sme.tile_store.tsme.tile_f32t(%tile %t, ptr null, i64 4, i32 0)"
OTHER_ZERO = "%u = call %ints @sme.zero.tsme.tile_i32t()"
STORE_ROW = (
    "call void @sme.store_tile_slice.tsme.tile_f32t"
    "(%tile %t, i32 0, ptr null, <vscale x 4 x i1> poison, i32 0)"
)
STREAMING = '() "aarch64_pstate_sm_enabled"'
READY = f'{STREAMING} "aarch64_inout_za"'

# The passes, what follows `@f`, its body with `>` before the faulty line, and the message.
REFUSED_FUNCTIONS = [
    (
        "sme-to-intrinsics",
        READY,
        [f">{LOAD}"],
        "sme.tile_load has not been expanded to a loop over slices",
    ),
    (
        "sme-to-intrinsics",
        "()",
        [f">{ZERO}"],
        "sme.zero needs streaming mode, and @f is not streaming",
    ),
    (
        "sme-to-intrinsics",
        STREAMING,
        [f">{ZERO}"],
        "sme.zero needs ZA, and @f has no ZA state",
    ),
    (
        "sme-to-intrinsics",
        READY,
        [f">{ZERO}"],
        "sme.zero has a tile that has not been allocated",
    ),
    (
        "sme-to-intrinsics",
        READY,
        [f"{ZERO}, !sme.tile !0", f">{OTHER_ZERO}, !sme.tile !0", STORE_ROW],
        "sme.zero overwrites za0.s while its tile is still live",
    ),
    (
        "sme-to-intrinsics",
        READY,
        [f"{ZERO}, !sme.tile !1", ">call void @shared()", STORE_ROW],
        "call overwrites za1.s while its tile is still live",
    ),
    (
        "sme-to-intrinsics",
        READY,
        [f">{ZERO}, !sme.tile !4"],
        "sme.zero is allocated to tile 4, but ZA holds only 4 of float",
    ),
    (
        "sme-to-intrinsics",
        READY,
        [
            "%t = call %ints @sme.zero.tsme.tile_i32t(), !sme.tile !0",
            (
                ">%u = call %ints @sme.insert_tile_slice.tsme.tile_i32t"
                "(%ints %t, i32 0, %v poison, i32 0), !sme.tile !1"
            ),
        ],
        "sme.insert_tile_slice works in place, but takes za0.s and gives za1.s",
    ),
    (
        "sme-to-intrinsics",
        READY,
        [
            f"{ZERO}, !sme.tile !0",
            ">%u = select i1 true, %tile %t, %tile %t, !sme.tile !0",
        ],
        "select chooses between tiles, which only a phi may after allocation",
    ),
    (
        "sme-to-intrinsics",
        READY,
        [
            (
                ">%t = call %ints @sme.outerproduct.tsme.tile_i32t"
                "(%ints poison, %v poison, %v poison, i32 0)"
            )
        ],
        "sme.outerproduct has no instruction for a tile of i32",
    ),
    (
        "lower-to-sme",
        "()",
        [
            ">%g = call {%v, %v} @sme.multi.zip.sl_nxv4i32nxv4i32s({%v, %v} poison)",
            "%first = extractvalue {%v, %v} %g, 0",
            "store %v %first, ptr null",
        ],
        "sme.multi.zip needs SME2",
    ),
    (
        "lower-to-sme",
        "(%tile %t)",
        [STORE],
        "@f takes or returns a tile, which has no calling convention",
    ),
    (
        "lower-to-sme",
        "()",
        [ZERO, ">call void @takes_tile(%tile %t)"],
        "this call has a tile, which only SME ops, phi and select may",
    ),
    (
        "allocate-tiles",
        "()",
        [ZERO, ">%s = insertvalue {%tile} poison, %tile %t, 0"],
        "this insertvalue has a tile",
    ),
    (
        "lower-to-sme",
        "()",
        [LOAD, ">call void @llvm.aarch64.sme.zero(i32 255)", STORE],
        "llvm.aarch64.sme.zero uses ZA directly while a tile value is live",
    ),
    (
        "enable-streaming",
        '() "aarch64_preserves_za"',
        [f">{ZERO}"],
        '@f makes a tile, but is marked "aarch64_preserves_za"',
    ),
    (
        "enable-streaming{za=shared}",
        "()",
        [ZERO, ">store ptr @f, ptr null"],
        '@f cannot become "aarch64_inout_za": its address is taken',
    ),
    (
        "lower-to-sme",
        "()",
        [">call void @sme.tile_store.tsme.tile_i8t(%ints poison, ptr null, i32 0)"],
        "sme.tile_store",
    ),
]


@pytest.mark.parametrize(("passes", "header", "body", "message"), REFUSED_FUNCTIONS)
def test_a_pass_points_at_what_it_cannot_lower(passes, header, body, message):
    lines = [*PRELUDE.splitlines(), f"define void @f{header} {{"]
    faulty = len(lines) + next((n for n, t in enumerate(body, 1) if t[0] == ">"), 0)
    lines += [*(text.removeprefix(">") for text in body), "ret void", "}"]
    result = dialectgen("opt", "-", "-p", passes, stdin="\n".join(lines).encode())
    assert (result.exit_code, result.stdout) == (1, "")
    assert any(
        f":{faulty}:" in line and message in line for line in result.stderr.splitlines()
    ), result.stderr

"""Which intrinsic carries out which op."""

from collections.abc import Callable

from llvmlite import ir

from dialectgen.dialects import sme
from dialectgen.dialects.llvm_aarch64_sme import Builder as Za
from dialectgen.dialects.llvm_aarch64_sve import Builder as Sve
from dialectgen.runtime import OpMap

# A method of the intrinsics' builder. Groups make its operands vary in number.
Build = Callable[..., ir.Value]
Pair = tuple[Build, Build]

# By the element's bytes, and then by layout.
SLICE_LOADS: dict[int, Pair] = {
    1: (Za.ld1b_horiz, Za.ld1b_vert),
    2: (Za.ld1h_horiz, Za.ld1h_vert),
    4: (Za.ld1w_horiz, Za.ld1w_vert),
    8: (Za.ld1d_horiz, Za.ld1d_vert),
    16: (Za.ld1q_horiz, Za.ld1q_vert),
}
SLICE_STORES: dict[int, Pair] = {
    1: (Za.st1b_horiz, Za.st1b_vert),
    2: (Za.st1h_horiz, Za.st1h_vert),
    4: (Za.st1w_horiz, Za.st1w_vert),
    8: (Za.st1d_horiz, Za.st1d_vert),
    16: (Za.st1q_horiz, Za.st1q_vert),
}

# By the element's bytes.
ALL_COUNTERS: dict[int, Build] = {
    1: Sve.ptrue_c8,
    2: Sve.ptrue_c16,
    4: Sve.ptrue_c32,
    8: Sve.ptrue_c64,
}
WHILE_COUNTERS: dict[int, Build] = {
    1: Sve.whilelt_c8,
    2: Sve.whilelt_c16,
    4: Sve.whilelt_c32,
    8: Sve.whilelt_c64,
}

WIDENING_PRODUCTS: OpMap[Build] = OpMap(
    {
        sme.FMopa2WayOp: Za.mopa_wide,
        sme.FMops2WayOp: Za.mops_wide,
        sme.SMopa2WayOp: Za.smopa_za32,
        sme.SMops2WayOp: Za.smops_za32,
        sme.UMopa2WayOp: Za.umopa_za32,
        sme.UMops2WayOp: Za.umops_za32,
        sme.SMopa4WayOp: Za.smopa_wide,
        sme.SMops4WayOp: Za.smops_wide,
        sme.UMopa4WayOp: Za.umopa_wide,
        sme.UMops4WayOp: Za.umops_wide,
        sme.SuMopa4WayOp: Za.sumopa_wide,
        sme.SuMops4WayOp: Za.sumops_wide,
        sme.UsMopa4WayOp: Za.usmopa_wide,
        sme.UsMops4WayOp: Za.usmops_wide,
    }
)

# By the group's size, and then by layout.
GROUP_READS: dict[int, Pair] = {
    2: (Za.read_hor_vg2, Za.read_ver_vg2),
    4: (Za.read_hor_vg4, Za.read_ver_vg4),
}
GROUP_WRITES: dict[int, Pair] = {
    2: (Za.write_hor_vg2, Za.write_ver_vg2),
    4: (Za.write_hor_vg4, Za.write_ver_vg4),
}

# From here on, a pair is for groups of two and of four.
UNARY: OpMap[Pair] = OpMap(
    {
        sme.MultiFpToSiOp: (Sve.fcvtzs_x2, Sve.fcvtzs_x4),
        sme.MultiFpToUiOp: (Sve.fcvtzu_x2, Sve.fcvtzu_x4),
        sme.MultiSiToFpOp: (Sve.scvtf_x2, Sve.scvtf_x4),
        sme.MultiUiToFpOp: (Sve.ucvtf_x2, Sve.ucvtf_x4),
        sme.MultiZipOp: (Sve.zip_x2, Sve.zip_x4),
    }
)
BINARY_WITH_GROUP: OpMap[Pair] = OpMap(
    {
        sme.MultiSMinOp: (Sve.smin_x2, Sve.smin_x4),
        sme.MultiSMaxOp: (Sve.smax_x2, Sve.smax_x4),
        sme.MultiUMinOp: (Sve.umin_x2, Sve.umin_x4),
        sme.MultiUMaxOp: (Sve.umax_x2, Sve.umax_x4),
        sme.MultiFMinOp: (Sve.fmin_x2, Sve.fmin_x4),
        sme.MultiFMaxOp: (Sve.fmax_x2, Sve.fmax_x4),
        sme.MultiSRshlOp: (Sve.srshl_x2, Sve.srshl_x4),
        sme.MultiURshlOp: (Sve.urshl_x2, Sve.urshl_x4),
    }
)
BINARY_WITH_VECTOR: OpMap[Pair] = OpMap(
    {
        sme.MultiAddOp: (Sve.add_single_x2, Sve.add_single_x4),
        sme.MultiSMinOp: (Sve.smin_single_x2, Sve.smin_single_x4),
        sme.MultiSMaxOp: (Sve.smax_single_x2, Sve.smax_single_x4),
        sme.MultiUMinOp: (Sve.umin_single_x2, Sve.umin_single_x4),
        sme.MultiUMaxOp: (Sve.umax_single_x2, Sve.umax_single_x4),
        sme.MultiFMinOp: (Sve.fmin_single_x2, Sve.fmin_single_x4),
        sme.MultiFMaxOp: (Sve.fmax_single_x2, Sve.fmax_single_x4),
        sme.MultiSRshlOp: (Sve.srshl_single_x2, Sve.srshl_single_x4),
        sme.MultiURshlOp: (Sve.urshl_single_x2, Sve.urshl_single_x4),
    }
)

# By the factors' bytes, and then by combining kind.
_Products = dict[int, tuple[Pair, Pair]]
PRODUCTS_WITH_GROUP: OpMap[_Products] = OpMap(
    {
        sme.ZaFmlaOp: dict.fromkeys(
            (4, 8), ((Za.fmla_vg1x2, Za.fmla_vg1x4), (Za.fmls_vg1x2, Za.fmls_vg1x4))
        ),
        sme.ZaFmlalOp: {
            2: ((Za.fmlal_vg2x2, Za.fmlal_vg2x4), (Za.fmlsl_vg2x2, Za.fmlsl_vg2x4))
        },
        sme.ZaSmlalOp: {
            1: (
                (Za.smla_za32_vg4x2, Za.smla_za32_vg4x4),
                (Za.smls_za32_vg4x2, Za.smls_za32_vg4x4),
            ),
            2: ((Za.smlal_vg2x2, Za.smlal_vg2x4), (Za.smlsl_vg2x2, Za.smlsl_vg2x4)),
        },
        sme.ZaUmlalOp: {
            1: (
                (Za.umla_za32_vg4x2, Za.umla_za32_vg4x4),
                (Za.umls_za32_vg4x2, Za.umls_za32_vg4x4),
            ),
            2: ((Za.umlal_vg2x2, Za.umlal_vg2x4), (Za.umlsl_vg2x2, Za.umlsl_vg2x4)),
        },
    }
)
PRODUCTS_WITH_VECTOR: OpMap[_Products] = OpMap(
    {
        sme.ZaFmlaOp: dict.fromkeys(
            (4, 8),
            (
                (Za.fmla_single_vg1x2, Za.fmla_single_vg1x4),
                (Za.fmls_single_vg1x2, Za.fmls_single_vg1x4),
            ),
        ),
        sme.ZaFmlalOp: {
            2: (
                (Za.fmlal_single_vg2x2, Za.fmlal_single_vg2x4),
                (Za.fmlsl_single_vg2x2, Za.fmlsl_single_vg2x4),
            )
        },
        sme.ZaSmlalOp: {
            1: (
                (Za.smla_za32_single_vg4x2, Za.smla_za32_single_vg4x4),
                (Za.smls_za32_single_vg4x2, Za.smls_za32_single_vg4x4),
            ),
            2: (
                (Za.smlal_single_vg2x2, Za.smlal_single_vg2x4),
                (Za.smlsl_single_vg2x2, Za.smlsl_single_vg2x4),
            ),
        },
        sme.ZaUmlalOp: {
            1: (
                (Za.umla_za32_single_vg4x2, Za.umla_za32_single_vg4x4),
                (Za.umls_za32_single_vg4x2, Za.umls_za32_single_vg4x4),
            ),
            2: (
                (Za.umlal_single_vg2x2, Za.umlal_single_vg2x4),
                (Za.umlsl_single_vg2x2, Za.umlsl_single_vg2x4),
            ),
        },
    }
)

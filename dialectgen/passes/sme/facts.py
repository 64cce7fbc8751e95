"""What defs/ says of each op and intrinsic, and what an instruction needs of the machine."""

import re
from functools import cache
from typing import NamedTuple

from llvmlite import ir

from dialectgen.dialects import (
    llvm_aarch64_layers,
    llvm_aarch64_sme,
    llvm_aarch64_sve,
    sme,
)
from dialectgen.passes.sme.tiles import is_tile
from dialectgen.runtime import Op, OpMap, OpSet
from dialectgen.runtime.ops.op import spec_of

# Each generated module has its own class for a row. This one stands for all of them.
Facts = llvm_aarch64_sme.ArmFacts

INTRINSICS = {
    op: Facts(*row)
    for table in (
        llvm_aarch64_sme.SME_INTRINSIC_FACTS,
        llvm_aarch64_sve.SVE_INTRINSIC_FACTS,
        llvm_aarch64_layers.LAYER_INTRINSIC_FACTS,
    )
    for op, row in table.items()
}
FACTS = OpMap(INTRINSICS | {op: Facts(*row) for op, row in sme.SME_OP_FACTS.items()})

_OPS = OpSet([sme.DIALECT])
_SME = f"{llvm_aarch64_sme.DIALECT.name}."
_SVE = f"{llvm_aarch64_sve.DIALECT.name}."
_LANE_TYPE = re.compile(r"\.nxv\d+(?P<kind>[a-z]+)(?P<bits>\d+)$")
_SUMS = ("fmop", "imop", "fmla", "add_group", "add_vector")
# Assembly may name the whole of ZA or one tile, such as zas0, in either case.
_ZA_CLOBBER = re.compile(r"\{za([bhsdq]\d+)?\}", re.IGNORECASE)


class Needs(NamedTuple):
    """`lowering` is for the ops of the `sme` dialect, as against intrinsics."""

    streaming: bool = False
    za: bool = False
    sme2: bool = False
    lowering: bool = False
    switches_za: bool = False
    zt0: bool = False
    feature: str = ""


_NOTHING, _TILE = Needs(), Needs(streaming=True, za=True)
_by_class: dict[type[ir.CallInstr], Needs] = {}


def needs(instruction: ir.Instruction) -> Needs:
    """SVE's intrinsics need nothing here: a CPU may have them in either mode."""
    if not isinstance(instruction, ir.CallInstr):
        return _TILE if is_tile(instruction) else _NOTHING
    if known := _by_class.get(type(instruction)):
        return known
    if isinstance(instruction, Op) and instruction in _OPS:
        facts = FACTS[instruction]
        za = is_tile(instruction) or isinstance(instruction, sme.TileUse)
        known = Needs(
            facts.needs_streaming,
            za,
            facts.needs_sme2,
            lowering=True,
            zt0=facts.needs_zt0,
        )
        return _by_class.setdefault(type(instruction), known)
    callee = instruction.callee
    if isinstance(callee, ir.InlineAsm):
        return Needs(switches_za=bool(_ZA_CLOBBER.search(callee.constraint)))
    if isinstance(callee, ir.Function) and callee.name.startswith(_SME):
        return intrinsic_needs(callee.name)
    return _TILE if is_tile(instruction) else _NOTHING


@cache
def intrinsic_needs(name: str) -> Needs:
    """By name, because most of LLVM's intrinsics for SME and SVE have no class."""
    defined = [op for op in INTRINSICS if _is_overload(name, base=spec_of(op).name)]
    if defined:
        facts = INTRINSICS[defined[0]]
        wants = (facts.needs_streaming, facts.needs_za, facts.needs_sme2)
        return Needs(*wants, zt0=facts.needs_zt0, feature=_wide_sums(name, facts))
    for prefix, rows in (
        (_SME, llvm_aarch64_sme.OTHER_SME_INTRINSICS),
        (_SVE, llvm_aarch64_sve.OTHER_SVE_INTRINSICS),
    ):
        for row in rows:
            if name.startswith(prefix) and re.match(row.pattern, name[len(prefix) :]):
                wants = (row.needs_streaming, row.needs_za, row.needs_sme2)
                return Needs(*wants, switches_za=row.switches_za)
    return _NOTHING


def _wide_sums(name: str, facts: Facts) -> str:
    """Arithmetic into 64-bit elements of ZA is an option, one for each kind of number."""
    overload = _LANE_TYPE.search(name)
    if facts.operation not in _SUMS or not overload:
        return ""
    if int(overload["bits"]) * facts.widening != 64:
        return ""
    return "sme-i16i64" if overload["kind"] == "i" else "sme-f64f64"


def _is_overload(name: str, base: str) -> bool:
    """All of these are overloaded on scalable vectors, if at all."""
    return name == base or name.startswith(f"{base}.nxv")

"""The passes, and the pipeline that orders them."""

from collections.abc import Iterable

from llvmlite import ir

from dialectgen.dialects import lgc_cooperative_matrix as coop
from dialectgen.passes.canonicalize import Canonicalize
from dialectgen.passes.coopmatrix.patterns import Lowering
from dialectgen.passes.coopmatrix.support import prepare
from dialectgen.passes.cse import Cse
from dialectgen.rewrite import (
    Option,
    Pass,
    Pipeline,
    apply_patterns,
    register_pass,
    remove_unused_declarations,
)

_WAVE = "the number of lanes in a wave: 32 or 64"


@register_pass
class ExpandMulAdd(Pass):
    """Runs ahead of the rest, so that the transposes it makes can fold into loads."""

    name = "expand-muladd"
    summary = "turn cooperative matrix products into a transpose and a WMMA intrinsic"
    wave = Option(32, _WAVE)

    def run(self, module: ir.Module) -> None:
        prepare(module, self.wave)
        apply_patterns(module, [Lowering(self.wave).muladd], illegal=[coop.MulAddOp])


@register_pass
class LowerCoopMatrix(Pass):
    name = "lower-coopmatrix"
    summary = "lower each cooperative matrix op to AMDGPU intrinsics"
    wave = Option(32, _WAVE)

    def run(self, module: ir.Module) -> None:
        prepare(module, self.wave)
        apply_patterns(module, Lowering(self.wave).patterns(), illegal=[coop.DIALECT])
        remove_unused_declarations(module)


@register_pass
class LowerToAmdgpu(Pipeline):
    name = "lower-to-amdgpu"
    summary = "combine cooperative matrix ops, and lower them for gfx1100"
    wave = Option(32, _WAVE)

    def passes(self) -> Iterable[Pass]:
        yield Canonicalize()
        yield ExpandMulAdd(wave=self.wave)
        # A load takes in a transpose only if that is its one user.
        yield Cse()
        yield Canonicalize()
        yield LowerCoopMatrix(wave=self.wave)

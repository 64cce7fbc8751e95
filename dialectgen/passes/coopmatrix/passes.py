"""The passes, and the pipeline that orders them."""

from collections.abc import Iterable

from llvmlite import ir

from dialectgen.dialects import lgc_cooperative_matrix as coop
from dialectgen.dialects.passes import (
    ExpandMulAddBase,
    LowerCoopMatrixBase,
    LowerToAmdgpuBase,
)
from dialectgen.passes.cleanup.canonicalize import Canonicalize
from dialectgen.passes.cleanup.cse import Cse
from dialectgen.passes.coopmatrix.patterns import Lowering
from dialectgen.passes.coopmatrix.support import prepare
from dialectgen.rewrite import (
    Pass,
    apply_patterns,
    register_pass,
    remove_unused_declarations,
)


@register_pass
class ExpandMulAdd(ExpandMulAddBase):
    """Runs ahead of the rest, so that the transposes it makes can fold into loads."""

    def run(self, module: ir.Module) -> None:
        prepare(module, self.wave)
        apply_patterns(module, [Lowering(self.wave).muladd], illegal=[coop.MulAddOp])


@register_pass
class LowerCoopMatrix(LowerCoopMatrixBase):
    def run(self, module: ir.Module) -> None:
        prepare(module, self.wave)
        apply_patterns(module, Lowering(self.wave).patterns(), illegal=[coop.DIALECT])
        remove_unused_declarations(module)


@register_pass
class LowerToAmdgpu(LowerToAmdgpuBase):
    def passes(self) -> Iterable[Pass]:
        yield Canonicalize()
        yield ExpandMulAdd(wave=self.wave)
        # A load takes in a transpose only if that is its one user.
        yield Cse()
        yield Canonicalize()
        yield LowerCoopMatrix(wave=self.wave)

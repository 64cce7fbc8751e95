"""Fuses chains of outer products on extended vectors into SME's widening forms.

A widening outer product sums two or four products for each element. It reads their factors
from neighbouring lanes, so the chain's narrow vectors are interleaved.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum

from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics, sme
from dialectgen.dialects.passes import FuseOuterProductsBase
from dialectgen.ir.edit.blocks import defined_functions, instructions_in
from dialectgen.kernels.elements import BF16, F16, F32, I8, I16, I32, I64, all_lanes
from dialectgen.passes.sme.tiles import element_of, is_all_lanes
from dialectgen.rewrite import (
    FPExt,
    Rewriter,
    SExt,
    ZExt,
    register_pass,
    remove_unused_declarations,
    same_value,
)


class _Extension(Enum):
    FLOAT = "f"
    SIGNED = "s"
    UNSIGNED = "u"


_Build = Callable[
    [sme.Builder, ir.Value, ir.Value, ir.Value, ir.Value, ir.Value], ir.Value
]
_F, _S, _U = _Extension.FLOAT, _Extension.SIGNED, _Extension.UNSIGNED

_EXTENDING = frozenset({"fpext", "sext", "zext"})
_WAYS: dict[tuple[ir.Type, ir.Type], int] = {
    (F16, F32): 2,
    (BF16, F32): 2,
    (I16, I32): 2,
    (I8, I32): 4,
    (I16, I64): 4,
}

# Each form's builders, to add and to subtract.
_FORMS: dict[tuple[int, _Extension, _Extension], tuple[_Build, _Build]] = {
    (2, _F, _F): (sme.Builder.fmopa_2way, sme.Builder.fmops_2way),
    (2, _S, _S): (sme.Builder.smopa_2way, sme.Builder.smops_2way),
    (2, _U, _U): (sme.Builder.umopa_2way, sme.Builder.umops_2way),
    (4, _S, _S): (sme.Builder.smopa_4way, sme.Builder.smops_4way),
    (4, _U, _U): (sme.Builder.umopa_4way, sme.Builder.umops_4way),
    (4, _S, _U): (sme.Builder.sumopa_4way, sme.Builder.sumops_4way),
    (4, _U, _S): (sme.Builder.usmopa_4way, sme.Builder.usmops_4way),
}


@dataclass(frozen=True)
class _Form:
    """What every link of a chain must share."""

    narrow: ir.Type
    ways: int
    build: _Build

    @property
    def is_float(self) -> bool:
        return not isinstance(self.narrow, ir.IntType)


@dataclass(frozen=True)
class _Link:
    """An outer product, with its factors as they were before they were extended."""

    op: sme.OuterProduct
    form: _Form
    lhs: ir.Value
    rhs: ir.Value
    lhs_mask: ir.Value
    rhs_mask: ir.Value


@register_pass
class FuseOuterProducts(FuseOuterProductsBase):
    def run(self, module: ir.Module) -> None:
        bodies = map(instructions_in, defined_functions(module))
        if not any(each.opname in _EXTENDING for body in bodies for each in body):
            return
        fuser = _Fuser(sme2=self.sme2)
        fuser.visit(module)
        if fuser.changed:
            remove_unused_declarations(module)


class _Fuser(sme.Visitor):
    def __init__(self, *, sme2: bool) -> None:
        self.changed = False
        self._sme2 = sme2
        self._rw = Rewriter()

    def visit_outer_product(self, op: sme.OuterProduct) -> None:
        head = _link(op)
        if head is None:
            return
        form = head.form
        if (form.narrow, form.ways) == (I16, 2) and not self._sme2:
            return
        chain = [head]
        while len(chain) < form.ways and (following := self._next_link(chain[-1])):
            chain.append(following)
        # Integers have no plain outer product, so even a short chain gains by padding.
        if len(chain) == form.ways or not form.is_float:
            self._fuse(chain)
            self.changed = True

    def _next_link(self, last: _Link) -> _Link | None:
        users = self._rw.users(last.op)
        if len(users) != 1 or users[0].parent is not last.op.parent:
            return None
        link = _link(users[0])
        if link is None or link.form != last.form:
            return None
        # An inactive lane counts as zero, and zero times an infinity is not nothing.
        if link.form.is_float and not (
            same_value(link.lhs_mask, last.lhs_mask)
            and same_value(link.rhs_mask, last.rhs_mask)
        ):
            return None
        return link

    def _fuse(self, chain: Sequence[_Link]) -> None:
        rw, form, last = self._rw, chain[0].form, chain[-1].op
        rw.position_before(last)
        fused = form.build(
            sme.Builder(rw),
            chain[0].op.tile,
            _interleave(rw, [link.lhs for link in chain], form.ways),
            _interleave(rw, [link.rhs for link in chain], form.ways),
            _interleave_masks(rw, [link.lhs_mask for link in chain], form),
            _interleave_masks(rw, [link.rhs_mask for link in chain], form),
        )
        rw.replace_all_uses(last, fused)
        factors = [factor for link in chain for factor in (link.op.lhs, link.op.rhs)]
        rw.erase(*(link.op for link in chain))
        for factor in factors:
            rw.erase_if_dead(factor)


def _link(op: ir.Instruction) -> _Link | None:
    if not isinstance(op, sme.OuterProductOp | sme.MaskedOuterProductOp):
        return None
    left, right = _narrowed(op.lhs), _narrowed(op.rhs)
    if left is None or right is None:
        return None
    (lhs, lhs_extension), (rhs, rhs_extension) = left, right
    narrow, wide = element_of(lhs), element_of(op)
    ways = _WAYS.get((narrow, wide), 0)
    builders = _FORMS.get((ways, lhs_extension, rhs_extension))
    if builders is None or lhs.type != rhs.type:
        return None
    form = _Form(narrow, ways, builders[op.kind])
    if isinstance(op, sme.MaskedOuterProductOp):
        return _Link(op, form, lhs, rhs, op.lhs_mask, op.rhs_mask)
    return _Link(op, form, lhs, rhs, all_lanes(wide), all_lanes(wide))


def _narrowed(vector: ir.Value) -> tuple[ir.Value, _Extension] | None:
    match vector:
        case FPExt(narrow):
            return narrow, _F
        case SExt(narrow):
            return narrow, _S
        case ZExt(narrow):
            return narrow, _U
    return None


def _interleave(rw: Rewriter, vectors: Sequence[ir.Value], ways: int) -> ir.Value:
    """The lanes of `ways` vectors in turn, with zeros for those that are missing."""
    zeros = [ir.Constant(vectors[0].type, None)] * (ways - len(vectors))
    padded = [*vectors, *zeros]
    if ways == 1:
        return padded[0]
    even, odd = (_interleave(rw, padded[start::2], ways // 2) for start in (0, 1))
    return llvm_intrinsics.Builder(rw).vector_interleave2(even, odd)


def _interleave_masks(rw: Rewriter, masks: Sequence[ir.Value], form: _Form) -> ir.Value:
    if all(map(is_all_lanes, masks)):
        return all_lanes(form.narrow)
    return _interleave(rw, masks, form.ways)

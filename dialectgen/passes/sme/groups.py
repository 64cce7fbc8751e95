"""Lowers SME2's ops on groups of vectors. An intrinsic takes a group's members one by one."""

from llvmlite import ir

from dialectgen.dialects import llvm_aarch64_sme, llvm_aarch64_sve, sme
from dialectgen.passes.sme import selection
from dialectgen.passes.sme.allocation.places import tile_number
from dialectgen.passes.sme.selection import Build, Pair
from dialectgen.passes.sme.tiles import F16, byte_width
from dialectgen.rewrite import Rewriter

Za, Sve = llvm_aarch64_sme.Builder, llvm_aarch64_sve.Builder


class GroupLowering(sme.Visitor):
    """Ops that give a tile are left in place, to say where it lies."""

    def __init__(self, rw: Rewriter) -> None:
        self._rw = rw

    def visit_multi_all(self, op: sme.MultiAllOp) -> None:
        self._replace(op, selection.ALL_COUNTERS[_member_width(op.group)])

    def visit_multi_mask(self, op: sme.MultiMaskOp) -> None:
        build = selection.WHILE_COUNTERS[_member_width(op.group)]
        self._replace(op, build, op.start, op.end, _size(op.group))

    def visit_multi_load(self, op: sme.MultiLoadOp) -> None:
        build = _for_size((Sve.ld1_pn_x2, Sve.ld1_pn_x4), op.type)
        self._replace(op, build, op.type, op.mask, op.address)

    def visit_multi_store(self, op: sme.MultiStoreOp) -> None:
        build = _for_size((Sve.st1_pn_x2, Sve.st1_pn_x4), op.vectors.type)
        build(Sve(self._rw), *self._members(op, op.vectors), op.mask, op.address)
        self._rw.erase(op)

    def visit_multi_unary(self, op: sme.MultiUnary) -> None:
        if isinstance(op, sme.MultiFpTruncOp):
            assert isinstance(op.type, ir.VectorType)
            build: Build = Sve.fcvt_x2 if op.type.element == F16 else Sve.bfcvt_x2
        else:
            build = _for_size(selection.UNARY[op], op.source.type)
        self._replace(op, build, *self._members(op, op.source))

    def visit_multi_binary(self, op: sme.MultiBinary) -> None:
        lhs, rhs = self._members(op, op.lhs), self._members(op, op.rhs)
        forms = (
            selection.BINARY_WITH_GROUP
            if len(rhs) > 1
            else selection.BINARY_WITH_VECTOR
        )
        if isinstance(op, sme.MultiAddOp) and len(rhs) > 1:
            # SME2 adds two groups only into ZA.
            self._rw.replace(op, *map(self._rw.add, lhs, rhs))
        else:
            self._replace(op, _for_size(forms[op], op.type), *lhs, *rhs)

    def visit_multi_insert(self, op: sme.MultiInsertOp) -> None:
        vectors = self._members(op, op.vectors)
        build = selection.GROUP_WRITES[len(vectors)][op.layout]
        build(Za(self._rw), tile_number(op), op.index, *vectors)

    def visit_multi_extract(self, op: sme.MultiExtractOp) -> None:
        self._rw.position_before(op)
        build = selection.GROUP_READS[op.count][op.layout]
        self._rw.replace(
            op, build(Za(self._rw), op.type, tile_number(op.tile), op.index)
        )

    def visit_za_read(self, op: sme.ZaReadOp) -> None:
        self._rw.position_before(op)
        build = _for_size((Za.read_vg1x2, Za.read_vg1x4), op.type)
        self._rw.replace(op, build(Za(self._rw), op.type, op.index))

    def visit_za_write(self, op: sme.ZaWriteOp) -> None:
        build = _for_size((Za.write_vg1x2, Za.write_vg1x4), op.vectors.type)
        build(Za(self._rw), op.index, *self._members(op, op.vectors))

    def visit_za_add(self, op: sme.ZaAddOp) -> None:
        forms: Pair = (Za.add_za32_vg1x2, Za.add_za32_vg1x4)
        if _member_width(op.vectors.type) == 8:
            forms = (Za.add_za64_vg1x2, Za.add_za64_vg1x4)
        build = _for_size(forms, op.vectors.type)
        build(Za(self._rw), op.index, *self._members(op, op.vectors))

    def visit_za_multiply_add(self, op: sme.ZaMultiplyAdd) -> None:
        lhs, rhs = self._members(op, op.lhs), self._members(op, op.rhs)
        table = (
            selection.PRODUCTS_WITH_GROUP
            if len(rhs) > 1
            else selection.PRODUCTS_WITH_VECTOR
        )
        forms = table[op][_member_width(op.lhs.type)][op.kind]
        _for_size(forms, op.lhs.type)(Za(self._rw), op.index, *lhs, *rhs)

    def _replace(self, op: ir.Instruction, build: Build, *operands: object) -> None:
        self._rw.position_before(op)
        self._rw.replace(op, build(Sve(self._rw), *operands))

    def _members(self, op: ir.Instruction, group: ir.Value) -> list[ir.Value]:
        """Goes to just before `op`, and takes a group, or a lone vector, apart there."""
        self._rw.position_before(op)
        if not isinstance(group.type, ir.LiteralStructType):
            return [group]
        return [self._rw.extract_value(group, n) for n in range(_size(group.type))]


def _size(group: ir.Type) -> int:
    assert isinstance(group, ir.LiteralStructType)
    return len(group.elements)


def _for_size(forms: Pair, group: ir.Type) -> Build:
    of_two, of_four = forms
    return of_two if _size(group) == 2 else of_four


def _member_width(group: ir.Type) -> int:
    assert isinstance(group, ir.LiteralStructType)
    member = group.elements[0]
    assert isinstance(member, ir.VectorType)
    return byte_width(member.element)
